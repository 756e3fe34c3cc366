//! The baseline: a plain quinn server and its clients, which play back the datagrams that a relay
//! and its players have sent, with the same sizes at the same times. It reads each datagram that
//! comes, and does nothing with it.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use quinn::crypto::rustls::QuicServerConfig;
use quinn::{Endpoint, EndpointConfig, ServerConfig, TokioRuntime};
use quinn_proto::Event;
use rustls::pki_types::PrivatePkcs8KeyDer;
use serde::{Deserialize, Serialize};

use crate::process::{self, Process};
use crate::quic::{self, Clients};

pub(crate) const ROLE: &str = "bare";

const JOIN_TIME: Duration = Duration::from_secs(30);

/// After the last datagram, for it to arrive.
const TAIL: Duration = Duration::from_millis(100);

static ZEROS: [u8; 2048] = [0; 2048];

pub(crate) struct Bare {
    server: Process,
    clients: Clients,
}

/// The datagrams of a while, in the order of their times.
#[derive(Clone, Default)]
pub(crate) struct Trace {
    pub(crate) up: Vec<Datagram>,
    pub(crate) down: Vec<Datagram>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Datagram {
    at: Duration,
    connection: usize,
    bytes: usize,
}

/// What the playback cost the server.
pub(crate) struct Playback {
    pub(crate) cpu: Duration,
    /// UDP packets both ways.
    pub(crate) packets: usize,
    /// The share of the datagrams that arrived, in the worse direction.
    pub(crate) delivered: f64,
}

#[derive(Serialize, Deserialize)]
struct Script {
    start: SystemTime,
    down: Vec<Datagram>,
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    cpu: Duration,
    received: usize,
}

impl Datagram {
    /// WebTransport puts a byte before the message.
    pub(crate) fn carrying(message: &[u8], at: Duration, connection: usize) -> Self {
        Self { at, connection, bytes: message.len() + 1 }
    }

    fn payload(&self) -> Bytes {
        Bytes::from_static(&ZEROS[..self.bytes])
    }
}

impl Trace {
    pub(crate) fn count_from(&mut self, start: Duration) {
        self.up.iter_mut().chain(&mut self.down).for_each(|datagram| datagram.at -= start);
    }
}

impl Bare {
    /// Starts a server, and connects so many clients to it.
    pub(crate) fn start(connections: usize, round_trip: Duration) -> Result<Self> {
        let server = Process::start(ROLE)?;
        let mut clients = Clients::new(server.address(), round_trip)?;
        connect(&mut clients, connections)?;
        Ok(Self { server, clients })
    }

    /// Waits for `start`, and plays the trace back.
    pub(crate) fn play(&mut self, trace: &Trace, start: Instant) -> Result<Playback> {
        let Self { server, clients } = self;
        server.tell(&Script {
            start: SystemTime::now() + start.saturating_duration_since(Instant::now()),
            down: trace.down.clone(),
        })?;
        while Instant::now() < start {
            clients.poll().into_iter().for_each(|index| clients.flush(index));
        }

        (clients.up, clients.down) = Default::default();
        let end = trace.down.last().context("the relay sent nothing")?.at + TAIL;
        let (mut up, mut received) = (trace.up.iter().peekable(), 0);
        while start.elapsed() < end {
            let stirred = clients.poll();
            let now = start.elapsed();
            for index in stirred {
                while clients.get(index).poll().is_some() {}
                received += std::iter::from_fn(|| clients.get(index).datagrams().recv()).count();
                clients.flush(index);
            }
            while let Some(datagram) = up.next_if(|datagram| datagram.at <= now) {
                clients.get(datagram.connection).datagrams().send(datagram.payload(), true)?;
                clients.flush(datagram.connection);
            }
        }
        let outcome: Outcome = server.answer()?;
        let delivered = (received as f64 / trace.down.len() as f64)
            .min(outcome.received as f64 / trace.up.len() as f64);
        let packets = clients.up.packets + clients.down.packets;
        Ok(Playback { cpu: outcome.cpu, packets, delivered })
    }
}

/// Opens one connection in each poll, so that the server accepts them in the same order.
fn connect(clients: &mut Clients, connections: usize) -> Result<()> {
    let (started, mut open) = (Instant::now(), 0);
    while open < connections {
        ensure!(started.elapsed() < JOIN_TIME, "the bare server took no more connections");
        if clients.count() < connections {
            clients.connect()?;
        }
        for index in clients.poll() {
            while let Some(event) = clients.get(index).poll() {
                match event {
                    Event::Connected => open += 1,
                    Event::ConnectionLost { reason } => bail!("a connection was lost: {reason}"),
                    _ => {}
                }
            }
            clients.flush(index);
        }
    }
    Ok(())
}

/// The server's process: one thread, as the relay has in the comparison.
pub(crate) fn serve() -> Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let _entered = runtime.enter();
    let (config, socket) = (Some(server_config()?), quic::bind_loopback()?);
    let endpoint =
        Endpoint::new(EndpointConfig::default(), config, socket, Arc::new(TokioRuntime))?;
    process::say(&endpoint.local_addr()?)?;

    let received = Arc::new(AtomicUsize::new(0));
    let (accepted, connecting) = mpsc::channel();
    let counter = received.clone();
    runtime.spawn(async move {
        while let Some(incoming) = endpoint.accept().await {
            let _ = accepted.send(tokio::spawn(accept(incoming, counter.clone())));
        }
    });
    runtime.block_on(runtime.spawn(async move {
        let mut connections = Vec::new();
        while let Some(script) = tokio::task::spawn_blocking(process::hear).await?? {
            while let Ok(handshake) = connecting.try_recv() {
                connections.push(handshake.await??);
            }
            received.store(0, Ordering::Relaxed);
            let cpu = send_all(script, &connections).await?;
            process::say(&Outcome { cpu, received: received.load(Ordering::Relaxed) })?;
        }
        Ok(())
    }))?
}

/// Gives the process's CPU time from the script's start to its end.
async fn send_all(script: Script, connections: &[quinn::Connection]) -> Result<Duration> {
    let wait = script.start.duration_since(SystemTime::now()).context("the script came late")?;
    let start = tokio::time::Instant::now() + wait;
    tokio::time::sleep_until(start).await;
    let cpu = cpu_time::ProcessTime::try_now()?;
    for batch in script.down.chunk_by(|a, b| a.at == b.at) {
        tokio::time::sleep_until(start + batch[0].at).await;
        for datagram in batch {
            connections[datagram.connection].send_datagram(datagram.payload())?;
        }
    }
    tokio::time::sleep(TAIL).await;
    Ok(cpu.try_elapsed()?)
}

async fn accept(
    incoming: quinn::Incoming,
    received: Arc<AtomicUsize>,
) -> Result<quinn::Connection> {
    let connection = incoming.await?;
    let reader = connection.clone();
    tokio::spawn(async move {
        while reader.read_datagram().await.is_ok() {
            received.fetch_add(1, Ordering::Relaxed);
        }
    });
    Ok(connection)
}

fn server_config() -> Result<ServerConfig> {
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let mut tls = rustls::ServerConfig::builder_with_provider(quic::crypto_provider())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.into()], key.into())?;
    tls.alpn_protocols = vec![b"h3".to_vec()];
    let mut config = ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(tls)?));
    config.transport_config(Arc::new(quic::transport_config()));
    Ok(config)
}
