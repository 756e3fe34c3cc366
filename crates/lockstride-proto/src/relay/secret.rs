//! The relay's secret, and what it vouches for to itself: ledgers, lobbies, tokens and bans.

use std::fmt;

use serde::Serialize;

use crate::ids::{MemberId, RoomFamily, RoomId};
use crate::keys::{PublicKey, Signer};
use crate::text::from_hex;
use crate::token::SeatToken;
use crate::transport::Address;
use crate::wire::{self, Anchor, Ban, Ledger, Lobby, LobbySeal, RoomInfo, Roster, Site};

/// The key behind turns and seat tokens. It is separate from the TLS key, and no peer gets it.
#[derive(Clone)]
pub struct RelaySecret([u8; 32]);

/// Keeps a MAC made for one purpose from passing for another.
#[derive(Serialize)]
enum Statement<'a> {
    Ledger(&'a Ledger),
    Token(RoomId, MemberId),

    Lobby(&'a RoomInfo, &'a Roster, u64),
    Ban(RoomFamily, u128),
    RoomName(RoomFamily),

    Anchor(RoomId, Anchor),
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

    /// A name that nobody can guess, for a room that this secret's holder makes: from these random
    /// bytes, or the one that the room of an earlier process's token has. It spells out the start
    /// of the room's id, which is all that a host has left of the room after a crash.
    #[doc(hidden)]
    pub fn room_name(&self, salt: [u8; 4], token: Option<SeatToken>) -> String {
        self.name_of(
            token.map_or(RoomFamily::new(salt, self.public_key()), |token| token.room.family()),
        )
    }

    /// What its relay's signatures are checked with.
    #[doc(hidden)]
    pub fn public_key(&self) -> PublicKey {
        self.signer().key()
    }

    /// Says that its relay can be reached at this address.
    pub(crate) fn site(&self, address: String, is_public: bool) -> Site {
        Site::new(&self.signer(), address, is_public)
    }

    pub(super) fn signer(&self) -> Signer {
        Signer::derive("lockstride relay key", &self.0)
    }

    /// The start of the id that a room of this name gets, if [`Self::room_name`] made the name.
    pub(super) fn family_named(&self, name: &str) -> Option<RoomFamily> {
        let bytes: [u8; 20] = from_hex(name)?;
        let family = RoomFamily(std::array::from_fn(|i| bytes[i]));
        let tag: [u8; 8] = std::array::from_fn(|i| bytes[12 + i]);
        equal(&self.mac(&Statement::RoomName(family)), &tag).then_some(family)
    }

    fn name_of(&self, family: RoomFamily) -> String {
        let tag: [u8; 8] = self.mac(&Statement::RoomName(family));
        family.0.iter().chain(&tag).map(|byte| format!("{byte:02x}")).collect()
    }

    pub(super) fn seal(&self, room: &RoomInfo, roster: &Roster, revision: u64) -> LobbySeal {
        LobbySeal { revision, tag: self.mac(&Statement::Lobby(room, roster, revision)) }
    }

    /// The lobby's revision, if this relay has sealed it.
    pub(super) fn sealed_revision(&self, lobby: &Lobby) -> Option<u64> {
        let LobbySeal { revision, tag } = lobby.seal?;
        equal(&self.seal(&lobby.room, &lobby.roster, revision).tag, &tag).then_some(revision)
    }

    pub(super) fn seal_anchor(&self, room: RoomId, anchor: Anchor) -> [u8; 8] {
        self.mac(&Statement::Anchor(room, anchor))
    }

    pub(super) fn sealed_anchor(&self, room: RoomId, anchor: Anchor, seal: [u8; 8]) -> bool {
        equal(&self.seal_anchor(room, anchor), &seal)
    }

    pub(super) fn ban(&self, room: RoomId, address: Address) -> Ban {
        Ban(self.mac(&Statement::Ban(room.family(), address.0)))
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

    pub(super) fn made_token(&self, room: RoomId, member: MemberId, tag: &[u8; 16]) -> bool {
        equal(&self.token(room, member).tag(), tag)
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
pub(super) fn equal<const N: usize>(a: &[u8; N], b: &[u8; N]) -> bool {
    let widen = |bytes: &[u8; N]| {
        blake3::Hash::from_bytes(std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0)))
    };
    widen(a) == widen(b)
}
