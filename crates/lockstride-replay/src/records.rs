//! The records of a match. The order of their fields and variants is the stored format.
//!
//! They belong to the file alone, so the protocol's types can change and these don't. A seat is its
//! number, and a set of seats has bit N for seat N.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::limits::{
    Checked, MAX_IDENTITY_BYTES, MAX_MESSAGE_BYTES, MAX_NAME_BYTES, MAX_SEATS, MAX_SETTINGS_BYTES,
    MAX_TICKS, check_rate, check_size, check_text,
};

const MAX_MACHINE_BYTES: usize = 256;

/// What a file was written as. Any of them can be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum FileKind {
    /// A match as it went.
    Replay,
    /// One state.
    Save,
    /// The ticks that led to a desync, and both sides' states.
    Report,
}

impl fmt::Display for FileKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Replay => "replay",
            Self::Save => "save",
            Self::Report => "desync report",
        })
    }
}

/// A file's first record. It starts with the identity in every version of the format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The game that wrote it.
    pub identity: IdentityRecord,
    /// What it was written as.
    pub kind: FileKind,
    /// The match's own tick rate, whatever a slow machine made of it.
    pub tick_rate: u32,
    /// The state is hashed on every tick that this divides.
    pub snapshot_interval: u32,
    /// Where it was written.
    pub machine: Machine,
}

/// The rules that a file's states follow.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IdentityRecord {
    /// The game's name.
    pub game: String,
    /// The game's own version.
    pub version: u32,
    /// The revision of the engine's rules.
    pub rules_revision: u32,
}

/// What ran a simulation. It is reported, and never compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// The target, such as `x86_64-unknown-linux-gnu`.
    pub platform: String,
    /// The game's own name for its build, the engine's version, the compiler and the profile.
    pub build: String,
}

/// One seat.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredSeat", into = "StoredSeat")]
pub struct SeatRecord {
    /// Who plays it.
    pub status: StatusRecord,
    /// Its player's name.
    pub name: String,
    /// The game's settings for it; empty for the game's default.
    pub settings: Vec<u8>,
    /// Who its player is, if a ticket has said so.
    pub identity: Option<String>,
}

/// A seat in a file. One without an identity has the bytes that it has in format 1.
#[derive(Serialize, Deserialize)]
struct StoredSeat {
    status: StoredStatus,
    name: String,
    #[serde(with = "serde_bytes")]
    settings: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
enum StoredStatus {
    Open,
    Playing,
    Resigned,
    Left,
    Dropped,
    Kicked,
    Identified(String, StatusRecord),
}

impl From<SeatRecord> for StoredSeat {
    fn from(SeatRecord { status, name, settings, identity }: SeatRecord) -> Self {
        let status = match (identity, status) {
            (Some(identity), _) => StoredStatus::Identified(identity, status),
            (None, StatusRecord::Open) => StoredStatus::Open,
            (None, StatusRecord::Playing) => StoredStatus::Playing,
            (None, StatusRecord::Resigned) => StoredStatus::Resigned,
            (None, StatusRecord::Left) => StoredStatus::Left,
            (None, StatusRecord::Dropped) => StoredStatus::Dropped,
            (None, StatusRecord::Kicked) => StoredStatus::Kicked,
        };
        Self { status, name, settings }
    }
}

impl From<StoredSeat> for SeatRecord {
    fn from(StoredSeat { status, name, settings }: StoredSeat) -> Self {
        let (identity, status) = match status {
            StoredStatus::Identified(identity, status) => (Some(identity), status),
            StoredStatus::Open => (None, StatusRecord::Open),
            StoredStatus::Playing => (None, StatusRecord::Playing),
            StoredStatus::Resigned => (None, StatusRecord::Resigned),
            StoredStatus::Left => (None, StatusRecord::Left),
            StoredStatus::Dropped => (None, StatusRecord::Dropped),
            StoredStatus::Kicked => (None, StatusRecord::Kicked),
        };
        Self { status, name, settings, identity }
    }
}

/// Who plays a seat.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are those of `SeatStatus`")]
pub enum StatusRecord {
    #[default]
    Open,
    Playing,
    Resigned,
    Left,
    Dropped,
    Kicked,
}

/// What a first state is made from, beside the setup.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartRecord {
    /// The seed of the match's randomness.
    pub seed: u64,
    /// Ticks a second.
    pub tick_rate: u32,
    /// Every seat.
    pub seats: Vec<SeatRecord>,
    /// The first state's hash; none in a report of first states that differ.
    pub hash: Option<u64>,
}

/// Comes before a snapshot that a match can go on from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Keyframe {
    /// How many ticks the state has run.
    pub tick: u64,
    /// The chained hash up to it.
    pub hash: u64,
    /// Every seat as it stood.
    pub seats: Vec<SeatRecord>,
    /// How the writer came by it.
    pub arrival: Arrival,
}

/// How a file's writer came by a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arrival {
    /// By the ticks before it.
    Played,
    /// From a save or another peer, so playback loads it too.
    Loaded {
        /// What comes before it holds up to this many ticks: after a desync, the last agreed state.
        sound_until: Option<u64>,
    },
}

/// Why nobody could tell whether a match's state was the one that its rules give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DisputeRecord {
    /// How many ticks the state in question has run.
    pub tick: u64,
    /// Each side's seats, with its hash of that state if it gave one. The first was kept.
    pub sides: Vec<(u64, Option<u64>)>,
}

/// A relay's word on how a match was played and has ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SignatureRecord {
    /// The digest of the room's name.
    pub room: [u8; 32],
    /// How many ticks the last state has run.
    pub ticks: u64,
    /// The last tick's rate.
    pub tick_rate: u32,
    /// The hash of the match's terms and inputs.
    pub transcript: [u8; 32],
    /// The digest of the outcome.
    pub outcome: [u8; 32],
    /// That of the game's neutral command, if it has one.
    pub neutral: Option<[u8; 32]>,
    /// The last state's hash.
    pub hash: [u8; 8],
    /// The seats that gave that hash and outcome; none if a referee did.
    pub witnesses: Option<u64>,
    /// Whether the match was disputed.
    pub is_disputed: bool,
    /// Whether it was a fork.
    pub is_fork: bool,
    /// The relay's public key.
    pub relay: [u8; 32],
    /// Its signature on all before the key.
    pub signature: [[u8; 32]; 2],
}

/// A message between peers, outside the simulation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MessageRecord {
    /// How many ticks had run when it came.
    pub tick: u64,
    /// The sender's seat; none for a spectator.
    pub from: Option<u8>,
    /// The seats that it was for; none if it was for everyone.
    pub to: Option<u64>,
    /// What it said.
    pub body: MessageBody,
}

/// What a message said.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum MessageBody {
    /// A line of chat.
    Chat(String),
    /// Bytes of the game's own.
    Data(#[serde(with = "serde_bytes")] Vec<u8>),
}

impl Checked for Header {
    fn check(&self) -> Result<(), String> {
        self.identity.check()?;
        check_rate(self.tick_rate)?;
        if self.snapshot_interval == 0 {
            return Err("the snapshot interval is 0".into());
        }
        self.machine.check()
    }
}

impl Checked for IdentityRecord {
    fn check(&self) -> Result<(), String> {
        check_text("the game's name", &self.game, MAX_NAME_BYTES)
    }
}

impl Machine {
    /// Refuses a text that is too long or has control characters.
    pub fn check(&self) -> Result<(), String> {
        check_text("the platform", &self.platform, MAX_MACHINE_BYTES)?;
        check_text("the build", &self.build, MAX_MACHINE_BYTES)
    }
}

impl Checked for SeatRecord {
    fn check(&self) -> Result<(), String> {
        check_text("the player's name", &self.name, MAX_NAME_BYTES)?;
        let identity = self.identity.as_deref().unwrap_or_default();
        check_text("the player's identity", identity, MAX_IDENTITY_BYTES)?;
        check_size("the seat's settings", &self.settings, MAX_SETTINGS_BYTES)
    }
}

impl Checked for StartRecord {
    fn check(&self) -> Result<(), String> {
        check_rate(self.tick_rate)?;
        check_seats(&self.seats)
    }
}

impl Checked for Keyframe {
    fn check(&self) -> Result<(), String> {
        if self.tick >= MAX_TICKS {
            return Err(format!("it is of tick {}", self.tick));
        }
        check_seats(&self.seats)
    }
}

impl Checked for DisputeRecord {
    fn check(&self) -> Result<(), String> {
        if self.sides.len() > MAX_SEATS {
            return Err(format!("it has {} sides", self.sides.len()));
        }
        Ok(())
    }
}

impl Checked for MessageRecord {
    fn check(&self) -> Result<(), String> {
        match &self.body {
            MessageBody::Chat(text) => check_text("the chat line", text, MAX_MESSAGE_BYTES),
            MessageBody::Data(bytes) => check_size("the message", bytes, MAX_MESSAGE_BYTES),
        }
    }
}

fn check_seats(seats: &[SeatRecord]) -> Result<(), String> {
    if !(1..=MAX_SEATS).contains(&seats.len()) {
        return Err(format!("it has {} seats", seats.len()));
    }
    seats.iter().try_for_each(SeatRecord::check)
}
