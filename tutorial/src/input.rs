//! What the player types.

use std::error::Error;
use std::sync::mpsc::{Receiver, channel};

use lockstride::Session;
use towers::{Cell, Command, Towers};

pub const HELP: &str = "type c4 to build there, or: sell c4, speed 400, and in a replay seek 200";

/// The typed lines. A thread waits for them, so that the game need not.
pub fn lines() -> Receiver<String> {
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    lines
}

/// Does what a line says.
pub fn obey(line: &str, session: &mut Session<Towers>) -> Result<(), Box<dyn Error>> {
    match line.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
        [name] => _ = session.send(Command::Build(cell(name)?))?,
        ["sell", name] => _ = session.send(Command::Sell(cell(name)?))?,
        ["speed", percent] => session.set_speed(percent.parse()?)?,
        ["seek", tick] => session.seek(tick.parse()?)?,
        _ => return Err(HELP.into()),
    }
    Ok(())
}

fn cell(name: &str) -> Result<Cell, &'static str> {
    match *name.as_bytes() {
        [column @ b'a'..=b'z', row @ b'1'..=b'9'] => Ok(Cell { x: column - b'a', y: row - b'1' }),
        _ => Err(HELP),
    }
}
