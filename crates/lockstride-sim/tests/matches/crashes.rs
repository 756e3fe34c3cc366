//! A relay that is killed and restarted with its keys rebuilds the match from its peers.

use lockstride::{Pacing, Refusal, Seat, SeatStatus, Session, SessionError, Status};
use lockstride_sim::{Setup, Table, Tally, link, millis, seconds};

/// Leaves turns, with notes of every player in them, that only peer 2 has and has run.
fn run_ahead_alone(table: &mut Table) {
    table.frames_per_note = 3;
    table.run_for(seconds(2));
    (0..2).for_each(|peer| table.send(peer, 0).unwrap());
    (0..2).for_each(|peer| table.rig.set_link(peer, link("loss=100")));
    table.run_for(millis(600));
    assert!(table.session(2).tick() > table.session(0).tick() + 5);
    table.rig.stop_relay();
    (0..2).for_each(|peer| table.rig.set_link(peer, link("rtt=100")));
}

#[test]
fn the_relay_dies_and_the_match_goes_on_with_no_command_lost_or_run_twice() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut table =
            Table::playing(4, link("rtt=100,jitter=10,loss=2"), |builder| builder.pacing(pacing));
        table.frames_per_note = 2;
        table.run_for(seconds(2));
        for _ in 0..3 {
            let before = table.session(0).stats().stalled;
            table.rig.stop_relay();
            table.run_for(seconds(2));
            table.rig.start_relay();
            table.run_for(seconds(6));
            assert!(table.session(0).stats().stalled - before < seconds(4), "{pacing:?}");
        }
        table.finish();
        assert!(table.sessions().all(|(_, session)| session.stats().loads == 0));
        assert_eq!(table.state(0).seat_changes, []);
    }
}

#[test]
fn turns_that_only_one_peer_has_are_kept_if_it_is_there() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    run_ahead_alone(&mut table);
    table.rig.start_relay();
    table.finish();
    assert!(table.sessions().all(|(_, session)| session.stats().loads == 0));
    assert_eq!(table.diary(2).notes, table.diary(0).notes);
}

#[test]
fn the_only_holder_of_the_last_turn_is_frozen_throughout_and_then_goes_back_and_resends() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    run_ahead_alone(&mut table);
    table.rig.freeze(2, seconds(15));
    table.rig.start_relay();
    table.run_for(seconds(14));
    assert!(table.session(0).tick() > table.session(2).tick() + 150);
    table.run_for(seconds(5));
    table.finish();
    let stats = table.session(2).stats();
    assert_eq!((stats.loads, stats.repairs), (0, 0));

    // The ticks that took the place of the lost ones have told of their notes too.
    let (kept, heard) = (&table.diary(0).notes, &table.diary(2).notes);
    assert!(kept.iter().all(|note| heard.contains(note)));
}

#[test]
fn a_match_goes_on_from_a_lost_branch_if_no_other_state_is_left() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    run_ahead_alone(&mut table);
    table.rig.freeze(2, seconds(8));
    table.rig.start_relay();
    table.run_for(seconds(7));
    for peer in 0..2 {
        table.kill(peer);
        table.rejoin(peer);
    }
    table.run_for(seconds(10));
    table.finish();
    assert_eq!(table.session(2).stats().loads, 0);
}

#[test]
fn a_kicked_player_who_is_alone_with_a_restarted_relay_does_not_take_the_match() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder.drop_timeout(seconds(3)));
    table.rig.set_link(1, link("loss=100"));
    table.session_mut(0).kick(Seat::new(1)).unwrap();
    table.send(0, 9).unwrap();
    table.run_for(seconds(4));
    table.rig.freeze(0, seconds(8));
    table.rig.start_relay();
    table.rig.set_link(1, link("rtt=40"));
    table.wait_until(|table| table.session(1).error().is_some());
    assert_eq!(table.session(1).error(), Some(&SessionError::Refused(Refusal::Kicked)));
    table.finish();
    assert_eq!(table.state(0).padding_bytes, 9);
}

#[test]
fn seats_kicks_the_password_and_the_pause_outlive_the_relay() {
    let mut table = Table::new(1);
    for seat in [0, 1, 2].map(Seat::new) {
        table.add(link("rtt=40"), |builder, room| {
            builder.seats(3).seat(seat).password("swordfish").join_or_create(room, Setup::default())
        });
        table.run_for(seconds(1));
    }
    table.session_mut(0).kick(Seat::new(2)).unwrap();
    table.session_mut(0).set_speed(200).unwrap();
    table.session_mut(1).pause().unwrap();
    table.run_for(seconds(1));
    table.rig.start_relay();
    table.run_for(seconds(5));

    table.kill(2);
    table.rejoin(2);
    let stranger = table.add(link(""), |builder, room| builder.watch(room));
    table.run_for(seconds(1));
    assert_eq!(table.session(2).error(), Some(&SessionError::Refused(Refusal::Kicked)));
    assert_eq!(
        table.session(stranger).error(),
        Some(&SessionError::Refused(Refusal::WrongPassword))
    );
    assert!(matches!(table.session(0).status(), Status::Paused { .. }));
    table.kill(stranger);
    table.session_mut(0).resume().unwrap();
    table.finish();
    assert_eq!(table.session(1).stats().speed_percent, 200);
    assert_eq!(table.session(1).seats()[2].status, SeatStatus::Kicked);
}

#[test]
fn a_lobby_starts_over_on_a_restarted_relay() {
    let mut table = Table::new(1);
    for _ in 0..2 {
        table.add(link("rtt=40"), |builder, room| {
            builder.seats(3).join_or_create(room, Setup::default())
        });
    }
    table.run_for(seconds(2));
    table.rig.start_relay();
    table.run_for(seconds(15));
    table.add(link("rtt=40"), |builder, room| builder.join(room));
    table.finish();
}

#[test]
fn a_match_outlasts_a_relay_that_is_away_for_minutes_or_back_with_the_wrong_keys() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.frames_per_note = 30;
    for outage in [63, 590] {
        table.run_for(seconds(3));
        table.rig.stop_relay();
        table.frames_per_note = 0;
        table.run_for(seconds(outage));
        table.rig.start_relay();
    }
    table.run_for(seconds(5));
    table.rig.start_relay_with_wrong_keys();
    table.run_for(seconds(3));
    table.rig.start_relay();
    table.finish();
    assert!(table.sessions().all(|(_, session)| session.error().is_none()));
}

#[test]
fn a_relay_that_stays_away_ends_each_session_with_an_error_a_save_and_a_journal() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.frames_per_note = 10;
    table.run_for(seconds(2));
    table.rig.stop_relay();
    table.frames_per_note = 0;
    let has_ended = |table: &Table| table.sessions().all(|(_, session)| session.error().is_some());
    let waited = table.run_until(seconds(700), has_ended).unwrap();
    assert!((600..625).contains(&waited.as_secs()), "{waited:?}");
    assert_eq!(table.session(1).error().unwrap().to_string(), "lost the relay: nobody answers");
    let save = table.session(1).save().unwrap();
    let mut resumed = Session::<Tally>::builder().load(&save).unwrap().solo().unwrap();
    assert_eq!(resumed.update(seconds(0)).unwrap().current(), Some(table.state(1)));

    let tick = table.session(1).tick();
    table.rig.start_relay();
    for peer in 0..2 {
        table.kill(peer);
        table.rejoin(peer);
    }
    table.wait_until(|table| table.session(1).tick() > tick);
    table.finish();
}
