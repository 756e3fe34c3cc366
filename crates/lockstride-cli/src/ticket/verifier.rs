//! Checks tickets against the keys in some files.

use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::jwt;
use super::pass::{Ticket, TicketFault};
use super::pem::{self, PublicKey};

pub(crate) struct Verifier {
    keys: Vec<PublicKey>,
}

impl Verifier {
    pub(crate) fn open(paths: &[PathBuf]) -> Result<Self> {
        let files = paths.iter().map(|path| pem::read_public(path));
        Ok(Self { keys: files.collect::<Result<Vec<_>>>()?.concat() })
    }

    pub(crate) fn read(&self, jwt: &str) -> Result<Ticket, TicketFault> {
        jwt::verify(jwt, &self.keys, now())
    }
}

/// In seconds since 1970.
#[expect(clippy::disallowed_methods, reason = "tickets expire in real time")]
pub(super) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs() as i64)
}
