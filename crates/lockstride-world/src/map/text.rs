//! Reads text files however they were saved, and the Moving AI `.map` format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::bits::BitGrid;
use super::error::{MapError, Problem, side};

/// Holds the largest map even as UTF-16.
const MAX_FILE_MIB: u64 = 64;

pub(super) fn load<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, MapError>,
) -> Result<T, MapError> {
    read(path).map_err(MapError::from).and_then(|text| parse(&text)).map_err(|e| e.in_file(path))
}

/// The lines that aren't blank, trimmed, each with its number.
pub(super) fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text.trim_start_matches('\u{feff}').split(ending).map(str::trim);
    (1..=u32::MAX).zip(lines).filter(|(_, line)| !line.is_empty())
}

pub(super) fn whole_number(word: &str) -> Result<u64, Problem> {
    word.parse().map_err(|_| Problem::unexpected("a whole number", word))
}

/// Given the letters that are `open`, it also keeps each cell's letter.
pub(super) fn parse_map(text: &str, open: Option<&str>) -> Result<(BitGrid, Vec<u8>), MapError> {
    let (mut letters, mut is_open) = (Vec::new(), [None; 128]);
    ".GS@OTW".bytes().for_each(|it| is_open[usize::from(it)] = Some(false));
    for letter in open.unwrap_or(".GS").bytes().filter(u8::is_ascii_graphic) {
        is_open[usize::from(letter.to_ascii_uppercase())] = Some(true);
    }
    let mut lines = lines(text);
    let (mut last_line, [width, height]) = header(&mut lines)?;
    let mut grid = BitGrid::clear(width, height);
    for y in 0..height {
        let (number, line) =
            lines.next().ok_or_else(|| Problem::TooFewRows { found: y, height }.at(last_line))?;
        row(line, width, &is_open, grid.row_mut(y)).map_err(|problem| problem.at(number))?;
        if open.is_some() {
            letters.extend(line.bytes().map(|it| it.to_ascii_uppercase()));
        }
        last_line = number;
    }
    match lines.next() {
        Some((number, _)) => Err(Problem::TooManyRows(height).at(number)),
        None => Ok((grid, letters)),
    }
}

/// Reads up to the line `map`, and gives that line's number, the width and the height.
fn header<'a>(
    lines: &mut impl Iterator<Item = (u32, &'a str)>,
) -> Result<(u32, [i32; 2]), MapError> {
    const SIDES: [&str; 2] = ["width", "height"];
    let mut size = [None; 2];
    for (number, line) in lines {
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let value = value.trim_start();
        if let Some(axis) = SIDES.iter().position(|name| key.eq_ignore_ascii_case(name)) {
            let cells = whole_number(value).and_then(|cells| side(SIDES[axis], cells));
            if size[axis].replace(cells.map_err(|problem| problem.at(number))?).is_some() {
                return Err(Problem::Repeated(SIDES[axis]).at(number));
            }
        } else if line.eq_ignore_ascii_case("map") {
            return match size {
                [Some(width), Some(height)] => Ok((number, [width, height])),
                [None, _] => Err(Problem::Missing("the width").at(number)),
                [_, None] => Err(Problem::Missing("the height").at(number)),
            };
        } else if !(key.eq_ignore_ascii_case("type") && value.eq_ignore_ascii_case("octile")) {
            let expected = "`type octile`, `height N`, `width N` or `map`";
            return Err(Problem::unexpected(expected, line).at(number));
        }
    }
    Err(Problem::Missing("the line `map`").into())
}

fn row(line: &str, width: i32, is_open: &[Option<bool>], words: &mut [u64]) -> Result<(), Problem> {
    for (x, letter) in line.chars().take(width as usize).enumerate() {
        match is_open.get(letter.to_ascii_uppercase() as usize) {
            Some(&Some(is_open)) => words[x / 64] |= u64::from(is_open) << (x % 64),
            _ => return Err(Problem::Letter { letter, column: x + 1 }),
        }
    }
    match line.chars().count() {
        found if found == width as usize => Ok(()),
        found => Err(Problem::RowLength { found, width }),
    }
}

/// Bytes that aren't text become U+FFFD, which the parsers then name with its line.
fn read(path: &Path) -> Result<String, Problem> {
    let limit = MAX_FILE_MIB << 20;
    let file = File::open(path).map_err(Problem::Io)?;
    let mut bytes = Vec::new();
    // A pipe has no length, so the read is bounded as well.
    if file.metadata().map_err(Problem::Io)?.len() > limit
        || file.take(limit + 1).read_to_end(&mut bytes).map_err(Problem::Io)? as u64 > limit
    {
        return Err(Problem::TooLarge(MAX_FILE_MIB));
    }
    // A byte order mark overrides the encoding.
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
