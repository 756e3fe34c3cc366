//! What a session's simulation asks of its peer: tasks, ticks and states.

use super::membership::Membership;
use super::play::Play;
use super::subscription::Subscription;
use super::types::{ComparisonId, Guess, Outlook, PeerEvent, PeerTask, Progress, TickInput};
use super::{Peer, forecast};
use crate::lane::Urgency;
use crate::wire::{PeerFrame, SignedResult, Tempo};

impl Peer {
    /// Takes the next thing that has happened.
    pub fn poll_event(&mut self) -> Option<PeerEvent> {
        self.context.events.pop_front()
    }

    /// What the simulation has to do before its next tick.
    pub fn next_task(&mut self) -> Option<PeerTask> {
        if self.awaits_first_welcome() {
            return None;
        }
        if let Some(task) = self.context.tasks.pop_front() {
            return Some(task);
        }
        let membership = self.membership.as_mut()?;
        while !membership.is_state_due() {
            if !membership.play_mut()?.skip_tick_after_end() {
                return None;
            }
        }
        Some(PeerTask::SaveState)
    }

    /// Whether the next task is [`PeerTask::SaveState`].
    pub fn is_state_due(&self) -> bool {
        self.context.tasks.is_empty()
            && self.membership.as_ref().is_some_and(Membership::is_state_due)
    }

    /// Answers [`PeerTask::SaveState`], with the state in parts.
    pub fn provide_state(&mut self, state: &[&[u8]]) {
        if let Some(membership) = &mut self.membership {
            membership.take_own_state(&mut self.context, state);
        }
    }

    /// Answers [`PeerTask::Rerun`] with the hash that the ticks gave; none if they couldn't be run.
    pub fn answer_rerun(&mut self, checkpoint: u64, hash: Option<u64>) {
        let hash = hash.map(u64::to_le_bytes);
        self.context.connection.push(&PeerFrame::Rerun { checkpoint, hash }, Urgency::Pressing);
    }

    /// Answers [`PeerTask::Repair`], with the tick of the newest right state that the simulation holds.
    /// True if it is to load that one. Otherwise the next task says what to do.
    pub fn repair_from(&mut self, tick: Option<u64>) -> bool {
        let play = self.membership.as_mut().and_then(Membership::play_mut);
        play.is_some_and(|play| play.repair_from(&mut self.context, tick))
    }

    /// Whether it is running ticks again after a lost vote. It needs no connection for that.
    pub fn is_repairing(&self) -> bool {
        self.play().is_some_and(|play| matches!(play.subscription(), Subscription::Repairing(_)))
    }

    /// Answers [`PeerTask::SendHashLog`], with up to [`crate::MAX_HASH_LOG_BYTES`].
    /// [`PeerTask::ReportDesync`] follows, unless this peer's part in the match ends first.
    pub fn send_hash_log(&mut self, hash_log: Vec<u8>) {
        if let Some(membership) = &mut self.membership {
            membership.send_hash_log(hash_log);
        }
    }

    /// Answers [`PeerTask::Compare`].
    pub fn provide_comparison(&mut self, id: ComparisonId, comparison: Vec<u8>) {
        if let Some(membership) = &mut self.membership {
            membership.offer_comparison(&mut self.context, id, comparison);
        }
    }

    /// How many ticks have come and have not been taken.
    pub fn ticks_ready(&self) -> u64 {
        self.play().filter(|_| !self.awaits_first_welcome()).map_or(0, Play::ticks_ready)
    }

    /// How many of those have had their time, as after going back, and are due at once.
    pub fn ticks_overdue(&self) -> u64 {
        self.play().map_or(0, Play::ticks_overdue).min(self.ticks_ready())
    }

    /// The tempo of the next tick if it has come, else of the last one.
    pub fn tempo(&self) -> Option<Tempo> {
        Some(self.play()?.turns().next_tempo())
    }

    /// Takes the next tick to run. [`Peer::note_progress`] must follow.
    pub fn take_tick(&mut self) -> Option<TickInput> {
        self.membership.as_mut()?.play_mut()?.take_tick(&mut self.context)
    }

    /// What it expects of a tick that has not been taken; none while it has no state to go on from.
    pub fn guess(&self, tick: u64) -> Option<Guess> {
        Some(self.play().filter(|play| !play.needs_state())?.guess(tick))
    }

    /// How far the relay has come; none while it has no state to go on from.
    pub fn outlook(&self) -> Option<Outlook> {
        let play = self.play().filter(|play| !play.needs_state())?;
        let round_trip = self.traffic().round_trip;
        let reach = self.context.connection.reach().unwrap_or(round_trip);
        Some(forecast::outlook(play.turns(), reach, round_trip, self.players()))
    }

    /// Says where the simulation stands, after each start, load and tick.
    pub fn note_progress(&mut self, progress: Progress) {
        if let Some(play) = self.membership.as_mut().and_then(Membership::play_mut) {
            play.note_progress(&mut self.context, progress);
        }
    }

    /// Says how the match has ended, before the [`Peer::note_progress`] of that state. `neutral` is the
    /// command that the game runs for a seat whose player goes.
    pub fn note_outcome(&mut self, outcome: &[u8], neutral: Option<&[u8]>) {
        if let Some(play) = self.membership.as_mut().and_then(Membership::play_mut) {
            play.note_outcome(outcome, neutral);
        }
    }

    /// The relay's signature on the end that this peer has come to.
    pub fn signed_result(&self) -> Option<&SignedResult> {
        self.play()?.signed_result()
    }

    /// No desync can come to light that states before this checkpoint would help to explain.
    pub fn settled_tick(&self) -> Option<u64> {
        self.play()?.news.status.settled_tick
    }
}
