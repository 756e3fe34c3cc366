//! What is known of the latest connection that a client made.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Carrier;

/// A handle on a client's latest connection, which outlasts both.
#[derive(Clone, Debug, Default)]
pub struct Contact {
    latest: Arc<Mutex<Option<Made>>>,
    /// The clients of one session share it.
    local_ip: Arc<Mutex<Option<IpAddr>>>,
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
        *self.local_ip.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn share_local_ip(&mut self, other: &Self) {
        self.local_ip = other.local_ip.clone();
    }

    pub(super) fn latest(&self) -> Option<Made> {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn record(&self, made: Made, local_ip: Option<IpAddr>) {
        *self.latest.lock().unwrap_or_else(PoisonError::into_inner) = Some(made);
        *self.local_ip.lock().unwrap_or_else(PoisonError::into_inner) = local_ip;
    }
}
