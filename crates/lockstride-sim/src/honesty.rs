//! Whether the right state has won: who was repaired, what the reports say, whether a dispute had
//! a cause, and what the recording shows.

use lockstride::desync::Side;
use lockstride::{Notice, Replay, Seat, SeatSet, Session, SessionError};

use crate::{Failure, Table, Tally, Tape, arrive, watch};

fn ensure(holds: bool, what: impl FnOnce() -> String) -> Result<(), Failure> {
    if holds { Ok(()) } else { Err(Failure::Agreement(what())) }
}

impl Table {
    /// Whether its match is disputed.
    pub fn is_disputed(&self) -> bool {
        self.live().any(|(_, session)| session.is_disputed())
    }

    /// A finished match has the honest state, or every peer knows that it is disputed.
    pub(crate) fn check_result(&self) -> Result<(), Failure> {
        let is_disputed = self.is_disputed();
        ensure(!is_disputed || self.may_be_disputed, || {
            format!("it is disputed, though an honest witness could be had: {}", self.describe())
        })?;
        for (peer, session) in self.live() {
            ensure(session.is_disputed() == is_disputed, || {
                format!("peer {peer} has not heard of the dispute")
            })?;
            let is_tainted = session.current().is_some_and(|state| state.is_tainted);
            ensure(!is_tainted || is_disputed, || format!("peer {peer} ends on a wrong state"))?;
        }
        Ok(())
    }

    /// Only a peer that went wrong is named and repaired, and its report has the tick and the field.
    pub(crate) fn check_repairs(&self) -> Result<(), Failure> {
        let first = self.wrongs.iter().map(|&(_, tick)| tick).min().unwrap_or(u64::MAX);
        // In a dispute a wrong state may spread, and a spectator may take one from a lone donor.
        let is_disputed = self.sessions().any(|(_, session)| session.is_disputed());
        let may_inherit = |peer: usize| is_disputed || self.diaries[peer].is_spectator;
        let ticks_of = |peer| self.wrongs.iter().filter(move |it| it.0 == peer).map(|it| it.1);
        let culprits: SeatSet = self.wrongs.iter().map(|it| Seat::new(it.0 as u8)).collect();

        for (peer, diary) in self.diaries.iter().enumerate() {
            for (_, notice) in &diary.notices {
                let is_right = match notice {
                    Notice::Desync { tick, seats, .. } => {
                        let is_culprit = seats.is_empty() || seats.intersects(culprits);
                        *tick > first && (is_culprit || is_disputed)
                    }
                    Notice::DesyncReport { report, .. } => report.desync().is_some_and(|desync| {
                        let mut paths = desync.differences().iter().map(|field| field.path());
                        // Where not every tick is hashed, it can only give a range.
                        let is_on_time = ticks_of(peer).any(|tick| {
                            desync.range().contains(&tick)
                                && desync.tick() < tick + self.hash_interval
                        });
                        let has_left =
                            |it: &Session<Tally>| it.error() == Some(&SessionError::Left);
                        let names_field = !desync.differences().is_empty()
                            || self.rig.session(peer).is_some_and(has_left);
                        let is_own = desync.side(Side::Repaired).seats().intersects(culprits);
                        let is_lie = self.liar == Some(peer);
                        paths.all(|path| path == "digest" || path == "is_tainted")
                            && desync.tick() >= first
                            && (may_inherit(peer)
                                || is_lie
                                || (is_own && is_on_time && names_field))
                    }),
                    Notice::Denied { reason, .. } => !reason.contains("report"),
                    Notice::JournalFailed { .. } => false,
                    _ => true,
                };
                ensure(is_right, || match notice {
                    Notice::DesyncReport { report, .. } => {
                        format!("peer {peer} reports {:?} of {:?}", report.desync(), self.wrongs)
                    }
                    _ => format!("a false alarm at peer {peer}: {notice:?}"),
                })?;
            }
        }
        for (peer, session) in self.sessions() {
            let may_differ =
                ticks_of(peer).next().is_some() || (may_inherit(peer) && first < u64::MAX);
            ensure(may_differ || session.stats().repairs == 0, || {
                format!("peer {peer} was repaired")
            })?;
        }
        Ok(())
    }

    /// Peer 0's recording plays to the match's end. Honest rules verify it, unless it has missed
    /// ticks or is disputed.
    pub(crate) fn check_recording(&mut self, tape: &Tape) -> Result<(), Failure> {
        let has_stayed = !self.diary(0).was_killed && self.session(0).error().is_none();
        let is_disputed = self.is_disputed();
        let end = has_stayed.then(|| (self.session(0).hash(), self.session(0).stats().loads));
        self.kill(0);
        let failed = |error: &dyn ToString| {
            Failure::Agreement(format!("the recording: {}", error.to_string()))
        };
        let replay = Replay::from_bytes(tape.bytes()).map_err(|error| failed(&error))?;
        let open = || Session::<Tally>::builder().replay(&replay).map_err(|error| failed(&error));
        let (mut viewer, mut verifier) = (open()?, open()?);
        let watched = watch(&mut viewer);
        verifier.play_to(u64::MAX).map_err(|error| failed(&error))?;
        let verified = arrive(&mut verifier);

        let Some((hash, loads)) = end else {
            // One that went may have gone with wrong ticks that nobody had ruled on.
            return if self.wrongs.is_empty() { watched.map_err(|it| failed(&it)) } else { Ok(()) };
        };
        let has_gap = replay.gaps().next().is_some();
        ensure(
            replay.is_complete() && replay.is_disputed() == is_disputed && (loads > 0 || !has_gap),
            || format!("the recording has a gap, no end or no dispute: {replay:?}"),
        )?;
        match verified {
            Err(SessionError::Gap { .. }) if has_gap => {}
            Err(SessionError::Mismatch { .. }) if is_disputed => {}
            Err(SessionError::Disputed { wrong, .. }) if is_disputed => {
                // A liar may have adopted other seats.
                let is_blameless = |seat: Seat| self.liar != Some(seat.index());
                ensure(wrong.is_empty() || !wrong.iter().all(is_blameless), || {
                    format!("the recording blames {wrong}")
                })?;
            }
            Err(error) => return Err(failed(&error)),
            Ok(()) => ensure(!has_gap && !is_disputed && verifier.hash() == hash, || {
                "the recording verifies, and should not".into()
            })?,
        }
        if !is_disputed {
            watched.map_err(|error| failed(&error))?;
            ensure(viewer.hash() == hash, || "the recording ends otherwise than the match".into())?;
        }
        Ok(())
    }
}
