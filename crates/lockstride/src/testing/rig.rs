//! Whole matches in one process: a relay and sessions on a simulated network, on virtual time.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::Duration;

use lockstride_proto::sim::{Link, SimListener};
use lockstride_proto::{PublicKey, RelayLimits, SeatToken, TicketReader};
use lockstride_session::SessionError;

use super::testbed::{Invitation, Pace, Testbed};
use crate::{Game, Route, Session, SessionBuilder};

/// A relay and any number of sessions on a simulated network, on virtual time. A ten-minute match
/// with faults runs as fast as its ticks do, and the same seed and calls give the same match.
///
/// A game can also drive it from its own frames, with [`update`](Self::update), to let people feel
/// a bad link or a fault.
///
/// It checks the engine's own invariants after every step, and panics if one is broken.
///
/// Its sessions write desync reports to no folder, unless they are given one. Each peer keeps its
/// journals in memory, where they outlast a [kill](Self::kill).
///
/// Peers count from 0 in the order added. A method that is given a peer that doesn't exist panics.
///
/// ```
/// # use lockstride::{Game, SetupError, Start, Tick};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)]
/// # struct Sum(u32);
/// # impl Game for Sum {
/// #     const NAME: &str = "sum";
/// #     const VERSION: u32 = 1;
/// #     type Setup = (); type SeatSettings = (); type Command = u32; type Event = (); type Outcome = ();
/// #     fn start(_: &Start<Self>) -> Result<Self, SetupError> { Ok(Sum(0)) }
/// #     fn step(&mut self, tick: &mut Tick<Self>) { self.0 += tick.commands().map(|(_, n)| n).sum::<u32>() }
/// # }
/// use std::time::Duration;
/// use lockstride::testing::Rig;
///
/// let mut rig = Rig::<Sum>::new(1);
/// for _ in 0..2 {
///     rig.add("rtt=100,loss=5".parse()?, |builder, room| builder.join_or_create(room, ()))?;
/// }
/// rig.run_for(Duration::from_secs(3));
///
/// rig.stop_relay();
/// rig[0].send(7)?;
/// rig.run_for(Duration::from_secs(2));
/// rig.start_relay();
/// let has_come = |rig: &Rig<Sum>| rig[1].current().is_some_and(|sum| sum.0 == 7);
/// assert!(rig.run_until(Duration::from_secs(5), has_come));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Rig<G: Game> {
    testbed: Testbed,
    /// By peer; none while it is killed.
    sessions: Vec<Option<Session<G>>>,
}

impl<G: Game> Rig<G> {
    /// A running relay with the default limits, and no sessions.
    pub fn new(seed: u64) -> Self {
        Self::with_limits(seed, RelayLimits::default())
    }

    /// The same, with these limits.
    pub fn with_limits(seed: u64, limits: RelayLimits) -> Self {
        Self { testbed: Testbed::new(seed, limits), sessions: Vec::new() }
    }

    /// Has its relays admit only the holders of [tickets](SessionBuilder::ticket) that `reader` accepts.
    /// They start anew for that.
    pub fn require_tickets(&mut self, reader: impl TicketReader + 'static) {
        self.testbed.require_tickets(Arc::new(reader));
    }

    /// How many times a second each session is updated, from 1; 60 by default.
    pub fn set_frame_rate(&mut self, frames: u32) {
        self.testbed.set_frame_rate(frames);
    }

    /// Keeps the real time of every tick of the peers added from now on, for [`Rig::tick_times`].
    pub fn record_tick_times(&mut self) {
        self.testbed.record_tick_times();
    }

    /// Adds a peer on this link, and gives its number. `open` is given a builder and the way to the
    /// rig's room, and makes the session. End it with
    /// [`join_or_create`](SessionBuilder::join_or_create), as a join can overtake a create that is
    /// on a slower link.
    pub fn add(
        &mut self,
        link: Link,
        open: impl FnOnce(SessionBuilder<G>, Route) -> Result<Session<G>, SessionError>,
    ) -> Result<usize, SessionError> {
        let peer = self.add_machine(link);
        self.restart(peer, open).map(|()| peer).inspect_err(|_| self.remove_last_machine())
    }

    /// Adds a peer that hosts the match in place of the rig's relay. End `open` with
    /// [`host_on`](SessionBuilder::host_on). The peers that come after it are led to whoever hosts by
    /// then, and take part in host migration.
    pub fn add_host(
        &mut self,
        link: Link,
        open: impl FnOnce(SessionBuilder<G>, SimListener) -> Result<Session<G>, SessionError>,
    ) -> Result<usize, SessionError> {
        let peer = self.add_machine(link);
        self.restart_host(peer, open).map(|()| peer).inspect_err(|_| self.remove_last_machine())
    }

    fn add_machine(&mut self, link: Link) -> usize {
        self.sessions.push(None);
        self.testbed.add_peer(link)
    }

    fn remove_last_machine(&mut self) {
        self.sessions.pop();
        self.testbed.remove_last_peer();
    }

    /// Ends a peer's session without a word, as SIGKILL would, and gives its seat token.
    pub fn kill(&mut self, peer: usize) -> Option<SeatToken> {
        let session = self.sessions[peer].take()?;
        let token = session.seat_token();
        session.crash();
        token
    }

    /// The same, as a power cut would: what its journal was writing is torn or lost.
    pub fn cut_power(&mut self, peer: usize) -> Option<SeatToken> {
        let token = self.kill(peer);
        self.testbed.cut_power(peer);
        token
    }

    /// The same, and its journals are lost, so that it has to come back with its token alone.
    pub fn wipe(&mut self, peer: usize) -> Option<SeatToken> {
        let token = self.kill(peer);
        self.testbed.journals(peer).wipe();
        token
    }

    /// Takes a peer's session out of the rig, as to drop it.
    pub fn take(&mut self, peer: usize) -> Option<Session<G>> {
        self.sessions[peer].take()
    }

    /// Shows the bytes of each of a peer's journals and of its setup, which may be changed. For tests and fuzzers.
    #[doc(hidden)]
    pub fn visit_journals(&mut self, peer: usize, visit: impl FnMut(&mut Vec<u8>, &mut Vec<u8>)) {
        self.testbed.journals(peer).for_each(visit);
    }

    /// Gives a peer a new session, after killing the one that it has.
    pub fn restart(
        &mut self,
        peer: usize,
        open: impl FnOnce(SessionBuilder<G>, Route) -> Result<Session<G>, SessionError>,
    ) -> Result<(), SessionError> {
        let builder = self.boot(peer, false);
        let route = self.testbed.route_of(peer, None, &self.invitations());
        self.sessions[peer] = Some(open(builder, route)?);
        Ok(())
    }

    /// The same, for a peer that hosts again.
    pub fn restart_host(
        &mut self,
        peer: usize,
        open: impl FnOnce(SessionBuilder<G>, SimListener) -> Result<Session<G>, SessionError>,
    ) -> Result<(), SessionError> {
        let builder = self.boot(peer, true);
        self.sessions[peer] = Some(open(builder, self.testbed.listen(peer))?);
        Ok(())
    }

    /// The builder for a peer's next process.
    fn boot(&mut self, peer: usize, is_host: bool) -> SessionBuilder<G> {
        self.kill(peer);
        let mut builder = Session::builder();
        self.testbed.boot(peer, is_host, &mut builder.plan);
        builder
    }

    fn invitations(&self) -> Vec<Invitation> {
        self.sessions.iter().flatten().filter_map(|it| Invitation::of(&it.played)).collect()
    }

    /// Stops a peer's updates for this long, as SIGSTOP would.
    pub fn freeze(&mut self, peer: usize, time: Duration) {
        self.testbed.freeze(peer, time);
    }

    /// The same, and its clock stands still meanwhile, as that of a sleeping phone does.
    #[doc(hidden)]
    pub fn put_to_sleep(&mut self, peer: usize, time: Duration) {
        self.testbed.put_to_sleep(peer, time);
    }

    /// How much virtual time each of a peer's ticks takes, each time that it runs; none by default.
    pub fn set_tick_cost(&mut self, peer: usize, cost: Duration) {
        self.testbed.set_tick_cost(peer, cost);
    }

    /// Makes a peer's clock run fast or slow by so many parts per million. Set it before it plays.
    pub fn set_clock_drift(&mut self, peer: usize, ppm: i32) {
        self.testbed.set_clock_drift(peer, ppm);
    }

    /// Changes a running peer's state behind the engine's back, once, between the step of this tick
    /// and its hash.
    pub fn corrupt(
        &mut self,
        peer: usize,
        tick: u64,
        change: impl FnOnce(&mut G) + Send + Sync + 'static,
    ) {
        if let Some(session) = &mut self.sessions[peer] {
            session.simulation.tampering.push((tick, Box::new(change)));
        }
    }

    /// The way to the rig's room, for a session that the caller updates, such as another game's.
    /// Give that session's `update` the rig's [time](Self::now).
    pub fn route(&self, link: Link) -> Route {
        self.testbed.route(link, &self.invitations())
    }

    /// The same way, to the relay of this number.
    pub fn route_to(&self, relay: usize, link: Link) -> Route {
        self.testbed.route_to(relay, link)
    }

    /// Changes a peer's link.
    pub fn set_link(&mut self, peer: usize, link: Link) {
        self.testbed.set_link(peer, link);
    }

    /// Cuts these peers and relays off from all the others, until it is called again. With none, the
    /// network is whole. Relay 0 is the rig's own, and the fallbacks follow.
    pub fn partition(&mut self, peers: &[usize], relays: &[usize]) {
        self.testbed.partition(peers, relays);
    }

    /// Starts another relay, with keys of its own, and gives its number, from 1. The sessions that are
    /// made from now on have it as a [fallback](SessionBuilder::fallback).
    pub fn add_fallback(&mut self) -> usize {
        self.testbed.add_fallback()
    }

    /// [Stops](Self::stop_relay) or [starts](Self::start_relay) the relay of this number.
    pub fn set_relay_running(&mut self, relay: usize, is_running: bool) {
        self.testbed.set_relay_running(relay, is_running);
    }

    /// Has the relay of this number drain, as SIGTERM would: it takes no new match, and hands on those
    /// that have a fallback.
    pub fn drain_relay(&mut self, relay: usize) {
        self.testbed.drain_relay(relay);
    }

    /// Ends the relay without a word, as SIGKILL would.
    pub fn stop_relay(&mut self) {
        self.set_relay_running(0, false);
    }

    /// Starts a relay that has the last one's keys and nothing else, in place of any that runs.
    pub fn start_relay(&mut self) {
        self.set_relay_running(0, true);
    }

    /// The same with other keys, as when its key file was left behind. The next has the right ones again.
    pub fn start_relay_with_wrong_keys(&mut self) {
        self.testbed.start_relay_with_wrong_keys(0);
    }

    /// What checks the signatures of the rig's own relay.
    pub fn relay_key(&self) -> PublicKey {
        self.testbed.relay_key()
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.testbed.now()
    }

    /// How many peers have been added.
    pub fn peers(&self) -> usize {
        self.sessions.len()
    }

    /// A peer's session; none while it is killed.
    pub fn session(&self, peer: usize) -> Option<&Session<G>> {
        self.sessions[peer].as_ref()
    }

    /// The same, to send from.
    pub fn session_mut(&mut self, peer: usize) -> Option<&mut Session<G>> {
        self.sessions[peer].as_mut()
    }

    /// The real time of each tick that a peer has run: the step, the snapshot, its hash and the copy
    /// for drawing, with all that it has predicted since the tick before. It is empty without [`Rig::record_tick_times`].
    pub fn tick_times(&self, peer: usize) -> Vec<Duration> {
        self.testbed.tick_times(peer)
    }

    /// Runs until a session has been updated, and says whose, so that its [frame](Session::frame)
    /// can be looked at and its player can act. None if the time reaches `until` first.
    pub fn next_frame(&mut self, until: Duration) -> Option<usize> {
        let peer = self.testbed.next_frame(until, |peer| self.sessions[peer].is_some())?;
        self.run_frame(peer, Pace::Virtual);
        Some(peer)
    }

    /// Runs for this long.
    pub fn run_for(&mut self, time: Duration) {
        let until = self.now() + time;
        while self.next_frame(until).is_some() {}
    }

    /// Runs until `is_reached`, which is asked after every frame, or for `limit` at most. It says
    /// whether that was reached.
    #[must_use]
    pub fn run_until(
        &mut self,
        limit: Duration,
        mut is_reached: impl FnMut(&Self) -> bool,
    ) -> bool {
        let until = self.now() + limit;
        while !is_reached(self) {
            if self.next_frame(until).is_none() {
                return is_reached(self);
            }
        }
        true
    }

    /// Follows a game's own frames: runs the relay and the links up to `now`, the time since any
    /// fixed origin, and then updates each session once. It gives the peers that have a new
    /// [frame](Session::frame), which are all but the killed and the frozen.
    ///
    /// Ticks count at their real cost here, so a session that is behind keeps to its share of the
    /// frame, and the match no longer follows from the seed alone. Of a gap between two calls one
    /// second counts at most: the relay is in this process, and stands still with it.
    pub fn update(&mut self, now: Duration) -> Vec<usize> {
        let mut due = self.testbed.follow(now);
        due.retain(|&peer| self.sessions[peer].is_some());
        due.iter().for_each(|&peer| self.run_frame(peer, Pace::Real));
        due
    }

    fn run_frame(&mut self, peer: usize, pace: Pace) {
        let Some(session) = &mut self.sessions[peer] else { return };
        let now = self.testbed.begin_frame(peer, pace);
        // Any other error stays in the session. This one must fail the test.
        if let Err(error @ SessionError::Panicked { .. }) = session.update(now) {
            panic!("{error}");
        }
        self.testbed.end_frame(peer, pace, &mut session.played);
    }
}

/// A peer's session. It panics while that peer is killed.
impl<G: Game> Index<usize> for Rig<G> {
    type Output = Session<G>;

    fn index(&self, peer: usize) -> &Session<G> {
        self.session(peer).expect("that peer has been killed")
    }
}

impl<G: Game> IndexMut<usize> for Rig<G> {
    fn index_mut(&mut self, peer: usize) -> &mut Session<G> {
        self.session_mut(peer).expect("that peer has been killed")
    }
}

impl<G: Game> fmt::Debug for Rig<G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Rig");
        fields.field("now", &self.now()).field("sessions", &self.sessions).finish_non_exhaustive()
    }
}
