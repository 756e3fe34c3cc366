//! Compares the crates' dependencies on each other with the table in `docs/architecture.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::Result;
use cargo_metadata::{DependencyKind, Package};

use super::workspace::is_published;
use crate::shell;

/// What each crate uses, by the names without `lockstride-`.
type Graph<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

pub(super) fn faults(packages: &[Package]) -> Result<Vec<String>> {
    let page = fs::read_to_string(shell::root().join("docs/architecture.md"))?;
    Ok(differences(&drawn(&page), &built(packages)))
}

fn drawn(page: &str) -> Graph<'_> {
    let table = page.lines().skip_while(|line| !line.starts_with("| crate |"));
    let rows = table.take_while(|line| line.starts_with('|')).skip(2);
    rows.map(|row| {
        let mut cells = row.trim_matches('|').split('|').map(str::trim);
        let name = cells.next().unwrap_or_default().trim_matches('`');
        let uses = cells.next_back().unwrap_or_default().split(',').map(str::trim);
        (short(name), uses.filter(|name| !name.is_empty()).collect())
    })
    .collect()
}

/// Of what is published, and of the sample game.
fn built(packages: &[Package]) -> Graph<'_> {
    let shown = packages.iter().filter(|it| is_published(it) || it.name.starts_with("archers"));
    shown
        .map(|package| {
            let all = package.dependencies.iter();
            let ours = all.filter(|it| it.path.is_some() && it.kind != DependencyKind::Development);
            (short(&package.name), ours.map(|it| short(&it.name)).collect())
        })
        .collect()
}

fn short(name: &str) -> &str {
    name.strip_prefix("lockstride-").unwrap_or(name)
}

fn differences(drawn: &Graph<'_>, built: &Graph<'_>) -> Vec<String> {
    let names: BTreeSet<_> = drawn.keys().chain(built.keys()).collect();
    let differing = names.into_iter().filter(|&name| drawn.get(name) != built.get(name));
    differing
        .map(|name| {
            let (drawn, built) = (drawn.get(name), built.get(name));
            format!("docs/architecture.md has {name} use {drawn:?}, and it uses {built:?}")
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dependency_that_is_not_drawn_is_a_fault() {
        let page = "| crate | job | uses |\n| --- | --- | --- |\n\
                    | `lockstride-math` | sums | |\n| `lockstride-state` | bytes | math |\n\n| x | y |";
        let mut built = Graph::from([("math", [].into()), ("state", ["math"].into())]);
        assert_eq!(differences(&drawn(page), &built), [""; 0]);
        built.insert("math", ["state"].into());
        built.insert("new", [].into());
        assert_eq!(differences(&drawn(page), &built).len(), 2);
    }
}
