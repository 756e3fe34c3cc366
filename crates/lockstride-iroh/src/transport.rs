//! A guest's side: one connection at a time, to the node of an invite.

use std::error::Error;
use std::sync::Arc;

use iroh::endpoint::{ConnectError, ConnectingError};
use iroh::endpoint::{Connection, ConnectionError, RecvStream, SendStream, TransportErrorCode};
use iroh::{Endpoint, EndpointAddr};
use lockstride::net::{Channel, Transport, TransportError, TransportEvent};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::time::timeout;

use crate::driver::Driver;
use crate::link::{ALPN, GREETING, Link, Queued, TIME_LIMIT};

/// A [`Transport`] to the node of an invite. [`Node::transport`](crate::Node::transport) makes one.
///
/// A session's statistics name its carrier `"iroh, direct"` or `"iroh, relayed"`.
#[derive(Debug)]
pub struct IrohTransport {
    target: EndpointAddr,
    link: Option<Link>,
    /// The link's room bounds it.
    events: Option<UnboundedReceiver<Event>>,
    /// Dropped last, as it waits for the link to end.
    driver: Arc<Driver>,
}

#[derive(Debug)]
enum Event {
    Opened(Link),
    Message(Channel, Queued),
    Ended(TransportError),
}

impl IrohTransport {
    pub(crate) fn new(driver: Arc<Driver>, target: EndpointAddr) -> Self {
        Self { target, link: None, events: None, driver }
    }
}

impl Transport for IrohTransport {
    fn connect(&mut self) {
        let (sender, events) = unbounded_channel();
        self.link = None;
        self.events = Some(events);
        self.driver.tasks.spawn(run(self.driver.endpoint.clone(), self.target.clone(), sender));
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        if let Some(link) = &self.link {
            link.send(channel, message);
        }
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        Some(match self.events.as_mut()?.try_recv().ok()? {
            Event::Opened(link) => {
                self.link = Some(link);
                TransportEvent::Connected
            }
            Event::Message(channel, message) => TransportEvent::Message(channel, message.bytes),
            Event::Ended(error) => {
                self.close();
                TransportEvent::Closed(error)
            }
        })
    }

    fn close(&mut self) {
        self.link = None;
        self.events = None;
    }

    fn carrier_name(&self) -> Option<&'static str> {
        Some(if self.link.as_ref()?.is_direct() { "iroh, direct" } else { "iroh, relayed" })
    }
}

/// One connection, from dialling to its end.
async fn run(endpoint: Endpoint, target: EndpointAddr, events: UnboundedSender<Event>) {
    let report = |event| drop(events.send(event));
    let dialled = tokio::select! {
        () = events.closed() => return,
        dialled = timeout(TIME_LIMIT, dial(&endpoint, target)) => dialled,
    };
    let error = match dialled {
        Ok(Ok((connection, stream))) => {
            let (link, pump) = Link::new(connection);
            report(Event::Opened(link));
            pump.run(stream, |channel, message| report(Event::Message(channel, message))).await;
            TransportError::new("the connection to the host has ended")
        }
        Ok(Err(error)) => error,
        Err(_) => TransportError::new(format!(
            "the host didn't answer in {} seconds",
            TIME_LIMIT.as_secs()
        )),
    };
    report(Event::Ended(error));
}

async fn dial(
    endpoint: &Endpoint,
    target: EndpointAddr,
) -> Result<(Connection, (SendStream, RecvStream)), TransportError> {
    if target.id == endpoint.id() {
        return Err(TransportError::permanent("that invite is this player's own"));
    }
    if target.is_empty() {
        return Err(TransportError::permanent(
            "the invite has only a relay that this game doesn't use",
        ));
    }
    let connection = endpoint.connect(target, ALPN).await.map_err(|error| {
        if is_refusal(&error) {
            TransportError::refused("that player is not hosting")
        } else {
            unreachable(error)
        }
    })?;
    let mut stream = connection.open_bi().await.map_err(unreachable)?;
    stream.0.write_all(&GREETING).await.map_err(unreachable)?;
    Ok((connection, stream))
}

fn is_refusal(error: &ConnectError) -> bool {
    let (ConnectError::Connection { source, .. }
    | ConnectError::Connecting {
        source: ConnectingError::ConnectionError { source, .. }, ..
    }) = error
    else {
        return false;
    };
    matches!(source, ConnectionError::ConnectionClosed(close)
        if close.error_code == TransportErrorCode::CONNECTION_REFUSED)
}

/// Keeps what is safe to show of a text that the other side may have chosen.
fn unreachable(error: impl Error) -> TransportError {
    let printable = |c: char| if c == ' ' || c.is_ascii_graphic() { c } else { '?' };
    let why: String = error.to_string().chars().take(200).map(printable).collect();
    TransportError::new(format!("can't reach the host: {why}"))
}
