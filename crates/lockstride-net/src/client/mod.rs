//! A peer's transport to a relay on the network.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(any(test, target_family = "wasm"))]
mod caution;
mod contact;
#[cfg(not(target_family = "wasm"))]
mod native;
mod race;
mod target;

use std::fmt;

use lockstride_proto::{Channel, MAX_DATAGRAM_BYTES, Transport, TransportEvent};

#[cfg(target_family = "wasm")]
pub use self::browser::HiddenFrames;
#[cfg(target_family = "wasm")]
use self::browser::{Dialer, Tasks, sleep};
pub use self::contact::Contact;
use self::contact::{Ends, Made};
#[cfg(not(target_family = "wasm"))]
pub use self::native::TrustError;
#[cfg(not(target_family = "wasm"))]
use self::native::{Dialer, Tasks, sleep};
use self::target::Target;
use crate::line::{FarEnd, Line};
use crate::pipe::Pipe;
use crate::wire::first;
use crate::{Carrier, RelayUrl};

/// A [`Transport`] to the relay at a URL.
///
/// It tries all the URL's addresses together. At each it tries WebTransport, and falls back to
/// WebSocket when UDP gets no answer.
///
/// All the clients in a process share one thread, which ends with the last of them. No method
/// blocks, but dropping a client waits up to half a second for its last stream messages to arrive,
/// so that a process can leave a match and exit.
///
/// In a browser it has no thread and never waits: it works between the page's other tasks.
pub struct Client {
    url: RelayUrl,
    only: Option<Carrier>,
    dialer: Dialer,
    contact: Contact,
    /// Dropped before `tasks`, which waits for its connection to end.
    line: Option<Line>,
    tasks: Tasks,
}

impl Client {
    /// Makes a client, which does nothing until [`Transport::connect`]. The URL's room is ignored.
    pub fn new(url: RelayUrl) -> Self {
        let (dialer, contact, tasks) = Default::default();
        Self { url, only: None, dialer, contact, line: None, tasks }
    }

    /// Uses this carrier and no other.
    #[must_use]
    pub fn only(mut self, carrier: Carrier) -> Self {
        self.only = Some(carrier);
        self
    }

    /// Trusts the CAs in this PEM text beside the system's, where the URL pins no key. A browser
    /// decides that for itself, and has no such method.
    ///
    /// # Errors
    /// If the text holds no certificate, or a malformed one.
    #[cfg(not(target_family = "wasm"))]
    pub fn trust(mut self, pem: &[u8]) -> Result<Self, TrustError> {
        self.dialer.trust(pem)?;
        Ok(self)
    }

    /// What the latest connection that was made runs over.
    pub fn carrier(&self) -> Option<Carrier> {
        self.contact.latest().map(|made| made.carrier)
    }

    /// Tells of this client's connections after it has been handed to a session.
    #[doc(hidden)]
    pub fn contact(&self) -> Contact {
        self.contact.clone()
    }

    /// Has another client's contact tell of the local address of this one's connections too.
    #[doc(hidden)]
    #[must_use]
    pub fn beside(mut self, other: &Contact) -> Self {
        self.contact.share_local_ip(other);
        self
    }
}

impl Transport for Client {
    fn connect(&mut self) {
        let (line, far_end) = Line::new();
        self.line = Some(line);
        let target = |url| Target { url, only: self.only, previous: self.carrier() };
        let targets = self.url.split().into_iter().map(target).collect();
        let (dialer, contact) = (self.dialer.clone(), self.contact.clone());
        self.tasks.spawn(far_end, |far_end| run(dialer, targets, contact, far_end));
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if let Some(line) = &self.line {
            line.send(channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.line.as_mut()?.poll()
    }

    fn close(&mut self) {
        self.line = None;
    }

    fn carrier_name(&self) -> Option<&'static str> {
        self.carrier().map(Carrier::name)
    }

    fn max_datagram_bytes(&self) -> usize {
        self.contact.latest().map_or(MAX_DATAGRAM_BYTES, |made| made.max_datagram_bytes)
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("url", &self.url).finish_non_exhaustive()
    }
}

/// One connection, from dialling to its end.
async fn run(dialer: Dialer, targets: Vec<Target>, contact: Contact, line: FarEnd) {
    let cancelled = async {
        line.upstream().ended().await;
        None
    };
    let proven = contact.latest().map(|made| made.place);
    let dialled = async {
        Some(race::first_to_connect(&targets, proven, |target| dialer.dial(target), sleep).await)
    };
    let error = match first(cancelled, dialled).await {
        None => return,
        Some(Ok((place, (wire, local_ip)))) => {
            let (carrier, max_datagram_bytes) = (wire.carrier(), wire.max_datagram_bytes());
            let ends = Ends { local: local_ip, remote: targets[place].url.host().parse().ok() };
            contact.record(Made { carrier, max_datagram_bytes, place }, ends);
            line.set_connected();
            let inbox: &Pipe = line.downstream();
            wire.run(line.upstream(), inbox).await.into()
        }
        Some(Err(error)) => error,
    };
    line.fail(error);
}
