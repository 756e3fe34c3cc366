//! Strict pacing: classic lockstep.

use lockstride::{Pacing, Seat, SeatStatus, Status};
use lockstride_sim::{Table, link, millis, seconds};

fn strict(players: u8, text: &str) -> Table {
    Table::playing(players, link(text), |builder| builder.pacing(Pacing::Strict))
}

fn waits_for(table: &Table, peer: usize) -> Vec<u8> {
    match table.session(peer).status() {
        Status::Waiting { seats, .. } => seats.iter().map(Seat::number).collect(),
        status => panic!("peer {peer} doesn't wait: {status:?}"),
    }
}

#[test]
fn a_match_starts_with_four_ticks_of_50_ms_a_turn() {
    let table = strict(2, "rtt=20");
    let stats = table.session(0).stats();
    assert_eq!((stats.ticks_per_turn, stats.tick_rate), (4, 20));
}

#[test]
fn a_command_given_in_turn_n_runs_in_turn_n_plus_2_on_every_peer() {
    let mut table = Table::playing(3, link("rtt=150,jitter=40,loss=10"), |builder| {
        builder.pacing(Pacing::Strict).ticks_per_turn(4)
    });
    let mut expected = Vec::new();
    for round in 0..200 {
        table.run_for(millis(37));
        let peer = round % 3;
        let turn = (table.session(peer).tick() - 1) / 4;
        table.send(peer, 0).unwrap();
        expected.push((4 * (turn + 2), Seat::new(peer as u8)));
    }
    table.finish();
    expected.sort_unstable();
    for peer in 0..3 {
        let mut notes = table.diary(peer).notes.clone();
        notes.sort_unstable();
        assert_eq!(notes, expected);
    }
}

#[test]
fn idle_players_send_empty_turns_and_the_match_keeps_time() {
    let mut table = strict(3, "rtt=100");
    let before = table.session(0).tick();
    table.run_for(seconds(30));
    assert!((table.session(0).tick() - before).abs_diff(600) <= 3);
    assert!(table.diary(0).notes.is_empty());
}

#[test]
fn no_peer_starts_a_turn_without_everyones_input_and_each_says_whom_it_waits_for() {
    let mut table = Table::playing(3, link("rtt=60"), |builder| {
        builder.pacing(Pacing::Strict).ticks_per_turn(4)
    });
    table.frames_per_note = 10;
    table.run_for(seconds(2));
    table.rig.freeze(1, seconds(10));
    let frozen_turn = (table.session(1).tick() - 1) / 4;
    table.run_for(seconds(9));
    for peer in [0, 2] {
        assert_eq!(waits_for(&table, peer), [1]);
        // Its input for the turn after its present one is complete, and for none later.
        assert_eq!(table.session(peer).tick(), 4 * (frozen_turn + 2));
    }
    table.finish();
    assert_eq!(table.state(0).seat_changes, []);
}

#[test]
fn a_peer_waits_until_the_relay_has_confirmed_its_own_input() {
    let mut table = Table::playing(1, link("rtt=60"), |builder| {
        builder.pacing(Pacing::Strict).ticks_per_turn(4)
    });
    table.run_for(seconds(1));
    table.rig.set_link(0, link("loss=100"));
    let turn = (table.session(0).tick() - 1) / 4;
    table.run_for(seconds(1));
    assert!(table.session(0).tick() <= 4 * (turn + 2));
    assert!(matches!(table.session(0).status(), Status::Waiting { .. }));
}

#[test]
fn a_silent_player_is_dropped_after_30_seconds_and_may_come_back() {
    let mut table = strict(3, "rtt=100,loss=2");
    table.frames_per_note = 30;
    table.rig.freeze(2, seconds(40));
    let waited = table.wait_until(|table| !table.state(0).seat_changes.is_empty());
    assert!((29_900..31_000).contains(&waited.as_millis()), "{waited:?}");
    let before = table.session(1).tick();
    table.run_for(seconds(5));
    assert!(table.session(1).tick() >= before + 95);
    table.wait_until(|table| table.state(0).seat_changes.len() == 2);
    table.finish();
    let changes =
        table.state(2).seat_changes.iter().map(|&(_, seat, status)| (seat.number(), status));
    assert!(changes.eq([(2, SeatStatus::Dropped), (2, SeatStatus::Playing)]));
}

#[test]
fn turns_follow_the_worst_round_trip_up_at_once_and_down_slowly() {
    let mut table = strict(3, "rtt=30");
    let ticks = |table: &Table| table.session(0).stats().ticks_per_turn;
    table.run_for(seconds(15));
    let short = ticks(&table);
    assert!(short <= 2, "{short}");

    table.rig.set_link(2, link("rtt=400"));
    let rise = table.wait_until(|table| ticks(table) >= 9);
    assert!(rise < seconds(2), "{rise:?}");
    table.run_for(seconds(3));
    let (tick, stalled) = (table.session(0).tick(), table.session(0).stats().stalled);
    table.run_for(seconds(20));
    assert!((table.session(0).tick() - tick).abs_diff(400) <= 2);
    assert_eq!(table.session(0).stats().stalled, stalled);

    table.rig.set_link(2, link("rtt=30"));
    let fall = table.wait_until(|table| ticks(table) == short);
    assert!(fall > seconds(10) && fall < seconds(30), "{fall:?}");
    table.finish();
}

#[test]
fn the_length_of_a_turn_can_be_fixed() {
    let mut table = Table::playing(2, link("rtt=400"), |builder| {
        builder.pacing(Pacing::Strict).ticks_per_turn(2)
    });
    let changed =
        table.run_until(seconds(20), |table| table.session(0).stats().ticks_per_turn != 2);
    assert_eq!(changed, None);
    table.finish();
}
