//! The certificate that a relay shows: its own or a CA's, kept fresh while it runs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use rcgen::{CertificateParams, DnType};
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::{ClientHello, ParsedCertificate, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::{RelayKeys, ServerError};
use crate::crypto::{provider, random};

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
    current: Mutex<(UnixTime, Arc<CertifiedKey>)>,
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
        let first = source.issue(host, now).map_err(ServerError::Certificate)?;
        Ok(Self { source, host: host.to_owned(), current: Mutex::new((now, Arc::new(first))) })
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

    /// Renewing here, not on a timer, holds when the machine has slept or its clock has jumped.
    pub(crate) fn at(&self, now: UnixTime) -> Arc<CertifiedKey> {
        let mut current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        let (issued, certificate) = &mut *current;
        let interval = match self.source {
            Source::Own(_) => OWN_RENEWAL,
            Source::Ca(_) => CA_REREAD,
        };
        let age = now.as_secs().checked_sub(issued.as_secs());
        if age.is_none_or(|age| age >= interval.as_secs()) {
            *issued = now;
            match self.source.issue(&self.host, now) {
                Ok(fresh) => *certificate = Arc::new(fresh),
                Err(error) => tracing::warn!("keeping the old certificate: {error}"),
            }
        }
        certificate.clone()
    }
}

impl ResolvesServerCert for Certificates {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.at(UnixTime::now()))
    }
}

impl Source {
    fn issue(&self, host: &str, now: UnixTime) -> Result<CertifiedKey, String> {
        match self {
            Self::Own(keys) => self_sign(keys, host, now).map_err(|error| error.to_string()),
            Self::Ca(files) => files.read(host),
        }
    }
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
    // Editors and mail add a byte order mark, indentation and trailing blanks.
    let text = String::from_utf8_lossy(&text).replace('\u{feff}', "");
    let lines: Vec<&str> = text.split(['\n', '\r']).map(str::trim).collect();
    parse(lines.join("\n").as_bytes()).map_err(|error| match error {
        pem::Error::NoItemsFound => format!("{shown} holds no {what} in PEM format"),
        error => format!("{shown} is damaged: {error}"),
    })
}
