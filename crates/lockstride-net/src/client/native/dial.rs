//! Reaching a relay: WebTransport gets a head start, and WebSocket joins in if UDP stays silent.

use std::net::{IpAddr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::select_ok;
use lockstride_proto::TransportError;
use quinn::crypto::rustls::QuicClientConfig;
use rustls::pki_types::{ServerName, TrustAnchor};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use tokio_rustls::TlsConnector;

use super::trust::{TrustError, Verifier, parse_roots};
use crate::client::target::{TIME_LIMIT, Target, UDP_PATIENCE, timed_out};
use crate::reach::{local_address, source_towards};
use crate::udp::{Udp, new_socket};
use crate::wire::tcp::Tcp;
use crate::wire::{Fault, Wire, websocket, webtransport};
use crate::{Carrier, RelayUrl};

/// How long UDP has at least, once TCP has shown that the relay is up. So a relay that has only
/// just started doesn't get a WebSocket from a client whose UDP works.
const UDP_GRACE: Duration = Duration::from_millis(400);

/// When TCP connects. On a good link, WebTransport is done by then.
const TCP_DELAY: Duration = Duration::from_millis(250);

/// QUIC repeats its first packet ever more slowly. A client that is reconnecting begins new
/// handshakes this often, so that it finds a returning relay within 300 ms.
const REDIAL_INTERVAL: Duration = Duration::from_millis(600);

/// The head start of each of a host's addresses over the next.
const ADDRESS_STAGGER: Duration = Duration::from_millis(100);

const MAX_ADDRESSES_PER_FAMILY: usize = 2;

/// What this process's sockets need to know beside the target.
#[derive(Clone, Default)]
pub(crate) struct Dialer {
    extra_roots: Vec<TrustAnchor<'static>>,
}

/// A connection, and this machine's own address on its route.
type Dialled = (Wire, Option<IpAddr>);

struct Attempt<'a> {
    url: &'a RelayUrl,
    addresses: Vec<SocketAddr>,
    verifier: Arc<Verifier>,
    reconnecting: bool,
    udp_answered: AtomicBool,
}

impl Dialer {
    pub(crate) fn trust(&mut self, pem: &[u8]) -> Result<(), TrustError> {
        self.extra_roots.extend(parse_roots(pem)?);
        Ok(())
    }

    /// Makes one attempt.
    pub(crate) async fn dial(&self, target: &Target) -> Result<Dialled, TransportError> {
        let Target { url, only, previous } = target;
        let verifier = Verifier::new(url, &self.extra_roots).await?;

        let attempt = async {
            let attempt = Attempt {
                url,
                addresses: resolve(url).await?,
                verifier: verifier.clone(),
                reconnecting: previous.is_some(),
                udp_answered: AtomicBool::new(false),
            };
            match (only, previous) {
                (Some(Carrier::WebTransport), _) => attempt.webtransport().await,
                (Some(Carrier::WebSocket), _) => attempt.websocket(None).await,
                (None, Some(Carrier::WebSocket)) => attempt.either(Duration::ZERO).await,
                (None, _) => attempt.either(UDP_PATIENCE).await,
            }
        };
        let result = timeout_at(Instant::now() + TIME_LIMIT, attempt).await;
        result.unwrap_or_else(|_| Err(timed_out())).map_err(|fault| match verifier.refusal() {
            Some(why) => target.untrusted(why),
            None => target.unreachable(&fault),
        })
    }
}

impl Attempt<'_> {
    async fn either(&self, patience: Duration) -> Result<Dialled, Fault> {
        let start = Instant::now();
        let mut webtransport = pin!(self.webtransport());
        let websocket = async {
            sleep(TCP_DELAY).await;
            let result = self.websocket(Some(start + patience)).await;
            if result.is_err() {
                // A host at home may forward only UDP, so that still gets its full time.
                sleep_until(start + UDP_PATIENCE).await;
            }
            result
        };
        tokio::select! {
            biased;
            result = &mut webtransport => match result {
                Err(_) if self.verifier.refusal().is_none() => self.websocket(None).await,
                result => result,
            },
            result = websocket => match result {
                Err(_) if self.udp_answered.load(Ordering::Relaxed) => webtransport.await,
                result => result,
            },
        }
    }

    async fn webtransport(&self) -> Result<Dialled, Fault> {
        let tls = self.verifier.tls_config(webtransport::ALPN)?;
        let tls = QuicClientConfig::try_from(tls).map_err(Fault::broken)?;
        let mut transport = webtransport::transport_config(0);
        // QUIC then takes the relay's idle time. The protocol notices silence far sooner.
        transport.max_idle_timeout(None);
        let mut config = quinn::ClientConfig::new(Arc::new(tls));
        config.transport_config(Arc::new(transport));

        let config = &config;
        let redials = (TIME_LIMIT.as_millis() / REDIAL_INTERVAL.as_millis()) as u32;
        let rounds = if self.reconnecting { redials } else { 1 };
        let connection = self.first_address(rounds, |address| async move {
            let endpoint = endpoint_towards(address.ip());
            let connecting = endpoint.map_err(Fault::broken)?.connect_with(
                config.clone(),
                address,
                self.url.host(),
            );
            match connecting.map_err(Fault::broken)?.await {
                Ok(connection) => Ok(Some(connection)),
                // The host's other addresses would show the same certificate, or stay silent.
                Err(_) if self.verifier.refusal().is_some() => Ok(None),
                Err(error) => Err(error.into()),
            }
        });
        let connection = connection.await?.ok_or(Fault::Closed)?;
        self.udp_answered.store(true, Ordering::Relaxed);
        let local_ip = source_towards(connection.remote_address());
        let session = webtransport::connect(connection, &self.url.authority()).await?;
        Ok((session.into(), local_ip))
    }

    /// Connects by TCP at once, but goes no further while UDP has its turn.
    async fn websocket(&self, udp_until: Option<Instant>) -> Result<Dialled, Fault> {
        let tcp = self.first_address(1, |address| async move {
            TcpStream::connect(address).await.map_err(|error| match error.kind() {
                std::io::ErrorKind::ConnectionRefused => Fault::Refused,
                _ => Fault::broken(error),
            })
        });
        let tcp = tcp.await?;
        let local_ip = tcp.local_addr().ok().map(|address| address.ip());
        let tcp = Tcp::new(tcp);
        if let Some(udp_until) = udp_until {
            sleep_until(udp_until.max(Instant::now() + UDP_GRACE)).await;
        }

        let name = ServerName::try_from(self.url.host().to_owned()).map_err(Fault::broken)?;
        let connector = TlsConnector::from(Arc::new(self.verifier.tls_config(websocket::ALPN)?));
        let tls = connector.connect(name, tcp).await.map_err(|error| {
            Fault::Broken(format!("the TLS handshake failed: {}", Fault::broken(error)))
        })?;
        let socket = websocket::connect(Box::new(tls), &self.url.authority()).await?;
        Ok((socket.into(), local_ip))
    }

    /// Tries the host's addresses side by side, and takes the first that succeeds.
    async fn first_address<T, F>(
        &self,
        rounds: u32,
        connect: impl Fn(SocketAddr) -> F,
    ) -> Result<T, Fault>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let mut attempts = Vec::new();
        for round in 0..rounds {
            for (&address, place) in self.addresses.iter().zip(0..) {
                let attempt = connect(address);
                attempts.push(Box::pin(async move {
                    sleep(REDIAL_INTERVAL * round + ADDRESS_STAGGER * place).await;
                    attempt.await
                }));
            }
        }
        Ok(select_ok(attempts).await?.0)
    }
}

/// At least one address, and some of each family that the host has.
async fn resolve(url: &RelayUrl) -> Result<Vec<SocketAddr>, Fault> {
    let unknown = || Fault::Broken("its name can't be found".into());
    let mut addresses: Vec<SocketAddr> = Vec::new();
    for address in lookup_host((url.host(), url.port())).await.map_err(|_| unknown())? {
        let alike = addresses.iter().filter(|other| other.is_ipv4() == address.is_ipv4()).count();
        if alike < MAX_ADDRESSES_PER_FAMILY && !addresses.contains(&address) {
            addresses.push(address);
        }
    }
    if addresses.is_empty() { Err(unknown()) } else { Ok(addresses) }
}

/// Each attempt has a socket of its own, so none outlasts a suspension or a change of network.
fn endpoint_towards(remote: IpAddr) -> std::io::Result<quinn::Endpoint> {
    let local = local_address(remote);
    let socket = new_socket(local, socket2::Type::DGRAM)?;
    socket.bind(&local.into())?;
    Udp::new(socket.into())?.into_endpoint(quinn::EndpointConfig::default(), None)
}
