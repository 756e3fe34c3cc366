//! What a room's maker decides for the whole match.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::listing::{Properties, check_properties};
use crate::refusal::Refusal;
use crate::seat::MAX_SEATS;
use crate::text::{InvalidValue, MAX_NAME_BYTES, check_text, ensure};

/// The highest tick rate.
pub const MAX_TICK_RATE: u32 = 240;
/// The most ticks in one turn.
pub(crate) const MAX_TICKS_PER_TURN: u8 = 240;
const MAX_SNAPSHOT_INTERVAL: u32 = 600;
const DROP_TIMEOUT_MS: std::ops::RangeInclusive<u32> = 1_000..=600_000;
const MAX_SPECTATOR_DELAY_MS: u32 = 300_000;

/// When a turn is sealed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Pacing {
    /// By the relay's clock. A late command goes into the next turn, so nobody waits for anybody.
    #[default]
    Realtime,
    /// Classic lockstep: a turn waits for every player, and a command given in turn N runs in
    /// turn N+2.
    Strict,
}

/// What a player's machine that can't keep up causes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum SlowMachine {
    /// It falls behind alone, and catches up when it can.
    FallsBehind,
    /// The match slows down for everyone, to a tenth of its speed at worst.
    SlowsMatch,
    /// The tick rate drops, no lower than this, and later recovers. Game speed stays the same.
    LowersRateTo(u32),
}

/// What must agree between peers before they can play together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    /// The game's name.
    pub game: String,
    /// The game's own version.
    pub version: u32,
    /// The revision of the engine's rules.
    pub rules_revision: u32,
    /// A fingerprint of the layout of the game's types; 0 if it gives none.
    pub layout: u64,
}

impl Identity {
    /// Refuses a name that is too long or has control characters.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check_text("the game's name", &self.game, MAX_NAME_BYTES)
    }

    /// Says why a peer can't play in a room that has this identity, if it can't.
    pub(crate) fn admit(&self, peer: &Self) -> Result<(), Refusal> {
        if self.game != peer.game {
            return Err(Refusal::Game { room: self.game.clone(), peer: peer.game.clone() });
        }
        if self.version != peer.version {
            return Err(Refusal::Version { room: self.version, peer: peer.version });
        }
        if self.rules_revision != peer.rules_revision {
            let (room, peer) = (self.rules_revision, peer.rules_revision);
            return Err(Refusal::RulesRevision { room, peer });
        }
        if self.layout != 0 && peer.layout != 0 && self.layout != peer.layout {
            return Err(Refusal::Layout);
        }
        Ok(())
    }
}

/// So many pauses, and so much time in all of them: what a player may use, or has used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PauseBudget {
    /// How many pauses.
    pub pauses: u32,
    /// How long they last together.
    pub time_ms: u32,
}

impl PauseBudget {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            pauses: self.pauses.saturating_add(other.pauses),
            time_ms: self.time_ms.saturating_add(other.time_ms),
        }
    }

    pub(crate) fn minus(self, other: Self) -> Self {
        Self {
            pauses: self.pauses.saturating_sub(other.pauses),
            time_ms: self.time_ms.saturating_sub(other.time_ms),
        }
    }
}

/// A room's options. They are fixed once it is made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoomOptions {
    /// How many seats the match has.
    pub seats: u8,
    /// The match starts by itself once this many seats are taken and ready; 0 for never.
    pub start_at: u8,
    /// When a turn is sealed.
    pub pacing: Pacing,
    /// Ticks a second.
    pub tick_rate: u32,
    /// A fixed length for every turn.
    pub ticks_per_turn: Option<u8>,
    /// What a slow machine causes.
    pub slow_machine: SlowMachine,
    /// How long a player may be silent, or hold up a strict turn.
    pub drop_timeout_ms: u32,
    /// Whether a newcomer may take a free seat after the start.
    pub late_join: bool,
    /// Whether spectators may watch.
    pub spectators: bool,
    /// How far behind the players the spectators are kept.
    pub spectator_delay_ms: u32,
    /// Whether near players' commands are held back to match the farthest player's.
    pub even_latency: bool,
    /// Whether players other than the owner may pause and resume.
    pub players_may_pause: bool,
    /// What each player may pause, in a match of several peers.
    pub pause_budget: PauseBudget,
    /// Whether the owner can do more than any other player.
    pub owner_powers: bool,
    /// The state is saved and hashed on every tick that this divides.
    pub snapshot_interval: u32,
    /// What the relay's list says of the room; none for a private one.
    pub listing: Option<Properties>,
}

impl Default for RoomOptions {
    fn default() -> Self {
        Self {
            seats: 2,
            start_at: 2,
            pacing: Pacing::Realtime,
            tick_rate: 20,
            ticks_per_turn: None,
            slow_machine: SlowMachine::FallsBehind,
            drop_timeout_ms: 30_000,
            late_join: false,
            spectators: true,
            spectator_delay_ms: 0,
            even_latency: false,
            players_may_pause: true,
            pause_budget: PauseBudget { pauses: 3, time_ms: 300_000 },
            owner_powers: true,
            snapshot_interval: 1,
            listing: None,
        }
    }
}

impl RoomOptions {
    /// Names the first option that is out of range.
    pub fn check(&self) -> Result<(), InvalidValue> {
        check_range("the number of seats", self.seats.into(), 1..=MAX_SEATS.into())?;
        check_range(
            "the number of seats to start at",
            self.start_at.into(),
            0..=self.seats.into(),
        )?;
        ensure(self.owner_powers || self.start_at > 0, || {
            "a room without an owner's powers can't wait for its owner to start it".into()
        })?;
        check_range("the tick rate", self.tick_rate, 1..=MAX_TICK_RATE)?;
        if let Some(ticks) = self.ticks_per_turn {
            check_range(
                "the number of ticks per turn",
                ticks.into(),
                1..=MAX_TICKS_PER_TURN.into(),
            )?;
        }
        if let SlowMachine::LowersRateTo(lowest) = self.slow_machine {
            check_range("the lowest tick rate", lowest, 1..=self.tick_rate)?;
        }
        check_range("the drop time-out in ms", self.drop_timeout_ms, DROP_TIMEOUT_MS)?;
        check_range(
            "the spectators' delay in ms",
            self.spectator_delay_ms,
            0..=MAX_SPECTATOR_DELAY_MS,
        )?;
        self.listing.iter().try_for_each(check_properties)?;
        check_range("the snapshot interval", self.snapshot_interval, 1..=MAX_SNAPSHOT_INTERVAL)
    }

    /// How long a player may be silent.
    pub fn drop_timeout(&self) -> Duration {
        Duration::from_millis(self.drop_timeout_ms.into())
    }

    pub(crate) fn spectator_delay(&self) -> Duration {
        Duration::from_millis(self.spectator_delay_ms.into())
    }
}

pub(crate) fn check_range(
    what: &str,
    value: u32,
    range: std::ops::RangeInclusive<u32>,
) -> Result<(), InvalidValue> {
    ensure(range.contains(&value), || {
        format!("{what} is {value}, and must be from {} to {}", range.start(), range.end())
    })
}
