//! The Moving AI `.scen` format: path queries with their known answers.

use std::path::Path;

use lockstride_math::Fx;

use super::Map;
use super::error::{MapError, Problem};
use super::text::{self, whole_number};

/// The queries of a Moving AI `.scen` file, checked against their map.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scenario {
    queries: Vec<Query>,
}

/// Two cells and the length of the shortest path between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Query {
    /// The line of the file, counting from 1.
    pub line: u32,
    /// The cell to start from.
    pub from: [i32; 2],
    /// The cell to reach.
    pub to: [i32; 2],
    /// The length that the file states.
    pub length: Fx,
}

impl Scenario {
    /// Reads the text of a `.scen` file. The map names in it are ignored.
    ///
    /// # Errors
    /// Names the line that is malformed or doesn't fit `map`.
    pub fn parse(text: &str, map: &Map) -> Result<Self, MapError> {
        let mut lines = text::lines(text);
        let (number, line) = lines.next().ok_or(Problem::Missing("the line `version 1`"))?;
        let words: Vec<&str> = line.split_whitespace().take(3).collect();
        if !matches!(words[..], [key, "1" | "1.0"] if key.eq_ignore_ascii_case("version")) {
            return Err(Problem::unexpected("`version 1`", line).at(number));
        }
        let queries = lines
            .map(|(number, line)| query(number, line, map).map_err(|problem| problem.at(number)));
        Ok(Self { queries: queries.collect::<Result<_, _>>()? })
    }

    /// Reads a `.scen` file.
    ///
    /// # Errors
    /// Names the file, and the line that is malformed or doesn't fit `map`.
    pub fn load(path: impl AsRef<Path>, map: &Map) -> Result<Self, MapError> {
        text::load(path.as_ref(), |text| Self::parse(text, map))
    }

    /// The queries, in the file's order.
    pub fn queries(&self) -> &[Query] {
        &self.queries
    }
}

fn query(number: u32, line: &str, map: &Map) -> Result<Query, Problem> {
    // From the end, as the map's name may hold spaces.
    let words: Vec<&str> = line.split_whitespace().rev().take(9).collect();
    let [length, to_y, to_x, from_y, from_x, height, width, _, _] = words[..] else {
        let expected = "bucket, map, width, height, start x, start y, goal x, goal y and length";
        return Err(Problem::unexpected(expected, line));
    };
    let pair = |x, y| Ok([whole_number(x)?, whole_number(y)?]);
    let (stated, size) = (pair(width, height)?, [map.width(), map.height()].map(u64::from));
    if stated != size {
        return Err(Problem::OtherMap(stated, size));
    }
    let cell = |x, y| match pair(x, y)? {
        [x, y] if x < size[0] && y < size[1] => Ok([x as i32, y as i32]),
        outside => Err(Problem::Outside(outside)),
    };
    let length = (length.parse().ok().filter(|length| *length >= Fx::ZERO))
        .ok_or_else(|| Problem::unexpected("a length such as 7.41", length))?;
    Ok(Query { line: number, from: cell(from_x, from_y)?, to: cell(to_x, to_y)?, length })
}
