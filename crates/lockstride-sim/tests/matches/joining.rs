//! Rejoining, joining late, watching and leaving, while the others play on.

use std::time::Duration;

use lockstride::net::RelayLimits;
use lockstride::{Notice, Pacing, Refusal, Seat, SeatStatus, SendError, SessionError, Status};
use lockstride_sim::{Death, Setup, Table, link, millis, seconds};

fn large(players: usize, state_bytes: u32, text: &str) -> Table {
    let mut table = Table::new(1);
    let setup = Setup { state_bytes, ..Setup::default() };
    table.start(&vec![link(text); players], setup, |builder| builder.snapshot_interval(10));
    table.hash_interval = 10;
    // Until the first anchor, whoever lacks a state makes the first one, and runs the turns since.
    table.run_for(seconds(12));
    table
}

/// Has a peer come back with its token alone.
fn wipe(table: &mut Table, peer: usize) {
    table.end(peer, Death::Wiped);
    table.rejoin(peer);
}

fn is_downloading(table: &Table, peer: usize) -> bool {
    matches!(table.session(peer).status(), Status::Loading { bytes, .. } if bytes > 50_000)
}

/// Kills a peer, and says how long it takes from its return until a command of its has run.
fn time_to_rejoin(table: &mut Table, peer: usize) -> Duration {
    table.kill(peer);
    table.run_for(seconds(2));
    table.rejoin(peer);
    let loading = table.wait_until(|table| table.session(peer).current().is_some());
    table.send(peer, 0).unwrap();
    loading + table.wait_until(|table| !table.diary(peer).latencies_since(millis(0)).is_empty())
}

#[test]
fn a_killed_player_returns_from_a_new_address_as_fast_at_minute_120_as_at_minute_1() {
    let mut table = large(2, 100_000, "rtt=100");
    table.rig.set_frame_rate(10);
    table.frames_per_note = 20;
    table.run_for(seconds(60));
    let early = time_to_rejoin(&mut table, 1);
    table.run_for(seconds(119 * 60));
    let late = time_to_rejoin(&mut table, 1);
    assert!(early < seconds(4) && late <= early + millis(200), "{early:?} {late:?}");
    table.finish();
    assert!(table.session(0).stats().stalled.is_zero());
}

#[test]
fn a_player_joins_at_every_instant_around_the_start_and_all_see_it_on_the_same_tick() {
    for (offset, pacing) in (0..40).zip([Pacing::Realtime, Pacing::Strict].into_iter().cycle()) {
        let (mut table, lossy) = (Table::new(offset), link("rtt=60,jitter=10,loss=10"));
        table.add(lossy, |builder, room| {
            let builder = builder.pacing(pacing).seats(3).start_at(2).late_join(true);
            builder.create(room, Setup::default())
        });
        table.wait_until(|table| table.session(0).status() == Status::Lobby);
        table.add(lossy, |builder, room| builder.join(room));
        table.run_for(millis(offset * 25));
        table.add(lossy, |builder, room| builder.name("Late").settings(9).join(room));
        table.frames_per_note = 10;
        let all_play = |table: &Table| {
            let seats = table.session(0).seats();
            seats.iter().all(|seat| seat.status == SeatStatus::Playing)
                && table.session(0).tick() > 0
        };
        table.wait_until(all_play);
        table.finish();
        assert!(table.state(0).seat_changes.len() <= 1);
        assert!(table.state(1).players.contains(&("Late".into(), 9)));
    }
}

#[test]
fn a_player_leaves_at_every_tick_from_0_and_all_see_it_on_the_same_tick() {
    for (tick, pacing) in
        (0..12).flat_map(|tick| [(tick, Pacing::Realtime), (tick, Pacing::Strict)])
    {
        let mut table = Table::new(tick);
        for seat in [0, 1, 2].map(Seat::new) {
            table.add(link("rtt=60,jitter=10,loss=10"), |builder, room| {
                builder.pacing(pacing).seats(3).seat(seat).join_or_create(room, Setup::default())
            });
        }
        table.wait_until(|table| {
            table.session(1).current().is_some() && table.session(1).tick() >= tick
        });
        table.send(1, 5).unwrap();
        table.session_mut(1).leave();
        let has_left = |table: &Table| {
            table.session(0).current().is_some_and(|state| !state.seat_changes.is_empty())
        };
        assert!(table.wait_until(has_left) < seconds(5));
        table.finish();
        let [(_, seat, status)] = table.state(2).seat_changes[..] else { panic!("one change") };
        assert_eq!((seat.number(), status), (1, SeatStatus::Left));
        assert_eq!(
            table.state(2).padding_bytes,
            5,
            "its last command, at tick {tick} of {pacing:?}"
        );
    }
}

#[test]
fn a_late_joiner_takes_another_seat_if_a_rebuild_undoes_the_kick_that_freed_its_own() {
    let mut table =
        Table::playing(2, link("rtt=40"), |builder| builder.seats(3).start_at(2).late_join(true));
    // No turn tells of a kick during a pause.
    table.session_mut(0).pause().unwrap();
    table.run_for(seconds(1));
    table.kill(1);
    table.session_mut(0).kick(Seat::new(1)).unwrap();
    table.run_for(seconds(1));
    table.rig.freeze(0, seconds(2));
    let late = table.add(link("rtt=40"), |builder, room| builder.join(room));
    table.wait_until(|table| table.session(late).seat() == Some(Seat::new(1)));
    table.rig.start_relay();
    table.run_for(seconds(40));
    table.session_mut(0).resume().unwrap();
    table.finish();
    assert_eq!(table.session(late).seat(), Some(Seat::new(2)));
}

#[test]
fn a_late_joiners_first_hash_raises_no_false_alarm() {
    for wait in 0..12 {
        let mut table = Table::playing(2, link("rtt=40"), |builder| {
            builder.seats(3).start_at(2).late_join(true).snapshot_interval(1 + wait % 4)
        });
        table.frames_per_note = 5;
        table.run_for(millis(1000 + 50 * u64::from(wait)));
        let late = table.add(link("rtt=40"), |builder, room| builder.join(room));
        table.run_for(seconds(4));
        table.finish();
        assert_eq!(
            (table.session(late).stats().loads, table.session(late).stats().repairs),
            (1, 0)
        );
    }
}

#[test]
fn a_started_match_refuses_newcomers_and_spectators_unless_it_allows_them() {
    let mut table =
        Table::playing(2, link(""), |builder| builder.seats(3).start_at(2).spectators(false));
    let late = table.add(link(""), |builder, room| builder.join(room));
    let spectator = table.add(link(""), |builder, room| builder.watch(room));
    table.run_for(seconds(1));
    assert_eq!(table.session(late).error(), Some(&SessionError::Refused(Refusal::AlreadyStarted)));
    assert_eq!(
        table.session(spectator).error(),
        Some(&SessionError::Refused(Refusal::NoSpectators))
    );
}

#[test]
fn a_spectator_is_kept_behind_by_the_delay_and_cannot_send() {
    let mut table =
        Table::playing(2, link("rtt=40"), |builder| builder.spectator_delay(seconds(20)));
    table.frames_per_note = 30;
    table.run_for(seconds(5));
    let spectator = table.add(link("rtt=40"), |builder, room| builder.watch(room));
    table.run_until(seconds(40), |table| {
        let seen = table.session(spectator).tick();
        assert!(seen == 0 || seen + 398 <= table.session(0).tick());
        false
    });
    assert!(table.session(spectator).tick() + 405 > table.session(0).tick());
    assert_eq!(table.send(spectator, 0), Err(SendError::NoSeat));
    table.finish();
}

#[test]
fn a_donor_that_fails_is_replaced() {
    for failing in 0..2 {
        let mut table = large(3, 400_000, "rtt=40,kbps=2000");
        wipe(&mut table, 2);
        table.wait_until(|table| is_downloading(table, 2));
        table.kill(failing);
        assert!(
            table.wait_until(|table| table.session(2).status() == Status::Playing) < seconds(6)
        );
        table.finish();
    }
}

/// While the last player fetches a state, cuts a peer off for longer than a connection survives.
/// Gives how much of the state had come at each frame from then on.
fn cut_off_during_transfer(players: usize, cut: usize) -> Vec<u64> {
    const LINK: &str = "rtt=40,kbps=1000";
    let (mut table, receiver) = (large(players, 400_000, LINK), players - 1);
    wipe(&mut table, receiver);
    table.wait_until(|table| is_downloading(table, receiver));
    let mut received = Vec::new();
    let mut note_bytes = |table: &Table| {
        let status = table.session(receiver).status();
        if let Status::Loading { bytes, .. } = status {
            received.push(bytes);
        }
        status == Status::Playing
    };
    table.rig.set_link(cut, link("loss=100"));
    table.run_until(seconds(3), &mut note_bytes);
    table.rig.set_link(cut, link(LINK));
    table.wait_until(&mut note_bytes);
    table.finish();
    received
}

#[test]
fn a_transfer_starts_again_when_its_receiver_or_its_only_donor_is_cut_off() {
    for cut in [0, 1] {
        assert!(!cut_off_during_transfer(2, cut).is_sorted(), "peer {cut}");
    }
}

#[test]
fn a_transfer_goes_on_where_it_was_when_one_of_two_donors_is_cut_off() {
    for cut in [0, 1] {
        assert!(cut_off_during_transfer(3, cut).is_sorted(), "peer {cut}");
    }
}

#[test]
fn with_no_donor_the_joiner_is_told_so() {
    let mut table = large(2, 400_000, "rtt=40,kbps=2000");
    wipe(&mut table, 1);
    table.wait_until(|table| is_downloading(table, 1));
    table.session_mut(0).leave();
    assert!(table.wait_until(|table| table.session(1).error().is_some()) < seconds(4));
    let error = table.session(1).error().unwrap();
    assert_eq!(error.to_string(), "no player is there to hand over the match");
}

#[test]
fn a_snapshot_that_no_second_player_vouches_for_is_not_handed_on() {
    for liar in 0..3 {
        let mut table = large(4, 0, "rtt=40");
        table.end(3, Death::Wiped);
        table.run_for(seconds(1));
        // Too short a time before the return for the hashes to have been compared.
        table.wait_until(|table| table.session(liar).tick() % 10 == 1);
        table.corrupt(liar, table.session(liar).tick());
        table.rejoin(3);
        table.wait_until(|table| table.session(3).current().is_some());
        assert_eq!(table.state(3).digest, 0);
        table.finish();
    }
}

#[test]
fn a_peer_behind_the_relays_window_gets_the_missing_turns_from_another_and_loads_no_state() {
    let mut limits = RelayLimits::default();
    limits.turn_window_bytes = 16 * 1024;
    let mut table = Table::with_limits(1, limits);
    table.start(&[link("rtt=40"); 2], Setup::default(), |builder| builder);
    table.frames_per_note = 30;
    for absence in [3, 20] {
        table.rig.set_link(1, link("loss=100"));
        table.run_for(seconds(absence));
        table.rig.set_link(1, link("rtt=40"));
        table.run_for(seconds(5));
        assert!(
            table.session(1).status() == Status::Playing && table.session(1).stats().loads == 0
        );
    }
    assert!(
        !table.diary(1).notices.iter().any(|(_, notice)| matches!(notice, Notice::Loaded { .. }))
    );
    table.finish();
}

#[test]
fn a_resigned_player_watches_on_and_a_leavers_seat_passes_to_a_bot() {
    let mut table = Table::playing(3, link("rtt=60,loss=5"), |builder| builder);
    let [resigned, left] = [1, 2].map(Seat::new);
    table.send(1, 0).unwrap();
    table.session_mut(1).resign(resigned).unwrap();
    assert_eq!(table.send(1, 0), Err(SendError::NotPlaying(resigned)));
    table.run_for(seconds(1));
    table.session_mut(2).leave();
    table.run_for(seconds(1));
    table.session_mut(0).adopt(left).unwrap();
    table.wait_until(|table| table.state(0).seat_changes.len() == 3);
    table.send_as(0, left, 0).unwrap();
    table.finish();
    let changes = table.state(1).seat_changes.iter().map(|&(_, seat, status)| (seat, status));
    let expected = [SeatStatus::Resigned, SeatStatus::Left, SeatStatus::Playing];
    assert!(changes.eq([resigned, left, left].into_iter().zip(expected)));
    assert!(table.diary(1).notes.iter().map(|&(_, seat)| seat).eq([resigned, left]));
}

#[test]
fn a_player_keeps_its_own_seat_among_its_bots_also_after_a_crash() {
    let mut table = Table::new(1);
    table.add(link("rtt=40"), |builder, room| {
        let bot = lockstride::SeatClaim::new("Bot").at(Seat::new(0));
        builder.seats(3).add_seat(bot).create(room, Setup::default())
    });
    table.run_for(seconds(1));
    table.add(link("rtt=40"), |builder, room| builder.join(room));
    table.run_for(seconds(2));
    assert_eq!(table.session(0).seat(), Some(Seat::new(1)));
    time_to_rejoin(&mut table, 0);
    assert!(table.diary(0).notes.iter().map(|&(_, seat)| seat.number()).eq([1]));
}

#[test]
fn a_rejoiner_waits_for_a_relay_that_is_away_too() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.kill(1);
    table.rig.stop_relay();
    table.rejoin(1);
    table.run_for(seconds(20));
    table.rig.start_relay();
    table.run_for(seconds(5));
    table.finish();
}

#[test]
fn a_second_process_with_the_token_takes_the_seat_from_the_first() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    let token = table.session(1).seat_token().unwrap().to_string().parse().unwrap();
    let second = table.add(link("rtt=40"), |builder, room| builder.seat_token(token).join(room));
    table.run_for(seconds(3));
    assert_eq!(table.session(1).error(), Some(&SessionError::Refused(Refusal::Replaced)));
    assert_eq!(table.session(second).seat(), Some(Seat::new(1)));
    table.kill(1);
    table.send(second, 0).unwrap();
    table.finish();
}
