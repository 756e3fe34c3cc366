//! Comparing hashes: the majority of the players' peers decides who is right. In a tie, each side
//! runs its ticks again, and one whose result doesn't repeat loses.

use std::collections::BTreeMap;
use std::time::Duration;

use super::member::{Member, Members};
use crate::seat::SeatSet;
use crate::wire::{MemberId, Verdict};

type Hash = [u8; 8];

/// More checkpoints than a spectator's longest delay spans at 20 Hz.
const MAX_DECISIONS: usize = 1024;
/// Hashes are chained, so a checkpoint that is given up is covered by the next.
const MAX_OPEN_POLLS: usize = 128;
/// How long a tie waits for the peers' second runs.
const RERUN_TIME: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Votes {
    polls: BTreeMap<u64, BTreeMap<MemberId, Hash>>,
    decisions: BTreeMap<u64, Decision>,
    tie: Option<Tie>,
}

/// The hash that is right at a checkpoint, who had it, and why.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    hash: Hash,
    pub(super) seats: SeatSet,
    pub(super) verdict: Verdict,
}

struct Tie {
    checkpoint: u64,
    ends_at: Duration,
    /// Whether each peer's result repeated, once it has said.
    answers: BTreeMap<MemberId, Option<bool>>,
}

/// What the referee has to say to one peer about a checkpoint.
pub(super) struct Finding {
    pub(super) member: MemberId,
    pub(super) checkpoint: u64,
    pub(super) standing: Standing,
}

pub(super) enum Standing {
    Right,
    Wrong(Decision),
    /// It is to run its ticks again.
    Tied,
}

impl Votes {
    /// Takes a hash. If its checkpoint is decided already, the finding comes at once.
    pub(super) fn vote(
        &mut self,
        member: MemberId,
        checkpoint: u64,
        hash: Hash,
    ) -> Option<Finding> {
        if let Some(decision) = self.decisions.get(&checkpoint) {
            return Some(decision.judge(member, checkpoint, hash));
        }
        let is_open = self.decisions.last_key_value().is_none_or(|(&last, _)| checkpoint > last)
            && self.tie.as_ref().is_none_or(|tie| checkpoint >= tie.checkpoint);
        if is_open {
            self.polls.entry(checkpoint).or_default().entry(member).or_insert(hash);
        }
        if self.polls.len() > MAX_OPEN_POLLS {
            // A tie that is being broken keeps its place.
            match self.tie {
                Some(_) => self.polls.pop_last(),
                None => self.polls.pop_first(),
            };
        }
        None
    }

    pub(super) fn note_rerun(&mut self, member: MemberId, checkpoint: u64, repeats: bool) {
        let tie = self.tie.as_mut().filter(|tie| tie.checkpoint == checkpoint);
        if let Some(answer) = tie.and_then(|tie| tie.answers.get_mut(&member)) {
            answer.get_or_insert(repeats);
        }
    }

    /// The request for a second run that this peer has yet to answer, if there is one.
    pub(super) fn unanswered(&self, member: MemberId) -> Option<Finding> {
        let tie = self.tie.as_ref().filter(|tie| tie.answers.get(&member) == Some(&None))?;
        Some(Finding { member, checkpoint: tie.checkpoint, standing: Standing::Tied })
    }

    /// Forgets the open votes of a peer whose state is no more.
    pub(super) fn withdraw(&mut self, member: MemberId) {
        for votes in self.polls.values_mut() {
            votes.remove(&member);
        }
    }

    /// Takes the oldest open checkpoint a step on, if the peers of the `voting` seats have said
    /// enough. Votes have no time-out, as that would let a quick liar outvote slow honest peers.
    pub(super) fn decide(
        &mut self,
        now: Duration,
        members: &Members,
        voting: SeatSet,
    ) -> Option<Vec<Finding>> {
        for votes in self.polls.values_mut().filter(|votes| votes.len() > members.len()) {
            votes.retain(|id, _| members.contains_key(id));
        }
        let (&checkpoint, votes) = self.polls.first_key_value()?;
        let voters = members.values().filter(|member| {
            member.seats.intersects(voting) && !member.reloading && !member.away && !member.leaving
        });
        let mut sides = BTreeMap::<Hash, Vec<&Member>>::new();
        let (mut outstanding, mut missed) = (0, 0);
        for voter in voters {
            match votes.get(&voter.id()) {
                Some(hash) => sides.entry(*hash).or_default().push(voter),
                // It passed the checkpoint while it had no connection, or loaded a later state.
                None if voter.progress.tick >= checkpoint => missed += 1,
                None => outstanding += usize::from(!voter.progress.finished),
            }
        }
        let support = sides.values().map(Vec::len);
        let (most, cast) = (support.clone().max().unwrap_or(0), support.sum::<usize>());
        if 2 * most <= cast + outstanding + missed {
            if outstanding > 0 {
                return None;
            }
            // The next checkpoint covers this one, unless the match ends here for someone.
            let ends_here =
                |one: &&Member| one.progress.finished && one.progress.tick <= checkpoint;
            if missed > 0 && !sides.values().flatten().any(ends_here) {
                return Some(self.close(checkpoint, None));
            }
        }
        sides.retain(|_, side| side.len() == most);

        let mut verdict = Verdict::Majority;
        if sides.len() > 1 {
            let Some(tie) = self.tie.as_ref().filter(|tie| tie.checkpoint == checkpoint) else {
                return Some(self.open_tie(now, checkpoint, sides.values().flatten().copied()));
            };
            verdict = tie.narrow(now, &mut sides)?;
        }
        let seats_of = |side: &[&Member]| side.iter().flat_map(|one| one.seats.iter()).collect();
        let decisions =
            sides.iter().map(|(&hash, side)| Decision { hash, seats: seats_of(side), verdict });
        let decision = decisions.min_by_key(|decision| decision.seats.first());
        Some(self.close(checkpoint, decision))
    }

    fn open_tie<'a>(
        &mut self,
        now: Duration,
        checkpoint: u64,
        tied: impl Iterator<Item = &'a Member>,
    ) -> Vec<Finding> {
        let answers = tied.map(|member| (member.id(), None)).collect();
        let tie = self.tie.insert(Tie { checkpoint, ends_at: now + RERUN_TIME, answers });
        let ask = |&member| Finding { member, checkpoint, standing: Standing::Tied };
        tie.answers.keys().map(ask).collect()
    }

    fn close(&mut self, checkpoint: u64, decision: Option<Decision>) -> Vec<Finding> {
        let votes = self.polls.remove(&checkpoint).unwrap_or_default();
        self.tie = None;
        let Some(decision) = decision else { return Vec::new() };
        self.decisions.insert(checkpoint, decision);
        if self.decisions.len() > MAX_DECISIONS {
            self.decisions.pop_first();
        }
        votes.into_iter().map(|(member, hash)| decision.judge(member, checkpoint, hash)).collect()
    }
}

impl Tie {
    /// Drops the sides that didn't repeat, unless none did. None while answers may still come.
    fn narrow(&self, now: Duration, sides: &mut BTreeMap<Hash, Vec<&Member>>) -> Option<Verdict> {
        let says = |side: &[&Member], answer| {
            side.iter().any(|member| self.answers.get(&member.id()) == Some(&answer))
        };
        if now < self.ends_at && sides.values().any(|side| says(side, None)) {
            return None;
        }
        let has_failed = |side: &[&Member]| says(side, Some(false)) && !says(side, Some(true));
        if !sides.values().all(|side| has_failed(side)) {
            sides.retain(|_, side| !has_failed(side));
        }
        Some(if sides.len() == 1 { Verdict::Repeated } else { Verdict::Undecided })
    }
}

impl Decision {
    fn judge(self, member: MemberId, checkpoint: u64, hash: Hash) -> Finding {
        let standing = if hash == self.hash { Standing::Right } else { Standing::Wrong(self) };
        Finding { member, checkpoint, standing }
    }
}
