//! What a game implements, and what its first state is made from.

use std::fmt;

use lockstride_math::Rng;
use lockstride_proto::{Seat, SeatInfo, SeatStatus};
use lockstride_state::snapshot;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A game's rules and its whole state.
///
/// The state is what serde writes of it. It is saved and hashed every tick, so whatever affects a
/// later tick must be in it, and nothing that differs between machines may be. Check that with
/// [`sync_test`](crate::testing::sync_test).
///
/// [The crate's first example](crate) is a whole one.
///
/// It is cloned once a frame, to draw between two ticks. For a large state, write
/// [`Clone::clone_from`] field by field, which reuses memory where the derived one allocates.
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// The game's name, up to 64 bytes. Peers and saves of another name are refused.
    const NAME: &str;
    /// Raise it whenever the rules or the layout of any of these types change.
    const VERSION: u32;

    /// What is fixed for a match: the map, tables and settings. It is sent and stored once.
    type Setup: Serialize + DeserializeOwned;
    /// What each player chooses in the lobby, such as a colour or a faction; up to 256 bytes. A
    /// seat whose settings are missing or malformed has the default.
    type SeatSettings: Serialize + DeserializeOwned + Default;
    /// What a player orders; up to 64 KiB. Any peer may send any value, so `step` must check it.
    type Command: Serialize + DeserializeOwned;
    /// What a tick tells the view, for sound and effects. It is never part of the state.
    type Event;
    /// How a match ends.
    type Outcome: Serialize + DeserializeOwned;

    /// Refuses a setup that the rules can't run on. It is asked about every setup before any other
    /// use: one that is given here, one that comes from another player, and one in a file.
    fn check(_setup: &Self::Setup) -> Result<(), SetupError> {
        Ok(())
    }

    /// Makes the first state. A peer that joins late or loads a save never calls it.
    fn start(start: &Start<Self>) -> Result<Self, SetupError>;

    /// Runs one tick.
    fn step(&mut self, tick: &mut crate::Tick<Self>);

    /// Finishes a state that was read from a snapshot: gives it back what it shares with the
    /// setup, as with `World::attach`, and refuses one that `step` could not run safely.
    fn restore(&mut self, _setup: &Self::Setup) -> Result<(), SetupError> {
        Ok(())
    }

    /// Whether replays and saves of this older version are played as they are. Say so only if its
    /// types have the same layout and its matches the same results, as when new rules are switched
    /// on by a setup that older versions never wrote.
    fn accepts(_version: u32) -> bool {
        false
    }

    /// Makes today's setup and state from a save of an older version that it doesn't
    /// [accept](Game::accepts). With none, the save is refused by name.
    fn migrate(_old: &crate::OldSave<'_>) -> Result<Option<(Self::Setup, Self)>, SetupError> {
        Ok(None)
    }
}

/// What a first state is made from. It is the same on every peer.
pub struct Start<'a, G: Game> {
    pub(crate) setup: &'a G::Setup,
    pub(crate) players: Vec<Player<G::SeatSettings>>,
    pub(crate) seed: u64,
    pub(crate) tick_rate: u32,
}

impl<'a, G: Game> Start<'a, G> {
    /// The setup.
    pub fn setup(&self) -> &'a G::Setup {
        self.setup
    }

    /// Every seat, in order, with a player or without. One that is [`SeatStatus::Open`] has no
    /// peer: play it inside `step`, or keep it for a late joiner.
    pub fn players(&self) -> &[Player<G::SeatSettings>] {
        &self.players
    }

    /// The match's seed.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// Random numbers for making the first state, independent of those of the ticks.
    pub fn rng(&self) -> Rng {
        Rng::stream(self.seed, u64::MAX)
    }

    /// Ticks a second at the start.
    pub fn tick_rate(&self) -> u32 {
        self.tick_rate
    }
}

impl<G: Game> fmt::Debug for Start<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Start");
        fields.field("seats", &self.players.len()).field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// A seat as the rules see it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Player<Settings> {
    /// Which seat.
    pub seat: Seat,
    /// Who plays it.
    pub status: SeatStatus,
    /// Its player's name. It holds no control characters.
    pub name: String,
    /// What its player chose.
    pub settings: Settings,
}

impl<Settings: DeserializeOwned + Default> Player<Settings> {
    pub(crate) fn of(seat: Seat, info: &SeatInfo) -> Self {
        Self {
            seat,
            status: info.status,
            name: info.name.clone(),
            settings: read_settings(&info.settings),
        }
    }
}

pub(crate) fn read_settings<Settings: DeserializeOwned + Default>(bytes: &[u8]) -> Settings {
    snapshot::read(bytes).unwrap_or_default()
}

/// Why a game can't start from a setup or go on from a snapshot, in words for a player.
///
/// Any error converts to it with `?`. For that, it can't be an `Error` itself, but it converts to a boxed one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SetupError(String);

impl SetupError {
    /// Says what is wrong.
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

impl<E: std::error::Error> From<E> for SetupError {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<SetupError> for Box<dyn std::error::Error + Send + Sync> {
    fn from(error: SetupError) -> Self {
        error.0.into()
    }
}

impl From<SetupError> for Box<dyn std::error::Error> {
    fn from(error: SetupError) -> Self {
        error.0.into()
    }
}

impl fmt::Display for SetupError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
