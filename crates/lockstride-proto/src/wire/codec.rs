//! Turning the wire's types into bytes and back.

use serde::{Deserialize, Serialize};

pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("wire types hold nothing that postcard refuses")
}

/// Reads a message that fills `bytes`. No wire type is recursive or holds a list of empty things,
/// so time and memory are bounded by the message's length.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Some(message),
        _ => None,
    }
}
