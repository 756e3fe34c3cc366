//! Replaces the state of a peer whose own is wrong, or is of another history.

use super::Play;
use crate::ids::MemberId;
use crate::peer::base::Base;
use crate::peer::context::Context;
use crate::peer::history::{Standing, Supplement};
use crate::peer::subscription::{Event, Subscription};
use crate::peer::types::{PeerError, PeerTask, Progress, Provenance};
use crate::refusal::Refusal;
use crate::text::InvalidValue;
use crate::wire::{Ledger, Mismatch, PeerMessage, Verdict};

impl Play {
    /// The relay doesn't have the turns that follow from its state.
    pub(in crate::peer) fn take_resync(&mut self, context: &mut Context) {
        if self.replacement.is_some() && self.subscription.on(Event::WentBack) {
            return self.load_replacement(context);
        }
        self.load_replacement(context);
        // Nothing shows where its turns part from the relay's, so the recording keeps only what is sure.
        if std::mem::take(&mut self.may_have_strayed)
            && let Some(ledger) = self.history.ledger_before(context.allegiance.floor)
        {
            self.take_back(context, ledger);
        }
        self.subscription.on(Event::ToldToResync);
    }

    /// A rebuild has not kept its newest turns. It goes back to the oldest that the relay has, and
    /// fetches a state only if that doesn't help.
    pub(in crate::peer) fn take_fork(
        &mut self,
        context: &mut Context,
        oldest_turn: u64,
        relay: &Ledger,
        rebuilt_by: Option<MemberId>,
    ) {
        if self.is_end_agreed() && relay.tenure.is_some() {
            return context.connection.end(PeerError::Refused(Refusal::MatchOver));
        }
        if self.subscription != Subscription::Subscribing || self.replacement.is_some() {
            return self.take_resync(context);
        }
        let own = self.turns().received();
        if own.tenure.is_none()
            && rebuilt_by.is_some_and(|id| own.roster.removal_of(id).is_some())
            && !self.seats().is_empty()
        {
            // The relay then goes on from this ledger, and ends the connection.
            return context.connection.send(&PeerMessage::Ledger(Box::new(own.clone())));
        }
        let floor = context.allegiance.floor;
        if !self.outbox.can_resume_from(relay, self.me) || (floor > 0 && own.turn <= floor) {
            return context.connection.end(PeerError::Rewound);
        }
        // Less may do, and another relay wouldn't announce its anchor again.
        let oldest_turn = oldest_turn.max(floor);
        let proof = self.history.turns_that_prove_base().filter(|&turns| turns < own.turn);
        let Some(ledger) = self.history.ledger_before(oldest_turn.max(proof.unwrap_or(0))) else {
            return self.take_resync(context);
        };
        self.take_back(context, ledger);
        self.subscription.on(Event::WentBack);
    }

    /// Forgets the turns from this ledger on, and undoes those that have run.
    fn take_back(&mut self, context: &mut Context, ledger: Ledger) {
        if ledger.turn < self.turns().executed().turn {
            let tick = self.go_back(0);
            debug_assert!(tick <= ledger.tick);
            context.tasks.push_back(self.history.base().task(Provenance::Own, Vec::new()));
        }
        self.first_live_tick = self.first_live_tick.min(ledger.tick);
        self.history.cut_off(ledger);
    }

    /// Says whether this is news to it.
    pub(in crate::peer) fn lose_vote(&mut self, mismatch: Mismatch) -> bool {
        let is_news = self.replacement.is_none() && self.subscription.on(Event::LostVote(mismatch));
        self.is_end_agreed &= !is_news;
        self.may_repair_again |= is_news;
        is_news
    }

    pub(in crate::peer) fn note_rerun_asked(&mut self) {
        self.is_end_agreed = false;
    }

    /// Has the ticks after a lost vote run again: from the simulation's own state of this tick if
    /// it says so, and else from the base.
    pub(in crate::peer) fn repair_from(&mut self, context: &mut Context, own: Option<u64>) -> bool {
        let Subscription::Repairing(mismatch) = self.subscription else { return false };
        // In such a tie, it has just run them again.
        if mismatch.verdict == Verdict::Undecided {
            self.end_repair(context, false);
            return false;
        }
        let is_own = Some(self.go_back(own.unwrap_or(0))) == own;
        if !is_own {
            context.tasks.push_back(self.history.base().task(Provenance::Own, Vec::new()));
        }
        is_own
    }

    /// Goes on from another peer's state.
    pub(in crate::peer) fn take_state(
        &mut self,
        context: &mut Context,
        base: Base,
        standing: Standing,
    ) {
        if !self.outbox.can_resume_from(&base.ledger, self.me) {
            return context.connection.end(PeerError::Rewound);
        }
        self.replace(context, base, standing);
    }

    /// Takes the turns that it lacks, which lead to this ledger.
    pub(in crate::peer) fn take_supplement(
        &mut self,
        context: &mut Context,
        supplement: &Supplement,
        goal: &Ledger,
    ) -> Result<(), InvalidValue> {
        if !self.outbox.can_resume_from(goal, self.me) {
            context.connection.end(PeerError::Rewound);
            return Ok(());
        }
        match supplement.base.clone() {
            Some(base) => self.replace(context, base, Standing::Own),
            None => drop(self.subscription.on(Event::StateLoaded)),
        }
        if self.replacement.is_none() {
            self.append(supplement)?;
        }
        Ok(())
    }

    pub(in crate::peer) fn append(&mut self, supplement: &Supplement) -> Result<(), InvalidValue> {
        for (turn, tag) in supplement.turns() {
            self.history.receive(turn.to_vec(), tag)?;
        }
        self.first_live_tick = self.turns().received().tick;
        Ok(())
    }

    fn replace(&mut self, context: &mut Context, base: Base, standing: Standing) {
        let is_outvoted = matches!(self.subscription, Subscription::Outvoted { .. });
        let lacks_turns = base.ledger.turn > self.turns().received().turn;
        self.replacement = Some(Box::new((base, standing)));
        self.subscription.on(Event::StateLoaded);
        if !(is_outvoted && lacks_turns) {
            self.load_replacement(context);
        }
    }

    pub(super) fn load_replacement(&mut self, context: &mut Context) {
        let Some(replacement) = self.replacement.take() else { return };
        let (base, standing) = *replacement;
        let inputs = self.history.inputs_up_to(&base.ledger);
        context.tasks.push_back(base.task(Provenance::Foreign, inputs));
        self.history.replace(base, standing);
        self.is_known_wrong = false;
        self.forget_progress();
        self.first_live_tick = 0;
        self.note_commands_run(context);
    }

    fn go_back(&mut self, tick: u64) -> u64 {
        self.first_live_tick = self.first_live_tick.max(self.turns().next_tick());
        self.forget_progress();
        self.history.go_back(tick)
    }

    /// Until the simulation has loaded a state, nothing is to be said of it.
    fn forget_progress(&mut self) {
        self.progress = Progress { tick_cost: self.progress.tick_cost, ..Progress::default() };
        self.is_end_agreed = false;
        self.ending = None;
    }

    pub(super) fn review_repair(&mut self, context: &mut Context) {
        let Subscription::Repairing(mismatch) = self.subscription else { return };
        let Progress { tick, hash, finished, .. } = self.progress;
        if finished || tick >= mismatch.checkpoint {
            let is_repaired = hash.to_le_bytes() == mismatch.hash;
            // It may have gone wrong a second time, and there is no second witness to take a state from.
            if !is_repaired
                && matches!(mismatch.verdict, Verdict::Repeated | Verdict::Referee)
                && std::mem::take(&mut self.may_repair_again)
            {
                self.go_back(0);
                return context
                    .tasks
                    .push_back(self.history.base().task(Provenance::Own, Vec::new()));
            }
            self.end_repair(context, is_repaired);
        } else if self.turns().ticks_ready() == 0 {
            // Its wrong state had ended the match sooner. The next vote tells.
            self.end_repair(context, true);
        }
    }

    fn end_repair(&mut self, context: &mut Context, is_repaired: bool) {
        self.is_known_wrong = !is_repaired;
        self.subscription.on(if is_repaired { Event::Repaired } else { Event::NotRepaired });
        context.tasks.push_back(PeerTask::SendHashLog { is_repaired });
    }
}
