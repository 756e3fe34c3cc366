//! Every field of a state by path and value, for finding where two states differ.

mod builder;
mod diff;
mod node;
mod serializer;
mod show;
mod writer;

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

pub use builder::ListingBuilder;
pub use diff::{Difference, DifferenceKind, diff};
pub(crate) use node::{Place, Value};
pub(crate) use writer::tree_of;

use crate::snapshot::{self, Error};
use node::Tree;

/// A state's fields with their names and values, which can be stored, sent, and compared by
/// [`diff`] without the game's code.
///
/// A [`Column`](crate::Column) stays one block of bytes, so listing it costs one copy.
///
/// ```
/// use lockstride_math::{Fx, fx};
/// use lockstride_state::{Column, Listing, diff};
///
/// #[derive(serde::Serialize)]
/// struct Units { x: Column<Fx> }
///
/// let mut units = Units { x: vec![fx!(12.5); 1000].into() };
/// let sent = Listing::of(&units)?.to_bytes();
/// units.x[317] = fx!(12.25);
///
/// let differences = diff(&Listing::from_bytes(&sent)?, &Listing::of(&units)?, 10);
/// assert_eq!(differences[0].to_string(), "x[317]  12.5  12.25");
/// # Ok::<(), lockstride_state::snapshot::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Listing(Tree);

const MAGIC: &[u8] = b"LSFL";
const VERSION: u8 = 1;

impl Listing {
    /// The longest name of a field or a variant, in bytes.
    pub const MAX_NAME_BYTES: usize = 256;
    /// The most paths that [`floats`](Self::floats) gives.
    pub const MAX_FLOATS: usize = 1000;

    /// Lists whatever a snapshot of `state` holds.
    pub fn of<T: Serialize + ?Sized>(state: &T) -> Result<Self, Error> {
        Self::checked(tree_of(state)?)
    }

    /// The listing in its stored format.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &[VERSION]].concat();
        snapshot::write(&self.0, &mut bytes).expect("a tree holds only numbers, text and lists");
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. The bytes may come from anyone.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match bytes.strip_prefix(MAGIC) {
            Some([VERSION, tree @ ..]) => Self::checked(snapshot::read(tree)?),
            Some([version, ..]) => Err(Error::invalid(format_args!(
                "the field listing has format version {version}, and this build reads {VERSION}"
            ))),
            _ => Err(Error::invalid("the bytes are not a field listing")),
        }
    }

    /// The paths that hold an `f32` or an `f64`, whose arithmetic may differ between targets.
    ///
    /// A field that repeats through a collection is given once, where it first occurs:
    /// `units[0].speed` stands for every unit's speed.
    pub fn floats(&self) -> Vec<String> {
        let mut search = FloatSearch::default();
        search.visit(self.0.root(), "", 0);
        search.paths
    }

    pub(crate) fn root(&self) -> Place<'_> {
        self.0.root()
    }

    fn checked(tree: Tree) -> Result<Self, Error> {
        let limit = Self::MAX_NAME_BYTES;
        if tree.names.iter().any(|name| name.len() > limit) {
            return Err(Error::invalid(format_args!("a name is longer than {limit} bytes")));
        }
        tree.check().map(|()| Self(tree))
    }
}

/// Shows the start of the state.
impl fmt::Debug for Listing {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Listing({})", show::summary(self.0.root()))
    }
}

#[derive(Default)]
struct FloatSearch {
    paths: Vec<String>,
    shapes: BTreeSet<u64>,
}

impl FloatSearch {
    /// `shape` is a hash of the path without its indices and keys.
    fn visit(&mut self, place: Place<'_>, path: &str, shape: u64) {
        let shape = match *place.value() {
            Value::Variant(name) => snapshot::chain(shape, name.into()),
            _ => shape,
        };
        if place.value().is_float() && self.shapes.insert(shape) {
            self.paths.push(path.to_owned());
        }
        let mut key = place;
        for (index, child) in place.children().enumerate() {
            if self.paths.len() == Listing::MAX_FLOATS {
                return;
            }
            if index % 2 == 0 {
                key = child;
            }
            let shape = snapshot::chain(shape, child.name_index().into());
            if child.subtree().iter().any(|node| node.value.is_float()) {
                let label = if *place.value() == Value::Map { key } else { child };
                self.visit(child, &show::child_path(path, place, index, label), shape);
            }
        }
    }
}
