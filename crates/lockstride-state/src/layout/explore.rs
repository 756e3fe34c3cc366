//! Finds a type's shapes, with one probe for each.

use std::collections::BTreeMap;

use super::probe::{Asked, Compound, Fillers, Names, Step, TypeKey};
use super::shape::{MAX_ALIASES, MAX_SHAPES, Part, Shape, ShapeId, UNKNOWN, UNREADABLE};
use crate::snapshot::MAX_DEPTH;

/// The items of a tuple after these are unknown, as a step has a bit for each.
const MAX_ITEMS: usize = u32::BITS as usize;
const FILLER_BYTES: usize = 4096;
const FIRST_ITEM: Step = Step::Item { index: 0, ones: 0 };

type Ask = fn(&[Step], &Fillers) -> Option<Asked>;

/// The shapes of the type that `ask` probes, and which is its own.
pub(super) fn explore(ask: Ask) -> (Vec<Shape>, ShapeId) {
    let mut explorer = Explorer {
        ask,
        fillers: [0, 1].map(|byte| vec![byte; FILLER_BYTES]),
        path: Vec::new(),
        shapes: vec![Shape::Unknown, Shape::Unreadable],
        known: BTreeMap::new(),
    };
    let root = explorer.here().unwrap_or(UNKNOWN);
    (explorer.shapes, root)
}

struct Explorer {
    ask: Ask,
    fillers: Fillers,
    path: Vec<Step>,
    shapes: Vec<Shape>,
    /// Each type is explored once, so one that holds itself comes to an end.
    known: BTreeMap<TypeKey, ShapeId>,
}

impl Explorer {
    /// The shape at the end of the path; none if the type doesn't get there.
    fn here(&mut self) -> Option<ShapeId> {
        if self.path.len() > 2 * MAX_DEPTH || self.shapes.len() == MAX_SHAPES {
            return Some(UNKNOWN);
        }
        match (self.ask)(&self.path, &self.fillers)? {
            Asked::Leaf(Shape::Unknown) | Asked::Identity(_) => Some(UNKNOWN),
            Asked::Leaf(Shape::Unreadable) => Some(UNREADABLE),
            Asked::Leaf(shape) => Some(self.add(shape)),
            Asked::Compound(kind, key) => Some(self.compound(kind, key)),
        }
    }

    fn at(&mut self, step: Step) -> Option<ShapeId> {
        self.path.push(step);
        let shape = self.here();
        self.path.pop();
        shape
    }

    fn add(&mut self, shape: Shape) -> ShapeId {
        self.shapes.push(shape);
        (self.shapes.len() - 1) as ShapeId
    }

    fn compound(&mut self, kind: Compound, key: Option<TypeKey>) -> ShapeId {
        if let Some(id) = key.and_then(|key| self.known.get(&key)) {
            return *id;
        }
        let id = self.add(Shape::Unknown);
        self.known.extend(key.map(|key| (key, id)));
        let mut inner = |step| self.at(step).unwrap_or(UNKNOWN);
        let shape = match kind {
            Compound::Option => Shape::Option(inner(FIRST_ITEM)),
            Compound::List => Shape::List(inner(FIRST_ITEM)),
            Compound::Map => Shape::Map(inner(Step::Key), inner(Step::Value)),
            Compound::Tuple(len) => Shape::Tuple(len as u64, self.items(len)),
            Compound::Struct(names) => Shape::Struct(self.fields(names)),
            Compound::Enum(names) => Shape::Enum(self.variants(names)),
        };
        self.shapes[id as usize] = shape;
        id
    }

    /// The items up to the first that no filler makes, as what follows it can't be reached.
    fn items(&mut self, len: usize) -> Vec<ShapeId> {
        let (mut items, mut ones) = (Vec::new(), 0);
        for index in 0..len.min(MAX_ITEMS) {
            let mut item = self.at(Step::Item { index, ones });
            if item.is_none() && index > 0 {
                ones |= 1 << (index - 1);
                item = self.at(Step::Item { index, ones });
            }
            let Some(item) = item else { break };
            items.push(item);
        }
        items
    }

    fn fields(&mut self, names: Names) -> Vec<Part> {
        // A visitor that is written by hand may take its fields only in order.
        let mut in_order = None;
        self.parts(names, |explorer, index, name| {
            explorer.at(Step::Field(name)).or_else(|| {
                in_order.get_or_insert_with(|| explorer.items(names.len())).get(index).copied()
            })
        })
    }

    fn variants(&mut self, names: Names) -> Vec<Part> {
        self.parts(names, |explorer, index, _| explorer.at(Step::Variant(index as u32)))
    }

    /// serde lists each part's aliases beside its name, and doesn't say where the next part begins.
    fn parts(
        &mut self,
        names: Names,
        mut shape_of: impl FnMut(&mut Self, usize, &'static str) -> Option<ShapeId>,
    ) -> Vec<Part> {
        // Only a derived visitor knows its parts by number, and only that has aliases.
        let is_derived = self.identity(None).is_some();
        let (mut parts, mut previous) = (Vec::<Part>::new(), None);
        for &name in names {
            let identity = if is_derived { self.identity(Some(name)) } else { None };
            match parts.last_mut() {
                Some(part) if identity.is_some() && identity == previous => {
                    part.aliases.push(name.into());
                    part.aliases.truncate(MAX_ALIASES);
                }
                _ => {
                    let shape = shape_of(self, parts.len(), name).unwrap_or(UNKNOWN);
                    parts.push(Part { name: name.into(), aliases: Vec::new(), shape });
                }
            }
            previous = identity;
        }
        parts
    }

    fn identity(&mut self, name: Option<&'static str>) -> Option<String> {
        self.path.push(Step::Identify(name));
        let asked = (self.ask)(&self.path, &self.fillers);
        self.path.pop();
        let Asked::Identity(identity) = asked? else { return None };
        Some(identity)
    }
}
