//! A running match: takes the peers' input, and drives sealing, presence and the referee.

use std::time::Duration;

use super::bulletin::Bulletins;
use super::context::Context;
use super::member::Member;
use super::sealer::{Hold, Sealer};
use super::seating::Seating;
use super::vote::{Finding, Standing, Votes};
use super::window::Window;
use super::{feeding, presence};
use crate::lane::Urgency;
use crate::options::Pacing;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::wire::{
    Action, Bar, Feed, Input, Ledger, MemberId, Mismatch, Order, Report, checkpoint_of,
};

/// Peers are told whom a strict turn waits for once it is this overdue.
const OVERDUE: Duration = Duration::from_millis(150);
/// The most that evening out latency holds a command back.
const MAX_HOLD_BACK: Duration = Duration::from_millis(500);
/// Further behind than this, a snapshot is quicker than running every tick.
const MAX_CATCH_UP: Duration = Duration::from_secs(45);
/// A donor is at most this far behind.
const MAX_DONOR_LAG: Duration = Duration::from_secs(5);
/// A peer is repaired this often within the period, and dropped the next time.
const MAX_REPAIRS: usize = 3;
const REPAIR_PERIOD: Duration = Duration::from_secs(300);

pub(super) struct Play {
    sealer: Sealer,
    votes: Votes,
    bulletins: Bulletins,
    waiting_for: SeatSet,
}

impl Play {
    pub(super) fn start(context: &Context, ledger: Ledger, seating: &mut Seating) -> Self {
        let window = Window::new(&ledger, context.limits.turn_window_bytes);
        Self::new(context, Sealer::new(context, ledger, window, None), seating)
    }

    /// Goes on in a new epoch from what the peers handed back.
    pub(super) fn resume(
        context: &Context,
        ledger: Ledger,
        window: Window,
        seating: &mut Seating,
    ) -> Self {
        let epoch = Some(ledger.epoch.saturating_add(1));
        Self::new(context, Sealer::new(context, ledger, window, epoch), seating)
    }

    fn new(context: &Context, sealer: Sealer, seating: &mut Seating) -> Self {
        let is_strict = sealer.ledger.charter.options.pacing == Pacing::Strict;
        let playing = seating.roster.seats_with(SeatStatus::Playing);
        for member in seating.members.values_mut() {
            member.awaited = is_strict && member.seats.intersects(playing);
        }
        let bulletins = Bulletins::new(context.now);
        Self { sealer, votes: Votes::default(), bulletins, waiting_for: SeatSet::EMPTY }
    }

    pub(super) fn ledger(&self) -> &Ledger {
        &self.sealer.ledger
    }

    pub(super) fn set_paused(&mut self, by: Option<Seat>, now: Duration) {
        if self.sealer.is_paused() {
            // The time-out for a strict turn doesn't count the pause.
            self.sealer.since = now;
        }
        self.sealer.wanted.paused_by = by;
    }

    pub(super) fn set_speed(&mut self, percent: u32) {
        self.sealer.wanted.speed_percent = percent;
    }

    pub(super) fn take_input(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        id: MemberId,
        input: Input,
    ) -> Result<(), Refusal> {
        let now = context.now;
        let Some(member) = seating.members.get_mut(&id) else { return Ok(()) };
        match input {
            Input::Follow { turn, chain } if !member.follows() => {
                if member.reloading {
                    self.votes.withdraw(id);
                }
                feeding::start(now, member, &self.sealer.window, turn, &chain);
                // The request or its answer may have gone with the last connection.
                if let Some(finding) = self.votes.unanswered(id) {
                    self.enforce(context, seating, &finding);
                }
            }
            // The rest is from before a reload, or from a history that wasn't kept.
            _ if !member.follows() => {}
            Input::Follow { .. } => {}
            Input::Order(order) => self.take_order(now, seating, id, order)?,
            Input::Close { turn } => {
                if let Some(line) = &mut member.line {
                    line.closed = Some(turn.min(self.sealer.ledger.turn));
                }
            }
            Input::Rerun { checkpoint, repeats } => self.votes.note_rerun(id, checkpoint, repeats),
            Input::Report(report) => self.take_report(context, seating, id, report),
        }
        Ok(())
    }

    pub(super) fn take_order(
        &mut self,
        now: Duration,
        seating: &Seating,
        id: MemberId,
        mut order: Order,
    ) -> Result<(), Refusal> {
        let Sealer { ledger, queues, .. } = &mut self.sealer;
        let Some(member) = seating.members.get(&id) else { return Ok(()) };
        if let Action::Command(bytes) = &order.action
            && bytes.len() > ledger.charter.command_bytes as usize
        {
            return Err(Refusal::Invalid(format!("a command of {} bytes", bytes.len())));
        }
        let mut from = now;
        if ledger.charter.options.even_latency && ledger.charter.options.pacing == Pacing::Realtime
        {
            let active = seating.players().filter(|player| player.is_active(now));
            let worst = active.map(Member::round_trip).max().unwrap_or_default();
            from += worst.saturating_sub(member.round_trip()).min(MAX_HOLD_BACK);
        }
        order.turn = order.turn.min(ledger.turn + 1);
        queues.follow_roster(&seating.roster, ledger);
        queues.add(member.holder, order, from)
    }

    /// Does all that is due, and says when there is more.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        is_explaining: bool,
    ) -> Duration {
        let now = context.now;
        presence::review(context, seating, &mut self.sealer);
        let roster = &seating.roster;
        let voting = roster.seats_where(|record| presence::has_joined(record.info.status));
        while let Some(findings) = self.votes.decide(now, &seating.members, voting) {
            findings.into_iter().for_each(|finding| self.enforce(context, seating, &finding));
        }
        let seal_at = self.seal_due_turns(context, seating);
        let feeds =
            seating.members.values_mut().map(|member| feeding::feed(now, member, &self.sealer));
        let wake = feeds.fold(seal_at, Duration::min);
        self.bulletins.advance(now, seating, &self.sealer, is_explaining);
        wake
    }

    fn seal_due_turns(&mut self, context: &mut Context, seating: &mut Seating) -> Duration {
        let now = context.now;
        loop {
            match self.sealer.try_seal(context, seating) {
                Ok(()) => self.waiting_for = SeatSet::EMPTY,
                Err(Hold::Until(due)) => return due,
                Err(Hold::Idle) => return Duration::MAX,
                Err(Hold::Orders(missing)) => {
                    let waited = (now - self.sealer.since).saturating_sub(self.sealer.length);
                    if waited >= self.ledger().charter.options.drop_timeout() {
                        presence::drop_seats(context, seating, missing, self.ledger());
                        continue;
                    }
                    if waited >= OVERDUE && self.waiting_for != missing {
                        self.waiting_for = missing;
                        tell_followers(now, seating, &Feed::Waiting(missing));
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
        let ledger = &self.sealer.ledger;
        let has_donor = seating.players().any(|other| {
            other.id() != id && other.is_active(now) && self.sealer.lag_of(other) < MAX_DONOR_LAG
        });
        let Some(member) = seating.members.get_mut(&id) else { return };
        let delay = feeding::delay_for(member, ledger);
        let excused = ledger.tempo.ticks_in(member.round_trip() + delay + self.sealer.length);
        let progress = &mut member.progress;
        (progress.at, progress.finished) = (now, report.finished);
        progress.turns = report.turns.min(ledger.turn);
        progress.tick = report.tick.min(ledger.tick);
        progress.tick_cost_us = report.tick_cost_us;
        let behind = if report.finished { 0 } else { ledger.tick - progress.tick };
        progress.ticks_behind = behind.saturating_sub(excused);

        // A slow download leaves a peer far behind at once, and another wouldn't help.
        let after_load = *progress.behind_after_load.get_or_insert(progress.ticks_behind);
        if has_donor && progress.ticks_behind > after_load + ledger.tempo.ticks_in(MAX_CATCH_UP) {
            return member.order_reload(now, None);
        }
        let checkpoint = checkpoint_of(progress.tick);
        if let Some(finding) = report.hash.and_then(|hash| self.votes.vote(id, checkpoint, hash)) {
            self.enforce(context, seating, &finding);
        }
    }

    fn enforce(&mut self, context: &mut Context, seating: &mut Seating, finding: &Finding) {
        let now = context.now;
        let member = seating.members.get_mut(&finding.member);
        let Some(member) = member.filter(|member| !member.reloading) else { return };
        let (checkpoint, agreed) = (finding.checkpoint, member.progress.agreed);
        let decision = match finding.standing {
            Standing::Right => return member.progress.agreed = Some(checkpoint),
            Standing::Tied if member.follows() => {
                return member.feed(now, &Feed::Rerun { checkpoint, agreed }, Urgency::Pressing);
            }
            Standing::Tied => return,
            Standing::Wrong(decision) => decision,
        };
        // A peer that is away now is found out again when it is back.
        if !member.follows() {
            return;
        }
        context.metrics.desyncs += 1;
        let (seats, tick) = (member.seats, checkpoint);
        context
            .log(&self.ledger().charter.name, format!("seats {seats:?} diverged by tick {tick}"));
        let desync = Feed::Desync { tick, seats };
        member.strikes.retain(|&at| now - at < REPAIR_PERIOD);
        member.strikes.push(now);
        member.feed(now, &desync, Urgency::Pressing);
        let (kept, verdict) = (decision.seats, decision.verdict);
        member.order_reload(now, Some(Mismatch { checkpoint, agreed, kept, verdict }));
        // A spectator could name a tick that its delay still hides.
        let may_see = feeding::delay_for(member, self.ledger()).is_zero();
        member.witnesses = Some(kept).filter(|_| may_see);
        self.votes.withdraw(finding.member);
        if member.strikes.len() > MAX_REPAIRS {
            seating.remove(context, finding.member, Some(Bar::Diverged));
        }
        if !seats.is_empty() {
            tell_followers(now, seating, &desync);
        }
    }
}

fn tell_followers(now: Duration, seating: &mut Seating, feed: &Feed) {
    for member in seating.members.values_mut().filter(|member| member.follows()) {
        member.feed(now, feed, Urgency::Pressing);
    }
}
