//! The naming rule, and what it and the table leave open.

use std::collections::BTreeSet;

use super::listings::{Item, Language};
use super::table::{Cell, Members, Row};

const UNITS: [&str; 5] = ["s", "ms", "MS", "us", "ns"];

pub(super) fn problems(items: &[Item], languages: &[Language; 2], rows: &[Row<'_>]) -> Vec<String> {
    let rules = [0, 1].map(|column| Rule::new(&languages[column], column, rows));
    let mut found = Vec::new();
    for item in items {
        let row = rows.iter().find(|row| row.covers(item));
        for rule in rules.iter().filter(|rule| !rule.finds(item)) {
            if row.is_none_or(|row| matches!(row.cells[rule.column], Cell::ByRule)) {
                found.push(format!("{} lacks {}::{}", rule.language.title, item.owner, item.name));
            }
        }
    }
    for row in rows {
        let own: Vec<_> = items.iter().filter(|item| item.owner == row.owner).collect();
        let faults = stale(row, &own, &rules).into_iter();
        found.extend(
            faults.map(|fault| format!("line {} of the table is stale: {fault}", row.line)),
        );
    }
    found
}

/// `own` has the items of the row's type.
fn stale(row: &Row<'_>, own: &[&Item], rules: &[Rule<'_>; 2]) -> Vec<String> {
    let mut faults = Vec::new();
    if own.is_empty() {
        return vec![format!("Rust has no {}", row.owner)];
    }
    if let Members::Named(names) = &row.members {
        for name in names {
            match own.iter().find(|item| item.name == *name) {
                None => faults.push(format!("Rust has no {}::{name}", row.owner)),
                Some(item) if rules.iter().all(|rule| rule.finds(item)) => {
                    faults.push(format!("the rule finds {name} in both languages"));
                }
                Some(_) => {}
            }
        }
    }
    for rule in rules {
        let (title, cell) = (rule.language.title, &row.cells[rule.column]);
        let names = if let Cell::Names(names) = cell { &names[..] } else { &[] };
        if matches!(row.members, Members::Homes) {
            let idle = names.iter().filter(|home| !own.iter().any(|it| rule.finds_in(home, it)));
            faults.extend(idle.map(|home| format!("the rule finds nothing in {title}'s {home}")));
            continue;
        }
        let gone = names.iter().filter(|name| !rule.language.names.contains(**name));
        faults.extend(gone.map(|name| format!("{title} has no {name}")));
        let is_needed = own.iter().any(|item| row.covers(item) && !rule.finds(item));
        if !is_needed && !matches!(cell, Cell::ByRule) {
            faults.push(format!("the rule finds all of it in {title}, so write = there"));
        }
    }
    faults
}

impl Row<'_> {
    fn covers(&self, item: &Item) -> bool {
        self.owner == item.owner
            && match &self.members {
                Members::Homes => false,
                Members::All => true,
                Members::Named(names) => names.contains(&item.name.as_str()),
            }
    }
}

/// Finds an item's counterpart in one language by its name.
struct Rule<'a> {
    language: &'a Language,
    column: usize,
    rows: &'a [Row<'a>],
    folded: BTreeSet<String>,
}

impl<'a> Rule<'a> {
    fn new(language: &'a Language, column: usize, rows: &'a [Row<'a>]) -> Self {
        let spellings = language.names.iter().flat_map(|name| {
            let without_unit = name.rsplit_once('_').filter(|(_, unit)| UNITS.contains(unit));
            [fold(name), fold(without_unit.map_or(name, |(bare, _)| bare))]
        });
        Self { language, column, rows, folded: spellings.collect() }
    }

    fn finds(&self, item: &Item) -> bool {
        let rows = self.rows.iter().filter(|row| row.owner == item.owner);
        let homes = rows.flat_map(|row| match (&row.members, &row.cells[self.column]) {
            (Members::Homes, Cell::Names(homes)) => &homes[..],
            _ => &[],
        });
        let own = item.owner.rsplit("::").next();
        homes.copied().chain(own).any(|home| self.finds_in(home, item))
    }

    fn finds_in(&self, home: &str, item: &Item) -> bool {
        let (home, name) = (fold(home), item.name.as_str());
        let bare = ["is_", "with_"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
        let (leads, bare) = (["", "is", "with"], fold(bare));
        let is_there = |name: String| self.folded.contains(&format!("{home}{name}"));
        leads.iter().any(|lead| is_there(format!("{lead}{bare}")))
            || name == "new" && is_there("create".into())
    }
}

/// The letters and digits of a name, without C's prefix.
fn fold(name: &str) -> String {
    let bare = ["ls_", "Ls", "LS_"].iter().find_map(|it| name.strip_prefix(it)).unwrap_or(name);
    bare.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

#[cfg(test)]
mod tests {
    use super::super::{listings, table};

    const RUST: &str = "Cart: pub struct Cart {\nCart: pub load: u32,\nCart: pub const fn new() -> Self\n\
        Cart: impl Clone for Cart\nGear: #[non_exhaustive] pub enum Gear {\nGear: Low(u8),\n";
    const C: &str = "// ls_cart_tip is only in a comment.\ntypedef struct LsCart {\n  uint32_t load;\n} LsCart;\n\
        LsResult ls_cart_create(LsCart *cart);\n#define LS_SPEED_LOW 1\n";
    const CSHARP: &str = "Cart is class in X\nCart: .ctor()\nCart: Int32 get_Load()\nCart: T Empty<T>()\nGear: Low = 1\n";
    const HOME: &str = "Gear | LS_SPEED | =\n";
    const TIP: &str = "Cart: pub fn tip(&mut self)\n";

    fn problems(more_rust: &str, table: &str) -> Vec<String> {
        let items = listings::rust(&format!("{RUST}{more_rust}"), "");
        let languages = [listings::c(C), listings::csharp(CSHARP)];
        super::problems(&items, &languages, &table::parse(table).unwrap())
    }

    #[test]
    fn a_new_item_needs_a_counterpart_or_a_reason() {
        assert_eq!(problems("", HOME), [""; 0]);
        assert_eq!(problems("", ""), ["C lacks Gear::Low"]);
        assert_eq!(problems(TIP, HOME), ["C lacks Cart::tip", "C# lacks Cart::tip"]);
        assert_eq!(problems("Gear: High,\n", HOME), ["C lacks Gear::High", "C# lacks Gear::High"]);
        assert_eq!(problems(TIP, &format!("{HOME}Cart tip | (why) | Cart.Empty")), [""; 0]);
        assert_eq!(problems(TIP, &format!("{HOME}Cart tip | (why) | =")), ["C# lacks Cart::tip"]);
    }

    #[test]
    fn a_stale_line_is_named() {
        for (more_rust, line, fault) in [
            ("", "Cart tip | = | =", "Rust has no Cart::tip"),
            ("", "Barrow * | (why) | (why)", "Rust has no Barrow"),
            ("", "Cart load | = | =", "the rule finds load in both languages"),
            ("", "Cart | ls_wagon | =", "the rule finds nothing in C's ls_wagon"),
            (TIP, "Cart tip | ls_cart_tip | (why)", "C has no ls_cart_tip"),
            ("Cart: fn empty();\n", "Cart empty | (why) | (why)", "the rule finds all of it in C#"),
        ] {
            let found = problems(more_rust, &format!("{HOME}{line}"));
            let expected = format!("line 2 of the table is stale: {fault}");
            assert!(matches!(&found[..], [only] if only.starts_with(&expected)), "{found:?}");
        }
        assert!(table::parse("Cart * | ls_cart_create | (why)").is_err());
    }
}
