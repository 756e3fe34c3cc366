//! Checks that a match's name never stands for two histories.

use std::collections::BTreeMap;
use std::time::Duration;

use lockstride::{Notice, Session, Status};

use crate::Tally;

/// A relay finds within this time that it has lost the right to a match, and its players hear of that.
const LONGEST_DOUBT: Duration = Duration::from_secs(8);

/// A fork of 256 turns is kept, even where a player has had a later signature and so never votes for it.
/// Its first seconds may be unmarked.
const LONG_FORK_TICKS: u64 = 200;

/// Follows every process of a match, frame by frame.
#[derive(Default)]
pub(crate) struct Histories {
    runs: BTreeMap<usize, Run>,
    /// The first end that any process has been told is the match's own: its peer, tick and hash.
    end: Option<(usize, u64, u64)>,
    /// From which tick each peer has played a fork, while nobody has played the match itself.
    forks_since: BTreeMap<usize, u64>,
    /// Whether such a fork has lasted so long that it is not taken back.
    pub(crate) has_outrun_the_match: bool,
    /// The first promise that was broken.
    pub(crate) breach: Option<String>,
    invite: Option<String>,
    pub(crate) moves: u64,
    pub(crate) forks: u64,
}

/// A peer's time at one relay, in which it has run ticks that are not marked as a fork's.
struct Run {
    invite: Option<String>,
    since: Duration,
    /// Its latest tick, and when that ran.
    tick: u64,
    until: Duration,
}

impl Histories {
    pub(crate) fn follow(&mut self, now: Duration, peer: usize, session: &Session<Tally>) {
        for notice in session.frame().notices() {
            match notice {
                Notice::Moved { invite, .. } if *invite != self.invite => {
                    self.invite.clone_from(invite);
                    self.moves += 1;
                }
                Notice::Forked => self.forks += 1,
                _ => {}
            }
        }
        match session.status() {
            Status::Finished { agreed: true, .. } => self.note_end(peer, session),
            Status::Playing | Status::Waiting { .. } if !session.is_fork() => {
                self.note_play(now, peer, session);
            }
            _ => self.forget(peer),
        }
        if session.is_fork() {
            let since = *self.forks_since.entry(peer).or_insert(session.tick());
            self.has_outrun_the_match |= session.tick().saturating_sub(since) > LONG_FORK_TICKS;
        }
    }

    pub(crate) fn forget(&mut self, peer: usize) {
        self.runs.remove(&peer);
    }

    fn note_end(&mut self, peer: usize, session: &Session<Tally>) {
        let (tick, hash) = (session.tick(), session.hash());
        let first = *self.end.get_or_insert((peer, tick, hash));
        if (first.1, first.2) != (tick, hash) {
            self.breach.get_or_insert(format!("peers {} and {peer} agree on two ends", first.0));
        }
    }

    fn note_play(&mut self, now: Duration, peer: usize, session: &Session<Tally>) {
        let (invite, tick) = (session.invite(), session.tick());
        // One that was frozen has heard nothing meanwhile.
        let goes_on =
            |run: &Run| run.invite.as_deref() == invite && now - run.until < Duration::from_secs(2);
        match self.runs.get_mut(&peer).filter(|run| goes_on(run)) {
            Some(run) if run.tick == tick => return,
            Some(run) => {
                (run.tick, run.until) = (tick, now);
                self.forks_since.clear();
            }
            None => {
                let invite = invite.map(String::from);
                self.runs.insert(peer, Run { invite, since: now, tick, until: now });
            }
        }
        let own = &self.runs[&peer];
        for (other, run) in self.runs.iter().filter(|(_, run)| run.invite != own.invite) {
            if run.until.saturating_sub(run.since.max(own.since)) > LONGEST_DOUBT {
                self.breach.get_or_insert(format!(
                    "at {now:?}, peers {peer} and {other} both play the match itself, at two relays"
                ));
            }
        }
    }
}
