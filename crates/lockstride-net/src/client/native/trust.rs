//! Whether a client believes that it has reached the relay in its URL.

use std::sync::{Arc, LazyLock, OnceLock};

use lockstride_proto::TransportError;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, TrustAnchor, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use crate::client::target::WRONG_KEY;
use crate::crypto::{provider, sha256};
use crate::relay_url::{KeyPin, RelayUrl};
use crate::wire::Fault;

/// PEM text that was to be trusted holds no certificate, or a malformed one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the certificates to trust can't be read: {0}")]
pub struct TrustError(String);

/// Checks the certificates that one attempt to connect meets.
#[derive(Debug)]
pub(super) struct Verifier {
    rule: Rule,
    /// QUIC reports a refusal as a bare number, so the reason is kept here.
    refusal: OnceLock<String>,
}

#[derive(Debug)]
enum Rule {
    /// Any certificate for this key, whatever its names and dates: the handshake proves the key.
    Pin(KeyPin),
    Roots(Arc<WebPkiServerVerifier>),
}

pub(super) fn parse_roots(pem: &[u8]) -> Result<Vec<TrustAnchor<'static>>, TrustError> {
    let mut store = RootCertStore::empty();
    for certificate in CertificateDer::pem_slice_iter(pem) {
        let certificate = certificate.map_err(|error| TrustError(error.to_string()))?;
        store.add(certificate).map_err(|error| TrustError(error.to_string()))?;
    }
    if store.is_empty() {
        return Err(TrustError("there is no BEGIN CERTIFICATE line".into()));
    }
    Ok(store.roots)
}

impl Verifier {
    pub(super) async fn new(
        url: &RelayUrl,
        extra_roots: &[TrustAnchor<'static>],
    ) -> Result<Arc<Self>, TransportError> {
        let rule = match url.pin() {
            Some(pin) => Rule::Pin(pin),
            None => {
                let system = tokio::task::spawn_blocking(|| SYSTEM_ROOTS.clone()).await;
                let mut roots = system.unwrap_or_else(|_| RootCertStore::empty());
                roots.extend(extra_roots.iter().cloned());
                let builder =
                    WebPkiServerVerifier::builder_with_provider(roots.into(), provider().clone());
                Rule::Roots(builder.build().map_err(|_| {
                    TransportError::permanent(
                        "the relay's URL has no /key/ part, and SSL_CERT_FILE or \
                         SSL_CERT_DIR names no CA certificate",
                    )
                })?)
            }
        };
        Ok(Arc::new(Self { rule, refusal: OnceLock::new() }))
    }

    pub(super) fn tls_config(self: &Arc<Self>, alpn: &[u8]) -> Result<rustls::ClientConfig, Fault> {
        let mut config = rustls::ClientConfig::builder_with_provider(provider().clone())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .map_err(Fault::broken)?
            .dangerous()
            .with_custom_certificate_verifier(self.clone())
            .with_no_client_auth();
        config.alpn_protocols = vec![alpn.to_vec()];
        config.resumption = rustls::client::Resumption::disabled();
        Ok(config)
    }

    /// Why a certificate was refused, if one was.
    pub(super) fn refusal(&self) -> Option<&str> {
        self.refusal.get().map(String::as_str)
    }

    fn explain(&self, error: &Error) -> String {
        match (&self.rule, error) {
            (Rule::Pin(_), _) => WRONG_KEY.into(),
            (_, Error::InvalidCertificate(CertificateError::UnknownIssuer)) => {
                "its certificate is from no known CA, and the URL has no /key/ part; \
                 use the whole URL that the relay printed"
                    .into()
            }
            _ => Fault::broken(error.clone()).to_string(),
        }
    }
}

static SYSTEM_ROOTS: LazyLock<RootCertStore> = LazyLock::new(|| {
    let is_named = ["SSL_CERT_FILE", "SSL_CERT_DIR"].map(std::env::var_os) != [None, None];
    roots_of(rustls_native_certs::load_native_certs().certs, is_named)
});

/// Android, iOS and bare containers have no store that can be read, so there Mozilla's roots stand in.
/// They never take the place of a store that the user has named.
fn roots_of(store: Vec<CertificateDer<'static>>, is_named: bool) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(store);
    if roots.is_empty() && !is_named {
        roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned());
    }
    roots
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verdict = match &self.rule {
            Rule::Pin(pin) => ParsedCertificate::try_from(certificate).and_then(|parsed| {
                if sha256(&parsed.subject_public_key_info()) == pin.0 {
                    Ok(ServerCertVerified::assertion())
                } else {
                    Err(CertificateError::ApplicationVerificationFailure.into())
                }
            }),
            Rule::Roots(roots) => {
                roots.verify_server_cert(certificate, intermediates, name, ocsp, now)
            }
        };
        verdict.inspect_err(|error| {
            self.refusal.get_or_init(|| self.explain(error));
        })
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &provider().signature_verification_algorithms;
        verify_tls12_signature(message, certificate, signature, algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let algorithms = &provider().signature_verification_algorithms;
        verify_tls13_signature(message, certificate, signature, algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        provider().signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_roots_stand_in_only_where_there_is_no_store() {
        let own = rcgen::generate_simple_self_signed(["ca".into()]).unwrap().cert.der().clone();
        assert_eq!(roots_of(vec![own], false).len(), 1);
        assert_eq!(roots_of(Vec::new(), true).len(), 0);
        let is_lets_encrypts = |root: &TrustAnchor<'_>| root.subject.ends_with(b"ISRG Root X1");
        assert!(roots_of(Vec::new(), false).roots.iter().any(is_lets_encrypts));
    }
}
