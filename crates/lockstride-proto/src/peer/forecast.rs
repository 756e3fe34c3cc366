//! What a peer expects of the ticks that it has yet to run, for a simulation that predicts them.

use std::time::Duration;

use super::outbox::Outbox;
use super::turns::TurnBuffer;
use super::types::{Guess, Outlook};
use crate::options::Pacing;
use crate::seat::SeatStatus;
use crate::wire::{Action, Holder, MAX_HOLD_BACK, PlayerReport, seats_in_turn};

/// The tick as it is sealed, if its turn has come. If not, it has this peer's commands where the
/// relay would put them, and no others.
pub(super) fn guess(turns: &TurnBuffer, outbox: &Outbox, me: Holder, tick: u64) -> Guess {
    let ledger = turns.received();
    if tick < ledger.tick {
        return turns.peek(tick, me);
    }
    let mut guess = Guess::default();
    guess.input.tick = tick;
    guess.input.rate = ledger.tempo.rate;
    let turn_ticks = u64::from(turns.newest_ticks());
    let turn = ledger.turn + (tick - ledger.tick) / turn_ticks;
    let start_of = |turn: u64| ledger.tick + turn.saturating_sub(ledger.turn) * turn_ticks;
    for seat in seats_in_turn(turn, ledger.sequences.len()) {
        let roster = &ledger.roster;
        if roster.holder(seat) != Some(me) || roster.status(seat) != SeatStatus::Playing {
            continue;
        }
        let (mut earliest, mut spaced_until) = (ledger.tick, 0);
        for input in outbox.unsealed(seat) {
            earliest = input.action.tick_from(earliest.max(start_of(input.turn)), spaced_until);
            if earliest > tick || input.action == Action::Resign {
                break;
            }
            if input.action.is_spaced() {
                spaced_until = earliest + 1;
            }
            if let Some(command) = input.action.command().filter(|_| earliest == tick) {
                guess.input.commands.push((seat, command.to_vec()));
                guess.note_own(seat, input.sequence + 1);
            }
        }
    }
    guess
}

/// `reach` is the link's own.
pub(super) fn outlook(
    turns: &TurnBuffer,
    mut reach: Duration,
    round_trip: Duration,
    players: &[PlayerReport],
) -> Outlook {
    let ledger = turns.received();
    let options = &ledger.room.options;
    if options.even_latency {
        let worst = players.iter().filter(|it| it.present).map(|it| it.round_trip_ms).max();
        let worst = Duration::from_millis(worst.unwrap_or(0).into());
        reach += worst.saturating_sub(round_trip).min(MAX_HOLD_BACK);
    }
    Outlook {
        next_tick: ledger.tick,
        turn_ticks: turns.newest_ticks(),
        tempo: ledger.tempo,
        is_strict: options.pacing == Pacing::Strict,
        reach,
    }
}
