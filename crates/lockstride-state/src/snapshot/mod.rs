//! A state as bytes, in the [postcard](https://postcard.jamesmunns.com) format, and their hash.
//!
//! ```
//! use lockstride_state::{Arena, snapshot};
//!
//! let units: Arena<u32> = [30, 90].into_iter().collect();
//! let mut bytes = Vec::new();
//! snapshot::write(&units, &mut bytes)?;
//! let history = snapshot::chain(0, snapshot::hash(&bytes));
//! assert_eq!(snapshot::read::<Arena<u32>>(&bytes)?, units);
//! # Ok::<(), snapshot::Error>(())
//! ```

mod encoder;
mod error;
mod limits;
mod reader;

use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

pub(crate) use encoder::Encoder;
pub use error::{Error, ErrorKind};
pub use limits::{MAX_DEPTH, MAX_EMPTY_ITEMS};
pub(crate) use reader::Reader;

use crate::listing::tree_of;

/// Appends `value` to `buffer`, which allocates nothing once the buffer has grown to fit. After an
/// error the buffer holds what it held before.
pub fn write<T: Serialize + ?Sized>(value: &T, buffer: &mut Vec<u8>) -> Result<(), Error> {
    let start = buffer.len();
    value.serialize(&mut Encoder(buffer)).map_err(|error| {
        buffer.truncate(start);
        // A listing meets a type's own error too, and knows its path.
        tree_of(value).err().unwrap_or(error)
    })
}

/// [`write`](fn@write) into a new buffer.
pub fn to_vec<T: Serialize + ?Sized>(value: &T) -> Result<Vec<u8>, Error> {
    let mut buffer = Vec::new();
    write(value, &mut buffer).map(|()| buffer)
}

/// Reads a value that takes up all of `bytes`.
///
/// The bytes may come from anyone: time and memory are at most proportional to their length.
pub fn read<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    let mut reader = Reader::new(bytes);
    let result = T::deserialize(&mut reader).and_then(|value| match reader.remaining() {
        0 => Ok(value),
        count => Err(ErrorKind::TrailingBytes(count).into()),
    });
    result.map_err(|error| error.at_byte(bytes.len() - reader.remaining()))
}

/// The 64-bit XXH3 of `bytes`. It detects accidents, not forgery.
pub fn hash(bytes: &[u8]) -> u64 {
    XxHash3_64::oneshot(bytes)
}

/// Adds one tick's `hash` to the chain of all before it, so that states which differed once stay
/// told apart. It is the hash of both numbers' little-endian bytes.
pub fn chain(previous: u64, hash: u64) -> u64 {
    self::hash([previous.to_le_bytes(), hash.to_le_bytes()].as_flattened())
}
