//! What a game implements, and what it is given to start from and for each tick.

use std::fmt;

use lockstride_math::{Fx, GameTime, Rng, TickSpan};
use lockstride_proto::{Seat, SeatStatus};
use lockstride_session::Context;
use lockstride_state::{Layout, snapshot};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{OldSave, Player, SetupError};

/// A game's rules and its whole state.
///
/// The state is what serde writes of it. It is saved and hashed every tick, so whatever affects a
/// later tick must be in it, and nothing that differs between machines may be. Check that with
/// [`sync_test`](crate::testing::sync_test).
///
/// [The crate's first example](crate) is a whole one.
///
/// It is cloned once a frame to draw between two ticks, or once for each predicted tick. For a large
/// state, write [`Clone::clone_from`] field by field, which reuses memory where the derived one
/// allocates, and copy less with [`copy_for_drawing`](Game::copy_for_drawing).
pub trait Game: Clone + Serialize + DeserializeOwned + 'static {
    /// The game's name, up to 64 bytes. Peers and saves of another name are refused.
    const NAME: &str;
    /// Raise it whenever the rules or the layout of any of these types change. A file whose layout
    /// would be misread is refused.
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
    fn step(&mut self, tick: &mut Tick<Self>);

    /// Finishes a state that was read from a snapshot: gives it back what it shares with the
    /// setup, as with `World::attach`, and refuses one that `step` could not run safely.
    fn restore(&mut self, _setup: &Self::Setup) -> Result<(), SetupError> {
        Ok(())
    }

    /// Makes `previous`, an earlier copy of the state, the one that a frame draws from. A large game
    /// copies only what its view reads there, as with `World::copy_positions_from`.
    fn copy_for_drawing(&self, previous: &mut Self) {
        previous.clone_from(self);
    }

    /// For a game with [held input](crate::Session::hold): the command that lets go of everything.
    /// It runs for a seat, after that tick's others, when its player resigns, leaves, or is dropped
    /// or kicked, and for the empty seats of a resumed save.
    fn neutral() -> Option<Self::Command> {
        None
    }

    /// Whether replays and saves of this older version are played as they are. Say so only if its
    /// types have the same layout and its matches the same results, as when new rules are switched
    /// on by a setup that older versions never wrote.
    fn accepts(_version: u32) -> bool {
        false
    }

    /// The types of an older version that it doesn't [accept](Game::accepts), but still has the
    /// rules of. That version's replays then play to their old hashes, if the rules follow
    /// [`Tick::version`] wherever they have changed. Its saves play on under today's rules.
    fn old_version(_version: u32) -> Option<OldVersion<Self>> {
        None
    }

    /// Makes today's setup and state from a save of an older version that it doesn't
    /// [accept](Game::accepts). With none, they are converted as its [old types](Game::old_version)
    /// say, and without those the save is refused by name.
    fn migrate(_old: &OldSave<'_>) -> Result<Option<(Self::Setup, Self)>, SetupError> {
        Ok(None)
    }
}

/// The state of an older version of a game, with that version's other types.
///
/// Each is a copy of the type as it was then, and converts to today's. For one that hasn't changed,
/// name today's type.
pub trait OldGame: Serialize + DeserializeOwned {
    /// The game as it is now.
    type Today: Game;
    /// That version's [`Game::Setup`].
    type Setup: DeserializeOwned + Into<<Self::Today as Game>::Setup>;
    /// That version's [`Game::SeatSettings`].
    type SeatSettings: DeserializeOwned + Default + Into<<Self::Today as Game>::SeatSettings>;
    /// That version's [`Game::Command`].
    type Command: DeserializeOwned + Into<<Self::Today as Game>::Command>;
    /// That version's [`Game::Outcome`]. It is hashed, so it converts both ways.
    type Outcome: Serialize
        + DeserializeOwned
        + Into<<Self::Today as Game>::Outcome>
        + TryFrom<<Self::Today as Game>::Outcome>;

    /// Today's state for this one. It comes from a file, and [`Game::restore`] checks it afterwards.
    fn upgrade(self) -> Self::Today;

    /// The state that the old version had, for one that has run by its rules. A replay hashes this
    /// after every tick.
    fn downgrade(game: &Self::Today) -> Self;
}

/// An [`OldGame`], as [`Game::old_version`] gives it.
pub struct OldVersion<G: Game> {
    pub(crate) read_setup: Read<G::Setup>,
    pub(crate) read_settings: fn(&[u8]) -> G::SeatSettings,
    pub(crate) read_command: Read<G::Command>,
    pub(crate) read_state: Read<G>,
    pub(crate) read_outcome: Read<G::Outcome>,
    pub(crate) write_state: fn(&G, &mut Vec<u8>) -> Result<(), snapshot::Error>,
    pub(crate) write_outcome: fn(G::Outcome) -> Result<Vec<u8>, snapshot::Error>,
    pub(crate) layout: fn() -> Layout,
}

type Read<T> = fn(&[u8]) -> Result<T, snapshot::Error>;

/// What a first state is made from. It is the same on every peer.
pub struct Start<'a, G: Game> {
    pub(crate) setup: &'a G::Setup,
    pub(crate) players: Vec<Player<G::SeatSettings>>,
    pub(crate) seed: u64,
    pub(crate) tick_rate: u32,
    pub(crate) version: u32,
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

    /// The version whose rules to follow, as [`Tick::version`].
    pub fn version(&self) -> u32 {
        self.version
    }
}

impl<G: Game> fmt::Debug for Start<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Start");
        fields.field("seats", &self.players.len()).field("seed", &self.seed).finish_non_exhaustive()
    }
}

/// The phases that a tick has named, each with a hash of the state after it.
pub(crate) type Phases = Vec<(&'static str, Option<u64>)>;

/// One tick's input, and its ways out. It is the same on every peer.
pub struct Tick<'a, G: Game> {
    pub(crate) setup: &'a G::Setup,
    pub(crate) commands: &'a [(Seat, G::Command)],
    pub(crate) seat_changes: &'a [Player<G::SeatSettings>],
    pub(crate) span: TickSpan,
    pub(crate) version: u32,
    pub(crate) context: &'a mut Context,
    pub(crate) events: &'a mut Vec<G::Event>,
    pub(crate) phases: Option<&'a mut Phases>,
    pub(crate) outcome: Option<G::Outcome>,
}

impl<'a, G: Game> Tick<'a, G> {
    /// The commands to run, each with the seat that sent it. One seat's are in the order sent, and
    /// the seat that goes first rotates from turn to turn.
    pub fn commands(&self) -> impl ExactSizeIterator<Item = (Seat, &'a G::Command)> + use<'a, G> {
        self.commands.iter().map(|(seat, command)| (*seat, command))
    }

    /// The seats whose player has joined, come back, resigned, left, or been dropped or kicked with
    /// this tick. Apply them after the commands, which a seat sent before it resigned.
    pub fn seat_changes(&self) -> &'a [Player<G::SeatSettings>] {
        self.seat_changes
    }

    /// Who plays a seat now. To hand a leaver's seat to a bot, play every seat here that isn't
    /// [`SeatStatus::Playing`].
    pub fn seat_status(&self, seat: Seat) -> SeatStatus {
        self.context.seats().get(seat.index()).copied().unwrap_or_default()
    }

    /// The setup.
    pub fn setup(&self) -> &'a G::Setup {
        self.setup
    }

    /// The version whose rules to follow: [`Game::VERSION`], except in a replay of an older one.
    pub fn version(&self) -> u32 {
        self.version
    }

    /// This tick's number, from 0. The tick rate may change, so measure time by [`Tick::now`].
    pub fn number(&self) -> u64 {
        self.context.clock().tick()
    }

    /// The game time at which this tick begins.
    pub fn now(&self) -> GameTime {
        self.span.start()
    }

    /// The game time that this tick covers, for timers, rates and `World::step`.
    pub fn span(&self) -> TickSpan {
        self.span
    }

    /// This tick's share of an amount per second. The shares of a second add up to it exactly.
    pub fn per_second(&self, amount: Fx) -> Fx {
        self.span.per_second(amount)
    }

    /// Whether a whole multiple of `period` has come in this tick, for a rule that runs every so often.
    pub fn every(&self, period: GameTime) -> bool {
        self.span.every(period) > 0
    }

    /// The match's random numbers.
    pub fn rng(&mut self) -> &mut Rng {
        self.context.rng()
    }

    /// Tells the view of something. Every peer that runs this tick gets it, in
    /// [`Frame::events`](crate::Frame::events), so an event for one player should name its seat.
    pub fn emit(&mut self, event: G::Event) {
        self.events.push(event);
    }

    /// Names the part of the step that has just run, such as `"movement"`, so that the tools in
    /// [`testing`](crate::testing) can say in which part two runs differ first. In play it does nothing.
    pub fn end_phase(&mut self, name: &'static str, state: &G) {
        if let Some(phases) = &mut self.phases {
            let bytes = snapshot::to_vec(&(self.context.rng(), state));
            phases.push((name, bytes.ok().map(|bytes| snapshot::hash(&bytes))));
        }
    }

    /// Ends the match after this tick. If it is called again, the first outcome stands.
    pub fn finish(&mut self, outcome: G::Outcome) {
        self.outcome.get_or_insert(outcome);
    }
}

impl<G: Game> fmt::Debug for Tick<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tick").field("number", &self.number()).finish_non_exhaustive()
    }
}
