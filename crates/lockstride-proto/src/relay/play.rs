//! A running match: takes the peers' frames, and drives presence, votes and sealing.

use std::time::Duration;

use super::context::Context;
use super::member::Event;
use super::pauses::Pauses;
use super::sealer::{Hold, Sealer};
use super::seating::Seating;
use super::status::StatusTimer;
use super::vote::{Decision, Outcome, Standing, Votes};
use super::{feeding, policy, presence};
use crate::ids::MemberId;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::refusal::Refusal;
use crate::seat::SeatSet;
use crate::wire::{Input, Mismatch, PeerFrame, RelayFrame, Removal, Report, checkpoint_of};

/// Peers are told whom a strict turn waits for once it is this overdue.
const OVERDUE: Duration = Duration::from_millis(150);
/// Further behind than this, a state transfer is quicker than running every tick.
const MAX_CATCH_UP: Duration = Duration::from_secs(45);
/// And is worth it if a donor is at most this far behind.
const MAX_DONOR_LAG: Duration = Duration::from_secs(5);
/// A peer may lose this many votes within the period, and is removed when it loses one more.
const MAX_LOST_VOTES: usize = 3;
const LOST_VOTES_PERIOD: Duration = Duration::from_secs(300);

pub(super) struct Play {
    pub(super) sealer: Sealer,
    pub(super) pauses: Pauses,
    votes: Votes,
    status: StatusTimer,
    /// Whom the peers have been told that the next turn waits for.
    waiting_for: SeatSet,
}

impl Play {
    pub(super) fn new(now: Duration, sealer: Sealer, seating: &mut Seating) -> Self {
        let (members, roster) = seating.members_mut();
        for member in members {
            member.on(Event::Awaited(policy::may_be_awaited(member, roster, sealer.ledger())));
        }
        Self {
            sealer,
            pauses: Pauses::default(),
            votes: Votes::default(),
            status: StatusTimer::new(now),
            waiting_for: SeatSet::EMPTY,
        }
    }

    pub(super) fn take_frame(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        id: MemberId,
        frame: PeerFrame,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let Some(member) = seating.members.get_mut(&id) else { return Ok(()) };
        let Some((subscription, _)) = member.subscription_mut() else {
            // Any other frame is from before a resync, or from a history that wasn't kept.
            if let PeerFrame::Subscribe { turn, chain } = frame {
                if !member.has_state() {
                    self.votes.withdraw(id);
                }
                feeding::subscribe(now, member, self.sealer.window(), turn, &chain);
                // The call for a rerun, or its answer, may have gone with the last connection.
                if let Some(outcome) = self.votes.unanswered(id) {
                    self.carry_out(context, seating, &outcome);
                }
            }
            return Ok(());
        };
        match frame {
            PeerFrame::Subscribe { .. } => {}
            PeerFrame::Input(input) => self.take_input(now, seating, id, input)?,
            PeerFrame::InputsDone { turn } => {
                subscription.inputs_done = Some(turn.min(self.sealer.ledger().turn));
            }
            PeerFrame::Report(report) => self.take_report(context, seating, id, report),
            PeerFrame::Rerun { checkpoint, repeats } => {
                self.votes.note_rerun(id, checkpoint, repeats)
            }
        }
        Ok(())
    }

    pub(super) fn take_input(
        &mut self,
        now: Duration,
        seating: &Seating,
        id: MemberId,
        input: Input,
    ) -> Result<(), Refusal> {
        let Some(sender) = seating.members.get(&id) else { return Ok(()) };
        self.sealer.take_input(now, seating, sender, input)
    }

    /// Does all that is due, and says when there is more.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        is_comparing: bool,
    ) -> Duration {
        let now = context.now;
        self.sealer.follow_roster(seating.roster());
        presence::review(context, seating, &self.sealer);
        self.pauses.advance(now, seating, &mut self.sealer);
        while let Some(outcomes) = self.votes.advance(now, seating) {
            for outcome in &outcomes {
                self.carry_out(context, seating, outcome);
            }
        }
        let mut wake = self.seal_due_turns(context, seating);
        for member in seating.members.values_mut() {
            wake = wake.min(feeding::push_turns(now, member, &self.sealer));
        }
        self.status.advance(now, seating, self.sealer.ledger(), is_comparing);
        wake
    }

    fn seal_due_turns(&mut self, context: &mut Context, seating: &mut Seating) -> Duration {
        loop {
            match self.sealer.try_seal(context, seating) {
                Ok(()) => self.waiting_for = SeatSet::EMPTY,
                Err(Hold::Until(due)) => return due,
                Err(Hold::Idle) => return Duration::MAX,
                Err(Hold::Inputs { missing, overdue }) => {
                    let room = &self.sealer.ledger().room;
                    if overdue >= room.options.drop_timeout() {
                        seating.drop_seats(context, missing, &room.name);
                        continue;
                    }
                    if overdue >= OVERDUE && self.waiting_for != missing {
                        self.waiting_for = missing;
                        seating.tell_subscribers(context.now, &RelayFrame::Waiting(missing));
                    }
                    return Duration::MAX;
                }
            }
        }
    }

    fn take_report(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        id: MemberId,
        report: Report,
    ) {
        let now = context.now;
        let ledger = self.sealer.ledger();
        let has_donor = seating.players().any(|other| {
            other.id() != id
                && policy::may_donate_state(other, now)
                && self.sealer.lag_of(other) < MAX_DONOR_LAG
        });
        let Some(member) = seating.members.get_mut(&id) else { return };
        let delay = policy::delay_for(member, &ledger.room.options);
        let on_their_way =
            ledger.tempo.ticks_in(member.round_trip() + delay + self.sealer.turn_length());
        let progress = &mut member.progress;
        progress.at = now;
        progress.finished = report.finished;
        progress.turns = report.turns.min(ledger.turn);
        progress.tick = report.tick.min(ledger.tick);
        progress.tick_cost_us = report.tick_cost_us;
        let behind = if report.finished { 0 } else { ledger.tick - progress.tick };
        progress.ticks_behind = behind.saturating_sub(on_their_way);

        // A slow download leaves a peer far behind at once, and another wouldn't help.
        let after_load = *progress.behind_after_load.get_or_insert(progress.ticks_behind);
        if has_donor && progress.ticks_behind > after_load + ledger.tempo.ticks_in(MAX_CATCH_UP) {
            return member.order_resync(now, None);
        }
        if let Some(hash) = report.hash
            && let Some(outcome) = self.votes.cast(id, checkpoint_of(progress.tick), hash)
        {
            self.carry_out(context, seating, &outcome);
        }
    }

    /// Does what a vote means for one peer.
    fn carry_out(&mut self, context: &mut Context, seating: &mut Seating, outcome: &Outcome) {
        let Outcome { member: id, checkpoint, .. } = *outcome;
        let Some(member) = seating.members.get_mut(&id) else { return };
        match outcome.standing {
            Standing::Right if member.has_state() => member.progress.agreed = Some(checkpoint),
            Standing::Tied if member.is_subscribed() => {
                let rerun = RelayFrame::Rerun { checkpoint, agreed: member.progress.agreed };
                member.push(context.now, &rerun, Urgency::Pressing);
            }
            Standing::Wrong(decision) if member.is_subscribed() => {
                self.resync_loser(context, seating, id, checkpoint, decision);
            }
            // A peer that is cut off now is asked, or found out, again when it is back.
            _ => {}
        }
    }

    fn resync_loser(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        id: MemberId,
        checkpoint: u64,
        decision: Decision,
    ) {
        let now = context.now;
        let room = &self.sealer.ledger().room;
        let Some(member) = seating.members.get_mut(&id) else { return };
        let seats = member.seats;
        context.metrics.desyncs += 1;
        context.log(&room.name, format!("seats {seats:?} diverged by tick {checkpoint}"));
        let desync = RelayFrame::Desync { tick: checkpoint, seats };
        member.push(now, &desync, Urgency::Pressing);

        let Decision { seats: kept, verdict, .. } = decision;
        let agreed = member.progress.agreed;
        member.order_resync(now, Some(Mismatch { checkpoint, agreed, kept, verdict }));
        member.reference_seats = policy::may_ask_comparison(member, &room.options).then_some(kept);
        self.votes.withdraw(id);

        member.lost_votes.retain(|&at| now - at < LOST_VOTES_PERIOD);
        member.lost_votes.push(now);
        if member.lost_votes.len() > MAX_LOST_VOTES {
            seating.remove_for_good(context, id, Removal::Diverged);
        }
        if !seats.is_empty() {
            seating.tell_subscribers(now, &desync);
        }
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.sealer.check_invariants()?;
        self.votes.check_invariants()
    }
}
