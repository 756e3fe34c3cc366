//! Pictures of maps, written as PNG.
