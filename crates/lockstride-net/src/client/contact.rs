//! What is known of the latest connection that a client made.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Carrier;

/// A handle on a client's latest connection, which outlasts both.
#[derive(Clone, Debug, Default)]
pub struct Contact {
    latest: Arc<Mutex<Option<Made>>>,
    /// The clients of one session share it.
    ends: Arc<Mutex<Ends>>,
}

/// The addresses of a connection, where they are known.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ends {
    pub(super) local: Option<IpAddr>,
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a browser has no routes"))]
    pub(super) remote: Option<IpAddr>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Made {
    pub(super) carrier: Carrier,
    pub(super) max_datagram_bytes: usize,
    /// Which of the URL's addresses it went to.
    pub(super) place: usize,
}

impl Contact {
    /// This machine's own address on that connection's route. A browser doesn't know it.
    pub fn local_ip(&self) -> Option<IpAddr> {
        self.ends().local
    }

    /// The same by today's route, as a QUIC connection outlasts a change of address.
    #[cfg(not(target_family = "wasm"))]
    pub fn current_local_ip(&self) -> Option<IpAddr> {
        let Ends { local, remote } = self.ends();
        remote.map_or(local, |ip| crate::reach::source_towards((ip, 9).into()))
    }

    fn ends(&self) -> Ends {
        *self.ends.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn share_local_ip(&mut self, other: &Self) {
        self.ends = other.ends.clone();
    }

    pub(super) fn latest(&self) -> Option<Made> {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn record(&self, made: Made, ends: Ends) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(made);
        *self.ends.lock().unwrap_or_else(PoisonError::into_inner) = ends;
    }
}
