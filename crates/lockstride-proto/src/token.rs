//! Seat tokens: a peer's proof that it was let into a room.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::ids::{MemberId, RoomId};
use crate::keys::Signer;
use crate::seat::Seat;
use crate::text::{InvalidValue, from_hex};

const PREFIX: &str = "lockstride-seat-";
const FORMAT_VERSION: &str = "1";
const BYTES: usize = 16 + 8 + 16;

/// What a player needs to get their seats back after a crash. Whoever holds it can act for them.
///
/// Store it as text, with `to_string` and `parse`. serde writes the same text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SeatToken {
    pub(crate) room: RoomId,
    pub(crate) member: MemberId,
    pub(crate) proof: [u8; 16],
    /// The player's own seat, among its bots'. Only the text has it, as no relay needs it.
    pub(crate) seat: Option<Seat>,
}

impl SeatToken {
    /// The member's key. Its public half is in the roster, so any relay can tell who has the token.
    pub(crate) fn signer(&self) -> Signer {
        Signer::derive("lockstride member key", &self.proof)
    }

    /// What shows the token to the relay that made it, and tells any other nothing of the key.
    pub(crate) fn tag(&self) -> [u8; 16] {
        let tag = blake3::derive_key("lockstride token tag", &self.proof);
        std::array::from_fn(|i| tag[i])
    }

    #[doc(hidden)]
    pub fn with_seat(self, seat: Option<Seat>) -> Self {
        Self { seat, ..self }
    }

    /// Names the journal of this place in a room. It tells nothing of the token.
    #[doc(hidden)]
    pub fn journal_name(&self) -> String {
        let place = [&self.room.family().0[..], &self.member.0].concat();
        blake3::hash(&place).to_hex()[..24].into()
    }

    #[doc(hidden)]
    pub fn seat(&self) -> Option<Seat> {
        self.seat
    }
}

impl fmt::Display for SeatToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{FORMAT_VERSION}-")?;
        let bytes = self.room.0.iter().chain(&self.member.0).chain(&self.proof);
        bytes.into_iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        self.seat.map_or(Ok(()), |seat| write!(f, "-{}", seat.number()))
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
        let (digits, seat) = digits.split_once('-').map_or((digits, None), |(a, b)| (a, Some(b)));
        let seat = seat.map(|number| number.parse().map(Seat::new)).transpose();
        let seat = seat.map_err(|_| InvalidValue::new("a seat token's last part is no seat"))?;
        let bytes = from_hex::<BYTES>(digits).ok_or_else(|| {
            InvalidValue::new(format!("a seat token has {} hexadecimal digits", 2 * BYTES))
        })?;
        Ok(Self {
            room: RoomId(std::array::from_fn(|i| bytes[i])),
            member: MemberId(std::array::from_fn(|i| bytes[16 + i])),
            proof: std::array::from_fn(|i| bytes[24 + i]),
            seat,
        })
    }
}

impl Serialize for SeatToken {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for SeatToken {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// The form that a welcome has it in.
pub(crate) mod on_wire {
    use super::{Deserialize, Deserializer, SeatToken, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(
        token: &Option<SeatToken>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        token.map(|token| (token.room, token.member, token.proof)).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Option<SeatToken>, D::Error> {
        let parts: Option<_> = Deserialize::deserialize(deserializer)?;
        Ok(parts.map(|(room, member, proof)| SeatToken { room, member, proof, seat: None }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = "lockstride-seat-1-01010101010101010101010101010101\
                          0202020202020202abababababababababababababababab";

    #[test]
    fn a_stored_token_reads_back_whatever_an_editor_added() {
        let token = SeatToken {
            room: RoomId([1; 16]),
            member: MemberId([2; 8]),
            proof: [0xab; 16],
            seat: None,
        };
        assert_eq!(token.to_string(), STORED);
        assert_eq!(format!("\u{feff}{STORED} \r\n").parse(), Ok(token));
        let seated = token.with_seat(Some(Seat::new(12)));
        assert_eq!(
            (seated.to_string(), format!("{STORED}-12").parse()),
            (format!("{STORED}-12"), Ok(seated))
        );
    }

    #[test]
    fn serde_stores_the_text_with_its_version_and_seat() {
        let text = format!("{STORED}-12");
        let token: SeatToken = text.parse().unwrap();
        let stored = postcard::to_allocvec(&token).unwrap();
        assert_eq!(postcard::from_bytes(&stored), Ok(text));
        assert_eq!(postcard::from_bytes(&stored), Ok(token));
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
