//! What is known of the latest connection that a client made.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use crate::Carrier;

/// A handle on a client's latest connection, which outlasts both.
#[derive(Clone, Debug, Default)]
pub struct Contact(Arc<Mutex<Option<Made>>>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Made {
    pub(super) carrier: Carrier,
    pub(super) max_datagram_bytes: usize,
    /// Which of the URL's addresses it went to.
    pub(super) place: usize,
    pub(super) local_ip: Option<IpAddr>,
}

impl Contact {
    /// This machine's own address on that connection's route. A browser doesn't know it.
    pub fn local_ip(&self) -> Option<IpAddr> {
        self.latest()?.local_ip
    }

    pub(super) fn latest(&self) -> Option<Made> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn record(&self, made: Made) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(made);
    }
}
