//! Signing the ledger now and then, so that another relay can take the match over from there.

use std::collections::VecDeque;
use std::time::Duration;

use super::context::Context;
use crate::keys::Signature;
use crate::wire::{Change, Ledger, Statement, Tenure};

/// A signature takes 65 bytes of every link, and a move may undo the turns since the last.
const INTERVAL: Duration = Duration::from_secs(2);
/// So that the turns since the last always fit in what a peer hands back.
const MAX_UNSIGNED_TURNS: u64 = 128;
const MAX_UNSIGNED_BYTES: usize = 32 * 1024;
const MAX_KEPT: usize = 16;

#[derive(Default)]
pub(super) struct Signing {
    new_tenure: Option<Tenure>,
    /// The last relay's, on the ledger that this one goes on from.
    inherited: Option<Signature>,
    due_at: Duration,
    unsigned_bytes: usize,
    /// The latest signed ledgers, by their turn and their tick.
    signed: VecDeque<(u64, u64)>,
    stable: u64,
}

impl Signing {
    /// Peers forget the turn that had this signature. Without it, they could prove only an older
    /// ledger to the relay after this one.
    pub(super) fn after(inherited: Option<Signature>) -> Self {
        Self { inherited, ..Self::default() }
    }

    pub(super) fn begin_tenure(&mut self, tenure: Tenure) {
        self.new_tenure = Some(tenure);
        // What was signed as a claim binds no voter.
        self.signed.clear();
    }

    pub(super) fn new_tenure(&self) -> Option<Tenure> {
        self.new_tenure
    }

    /// Adds what the turn after this ledger carries. The one after an anchor's announcement is
    /// signed, as peers wait for that before they forget the turns before the anchor.
    pub(super) fn add_changes(
        &mut self,
        context: &Context,
        ledger: &Ledger,
        has_anchor: bool,
        changes: &mut Vec<Change>,
    ) {
        if let Some(tenure) = self.new_tenure.take() {
            self.sign_next();
            changes.extend(self.inherited.take().map(Change::Signed));
            return changes.push(Change::Tenure(tenure));
        }
        let last = self.signed.back().map_or(0, |&(turn, _)| turn);
        let is_due = context.now >= self.due_at
            || ledger.turn - last >= MAX_UNSIGNED_TURNS
            || self.unsigned_bytes >= MAX_UNSIGNED_BYTES;
        if ledger.tenure.is_some() && is_due {
            changes.push(Change::Signed(context.signer.sign(&Statement::Ledger(ledger).bytes())));
            self.due_at = context.now + INTERVAL;
            self.unsigned_bytes = 0;
            self.signed.push_back((ledger.turn, ledger.tick));
            if self.signed.len() > MAX_KEPT {
                self.signed.pop_front();
            }
        }
        if has_anchor {
            self.sign_next();
        }
    }

    pub(super) fn sign_next(&mut self) {
        self.due_at = Duration::ZERO;
    }

    pub(super) fn note_turn(&mut self, bytes: usize) {
        self.unsigned_bytes = self.unsigned_bytes.saturating_add(bytes);
    }

    /// How many turns a peer needs to hold a signed ledger that has reached this tick, if there is one.
    pub(super) fn turns_to_prove(&self, tick: u64) -> Option<u64> {
        let signed = self.signed.iter().find(|&&(_, reached)| reached >= tick);
        signed.filter(|_| self.new_tenure.is_none()).map(|&(turn, _)| turn + 1)
    }

    /// How many turns no move can undo, now that every seat has so many.
    pub(super) fn stable_turns(&mut self, received: u64) -> u64 {
        let proven = self.signed.iter().map(|&(turn, _)| turn).filter(|&turn| turn < received);
        self.stable = proven.fold(self.stable, u64::max);
        self.stable
    }
}
