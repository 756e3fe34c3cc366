//! Ed25519 keys in PEM files, as OpenSSL writes them (RFC 8410).

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use ring::signature::Ed25519KeyPair;
use rustls_pki_types::pem::{Error, PemObject, SectionKind};

pub(super) type PublicKey = [u8; 32];

/// The DER before the key's 32 bytes: a SubjectPublicKeyInfo's, and that of PKCS #8 version 1.
const PUBLIC_PREFIX: &[u8] = b"\x30\x2a\x30\x05\x06\x03\x2b\x65\x70\x03\x21\x00";
const PRIVATE_PREFIX: &[u8] = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";

const MAX_FILE_BYTES: usize = 64 * 1024;
/// A wrong ticket is tried against every key.
const MAX_KEYS: usize = 16;

pub(super) fn public_text(key: &[u8]) -> String {
    armour("PUBLIC KEY", &[PUBLIC_PREFIX, key].concat())
}

pub(super) fn private_text(seed: &[u8; 32]) -> String {
    armour("PRIVATE KEY", &[PRIVATE_PREFIX, seed].concat())
}

/// At least one key.
pub(super) fn read_public(path: &Path) -> Result<Vec<PublicKey>> {
    let read = || {
        let mut keys = Vec::new();
        for (kind, der) in sections(path)? {
            let number = keys.len() + 1;
            match kind {
                SectionKind::PublicKey => {}
                SectionKind::PrivateKey => {
                    bail!("it holds a private key; `openssl pkey -pubout` gives the public one")
                }
                _ => bail!("its part {number} is not a PUBLIC KEY"),
            }
            let key = der.strip_prefix(PUBLIC_PREFIX).and_then(|key| key.try_into().ok());
            keys.push(key.with_context(|| format!("its key {number} is not an Ed25519 key"))?);
        }
        ensure!(!keys.is_empty(), "it has no BEGIN PUBLIC KEY line");
        ensure!(keys.len() <= MAX_KEYS, "it has more than {MAX_KEYS} keys");
        Ok(keys)
    };
    read().with_context(|| format!("can't use the ticket key {}", path.display()))
}

pub(super) fn read_private(path: &Path) -> Result<Ed25519KeyPair> {
    let read = || {
        let found = sections(path)?.into_iter().find(|(kind, _)| *kind == SectionKind::PrivateKey);
        let (_, der) = found.context("it holds no unencrypted PRIVATE KEY")?;
        Ed25519KeyPair::from_pkcs8_maybe_unchecked(&der)
            .map_err(|_| anyhow!("it is not an Ed25519 key"))
    };
    read().with_context(|| format!("can't sign with {}", path.display()))
}

/// Both kinds of key fit on one line.
fn armour(label: &str, der: &[u8]) -> String {
    format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
}

fn sections(path: &Path) -> Result<Vec<(SectionKind, Vec<u8>)>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= MAX_FILE_BYTES, "it is larger than {MAX_FILE_BYTES} bytes");
    // Files that were joined have byte order marks inside, and perhaps no line break between them.
    let text = encoding_rs::UTF_8.decode(&bytes).0.replace('\u{feff}', "");
    let text = text.replace("-----BEGIN", "\n-----BEGIN");
    let text = text.split(['\n', '\r']).map(str::trim).collect::<Vec<_>>().join("\n");
    let sections = PemObject::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>();
    // The library's own messages quote the file, which may be a secret.
    sections.map_err(|error| match error {
        Error::MissingSectionEnd { .. } => anyhow!("it is cut short: an END line is missing"),
        _ => anyhow!("its PEM is damaged"),
    })
}
