//! Signing how a match has ended. A relay signs once, so whoever stays behind gets no second result.

use std::time::Duration;

use super::context::Context;
use super::member::Member;
use super::sealer::Sealer;
use super::seating::Seating;
use crate::seat::SeatSet;
use crate::wire::{self, Ending, MatchResult, SignedResult, Transcript, Turn};

#[derive(Default)]
pub(super) enum Notary {
    #[default]
    Waiting,
    Signed(Box<SignedResult>),
    /// The peers differ on the end, the turns don't bear it out, or another relay has sealed some.
    Declined,
}

/// What the relay knows against a result.
#[derive(Clone, Copy)]
pub(super) struct Doubts {
    pub(super) is_disputed: bool,
    pub(super) is_fork: bool,
}

/// A peer's whole word on the end.
type Word = (Ending, [u8; 8]);

impl Notary {
    /// The match has ended: by its referee's word, or by that of the players who are present.
    pub(super) fn close(
        &mut self,
        context: &mut Context,
        seating: &Seating,
        sealer: &Sealer,
        Doubts { is_disputed, is_fork }: Doubts,
    ) {
        let Self::Waiting = self else { return };
        let word = match seating.referee() {
            Some(referee) => word_of(referee).map(|word| (word, None)),
            None => word_of_most(context.now, seating).map(|(word, seats)| (word, Some(seats))),
        };
        let name = &sealer.ledger().room.name;
        let is_own = sealer.ledger().is_all_by(context.signer.key());
        let Some(((ending, hash), witnesses)) =
            word.filter(|((ending, _), _)| is_own && was_played(ending.transcript, sealer))
        else {
            context.log(name, "its result can't be signed".into());
            *self = Self::Declined;
            return;
        };
        context.log(name, format!("signed at tick {}", ending.transcript.tick));
        let room = MatchResult::digest(name.as_bytes());
        let result = MatchResult { room, ending, hash, witnesses, is_disputed, is_fork };
        *self = Self::Signed(Box::new(result.signed_by(&context.signer)));
    }

    /// The result, for a peer that has come to the same end.
    pub(super) fn result_for(&self, member: &Member) -> Option<Box<SignedResult>> {
        let Self::Signed(signed) = self else { return None };
        let has_it = member.progress.finished && member.progress.hash == Some(signed.result.hash);
        has_it.then(|| signed.clone())
    }
}

fn word_of(member: &Member) -> Option<Word> {
    let progress = &member.progress;
    let ending = progress.ending.filter(|it| it.transcript.tick == progress.tick);
    ending.zip(progress.hash)
}

/// What more than half of the present players say, and their seats.
fn word_of_most(now: Duration, seating: &Seating) -> Option<(Word, SeatSet)> {
    let present = || seating.players().filter(move |it| it.is_present(now));
    let saying = |word| present().filter(move |it| word_of(it) == Some(word));
    let word =
        present().filter_map(word_of).find(|&word| 2 * saying(word).count() > present().count())?;
    Some((word, saying(word).flat_map(|it| it.seats.iter()).collect()))
}

/// Whether the ticks that have been sealed since lead from this transcript to the ledger's. Turns go
/// on for a moment after the last tick, so the relay's own is never that of the end.
fn was_played(mut transcript: Transcript, sealer: &Sealer) -> bool {
    let ledger = sealer.ledger();
    let (mut later, mut first_tick) = (Vec::new(), ledger.tick);
    for number in (0..ledger.turn).rev() {
        if first_tick <= transcript.tick {
            break;
        }
        let sealed = sealer.window().get(number);
        let Some(turn) = sealed.and_then(|it| wire::decode::<Turn>(&it.past.turn)) else {
            return false;
        };
        first_tick = first_tick.saturating_sub(turn.ticks.into());
        later.push(turn);
    }
    let Some(done) = transcript.tick.checked_sub(first_tick) else { return false };
    let mut done = done as u8;
    for turn in later.iter().rev() {
        turn.transcribe(&mut transcript, None, std::mem::take(&mut done));
    }
    transcript == ledger.transcript()
}
