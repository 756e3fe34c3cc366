//! The relay's secret, and what it vouches for: ledgers, seat tokens and passwords.

use std::fmt;

use serde::Serialize;

use crate::ids::{MemberId, RoomId};
use crate::token::SeatToken;
use crate::wire::{self, Ledger};

/// The key behind turns and seat tokens. It is separate from the TLS key, and no peer gets it.
#[derive(Clone)]
pub struct RelaySecret([u8; 32]);

/// Keeps a MAC made for one purpose from passing for another.
#[derive(Serialize)]
enum Statement<'a> {
    Ledger(&'a Ledger),
    Token(RoomId, MemberId),
    Password(RoomId, &'a str),
}

impl RelaySecret {
    /// The secret with these bytes, which must be random.
    pub fn from_bytes(bytes: [u8; 32]) -> Self {
        Self(bytes)
    }

    /// Its bytes, to store them.
    pub fn to_bytes(&self) -> [u8; 32] {
        self.0
    }

    /// Sets the ledger's tag, which covers all of it but the tag itself.
    pub(crate) fn sign(&self, ledger: &mut Ledger) {
        ledger.link.tag = [0; 8];
        ledger.link.tag = self.mac(&Statement::Ledger(ledger));
    }

    pub(super) fn signed(&self, ledger: &Ledger) -> bool {
        let mut copy = ledger.clone();
        self.sign(&mut copy);
        equal(&copy.link.tag, &ledger.link.tag)
    }

    pub(super) fn token(&self, room: RoomId, member: MemberId) -> SeatToken {
        SeatToken { room, member, proof: self.mac(&Statement::Token(room, member)), seat: None }
    }

    pub(super) fn made_token(&self, token: &SeatToken) -> bool {
        equal(&self.token(token.room, token.member).proof, &token.proof)
    }

    pub(super) fn password(&self, room: RoomId, password: &str) -> [u8; 16] {
        self.mac(&Statement::Password(room, password))
    }

    pub(super) fn is_password(&self, room: RoomId, given: &str, expected: &[u8; 16]) -> bool {
        equal(&self.password(room, given), expected)
    }

    fn mac<const N: usize>(&self, statement: &Statement<'_>) -> [u8; N] {
        let hash = blake3::keyed_hash(&self.0, &wire::encode(statement));
        std::array::from_fn(|i| hash.as_bytes()[i])
    }
}

impl fmt::Debug for RelaySecret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RelaySecret").finish_non_exhaustive()
    }
}

/// Compares in constant time, as `blake3::Hash` does.
fn equal<const N: usize>(a: &[u8; N], b: &[u8; N]) -> bool {
    let widen = |bytes: &[u8; N]| {
        blake3::Hash::from_bytes(std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0)))
    };
    widen(a) == widen(b)
}
