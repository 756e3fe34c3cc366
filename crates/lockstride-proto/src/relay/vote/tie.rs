//! A tie: its peers run their ticks again from the last agreed state, and say what they get.
//! A peer that ends a match with no second witness does the same, as a tie with one side.

use std::collections::BTreeMap;
use std::time::Duration;

use super::ballot::{Ballot, Hash, Side, leader};
use crate::ids::MemberId;
use crate::relay::member::{Member, Members};
use crate::relay::policy;
use crate::wire::{Dispute, DisputeSide, Ledger};

/// How long a peer that is present may take for a rerun, beyond twice the time of its ticks.
const RERUN_TIME: Duration = Duration::from_secs(20);
/// No peer keeps the inputs of a longer time.
const LONGEST_RERUN: Duration = Duration::from_secs(15 * 60);

pub(super) struct Tie {
    pub(super) checkpoint: u64,
    reruns: BTreeMap<MemberId, Rerun>,
    began_at: Duration,
    reviewed_at: Duration,
}

#[derive(Clone, Copy)]
enum Rerun {
    /// Its time doesn't run while it is away: it is dropped instead, and asked again when it is back.
    Asked {
        time_left: Duration,
    },
    Gave(Hash),
    /// It no longer has a state to run from, or didn't answer in time.
    Failed,
}

/// What the reruns have shown.
pub(super) enum Finding {
    /// Two witnesses have this hash now.
    Agreed(Side),
    /// One side is left, or only its result has repeated.
    Unopposed(Side),
    /// Nothing tells the sides apart. The first is kept.
    Undecided(Side, Dispute),
    /// None of its peers is left, or a later checkpoint has a witness more.
    Nothing,
}

impl Tie {
    pub(super) fn new<'a>(
        now: Duration,
        checkpoint: u64,
        tied: impl Iterator<Item = &'a Member>,
        ledger: &Ledger,
    ) -> Self {
        let ask = |member: &Member| {
            let from = member.progress.agreed.unwrap_or(ledger.room.opening.tick);
            let span = ledger.tempo.duration_of(checkpoint.saturating_sub(from));
            (member.id(), Rerun::Asked { time_left: RERUN_TIME + 2 * span.min(LONGEST_RERUN) })
        };
        Self { checkpoint, reruns: tied.map(ask).collect(), began_at: now, reviewed_at: now }
    }

    pub(super) fn age(&self, now: Duration) -> Duration {
        now - self.began_at
    }

    pub(super) fn members(&self) -> impl Iterator<Item = MemberId> {
        self.reruns.keys().copied()
    }

    pub(super) fn awaits(&self, id: MemberId) -> bool {
        matches!(self.reruns.get(&id), Some(Rerun::Asked { .. }))
    }

    pub(super) fn take_answer(&mut self, id: MemberId, hash: Option<Hash>) {
        if self.awaits(id) {
            self.reruns.insert(id, hash.map_or(Rerun::Failed, Rerun::Gave));
        }
    }

    pub(super) fn withdraw(&mut self, id: MemberId) {
        self.reruns.remove(&id);
    }

    /// Whether every answer has come that can.
    pub(super) fn review(&mut self, now: Duration, members: &Members) -> bool {
        let elapsed = now - std::mem::replace(&mut self.reviewed_at, now);
        self.reruns.retain(|id, rerun| {
            let Rerun::Asked { time_left } = rerun else { return true };
            let Some(member) = members.get(id).filter(|it| policy::may_rerun(it, now)) else {
                return false;
            };
            if member.is_present(now) {
                *time_left = time_left.saturating_sub(elapsed);
            }
            if time_left.is_zero() {
                *rerun = Rerun::Failed;
            }
            true
        });
        !self.members().any(|id| self.awaits(id))
    }

    /// `is_there`: whether a peer can still stand up for its hash. One that can't may confirm
    /// another's, but overwrites nobody.
    pub(super) fn finding(&self, ballot: &Ballot, is_there: impl Fn(MemberId) -> bool) -> Finding {
        let second = |id, first| self.answer_of(id).unwrap_or(first);
        if let Some(side) = leader(&ballot.sides(|id, first| Some(second(id, first)))) {
            return Finding::Agreed(side.clone());
        }
        let mut amended = ballot.sides(|id, first| is_there(id).then(|| second(id, first)));
        if amended.len() <= 1 {
            return amended.pop().map_or(Finding::Nothing, Finding::Unopposed);
        }

        // A result that doesn't repeat is worth less than none, and that less than one that does.
        let worth = |side: &Side| {
            let repeats = |id: &MemberId| self.answer_of(*id).map(|hash| hash == side.hash);
            side.members.iter().filter_map(repeats).max().map_or(1, |it| if it { 2 } else { 0 })
        };
        let mut sides = ballot.sides(|id, first| is_there(id).then_some(first));
        sides.sort_by_key(|side| std::cmp::Reverse((side.witnesses(), worth(side))));
        let kept = sides[0].clone();
        let mut rivals = sides[1..].iter().filter(|side| side.witnesses() == kept.witnesses());
        if rivals.all(|rival| worth(rival) == 0 && worth(&kept) > 0) {
            return Finding::Unopposed(kept);
        }
        let describe = |side: &Side| DisputeSide { seats: side.seats, hash: Some(side.hash) };
        let sides = sides.iter().map(describe).collect();
        Finding::Undecided(kept, Dispute { tick: self.checkpoint, sides })
    }

    fn answer_of(&self, id: MemberId) -> Option<Hash> {
        match self.reruns.get(&id)? {
            Rerun::Gave(hash) => Some(*hash),
            Rerun::Asked { .. } | Rerun::Failed => None,
        }
    }
}
