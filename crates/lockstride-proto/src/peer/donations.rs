//! A peer as a donor: the states, histories and comparisons that the relay has it keep for others.

use std::collections::BTreeMap;

use super::base::Base;
use super::connection::Connection;
use super::history::History;
use crate::invariant;
use crate::invariant::Violation;
use crate::state::State;
use crate::wire::{Blob, BlobId, OwnState, PeerMessage};

/// An honest relay has a peer keep at most four states and four comparisons.
const MAX_DONATIONS: usize = 12;

/// Each is here from the relay's asking for it until its release, or the connection's end.
#[derive(Default)]
pub(super) struct Donations(BTreeMap<BlobId, Donation>);

enum Donation {
    /// The state is to be saved just before this turn runs.
    StateDue(u64),
    /// The history is to be offered once it reaches this turn, for a receiver with this state.
    HistoryDue(u64, Option<OwnState>),
    /// The simulation is making it.
    ComparisonDue,
    /// The relay may read it.
    Offered(Blob),
}

impl State for Donation {
    const MACHINE: &str = "donation";

    fn name(&self) -> &'static str {
        match self {
            Self::StateDue(_) => "StateDue",
            Self::HistoryDue(..) => "HistoryDue",
            Self::ComparisonDue => "ComparisonDue",
            Self::Offered(_) => "Offered",
        }
    }
}

impl Donations {
    pub(super) fn want_state(&mut self, id: BlobId, turn: u64) {
        self.add(id, Donation::StateDue(turn));
    }

    pub(super) fn want_history(&mut self, id: BlobId, turn: u64, own: Option<OwnState>) {
        self.add(id, Donation::HistoryDue(turn, own));
    }

    /// Offers or declines each history that has got as far as it was wanted.
    pub(super) fn offer_histories(&mut self, history: &History, connection: &mut Connection) {
        self.0.retain(|&id, donation| {
            let Donation::HistoryDue(turn, own) = *donation else { return true };
            if history.turns().received().turn < turn {
                return true;
            }
            let Some(blob) = history.supplement_for(own) else {
                // Once its base is announced it will have one, so the relay is to ask again.
                if !history.awaits_announcement() {
                    connection.send(&PeerMessage::Decline(id));
                }
                return false;
            };
            connection.send(&PeerMessage::Offer(id, blob.info));
            donation.enter(Donation::Offered(blob), "its turns have come");
            true
        });
    }

    /// False if this peer won't make it.
    pub(super) fn want_comparison(&mut self, id: BlobId) -> bool {
        self.add(id, Donation::ComparisonDue)
    }

    fn add(&mut self, id: BlobId, donation: Donation) -> bool {
        let fits = self.0.len() < MAX_DONATIONS && !self.0.contains_key(&id);
        if fits {
            self.0.insert(id, donation);
        }
        fits
    }

    pub(super) fn is_state_due(&self, turn: u64) -> bool {
        self.0.values().any(|donation| matches!(donation, Donation::StateDue(due) if *due == turn))
    }

    /// Offers this state to all who wanted it before the ledger's next turn.
    pub(super) fn offer_state(
        &mut self,
        Base { ledger, blob, .. }: &Base,
        connection: &mut Connection,
    ) {
        for (&id, donation) in &mut self.0 {
            if matches!(donation, Donation::StateDue(turn) if *turn == ledger.turn) {
                connection.send(&PeerMessage::Offer(id, blob.info));
                donation.enter(Donation::Offered(blob.clone()), "the state is saved");
            }
        }
    }

    pub(super) fn offer_comparison(
        &mut self,
        id: BlobId,
        bytes: Vec<u8>,
        connection: &mut Connection,
    ) {
        if let Some(donation @ Donation::ComparisonDue) = self.0.get_mut(&id) {
            let blob = Blob::new(bytes);
            connection.send(&PeerMessage::Offer(id, blob.info));
            donation.enter(Donation::Offered(blob), "the comparison is made");
        }
    }

    pub(super) fn offered(&self, id: BlobId) -> Option<&Blob> {
        match self.0.get(&id)? {
            Donation::Offered(blob) => Some(blob),
            _ => None,
        }
    }

    pub(super) fn release(&mut self, id: BlobId) {
        self.0.remove(&id);
    }

    /// A peer that has to resync has no state worth passing on.
    pub(super) fn cancel_due_states(&mut self) {
        self.0.retain(|_, donation| !matches!(donation, Donation::StateDue(_)));
    }

    /// The relay has forgotten them, so no release would come.
    pub(super) fn connection_lost(&mut self) {
        self.0.clear();
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        invariant!(self.0.len() <= MAX_DONATIONS, "a peer keeps {} blobs for others", self.0.len());
        Ok(())
    }
}
