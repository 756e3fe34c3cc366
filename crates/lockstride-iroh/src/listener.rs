//! A host's side: the connections that guests make.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use iroh::endpoint::{Connection, Incoming, IncomingAddr, RecvStream, SendStream};
use lockstride::net::{Address, Channel, ConnectionId, Listener, ListenerEvent};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::driver::{Driver, Tasks};
use crate::link::{GREETING, Link, Queued, TIME_LIMIT};

/// It counts those that are opening, and those whose end the game hasn't yet heard of.
const MAX_CONNECTIONS: usize = 256;

/// A [`Listener`] for the guests who have a node's invite. [`Node::listener`](crate::Node::listener)
/// makes one.
#[derive(Debug)]
pub struct IrohListener {
    links: BTreeMap<ConnectionId, Link>,
    events: UnboundedReceiver<(ConnectionId, Event)>,
    /// Dropped last, as it waits for the links to end.
    _driver: Arc<Driver>,
}

/// Passes callers to a node's latest listener.
#[derive(Debug)]
pub(crate) struct Door {
    listener: Mutex<Option<Events>>,
    slots: Arc<Semaphore>,
    next_id: AtomicU64,
}

/// The slots and each link's room bound it.
type Events = UnboundedSender<(ConnectionId, Event)>;

#[derive(Debug)]
enum Event {
    Opened(Link, Address),
    Message(Channel, Queued),
    Ended { _slot: OwnedSemaphorePermit },
}

impl Door {
    pub(crate) fn new() -> Self {
        let slots = Arc::new(Semaphore::new(MAX_CONNECTIONS));
        Self { listener: Mutex::new(None), slots, next_id: AtomicU64::new(0) }
    }

    pub(crate) fn open(&self, driver: Arc<Driver>) -> IrohListener {
        let (sender, events) = unbounded_channel();
        *self.listener.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
        IrohListener { links: BTreeMap::new(), events, _driver: driver }
    }

    pub(crate) fn answer(&self, incoming: Incoming, tasks: &Tasks) {
        let listener = self.listener.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let Some(events) = listener.filter(|events| !events.is_closed()) else {
            return incoming.refuse();
        };
        // A refusal would tell the guest that the host has gone.
        let Ok(slot) = self.slots.clone().try_acquire_owned() else { return incoming.ignore() };
        let id = ConnectionId(self.next_id.fetch_add(1, Ordering::Relaxed));
        tasks.spawn(serve(incoming, id, slot, events));
    }
}

async fn serve(incoming: Incoming, id: ConnectionId, slot: OwnedSemaphorePermit, events: Events) {
    let from = incoming.remote_addr();
    let Ok(Some((connection, stream))) = timeout(TIME_LIMIT, accept(incoming)).await else {
        return;
    };
    let address = match from {
        IncomingAddr::Ip(address) => address.ip().into(),
        // A relay doesn't tell where a guest is, so its key is all there is.
        _ => Address(u128::from_le_bytes(std::array::from_fn(|i| {
            connection.remote_id().as_bytes()[i]
        }))),
    };
    let report = |event| drop(events.send((id, event)));
    let (link, pump) = Link::new(connection);
    report(Event::Opened(link, address));
    pump.run(stream, |channel, message| report(Event::Message(channel, message))).await;
    report(Event::Ended { _slot: slot });
}

async fn accept(incoming: Incoming) -> Option<(Connection, (SendStream, RecvStream))> {
    let connection = incoming.await.ok()?;
    let mut stream = connection.accept_bi().await.ok()?;
    let mut greeting = GREETING;
    stream.1.read_exact(&mut greeting).await.ok()?;
    (greeting == GREETING).then_some((connection, stream))
}

impl Listener for IrohListener {
    fn poll(&mut self) -> Option<ListenerEvent> {
        loop {
            let (id, event) = self.events.try_recv().ok()?;
            return Some(match event {
                Event::Opened(link, address) => {
                    self.links.insert(id, link);
                    ListenerEvent::Connected(id, address)
                }
                Event::Message(..) if !self.links.contains_key(&id) => continue,
                Event::Message(channel, message) => {
                    ListenerEvent::Message(id, channel, message.bytes)
                }
                Event::Ended { .. } => {
                    self.links.remove(&id);
                    ListenerEvent::Closed(id)
                }
            });
        }
    }

    fn send(&mut self, to: ConnectionId, channel: Channel, message: &[u8]) {
        if let Some(link) = self.links.get(&to) {
            link.send(channel, message);
        }
    }

    fn close(&mut self, connection: ConnectionId) {
        self.links.remove(&connection);
    }
}
