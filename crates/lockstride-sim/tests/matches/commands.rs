//! Commands of any size and number run once, in the same order on every peer.

use lockstride::limits::{MAX_COMMAND_BYTES, MAX_QUEUED_COMMANDS};
use lockstride::{Pacing, Seat, SeatClaim, SendError, Status};
use lockstride_sim::{Order, Setup, Table, link, millis, seconds};

/// What a note takes beside its padding, with small numbers and a long padding.
const NOTE_BYTES: usize = 6;

#[test]
fn a_command_over_the_limit_is_refused_and_one_at_the_limit_arrives_whole() {
    let mut table = Table::playing(3, link("rtt=100,jitter=10,loss=5"), |builder| builder);
    let most = MAX_COMMAND_BYTES - NOTE_BYTES;
    let refused = table.send(0, most + 1).unwrap_err();
    assert_eq!(refused.to_string(), "the command takes 65537 bytes, and the limit is 65536");
    table.send(0, most).unwrap();
    table.finish();
    assert_eq!(table.state(2).padding_bytes, most as u64);
}

#[test]
fn an_order_for_5000_units_or_400_commands_after_a_lag_drop_nobody() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut table = Table::playing(4, link("rtt=100,loss=2"), |builder| builder.pacing(pacing));
        table.send(0, 5000 * 4).unwrap();
        table.rig.set_link(1, link("loss=100"));
        for _ in 0..400 {
            table.send(1, 40).unwrap();
            table.run_for(millis(10));
        }
        table.rig.set_link(1, link("rtt=100,loss=2"));
        table.finish();
        assert_eq!(table.state(3).padding_bytes, 20_000 + 400 * 40);
        assert_eq!(table.state(3).seat_changes, []);
    }
}

#[test]
fn commands_beyond_the_rate_wait_and_delay_no_other_seat() {
    let mut table = Table::playing(2, link("rtt=20"), |builder| builder);
    let start = table.rig.now();
    (0..80).for_each(|_| table.send(0, 4096).unwrap());
    table.run_for(millis(500));
    table.send(1, 0).unwrap();
    table.finish();
    let flood = table.diary(0).latencies_since(start);
    // 320 KiB, of which 64 KiB may go at once.
    assert!((4000..4600).contains(&flood[79].as_millis()), "{:?}", flood[79]);
    assert!(table.diary(1).mean_latency_since(start) < millis(150));
}

#[test]
fn the_seat_that_goes_first_rotates_each_turn_in_both_pacings() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut table =
            Table::playing(3, link("rtt=20"), |builder| builder.pacing(pacing).ticks_per_turn(4));
        table.frames_per_note = 1;
        table.run_for(seconds(3));
        let turns = table.diary(1).notes.chunk_by(|a, b| a.0 == b.0);
        let orders = turns.skip(2).map(|notes| {
            let mut seats: Vec<u64> = notes.iter().map(|(_, seat)| seat.number().into()).collect();
            seats.dedup();
            (notes[0].0 / 4, seats)
        });
        let orders: Vec<_> = orders.collect();
        assert!(orders.len() > 9);
        for (turn, seats) in orders {
            assert_eq!(seats, [turn % 3, (turn + 1) % 3, (turn + 2) % 3], "{pacing:?}");
        }
        table.finish();
    }
}

#[test]
fn one_peer_plays_several_seats_and_no_others() {
    let mut table = Table::new(1);
    table.add(link("rtt=50"), |builder, room| {
        builder.seats(3).add_seat(SeatClaim::new("Bot")).create(room, Setup::default())
    });
    table.run_for(seconds(1));
    table.add(link("rtt=50"), |builder, room| builder.join(room));
    table.run_for(seconds(2));
    let [own, bot, other] = [0, 1, 2].map(Seat::new);
    table.send_as(0, bot, 0).unwrap();
    table.run_for(seconds(1));
    table.send_as(0, own, 0).unwrap();
    assert_eq!(table.send_as(0, other, 0), Err(SendError::NotPlaying(other)));
    table.finish();
    assert!(table.diary(1).notes.iter().map(|&(_, seat)| seat).eq([bot, own]));
}

#[test]
fn commands_queue_during_a_pause_up_to_a_bound() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut table = Table::playing(2, link("rtt=100,loss=2"), |builder| builder.pacing(pacing));
        table.session_mut(1).pause().unwrap();
        table.run_for(seconds(2));
        let tick = table.session(0).tick();
        (0..MAX_QUEUED_COMMANDS).for_each(|_| table.send(0, 0).unwrap());
        assert_eq!(table.send(0, 0), Err(SendError::QueueFull));
        table.run_for(seconds(100));
        for (_, session) in table.sessions() {
            assert!(matches!(session.status(), Status::Paused { by, .. } if by == Seat::new(1)));
            assert_eq!((session.tick(), session.stats().stalled.as_secs()), (tick, 0));
        }
        assert!(table.state(0).next.is_empty());
        table.session_mut(0).resume().unwrap();
        table.finish();
        assert_eq!(table.diary(1).notes.len(), MAX_QUEUED_COMMANDS);
        assert_eq!(table.state(0).seat_changes, []);
    }
}

#[test]
fn commands_queue_while_reconnecting_up_to_a_bound_in_bytes() {
    let mut table = Table::playing(2, link("rtt=20"), |builder| builder);
    table.rig.stop_relay();
    table.wait_until(|table| table.session(0).status() == Status::Reconnecting);
    let accepted = (0..100).take_while(|_| table.send(0, 60_000).is_ok()).count();
    assert_eq!((accepted, table.send(0, 60_000)), (17, Err(SendError::QueueFull)));
    table.rig.start_relay();
    table.finish();
    assert_eq!(table.state(1).padding_bytes, 17 * 60_000);
}

#[test]
fn a_match_ends_with_its_outcome_on_the_same_tick_everywhere() {
    let mut table = Table::playing(4, link("rtt=200,jitter=40,loss=10"), |builder| builder);
    table.session_mut(2).send(Order::End).unwrap();
    table.run_for(seconds(5));
    for (_, session) in table.sessions() {
        assert!(matches!(session.status(), Status::Finished { agreed: true, .. }));
        assert_eq!(session.outcome(), Some(&Seat::new(2)));
        assert_eq!(session.tick(), table.session(0).tick());
    }
    assert_eq!(table.send(0, 0), Err(SendError::Ended));
}

#[test]
fn the_owner_sets_the_speed_for_everyone() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let mut table = Table::playing(2, link("rtt=60"), |builder| builder.pacing(pacing));
        for (percent, ticks) in [(300, 600), (50, 100)] {
            table.session_mut(0).set_speed(percent).unwrap();
            table.run_for(seconds(3));
            let before = table.session(1).tick();
            table.run_for(seconds(10));
            assert!((table.session(1).tick() - before).abs_diff(ticks) <= 3, "{pacing:?}");
        }
        assert!(table.session_mut(0).set_speed(801).is_err());
        table.finish();
    }
}
