//! Whose state is right: carries out the votes or the referee's rulings, agrees on anchors, and keeps a match's dispute.

use super::context::Context;
use super::member::Member;
use super::policy;
use super::rulings::Rulings;
use super::sealer::Sealer;
use super::seating::Seating;
use super::vote::{Decision, Electorate, Outcome, Standing, Votes};
use crate::ids::MemberId;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::refusal::Refusal;
use crate::seat::SeatSet;
use crate::wire::{Anchor, Ledger, Mismatch, RelayFrame, Removal, SealedDispute, Statement};

#[derive(Default)]
pub(super) struct Trust {
    votes: Votes,
    /// They take the place of the votes once the room has a referee.
    rulings: Rulings,
    /// The first one. It stays for good.
    dispute: Option<SealedDispute>,
    /// Of the newest anchor that the peers have proposed and agreed on.
    anchor_turn: u64,
}

impl Trust {
    /// A peer has asked for the turns, with the state that it had or with another.
    pub(super) fn note_subscribed(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        ledger: &Ledger,
        id: MemberId,
        is_new_state: bool,
    ) {
        if is_new_state {
            self.votes.withdraw(id);
        }
        if let (Some(dispute), Some(member)) = (&self.dispute, seating.members.get_mut(&id)) {
            member.push(context.now, &RelayFrame::Disputed(dispute.clone()), Urgency::Pressing);
        }
        // The call for a rerun, or its answer, may have gone with the last connection.
        if let Some(outcome) = self.votes.unanswered(id).filter(|_| seating.referee().is_none()) {
            self.carry_out(context, seating, ledger, outcome);
        }
    }

    pub(super) fn take_hash(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        ledger: &Ledger,
        id: MemberId,
        (checkpoint, hash): (u64, [u8; 8]),
    ) {
        if seating.referee().is_some() {
            if let Some(member) = seating.members.get_mut(&id) {
                self.rulings.take(member, checkpoint, hash);
            }
        } else if let Some(member) = seating.members.get(&id)
            && let Some(outcome) = self.votes.cast(member, seating.roster(), checkpoint, hash)
        {
            self.carry_out(context, seating, ledger, outcome);
        }
    }

    pub(super) fn is_disputed(&self) -> bool {
        self.dispute.is_some()
    }

    pub(super) fn take_rerun(&mut self, id: MemberId, checkpoint: u64, hash: Option<[u8; 8]>) {
        self.votes.note_rerun(id, checkpoint, hash);
    }

    /// Announces an anchor once the referee has proposed it, or without one two witnesses and most of
    /// the voters. Only the newest can be, as a peer keeps one proposal at a time.
    pub(super) fn take_proposal(
        &mut self,
        seating: &mut Seating,
        sealer: &mut Sealer,
        id: MemberId,
        (tick, anchor): (u64, Anchor),
    ) {
        let ledger = sealer.ledger();
        let is_newest = ledger.room.anchor_period(tick) == ledger.room.anchor_period(ledger.tick)
            && (self.anchor_turn + 1..=ledger.turn).contains(&anchor.turn);
        let Some(member) = seating.members.get_mut(&id).filter(|_| is_newest) else { return };
        member.progress.proposal = Some(anchor);
        let is_witness = |it: &&Member| !it.is_copy && it.progress.proposal == Some(anchor);
        let witnesses = seating.players().filter(is_witness).count();
        let is_voter = |it: &&Member| policy::is_awaited_in_votes(it, seating.roster());
        let is_vouched_for = match seating.referee() {
            Some(referee) => referee.id() == id,
            None => witnesses >= 2 && 2 * witnesses > seating.players().filter(is_voter).count(),
        };
        if is_vouched_for {
            self.anchor_turn = anchor.turn;
            sealer.announce(anchor);
        }
    }

    /// Announces a state that an earlier relay has seen witnessed, unless there is a newer anchor.
    pub(super) fn take_witnessed(
        &mut self,
        context: &Context,
        sealer: &mut Sealer,
        anchor: Anchor,
        seal: [u8; 8],
    ) {
        let ledger = sealer.ledger();
        if sealer.rebuilt_by().is_some()
            && (self.anchor_turn + 1..=ledger.turn).contains(&anchor.turn)
            && context.secret.sealed_anchor(ledger.room.id, anchor, seal)
        {
            self.anchor_turn = anchor.turn;
            sealer.announce(anchor);
        }
    }

    /// Takes a dispute that a peer brings: from before a restart, or with a state taken on trust.
    pub(super) fn take_dispute(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        ledger: &Ledger,
        sealed: SealedDispute,
    ) -> Result<(), Refusal> {
        let SealedDispute { dispute, relay, signature } = &sealed;
        if !relay.has_signed(&Statement::Dispute(ledger.room.id, dispute).bytes(), *signature) {
            return Err(Refusal::Invalid("a dispute that its relay didn't sign".into()));
        }
        // Any other is of a fork that the peer has come back from, or made up.
        if *relay == context.signer.key() || ledger.carriers.contains(relay) {
            self.declare(context, seating, ledger, sealed);
        }
        Ok(())
    }

    /// Counts all that can be counted.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        ledger: &Ledger,
    ) {
        if seating.referee().is_some() {
            let mut outcomes = Vec::new();
            for member in seating.members.values_mut() {
                outcomes.extend(std::iter::from_fn(|| self.rulings.judge_next(member)));
            }
            for outcome in outcomes {
                self.carry_out(context, seating, ledger, outcome);
            }
            return;
        }
        let (now, is_disputed) = (context.now, self.dispute.is_some());
        while let Some(outcomes) =
            self.votes.advance(Electorate { now, seating, ledger, is_disputed })
        {
            for outcome in outcomes {
                self.carry_out(context, seating, ledger, outcome);
            }
        }
    }

    fn declare(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        ledger: &Ledger,
        sealed: SealedDispute,
    ) {
        if self.dispute.is_none() {
            context.metrics.disputes += 1;
            context.log(&ledger.room.name, format!("disputed at tick {}", sealed.dispute.tick));
            seating.tell_subscribers(context.now, &RelayFrame::Disputed(sealed.clone()));
            self.dispute = Some(sealed);
        }
    }

    fn carry_out(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        ledger: &Ledger,
        outcome: Outcome,
    ) {
        let (id, checkpoint, standing) = match outcome {
            Outcome::Peer { member, checkpoint, standing } => (member, checkpoint, standing),
            Outcome::Disputed(dispute) => {
                let sealed = dispute.signed_by(&context.signer, ledger.room.id);
                return self.declare(context, seating, ledger, sealed);
            }
        };
        let Some(member) = seating.members.get_mut(&id).filter(|it| it.has_state()) else { return };
        let progress = &mut member.progress;
        match standing {
            Standing::Agreed => {
                progress.agreed = progress.agreed.max(Some(checkpoint));
                progress.unopposed = progress.unopposed.max(Some(checkpoint));
                member.is_copy = false;
            }
            Standing::Unopposed => progress.unopposed = progress.unopposed.max(Some(checkpoint)),
            Standing::Tied => {
                progress.unopposed = progress.agreed;
                let rerun = RelayFrame::Rerun { checkpoint, agreed: progress.agreed };
                if member.is_subscribed() {
                    member.push(context.now, &rerun, Urgency::Pressing);
                }
            }
            Standing::Wrong(decision) => {
                // One that is cut off now is found out again when it is back.
                self.votes.withdraw(id);
                if member.is_subscribed() {
                    outvote(context, seating, ledger, id, (checkpoint, decision));
                }
            }
        }
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        self.votes.check_invariants()
    }
}

/// Has the loser of a vote repair itself, and tells everyone.
fn outvote(
    context: &mut Context,
    seating: &mut Seating,
    ledger: &Ledger,
    id: MemberId,
    (checkpoint, decision): (u64, Decision),
) {
    let now = context.now;
    let Some(member) = seating.members.get_mut(&id) else { return };
    let seats = member.seats;
    context.metrics.desyncs += 1;
    context.log(&ledger.room.name, format!("seats {seats:?} diverged by tick {checkpoint}"));
    let desync = RelayFrame::Desync { tick: checkpoint, seats };
    member.push(now, &desync, Urgency::Pressing);
    let Decision { hash, verdict, .. } = decision;
    // Its own rerun is on the right side, and may be all that is.
    let others: SeatSet = decision.seats.iter().filter(|&seat| !seats.contains(seat)).collect();
    let kept = if others.is_empty() { decision.seats } else { others };
    let agreed = member.progress.agreed;
    member.order_resync(now, Some(Mismatch { checkpoint, agreed, seats, kept, verdict, hash }));
    member.may_send_hash_log = policy::may_ask_comparison(member, &ledger.room.options);
    member.note_lost_vote(now, verdict);
    if policy::has_diverged_for_good(member, now) {
        seating.remove_for_good(context, id, Removal::Diverged);
    }
    if !seats.is_empty() {
        seating.tell_subscribers(now, &desync);
    }
}
