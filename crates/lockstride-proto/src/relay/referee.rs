//! Comparing hashes: the majority of the players' peers decides who is right.

use std::collections::BTreeMap;

use super::member::{Member, Members};
use crate::seat::SeatSet;
use crate::wire::MemberId;

type Hash = [u8; 8];

/// More checkpoints than a spectator's longest delay spans at 20 Hz.
const MAX_VERDICTS: usize = 1024;
/// Hashes are chained, so a checkpoint that is given up is covered by the next.
const MAX_OPEN_POLLS: usize = 128;

#[derive(Default)]
pub(super) struct Referee {
    polls: BTreeMap<u64, BTreeMap<MemberId, Hash>>,
    verdicts: BTreeMap<u64, Hash>,
}

/// How one peer's hash at a checkpoint compared.
pub(super) struct Finding {
    pub(super) member: MemberId,
    pub(super) checkpoint: u64,
    pub(super) is_right: bool,
}

impl Referee {
    /// Takes a hash. If its checkpoint is decided already, the finding comes at once.
    pub(super) fn vote(
        &mut self,
        member: MemberId,
        checkpoint: u64,
        hash: Hash,
    ) -> Option<Finding> {
        if let Some(agreed) = self.verdicts.get(&checkpoint) {
            return Some(Finding { member, checkpoint, is_right: hash == *agreed });
        }
        if self.verdicts.last_key_value().is_none_or(|(&decided, _)| checkpoint > decided) {
            self.polls.entry(checkpoint).or_default().entry(member).or_insert(hash);
        }
        if self.polls.len() > MAX_OPEN_POLLS {
            self.polls.pop_first();
        }
        None
    }

    /// Forgets the open votes of a peer whose state is no more.
    pub(super) fn withdraw(&mut self, member: MemberId) {
        for votes in self.polls.values_mut() {
            votes.remove(&member);
        }
    }

    /// Decides the oldest open checkpoint, if the peers of the `voting` seats have said enough.
    /// There is no time-out, as that would let a quick liar outvote slow honest peers.
    pub(super) fn decide(&mut self, members: &Members, voting: SeatSet) -> Option<Vec<Finding>> {
        for votes in self.polls.values_mut().filter(|votes| votes.len() > members.len()) {
            votes.retain(|id, _| members.contains_key(id));
        }
        let poll = self.polls.first_entry()?;
        let checkpoint = *poll.key();
        let voters = members.values().filter(|member| {
            member.seats.intersects(voting) && !member.reloading && !member.away && !member.leaving
        });
        let (mut cast, mut outstanding) = (Vec::new(), 0);
        for voter in voters {
            match poll.get().get(&voter.id()) {
                Some(hash) => cast.push((voter, *hash)),
                None => outstanding += usize::from(is_yet_to_reach(voter, checkpoint)),
            }
        }
        // In a tie the lowest seat wins.
        cast.sort_by_key(|(voter, _)| std::cmp::Reverse(voter.seats.first()));
        let support = |hash: &Hash| cast.iter().filter(|(_, other)| other == hash).count();
        let leader = cast.iter().map(|&(_, hash)| hash).max_by_key(support);
        if outstanding > 0 && 2 * leader.as_ref().map_or(0, support) <= cast.len() + outstanding {
            return None;
        }
        let votes = poll.remove();
        let Some(agreed) = leader else { return Some(Vec::new()) };
        self.verdicts.insert(checkpoint, agreed);
        if self.verdicts.len() > MAX_VERDICTS {
            self.verdicts.pop_first();
        }
        let judge = |(member, hash)| Finding { member, checkpoint, is_right: hash == agreed };
        Some(votes.into_iter().map(judge).collect())
    }
}

fn is_yet_to_reach(member: &Member, checkpoint: u64) -> bool {
    !member.progress.finished && member.progress.tick < checkpoint
}
