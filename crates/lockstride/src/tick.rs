//! What a game is given for one tick.

use lockstride_math::{Fx, GameTime, Rng, TickSpan};
use lockstride_proto::{Seat, SeatStatus};
use lockstride_session::Context;
use lockstride_state::snapshot;

use crate::{Game, Player};

/// The phases that a tick has named, each with a hash of the state after it.
pub(crate) type Phases = Vec<(&'static str, Option<u64>)>;

/// One tick's input, and its ways out. It is the same on every peer.
pub struct Tick<'a, G: Game> {
    pub(crate) setup: &'a G::Setup,
    pub(crate) commands: &'a [(Seat, G::Command)],
    pub(crate) seat_changes: &'a [Player<G::SeatSettings>],
    pub(crate) span: TickSpan,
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

impl<G: Game> std::fmt::Debug for Tick<'_, G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Tick").field("number", &self.number()).finish_non_exhaustive()
    }
}
