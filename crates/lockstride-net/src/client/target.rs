//! What a client dials, for how long, and its words for a failure: the same on every platform.

use std::time::Duration;

use lockstride_proto::TransportError;

use crate::wire::Fault;
use crate::{Carrier, RelayUrl};

/// How long an attempt may take in all.
pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(5);

/// How long UDP may stay silent before WebSocket is used. It covers three first packets.
pub(crate) const UDP_PATIENCE: Duration = Duration::from_millis(1500);

pub(crate) const WRONG_KEY: &str = "its key is not the one in the invite; ask for a current one";

/// What one attempt connects to, and how.
pub(crate) struct Target {
    /// It has one address.
    pub(crate) url: RelayUrl,
    pub(crate) only: Option<Carrier>,
    /// What the last connection ran over.
    pub(crate) previous: Option<Carrier>,
}

impl Target {
    pub(crate) fn unreachable(&self, fault: &Fault) -> TransportError {
        let reason = format!("{}: {fault}", self.url.authority());
        match fault {
            Fault::NotARelay(_) => TransportError::permanent(reason),
            #[cfg(not(target_family = "wasm"))]
            Fault::Refused => TransportError::refused(reason),
            _ => TransportError::new(reason),
        }
    }

    pub(crate) fn untrusted(&self, why: &str) -> TransportError {
        let authority = self.url.authority();
        TransportError::permanent(format!("can't trust the relay at {authority}: {why}"))
    }
}

pub(crate) fn timed_out() -> Fault {
    Fault::Broken(format!("no answer in {} seconds", TIME_LIMIT.as_secs()))
}
