//! Paths and flow fields within a budget.

// How the rest of the world uses this module. Positions are `Point`s: cells with 16 fractional bits.
//
// - `Navigator` is a field of the world. Its clones share all derived data. It serialises only its
//   state; after deserialising, `attach(&map)` checks that state and rebuilds the rest.
// - Walls: `terrain()` to read them, `set_area` to change them.
// - Groups: `request_field` and `release_field`. Each tick, take `field(id)` once and `sample` it
//   for each unit. A field grows only on demand: where a sample is `None`, call `cover`, and if
//   that is false, request another field from where the unit stands.
// - Single units: `request_path` and `release_path`; `path(id)` tells how it stands.
// - `work()` once a tick, after the requests.
//
// The state never holds the content of a field or a search, only what determines it: the version
// of the terrain, the target, and the nodes of budget paid so far. Whatever has been computed
// beyond that, by this world or by a clone, stays unseen until it is paid for.

mod fields;
mod history;
mod life;
mod navigator;
mod paths;
#[cfg(test)]
mod tests;

pub(crate) use fields::FieldId;
pub(crate) use navigator::Navigator;
pub(crate) use paths::{PathId, Route};
