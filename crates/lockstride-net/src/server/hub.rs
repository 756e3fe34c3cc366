//! Drives the `Relay`: hands it each connection's messages and the time, and routes its output.
//!
//! Everything runs on one thread, and a connection's task calls the `Relay` itself. So no queue
//! stands between them, and a connection is read only as fast as its messages are handled.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::future::pending;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use lockstride_proto::{
    Address, Channel, ConnectionId, ListenerEvent, Relay, RelayMetrics, RelayOutput,
};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until, timeout};

use super::gate::{Gate, HANDSHAKE_TIME, Pass};
use crate::Carrier;
use crate::pipe::Pipe;
use crate::wire::{Fault, Inbox, Wire};

/// What the sockets need of a `Relay`. Their tests put something simpler in its place.
pub(crate) trait Service: Send {
    fn handle(&mut self, now: Duration, event: ListenerEvent);
    fn limit_datagrams(&mut self, _connection: ConnectionId, _bytes: usize) {}
    fn advance(&mut self, now: Duration);
    fn next_wake(&self) -> Option<Duration>;
    fn poll_output(&mut self) -> Option<RelayOutput>;
    fn drain(&mut self, now: Duration);
    fn quit(&mut self, now: Duration);
    fn metrics(&self) -> RelayMetrics;
}

pub(super) struct Hub {
    service: RefCell<Box<dyn Service>>,
    /// The outgoing pipe of each connection that the service knows.
    pipes: RefCell<BTreeMap<ConnectionId, Arc<Pipe>>>,
    counts: RefCell<Counts>,
    gate: Gate,
    origin: Instant,
    phase: Cell<Phase>,
    /// Tells `keep_time` that the service may want to wake at another time.
    touched: Notify,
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

/// An open connection. Dropping it tells the service, even when its task has panicked.
pub(super) struct Guest<'a> {
    hub: &'a Hub,
    id: ConnectionId,
    carrier: Option<Carrier>,
}

/// The longest sleep, which keeps a far wake-up within what a timer can hold.
const MAX_SLEEP: Duration = Duration::from_secs(3600);

impl Hub {
    pub(super) fn new(service: Box<dyn Service>) -> Self {
        Self {
            service: RefCell::new(service),
            pipes: RefCell::default(),
            counts: RefCell::default(),
            gate: Gate::default(),
            origin: Instant::now(),
            phase: Cell::new(Phase::Serving),
            touched: Notify::new(),
            guest_left: Notify::new(),
        }
    }

    /// Wakes the service whenever it has asked for that. It never returns.
    pub(super) async fn keep_time(&self) {
        let mut timer = pin!(sleep_until(self.origin));
        loop {
            // A timer rounds up to a millisecond, so what is due already doesn't wait for one.
            if self.next_wake() <= self.origin.elapsed() {
                self.drive(|service, now| service.advance(now));
            }
            let wake = self.origin + self.next_wake();
            if timer.is_elapsed() || wake < timer.deadline() {
                timer.as_mut().reset(wake);
            }
            tokio::select! {
                biased;
                () = self.touched.notified() => {}
                () = &mut timer => {}
            }
        }
    }

    /// Serves one connection from the network, from its handshake to its end. A handshake that
    /// gives no wire was a request for a page.
    pub(super) async fn serve(
        &self,
        from: SocketAddr,
        pass: Pass,
        handshake: impl Future<Output = Result<Option<Wire>, Fault>>,
    ) {
        let too_slow = |_| Err(Fault::Broken("it took too long".into()));
        let wire = match timeout(HANDSHAKE_TIME, handshake).await.unwrap_or_else(too_slow) {
            Ok(Some(wire)) if self.phase.get() != Phase::Stopping => wire,
            Ok(_) => return,
            Err(fault) => {
                self.counts.borrow_mut().failed_handshakes += 1;
                return tracing::debug!(%from, "handshake failed: {fault}");
            }
        };
        drop(pass);

        let (address, carrier) = (Address::from(from.ip()), wire.carrier());
        let outgoing = Arc::<Pipe>::default();
        let guest = self.admit(address, Some(carrier), outgoing.clone());
        self.service.borrow_mut().limit_datagrams(guest.id, wire.max_datagram_bytes());
        tracing::debug!(connection = guest.id.0, %from, %carrier, "connected");

        // Once the service has closed it, only the gate counts it while its last messages go out.
        let crowded_out = async {
            outgoing.ended().await;
            match (self.phase.get() != Phase::Stopping).then(|| self.gate.enter(Some(address))) {
                Some(None) => Fault::Closed,
                _pass => pending().await,
            }
        };
        let fault = tokio::select! {
            biased;
            fault = wire.run(&outgoing, &guest) => fault,
            fault = crowded_out => fault,
        };
        if fault == Fault::Overflowed {
            self.counts.borrow_mut().overflows += 1;
            tracing::info!(connection = guest.id.0, %from, "closed a connection that isn't reading");
        }
        tracing::debug!(connection = guest.id.0, "disconnected: {fault}");
    }

    /// Tells the service of a new connection, whose outgoing messages go into `outgoing`.
    pub(super) fn admit(
        &self,
        address: Address,
        carrier: Option<Carrier>,
        outgoing: Arc<Pipe>,
    ) -> Guest<'_> {
        let mut counts = self.counts.borrow_mut();
        counts.admitted += 1;
        *counts.guests.entry(carrier).or_default() += 1;
        let guest = Guest { hub: self, id: ConnectionId(counts.admitted), carrier };
        drop(counts);
        self.pipes.borrow_mut().insert(guest.id, outgoing);
        self.handle(ListenerEvent::Connected(guest.id, address));
        guest
    }

    pub(super) fn drain(&self) {
        self.phase.set(Phase::Draining);
        self.drive(|service, now| service.drain(now));
        self.touched.notify_one();
    }

    pub(super) fn quit(&self) {
        self.drive(|service, now| service.quit(now));
    }

    /// Closes every connection in order, and waits until they have all ended.
    pub(super) async fn close_all(&self) {
        self.phase.set(Phase::Stopping);
        self.drive(|service, now| service.advance(now));
        self.pipes.take().into_values().for_each(|pipe| pipe.close());
        while self.counts.borrow().guests.values().any(|&guests| guests > 0) {
            self.guest_left.notified().await;
        }
    }

    pub(super) fn is_draining(&self) -> bool {
        self.phase.get() != Phase::Serving
    }

    pub(super) fn metrics(&self) -> RelayMetrics {
        self.service.borrow().metrics()
    }

    pub(super) fn counts(&self) -> Counts {
        self.counts.borrow().clone()
    }

    pub(super) fn gate(&self) -> &Gate {
        &self.gate
    }

    fn next_wake(&self) -> Duration {
        let latest = self.origin.elapsed() + MAX_SLEEP;
        self.service.borrow().next_wake().map_or(latest, |wake| wake.min(latest))
    }

    fn handle(&self, event: ListenerEvent) {
        self.drive(|service, now| service.handle(now, event));
        self.touched.notify_one();
    }

    fn drive(&self, step: impl FnOnce(&mut dyn Service, Duration)) {
        let (mut service, mut pipes) = (self.service.borrow_mut(), self.pipes.borrow_mut());
        step(&mut **service, self.origin.elapsed());
        while let Some(output) = service.poll_output() {
            match output {
                RelayOutput::Send { to, channel, message } => {
                    if let Some(pipe) = pipes.get(&to) {
                        pipe.push(channel, message);
                    }
                }
                RelayOutput::Close(id) => {
                    if let Some(pipe) = pipes.remove(&id) {
                        pipe.close();
                    }
                }
                RelayOutput::Log(entry) => tracing::info!("{entry}"),
            }
        }
    }
}

impl Guest<'_> {
    pub(super) fn receive(&self, channel: Channel, message: Vec<u8>) {
        if self.hub.pipes.borrow().contains_key(&self.id) {
            self.hub.handle(ListenerEvent::Message(self.id, channel, message));
        }
    }
}

impl Inbox for Guest<'_> {
    async fn deliver(&self, channel: Channel, message: Vec<u8>) {
        self.receive(channel, message);
        // A flood from one connection leaves time for the others.
        tokio::task::coop::consume_budget().await;
    }
}

impl Drop for Guest<'_> {
    fn drop(&mut self) {
        *self.hub.counts.borrow_mut().guests.entry(self.carrier).or_default() -= 1;
        self.hub.guest_left.notify_one();
        if self.hub.pipes.borrow_mut().remove(&self.id).is_some() {
            self.hub.handle(ListenerEvent::Closed(self.id));
        }
    }
}

impl Service for Relay {
    fn handle(&mut self, now: Duration, event: ListenerEvent) {
        self.handle(now, event);
    }

    fn limit_datagrams(&mut self, connection: ConnectionId, bytes: usize) {
        self.limit_datagrams(connection, bytes);
    }

    fn advance(&mut self, now: Duration) {
        self.advance(now);
    }

    fn next_wake(&self) -> Option<Duration> {
        self.next_wake()
    }

    fn poll_output(&mut self) -> Option<RelayOutput> {
        self.poll_output()
    }

    fn drain(&mut self, now: Duration) {
        self.drain(now);
    }

    fn quit(&mut self, now: Duration) {
        self.quit(now);
    }

    fn metrics(&self) -> RelayMetrics {
        self.metrics()
    }
}
