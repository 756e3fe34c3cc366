//! Thousands of QUIC clients on one socket and one thread, with no tasks, so that they cost less
//! than the server that they load.

use std::collections::VecDeque;
use std::io::IoSliceMut;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::udp::{BATCH_SIZE, RecvMeta, UdpSocketState};
use quinn_proto::{
    AckFrequencyConfig, ClientConfig, Connection, DatagramEvent, Endpoint, TransportConfig,
};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{DigitallySignedStruct, SignatureScheme};

/// How often the socket is read. It is part of the lateness that peers see. A client that waited
/// on the socket would have the server pay for waking it, as none does across a real network.
const POLL_INTERVAL: Duration = Duration::from_millis(1);

/// What a relay asks for too.
const SOCKET_BUFFER_BYTES: usize = 4 * 1024 * 1024;
const IP_AND_UDP_HEADER_BYTES: usize = 28;
const RECEIVE_BYTES: usize = 64 * 1024;

pub(crate) struct Clients {
    server: SocketAddr,
    socket: UdpSocket,
    udp: UdpSocketState,
    config: ClientConfig,
    endpoint: Endpoint,
    /// None is ever removed, so each one's handle is its index.
    connections: Vec<Connection>,
    timeouts: Vec<Option<Instant>>,
    next_poll: Instant,
    incoming: Vec<u8>,
    outgoing: Vec<u8>,
    round_trip: Duration,
    /// The packets that wait for their round trip to pass.
    held: VecDeque<(Instant, Vec<u8>)>,
    pub(crate) up: Traffic,
    pub(crate) down: Traffic,
}

/// UDP packets, and their bytes with IPv4's and UDP's headers.
#[derive(Clone, Copy, Default)]
pub(crate) struct Traffic {
    pub(crate) packets: usize,
    pub(crate) bytes: usize,
}

/// Each server is a child of this process, on loopback.
#[derive(Debug)]
struct TrustAll;

pub(crate) fn bind_loopback() -> Result<UdpSocket> {
    let socket = UdpSocket::bind("127.0.0.1:0")?;
    socket2::SockRef::from(&socket).set_recv_buffer_size(SOCKET_BUFFER_BYTES)?;
    socket2::SockRef::from(&socket).set_send_buffer_size(SOCKET_BUFFER_BYTES)?;
    Ok(socket)
}

#[expect(deprecated, reason = "it is the one that a relay uses")]
pub(crate) fn crypto_provider() -> Arc<CryptoProvider> {
    let kx_groups = vec![rustls::crypto::ring::kx_group::X25519];
    Arc::new(CryptoProvider { kx_groups, ..rustls::crypto::ring::default_provider() })
}

/// QUIC's defaults, without the probes for larger packets, which a relay doesn't send either.
pub(crate) fn transport_config() -> TransportConfig {
    let mut config = TransportConfig::default();
    config.mtu_discovery_config(None);
    config
}

impl Clients {
    pub(crate) fn new(server: SocketAddr, round_trip: Duration) -> Result<Self> {
        let mut tls = rustls::ClientConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(TrustAll))
            .with_no_client_auth();
        tls.alpn_protocols = vec![b"h3".to_vec()];
        tls.resumption = rustls::client::Resumption::disabled();
        let mut config = ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
        // What the engine's own client asks of a relay. With no round trip, it changes nothing.
        let (mut transport, mut acks) = (transport_config(), AckFrequencyConfig::default());
        acks.max_ack_delay(Some(Duration::from_millis(60))).reordering_threshold(1u8.into());
        transport.ack_frequency_config(Some(acks));
        config.transport_config(Arc::new(transport));
        let socket = bind_loopback()?;
        Ok(Self {
            server,
            udp: UdpSocketState::new((&socket).into())?,
            socket,
            config,
            endpoint: Endpoint::new(Arc::default(), None, false, None),
            connections: Vec::new(),
            timeouts: Vec::new(),
            next_poll: Instant::now(),
            incoming: vec![0; BATCH_SIZE * RECEIVE_BYTES],
            outgoing: Vec::new(),
            round_trip,
            held: VecDeque::new(),
            up: Traffic::default(),
            down: Traffic::default(),
        })
    }

    pub(crate) fn connect(&mut self) -> Result<()> {
        let config = self.config.clone();
        let (handle, connection) =
            self.endpoint.connect(Instant::now(), config, self.server, "localhost")?;
        self.connections.push(connection);
        self.timeouts.push(None);
        self.flush(handle.0);
        Ok(())
    }

    pub(crate) fn count(&self) -> usize {
        self.connections.len()
    }

    /// After a change, [`Self::flush`] it.
    pub(crate) fn get(&mut self, index: usize) -> &mut Connection {
        &mut self.connections[index]
    }

    /// Waits for the next poll, and gives the connections that have had a packet or a time-out.
    /// Each is to be read and flushed.
    pub(crate) fn poll(&mut self) -> Vec<usize> {
        std::thread::sleep(self.next_poll.saturating_duration_since(Instant::now()));
        let now = Instant::now();
        self.next_poll = now + POLL_INTERVAL;
        self.send_due(now);
        let mut stirred = Vec::new();
        while self.receive(now, &mut stirred) == BATCH_SIZE {}
        for (index, timeout) in self.timeouts.iter().enumerate() {
            if timeout.is_some_and(|timeout| timeout <= now) {
                self.connections[index].handle_timeout(now);
                stirred.push(index);
            }
        }
        stirred
    }

    /// Sends what a connection has to send.
    pub(crate) fn flush(&mut self, index: usize) {
        let (connection, now) = (&mut self.connections[index], Instant::now());
        while let Some(event) = connection.poll_endpoint_events() {
            let handle = quinn_proto::ConnectionHandle(index);
            if let Some(answer) = self.endpoint.handle_event(handle, event) {
                connection.handle_event(answer);
            }
        }
        while let Some(transmit) = connection.poll_transmit(now, 1, &mut self.outgoing) {
            self.held.push_back((now + self.round_trip, self.outgoing[..transmit.size].to_vec()));
            self.outgoing.clear();
        }
        self.timeouts[index] = connection.poll_timeout();
        self.send_due(now);
    }

    fn send_due(&mut self, now: Instant) {
        while let Some((_, packet)) = self.held.pop_front_if(|(due, _)| *due <= now) {
            // A packet that doesn't go is a lost one.
            let _ = self.socket.send_to(&packet, self.server);
            self.up.add(packet.len());
        }
    }

    fn receive(&mut self, now: Instant, stirred: &mut Vec<usize>) -> usize {
        let mut buffers: Vec<_> =
            self.incoming.chunks_mut(RECEIVE_BYTES).map(IoSliceMut::new).collect();
        let mut metas = [RecvMeta::default(); BATCH_SIZE];
        let count = self.udp.recv((&self.socket).into(), &mut buffers, &mut metas).unwrap_or(0);
        for (meta, buffer) in metas.iter().zip(&buffers).take(count) {
            for packet in buffer[..meta.len].chunks(meta.stride.max(1)) {
                self.down.add(packet.len());
                let event = self.endpoint.handle(
                    now,
                    meta.addr,
                    None,
                    None,
                    packet.into(),
                    &mut Vec::new(),
                );
                if let Some(DatagramEvent::ConnectionEvent(handle, event)) = event {
                    self.connections[handle.0].handle_event(event);
                    stirred.push(handle.0);
                }
            }
        }
        count
    }
}

impl Traffic {
    fn add(&mut self, payload_bytes: usize) {
        self.packets += 1;
        self.bytes += payload_bytes + IP_AND_UDP_HEADER_BYTES;
    }
}

impl ServerCertVerifier for TrustAll {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Ok(HandshakeSignatureValid::assertion())
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        crypto_provider().signature_verification_algorithms.supported_schemes()
    }
}
