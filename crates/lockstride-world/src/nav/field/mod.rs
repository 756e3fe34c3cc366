//! Flow fields over the whole map, which grow from their target.

pub(crate) mod build;
pub(crate) mod march;
mod sight;
pub(crate) mod tiles;
mod timed;
mod view;
mod whole;

pub(crate) use tiles::TilePool;
pub(crate) use view::FieldView;
pub use whole::FlowField;
