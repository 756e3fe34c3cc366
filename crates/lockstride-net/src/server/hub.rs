//! A connection's life on a relay, from its handshake to its end, and the relay's own phase.

use std::collections::BTreeMap;
use std::future::pending;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lockstride_proto::{Address, Channel, ConnectionId, MAX_DATAGRAM_BYTES, RelayMetrics};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::gate::{Gate, HANDSHAKE_TIME, Pass};
use super::service::Service;
use super::shards::{Outlet, Place, Shards};
use crate::Carrier;
use crate::pipe::Pipe;
use crate::wire::{Fault, Inbox, Wire};

/// All of a relay's threads share it.
pub(super) struct Hub {
    shards: Shards,
    counts: Mutex<Counts>,
    gate: Gate,
    phase: Mutex<Phase>,
    guest_left: Notify,
}

/// What happens below the protocol.
#[derive(Clone, Default)]
pub(super) struct Counts {
    pub(super) admitted: u64,
    /// Guests by carrier, with `None` for those in this process.
    pub(super) guests: BTreeMap<Option<Carrier>, u64>,
    pub(super) failed_handshakes: u64,
    pub(super) overflows: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Serving,
    Draining,
    Stopping,
}

/// An open connection. Dropping it tells its shard, even when its task has panicked.
pub(super) struct Guest {
    hub: Arc<Hub>,
    place: Place,
    carrier: Option<Carrier>,
}

impl Hub {
    pub(super) fn new(shards: Vec<Box<dyn Service>>) -> Self {
        Self {
            shards: Shards::new(shards),
            counts: Mutex::default(),
            gate: Gate::default(),
            phase: Mutex::new(Phase::Serving),
            guest_left: Notify::new(),
        }
    }

    /// Wakes each shard whenever it has asked for that. It returns only if one has panicked.
    pub(super) async fn keep_time(self: &Arc<Self>) {
        let mut clocks = JoinSet::new();
        for shard in 0..self.shards.count() {
            let hub = self.clone();
            clocks.spawn(async move { hub.shards.keep_time(shard).await });
        }
        clocks.join_next().await;
    }

    /// Waits for a handshake, and leaves the connection to a task that any thread may run. A
    /// handshake that gives no wire was a request for a page.
    pub(super) async fn serve(
        self: &Arc<Self>,
        from: SocketAddr,
        pass: Pass,
        handshake: impl Future<Output = Result<Option<Wire>, Fault>>,
    ) {
        let too_slow = |_| Err(Fault::Broken("it took too long".into()));
        match timeout(HANDSHAKE_TIME, handshake).await.unwrap_or_else(too_slow) {
            Ok(Some(wire)) if self.phase() != Phase::Stopping => {
                tokio::spawn(self.clone().carry(from, pass, wire));
            }
            Ok(_) => {}
            Err(fault) => {
                lock(&self.counts).failed_handshakes += 1;
                tracing::debug!(%from, "handshake failed: {fault}");
            }
        }
    }

    async fn carry(self: Arc<Self>, from: SocketAddr, pass: Pass, mut wire: Wire) {
        let (address, carrier) = (Address::from(from.ip()), wire.carrier());
        let (outgoing, datagram_bytes) = (Arc::<Pipe>::default(), wire.max_datagram_bytes());
        let datagrams = wire.take_datagrams();
        let outlet = Outlet { pipe: outgoing.clone(), datagrams: datagrams.clone() };
        let guest = Arc::new(self.admit(address, Some(carrier), datagram_bytes, outlet));
        drop(pass);
        let connection = guest.place.id.0;
        tracing::debug!(connection, %from, %carrier, "connected");

        // In a task of their own, datagrams don't have the streams polled. It ends with the wire.
        if let Some(datagrams) = datagrams {
            let guest = guest.clone();
            tokio::spawn(async move { datagrams.read_all(&*guest).await });
        }
        // Once its shard has closed it, only the gate counts it while its last messages go out.
        let crowded_out = async {
            outgoing.ended().await;
            match (self.phase() != Phase::Stopping).then(|| self.gate.enter(Some(address))) {
                Some(None) => Fault::Closed,
                _pass => pending().await,
            }
        };
        let fault = tokio::select! {
            biased;
            fault = wire.run(&outgoing, &*guest) => fault,
            fault = crowded_out => fault,
        };
        if fault == Fault::Overflowed {
            lock(&self.counts).overflows += 1;
            tracing::info!(connection, %from, "closed a connection that isn't reading");
        }
        tracing::debug!(connection, "disconnected: {fault}");
    }

    /// Lets in a peer in this process, whose messages go into `pipe`.
    pub(super) fn admit_local(self: &Arc<Self>, pipe: Arc<Pipe>) -> Guest {
        self.admit(Address::OWN, None, MAX_DATAGRAM_BYTES, Outlet { pipe, datagrams: None })
    }

    fn admit(
        self: &Arc<Self>,
        address: Address,
        carrier: Option<Carrier>,
        datagram_bytes: usize,
        outlet: Outlet,
    ) -> Guest {
        let mut counts = lock(&self.counts);
        counts.admitted += 1;
        *counts.guests.entry(carrier).or_default() += 1;
        let id = ConnectionId(counts.admitted);
        drop(counts);
        let place = self.shards.connect(id, address, datagram_bytes, outlet);
        Guest { hub: self.clone(), place, carrier }
    }

    pub(super) fn drain(&self) {
        *lock(&self.phase) = Phase::Draining;
        self.shards.drive_all(|service, now| service.drain(now));
    }

    pub(super) fn quit(&self) {
        self.shards.drive_all(|service, now| service.quit(now));
    }

    /// Closes every connection in order, and waits until they have all ended.
    pub(super) async fn close_all(&self) {
        *lock(&self.phase) = Phase::Stopping;
        self.shards.close();
        while lock(&self.counts).guests.values().any(|&guests| guests > 0) {
            self.guest_left.notified().await;
        }
    }

    pub(super) fn is_draining(&self) -> bool {
        self.phase() != Phase::Serving
    }

    pub(super) fn metrics(&self) -> RelayMetrics {
        self.shards.metrics()
    }

    pub(super) fn counts(&self) -> Counts {
        lock(&self.counts).clone()
    }

    pub(super) fn gate(&self) -> &Gate {
        &self.gate
    }

    fn phase(&self) -> Phase {
        *lock(&self.phase)
    }
}

impl Guest {
    pub(super) fn receive(&self, channel: Channel, message: Vec<u8>) {
        self.hub.shards.receive(&self.place, channel, message);
    }
}

impl Inbox for Guest {
    async fn deliver(&self, channel: Channel, message: Vec<u8>) {
        self.receive(channel, message);
        // A flood from one connection leaves time for the others.
        tokio::task::coop::consume_budget().await;
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        *lock(&self.hub.counts).guests.entry(self.carrier).or_default() -= 1;
        self.hub.guest_left.notify_one();
        self.hub.shards.disconnect(&self.place);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
