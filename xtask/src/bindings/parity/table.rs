//! Reads `bindings/parity.txt`, whose head says what its lines mean.

use anyhow::{Result, bail, ensure};

pub(super) struct Row<'a> {
    /// Its line, from 1.
    pub(super) line: usize,
    pub(super) owner: &'a str,
    pub(super) members: Members<'a>,
    /// For C and for C#.
    pub(super) cells: [Cell<'a>; 2],
}

pub(super) enum Members<'a> {
    /// The cells name more places for the rule to look in.
    Homes,
    All,
    Named(Vec<&'a str>),
}

pub(super) enum Cell<'a> {
    ByRule,
    Names(Vec<&'a str>),
    Reason,
}

pub(super) fn parse(table: &str) -> Result<Vec<Row<'_>>> {
    let lines = (1..).zip(table.lines()).filter(|(_, it)| !it.is_empty() && !it.starts_with('#'));
    lines.map(|(line, text)| row(line, text)).collect()
}

fn row(line: usize, text: &str) -> Result<Row<'_>> {
    let columns: Vec<_> = text.split('|').map(str::trim).collect();
    let [rust, c, csharp] = columns[..] else {
        bail!("line {line} of the table must have three columns: Rust | C | C#");
    };
    let is_filled = columns.iter().all(|column| !matches!(*column, "" | "()"));
    ensure!(is_filled, "line {line} of the table has an empty column");
    let (owner, members) = rust.split_once(' ').unwrap_or((rust, ""));
    let cells = [c, csharp].map(|cell| match cell {
        "=" => Cell::ByRule,
        _ if cell.starts_with('(') && cell.ends_with(')') => Cell::Reason,
        _ => Cell::Names(cell.split_whitespace().collect()),
    });
    let members = match members {
        "" => Members::Homes,
        "*" => {
            let is_excused = matches!(cells, [Cell::Reason, Cell::Reason]);
            ensure!(is_excused, "line {line} of the table has a *, which needs two reasons");
            Members::All
        }
        _ => Members::Named(members.split_whitespace().collect()),
    };
    Ok(Row { line, owner, members, cells })
}
