//! Voting on hashes. A checkpoint is agreed once two peers have computed it independently, and no
//! other side has as many. What one peer alone says stays open, so that a player who comes back
//! can still confirm it or contradict it.

mod ballot;
mod tie;

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::member::Member;
use super::policy;
use super::seating::Seating;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::seat::{MAX_SEATS, SeatSet};
use crate::state::State;
use crate::wire::{Dispute, Ledger, Roster, Verdict};
use ballot::{Ballot, Hash, Side, leader};
use tie::{Finding, Tie};

/// More checkpoints than a spectator's longest delay spans at 20 Hz, and about as many as the
/// window of turns. Hashes are chained, so one that is given up is covered by the next.
const MAX_CHECKPOINTS: usize = 1024;
/// Only these hold spectators' hashes.
const MAX_DUE: usize = 128;
/// Peers wait 30 s beyond the drop time-out for word on the end.
const END_WITNESS_TIME: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct Votes {
    /// The checkpoints after the last agreed one.
    open: BTreeMap<u64, Ballot>,
    /// Those of them that have a new hash. They are counted in order.
    due: BTreeSet<u64>,
    stage: Stage,
    agreed: BTreeMap<u64, Decision>,
}

#[derive(Default)]
enum Stage {
    /// There is no time-out, as that would let a quick liar outvote slow honest peers.
    #[default]
    Counting,
    /// No other checkpoint is counted meanwhile.
    Tied(Tie),
}

/// The hash that is kept at a checkpoint, who had it, and why.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    pub(super) hash: Hash,
    pub(super) seats: SeatSet,
    pub(super) verdict: Verdict,
}

/// What a count has come to.
pub(super) enum Outcome {
    Peer { member: MemberId, checkpoint: u64, standing: Standing },
    Disputed(Dispute),
}

/// What a vote means for one peer.
pub(super) enum Standing {
    /// A second witness has its hash.
    Agreed,
    /// Nobody who is there has another, though one who is away may.
    Unopposed,
    Wrong(Decision),
    /// It is to run its ticks again.
    Tied,
}

/// What a count goes by.
#[derive(Clone, Copy)]
pub(super) struct Electorate<'a> {
    pub(super) now: Duration,
    pub(super) seating: &'a Seating,
    pub(super) ledger: &'a Ledger,
    pub(super) is_disputed: bool,
}

enum Count {
    /// Voters have yet to say enough.
    Waiting,
    Agreed(Side),
    Unopposed(Side),
    /// These are to run their ticks again.
    Tied(Vec<MemberId>),
    /// A later checkpoint covers it.
    Passed,
}

impl State for Stage {
    const MACHINE: &str = "vote";

    fn name(&self) -> &'static str {
        match self {
            Self::Counting => "Counting",
            Self::Tied(_) => "Tied",
        }
    }
}

impl Votes {
    /// Takes a hash. If its checkpoint is agreed already, the outcome comes at once.
    pub(super) fn cast(
        &mut self,
        member: &Member,
        roster: &Roster,
        checkpoint: u64,
        hash: Hash,
    ) -> Option<Outcome> {
        if let Some(decision) = self.agreed.get(&checkpoint) {
            return Some(decision.judge(member.id(), checkpoint, hash, Standing::Agreed));
        }
        if Some(checkpoint) <= self.last_agreed() {
            return None;
        }
        // A final hash comes again and again, and what it waits for may have changed.
        if self.open.entry(checkpoint).or_default().add(member, roster, hash)
            || member.progress.finished
        {
            self.due.insert(checkpoint);
        }
        let tied = self.tie().map(|tie| tie.checkpoint);
        let is_free = |checkpoint: &&u64| Some(**checkpoint) != tied;
        if self.due.len() > MAX_DUE
            && let Some(&oldest) = self.due.iter().find(is_free)
        {
            self.pass(oldest);
        }
        if self.open.len() > MAX_CHECKPOINTS
            && let Some(&oldest) = self.open.keys().find(is_free)
        {
            self.open.remove(&oldest);
            self.due.remove(&oldest);
        }
        None
    }

    pub(super) fn note_rerun(&mut self, member: MemberId, checkpoint: u64, hash: Option<Hash>) {
        if let Stage::Tied(tie) = &mut self.stage
            && tie.checkpoint == checkpoint
        {
            tie.take_answer(member, hash);
        }
    }

    /// The call for a rerun that this peer has yet to answer, if there is one.
    pub(super) fn unanswered(&self, member: MemberId) -> Option<Outcome> {
        let checkpoint = self.tie().filter(|tie| tie.awaits(member))?.checkpoint;
        Some(Outcome::Peer { member, checkpoint, standing: Standing::Tied })
    }

    /// Forgets the open votes of a peer whose state is no more.
    pub(super) fn withdraw(&mut self, member: MemberId) {
        for ballot in self.open.values_mut() {
            ballot.withdraw(member);
        }
        if let Stage::Tied(tie) = &mut self.stage {
            tie.withdraw(member);
        }
    }

    /// Takes the oldest vote that is due a step on. None if it has to wait.
    pub(super) fn advance(&mut self, electorate: Electorate<'_>) -> Option<Vec<Outcome>> {
        let Electorate { now, seating, ledger, .. } = electorate;
        let checkpoint = self.tie().map(|tie| tie.checkpoint).or(self.due.first().copied())?;
        for due in &self.due {
            let ballot = self.open.get_mut(due).expect("a vote that is due is open");
            if ballot.len() > seating.members.len() + usize::from(MAX_SEATS) {
                ballot.forget_spectators(|id| seating.members.contains_key(&id));
            }
        }
        let outcomes = match (electorate.count(checkpoint, &self.open[&checkpoint]), self.tie()) {
            (Count::Agreed(side), _) => self.agree(checkpoint, &side, Verdict::Majority),
            (_, Some(_)) => return self.break_tie(electorate),
            (Count::Waiting, None) => return None,
            (Count::Unopposed(side), None) => self.uphold(checkpoint, &side, Verdict::Majority),
            (Count::Tied(tied), None) => {
                let members = tied.iter().filter_map(|id| seating.members.get(id));
                let tie = Tie::new(now, checkpoint, members, ledger);
                let ask = |member| Outcome::Peer { member, checkpoint, standing: Standing::Tied };
                let outcomes = tie.members().map(ask).collect();
                self.stage.enter(Stage::Tied(tie), "no side has the most witnesses");
                outcomes
            }
            (Count::Passed, None) => {
                self.pass(checkpoint);
                Vec::new()
            }
        };
        Some(outcomes)
    }

    fn break_tie(&mut self, electorate: Electorate<'_>) -> Option<Vec<Outcome>> {
        let Electorate { now, seating, .. } = electorate;
        let members = &seating.members;
        let Stage::Tied(tie) = &mut self.stage else { return None };
        if !tie.review(now, members) {
            return None;
        }
        let checkpoint = tie.checkpoint;
        let ballot = self.open.get_mut(&checkpoint).expect("a tied vote is open");
        let is_there = |id| members.get(&id).is_some_and(|it| policy::may_rerun(it, now));
        let mut finding = tie.finding(ballot, is_there);
        if matches!(finding, Finding::Undecided(..)) {
            // A player whose hash came after the call has had no rerun. One more count gives it one.
            let is_late = |it: &Member| {
                ballot.has(it.id()) && is_there(it.id()) && tie.members().all(|id| id != it.id())
            };
            if seating.players().any(is_late) && tie.members().any(|id| !ballot.is_checked_by(id)) {
                ballot.note_checked(tie.members());
                self.stage.enter(Stage::Counting, "the reruns are over");
                return Some(Vec::new());
            }
            match electorate.await_witness(tie, ballot) {
                Some(Count::Waiting) => return None,
                Some(_) => finding = Finding::Nothing,
                None => {}
            }
        }
        ballot.note_checked(tie.members());
        let claims: Vec<_> = ballot.hashes().collect();
        self.stage.enter(Stage::Counting, "the reruns are over");

        let (kept, verdict, dispute) = match finding {
            Finding::Agreed(side) => return Some(self.agree(checkpoint, &side, Verdict::Repeated)),
            Finding::Unopposed(side) => (side, Verdict::Repeated, None),
            Finding::Undecided(side, dispute) => (side, Verdict::Undecided, Some(dispute)),
            Finding::Nothing => {
                self.pass(checkpoint);
                return Some(Vec::new());
            }
        };
        // Each of their later hashes would cost the others a rerun. Whoever comes back with such
        // a state is found out at its next checkpoint.
        for (id, hash) in claims {
            if hash != kept.hash && !is_there(id) {
                self.withdraw(id);
            }
        }
        let outcomes = self.uphold(checkpoint, &kept, verdict);
        Some(dispute.map(Outcome::Disputed).into_iter().chain(outcomes).collect())
    }

    /// Decides a checkpoint for good, and with it all before.
    fn agree(&mut self, checkpoint: u64, side: &Side, verdict: Verdict) -> Vec<Outcome> {
        let decision = Decision { hash: side.hash, seats: side.seats, verdict };
        let judge = |(id, hash)| decision.judge(id, checkpoint, hash, Standing::Agreed);
        let outcomes = self.open[&checkpoint].hashes().map(judge).collect();
        self.open = self.open.split_off(&(checkpoint + 1));
        self.due = self.due.split_off(&(checkpoint + 1));
        self.stage.enter(Stage::Counting, "another witness has come");
        self.agreed.insert(checkpoint, decision);
        if self.agreed.len() > MAX_CHECKPOINTS {
            self.agreed.pop_first();
        }
        outcomes
    }

    /// Keeps a side that has no second witness. The checkpoint stays open.
    fn uphold(&mut self, checkpoint: u64, side: &Side, verdict: Verdict) -> Vec<Outcome> {
        let decision = Decision { hash: side.hash, seats: side.seats, verdict };
        let judge = |(id, hash)| decision.judge(id, checkpoint, hash, Standing::Unopposed);
        let outcomes = self.open[&checkpoint].hashes().map(judge).collect();
        self.pass(checkpoint);
        outcomes
    }

    fn pass(&mut self, checkpoint: u64) {
        self.due.remove(&checkpoint);
        if let Some(ballot) = self.open.get_mut(&checkpoint) {
            ballot.forget_spectators(|_| false);
        }
    }

    fn tie(&self) -> Option<&Tie> {
        match &self.stage {
            Stage::Tied(tie) => Some(tie),
            Stage::Counting => None,
        }
    }

    fn last_agreed(&self) -> Option<u64> {
        self.agreed.last_key_value().map(|(&checkpoint, _)| checkpoint)
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        let (open, due, agreed) = (self.open.len(), self.due.len(), self.agreed.len());
        invariant!(
            open.max(agreed) <= MAX_CHECKPOINTS && due <= MAX_DUE,
            "a room keeps {open} open votes, {due} of them due, and {agreed} agreed ones"
        );
        invariant!(
            self.open.keys().next().is_none_or(|&oldest| Some(oldest) > self.last_agreed()),
            "a vote is open before one that is agreed"
        );
        invariant!(
            self.due.first().is_none_or(|oldest| self.open.contains_key(oldest))
                && self.tie().is_none_or(|tie| self.due.contains(&tie.checkpoint)),
            "a vote is counted that isn't open"
        );
        Ok(())
    }
}

impl Electorate<'_> {
    fn count(self, checkpoint: u64, ballot: &Ballot) -> Count {
        let Self { now, seating, ledger, .. } = self;
        let sides = ballot.sides(|_, hash| Some(hash));
        let Some(first) = sides.first() else { return self.count_without_players(checkpoint) };
        let is_unanimous = sides.len() == 1 && seating.players().all(|it| ballot.has(it.id()));
        if is_unanimous && !policy::may_lack_a_witness(seating.roster(), &ledger.room.options) {
            return Count::Agreed(first.clone());
        }

        let (outstanding, missed) = self.silent_voters(checkpoint, |id| ballot.has(id));
        let cast: usize = sides.iter().map(Side::witnesses).sum();
        let members = |side: &Side| {
            let found = side.members.iter().filter_map(|id| seating.members.get(id));
            found.filter(|it| policy::may_rerun(it, now)).collect::<Vec<_>>()
        };
        let ends_here = |it: &&Member| it.progress.finished && it.progress.tick <= checkpoint;
        let is_last = sides.iter().any(|side| members(side).iter().any(ends_here));
        if 2 * first.witnesses() <= cast + outstanding + missed {
            if outstanding > 0 {
                return Count::Waiting;
            }
            if missed > 0 && !is_last {
                return Count::Passed;
            }
        }
        if let Some(side) = leader(&sides) {
            return Count::Agreed(side.clone());
        }

        let largest = sides.iter().filter(|side| side.witnesses() == first.witnesses());
        let tied: Vec<&Member> = largest.flat_map(members).collect();
        let is_checked = || tied.iter().all(|member| ballot.is_checked_by(member.id()));
        match sides.len() {
            1 if seating.roster().has_one_peer() || (is_last && is_checked()) => {
                Count::Unopposed(first.clone())
            }
            1 if !is_last => Count::Passed,
            _ if !is_last && tied.iter().any(|it| policy::is_spared_ties(it, now)) => Count::Passed,
            _ => Count::Tied(tied.iter().map(|member| member.id()).collect()),
        }
    }

    /// A tie that nothing has decided waits a while for a player who could decide it, here or at a
    /// later checkpoint. None if it has to be ruled on.
    fn await_witness(self, tie: &Tie, ballot: &Ballot) -> Option<Count> {
        let Self { now, seating, is_disputed, .. } = self;
        let has_ended =
            tie.members().any(|id| seating.members.get(&id).is_some_and(|it| it.progress.finished));
        if is_disputed
            || tie.age(now) >= if has_ended { END_WITNESS_TIME } else { policy::WITNESS_TIME }
        {
            return None;
        }
        let others = || seating.players().filter(|it| !ballot.has(it.id()) && !it.is_copy);
        let is_beyond = |it: &Member| it.is_subscribed() && it.progress.tick > tie.checkpoint;
        if others().any(is_beyond) {
            return Some(Count::Passed);
        }
        (others().next().is_some() || seating.roster().has_lent_seats()).then_some(Count::Waiting)
    }

    /// Only spectators have got there.
    fn count_without_players(self, checkpoint: u64) -> Count {
        match self.silent_voters(checkpoint, |_| false) {
            (0, _) => Count::Passed,
            _ => Count::Waiting,
        }
    }

    /// How many voters have yet to reach the checkpoint, and how many have passed it without a
    /// word, as they had no connection or have loaded a later state.
    fn silent_voters(self, checkpoint: u64, has_cast: impl Fn(MemberId) -> bool) -> (usize, usize) {
        let (mut outstanding, mut missed) = (0, 0);
        for voter in self.seating.players() {
            if !policy::is_awaited_in_votes(voter, self.seating.roster()) || has_cast(voter.id()) {
                continue;
            }
            if voter.progress.tick >= checkpoint {
                missed += 1;
            } else if !voter.progress.finished {
                outstanding += 1;
            }
        }
        (outstanding, missed)
    }
}

impl Decision {
    fn judge(self, member: MemberId, checkpoint: u64, hash: Hash, if_right: Standing) -> Outcome {
        let standing = if hash == self.hash { if_right } else { Standing::Wrong(self) };
        Outcome::Peer { member, checkpoint, standing }
    }
}
