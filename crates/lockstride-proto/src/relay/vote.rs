//! Voting on hashes: the majority of the players' peers decides who is right. In a tie, each side
//! runs its ticks again, and one whose result doesn't repeat loses.

use std::collections::BTreeMap;
use std::time::Duration;

use super::member::Member;
use super::policy;
use super::seating::Seating;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::seat::SeatSet;
use crate::state::State;
use crate::wire::Verdict;

type Hash = [u8; 8];
/// The voters, by the hash that they have.
type Sides<'a> = BTreeMap<Hash, Vec<&'a Member>>;

/// More checkpoints than a spectator's longest delay spans at 20 Hz.
const MAX_DECISIONS: usize = 1024;
/// Hashes are chained, so a checkpoint that is given up is covered by the next.
const MAX_OPEN_VOTES: usize = 128;
/// How long a tie waits for the peers' reruns.
const RERUN_TIME: Duration = Duration::from_secs(20);

/// Both by checkpoint. Votes are decided in order, so only the oldest open one can be tied.
#[derive(Default)]
pub(super) struct Votes {
    open: BTreeMap<u64, Vote>,
    decided: BTreeMap<u64, Decision>,
}

#[derive(Default)]
struct Vote {
    /// Everyone's, also of those whose hash is judged but doesn't count.
    hashes: BTreeMap<MemberId, Hash>,
    stage: Stage,
}

#[derive(Default)]
enum Stage {
    /// There is no time-out, as that would let a quick liar outvote slow honest peers.
    #[default]
    Counting,
    Tied(Tie),
    Decided(Decision),
    /// Too many voters have missed it. The next checkpoint covers it.
    Skipped,
}

struct Tie {
    ends_at: Duration,
    reruns: BTreeMap<MemberId, Rerun>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rerun {
    Asked,
    Repeated,
    Differed,
}

/// The hash that is right at a checkpoint, who had it, and why.
#[derive(Clone, Copy)]
pub(super) struct Decision {
    hash: Hash,
    pub(super) seats: SeatSet,
    pub(super) verdict: Verdict,
}

/// What a vote means for one peer.
pub(super) struct Outcome {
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

impl State for Stage {
    const MACHINE: &str = "vote";

    fn name(&self) -> &'static str {
        match self {
            Self::Counting => "Counting",
            Self::Tied(_) => "Tied",
            Self::Decided(_) => "Decided",
            Self::Skipped => "Skipped",
        }
    }
}

impl Votes {
    /// Takes a hash. If its checkpoint is decided already, the outcome comes at once.
    pub(super) fn cast(
        &mut self,
        member: MemberId,
        checkpoint: u64,
        hash: Hash,
    ) -> Option<Outcome> {
        if let Some(decision) = self.decided.get(&checkpoint) {
            return Some(decision.judge(member, checkpoint, hash));
        }
        let tied_at = self.tie().map(|(checkpoint, _)| checkpoint);
        if Some(checkpoint) > self.last_decided() && Some(checkpoint) >= tied_at {
            self.open.entry(checkpoint).or_default().hashes.entry(member).or_insert(hash);
        }
        if self.open.len() > MAX_OPEN_VOTES {
            // A tie that is being broken keeps its place.
            match tied_at {
                Some(_) => self.open.pop_last(),
                None => self.open.pop_first(),
            };
        }
        None
    }

    pub(super) fn note_rerun(&mut self, member: MemberId, checkpoint: u64, repeats: bool) {
        if let Some(Vote { stage: Stage::Tied(tie), .. }) = self.open.get_mut(&checkpoint)
            && let Some(rerun @ Rerun::Asked) = tie.reruns.get_mut(&member)
        {
            *rerun = if repeats { Rerun::Repeated } else { Rerun::Differed };
        }
    }

    /// The call for a rerun that this peer has yet to answer, if there is one.
    pub(super) fn unanswered(&self, member: MemberId) -> Option<Outcome> {
        let (checkpoint, tie) = self.tie()?;
        let is_asked = tie.reruns.get(&member) == Some(&Rerun::Asked);
        is_asked.then_some(Outcome { member, checkpoint, standing: Standing::Tied })
    }

    /// Forgets the open votes of a peer whose state is no more.
    pub(super) fn withdraw(&mut self, member: MemberId) {
        for vote in self.open.values_mut() {
            vote.hashes.remove(&member);
        }
    }

    /// Takes the oldest open vote a step on. None if it has to wait.
    pub(super) fn advance(&mut self, now: Duration, seating: &Seating) -> Option<Vec<Outcome>> {
        let members = &seating.members;
        for vote in self.open.values_mut().filter(|vote| vote.hashes.len() > members.len()) {
            vote.hashes.retain(|id, _| members.contains_key(id));
        }
        let mut oldest = self.open.first_entry()?;
        let checkpoint = *oldest.key();
        let vote = oldest.get_mut();
        let (next, cause) = vote.next_stage(now, checkpoint, seating)?;
        vote.stage.enter(next, cause);

        let mut outcomes = Vec::new();
        match &vote.stage {
            Stage::Counting => {}
            Stage::Tied(tie) => {
                for &member in tie.reruns.keys() {
                    outcomes.push(Outcome { member, checkpoint, standing: Standing::Tied });
                }
            }
            &Stage::Decided(decision) => {
                for (member, hash) in oldest.remove().hashes {
                    outcomes.push(decision.judge(member, checkpoint, hash));
                }
                self.decided.insert(checkpoint, decision);
                if self.decided.len() > MAX_DECISIONS {
                    self.decided.pop_first();
                }
            }
            Stage::Skipped => drop(oldest.remove()),
        }
        Some(outcomes)
    }

    fn tie(&self) -> Option<(u64, &Tie)> {
        match self.open.first_key_value()? {
            (&checkpoint, Vote { stage: Stage::Tied(tie), .. }) => Some((checkpoint, tie)),
            _ => None,
        }
    }

    fn last_decided(&self) -> Option<u64> {
        self.decided.last_key_value().map(|(&checkpoint, _)| checkpoint)
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        let (open, decided) = (self.open.len(), self.decided.len());
        invariant!(
            open <= MAX_OPEN_VOTES && decided <= MAX_DECISIONS,
            "a room keeps {open} open votes and {decided} decided ones"
        );
        invariant!(
            self.open.keys().next().is_none_or(|&oldest| Some(oldest) > self.last_decided()),
            "a vote is open before one that is decided"
        );
        let counting = self.open.values().filter(|it| matches!(it.stage, Stage::Counting)).count();
        invariant!(
            counting + usize::from(self.tie().is_some()) == open,
            "a vote has gone ahead of an older one"
        );
        Ok(())
    }
}

impl Vote {
    /// Every transition, with its cause. None while the voters have not said enough.
    fn next_stage(
        &self,
        now: Duration,
        checkpoint: u64,
        seating: &Seating,
    ) -> Option<(Stage, &'static str)> {
        let mut sides = Sides::new();
        let (mut cast, mut outstanding, mut missed) = (0, 0, 0);
        for voter in seating.members.values().filter(|it| policy::may_vote(it, seating.roster())) {
            if let Some(&hash) = self.hashes.get(&voter.id()) {
                sides.entry(hash).or_default().push(voter);
                cast += 1;
            } else if voter.progress.tick >= checkpoint {
                // It passed the checkpoint while it had no connection, or loaded a later state.
                missed += 1;
            } else if !voter.progress.finished {
                outstanding += 1;
            }
        }
        let largest = sides.values().map(Vec::len).max().unwrap_or(0);
        if 2 * largest <= cast + outstanding + missed {
            if outstanding > 0 {
                return None;
            }
            let is_last_for = |it: &&Member| it.progress.finished && it.progress.tick <= checkpoint;
            if missed > 0 && !sides.values().flatten().any(is_last_for) {
                return Some((Stage::Skipped, "voters have missed it, and there is no majority"));
            }
        }

        sides.retain(|_, side| side.len() == largest);
        let (verdict, cause) = match &self.stage {
            _ if sides.len() <= 1 => (Verdict::Majority, "one side is the largest"),
            Stage::Tied(tie) => (tie.narrow(now, &mut sides)?, "the reruns are over"),
            _ => {
                let reruns = sides.values().flatten().map(|it| (it.id(), Rerun::Asked)).collect();
                let tie = Tie { ends_at: now + RERUN_TIME, reruns };
                return Some((Stage::Tied(tie), "no side is the largest"));
            }
        };
        let decisions = sides.iter().map(|(&hash, side)| {
            let seats = side.iter().flat_map(|voter| voter.seats.iter()).collect();
            Decision { hash, seats, verdict }
        });
        Some(match decisions.min_by_key(|decision| decision.seats.first()) {
            Some(decision) => (Stage::Decided(decision), cause),
            None => (Stage::Skipped, "no voter is left"),
        })
    }
}

impl Tie {
    /// Drops the sides that didn't repeat, unless none did. None while answers may still come.
    fn narrow(&self, now: Duration, sides: &mut Sides<'_>) -> Option<Verdict> {
        let has = |side: &[&Member], rerun| {
            side.iter().any(|member| self.reruns.get(&member.id()) == Some(&rerun))
        };
        if now < self.ends_at && sides.values().any(|side| has(side, Rerun::Asked)) {
            return None;
        }
        let has_failed =
            |side: &[&Member]| has(side, Rerun::Differed) && !has(side, Rerun::Repeated);
        if !sides.values().all(|side| has_failed(side)) {
            sides.retain(|_, side| !has_failed(side));
        }
        Some(if sides.len() == 1 { Verdict::Repeated } else { Verdict::Undecided })
    }
}

impl Decision {
    fn judge(self, member: MemberId, checkpoint: u64, hash: Hash) -> Outcome {
        let standing = if hash == self.hash { Standing::Right } else { Standing::Wrong(self) };
        Outcome { member, checkpoint, standing }
    }
}
