//! What carries the protocol's messages: the two traits that a transport implements.

use std::fmt;
use std::net::IpAddr;

/// The largest message ever sent on [`Channel::Datagram`]. It fits QUIC's smallest packet, and
/// every browser's datagrams.
pub const MAX_DATAGRAM_BYTES: usize = 1024;

/// The least that a transport must carry on [`Channel::Datagram`].
pub const MIN_DATAGRAM_BYTES: usize = 256;

/// The largest message ever sent on [`Channel::Stream`]. A transport should refuse longer ones.
pub const MAX_STREAM_MESSAGE_BYTES: usize = 128 * 1024;

/// The two ways in which a message travels. Both keep a message whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Channel {
    /// May be lost, repeated or reordered, and should go ahead of stream messages. A transport
    /// with only reliable delivery may use that.
    Datagram,
    /// Arrives once and in order, for as long as the connection lasts.
    Stream,
}

/// A peer's connection to a relay. No method may block.
pub trait Transport: Send {
    /// Starts a new connection, and forgets any earlier one with its unread events. It is
    /// answered by [`TransportEvent::Connected`] or [`TransportEvent::Closed`].
    fn connect(&mut self);

    /// Sends a message, or drops it if there is no connection.
    fn send(&mut self, channel: Channel, message: &[u8]);

    /// Takes the next thing that has happened.
    fn poll(&mut self) -> Option<TransportEvent>;

    /// Ends the connection, after trying to deliver the stream messages already sent.
    fn close(&mut self);

    /// What the latest connection runs over, such as `"WebSocket"`, for a session's statistics.
    fn carrier_name(&self) -> Option<&'static str> {
        None
    }

    /// The largest datagram that the latest connection carries, from [`MIN_DATAGRAM_BYTES`] up. It
    /// is asked once the connection is made, and neither end then sends a larger one.
    fn max_datagram_bytes(&self) -> usize {
        MAX_DATAGRAM_BYTES
    }
}

/// What a [`Transport`] reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportEvent {
    /// Messages can now be sent.
    Connected,
    /// A message has come from the relay.
    Message(Channel, Vec<u8>),
    /// The connection could not be made, or has ended.
    Closed(TransportError),
}

/// Why a connection could not be made or has ended, in words for a player.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct TransportError {
    reason: String,
    kind: Failure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Failure {
    Passing,
    Refused,
    Permanent,
}

impl TransportError {
    /// A failure that may pass: a session in a match tries again.
    pub fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), kind: Failure::Passing }
    }

    /// The same, where the machine has answered that nothing listens there. A match then moves sooner.
    pub fn refused(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), kind: Failure::Refused }
    }

    /// A failure that trying again can't mend, such as a relay with the wrong key.
    pub fn permanent(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), kind: Failure::Permanent }
    }

    /// Whether trying again is pointless.
    pub fn is_permanent(&self) -> bool {
        self.kind == Failure::Permanent
    }

    #[doc(hidden)]
    pub fn is_refusal(&self) -> bool {
        self.kind == Failure::Refused
    }
}

/// A host's side of a transport: the connections that guests make to it. No method may block.
pub trait Listener: Send {
    /// Takes the next thing that has happened.
    fn poll(&mut self) -> Option<ListenerEvent>;

    /// Sends a message, or drops it if that connection has ended.
    fn send(&mut self, to: ConnectionId, channel: Channel, message: &[u8]);

    /// Ends a connection, after trying to deliver the stream messages already sent.
    fn close(&mut self, connection: ConnectionId);
}

/// What host migration needs of a game's own network: that players can reach each other. No method
/// may block.
pub trait Migration: Send {
    /// The text by which the other players reach this machine, such as its Steam id: up to 1,024
    /// bytes. None while that is unknown. It is asked again and again, and may change.
    fn address(&mut self) -> Option<String>;

    /// Starts to listen at that address; none if this machine can't. A guest is asked once, when it
    /// has entered a room. A host has its listener already.
    fn listen(&mut self) -> Option<Box<dyn Listener>>;

    /// A transport to the address that another player has given; none if the text is no address.
    fn transport(&mut self, address: &str) -> Option<Box<dyn Transport>>;
}

/// What a [`Listener`] reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ListenerEvent {
    /// A guest has connected, under an id that no earlier connection had.
    Connected(ConnectionId, Address),
    /// A message has come from a guest.
    Message(ConnectionId, Channel, Vec<u8>),
    /// A connection has ended.
    Closed(ConnectionId),
}

/// Names one connection to a relay.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ConnectionId(pub u64);

impl fmt::Display for ConnectionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Where a connection comes from, for the limits per address: an IP address, a Steam id, or any
/// other number that a stranger can't change at will.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address(pub u128);

impl Address {
    /// Of the player in whose game the relay runs.
    #[doc(hidden)]
    pub const OWN: Self = Self(u128::MAX);
}

impl From<IpAddr> for Address {
    /// An IPv6 address counts by its /64 network, as one customer holds all of it.
    fn from(ip: IpAddr) -> Self {
        match ip.to_canonical() {
            IpAddr::V4(v4) => Self(v4.to_ipv6_mapped().to_bits()),
            IpAddr::V6(v6) => Self(v6.to_bits() >> 64 << 64),
        }
    }
}
