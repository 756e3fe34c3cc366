//! The network relay inside a hosting game's process.

use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use lockstride_net::{LocalTransport, RelayKeys, RelayServer, RelayUrl};
use lockstride_proto::{Channel, RelayLimits, Transport, TransportEvent};
use lockstride_session::{Host, SessionError};

pub(crate) struct NetHost {
    own: LocalTransport,
    address: SocketAddr,
    server: Option<RelayServer>,
}

impl NetHost {
    /// Starts to listen, and gives the relay's URL too.
    pub(crate) fn start(
        address: &str,
        advertised: Option<String>,
        keys: RelayKeys,
        limits: RelayLimits,
    ) -> Result<(Self, RelayUrl), SessionError> {
        let resolved = address.to_socket_addrs().ok().and_then(|mut found| found.next());
        let resolved = resolved
            .ok_or_else(|| SessionError::Host(format!("{address:?} is no address with a port")))?;
        let mut builder = RelayServer::builder(keys).limits(limits);
        if let Some(host) = advertised {
            builder = builder.advertise(host);
        }
        let server =
            builder.start(resolved).map_err(|error| SessionError::Host(error.to_string()))?;
        let url = server.url().clone();
        let (own, address) = (server.local_transport(), server.address());
        Ok((Self { own, address, server: Some(server) }, url))
    }

    /// With the port that it has got.
    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Host for NetHost {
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
