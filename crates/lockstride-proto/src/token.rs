//! Seat tokens: a peer's proof that it was let into a room.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::InvalidValue;
use crate::wire::{MemberId, RoomId};

const PREFIX: &str = "lockstride-seat-";
const FORMAT_VERSION: &str = "1";
const BYTES: usize = 16 + 8 + 16;

/// What a player needs to get their seats back after a crash. Whoever holds it can act for them.
///
/// Store it as text, with `to_string` and `parse`.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatToken {
    pub(crate) room: RoomId,
    pub(crate) member: MemberId,
    pub(crate) proof: [u8; 16],
}

impl fmt::Display for SeatToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{FORMAT_VERSION}-")?;
        let bytes = self.room.0.iter().chain(&self.member.0).chain(&self.proof);
        bytes.into_iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for SeatToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The proof stays out of logs.
        f.debug_struct("SeatToken").finish_non_exhaustive()
    }
}

impl FromStr for SeatToken {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let (version, digits) = text
            .strip_prefix(PREFIX)
            .and_then(|rest| rest.split_once('-'))
            .ok_or_else(|| InvalidValue::new(format!("a seat token starts with {PREFIX:?}")))?;
        if version != FORMAT_VERSION {
            return Err(InvalidValue::new(format!(
                "the seat token has format {version:?}, and this program reads format {FORMAT_VERSION}"
            )));
        }
        let bytes = from_hex(digits).ok_or_else(|| {
            InvalidValue::new(format!("a seat token ends in {} hexadecimal digits", 2 * BYTES))
        })?;
        Ok(Self {
            room: RoomId(std::array::from_fn(|i| bytes[i])),
            member: MemberId(std::array::from_fn(|i| bytes[16 + i])),
            proof: std::array::from_fn(|i| bytes[24 + i]),
        })
    }
}

fn from_hex(digits: &str) -> Option<[u8; BYTES]> {
    if digits.len() != 2 * BYTES {
        return None;
    }
    let digit = |at: usize| char::from(digits.as_bytes()[at]).to_digit(16);
    let mut bytes = [0; BYTES];
    for (i, byte) in bytes.iter_mut().enumerate() {
        *byte = (digit(2 * i)? * 16 + digit(2 * i + 1)?) as u8;
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = "lockstride-seat-1-01010101010101010101010101010101\
                          0202020202020202abababababababababababababababab";

    #[test]
    fn a_stored_token_reads_back_whatever_an_editor_added() {
        let token =
            SeatToken { room: RoomId([1; 16]), member: MemberId([2; 8]), proof: [0xab; 16] };
        assert_eq!(token.to_string(), STORED);
        assert_eq!(format!("\u{feff}{STORED} \r\n").parse(), Ok(token));
    }

    #[test]
    fn a_damaged_or_newer_token_is_refused_by_name() {
        let error = |text: &str| text.parse::<SeatToken>().unwrap_err().to_string();
        assert!(error("").contains("starts with"));
        assert!(error(&STORED.replace("-1-", "-2-")).contains("format \"2\""));
        assert!(error(&STORED[..50]).contains("80 hexadecimal digits"));
        assert!(error(&STORED.replace("ab", "é")).contains("80 hexadecimal digits"));
    }
}
