//! A command gets the tick that it hopes for, unless that is past or far ahead.

use lockstride_proto::{RoomOptions, SeatStatus};

use crate::client::input;
use crate::stage::{Stage, seats};
use crate::wire::{self, Action, Change, Input, PeerFrame, Turn};

fn timed(tick: u64, is_spaced: bool) -> Action {
    Action::Timed { tick, is_spaced, command: Vec::new() }
}

/// Sends these at once, in turns of 4 ticks at 20 Hz. Gives each command's tick, and that of any
/// resignation, from the first that was not sealed then. `actions` is told which that is.
fn ticks_of(actions: impl FnOnce(u64) -> Vec<Action>) -> Vec<u64> {
    let mut stage = Stage::new();
    let (_, client) = stage.start(RoomOptions { ticks_per_turn: Some(4), ..seats(2) });
    stage.run_ms(1000);
    let (next, sealed) = (stage[client].ledger.as_ref().unwrap().tick, stage[client].turns.len());
    let inputs =
        (0..).zip(actions(next)).map(|(number, action)| Input { action, ..input(1, number, b"") });
    stage.push(client, inputs.map(PeerFrame::Input));
    stage.run_ms(3000);

    let mut ticks = Vec::new();
    for (first, (_, bytes)) in (0..).step_by(4).zip(&stage[client].turns[sealed..]) {
        let turn: Turn = wire::decode(bytes).unwrap();
        let mut offsets = vec![0; turn.batches.len()];
        for change in turn.changes {
            match change {
                Change::Offsets(given) => offsets = given,
                Change::Seat(_, seat) if seat.info.status == SeatStatus::Resigned => {
                    ticks.push(first)
                }
                _ => {}
            }
        }
        for (batch, offset) in turn.batches.iter().zip(offsets) {
            ticks.extend(batch.commands.iter().map(|_| first + u64::from(offset)));
        }
    }
    ticks
}

#[test]
fn a_command_that_comes_in_time_gets_its_tick_even_within_a_turn() {
    assert_eq!(
        ticks_of(|next| [1, 1, 3, 10].map(|ahead| timed(next + ahead, false)).into()),
        [1, 1, 3, 10]
    );
}

#[test]
fn no_command_reaches_into_the_past_or_far_ahead_or_overtakes_its_seats_others() {
    let hopes =
        |next| [0, next - 1, next + 6, next + 2, u64::MAX].map(|tick| timed(tick, false)).into();
    // A second, and two turns.
    assert_eq!(ticks_of(hopes), [0, 0, 6, 6, 28]);
}

#[test]
fn spaced_commands_get_a_tick_each_and_a_resignation_follows_them() {
    let spaced = [true, false, true, true, true, true, true].map(|is_spaced| timed(0, is_spaced));
    let actions = spaced.into_iter().chain([Action::Resign]).collect();
    assert_eq!(ticks_of(|_| actions), [0, 0, 1, 2, 3, 4, 5, 8]);
}
