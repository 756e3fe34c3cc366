//! Compares two listings.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::ControlFlow;

use super::node::{Block, Layout, Place, Tree, Value};
use super::{Listing, show};
use crate::snapshot::{self, chain, hash};

/// The first `limit` differences between two listings, in the order of the fields. There are none
/// if the states are equal.
///
/// | where | path |
/// | --- | --- |
/// | a struct's field | `keep.gold` |
/// | an item of a list, tuple or column; an arena's slot | `units[317]` |
/// | a map's entry | `scores["Ada"]` |
/// | inside a variant that both sides have | `order.Move.to.x` |
/// | inside an option or a newtype | that of the option or newtype |
pub fn diff(left: &Listing, right: &Listing, limit: usize) -> Vec<Difference> {
    let digests = [digests(&left.0), digests(&right.0)];
    let mut search = Search { digests, found: Vec::new(), limit };
    let _ = search.compare("", [left.0.root(), right.0.root()]);
    search.found
}

/// One place where two states differ. It prints as `units.x[317]  12.5  12.25`.
///
/// Each text is one line, with control characters escaped and a long value cut short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    kind: DifferenceKind,
    path: String,
    sides: [String; 2],
}

/// How two states differ at one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DifferenceKind {
    /// The values differ.
    Value,
    /// Two lists or columns have different lengths.
    Length,
    /// Only one side has this item, entry or field. The other reads `(absent)`.
    Absent,
    /// The same entries come in another order, as those of a `HashMap` or a `HashSet` do.
    Order,
}

impl Difference {
    /// How the sides differ.
    pub fn kind(&self) -> DifferenceKind {
        self.kind
    }

    /// Where they differ, or an empty string for the state as a whole.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// The value in the first listing.
    pub fn left(&self) -> &str {
        &self.sides[0]
    }

    /// The value in the second listing.
    pub fn right(&self) -> &str {
        &self.sides[1]
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = if self.path.is_empty() { "(state)" } else { &self.path };
        write!(formatter, "{path}  {}  {}", self.left(), self.right())
    }
}

/// A hash of each node with all that it holds, by which equal parts are skipped and keys matched.
fn digests(tree: &Tree) -> Vec<u64> {
    let mut digests = vec![0; tree.nodes.len()];
    let mut bytes = Vec::new();
    for index in (0..digests.len()).rev() {
        let place = tree.root().at(index);
        bytes.clear();
        // Each listing numbers its names in its own way, so their text is hashed.
        let _ = match (place.value(), place.variant()) {
            (_, Some(name)) => snapshot::write(&(Value::Variant(0), name), &mut bytes),
            (value, None) => snapshot::write(value, &mut bytes),
        };
        digests[index] = place.children().fold(hash(&bytes), |digest, child| {
            chain(digest ^ hash(child.name().as_bytes()), digests[child.index])
        });
    }
    digests
}

struct Search {
    digests: [Vec<u64>; 2],
    found: Vec<Difference>,
    limit: usize,
}

/// Breaks when the limit is reached.
type Flow = ControlFlow<()>;
const GO_ON: Flow = ControlFlow::Continue(());

/// A struct's field or a map's entry.
#[derive(Clone, Copy)]
struct Entry<'a> {
    /// The hash of the name or key, and how often that came before.
    identity: (u64, usize),
    label: Place<'a>,
    value: Place<'a>,
}

impl Search {
    fn compare(&mut self, path: &str, places @ [left, right]: [Place<'_>; 2]) -> Flow {
        if self.are_equal(places) {
            return GO_ON;
        }
        let inner = left.children().next().zip(right.children().next());
        match (left.value(), right.value(), inner) {
            (Value::Struct, Value::Struct, _) | (Value::Map, Value::Map, _) => {
                self.compare_entries(path, places)
            }
            (Value::List, Value::List, _) | (Value::Tuple, Value::Tuple, _) => {
                self.compare_items(path, places)
            }
            (Value::Some, Value::Some, Some(inner)) => self.compare(path, inner.into()),
            (Value::Variant(_), _, Some(inner)) if left.variant() == right.variant() => {
                self.compare(&show::child_path(path, left, 0, left), inner.into())
            }
            (Value::Column(layout, Block(a)), Value::Column(other, Block(b)), _)
                if layout == other =>
            {
                self.compare_columns(path, *layout, [a, b])
            }
            (Value::Text(a), Value::Text(b), _) => {
                self.report(DifferenceKind::Value, path, show::texts(a, b))
            }
            _ => self.report(DifferenceKind::Value, path, places.map(show::summary)),
        }
    }

    fn compare_items(&mut self, path: &str, lists: [Place<'_>; 2]) -> Flow {
        let items = lists.map(|list| list.children().collect::<Vec<_>>());
        let [left, right] = [0, 1].map(|side| {
            items[side].iter().map(|item| self.digests[side][item.index]).collect::<Vec<_>>()
        });
        if *lists[0].value() == Value::List
            && let Some(at) = first_reordering(&left, &right)
        {
            return self.report_order(path, at, items.each_ref().map(|items| items[at]));
        }
        self.compare_lengths(path, [left.len(), right.len()])?;
        for index in (0..left.len().max(right.len())).filter(|&at| left.get(at) != right.get(at)) {
            let pair = items.each_ref().map(|items| items.get(index).copied());
            self.compare_present(&show::child_path(path, lists[0], index, lists[0]), pair)?;
        }
        GO_ON
    }

    fn compare_entries(&mut self, path: &str, parents: [Place<'_>; 2]) -> Flow {
        let entries = [0, 1].map(|side| self.entries(side, parents[side]));
        let by_identity = entries.each_ref().map(|entries| {
            entries.iter().map(|entry| (entry.identity, entry.value)).collect::<BTreeMap<_, _>>()
        });
        let [left, right] = [0, 1].map(|side| {
            let other = &by_identity[1 - side];
            entries[side].iter().filter(move |entry| other.contains_key(&entry.identity))
        });
        let mut shared = left.zip(right).enumerate();
        if let Some((at, (a, b))) = shared.find(|(_, (a, b))| a.identity != b.identity) {
            self.report_order(path, at, [a.label, b.label])?;
        }
        let only_right = entries[1].iter().filter(|it| !by_identity[0].contains_key(&it.identity));
        for entry in entries[0].iter().chain(only_right) {
            let pair = by_identity.each_ref().map(|values| values.get(&entry.identity).copied());
            if !matches!(pair, [Some(a), Some(b)] if self.are_equal([a, b])) {
                self.compare_present(&show::child_path(path, parents[0], 0, entry.label), pair)?;
            }
        }
        GO_ON
    }

    fn compare_columns(&mut self, path: &str, layout: Layout, columns: [&[u8]; 2]) -> Flow {
        let size = layout.size();
        let [left, right] = columns.map(|bytes| bytes.len() / size);
        self.compare_lengths(path, [left, right])?;
        for index in 0..left.max(right) {
            match columns.map(|bytes| bytes.get(index * size..(index + 1) * size)) {
                [a, b] if a == b => {}
                [Some(a), Some(b)] => {
                    let (layout, lanes) = match layout {
                        Layout::Vec2 => (Layout::Fx, [".x", ".y"]),
                        _ => (layout, [""; 2]),
                    };
                    let values = a.chunks(layout.size()).zip(b.chunks(layout.size()));
                    for ((a, b), lane) in values.zip(lanes).filter(|((a, b), _)| a != b) {
                        let sides = [a, b].map(|bytes| show::element(layout, bytes));
                        self.report(
                            DifferenceKind::Value,
                            &format!("{path}[{index}]{lane}"),
                            sides,
                        )?;
                    }
                }
                pair => {
                    let sides = pair.map(|bytes| bytes.map(|bytes| show::element(layout, bytes)));
                    self.report_absent(&format!("{path}[{index}]"), sides)?;
                }
            }
        }
        GO_ON
    }

    fn compare_present(&mut self, path: &str, pair: [Option<Place<'_>>; 2]) -> Flow {
        match pair {
            [Some(left), Some(right)] => self.compare(path, [left, right]),
            _ => self.report_absent(path, pair.map(|place| place.map(show::summary))),
        }
    }

    fn compare_lengths(&mut self, path: &str, lengths: [usize; 2]) -> Flow {
        if lengths[0] == lengths[1] {
            return GO_ON;
        }
        self.report(DifferenceKind::Length, path, lengths.map(|len| format!("length {len}")))
    }

    fn entries<'a>(&self, side: usize, parent: Place<'a>) -> Vec<Entry<'a>> {
        let mut children = parent.children();
        let mut repeats = BTreeMap::new();
        let next = || {
            let label = children.next()?;
            let (key, value) = match parent.value() {
                Value::Map => (self.digests[side][label.index], children.next()?),
                _ => (hash(label.name().as_bytes()), label),
            };
            let repeat = *repeats.entry(key).and_modify(|count| *count += 1).or_insert(0);
            Some(Entry { identity: (key, repeat), label, value })
        };
        std::iter::from_fn(next).collect()
    }

    fn are_equal(&self, [left, right]: [Place<'_>; 2]) -> bool {
        self.digests[0][left.index] == self.digests[1][right.index]
    }

    fn report_absent(&mut self, path: &str, sides: [Option<String>; 2]) -> Flow {
        let sides = sides.map(|side| side.unwrap_or_else(|| "(absent)".to_owned()));
        self.report(DifferenceKind::Absent, path, sides)
    }

    fn report_order(&mut self, path: &str, at: usize, labels: [Place<'_>; 2]) -> Flow {
        let sides = labels.map(|label| match label.name() {
            "" => format!("order: {} at position {at}", show::summary(label)),
            name => format!("order: {} at position {at}", name.escape_debug()),
        });
        self.report(DifferenceKind::Order, path, sides)
    }

    fn report(&mut self, kind: DifferenceKind, path: &str, sides: [String; 2]) -> Flow {
        if self.found.len() == self.limit {
            return ControlFlow::Break(());
        }
        self.found.push(Difference { kind, path: path.to_owned(), sides });
        GO_ON
    }
}

/// Where two lists first part, if they hold the same items.
fn first_reordering(left: &[u64], right: &[u64]) -> Option<usize> {
    let at = left.iter().zip(right).position(|(a, b)| a != b)?;
    let mut rests = [left[at..].to_vec(), right[at..].to_vec()];
    rests.iter_mut().for_each(|rest| rest.sort_unstable());
    (rests[0] == rests[1]).then_some(at)
}
