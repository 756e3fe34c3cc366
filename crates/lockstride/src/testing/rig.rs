//! Whole matches in one process: a relay and sessions on a simulated network, on virtual time.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::time::Duration;

use lockstride_math::Rng;
use lockstride_proto::sim::{Link, Network, SimListener};
use lockstride_proto::{PublicKey, RelayLimits, RelaySecret, SeatToken, TicketReader, Violation};
use lockstride_session::{MemoryJournals, SessionError};

use super::meter::Meter;
use super::sites::{Neighbours, Station, address_of, machine_at};
use crate::{Game, Route, Session, SessionBuilder, Status};

const ROOM: &str = "rig";
const MILLION: u32 = 1_000_000;
/// Less than the silence after which a session gives its connection up.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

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
    network: Network,
    /// Its relay, and then the fallbacks.
    stations: Vec<Station>,
    /// The machine of the peer that has opened a hosted match.
    first_host: Option<usize>,
    limits: RelayLimits,
    tickets: Option<Arc<dyn TicketReader>>,
    rng: Rng,
    frame_rate: u32,
    records_tick_times: bool,
    machines: Vec<Machine<G>>,
    /// The caller's time at the last [`Rig::update`].
    updated_at: Option<Duration>,
}

struct Machine<G: Game> {
    session: Option<Session<G>>,
    /// Its number on the network.
    number: usize,
    /// Its frames fall on a grid from here.
    first_frame: Duration,
    next_frame: Duration,
    frozen_until: Duration,
    clock_ppm: u32,
    meter: Meter,
    journals: MemoryJournals,
}

impl<G: Game> Rig<G> {
    /// A running relay with the default limits, and no sessions.
    pub fn new(seed: u64) -> Self {
        Self::with_limits(seed, RelayLimits::default())
    }

    /// The same, with these limits.
    pub fn with_limits(seed: u64, limits: RelayLimits) -> Self {
        let mut rng = Rng::new(seed);
        let mut rig = Self {
            network: Network::new(rng.next_u64()),
            stations: Vec::new(),
            first_host: None,
            tickets: None,
            limits,
            rng,
            frame_rate: 60,
            records_tick_times: false,
            machines: Vec::new(),
            updated_at: None,
        };
        rig.add_fallback();
        rig
    }

    /// Has its relays admit only the holders of [tickets](SessionBuilder::ticket) that `reader` accepts.
    /// They start anew for that.
    pub fn require_tickets(&mut self, reader: impl TicketReader + 'static) {
        self.tickets = Some(Arc::new(reader));
        (0..self.stations.len()).for_each(|relay| self.set_relay_running(relay, true));
    }

    /// How many times a second each session is updated, from 1; 60 by default.
    pub fn set_frame_rate(&mut self, frames: u32) {
        self.frame_rate = frames.max(1);
    }

    /// Keeps the real time of every tick of the peers added from now on, for [`Rig::tick_times`].
    pub fn record_tick_times(&mut self) {
        self.records_tick_times = true;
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
        self.restart(peer, open).map(|()| peer).inspect_err(|_| drop(self.machines.pop()))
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
        self.restart_host(peer, open).map(|()| peer).inspect_err(|_| drop(self.machines.pop()))
    }

    fn add_machine(&mut self, link: Link) -> usize {
        let meter = Meter::default();
        meter.lock().real_costs = self.records_tick_times.then(Default::default);
        let first_frame = self.now()
            + Duration::from_nanos(self.rng.range(0..1_000_000_000 / u64::from(self.frame_rate)));
        let machine = Machine {
            session: None,
            number: self.network.add_machine(link),
            first_frame,
            next_frame: first_frame,
            frozen_until: Duration::ZERO,
            clock_ppm: MILLION,
            meter,
            journals: MemoryJournals::default(),
        };
        self.machines.push(machine);
        self.machines.len() - 1
    }

    /// Ends a peer's session without a word, as SIGKILL would, and gives its seat token.
    pub fn kill(&mut self, peer: usize) -> Option<SeatToken> {
        let session = self.machines[peer].session.take()?;
        let token = session.seat_token();
        session.crash();
        token
    }

    /// The same, as a power cut would: what its journal was writing is torn or lost.
    pub fn cut_power(&mut self, peer: usize) -> Option<SeatToken> {
        let token = self.kill(peer);
        self.network.set_refuses(self.machines[peer].number, false);
        self.machines[peer].journals.cut_power(self.rng.next_u32() as u8);
        token
    }

    /// The same, and its journals are lost, so that it has to come back with its token alone.
    pub fn wipe(&mut self, peer: usize) -> Option<SeatToken> {
        let token = self.kill(peer);
        self.machines[peer].journals.wipe();
        token
    }

    /// Takes a peer's session out of the rig, as to drop it.
    pub fn take(&mut self, peer: usize) -> Option<Session<G>> {
        self.machines[peer].session.take()
    }

    /// Shows the bytes of each of a peer's journals, which may be changed. For tests and fuzzers.
    #[doc(hidden)]
    pub fn visit_journals(&mut self, peer: usize, visit: impl FnMut(&mut Vec<u8>)) {
        self.machines[peer].journals.for_each(visit);
    }

    /// Gives a peer a new session, after killing the one that it has.
    pub fn restart(
        &mut self,
        peer: usize,
        open: impl FnOnce(SessionBuilder<G>, Route) -> Result<Session<G>, SessionError>,
    ) -> Result<(), SessionError> {
        let builder = self.boot(peer);
        let route = self.route_from(self.machines[peer].number);
        self.machines[peer].session = Some(open(builder, route)?);
        Ok(())
    }

    /// The same, for a peer that hosts again.
    pub fn restart_host(
        &mut self,
        peer: usize,
        open: impl FnOnce(SessionBuilder<G>, SimListener) -> Result<Session<G>, SessionError>,
    ) -> Result<(), SessionError> {
        let number = self.machines[peer].number;
        self.first_host.get_or_insert(number);
        let builder = self.boot(peer);
        self.machines[peer].session = Some(open(builder, self.network.listen(number))?);
        Ok(())
    }

    /// The builder for a peer's next process.
    fn boot(&mut self, peer: usize) -> SessionBuilder<G> {
        self.kill(peer);
        let (now, machine) = (self.now(), &mut self.machines[peer]);
        let number = machine.number;
        self.network.set_refuses(number, true);
        machine.next_frame = now.max(machine.first_frame);
        machine.frozen_until = now;
        let builder = Session::builder()
            .report_folder(None)
            .stopwatch(machine.meter.clone())
            .journals(Some(Arc::new(machine.journals.clone())));
        let fallbacks = self.stations[1..].iter().map(|it| self.route_between(number, it.machine));
        let builder = fallbacks.fold(builder, SessionBuilder::fallback);
        if self.first_host.is_none() {
            return builder;
        }
        let neighbours = Neighbours { network: self.network.clone(), machine: number };
        builder.migration(neighbours).entropy(random_bytes(&mut self.rng))
    }

    fn route_from(&self, from: usize) -> Route {
        let Some(first_host) = self.first_host else {
            return Route::new(self.network.transport(from, self.stations[0].machine), ROOM);
        };
        // A newcomer has its invite from a player, and from one in the match itself if it can.
        let players = self.machines.iter().filter_map(|machine| machine.session.as_ref());
        let best =
            players.filter(|it| it.error().is_none() && it.invite().is_some()).min_by_key(|it| {
                (
                    matches!(
                        it.status(),
                        Status::Connecting | Status::Reconnecting | Status::Migrating
                    ),
                    it.is_fork(),
                )
            });
        let host = best.and_then(|it| machine_at(it.invite()?)).unwrap_or(first_host);
        Route { room: String::new(), ..self.route_between(from, host) }
    }

    fn route_between(&self, from: usize, to: usize) -> Route {
        Route {
            address: Some(address_of(to)),
            ..Route::new(self.network.transport(from, to), ROOM)
        }
    }

    /// Stops a peer's updates for this long, as SIGSTOP would.
    pub fn freeze(&mut self, peer: usize, time: Duration) {
        let until = self.now() + time;
        let machine = &mut self.machines[peer];
        machine.frozen_until = machine.frozen_until.max(until);
        machine.next_frame = machine.next_frame.max(until);
    }

    /// How much virtual time each of a peer's ticks takes, each time that it runs; none by default.
    pub fn set_tick_cost(&mut self, peer: usize, cost: Duration) {
        self.machines[peer].meter.lock().tick_cost = cost;
    }

    /// Makes a peer's clock run fast or slow by so many parts per million. Set it before it plays.
    pub fn set_clock_drift(&mut self, peer: usize, ppm: i32) {
        self.machines[peer].clock_ppm = MILLION.saturating_add_signed(ppm);
    }

    /// Changes a running peer's state behind the engine's back, once, between the step of this tick
    /// and its hash.
    pub fn corrupt(
        &mut self,
        peer: usize,
        tick: u64,
        change: impl FnOnce(&mut G) + Send + Sync + 'static,
    ) {
        if let Some(session) = &mut self.machines[peer].session {
            session.simulation.tampering.push((tick, Box::new(change)));
        }
    }

    /// The way to the rig's room, for a session that the caller updates, such as another game's.
    /// Give that session's `update` the rig's [time](Self::now).
    pub fn route(&self, link: Link) -> Route {
        self.route_from(self.network.add_machine(link))
    }

    /// The same way, to the relay of this number.
    pub fn route_to(&self, relay: usize, link: Link) -> Route {
        self.route_between(self.network.add_machine(link), self.stations[relay].machine)
    }

    /// Changes a peer's link.
    pub fn set_link(&mut self, peer: usize, link: Link) {
        self.network.set_link(self.machines[peer].number, link);
    }

    /// Cuts these peers and relays off from all the others, until it is called again. With none, the
    /// network is whole. Relay 0 is the rig's own, and the fallbacks follow.
    pub fn partition(&mut self, peers: &[usize], relays: &[usize]) {
        let machines =
            self.machines.iter().enumerate().map(|(peer, it)| (it.number, peers.contains(&peer)));
        let stations = self
            .stations
            .iter()
            .enumerate()
            .map(|(relay, it)| (it.machine, relays.contains(&relay)));
        machines
            .chain(stations)
            .for_each(|(machine, is_apart)| self.network.set_side(machine, is_apart.into()));
    }

    /// Starts another relay, with keys of its own, and gives its number, from 1. The sessions that are
    /// made from now on have it as a [fallback](SessionBuilder::fallback).
    pub fn add_fallback(&mut self) -> usize {
        let machine = self.network.add_machine(Link::default());
        let secret = RelaySecret::from_bytes(random_bytes(&mut self.rng));
        self.stations.push(Station { machine, secret, running: None });
        let relay = self.stations.len() - 1;
        self.set_relay_running(relay, true);
        relay
    }

    /// [Stops](Self::stop_relay) or [starts](Self::start_relay) the relay of this number.
    pub fn set_relay_running(&mut self, relay: usize, is_running: bool) {
        match is_running {
            true => self.start_relay_with(relay, self.stations[relay].secret.clone()),
            false => self.stations[relay].running = None,
        }
    }

    /// Has the relay of this number drain, as SIGTERM would: it takes no new match, and hands on those
    /// that have a fallback.
    pub fn drain_relay(&mut self, relay: usize) {
        let now = self.now();
        self.stations[relay].running.iter_mut().for_each(|(relay, _)| relay.drain(now));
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
        let secret = RelaySecret::from_bytes(random_bytes(&mut self.rng));
        self.start_relay_with(0, secret);
    }

    fn start_relay_with(&mut self, relay: usize, secret: RelaySecret) {
        self.stations[relay].start(
            &self.network,
            secret,
            random_bytes(&mut self.rng),
            &self.limits,
            self.tickets.as_ref(),
        );
    }

    /// What checks the signatures of the rig's own relay.
    pub fn relay_key(&self) -> PublicKey {
        self.stations[0].secret.public_key()
    }

    /// The virtual time.
    pub fn now(&self) -> Duration {
        self.network.now()
    }

    /// How many peers have been added.
    pub fn peers(&self) -> usize {
        self.machines.len()
    }

    /// A peer's session; none while it is killed.
    pub fn session(&self, peer: usize) -> Option<&Session<G>> {
        self.machines[peer].session.as_ref()
    }

    /// The same, to send from.
    pub fn session_mut(&mut self, peer: usize) -> Option<&mut Session<G>> {
        self.machines[peer].session.as_mut()
    }

    /// The real time of each tick that a peer has run: the step, the snapshot, its hash and the copy
    /// for drawing, with all that it has predicted since the tick before. It is empty without [`Rig::record_tick_times`].
    pub fn tick_times(&self, peer: usize) -> Vec<Duration> {
        self.machines[peer].meter.lock().real_costs.clone().unwrap_or_default()
    }

    /// Runs until a session has been updated, and says whose, so that its [frame](Session::frame)
    /// can be looked at and its player can act. None if the time reaches `until` first.
    pub fn next_frame(&mut self, until: Duration) -> Option<usize> {
        let running =
            self.machines.iter().enumerate().filter(|(_, machine)| machine.session.is_some());
        let next = running.map(|(peer, machine)| (machine.next_frame, peer)).min();
        let next = next.filter(|&(at, _)| at <= until);
        self.run_network(next.map_or(until, |(at, _)| at));
        let (_, peer) = next?;
        self.machines[peer].update(self.network.now(), false);
        self.machines[peer].plan_frame(self.network.now(), self.frame_rate);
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
        let before = self.updated_at.unwrap_or(now);
        self.updated_at = Some(now.max(before));
        let now = self.now() + now.saturating_sub(before).min(LONGEST_FRAME);
        self.run_network(now);
        let mut updated = Vec::new();
        for (peer, machine) in self.machines.iter_mut().enumerate() {
            if machine.session.is_some() && machine.frozen_until <= now {
                machine.update(now, true);
                machine.frozen_until = now + std::mem::take(&mut machine.meter.lock().frame_cost);
                machine.next_frame = machine.next_frame.max(machine.frozen_until);
                updated.push(peer);
            }
        }
        updated
    }

    fn run_network(&mut self, until: Duration) {
        loop {
            let wake = self.stations.iter().filter_map(Station::next_wake).min();
            let next =
                wake.into_iter().chain(self.network.next_event()).min().filter(|&at| at <= until);
            self.network.advance(next.unwrap_or(until));
            if next.is_none() {
                return;
            }
            let now = self.now();
            self.stations.iter_mut().for_each(|station| assert_holds(station.serve(now)));
        }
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
        let sessions: Vec<_> = self.machines.iter().map(|machine| &machine.session).collect();
        f.debug_struct("Rig")
            .field("now", &self.now())
            .field("has_relay", &self.stations[0].running.is_some())
            .field("sessions", &sessions)
            .finish_non_exhaustive()
    }
}

impl<G: Game> Machine<G> {
    fn update(&mut self, now: Duration, is_real_time: bool) {
        self.meter.lock().is_real_time = is_real_time;
        if let Some(session) = &mut self.session {
            // Any other error stays in the session. This one must fail the test.
            if let Err(error @ SessionError::Panicked { .. }) =
                session.update(now * self.clock_ppm / MILLION)
            {
                panic!("{error}");
            }
            assert_holds(session.check_invariants());
        }
    }

    fn plan_frame(&mut self, now: Duration, frame_rate: u32) {
        let (rate, second) = (u128::from(frame_rate), Duration::from_secs(1).as_nanos());
        let frame = now.saturating_sub(self.first_frame).as_nanos() * rate / second + 1;
        let on_grid = self.first_frame + Duration::from_nanos_u128((frame * second).div_ceil(rate));
        self.next_frame = on_grid.max(now + std::mem::take(&mut self.meter.lock().frame_cost));
    }
}

fn assert_holds(invariants: Result<(), Violation>) {
    if let Err(violation) = invariants {
        panic!("Lockstride has a bug: {violation}");
    }
}

fn random_bytes(rng: &mut Rng) -> [u8; 32] {
    std::array::from_fn(|_| rng.next_u32() as u8)
}
