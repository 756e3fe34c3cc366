//! Whose state is right in a room with a referee: the referee's. Nobody votes. Each other peer's
//! hashes wait until the referee has come as far, however long that takes.

use std::collections::BTreeMap;

use super::member::Member;
use super::vote::{Decision, Outcome, Standing};
use crate::seat::SeatSet;
use crate::wire::Verdict;

type Hash = [u8; 8];

/// More checkpoints than a spectator's longest delay spans at 20 Hz.
const MAX_RULINGS: usize = 1024;
/// A peer's oldest wait, and its newest. Hashes are chained, so one that is given up is covered by the next.
const MAX_WAITING: usize = 64;

/// The referee's latest hashes.
#[derive(Default)]
pub(super) struct Rulings {
    hashes: BTreeMap<u64, Hash>,
    /// Whether the match ends at the newest.
    is_final: bool,
}

impl Rulings {
    /// Takes anyone's hash. The referee's own is right at once.
    pub(super) fn take(&mut self, member: &mut Member, checkpoint: u64, hash: Hash) {
        if member.is_referee() {
            self.hashes.insert(checkpoint, hash);
            self.is_final |= member.progress.finished;
            if self.hashes.len() > MAX_RULINGS {
                self.hashes.pop_first();
            }
        }
        let waiting = &mut member.progress.waiting;
        waiting.retain(|&(earlier, _)| earlier < checkpoint);
        waiting.truncate(MAX_WAITING - 1);
        waiting.push_back((checkpoint, hash));
    }

    /// Judges the oldest of a peer's hashes, if the referee has come so far.
    pub(super) fn judge_next(&self, member: &mut Member) -> Option<Outcome> {
        let (&newest, _) = self.hashes.last_key_value()?;
        loop {
            let is_due = |&mut (checkpoint, _): &mut _| checkpoint <= newest || self.is_final;
            let (claimed, hash) = member.progress.waiting.pop_front_if(is_due)?;
            // Whoever plays on beyond the end is wrong by then.
            let checkpoint = claimed.min(newest);
            let Some(&right) = self.hashes.get(&checkpoint) else { continue };
            let standing = if (claimed, hash) == (checkpoint, right) {
                Standing::Agreed
            } else {
                member.progress.waiting.clear();
                let (seats, verdict) = (SeatSet::EMPTY, Verdict::Referee);
                Standing::Wrong(Decision { hash: right, seats, verdict })
            };
            return Some(Outcome::Peer { member: member.id(), checkpoint, standing });
        }
    }
}
