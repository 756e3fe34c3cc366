//! The network relay inside a hosting game's process.

use std::net::ToSocketAddrs;
use std::time::Duration;

use lockstride_net::{LocalTransport, RelayKeys, RelayServer};
use lockstride_proto::{
    Channel, PublicKey, Reach, RelayLimits, RelaySecret, SeatToken, Transport, TransportEvent,
};
use lockstride_replay::HostRecord;
use lockstride_session::{Host, SessionError};

pub(crate) struct NetHost {
    own: LocalTransport,
    secret: RelaySecret,
    record: HostRecord,
    server: Option<RelayServer>,
}

/// How a relay is to listen.
pub(crate) struct Listening {
    pub(crate) advertised: Option<String>,
    pub(crate) keys: RelayKeys,
    pub(crate) limits: RelayLimits,
    pub(crate) maps_port: bool,
    /// The only match that it takes, if that is known.
    pub(crate) token: Option<SeatToken>,
}

impl NetHost {
    pub(crate) fn start(address: &str, listening: Listening) -> Result<Self, SessionError> {
        let Listening { advertised, keys, limits, maps_port, token } = listening;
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
        Ok(Self { own: server.local_transport(), secret, record, server: Some(server) })
    }
}

impl Host for NetHost {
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
