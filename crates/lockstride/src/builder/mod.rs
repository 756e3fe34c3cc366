//! Choosing how a session plays. The methods that start it are in `open`.

mod claim;
mod files;
mod journal;
mod matching;
mod moving;
mod online;
mod open;
mod plan;
mod referee;

use std::hash::Hash;
use std::time::Duration;

use lockstride_proto::{
    Pacing, PauseBudget, RelayLimits, RelaySecret, Seat, SeatToken, SignedTicket, SlowMachine,
};

use crate::{Game, simulation, versions};
pub use claim::SeatClaim;
pub use open::SavedMatch;
pub use plan::Plan;

/// Says how a [`Session`](crate::Session) plays, and ends with where: [`solo`](Self::solo), `host`,
/// [`join`](Self::join), [`watch`](Self::watch) and the like.
///
/// The match's options count only for the session that makes the room. A value that is out of
/// range is refused, by name, when the session is made.
///
/// ```
/// use lockstride::{Game, Session, SessionError};
///
/// fn alone_against_three<G: Game>(setup: G::Setup) -> Result<Session<G>, SessionError> {
///     Session::builder().name("Red").seats(4).tick_rate(30).seed(7).solo(setup)
/// }
/// ```
#[must_use]
pub struct SessionBuilder<G: Game> {
    pub(crate) plan: Plan,
    first_claim: SeatClaim<G::SeatSettings>,
    more_claims: Vec<SeatClaim<G::SeatSettings>>,
    simulation: simulation::Options<G>,
}

/// The match's options.
impl<G: Game> SessionBuilder<G> {
    pub(crate) fn new() -> Self {
        let mut plan = Plan::new(G::NAME, G::VERSION);
        let layout = versions::layout::<G>();
        plan.local.identity.layout = layout.fingerprint();
        plan.local.layout = Some(layout);
        Self {
            plan,
            first_claim: SeatClaim::new(""),
            more_claims: Vec::new(),
            simulation: simulation::Options::default(),
        }
    }

    /// How many seats the match has, from 1 to 64. By default it has 2, and a solo match those that
    /// the session takes.
    pub fn seats(mut self, seats: u8) -> Self {
        self.plan.seats = Some(seats);
        self
    }

    /// The match starts by itself once this many seats are taken and ready; all of them by default.
    /// With 0 it waits for the owner's [`Session::start`](crate::Session::start).
    pub fn start_at(mut self, seats: u8) -> Self {
        self.plan.start_at = Some(seats);
        self
    }

    /// The seed of all the match's randomness; random by default.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = Some(seed);
        self
    }

    /// When a turn is sealed; realtime by default.
    pub fn pacing(mut self, pacing: Pacing) -> Self {
        self.plan.room.pacing = pacing;
        self
    }

    /// Ticks a second, from 1 to 240; 20 by default.
    pub fn tick_rate(mut self, rate: u32) -> Self {
        self.plan.room.tick_rate = rate;
        self
    }

    /// Fixes the length of a turn, from 1 to 240 ticks. By default a strict turn follows the worst
    /// round trip, and a realtime turn is one tick, or about a thirtieth of a second at high rates.
    pub fn ticks_per_turn(mut self, ticks: u8) -> Self {
        self.plan.room.ticks_per_turn = Some(ticks);
        self
    }

    /// What a machine that can't keep up causes. By default it falls behind alone in realtime
    /// pacing, and lowers the tick rate to as little as a half in strict pacing.
    pub fn slow_machine(mut self, policy: SlowMachine) -> Self {
        self.plan.slow_machine = Some(policy);
        self
    }

    /// How long a player may be silent, or hold up a strict turn, before it is dropped: from 1 s to
    /// 10 minutes, and 30 s by default.
    pub fn drop_timeout(mut self, timeout: Duration) -> Self {
        self.plan.room.drop_timeout_ms = millis(timeout);
        self
    }

    /// Whether a newcomer may take a free seat after the start; not by default.
    pub fn late_join(mut self, allowed: bool) -> Self {
        self.plan.room.late_join = allowed;
        self
    }

    /// Whether spectators may watch; they may by default.
    pub fn spectators(mut self, allowed: bool) -> Self {
        self.plan.room.spectators = allowed;
        self
    }

    /// Keeps spectators this far behind the players, up to 5 minutes.
    pub fn spectator_delay(mut self, delay: Duration) -> Self {
        self.plan.room.spectator_delay_ms = millis(delay);
        self
    }

    /// In realtime pacing, holds near players' commands back until they are as late as the farthest
    /// player's, by up to 500 ms.
    pub fn even_latency(mut self, even: bool) -> Self {
        self.plan.room.even_latency = even;
        self
    }

    /// Whether players other than the owner may pause and resume; they may by default.
    pub fn players_may_pause(mut self, allowed: bool) -> Self {
        self.plan.room.players_may_pause = allowed;
        self
    }

    /// How often each player may pause, and for how long in all: 3 times and 5 minutes by default.
    /// A pause ends by itself when the time is used up. A match on one peer has no budget.
    pub fn pause_budget(mut self, pauses: u32, time: Duration) -> Self {
        self.plan.room.pause_budget = PauseBudget { pauses, time_ms: millis(time) };
        self
    }

    /// Whether the room's owner can start, kick, adopt, and change the setup and the speed; it can
    /// by default. Without those powers it is a player like the others.
    pub fn owner_powers(mut self, has_powers: bool) -> Self {
        self.plan.room.owner_powers = has_powers;
        self
    }

    /// Makes the room fit for ranked play, where no player may have a hold over another: no owner's
    /// powers, pauses, spectators or late joiners, and realtime pacing in which nobody's link or
    /// machine slows anyone else. Later calls can change any of that.
    pub fn ranked(mut self) -> Self {
        self.plan.make_ranked();
        self
    }

    /// Saves and hashes the state only on every so many ticks, from 1 (the default) to 600. That
    /// makes ticks cheaper, and a desync is noticed later.
    pub fn snapshot_interval(mut self, ticks: u32) -> Self {
        self.plan.room.snapshot_interval = ticks;
        self
    }
}

/// This session's own options.
impl<G: Game> SessionBuilder<G> {
    /// The player's or spectator's name: up to 64 bytes, without control characters. If another in
    /// the room has it, a number is added.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.first_claim.name = name.into();
        self
    }

    /// The player's settings.
    pub fn settings(mut self, settings: G::SeatSettings) -> Self {
        self.first_claim = self.first_claim.settings(settings);
        self
    }

    /// The seat to take. By default it is the lowest free one, or in a resumed save the one that the
    /// player of this name had.
    pub fn seat(mut self, seat: Seat) -> Self {
        self.first_claim = self.first_claim.at(seat);
        self
    }

    /// Takes one more seat, for a bot or a second player at this machine. Send its commands with
    /// [`Session::send_as`](crate::Session::send_as).
    pub fn add_seat(mut self, claim: SeatClaim<G::SeatSettings>) -> Self {
        self.more_claims.push(claim);
        self
    }

    /// The room's password, up to 64 bytes: to set when making it, or to give when entering.
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.plan.password = Some(password.into());
        self
    }

    /// The JWT that the game's backend has signed for this player, for a relay that requires tickets: up
    /// to 4 KiB. It names the room if the invite doesn't, and its seat, name and role count in place of
    /// this builder's. It is for one seat.
    pub fn ticket(mut self, jwt: impl AsRef<str>) -> Self {
        self.plan.ticket = Some(SignedTicket::new(jwt.as_ref()));
        self
    }

    /// Takes the place of an earlier session, by its [`seat_token`](crate::Session::seat_token), and
    /// goes on from that one's [journal](Self::resumable) if it is here.
    pub fn seat_token(mut self, token: SeatToken) -> Self {
        self.plan.token = Some(token);
        self
    }

    /// Whether it agrees to start without a call to [`Session::set_ready`](crate::Session::set_ready);
    /// it does by default.
    pub fn ready(mut self, ready: bool) -> Self {
        self.plan.is_ready = ready;
        self
    }

    /// How long it tries to get back to a relay that it has lost, or has a seat token for; 10 minutes
    /// by default. Its journal can be [resumed](Self::resume) after that.
    pub fn reconnect_timeout(mut self, timeout: Duration) -> Self {
        self.plan.reconnect_timeout = timeout;
        self
    }

    /// Whether it draws a predicted state, in which its own commands run at once; not by default.
    ///
    /// The rules need no change, and the other peers needn't predict. The [frame](crate::Frame) then
    /// has states ahead of the confirmed one, and [cues](crate::Frame::cues) for their events. Events
    /// that hash alike, on nearby ticks, are taken for the same one after a rollback.
    pub fn predict(mut self, is_on: bool) -> Self
    where
        G::Event: Clone + Hash,
    {
        self.plan.local.prediction.is_on = is_on;
        self.simulation.give_cues();
        self
    }

    /// While it predicts, its own commands show so many ticks later, and rollbacks are so much
    /// shorter: from 0, the default, to 64.
    pub fn input_delay(mut self, ticks: u8) -> Self {
        self.plan.local.prediction.input_delay = ticks;
        self
    }

    /// The most ticks that it predicts, up to 64; those of half a second by default. Each takes a copy
    /// of the state. Where the link needs more, commands are delayed by the rest.
    pub fn max_prediction(mut self, ticks: u8) -> Self {
        self.plan.local.prediction.max_depth = Some(ticks);
        self
    }

    /// Whether the state is copied once a frame for [`Frame::previous`](crate::Frame::previous);
    /// it is by default. Turn it off for a bot, or a game that buffers a small view of its own.
    pub fn keep_previous(mut self, keep: bool) -> Self {
        self.simulation.keeps_previous = keep;
        self
    }

    /// Is given every state that is made or loaded here, to set what is this machine's own choice and
    /// no part of the snapshot, such as a world's threads.
    pub fn configure(mut self, configure: impl Fn(&mut G) + Send + Sync + 'static) -> Self {
        self.simulation.configure = Some(Box::new(configure));
        self
    }

    /// The limits of the relay that it hosts, which has one room whatever they say.
    pub fn relay_limits(mut self, limits: RelayLimits) -> Self {
        self.plan.relay_limits = limits;
        self
    }

    /// The secret of the relay that it hosts on a game's own listener; new each time by default. A
    /// host that comes back with its seat token gets its match back, with this secret or its journal's.
    pub fn relay_secret(mut self, secret: RelaySecret) -> Self {
        self.plan.relay_secret = Some(secret);
        self
    }

    /// The keys of the relay that it hosts on the network; new each time by default. A host that
    /// comes back at the same address with its seat token gets its match back, with these keys or its
    /// journal's.
    #[cfg(all(feature = "net", not(target_family = "wasm")))]
    pub fn relay_keys(mut self, keys: lockstride_net::RelayKeys) -> Self {
        self.plan.relay_keys = Some(keys);
        self
    }

    /// The `host` or `host:port` to put in the invite, where guests can't use the listening address.
    #[cfg(feature = "net")]
    pub fn advertise(mut self, host: impl Into<String>) -> Self {
        self.plan.advertised = Some(host.into());
        self
    }
}

/// It leaves out the password and the keys.
impl<G: Game> std::fmt::Debug for SessionBuilder<G> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SessionBuilder").field("game", &G::NAME).finish_non_exhaustive()
    }
}

fn millis(time: Duration) -> u32 {
    u32::try_from(time.as_millis()).unwrap_or(u32::MAX)
}
