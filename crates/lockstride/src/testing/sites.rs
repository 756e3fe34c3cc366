//! The places on a rig's network that a match can be carried at: its relays, and its peers' games.

use std::sync::Arc;
use std::time::Duration;

use lockstride_proto::sim::{Network, SimListener};
use lockstride_proto::{
    Listener, Migration, Relay, RelayLimits, RelaySecret, TicketReader, Transport, Violation,
};

/// A machine for a dedicated relay.
pub(super) struct Station {
    pub(super) machine: usize,
    pub(super) secret: RelaySecret,
    pub(super) running: Option<(Relay, SimListener)>,
}

impl Station {
    pub(super) fn start(
        &mut self,
        network: &Network,
        secret: RelaySecret,
        entropy: [u8; 32],
        limits: &RelayLimits,
        tickets: Option<&Arc<dyn TicketReader>>,
    ) {
        let mut relay = Relay::new(secret, entropy, limits.clone());
        if let Some(reader) = tickets {
            relay.require_tickets(reader.clone());
        }
        self.running = Some((relay, network.listen(self.machine)));
    }

    pub(super) fn next_wake(&self) -> Option<Duration> {
        self.running.as_ref()?.0.next_wake()
    }

    pub(super) fn serve(&mut self, now: Duration) -> Result<(), Violation> {
        let Some((relay, listener)) = &mut self.running else { return Ok(()) };
        relay.serve(now, listener);
        relay.check_invariants()
    }
}

/// How a peer's machine reaches the others, and is reached.
pub(super) struct Neighbours {
    pub(super) network: Network,
    pub(super) machine: usize,
}

impl Migration for Neighbours {
    fn address(&mut self) -> Option<String> {
        Some(address_of(self.machine))
    }

    fn listen(&mut self) -> Option<Box<dyn Listener>> {
        Some(Box::new(self.network.listen(self.machine)))
    }

    fn transport(&mut self, address: &str) -> Option<Box<dyn Transport>> {
        let to = machine_at(address).filter(|&to| to < self.network.machines())?;
        Some(Box::new(self.network.transport(self.machine, to)))
    }
}

pub(super) fn address_of(machine: usize) -> String {
    format!("machine {machine}")
}

pub(super) fn machine_at(address: &str) -> Option<usize> {
    address.strip_prefix("machine ")?.parse().ok()
}
