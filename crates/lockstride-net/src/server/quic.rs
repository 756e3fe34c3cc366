//! The relay's UDP side: QUIC handshakes, which become WebTransport sessions.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use lockstride_proto::Address;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, Incoming, ServerConfig, TokioRuntime};
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;

use super::RelayKeys;
use super::certificate::Certificates;
use super::gate::Pass;
use super::hub::Hub;
use crate::wire::webtransport;

/// QUIC outlasts the protocol's idle time by this much, so that it is the protocol that decides.
const IDLE_MARGIN: Duration = Duration::from_secs(5);

pub(super) fn endpoint(
    socket: UdpSocket,
    keys: &RelayKeys,
    certificates: &Arc<Certificates>,
    idle_time: Duration,
) -> io::Result<Endpoint> {
    // With the same two keys after a restart, the relay answers a packet of an old connection
    // with a reset, and its client reconnects at once instead of timing out.
    let address = socket.local_addr()?;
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
    Endpoint::new(endpoint, Some(server), socket, Arc::new(TokioRuntime))
}

pub(super) async fn accept_all(endpoint: &Endpoint, hub: &Arc<Hub>) {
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
