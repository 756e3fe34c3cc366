//! A journal: what a peer needs to go on with its match after a crash. It is stored in the same
//! container as the other files, so a torn write costs only the chunk that it tore. Its setup has a
//! container of its own, as that may be large, and the rest is replaced every few seconds.

use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};

use crate::container::{Kind, Packer, Scanner};
use crate::error::FileError;
use crate::index::read_record;
use crate::limits::{Checked, MAX_NAME_BYTES, MAX_SEATS, check_rate, check_size, check_text};
use crate::records::IdentityRecord;

/// The version of a journal's own records.
const JOURNAL_FORMAT: u32 = 1;
/// The longest token, ticket, invite or address.
const MAX_TEXT_BYTES: usize = 4096;
/// Reading stops after so many bytes of entries. A peer takes a newer state long before.
const MAX_ENTRY_BYTES: usize = 128 * 1024 * 1024;

/// A journal's cover lies within so many of its first bytes.
pub const MAX_COVER_BYTES: u64 = 80 * 1024;

/// A journal's first record: which match it is of, and how to get back into it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cover {
    /// The version of the protocol that its state and its entries are in.
    pub protocol: u32,
    /// The game that wrote it.
    pub identity: IdentityRecord,
    /// The fingerprint of that game's layout; 0 for none.
    pub layout: u64,
    /// The seat token, as text.
    pub token: String,
    /// The room's name on its relay.
    pub room: String,
    /// What let the peer in, if its relay requires tickets.
    pub ticket: Option<String>,
    /// None on a game's own transport.
    pub invite: Option<String>,
    /// If the relay ran in the same process.
    pub host: Option<HostRecord>,
    /// If the process kept a relay ready, to take the match over.
    pub standby: Option<HostRecord>,
    /// The players' names, by seat.
    pub names: Vec<String>,
    /// How many ticks the match had run when this was written.
    pub tick: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// How far the room had come.
    pub stage: RoomStage,
}

/// How far a journal's room had come.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RoomStage {
    /// A lobby with no other peer in it.
    Alone,
    /// A lobby with others.
    Lobby,
    /// A match.
    Started,
}

/// What it takes to start the same relay again.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum HostRecord {
    /// On the network.
    Network {
        /// Where it listened.
        address: String,
        /// The host in its invite, if that is another.
        advertised: Option<String>,
        /// Its key file.
        #[serde(with = "serde_bytes")]
        keys: Vec<u8>,
    },
    /// On a game's own listener, with this secret.
    Listener([u8; 32]),
}

/// All of a journal up to the first thing that is wrong with it.
#[derive(Default)]
pub struct JournalBody {
    /// The room's setup.
    pub setup: Option<Vec<u8>>,
    /// The state that the entries go on from.
    pub base: Option<Vec<u8>>,
    /// The protocol's bytes, joined.
    pub entries: Vec<u8>,
}

/// What a journal has beside its cover.
#[derive(Clone, Copy)]
pub enum JournalPart {
    /// The room's setup, in its own container.
    Setup,
    /// The state, which follows the cover.
    Base,
    /// Any number of these.
    Entries,
}

/// Makes a journal's bytes, a write at a time.
pub struct JournalPacker(Packer);

impl JournalPacker {
    /// Appends the start of a journal to `bytes`.
    pub fn begin(
        cover: &Cover,
        base: Option<&[u8]>,
        bytes: &mut Vec<u8>,
    ) -> Result<Self, FileError> {
        let mut packer = Packer::new(bytes);
        let cover = snapshot::to_vec(&(JOURNAL_FORMAT, cover)).expect("a cover is plain data");
        packer.pack(Kind::Cover, &cover, bytes)?;
        base.map_or(Ok(()), |base| packer.pack(Kind::Snapshot, base, bytes))?;
        Ok(Self(packer))
    }

    /// Appends the start of a setup's container to `bytes`.
    pub fn begin_setup(bytes: &mut Vec<u8>) -> Self {
        Self(Packer::new(bytes))
    }

    /// The whole of a setup's container.
    pub fn pack_setup(setup: &[u8]) -> Result<Vec<u8>, FileError> {
        let mut bytes = Vec::new();
        Packer::new(&mut bytes).pack(Kind::Setup, setup, &mut bytes)?;
        Ok(bytes)
    }

    /// Appends these entries to `bytes`.
    pub fn add(&mut self, entries: &[u8], bytes: &mut Vec<u8>) -> Result<(), FileError> {
        if entries.is_empty() { Ok(()) } else { self.0.pack(Kind::Entries, entries, bytes) }
    }

    /// Appends up to 1 MiB of a part, for a thread that can't stop for all of it. It gives the rest,
    /// which has to come next.
    pub fn add_some<'a>(
        &mut self,
        part: JournalPart,
        content: &'a [u8],
        bytes: &mut Vec<u8>,
    ) -> Result<&'a [u8], FileError> {
        let kind = match part {
            JournalPart::Setup => Kind::Setup,
            JournalPart::Base => Kind::Snapshot,
            JournalPart::Entries => Kind::Entries,
        };
        self.0.pack_chunk(kind, content, bytes)
    }
}

impl Cover {
    /// Reads it from the start of a journal. None if that is damaged, or of a later format.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let place = Scanner::new(bytes).ok()?.next_record().ok()?;
        let Versioned(format, cover) = read_record(place, bytes).ok()?;
        (place.kind == Kind::Cover && format == JOURNAL_FORMAT).then_some(cover)
    }
}

impl JournalBody {
    /// Reads the setup's container, and what follows the cover.
    pub fn read(setup: &[u8], journal: &[u8]) -> Self {
        let mut next = records(journal);
        let base = next(Kind::Cover).and_then(|_| next(Kind::Snapshot));
        let mut entries = Vec::new();
        while base.is_some()
            && entries.len() < MAX_ENTRY_BYTES
            && let Some(more) = next(Kind::Entries)
        {
            entries.extend(more);
        }
        Self { setup: records(setup)(Kind::Setup), base, entries }
    }
}

/// Each call gives a container's next record, if that is whole and of this kind.
fn records(bytes: &[u8]) -> impl FnMut(Kind) -> Option<Vec<u8>> {
    let mut scanner = Scanner::new(bytes).ok();
    move |kind| {
        let place = scanner.as_mut()?.next_record().ok().filter(|place| place.kind == kind)?;
        place.unpack(bytes).ok()
    }
}

#[derive(Deserialize)]
struct Versioned(u32, Cover);

impl Checked for Versioned {
    fn check(&self) -> Result<(), String> {
        let Cover { identity, token, room, invite, host, standby, names, tick_rate, .. } = &self.1;
        identity.check()?;
        check_size(
            "the ticket",
            self.1.ticket.as_deref().unwrap_or_default().as_bytes(),
            MAX_TEXT_BYTES,
        )?;
        check_rate(*tick_rate)?;
        let mut texts = vec![Some(token), Some(room), invite.as_ref()];
        for relay in [host, standby] {
            if let Some(HostRecord::Network { address, advertised, .. }) = relay {
                texts.extend([Some(address), advertised.as_ref()]);
            }
        }
        texts.into_iter().flatten().try_for_each(|it| check_text("a text", it, MAX_TEXT_BYTES))?;
        if names.len() > MAX_SEATS {
            return Err(format!("it has {} seats", names.len()));
        }
        names.iter().try_for_each(|name| check_text("a player's name", name, MAX_NAME_BYTES))
    }
}
