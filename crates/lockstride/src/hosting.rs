//! The network relay inside a hosting game's process.

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::Duration;

use lockstride_net::{Contact, LocalTransport, RelayKeys, RelayServer};
use lockstride_proto::{
    Channel, PublicKey, Reach, RelayLimits, RelaySecret, SeatToken, Transport, TransportEvent,
};
use lockstride_replay::HostRecord;
use lockstride_session::{Host, SessionError};

const LOOK_INTERVAL: Duration = Duration::from_secs(1);

pub(crate) struct NetHost {
    own: LocalTransport,
    secret: RelaySecret,
    record: HostRecord,
    server: Option<RelayServer>,
    listening: Listening,
    /// When to look again whether its address is gone.
    look_at: Duration,
}

/// How a relay is to listen.
#[derive(Clone)]
pub(crate) struct Listening {
    pub(crate) advertised: Option<String>,
    pub(crate) keys: RelayKeys,
    pub(crate) limits: RelayLimits,
    pub(crate) maps_port: bool,
    /// The only match that it takes, if that is known.
    pub(crate) token: Option<SeatToken>,
    /// A guest's relay moves to the address of its connections, when its own is gone.
    pub(crate) follows: Option<Contact>,
}

impl NetHost {
    pub(crate) fn start(address: &str, listening: Listening) -> Result<Self, SessionError> {
        let Listening { advertised, keys, limits, maps_port, token, .. } = listening.clone();
        let resolved = address.to_socket_addrs().ok().and_then(|mut found| found.next());
        let resolved = resolved
            .ok_or_else(|| SessionError::Host(format!("{address:?} is no address with a port")))?;
        let (secret, stored) = (keys.secret(), keys.to_bytes());
        let mut builder = RelayServer::builder(keys).limits(limits).map_port(maps_port);
        if let Some(host) = &advertised {
            builder = builder.advertise(host);
        }
        let server = builder
            .start_for_host(resolved, token)
            .map_err(|error| SessionError::Host(error.to_string()))?;
        // With the port that it has got.
        let record =
            HostRecord::Network { address: server.address().to_string(), advertised, keys: stored };
        let own = server.local_transport();
        Ok(Self { own, secret, record, server: Some(server), listening, look_at: Duration::ZERO })
    }
}

/// Whether this machine no longer has the address.
fn is_gone(ip: IpAddr) -> bool {
    UdpSocket::bind((ip, 0)).is_err_and(|error| error.kind() == ErrorKind::AddrNotAvailable)
}

impl Host for NetHost {
    /// After a change of network, a guest could not be reached as a successor.
    fn serve(&mut self, now: Duration) {
        let (Some(server), Some(contact)) = (&self.server, &self.listening.follows) else { return };
        if now < self.look_at {
            return;
        }
        self.look_at = now + LOOK_INTERVAL;
        if is_gone(server.address().ip())
            && let Some(new) = contact.current_local_ip()
            && let Ok(moved) =
                Self::start(&SocketAddr::new(new, 0).to_string(), self.listening.clone())
        {
            *self = moved;
        }
    }

    fn key(&self) -> PublicKey {
        self.secret.public_key()
    }

    fn secret(&self) -> &RelaySecret {
        &self.secret
    }

    fn record(&self) -> HostRecord {
        self.record.clone()
    }

    fn address(&self) -> Option<String> {
        Some(self.server.as_ref()?.current_url().to_string())
    }

    fn reach(&self) -> Option<Reach> {
        self.server.as_ref().map(RelayServer::reach)
    }

    fn quit(&mut self, _: Duration) {
        if let Some(server) = self.server.take() {
            server.quit();
        }
    }
}

impl Transport for NetHost {
    fn connect(&mut self) {
        self.own.connect();
    }

    fn send(&mut self, channel: Channel, message: &[u8]) {
        self.own.send(channel, message);
    }

    fn poll(&mut self) -> Option<TransportEvent> {
        self.own.poll()
    }

    fn close(&mut self) {
        self.own.close();
    }
}
