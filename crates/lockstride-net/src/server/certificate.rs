//! The certificate that a relay shows: its own or a CA's, kept fresh while it runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rcgen::{CertificateParams, DnType};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::{ClientHello, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::{RelayKeys, ServerError};
use crate::crypto::{provider, sha256};
use crate::random::random;

/// The PEM files of a certificate from a CA. A running relay picks up renewed ones by itself.
#[derive(Clone, Debug)]
pub struct CaCertificate {
    chain: PathBuf,
    key: PathBuf,
}

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A browser accepts a self-made certificate by its hash if it is valid for 14 days at most.
const OWN_LIFETIME: Duration = DAY.saturating_mul(13);
/// Allows for clients whose clocks are behind.
const OWN_BACKDATING: Duration = DAY.saturating_mul(2);
const OWN_RENEWAL: Duration = DAY.saturating_mul(5);
const CA_REREAD: Duration = Duration::from_secs(60);

/// Answers each handshake with the current certificate.
#[derive(Debug)]
pub(crate) struct Certificates {
    source: Source,
    host: String,
    held: Mutex<Held>,
}

#[derive(Debug)]
struct Held {
    /// When `current` was due.
    since: UnixTime,
    current: Arc<CertifiedKey>,
    /// The self-made one that follows. A browser learns its hash in advance, so that a renewal
    /// between its question and its handshake does no harm.
    next: Option<Arc<CertifiedKey>>,
}

#[derive(Debug)]
pub(crate) enum Source {
    Own(RelayKeys),
    Ca(CaCertificate),
}

impl CaCertificate {
    /// Names the file with the certificate and its intermediates, and the file with its key.
    pub fn new(chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { chain: chain.into(), key: key.into() }
    }

    fn read(&self, host: &str) -> Result<CertifiedKey, String> {
        let chain = read_pem(&self.chain, "certificate", |text| {
            let chain = CertificateDer::pem_slice_iter(text).collect::<Result<Vec<_>, _>>()?;
            if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) }
        })?;
        let key = read_pem(&self.key, "unencrypted private key", PrivateKeyDer::from_pem_slice)?;
        let (chain_path, key_path) = (self.chain.display(), self.key.display());

        let parsed = ParsedCertificate::try_from(&chain[0])
            .map_err(|error| format!("{chain_path}: {error}"))?;
        let covers = |name| rustls::client::verify_server_name(&parsed, &name).is_ok();
        if !ServerName::try_from(host).is_ok_and(covers) {
            return Err(format!(
                "{chain_path} is not for {host}: advertise the name that it is for"
            ));
        }
        CertifiedKey::from_der(chain, key, provider()).map_err(|error| match error {
            rustls::Error::InconsistentKeys(_) => {
                format!("{key_path} is not the key of {chain_path}")
            }
            error => format!("{key_path}: {error}"),
        })
    }
}

impl Certificates {
    pub(crate) fn new(source: Source, host: &str, now: UnixTime) -> Result<Self, ServerError> {
        let held = source.hold(host, now, None).map_err(ServerError::Certificate)?;
        Ok(Self { source, host: host.to_owned(), held: Mutex::new(held) })
    }

    pub(super) fn tls_config(self: &Arc<Self>, alpn: &[u8]) -> Arc<rustls::ServerConfig> {
        let mut config = rustls::ServerConfig::builder_with_provider(provider().clone())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .expect("ring has TLS 1.3")
            .with_no_client_auth()
            .with_cert_resolver(self.clone());
        config.alpn_protocols = vec![alpn.to_vec()];
        config.send_tls13_tickets = 0;
        Arc::new(config)
    }

    pub(crate) fn at(&self, now: UnixTime) -> Arc<CertifiedKey> {
        self.renewed(now).current.clone()
    }

    /// The SHA-256 of each certificate that a handshake may meet in the days after `now`.
    pub(crate) fn hashes_at(&self, now: UnixTime) -> Vec<[u8; 32]> {
        let held = self.renewed(now);
        [&held.current].into_iter().chain(&held.next).map(|it| sha256(&it.cert[0])).collect()
    }

    /// Renewing here, not on a timer, holds when the machine has slept or its clock has jumped.
    fn renewed(&self, now: UnixTime) -> MutexGuard<'_, Held> {
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        let interval = match self.source {
            Source::Own(_) => OWN_RENEWAL,
            Source::Ca(_) => CA_REREAD,
        };
        let age = now.as_secs().checked_sub(held.since.as_secs());
        let (since, successor) = match (age.map(|age| age / interval.as_secs()), &held.next) {
            (Some(0), _) => return held,
            (Some(1), Some(next)) => (later(held.since, interval), Some(next.clone())),
            _ => (now, None),
        };
        match self.source.hold(&self.host, since, successor) {
            Ok(fresh) => *held = fresh,
            Err(error) => {
                tracing::warn!("keeping the old certificate: {error}");
                (held.since, held.next) = (now, None);
            }
        }
        held
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.at(UnixTime::now()))
    }
}

impl Source {
    /// The certificates from `since` on. It makes the first unless that is given.
    fn hold(
        &self,
        host: &str,
        since: UnixTime,
        first: Option<Arc<CertifiedKey>>,
    ) -> Result<Held, String> {
        let keys = match self {
            Self::Own(keys) => keys,
            Self::Ca(files) => {
                return Ok(Held { since, current: Arc::new(files.read(host)?), next: None });
            }
        };
        let sign = |time| self_sign(keys, host, time).map(Arc::new).map_err(|it| it.to_string());
        let current = first.map_or_else(|| sign(since), Ok)?;
        Ok(Held { since, current, next: Some(sign(later(since, OWN_RENEWAL))?) })
    }
}

fn later(time: UnixTime, by: Duration) -> UnixTime {
    UnixTime::since_unix_epoch(Duration::from_secs(time.as_secs()) + by)
}

fn self_sign(
    keys: &RelayKeys,
    host: &str,
    now: UnixTime,
) -> Result<CertifiedKey, Box<dyn std::error::Error>> {
    let mut params = CertificateParams::new([host.to_owned()])?;
    params.distinguished_name.push(DnType::CommonName, "Lockstride relay");
    // Firefox refuses two certificates with one issuer and serial number.
    params.serial_number = Some(random::<16>().to_vec().into());
    params.not_before =
        rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(now.as_secs()) - OWN_BACKDATING;
    params.not_after = params.not_before + OWN_LIFETIME;
    let certificate = params.self_signed(keys.tls())?;
    let key = PrivatePkcs8KeyDer::from(keys.tls().serialize_der());
    Ok(CertifiedKey::from_der(vec![certificate.into()], key.into(), provider())?)
}

fn read_pem<T>(
    path: &Path,
    what: &str,
    parse: impl Fn(&[u8]) -> Result<T, pem::Error>,
) -> Result<T, String> {
    let shown = path.display();
    let text = std::fs::read(path).map_err(|error| format!("{shown}: {error}"))?;
    let (text, ..) = encoding_rs::UTF_8.decode(&text);
    // Editors and mail add indentation and trailing blanks. A chain that was joined from several
    // files has their byte order marks inside it.
    let text = text.replace('\u{feff}', "");
    let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).collect();
    parse(lines.join("\n").as_bytes()).map_err(|error| match error {
        pem::Error::NoItemsFound => format!("{shown} holds no {what} in PEM format"),
        error => format!("{shown} is damaged: {error}"),
    })
}
