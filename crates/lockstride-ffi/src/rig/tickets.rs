//! Stands in for a game's backend, on a rig.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use lockstride::TicketFault;
use lockstride::net::{Ticket, TicketReader};

/// The tickets that have been issued, by their texts.
#[derive(Default)]
pub(super) struct Tickets(Mutex<BTreeMap<String, Ticket>>);

impl Tickets {
    pub(super) fn lock(&self) -> MutexGuard<'_, BTreeMap<String, Ticket>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl TicketReader for Tickets {
    fn read(&self, jwt: &str) -> Result<Ticket, TicketFault> {
        self.lock().get(jwt).cloned().ok_or(TicketFault::WronglySigned)
    }
}
