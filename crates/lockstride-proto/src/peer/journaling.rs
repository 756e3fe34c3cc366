//! What a session's journal asks of its peer.

use super::Peer;
use super::journal::{JournalCursor, JournalUpdate};
use super::membership::Membership;
use crate::wire::Blob;

impl Peer {
    /// Whether this process has had a welcome.
    pub fn was_let_in(&self) -> bool {
        self.entrance.was_let_in()
    }

    /// Whether it knows that the match has started.
    pub fn has_started(&self) -> bool {
        self.membership.as_ref().is_some_and(Membership::has_started)
    }

    /// The room's setup, once this peer holds it.
    pub fn setup(&self) -> Option<&Blob> {
        self.context.setup.held()
    }

    /// How many ticks the turns have that have come.
    pub fn newest_tick(&self) -> u64 {
        self.play().map_or(0, |play| play.turns().received().tick)
    }

    /// Whether a journal that has got so far holds a state that this peer has given up.
    pub fn is_journal_outdated(&self, cursor: JournalCursor) -> bool {
        self.play().is_some_and(|play| cursor.is_outdated(play.history()))
    }

    /// What a journal that has got so far lacks, if anything.
    pub fn journal_update(&mut self, cursor: &mut JournalCursor) -> Option<JournalUpdate> {
        let update = cursor.advance(
            self.play()?.history(),
            self.context.dispute.as_ref(),
            &self.context.allegiance,
        );
        self.context.allegiance.note_writing();
        update
    }

    /// Whether such a journal lacks something that the other players wait for.
    pub fn is_journal_urgent(&self, cursor: JournalCursor) -> bool {
        self.has_state() && cursor.lacks(&self.context.allegiance)
    }

    /// Says how many turns would outlast a crash; none if there is no journal. The other players
    /// keep their commands until then.
    pub fn note_journaled(&mut self, turns: Option<u64>) {
        self.context.journaled_turns = turns;
        self.context.allegiance.note_written();
    }

    /// Says whether a journal is yet to hold the match. The first turn waits a moment for that, so
    /// that no tick runs of a match that a power cut would lose whole.
    pub fn set_journal_due(&mut self, is_due: bool) {
        self.context.is_journal_due = is_due;
    }
}
