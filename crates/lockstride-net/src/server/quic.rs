//! The relay's UDP side: QUIC handshakes, which become WebTransport sessions.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use lockstride_proto::Address;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, Incoming, ServerConfig};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::RelayKeys;
use super::certificate::Certificates;
use super::gate::Pass;
use super::hub::Hub;
use super::sockets::{bind_udp, reopen};
use crate::udp::Udp;
use crate::wire::webtransport;

/// QUIC outlasts the protocol's idle time by this much, so that it is the protocol that decides.
const IDLE_MARGIN: Duration = Duration::from_secs(5);
/// How long a stopping relay gives QUIC to say goodbye.
const GOODBYE_TIME: Duration = Duration::from_millis(20);

/// An endpoint, and what it takes to open it again.
pub(super) struct Quic {
    /// None while its socket is lost.
    endpoint: Option<Endpoint>,
    address: SocketAddr,
    configs: (EndpointConfig, ServerConfig),
}

impl Quic {
    pub(super) fn new(
        socket: UdpSocket,
        keys: &RelayKeys,
        certificates: &Arc<Certificates>,
        idle_time: Duration,
    ) -> io::Result<Self> {
        let address = socket.local_addr()?;
        let configs = configs(address, keys, certificates, idle_time)?;
        let mut quic = Self { endpoint: None, address, configs };
        quic.endpoint = Some(quic.open(socket)?);
        Ok(quic)
    }

    /// It tells `lost` whenever the system has taken its socket away, and never returns.
    pub(super) async fn serve(&mut self, hub: &Arc<Hub>, lost: &Notify) {
        loop {
            if let Some(endpoint) = &self.endpoint {
                accept_all(endpoint, hub).await;
            }
            // The old socket gives up its port once its connections have ended too.
            self.endpoint = None;
            lost.notify_waiters();
            let open = || self.open(bind_udp(self.address)?);
            self.endpoint = Some(reopen("UDP", open, sleep).await);
        }
    }

    pub(super) async fn close(self) {
        if let Some(endpoint) = self.endpoint {
            endpoint.close(webtransport::H3_NO_ERROR, b"");
            let _ = timeout(GOODBYE_TIME, endpoint.wait_idle()).await;
        }
    }

    fn open(&self, socket: UdpSocket) -> io::Result<Endpoint> {
        let (endpoint, server) = self.configs.clone();
        Udp::new(socket)?.into_endpoint(endpoint, Some(server))
    }
}

fn configs(
    address: SocketAddr,
    keys: &RelayKeys,
    certificates: &Arc<Certificates>,
    idle_time: Duration,
) -> io::Result<(EndpointConfig, ServerConfig)> {
    // With the same two keys after a restart, the relay answers a packet of an old connection
    // with a reset, and its client reconnects at once instead of timing out.
    let reset_key = keys.derive(&format!("stateless reset at {address}"));
    let id_key = keys.derive("connection ids");
    let id_key = u64::from_le_bytes(std::array::from_fn(|i| id_key[i]));
    let mut endpoint = EndpointConfig::new(Arc::new(hmac::Key::new(hmac::HMAC_SHA256, &reset_key)));
    endpoint
        .cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)))
        // Every client needs one then. A reset is smaller than the packet that it answers.
        .min_reset_interval(Duration::ZERO);

    // The session's request, and its one stream.
    let mut transport = webtransport::transport_config(2);
    transport.max_idle_timeout(idle_time.saturating_add(IDLE_MARGIN).try_into().ok());
    let tls = QuicServerConfig::try_from(certificates.tls_config(webtransport::ALPN));
    let mut server = ServerConfig::with_crypto(Arc::new(tls.map_err(io::Error::other)?));
    server
        .transport_config(Arc::new(transport))
        .max_incoming(1024)
        .incoming_buffer_size(16 * 1024)
        .incoming_buffer_size_total(4 * 1024 * 1024);
    Ok((endpoint, server))
}

/// Returns once the socket is lost.
async fn accept_all(endpoint: &Endpoint, hub: &Arc<Hub>) {
    while let Some(incoming) = endpoint.accept().await {
        let proven = incoming.remote_address_validated();
        let address = Address::from(incoming.remote_address().ip());
        match hub.gate().enter(proven.then_some(address)) {
            Some(pass) => drop(tokio::spawn(serve(incoming, pass, hub.clone()))),
            None if proven => incoming.refuse(),
            None => drop(incoming.retry()),
        }
        // Turns are sealed between handshakes, however many are waiting.
        tokio::task::yield_now().await;
    }
}

async fn serve(incoming: Incoming, pass: Pass, hub: Arc<Hub>) {
    let from = incoming.remote_address();
    let handshake = async { Ok(Some(webtransport::accept(incoming.await?).await?.into())) };
    hub.serve(from, pass, Box::pin(handshake)).await;
}
