//! Drives a relay's shards: hands each its connections' messages and the time, and routes its output.
//!
//! A shard is a `Relay` with some of the rooms, behind a lock. A connection's task calls it itself,
//! on whichever thread runs that task. So no queue stands between them, and a connection is read
//! only as fast as its messages are handled.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use lockstride_proto::{
    Address, Channel, ConnectionId, ListenerEvent, Relay, RelayMetrics, RelayOutput,
};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep_until};

use super::service::Service;
use crate::pipe::Pipe;
use crate::wire::webtransport::Datagrams;

/// The longest sleep, which keeps a far wake-up within what a timer can hold.
const MAX_SLEEP: Duration = Duration::from_secs(3600);

pub(super) struct Shards(Vec<Mutex<Shard>>);

struct Shard {
    service: Box<dyn Service>,
    /// One for each connection that the service knows.
    outlets: BTreeMap<ConnectionId, Outlet>,
    is_closed: bool,
    origin: Instant,
    /// When `keep_time` will next look at the service.
    alarm: Duration,
    /// Tells `keep_time` that the alarm has been put forward.
    alarm_moved: Arc<Notify>,
}

/// Where a connection's outgoing messages go.
pub(super) struct Outlet {
    pub(super) pipe: Arc<Pipe>,
    /// QUIC has a queue of its own for them, so they skip the pipe and its task.
    pub(super) datagrams: Option<Datagrams>,
}

/// A connection, and the shard that has it.
pub(super) struct Place {
    pub(super) id: ConnectionId,
    /// It changes only while all shards are locked.
    shard: AtomicUsize,
}

impl Shards {
    pub(super) fn new(services: Vec<Box<dyn Service>>) -> Self {
        let origin = Instant::now();
        let shard = |service| Shard {
            service,
            outlets: BTreeMap::new(),
            is_closed: false,
            origin,
            alarm: Duration::ZERO,
            alarm_moved: Arc::default(),
        };
        Self(services.into_iter().map(shard).map(Mutex::new).collect())
    }

    pub(super) fn count(&self) -> usize {
        self.0.len()
    }

    /// Wakes one shard's service whenever it has asked for that. It never returns.
    pub(super) async fn keep_time(&self, shard: usize) {
        let alarm_moved = self.lock(shard).alarm_moved.clone();
        let mut timer = pin!(sleep_until(Instant::now()));
        loop {
            let alarm = self.lock(shard).ring();
            if timer.is_elapsed() || alarm < timer.deadline() {
                timer.as_mut().reset(alarm);
            }
            tokio::select! {
                biased;
                () = alarm_moved.notified() => {}
                () = &mut timer => {}
            }
        }
    }

    /// Tells a shard of a new connection. Its hello may lead it on to another.
    pub(super) fn connect(
        &self,
        id: ConnectionId,
        address: Address,
        datagram_bytes: usize,
        outlet: Outlet,
    ) -> Place {
        let index = id.0 as usize % self.count();
        let mut shard = self.lock(index);
        if shard.is_closed {
            outlet.pipe.close();
        } else {
            shard.outlets.insert(id, outlet);
            shard.drive(|service, now| {
                service.handle(now, ListenerEvent::Connected(id, address));
                service.limit_datagrams(id, datagram_bytes);
            });
        }
        Place { id, shard: AtomicUsize::new(index) }
    }

    /// A datagram that crosses its connection's move to another shard is lost, as any may be.
    pub(super) fn receive(&self, from: &Place, channel: Channel, message: Vec<u8>) {
        let mut shard = self.lock(from.shard());
        if !shard.outlets.contains_key(&from.id) {
            return;
        }
        let is_greeting = channel == Channel::Stream
            && shard.service.as_relay().is_some_and(|relay| relay.is_in_no_room(from.id));
        if is_greeting {
            drop(shard);
            return self.greet(from, &message);
        }
        let event = ListenerEvent::Message(from.id, channel, message);
        shard.drive(|service, now| service.handle(now, event));
    }

    pub(super) fn disconnect(&self, place: &Place) {
        let mut shard = self.lock(place.shard());
        if shard.outlets.remove(&place.id).is_some() {
            shard.drive(|service, now| service.handle(now, ListenerEvent::Closed(place.id)));
        }
    }

    /// Does the same to all at one moment.
    pub(super) fn drive_all(&self, step: impl Fn(&mut dyn Service, Duration)) {
        self.lock_all().iter_mut().for_each(|shard| shard.drive(&step));
    }

    /// Closes every connection after its last messages, and any that comes later.
    pub(super) fn close(&self) {
        for mut shard in self.lock_all() {
            shard.drive(|service, now| service.advance(now));
            shard.is_closed = true;
            std::mem::take(&mut shard.outlets).into_values().for_each(|outlet| outlet.pipe.close());
        }
    }

    pub(super) fn metrics(&self) -> RelayMetrics {
        RelayMetrics::total(self.lock_all().iter().map(|shard| shard.service.metrics()))
    }

    /// A connection that is in no room may ask for any, so it needs all the shards.
    fn greet(&self, from: &Place, message: &[u8]) {
        let mut shards = self.lock_all();
        let (old, now) = (from.shard(), shards[0].origin.elapsed());
        let mut relays: Vec<_> = shards.iter_mut().filter_map(|it| it.service.as_relay()).collect();
        let new = Relay::greet_among(&mut relays, old, now, from.id, message);
        if let Some(outlet) = shards[old].outlets.remove(&from.id) {
            shards[new].outlets.insert(from.id, outlet);
        }
        from.shard.store(new, Ordering::Relaxed);
        shards.iter_mut().for_each(|shard| shard.route());
    }

    fn lock(&self, shard: usize) -> MutexGuard<'_, Shard> {
        self.0[shard].lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Always in the same order, so that two callers can't wait for each other.
    fn lock_all(&self) -> Vec<MutexGuard<'_, Shard>> {
        (0..self.count()).map(|shard| self.lock(shard)).collect()
    }
}

impl Shard {
    /// Does what is due, and sets the next alarm.
    fn ring(&mut self) -> Instant {
        // Nobody needs to be told of an alarm that is about to be set.
        self.alarm = Duration::ZERO;
        let now = self.origin.elapsed();
        if self.service.next_wake().is_some_and(|wake| wake <= now) {
            self.drive(|service, now| service.advance(now));
        }
        self.alarm = self.service.next_wake().unwrap_or(Duration::MAX).min(now + MAX_SLEEP);
        self.origin + self.alarm
    }

    fn drive(&mut self, step: impl FnOnce(&mut dyn Service, Duration)) {
        step(&mut *self.service, self.origin.elapsed());
        self.route();
    }

    /// Carries out the service's output, and sees that it is woken in time.
    fn route(&mut self) {
        while let Some(output) = self.service.poll_output() {
            match output {
                RelayOutput::Send { to, channel, message } => {
                    if let Some(outlet) = self.outlets.get(&to) {
                        outlet.send(channel, message);
                    }
                }
                RelayOutput::Close(id) => {
                    if let Some(outlet) = self.outlets.remove(&id) {
                        outlet.pipe.close();
                    }
                }
                RelayOutput::Log(entry) => tracing::info!("{entry}"),
            }
        }
        if let Some(wake) = self.service.next_wake().filter(|&wake| wake < self.alarm) {
            self.alarm = wake;
            self.alarm_moved.notify_one();
        }
    }
}

impl Outlet {
    fn send(&self, channel: Channel, message: Vec<u8>) {
        match (channel, &self.datagrams) {
            (Channel::Datagram, Some(datagrams)) => datagrams.send(&message),
            _ => self.pipe.push(channel, message),
        }
    }
}

impl Place {
    fn shard(&self) -> usize {
        self.shard.load(Ordering::Relaxed)
    }
}
