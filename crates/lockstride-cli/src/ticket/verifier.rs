//! Checks tickets against the keys in some files, which may change while a relay runs.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use lockstride_proto::{Ticket, TicketFault, TicketReader};
use tracing::{info, warn};

use super::jwt;
use super::pem::{self, PublicKey};

pub(crate) struct Verifier {
    files: Vec<KeyFile>,
}

struct KeyFile {
    path: PathBuf,
    held: Mutex<Held>,
}

struct Held {
    /// From the last time that the file was sound.
    keys: Vec<PublicKey>,
    /// What has been logged as wrong with it since.
    fault: Option<String>,
}

impl Verifier {
    pub(crate) fn open(paths: &[PathBuf]) -> Result<Self> {
        let open = |path: &PathBuf| {
            let held = Held { keys: pem::read_public(path)?, fault: None };
            Ok(KeyFile { path: path.clone(), held: Mutex::new(held) })
        };
        Ok(Self { files: paths.iter().map(open).collect::<Result<_>>()? })
    }

    /// Reads the files again. No lock is held meanwhile, so a slow disk delays no ticket.
    pub(crate) fn reload(&self) {
        for file in &self.files {
            let read = pem::read_public(&file.path).map_err(|error| format!("{error:#}"));
            let mut held = file.held();
            match read {
                Ok(keys) if keys != held.keys || held.fault.is_some() => {
                    info!(keys = keys.len(), file = %file.path.display(), "read the ticket keys anew");
                    *held = Held { keys, fault: None };
                }
                Err(fault) if held.fault.as_ref() != Some(&fault) => {
                    warn!("{fault}; its last keys stay in use");
                    held.fault = Some(fault);
                }
                _ => {}
            }
        }
    }
}

impl TicketReader for Verifier {
    fn read(&self, jwt: &str) -> Result<Ticket, TicketFault> {
        let keys: Vec<_> = self.files.iter().flat_map(|file| file.held().keys.clone()).collect();
        jwt::verify(jwt, &keys, now())
    }
}

impl KeyFile {
    fn held(&self) -> MutexGuard<'_, Held> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// In seconds since 1970.
#[expect(clippy::disallowed_methods, reason = "tickets expire in real time")]
pub(super) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |time| time.as_secs() as i64)
}

#[cfg(test)]
mod tests {
    use ring::signature::{Ed25519KeyPair, KeyPair};
    use serde_json::json;

    use super::*;

    #[test]
    fn keys_rotate_and_a_bad_file_keeps_the_old_ones() {
        let pairs = [1, 2].map(|seed| Ed25519KeyPair::from_seed_unchecked(&[seed; 32]).unwrap());
        let [old, new] = pairs.each_ref().map(|pair| pem::public_text(pair.public_key().as_ref()));
        let claims = json!({ "sub": "ada", "room": "arena", "exp": 0 });
        let tickets = pairs.map(|pair| jwt::sign(&claims, &pair).unwrap());
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &old).unwrap();
        let verifier = Verifier::open(&[file.path().into()]).unwrap();
        let passing = || {
            verifier.reload();
            tickets.each_ref().map(|ticket| verifier.read(ticket).is_ok())
        };

        for (text, expected) in [
            (old.clone(), [true, false]),
            (format!("{old}{new}"), [true, true]),
            (format!("{old}{}", &new[..40]), [true, true]),
            (new, [false, true]),
            (String::new(), [false, true]),
        ] {
            std::fs::write(&file, &text).unwrap();
            assert_eq!(passing(), expected, "{text}");
        }
        file.close().unwrap();
        assert_eq!(passing(), [false, true]);
    }
}
