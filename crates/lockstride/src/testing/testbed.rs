//! A rig without its sessions: the network, the relays, and each peer's clock and journals.

use std::sync::Arc;
use std::time::Duration;

use lockstride_math::Rng;
use lockstride_proto::sim::{Link, Network, SimListener};
use lockstride_proto::{PublicKey, RelayLimits, RelaySecret, TicketReader, Violation};
use lockstride_session::{Match, MemoryJournals};

use super::meter::Meter;
use super::sites::{Neighbours, Station, address_of, machine_at};
use crate::{Plan, Route, Status};

const MILLION: u32 = 1_000_000;
/// Less than the silence after which a session gives its connection up.
const LONGEST_FRAME: Duration = Duration::from_secs(1);

/// What [`Rig`](super::Rig) and the C ABI's rig share. They hold the sessions, and run the frames that
/// this says are due.
#[allow(missing_debug_implementations, reason = "it is hidden, and holds secrets")]
pub struct Testbed {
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
    machines: Vec<Machine>,
    /// The caller's time at the last [`Testbed::follow`].
    followed_to: Option<Duration>,
}

/// What decides when a rig's frames come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// The seed and the frame rate.
    Virtual,
    /// A game's own frames.
    Real,
}

struct Machine {
    /// Its number on the network.
    number: usize,
    /// Its frames fall on a grid from here.
    first_frame: Duration,
    next_frame: Duration,
    frozen_until: Duration,
    clock_ppm: u32,
    /// How long its clock has stood still.
    slept: Duration,
    meter: Meter,
    journals: MemoryJournals,
}

/// Processes and their frames.
impl Testbed {
    /// The name of the room that its routes lead to.
    pub const ROOM: &str = "rig";

    /// A running relay, and no peers.
    pub fn new(seed: u64, limits: RelayLimits) -> Self {
        let mut rng = Rng::new(seed);
        let mut testbed = Self {
            network: Network::new(rng.next_u64()),
            stations: Vec::new(),
            first_host: None,
            tickets: None,
            limits,
            rng,
            frame_rate: 60,
            records_tick_times: false,
            machines: Vec::new(),
            followed_to: None,
        };
        testbed.add_fallback();
        testbed
    }

    /// Adds a peer's machine, and gives the peer's number.
    pub fn add_peer(&mut self, link: Link) -> usize {
        let meter = Meter::default();
        meter.lock().real_costs = self.records_tick_times.then(Default::default);
        let first_frame = self.now()
            + Duration::from_nanos(self.rng.range(0..1_000_000_000 / u64::from(self.frame_rate)));
        self.machines.push(Machine {
            number: self.network.add_machine(link),
            first_frame,
            next_frame: first_frame,
            frozen_until: Duration::ZERO,
            clock_ppm: MILLION,
            slept: Duration::ZERO,
            meter,
            journals: MemoryJournals::default(),
        });
        self.machines.len() - 1
    }

    /// Takes back the last peer, whose session could not be made.
    pub fn remove_last_peer(&mut self) {
        self.machines.pop();
    }

    /// Starts a peer's next process, and fills in what its session has from its machine.
    pub fn boot(&mut self, peer: usize, is_host: bool, plan: &mut Plan) {
        let (now, machine) = (self.now(), &mut self.machines[peer]);
        let number = machine.number;
        if is_host {
            self.first_host.get_or_insert(number);
        }
        self.network.set_refuses(number, true);
        machine.next_frame = now.max(machine.first_frame);
        machine.frozen_until = now;
        plan.local.report_folder = None;
        plan.local.stopwatch = Box::new(machine.meter.clone());
        plan.local.journal.store = Some(Arc::new(machine.journals.clone()));
        let fallbacks = self.stations[1..].iter().map(|it| self.route_between(number, it.machine));
        fallbacks.for_each(|route| plan.add_fallback(Ok(route)));
        if self.first_host.is_some() {
            let neighbours = Neighbours { network: self.network.clone(), machine: number };
            plan.set_migration(Some(Box::new(neighbours)));
            plan.entropy = Some(random_bytes(&mut self.rng));
        }
    }

    /// Where a peer takes connections, to host.
    pub fn listen(&self, peer: usize) -> SimListener {
        self.network.listen(self.machines[peer].number)
    }

    /// A peer's way to the match, or to another room of the rig's relay. `players` has the
    /// [`Invitation`] of each session.
    pub fn route_of(&self, peer: usize, room: Option<&str>, players: &[Invitation]) -> Route {
        let route = self.route_from(self.machines[peer].number, players);
        Route { room: room.map_or(route.room, Into::into), ..route }
    }

    /// Runs the network up to the next frame of a peer that `is_running`, and says whose that is. None
    /// if the time reaches `until` first.
    pub fn next_frame(
        &mut self,
        until: Duration,
        is_running: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let running = self.machines.iter().enumerate().filter(|&(peer, _)| is_running(peer));
        let next = running.map(|(peer, machine)| (machine.next_frame, peer)).min();
        let next = next.filter(|&(at, _)| at <= until);
        self.run_network(next.map_or(until, |(at, _)| at));
        next.map(|(_, peer)| peer)
    }

    /// Runs the network up to a game's own frame, and gives the peers that aren't frozen.
    pub fn follow(&mut self, now: Duration) -> Vec<usize> {
        let before = self.followed_to.unwrap_or(now);
        self.followed_to = Some(now.max(before));
        let now = self.now() + now.saturating_sub(before).min(LONGEST_FRAME);
        self.run_network(now);
        (0..self.machines.len()).filter(|&peer| self.machines[peer].frozen_until <= now).collect()
    }

    /// Gives the time on a peer's own clock, for its frame.
    pub fn begin_frame(&mut self, peer: usize, pace: Pace) -> Duration {
        let machine = &self.machines[peer];
        machine.meter.lock().is_real_time = pace == Pace::Real;
        self.now().saturating_sub(machine.slept) * machine.clock_ppm / MILLION
    }

    /// Checks the engine's invariants, and plans the peer's next frame.
    pub fn end_frame(&mut self, peer: usize, pace: Pace, played: &mut Match) {
        assert_holds(played.check_invariants());
        let (now, machine) = (self.now(), &mut self.machines[peer]);
        let busy_until = now + std::mem::take(&mut machine.meter.lock().frame_cost);
        match pace {
            Pace::Virtual => {
                machine.next_frame = machine.frame_after(now, self.frame_rate).max(busy_until);
            }
            Pace::Real => {
                machine.frozen_until = busy_until;
                machine.next_frame = machine.next_frame.max(busy_until);
            }
        }
    }

    fn route_from(&self, from: usize, players: &[Invitation]) -> Route {
        let Some(first_host) = self.first_host else {
            return Route::new(self.network.transport(from, self.stations[0].machine), Self::ROOM);
        };
        // A newcomer has its invite from a player, and from one in the match itself if it can.
        let best = players.iter().min_by_key(|it| (it.is_away, it.is_fork));
        let host = best.and_then(|it| it.host).unwrap_or(first_host);
        Route { room: String::new(), ..self.route_between(from, host) }
    }

    fn route_between(&self, from: usize, to: usize) -> Route {
        Route {
            address: Some(address_of(to)),
            ..Route::new(self.network.transport(from, to), Self::ROOM)
        }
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

#[allow(missing_docs, reason = "the rig's methods of the same names say what they do")]
impl Testbed {
    pub fn require_tickets(&mut self, reader: Arc<dyn TicketReader>) {
        self.tickets = Some(reader);
        (0..self.stations.len()).for_each(|relay| self.set_relay_running(relay, true));
    }

    pub fn set_frame_rate(&mut self, frames: u32) {
        self.frame_rate = frames.max(1);
    }

    pub fn record_tick_times(&mut self) {
        self.records_tick_times = true;
    }

    pub fn tick_times(&self, peer: usize) -> Vec<Duration> {
        self.machines[peer].meter.lock().real_costs.clone().unwrap_or_default()
    }

    pub fn cut_power(&mut self, peer: usize) {
        self.network.set_refuses(self.machines[peer].number, false);
        self.machines[peer].journals.cut_power(self.rng.next_u32() as u8);
    }

    pub fn journals(&self, peer: usize) -> &MemoryJournals {
        &self.machines[peer].journals
    }

    pub fn freeze(&mut self, peer: usize, time: Duration) {
        let until = self.now() + time;
        let machine = &mut self.machines[peer];
        machine.frozen_until = machine.frozen_until.max(until);
        machine.next_frame = machine.next_frame.max(until);
    }

    pub fn put_to_sleep(&mut self, peer: usize, time: Duration) {
        let before = self.machines[peer].frozen_until.max(self.now());
        self.freeze(peer, time);
        let machine = &mut self.machines[peer];
        machine.slept += machine.frozen_until.saturating_sub(before);
    }

    pub fn set_tick_cost(&mut self, peer: usize, cost: Duration) {
        self.machines[peer].meter.lock().tick_cost = cost;
    }

    pub fn set_clock_drift(&mut self, peer: usize, ppm: i32) {
        self.machines[peer].clock_ppm = MILLION.saturating_add_signed(ppm);
    }

    pub fn route(&self, link: Link, players: &[Invitation]) -> Route {
        self.route_from(self.network.add_machine(link), players)
    }

    pub fn route_to(&self, relay: usize, link: Link) -> Route {
        self.route_between(self.network.add_machine(link), self.stations[relay].machine)
    }

    pub fn set_link(&mut self, peer: usize, link: Link) {
        self.network.set_link(self.machines[peer].number, link);
    }

    pub fn partition(&mut self, peers: &[usize], relays: &[usize]) {
        for (peer, machine) in self.machines.iter().enumerate() {
            self.network.set_side(machine.number, peers.contains(&peer).into());
        }
        for (relay, station) in self.stations.iter().enumerate() {
            self.network.set_side(station.machine, relays.contains(&relay).into());
        }
    }

    pub fn add_fallback(&mut self) -> usize {
        let machine = self.network.add_machine(Link::default());
        let secret = RelaySecret::from_bytes(random_bytes(&mut self.rng));
        self.stations.push(Station { machine, secret, running: None });
        let relay = self.stations.len() - 1;
        self.set_relay_running(relay, true);
        relay
    }

    pub fn relays(&self) -> usize {
        self.stations.len()
    }

    pub fn set_relay_running(&mut self, relay: usize, is_running: bool) {
        match is_running {
            true => self.start_relay_with(relay, self.stations[relay].secret.clone()),
            false => self.stations[relay].running = None,
        }
    }

    pub fn drain_relay(&mut self, relay: usize) {
        let now = self.now();
        self.stations[relay].running.iter_mut().for_each(|(relay, _)| relay.drain(now));
    }

    pub fn start_relay_with_wrong_keys(&mut self, relay: usize) {
        let secret = RelaySecret::from_bytes(random_bytes(&mut self.rng));
        self.start_relay_with(relay, secret);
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

    pub fn relay_key(&self) -> PublicKey {
        self.stations[0].secret.public_key()
    }

    pub fn now(&self) -> Duration {
        self.network.now()
    }
}

/// Where a player would send a newcomer to a hosted match.
#[derive(Clone, Copy, Debug)]
pub struct Invitation {
    host: Option<usize>,
    is_away: bool,
    is_fork: bool,
}

impl Invitation {
    /// None if it has no invite to give.
    pub fn of(played: &Match) -> Option<Self> {
        let invite = played.invite().filter(|_| played.error().is_none())?;
        let status = played.status();
        Some(Self {
            host: machine_at(invite),
            is_away: matches!(
                status,
                Status::Connecting | Status::Reconnecting | Status::Migrating
            ),
            is_fork: played.is_fork(),
        })
    }
}

impl Machine {
    fn frame_after(&self, now: Duration, frame_rate: u32) -> Duration {
        let (rate, second) = (u128::from(frame_rate), Duration::from_secs(1).as_nanos());
        let frame = now.saturating_sub(self.first_frame).as_nanos() * rate / second + 1;
        self.first_frame + Duration::from_nanos_u128((frame * second).div_ceil(rate))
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
