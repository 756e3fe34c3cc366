//! The engine's promises, checked at the end of a match: progress, agreement and exactly-once.

use std::fmt;
use std::time::Duration;

use lockstride::{Refusal, SeatStatus, Session, SessionError, Status};

use crate::{Order, Table, Tally};

/// Longer than any time-out that a healed match may have to sit out.
const PATIENCE: Duration = Duration::from_secs(150);

/// A promise that a match has broken.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The match didn't go on, or a peer was lost without a reason.
    Progress(String),
    /// Peers computed different states, or were told that they had.
    Agreement(String),
    /// A command was lost, run twice or run out of order.
    ExactlyOnce(String),
    /// Two groups went on as the same match, or one that could have played a fork.
    Histories(String),
    /// An event was not confirmed or cancelled exactly once, or held input went astray.
    Prediction(String),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Progress(what) => write!(f, "progress: {what}"),
            Self::Agreement(what) => write!(f, "agreement: {what}"),
            Self::ExactlyOnce(what) => write!(f, "exactly-once: {what}"),
            Self::Histories(what) => write!(f, "histories: {what}"),
            Self::Prediction(what) => write!(f, "prediction: {what}"),
        }
    }
}

/// Turns that are fixed shorter than a round trip keep a strict match waiting most of the time.
pub(crate) fn is_in_play(session: &Session<Tally>) -> bool {
    matches!(session.status(), Status::Playing | Status::Waiting { .. })
}

impl Table {
    /// Plays the match to its end, and checks every promise.
    ///
    /// # Panics
    /// If one is broken.
    #[track_caller]
    pub fn finish(&mut self) {
        if let Err(failure) = self.try_finish() {
            panic!("{failure}");
        }
    }

    /// The same, without the panic.
    pub fn try_finish(&mut self) -> Result<(), Failure> {
        self.frames_per_note = 0;
        let settled = self.run_until(PATIENCE, |table| table.is_settled());
        self.check_histories()?;
        self.check_slips()?;
        self.check_errors()?;
        if settled.is_none() {
            self.check_counts()?;
            self.live().try_for_each(|(peer, _)| self.check_held(peer))?;
            return Err(Failure::Progress(format!("it never settled: {}", self.describe())));
        }
        // A liar may be thrown out before its command has run.
        let peers: Vec<usize> =
            self.live().map(|(peer, _)| peer).filter(|&it| self.liar != Some(it)).collect();
        if !peers.into_iter().any(|peer| self.session_mut(peer).send(Order::End).is_ok()) {
            return Err(Failure::Progress(format!("nobody can play: {}", self.describe())));
        }
        let is_over = |session: &Session<Tally>| match session.status() {
            Status::Finished { disputed, .. } => disputed || session.is_end_agreed(),
            _ => false,
        };
        let ended = self.run_until(PATIENCE, |table| table.live().all(|(_, one)| is_over(one)));
        self.check_repairs()?;
        self.check_errors()?;
        ended.ok_or_else(|| Failure::Progress(format!("it never ended: {}", self.describe())))?;
        let mut ends = self.live().map(|(_, one)| (one.tick(), one.hash(), one.current()));
        let first = ends.next();
        if first.is_none() || ends.any(|end| Some(end) != first) {
            return Err(Failure::Agreement(format!("the ends differ: {}", self.describe())));
        }
        self.check_histories()?;
        if !self.may_end_as_fork() && self.live().any(|(_, one)| one.is_fork()) {
            return Err(Failure::Histories(format!("it ended as a fork: {}", self.describe())));
        }
        self.check_result()?;
        self.check_cues()?;
        self.check_slips()?;
        self.check_counts()
    }

    /// Each session's status, for a message.
    pub fn describe(&self) -> String {
        let line = |(peer, session): (usize, &Session<Tally>)| {
            let (seats, status, tick) = (session.local_seats(), session.status(), session.tick());
            let error = session.error().map(ToString::to_string).unwrap_or_default();
            let at = session.invite().map(|invite| format!(" at {invite}")).unwrap_or_default();
            let fork = if session.is_fork() { " in a fork" } else { "" };
            format!("\n  peer {peer}: seats {seats:?}, tick {tick}, {status:?}{at}{fork} {error}")
        };
        self.sessions().map(line).collect()
    }

    pub(crate) fn live(&self) -> impl Iterator<Item = (usize, &Session<Tally>)> {
        self.sessions().filter(|(_, session)| session.error().is_none())
    }

    /// Whether everyone plays, and has run all that the living have sent.
    fn is_settled(&self) -> bool {
        let has_all = |state: &Tally| {
            self.counts(state).all(|(sent, run, must_all_run)| run >= sent || !must_all_run)
        };
        self.live()
            .all(|(_, session)| is_in_play(session) && session.current().is_some_and(has_all))
            && self.is_together()
            && self.live().all(|(peer, _)| self.check_held(peer).is_ok())
    }

    pub(crate) fn check_histories(&self) -> Result<(), Failure> {
        self.histories.breach.clone().map_or(Ok(()), |what| Err(Failure::Histories(what)))
    }

    fn may_end_as_fork(&self) -> bool {
        self.may_be_fork || self.histories.has_outrun_the_match
    }

    /// Whether all are at one relay, which has the right to the match if it can get that.
    fn is_together(&self) -> bool {
        let mut invites = self.live().map(|(_, session)| session.invite());
        let first = invites.next();
        invites.all(|invite| Some(invite) == first)
            && (self.may_end_as_fork() || self.live().all(|(_, session)| !session.is_fork()))
    }

    /// In a peer's state, its own seat holds what its player does, and a seat without a player nothing.
    fn check_held(&self, peer: usize) -> Result<(), Failure> {
        let session = self.session(peer);
        let Some(state) = session.current().filter(|_| self.holds) else { return Ok(()) };
        for seat in session.seats() {
            let expected = match seat.status {
                SeatStatus::Playing if session.seat() == Some(seat.seat) => self.diaries[peer].held,
                SeatStatus::Playing => continue,
                _ => 0,
            };
            let (seat, held) = (seat.seat, state.held.get(&seat.seat).copied().unwrap_or(0));
            if held != expected {
                let all = self.describe();
                let what = format!("at peer {peer}, {seat} holds {held} and not {expected}: {all}");
                return Err(Failure::Prediction(what));
            }
        }
        Ok(())
    }

    fn check_cues(&self) -> Result<(), Failure> {
        let mut breaches = self.diaries.iter().map(|diary| &diary.cues.breach).enumerate();
        let first = breaches.find_map(|(peer, it)| Some(format!("peer {peer}: {}", it.as_ref()?)));
        first.map_or(Ok(()), |what| Err(Failure::Prediction(what)))
    }

    /// For each sender: how many notes it sent, how many have run, and whether all of them must.
    fn counts(&self, state: &Tally) -> impl Iterator<Item = (u32, u32, bool)> {
        (0..).zip(&self.senders).map(|(number, sender)| {
            let is_live = self.rig.session(sender.peer).is_some_and(|one| one.error().is_none());
            let run = state.next.get(&number).copied().unwrap_or(0);
            // A rebuild may keep the history in which that resignation came before all its notes.
            let had_no_seat = sender.follows_resignation
                && run == 0
                && state
                    .seat_changes
                    .iter()
                    .any(|it| (it.1, it.2) == (sender.seat, SeatStatus::Resigned));
            (sender.sent, run, is_live && !sender.is_killed && !had_no_seat)
        })
    }

    fn check_counts(&self) -> Result<(), Failure> {
        let playing = self.live().filter(|(_, session)| session.status() != Status::Lobby);
        let foremost = playing.max_by_key(|(_, session)| session.tick());
        let Some(state) = foremost.and_then(|(_, session)| session.current()) else {
            return Ok(());
        };
        let mut counts = (0..).zip(self.counts(state));
        match counts.find(|&(_, (sent, run, all))| run > sent || all && run < sent) {
            Some((sender, (sent, run, _))) => Err(Failure::ExactlyOnce(format!(
                "sender {sender} (peer {}) sent {sent} notes, and {run} ran: {}",
                self.senders[sender].peer,
                self.describe()
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn check_slips(&self) -> Result<(), Failure> {
        match self.live().find_map(|(_, session)| session.current()?.slips.first()) {
            Some((tick, sender, number)) => Err(Failure::ExactlyOnce(format!(
                "note {number} of sender {sender} ran out of turn, on tick {tick}"
            ))),
            None => Ok(()),
        }
    }

    /// A session may end only because its player or the owner wanted that, or because it kept lying.
    pub(crate) fn check_errors(&self) -> Result<(), Failure> {
        let is_lost = |&(peer, session): &(usize, &Session<Tally>)| match session.error() {
            None | Some(SessionError::Left | SessionError::Refused(Refusal::Kicked)) => false,
            Some(SessionError::Refused(Refusal::Diverged)) => self.liar != Some(peer),
            Some(_) => true,
        };
        match self.sessions().find(is_lost) {
            Some((peer, _)) => {
                Err(Failure::Progress(format!("peer {peer} was lost: {}", self.describe())))
            }
            None => Ok(()),
        }
    }
}
