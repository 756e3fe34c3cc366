//! What a type reads from a snapshot, as its `Deserialize` tells without any value.
//!
//! serde lets a type write what it can't read, or reads as something else. Writing by its layout
//! refuses that. A file keeps the layout that it was written by, so that a build whose types have
//! changed can refuse the file.

mod compare;
mod explore;
mod forms;
mod observe;
mod probe;
mod shape;
mod writer;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::snapshot::{self, Error, ErrorKind};
use crate::{DifferenceKind, Listing, diff, path};
use forms::Forms;
use shape::{MAX_SHAPES, Shape, ShapeId};

/// The fields and variants of a type and of all that it holds, in the order in which it reads them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    shapes: Vec<Shape>,
    root: ShapeId,
}

impl Layout {
    /// The layout of `T`.
    pub fn of<T: DeserializeOwned>() -> Self {
        let (shapes, root) = explore::explore(probe::ask::<T>);
        Self { shapes, root }
    }

    /// As much of a layout as this listing shows. It compares with that of the same bytes, as another
    /// build lists them.
    pub fn of_listing(listing: &Listing) -> Self {
        let (shapes, root) = observe::observe(listing.root());
        Self { shapes, root }
    }

    /// Its stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        snapshot::to_vec(&(&self.shapes, self.root)).expect("a layout is plain data")
    }

    /// A hash of it, names included, which is never 0. It tells builds apart, in a room and in a journal.
    pub fn fingerprint(&self) -> u64 {
        snapshot::hash(&self.to_bytes()).max(1)
    }

    /// Reads what [`Layout::to_bytes`] wrote. The bytes may come from anyone.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let (shapes, root): (Vec<Shape>, ShapeId) = snapshot::read(bytes)?;
        let count = shapes.len();
        let is_sound = count <= MAX_SHAPES && shapes.iter().all(|shape| shape.is_sound(count));
        if !is_sound || root as usize >= count {
            return Err(Error::invalid("a layout names a shape that it lacks, or is too large"));
        }
        Ok(Self { shapes, root })
    }

    /// Refuses a `stored` layout whose bytes this one would misread. Fields and variants may have
    /// new names, and an enum may have new last variants.
    pub fn check_reads(&self, stored: &Self) -> Result<(), Error> {
        compare::compare((&self.shapes, self.root), (&stored.shapes, stored.root))
    }

    /// Refuses a type of which some part could never be read, whether or not a value has it yet.
    pub fn check_readable(&self) -> Result<(), Error> {
        let mut is_seen = vec![false; self.shapes.len()];
        let mut pending = vec![(self.root, String::new())];
        while let Some((id, path)) = pending.pop() {
            if std::mem::replace(&mut is_seen[id as usize], true) {
                continue;
            }
            let mut add = |id, name: &str| pending.push((id, path::join(&path, name)));
            match &self.shapes[id as usize] {
                Shape::Unreadable | Shape::Map(shape::UNREADABLE, _) => {
                    return Err(Error::from(ErrorKind::SELF_DESCRIBING).inside(&path));
                }
                Shape::Unknown | Shape::Scalar(_) | Shape::Engine(_) => {}
                Shape::Option(inner) => add(*inner, ""),
                Shape::List(item) => add(*item, "[..]"),
                Shape::Map(key, value) => [*value, *key].into_iter().for_each(|id| add(id, "[..]")),
                Shape::Tuple(_, items) => {
                    for (index, item) in items.iter().enumerate().rev() {
                        add(*item, &format!("[{index}]"));
                    }
                }
                Shape::Struct(parts) | Shape::Enum(parts) => {
                    parts.iter().rev().for_each(|part| add(part.shape, &part.name));
                }
            }
        }
        Ok(())
    }

    /// Appends what [`snapshot::write`] does, for a value of this layout's type, and refuses fields
    /// and variants that would be misread. It reads the bytes back only where serde's calls leave a
    /// doubt, and else costs about two snapshots. `restore` is as for [`Layout::write_and_read_back`].
    pub fn write<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        buffer: &mut Vec<u8>,
        restore: impl FnOnce(&mut T),
    ) -> Result<(), Error> {
        self.append(value, buffer, false, restore).map(drop)
    }

    /// The same, but always reads the bytes back, so it also finds a value that the type's own code
    /// refuses or changes. `restore` finishes the value that was read, if that differs.
    pub fn write_and_read_back<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        buffer: &mut Vec<u8>,
        restore: impl FnOnce(&mut T),
    ) -> Result<(), Error> {
        self.append(value, buffer, true, restore).map(drop)
    }

    /// The bytes of a value of this layout's type, once they have read back as that value.
    pub fn to_vec<T: Serialize + DeserializeOwned>(&self, value: &T) -> Result<Vec<u8>, Error> {
        let mut bytes = Vec::new();
        self.append(value, &mut bytes, true, |_| {}).map(|_| bytes)
    }

    /// Says whether the bytes were read back.
    fn append<T: Serialize + DeserializeOwned>(
        &self,
        value: &T,
        buffer: &mut Vec<u8>,
        always_reads: bool,
        restore: impl FnOnce(&mut T),
    ) -> Result<bool, Error> {
        let start = buffer.len();
        let result = match writer::write(value, &self.shapes, self.root, buffer) {
            Ok(has_doubt) if has_doubt || always_reads => {
                read_back(value, &buffer[start..], restore).map(|()| true)
            }
            written => written,
        };
        result.inspect_err(|_| buffer.truncate(start))
    }
}

/// Writes one state after another by its layout, and checks only those that have a variant, an option
/// or a list filled where none before had. So it suits every tick.
#[derive(Debug)]
pub struct StateWriter {
    layout: Layout,
    checked: Forms,
}

impl StateWriter {
    /// For states of the type `T`.
    pub fn of<T: DeserializeOwned>() -> Self {
        Self { layout: Layout::of::<T>(), checked: Forms::new() }
    }

    /// The layout of that type.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// As [`Layout::write`].
    pub fn write<T: Serialize + DeserializeOwned>(
        &self,
        state: &T,
        buffer: &mut Vec<u8>,
        restore: impl FnOnce(&mut T),
    ) -> Result<(), Error> {
        if !self.checked.note(state) {
            return snapshot::write(state, buffer);
        }
        let was_read_back = self.layout.append(state, buffer, false, restore);
        // A doubt is settled only for this value, and not for all of its form.
        if was_read_back != Ok(false) {
            self.checked.forget();
        }
        was_read_back.map(drop)
    }
}

fn read_back<T: Serialize + DeserializeOwned>(
    value: &T,
    bytes: &[u8],
    restore: impl FnOnce(&mut T),
) -> Result<(), Error> {
    let mut copy: T = snapshot::read(bytes).map_err(Error::in_reading_back)?;
    if snapshot::to_vec(&copy).is_ok_and(|again| again == bytes) {
        return Ok(());
    }
    restore(&mut copy);
    let differences = diff(&Listing::of(value)?, &Listing::of(&copy)?, usize::MAX);
    // A hash table is the same value in any order.
    match differences.iter().find(|found| found.kind() != DifferenceKind::Order) {
        Some(found) => {
            let cause = format!("{} would be read back as {}", found.left(), found.right());
            Err(Error::invalid(cause).inside(found.path()))
        }
        None => Ok(()),
    }
}
