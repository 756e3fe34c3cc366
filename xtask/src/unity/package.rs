//! Where the Unity package and its native library come from.

use std::path::PathBuf;

use crate::shell;

pub(crate) const LIBRARY_CRATE: &str = "lockstride-ffi";

pub(crate) fn folder() -> PathBuf {
    shell::root().join("bindings/unity")
}
