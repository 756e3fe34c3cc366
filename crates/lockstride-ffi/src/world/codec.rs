//! Turning maps, worlds and their parts into bytes and back.

use lockstride::state::snapshot;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::LsBytes;
use crate::error::{Failure, Fallible, LS_ERROR_DATA};
use crate::memory::array;

pub(super) fn encode(value: &impl Serialize, buffer: &mut Vec<u8>) -> Fallible<LsBytes> {
    buffer.clear();
    snapshot::write(value, buffer).map_err(|error| Failure::new(LS_ERROR_DATA, error))?;
    Ok(buffer[..].into())
}

pub(crate) unsafe fn decode<T: DeserializeOwned>(
    what: &str,
    data: *const u8,
    len: usize,
) -> Fallible<T> {
    snapshot::read(array("the data", data, len)?).map_err(|error| unreadable(what, error))
}

pub(super) fn unreadable(what: &str, error: impl std::fmt::Display) -> Failure {
    Failure::new(LS_ERROR_DATA, format!("can't read the {what}: {error}"))
}
