//! A running match: takes the peers' frames, and drives presence, votes and sealing.

use std::time::Duration;

use super::context::Context;
use super::member::{Attendance, Event, Member};
use super::pauses::Pauses;
use super::sealer::{Hold, Sealer};
use super::seating::Seating;
use super::status::{self, Standing, StatusTimer};
use super::steward::{self, Inheritance, Steward};
use super::trust::Trust;
use super::{feeding, policy, presence};
use crate::ids::MemberId;
use crate::invariant::Violation;
use crate::refusal::Refusal;
use crate::seat::SeatSet;
use crate::wire::{
    Input, PeerFrame, RelayFrame, RelayMessage, Removal, Report, Succession, checkpoint_of,
};

/// Peers are told whom a strict turn waits for once it is this overdue.
const OVERDUE: Duration = Duration::from_millis(150);
/// A state transfer is worth it to a peer that is far behind if its donors are at most this far.
const MAX_DONOR_LAG: Duration = Duration::from_secs(5);

/// How many turns a host that leaves seals at once, for its last commands.
const LAST_TURNS: u32 = 8;
/// A fork's end is for good, so its players get this long to find the match itself, or to vote.
const END_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Play {
    pub(super) sealer: Sealer,
    pub(super) pauses: Pauses,
    pub(super) steward: Steward,
    trust: Trust,
    status: StatusTimer,
    /// Whom the peers have been told that the next turn waits for.
    waiting_for: SeatSet,
    /// Of a fork, or of the referee.
    finished_at: Option<Duration>,
}

impl Play {
    pub(super) fn new(
        context: &Context,
        mut sealer: Sealer,
        seating: &mut Seating,
        inherited: Option<Inheritance>,
    ) -> Self {
        let (members, roster) = seating.members_mut();
        for member in members {
            member.on(Event::Awaited(policy::may_be_awaited(member, roster, sealer.ledger())));
        }
        Self {
            steward: Steward::new(context, &mut sealer, inherited),
            sealer,
            pauses: Pauses::default(),
            trust: Trust::default(),
            status: StatusTimer::new(context.now),
            waiting_for: SeatSet::EMPTY,
            finished_at: None,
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
        match (frame, member.subscription_mut()) {
            (PeerFrame::Disputed { dispute, is_copy }, _) => {
                member.is_copy = is_copy;
                self.trust.take_dispute(context, seating, self.sealer.ledger(), dispute)?;
            }
            (PeerFrame::Subscribe { turn, chain }, None) => {
                let is_new_state = !member.has_state();
                feeding::subscribe(now, member, &self.sealer, turn, &chain);
                if member.is_subscribed() {
                    member.asking_since = None;
                    self.trust.note_subscribed(
                        context,
                        seating,
                        self.sealer.ledger(),
                        id,
                        is_new_state,
                    );
                }
            }
            // Any other frame is then from before a resync, or from a history that wasn't kept.
            (PeerFrame::Subscribe { .. }, Some(_)) | (_, None) => {}
            (PeerFrame::Input(input), _) => self.take_input(now, seating, id, input)?,
            (PeerFrame::InputsDone { turn }, Some((subscription, _))) => {
                subscription.inputs_done = Some(turn.min(self.sealer.ledger().turn));
            }
            (PeerFrame::Ending(ending), Some(_)) => member.progress.ending = Some(ending),
            (PeerFrame::Report(report), _) => self.take_report(context, seating, id, report),
            (PeerFrame::Rerun { checkpoint, hash }, _) => {
                self.trust.take_rerun(id, checkpoint, hash)
            }
            (PeerFrame::Witnessed { anchor, seal }, _) => {
                self.trust.take_witnessed(context, &mut self.sealer, anchor, seal);
            }
            // A peer that comes back from a fork goes back to its anchor, so a fork has none.
            (PeerFrame::Propose { .. }, _) if self.steward.is_fork() => {}
            (PeerFrame::Propose { tick, anchor }, _) => {
                self.trust.take_proposal(seating, &mut self.sealer, id, (tick, anchor));
            }
        }
        Ok(())
    }

    /// Whether the room needn't advance for this frame before it does so anyway, for the next turn.
    pub(super) fn can_wait_for_turn(&self, frame: &PeerFrame) -> bool {
        let is_routine = match frame {
            PeerFrame::Input(_) => true,
            PeerFrame::Report(report) => !report.finished,
            _ => false,
        };
        is_routine && self.sealer.goes_by_the_clock()
    }

    /// Whether its referee has come to its end, or without one its players have agreed on that.
    pub(super) fn has_ended(&self) -> bool {
        self.status.has_ended()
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
        self.trust.advance(context, seating, self.sealer.ledger());
        self.steward.advance(context, seating, &mut self.sealer, self.status.has_ended());
        let mut wake = self.seal_due_turns(context, seating);
        let may_end =
            (!is_comparing || seating.referee().is_some()) && self.is_end_safe(context, seating);
        for member in seating.members.values_mut() {
            wake = wake.min(feeding::push_turns(now, member, &self.sealer));
        }
        let standing = Standing {
            may_end,
            is_comparing,
            is_disputed: self.trust.is_disputed(),
            stable_turns: self.stable_turns(now, seating),
            is_fork: self.steward.is_fork() && !has_referee_finished(seating),
        };
        self.status.advance(context, seating, &self.sealer, standing);
        wake
    }

    /// The end of a match with a charter is told only once no other relay could go on from before it,
    /// or as a fork's.
    fn is_end_safe(&mut self, context: &mut Context, seating: &mut Seating) -> bool {
        if !self.steward.is_chartered() || self.has_ended() {
            return true;
        }
        let now = context.now;
        let is_finished = |it: &&Member| it.is_present(now) && it.progress.finished;
        let end = match seating.referee() {
            Some(referee) => referee.progress.finished.then_some(referee.progress.tick),
            None => seating.players().filter(is_finished).map(|it| it.progress.tick).max(),
        };
        // A referee ends only one history, so players who withhold their word can't put that off for long.
        let needs_no_word =
            has_referee_finished(seating) || (end.is_some() && self.steward.is_fork());
        self.finished_at = needs_no_word.then(|| self.finished_at.unwrap_or(now));
        if self.finished_at.is_some_and(|since| now - since >= END_WAIT) {
            return true;
        }
        if self.steward.is_fork() {
            return false;
        }
        let Some(end) = end else { return false };
        match self.sealer.signing.turns_to_prove(end) {
            Some(turns) => self.steward.is_final(now, seating, turns),
            None => {
                self.sealer.signing.sign_next();
                self.sealer.seal_now(context, seating);
                false
            }
        }
    }

    fn stable_turns(&mut self, now: Duration, seating: &Seating) -> u64 {
        let received = status::turns_of_all(seating);
        if !self.steward.is_chartered() {
            return received;
        }
        self.sealer.signing.stable_turns(if self.steward.is_upheld(now, seating) {
            received
        } else {
            0
        })
    }

    /// The fallback to hand the match on to now, if the relay drains.
    pub(super) fn fallback(&self, context: &Context, seating: &Seating) -> Option<u64> {
        let is_over = seating.players().all(|it| it.progress.finished || !it.attends());
        steward::common_fallback(context.now, seating).filter(|_| context.is_draining && !is_over)
    }

    /// Whether the match has somewhere to go without this relay.
    pub(super) fn can_move(&self, seating: &Seating) -> bool {
        // One that is away may come back, and its own relay with it.
        let has_guest =
            seating.players().any(|it| !it.is_own() && it.attendance() != Attendance::Leaving);
        self.steward.is_chartered() && has_guest
    }

    /// Gives everyone the last turns and the last charter, in which the host has no vote, and sends
    /// them on.
    pub(super) fn hand_on(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        to: Option<u64>,
    ) {
        let own = seating.players().find(|it| it.is_own());
        // With no voter left, nobody could ever take the match over.
        if let Some(own) = own.filter(|own| self.steward.has_voter_beside(own.id())) {
            self.steward.strike(context, own);
        }
        if let Some(own) = own.filter(|it| it.attendance() == Attendance::Leaving) {
            let (id, seats) = (own.id(), own.seats);
            for _ in 0..LAST_TURNS {
                if seats.iter().any(|seat| self.sealer.has_inputs_of(seat)) {
                    self.sealer.seal_now(context, seating);
                }
            }
            seating.remove_for_good(context, id, Removal::Left);
        }
        if self.sealer.ledger().roster != *seating.roster() {
            self.sealer.seal_now(context, seating);
        }
        self.steward.tell(context, seating);
        for member in seating.members.values_mut() {
            feeding::send_last_turns(context, member, &self.sealer);
            member.send(context, &RelayMessage::Succession(Succession::Farewell { to }));
        }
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
        let is_donor = |other: &&Member| {
            other.id() != id
                && policy::may_donate_state(other, now)
                && !other.is_copy
                && self.sealer.lag_of(other) < MAX_DONOR_LAG
        };
        let donors = seating.players().filter(is_donor).count();
        let has_referee = seating.referee().map(|it| is_donor(&it));
        let Some(member) = seating.members.get_mut(&id) else { return };
        // A player takes no state that only one other has computed, while it can compute its own.
        let has_donor = has_referee.unwrap_or(donors > usize::from(member.is_player()));
        let delay = policy::delay_for(member, &ledger.room.options);
        let on_their_way =
            ledger.tempo.ticks_in(member.round_trip() + delay + self.sealer.turn_length());
        let progress = &mut member.progress;
        progress.at = now;
        progress.finished = report.finished;
        progress.hash = report.hash;
        progress.turns = report.turns.min(ledger.turn);
        progress.tick = report.tick.min(ledger.tick);
        progress.tick_cost_us = report.tick_cost_us;
        let behind = if report.finished { 0 } else { ledger.tick - progress.tick };
        progress.ticks_behind = behind.saturating_sub(on_their_way);

        // A slow download leaves a peer far behind at once, and another wouldn't help.
        let after_load = *progress.behind_after_load.get_or_insert(progress.ticks_behind);
        if has_donor
            && progress.ticks_behind > after_load + ledger.tempo.ticks_in(policy::MAX_CATCH_UP)
        {
            return member.order_resync(now, None);
        }
        if let Some(hash) = report.hash {
            let claim = (checkpoint_of(progress.tick), hash);
            self.trust.take_hash(context, seating, ledger, id, claim);
        }
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.sealer.check_invariants()?;
        self.trust.check_invariants()
    }
}

fn has_referee_finished(seating: &Seating) -> bool {
    seating.referee().is_some_and(|referee| referee.progress.finished)
}
