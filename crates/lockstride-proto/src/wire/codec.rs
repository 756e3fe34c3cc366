//! Turning the wire's types into bytes and back.

use postcard::ser_flavors::Size;
use serde::{Deserialize, Serialize};

/// Counting the bytes first is cheaper than growing into them.
pub(crate) fn encode(message: &impl Serialize) -> Vec<u8> {
    let bytes = postcard::serialize_with_flavor(message, Size::default()).unwrap_or(0);
    encode_onto(Vec::with_capacity(bytes), message)
}

pub(crate) fn encode_onto(bytes: Vec<u8>, message: &impl Serialize) -> Vec<u8> {
    postcard::to_extend(message, bytes).expect("wire types hold nothing that postcard refuses")
}

/// Reads a message that fills `bytes`. No wire type is recursive or holds a list of empty things,
/// so time and memory are bounded by the message's length.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Option<T> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Some(message),
        _ => None,
    }
}
