//! Buildings, towers and gates: things that stand on a rectangle of cells.

mod register;
mod spec;

pub(crate) use register::{MAX_STRUCTURES, Register};
pub use spec::{PlaceError, Sealed, Structure, StructureId, StructureSpec};
