//! Maps, terrain, paths and flow fields, against plain oracles on generated maps.
#![expect(clippy::disallowed_types, clippy::float_arithmetic, reason = "the oracles use floats")]

mod fields;
mod files;
mod mixed;
mod oracle;
mod paths;
mod terrain;
