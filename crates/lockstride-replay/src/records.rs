//! The small records. The order of their fields and variants is the stored format.

use std::fmt;

use lockstride_proto::{
    Identity, InvalidValue, MAX_SEATS, MAX_TICK_RATE, MatchStart, SeatInfo, check_text, ensure,
};
use serde::{Deserialize, Serialize};

/// No match comes near this many ticks, and sums below it can't overflow.
pub(crate) const MAX_TICKS: u64 = 1 << 48;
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
    pub identity: Identity,
    /// What it was written as.
    pub kind: FileKind,
    /// The match's own tick rate, whatever a slow machine made of it.
    pub tick_rate: u32,
    /// The state is hashed on every tick that this divides.
    pub snapshot_interval: u32,
    /// Where it was written.
    pub machine: Machine,
}

/// What ran a simulation. It is reported, and never compared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Machine {
    /// The target, such as `x86_64-unknown-linux-gnu`.
    pub platform: String,
    /// The game's own name for its build, the engine's version, the compiler and the profile.
    pub build: String,
}

/// What a first state is made from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StartRecord {
    /// The seed, the tick rate and the seats.
    pub start: MatchStart,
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
    pub seats: Vec<SeatInfo>,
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

/// What reading checks of a record beyond its layout.
pub(crate) trait Checked {
    fn check(&self) -> Result<(), InvalidValue>;
}

impl Checked for Header {
    fn check(&self) -> Result<(), InvalidValue> {
        self.identity.check()?;
        check_rate(self.tick_rate)?;
        ensure(self.snapshot_interval > 0, || "the snapshot interval is 0".into())?;
        self.machine.check()
    }
}

impl Machine {
    /// Refuses a text that is too long or has control characters.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check_text("the platform", &self.platform, MAX_MACHINE_BYTES)?;
        check_text("the build", &self.build, MAX_MACHINE_BYTES)
    }
}

impl Checked for StartRecord {
    fn check(&self) -> Result<(), InvalidValue> {
        check_rate(self.start.rate).and(check_seats(&self.start.seats))
    }
}

impl Checked for Keyframe {
    fn check(&self) -> Result<(), InvalidValue> {
        ensure(self.tick < MAX_TICKS, || format!("it is of tick {}", self.tick))?;
        check_seats(&self.seats)
    }
}

pub(crate) fn check_rate(rate: u32) -> Result<(), InvalidValue> {
    ensure((1..=MAX_TICK_RATE).contains(&rate), || format!("the tick rate is {rate}"))
}

fn check_seats(seats: &[SeatInfo]) -> Result<(), InvalidValue> {
    let count = seats.len();
    ensure((1..=MAX_SEATS.into()).contains(&count), || format!("it has {count} seats"))?;
    seats.iter().try_for_each(SeatInfo::check)
}
