//! Sessions and a relay on the simulated link, each timed by itself. A `Rig` would add its checks.

use std::time::Duration;

use anyhow::Result;
use bench_harness::cpu_time;
use lockstride::{Game, Route, Seat, Session, SessionBuilder};
use lockstride_proto::sim::{Network, SimListener};
use lockstride_proto::{Relay, RelayLimits, RelaySecret};

pub(crate) struct Table<G: Game> {
    pub(crate) sessions: Vec<Session<G>>,
    network: Network,
    relay: Relay,
    listener: SimListener,
}

impl<G: Game<Setup: Clone>> Table<G> {
    /// `options` is given each player's number, which is its seat's.
    pub(crate) fn new(
        players: u8,
        link: &str,
        setup: G::Setup,
        options: impl Fn(u8, SessionBuilder<G>) -> SessionBuilder<G>,
    ) -> Result<Self> {
        let network = Network::new(1);
        let relay = Relay::new(RelaySecret::from_bytes([1; 32]), [2; 32], RelayLimits::default());
        let relay_machine = network.add_machine(Default::default());
        let listener = network.listen(relay_machine);
        let open = |player| {
            let machine = network.add_machine(link.parse()?);
            let route = Route::new(network.transport(machine, relay_machine), "bench");
            let builder = Session::builder().seats(players).seat(Seat::new(player)).seed(1);
            Ok(options(player, builder.journal_folder(None))
                .join_or_create(route, setup.clone())?)
        };
        let sessions = (0..players).map(open).collect::<Result<_>>()?;
        Ok(Self { sessions, network, relay, listener })
    }

    /// Runs the links and the relay up to this time, and gives the relay's CPU time.
    pub(crate) fn serve(&mut self, until: Duration) -> Duration {
        let mut cost = Duration::ZERO;
        loop {
            let next = self.relay.next_wake().into_iter().chain(self.network.next_event()).min();
            let next = next.filter(|&at| at <= until);
            self.network.advance(next.unwrap_or(until));
            if next.is_none() {
                return cost;
            }
            cost += cpu_time(|| self.relay.serve(self.network.now(), &mut self.listener));
        }
    }
}
