//! Self-made certificates and a CA's.

use std::fs;
use std::io::{Read, Write};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::ParsedCertificate;
use tempfile::TempDir;

use super::echo::EchoServer;
use super::{ANY_PORT, CARRIERS, assert_echoes, connected, refusal};
use crate::crypto::{provider, sha256};
use crate::server::certificate::{Certificates, Source};
use crate::{CaCertificate, Client, RelayKeys, RelayServer};

const HOUR: u64 = 3600;
const DAY: u64 = 24 * HOUR;
const START: u64 = 20_000 * DAY;

/// A CA, and a folder for what it issues.
pub(super) struct Ca {
    pub(super) issuer: CertifiedIssuer<'static, KeyPair>,
    folder: TempDir,
}

impl Ca {
    pub(super) fn new() -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "Test CA");
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        Self { issuer, folder: tempfile::tempdir().unwrap() }
    }

    fn root(&self) -> String {
        pem("CERTIFICATE", self.issuer.der())
    }

    pub(super) fn issue(&self, host: &str) -> CaCertificate {
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new([host.to_owned()]).unwrap();
        self.write(
            "chain",
            &pem("CERTIFICATE", params.signed_by(&key, &self.issuer).unwrap().der()),
        );
        self.write("key", &pem("PRIVATE KEY", key.serialized_der()));
        CaCertificate::new(self.folder.path().join("chain"), self.folder.path().join("key"))
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }
}

fn pem(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

fn at(seconds: u64) -> UnixTime {
    UnixTime::since_unix_epoch(Duration::from_secs(seconds))
}

fn is_valid(certificate: &CertificateDer<'_>, seconds: u64) -> bool {
    let mut roots = rustls::RootCertStore::empty();
    roots.add(certificate.clone()).unwrap();
    let parsed = ParsedCertificate::try_from(certificate).unwrap();
    let algorithms = provider().signature_verification_algorithms.all;
    verify_server_cert_signed_by_trust_anchor(&parsed, &roots, &[], at(seconds), algorithms).is_ok()
}

#[test]
fn a_self_made_certificate_is_always_valid_for_under_14_days_and_keeps_its_key() {
    let keys = RelayKeys::generate();
    let certificates = Certificates::new(Source::Own(keys.clone()), "::1", at(START)).unwrap();
    // The clock runs for 40 days, and then jumps back.
    for now in (0..40).chain([0]).map(|day| START + day * (DAY + HOUR)) {
        let certificate = certificates.at(at(now)).cert[0].clone();
        assert!(is_valid(&certificate, now - DAY) && is_valid(&certificate, now + DAY));
        let parsed = ParsedCertificate::try_from(&certificate).unwrap();
        assert_eq!(sha256(&parsed.subject_public_key_info()), keys.pin().0);
    }
    let last = certificates.at(at(START)).cert[0].clone();
    let valid_days = (0..40).filter(|day| is_valid(&last, START + HOUR + day * DAY - 20 * DAY));
    assert_eq!(valid_days.count(), 13);
}

#[test]
fn the_hashes_that_a_browser_gets_hold_for_its_handshake_even_across_a_renewal() {
    let new = Certificates::new(Source::Own(RelayKeys::generate()), "::1", at(START));
    let (certificates, mut shown) = (new.unwrap(), std::collections::BTreeSet::new());
    // Each question comes a second before the day's end, so some are just before a renewal. Nobody
    // comes between the 30th day and the 90th.
    for now in (1..30).chain(90..120).map(|day| START + day * DAY - 1) {
        let hashes = certificates.hashes_at(at(now));
        let certificate = certificates.at(at(now + 2)).cert[0].clone();
        assert!(hashes.contains(&sha256(&certificate)) && is_valid(&certificate, now + 2));
        shown.insert(sha256(&certificate));
    }
    assert_eq!(shown.len(), 12);
}

#[test]
fn a_cas_certificate_gives_a_url_without_a_key_that_only_its_root_vouches_for() {
    let ca = Ca::new();
    let builder = RelayServer::builder(RelayKeys::generate()).certificate(ca.issue("127.0.0.1"));
    let echo = EchoServer::with(builder, ANY_PORT);
    let url = echo.server.url();
    assert_eq!(url.to_string(), format!("https://{}", echo.server.address()));

    for carrier in CARRIERS {
        let trusting = |root: String| Client::new(url.clone()).only(carrier).trust(root.as_bytes());
        assert_echoes(&mut connected(trusting(ca.root()).unwrap()));
        assert!(refusal(trusting(Ca::new().root()).unwrap()).is_permanent());
    }
    assert!(Client::new(url.clone()).trust(b"no PEM").is_err());
}

#[test]
fn with_a_cas_certificate_a_game_is_served_to_anyone_but_only_over_tls() {
    let (ca, game) = (Ca::new(), super::web::game());
    let builder = RelayServer::builder(RelayKeys::generate()).advertise("relay.test:443");
    let echo =
        EchoServer::with(builder.certificate(ca.issue("relay.test")).web(game.path()), ANY_PORT);
    assert_eq!(echo.server.url().to_string(), "https://relay.test");
    assert!(echo.get("/room/a?b").contains("\r\nLocation: https://relay.test/room/a?b\r\n"));
    assert!(echo.exchange(super::pages::WITHOUT_TLS).starts_with("HTTP/1.1 403 "));

    let mut roots = rustls::RootCertStore::empty();
    roots.add(ca.issuer.der().clone()).unwrap();
    let config = rustls::ClientConfig::builder_with_provider(provider().clone());
    let config = config.with_safe_default_protocol_versions().unwrap();
    let config = config.with_root_certificates(roots).with_no_client_auth();
    let tls = rustls::ClientConnection::new(config.into(), "relay.test".try_into().unwrap());
    let tcp = std::net::TcpStream::connect(echo.server.address()).unwrap();
    let (mut stream, mut page) = (rustls::StreamOwned::new(tls.unwrap(), tcp), String::new());
    stream.write_all(b"GET /room/a HTTP/1.1\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.starts_with("HTTP/1.1 200 ") && page.ends_with(super::web::PAGE), "{page}");
}

#[test]
fn a_url_that_has_lost_its_key_says_so() {
    let echo = EchoServer::start();
    let error = refusal(Client::new(format!("https://{}", echo.server.address()).parse().unwrap()));
    assert!(error.is_permanent() && error.to_string().contains("no /key/ part"), "{error}");
}

#[test]
fn renewed_files_are_picked_up_and_broken_ones_are_not() {
    let ca = Ca::new();
    let certificates = Certificates::new(Source::Ca(ca.issue("a")), "a", at(START)).unwrap();
    let shown = |seconds| certificates.at(at(START + seconds)).cert.clone();
    let first = shown(0);
    ca.write("chain", "half written");
    assert_eq!(shown(60), first);
    ca.issue("a");
    assert_ne!(shown(120), first);
}

#[test]
fn pem_files_may_be_indented_and_have_a_bom_and_crlf() {
    let ca = Ca::new();
    let files = ca.issue("a");
    for name in ["chain", "key"] {
        let text = fs::read_to_string(ca.folder.path().join(name)).unwrap();
        ca.write(name, &format!("\u{feff}{}", text.replace('\n', " \r\n  ")));
    }
    Certificates::new(Source::Ca(files), "a", at(START)).unwrap();
}

#[test]
fn unusable_files_are_named_with_the_cause() {
    let ca = Ca::new();
    let files = ca.issue("a");
    let assert_says = |host, words: &str| {
        let error = Certificates::new(Source::Ca(files.clone()), host, at(START)).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    };
    assert_says("b", "chain is not for b");
    ca.write("key", &pem("PRIVATE KEY", KeyPair::generate().unwrap().serialized_der()));
    assert_says("a", "key is not the key of");
    ca.write("key", "");
    assert_says("a", "key holds no unencrypted private key");
    ca.write("chain", "");
    assert_says("a", "chain holds no certificate");
}
