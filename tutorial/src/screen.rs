//! Draws a frame in a terminal, above the line in which the player types.
#![allow(clippy::disallowed_types, reason = "floats are for drawing")]

use std::io::{self, Write};

use lockstride::Frame;
use towers::{Cell, Level, TOWER_COST, Towers};

/// The board with its letters, and three lines of text.
const ROWS: usize = Level::HEIGHT as usize + 4;

/// Clears the terminal, and shows a note under the line for typing.
pub fn open(note: &str) {
    print!("\x1b[2J\x1b[{}H{note}", ROWS + 3);
    prompt();
}

/// Empties the line for typing.
pub fn prompt() {
    print!("\x1b[{}H\x1b[K> ", ROWS + 1);
}

/// Leaves the cursor below the board, for the shell.
pub fn close() {
    print!("\x1b[{}H\x1b[J", ROWS + 1);
}

pub fn draw(frame: &Frame<Towers>, news: &str) -> io::Result<()> {
    let mut lines = board(frame).unwrap_or_default();
    lines.resize(ROWS - 2, String::new());
    lines.extend([format!("tick {}: {}", frame.tick(), frame.status()), news.to_owned()]);
    let text: String = lines.iter().map(|line| format!("{line:.79}\x1b[K\r\n")).collect();
    // The cursor is saved and put back, as the player may be in the middle of a word.
    write!(io::stdout(), "\x1b7\x1b[H{text}\x1b8")?;
    io::stdout().flush()
}

/// Two characters a cell; none until the match has started.
fn board(frame: &Frame<Towers>) -> Option<Vec<String>> {
    let (level, (previous, current)) = (frame.setup()?, frame.states()?);
    let mut rows = [[' '; 2 * Level::WIDTH as usize]; Level::HEIGHT as usize];
    let mut put = |[x, y]: [f32; 2], symbol| {
        let row = rows.get_mut(y.round() as usize);
        if let Some(place) = row.and_then(|row| row.get_mut((2.0 * x).round() as usize)) {
            *place = symbol;
        }
    };
    let cells = (0..Level::HEIGHT).flat_map(|y| (0..Level::WIDTH).map(move |x| Cell { x, y }));
    for cell in cells.filter(|&cell| level.is_grass(cell)) {
        put(cell.centre().to_f32(), '.');
    }
    for (cell, tower) in &current.towers {
        put(cell.centre().to_f32(), if Some(tower.owner) == frame.seat() { 'T' } else { 't' });
    }
    for (id, creep) in &current.creeps {
        let before = previous.creeps.get(id).unwrap_or(creep);
        put(frame.blend().value(&before.at, &creep.at), if creep.health > 3 { '@' } else { 'o' });
    }

    let mut lines = vec![('a'..='z').fold(" ".into(), |line, letter| format!("{line} {letter}"))];
    lines.extend(rows.iter().zip(1..).map(|(row, y)| format!("{y} {}", String::from_iter(row))));
    let gold = frame.seat().and_then(|seat| current.gold.get(&seat));
    let gold = gold.map(|gold| format!(", {gold} gold ({TOWER_COST} a tower)")).unwrap_or_default();
    let to_come = level.creeps.saturating_sub(current.released);
    lines.push(format!("{} lives, {to_come} creeps to come{gold}", current.lives));
    Some(lines)
}
