//! Realtime pacing: nobody waits for anybody.

use std::time::Duration;

use lockstride::{Notice, Seat, SeatStatus, Status};
use lockstride_sim::{Setup, Table, link, millis, seconds};

fn stalled(table: &Table, peer: usize) -> Duration {
    table.session(peer).stats().stalled
}

fn ticks_behind(table: &Table, peer: usize) -> u64 {
    table.session(0).tick().saturating_sub(table.session(peer).tick())
}

/// The mean latency of a peer's commands over this time.
fn latency(table: &mut Table, peer: usize, time: Duration) -> Duration {
    let start = table.rig.now();
    table.frames_per_note = 10;
    table.run_for(time);
    table.diary(peer).mean_latency_since(start)
}

#[test]
fn one_of_8_players_freezes_for_10_seconds_and_nobody_else_stalls() {
    let mut table = Table::playing(8, link("rtt=100"), |builder| builder);
    table.frames_per_note = 60;
    table.run_for(seconds(3));
    table.rig.freeze(5, seconds(10));
    table.run_for(seconds(10) - millis(1));
    assert!(ticks_behind(&table, 5) >= 198);
    assert!(table.wait_until(|table| ticks_behind(table, 5) <= 2) < seconds(2));
    table.finish();
    assert!((0..8).all(|peer| peer == 5 || stalled(&table, peer).is_zero()));
    assert_eq!(table.state(5).seat_changes, []);
}

#[test]
fn a_games_own_hitches_do_not_delay_its_commands_afterwards() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    for _ in 0..6 {
        table.rig.freeze(1, millis(400));
        table.run_for(seconds(2));
    }
    let [steady, hitching] = [0, 1].map(|peer| latency(&mut table, peer, seconds(4)));
    assert!(hitching < steady + millis(20), "{hitching:?} against {steady:?}");
    assert_eq!(stalled(&table, 1), Duration::ZERO);
}

#[test]
fn a_spectator_freezes_for_60_seconds_and_nobody_stalls() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.frames_per_note = 60;
    let spectator = table.add(link("rtt=100"), |builder, room| builder.watch(room));
    table.wait_until(|table| table.session(spectator).status() == Status::Playing);
    table.rig.freeze(spectator, seconds(60));
    table.run_for(seconds(60));
    assert!(table.wait_until(|table| ticks_behind(table, spectator) <= 2) < seconds(6));
    table.finish();
    assert!(stalled(&table, 0).is_zero() && stalled(&table, 1).is_zero());
}

#[test]
fn a_client_is_suspended_for_5_minutes_and_then_plays_on() {
    let mut table = Table::playing(2, link("rtt=100,loss=2"), |builder| builder);
    table.frames_per_note = 60;
    table.send(1, 0).unwrap();
    table.rig.freeze(1, seconds(300));
    table.run_for(seconds(300));
    assert!(table.wait_until(|table| table.state(0).seat_changes.len() == 2) < seconds(8));
    table.send(1, 0).unwrap();
    table.finish();
    let statuses = table.state(1).seat_changes.iter().map(|&(.., status)| status);
    assert!(statuses.eq([SeatStatus::Dropped, SeatStatus::Playing]));
}

#[test]
fn delay_follows_the_round_trip_from_30_to_400_and_back_and_the_tick_rate_holds() {
    let mut table = Table::playing(2, link("rtt=30"), |builder| builder);
    let (start, first_tick) = (table.rig.now(), table.session(1).tick());
    for (text, least, most) in [("rtt=30", 40, 110), ("rtt=400", 410, 480), ("rtt=30", 40, 110)] {
        table.rig.set_link(1, link(text));
        table.run_for(seconds(6));
        let before = table.session(1).tick();
        let mean = latency(&mut table, 1, seconds(10));
        assert!(mean > millis(least) && mean < millis(most), "{text}: {mean:?}");
        assert!((table.session(1).tick() - before).abs_diff(200) <= 1);
    }
    let due = (table.rig.now() - start).as_millis() as u64 / 50;
    assert!((table.session(1).tick() - first_tick).abs_diff(due) <= 2);
    assert!(stalled(&table, 0).is_zero());
    assert_eq!(table.state(0).rates.len(), 1);
    table.finish();
}

#[test]
fn under_heavy_jitter_no_tick_runs_before_its_turn_has_come() {
    let heavy = link("rtt=400,jitter=200,reorder=20,duplicate=10");
    let mut table = Table::new(1);
    table.start(&[link(""), heavy, heavy], Setup::default(), |builder| builder);
    table.frames_per_note = 2;
    let mut hashes = std::collections::BTreeMap::new();
    table.run_until(seconds(30), |table| {
        for (_, session) in table.sessions() {
            let first = *hashes.entry(session.tick()).or_insert(session.hash());
            assert_eq!(session.hash(), first, "tick {}", session.tick());
        }
        false
    });
    assert!(hashes.len() > 590);
    table.finish();
    assert_eq!(table.diary(1).notes, table.diary(0).notes);
}

#[test]
fn each_peer_sizes_its_own_jitter_buffer() {
    let mut table = Table::new(1);
    let links = [link("rtt=100"), link("rtt=100,jitter=40")];
    table.start(&links, Setup::default(), |builder| builder);
    table.run_for(seconds(20));
    let before = stalled(&table, 1);
    table.run_for(seconds(60));
    let [steady, jittery] = [0, 1].map(|peer| table.session(peer).stats().jitter_buffer);
    assert!(steady < millis(20) && jittery > millis(60), "{steady:?} {jittery:?}");
    assert!(stalled(&table, 1) - before < millis(200));
}

#[test]
fn clock_drift_is_corrected_without_a_stall_or_a_jump() {
    let mut table = Table::new(1);
    for drift in [0, 5000, -5000] {
        let peer = table.add(link("rtt=100"), |builder, room| {
            builder.seats(3).join_or_create(room, Setup::default())
        });
        table.rig.set_clock_drift(peer, drift);
    }
    table.run_for(seconds(5));
    let place = |table: &Table, peer| {
        let frame = table.session(peer).frame();
        #[allow(clippy::float_arithmetic, reason = "alpha is for drawing")]
        let alpha = (frame.alpha() * 1000.0) as u64;
        frame.tick() * 1000 + alpha
    };
    let mut places = [0, 1, 2].map(|peer| place(&table, peer));
    let until = table.rig.now() + seconds(120);
    while let Some(peer) = table.rig.next_frame(until) {
        let step = place(&table, peer) - std::mem::replace(&mut places[peer], place(&table, peer));
        // A frame is a third of a tick.
        assert!((295..=372).contains(&step), "peer {peer} moved {step} thousandths of a tick");
    }
    assert!((0..3).all(|peer| stalled(&table, peer).is_zero()));
    assert!((1..3).all(|peer| table.session(peer).tick().abs_diff(table.session(0).tick()) <= 1));
}

#[test]
fn a_command_leaves_in_the_frame_that_sent_it() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.run_for(seconds(1));
    table.send(1, 0).unwrap();
    table.kill(1);
    table.run_for(millis(200));
    assert_eq!(table.diary(0).notes.len(), 1);
}

#[test]
fn latency_can_be_evened_out_between_players() {
    let gap = |is_even| {
        let mut table = Table::new(1);
        let links = [link("rtt=10"), link("rtt=250")];
        table.start(&links, Setup::default(), |builder| builder.even_latency(is_even));
        table.run_for(seconds(10));
        latency(&mut table, 0, seconds(10)).abs_diff(latency(&mut table, 1, seconds(10)))
    };
    assert!(gap(false) > millis(200) && gap(true) < millis(25), "{:?}", gap(true));
}

#[test]
fn a_narrow_link_gets_fewer_datagrams_and_keeps_up() {
    let mut table = Table::new(1);
    // Twenty datagrams a second take 14 kbit/s.
    let links = [link("rtt=100"), link("rtt=100,kbps=12")];
    table.start(&links, Setup::default(), |builder| builder);
    table.run_for(seconds(30));
    let mean = latency(&mut table, 0, seconds(30));
    assert!(mean < millis(160) && ticks_behind(&table, 1) < 20, "{}", table.describe());
    table.finish();
}

#[test]
fn statistics_say_who_has_a_slow_machine_and_who_a_lossy_link() {
    let mut table = Table::new(1);
    let links = [link("rtt=40"), link("rtt=40"), link("rtt=200,loss=15")];
    table.start(&links, Setup::default(), |builder| builder);
    table.rig.set_tick_cost(1, millis(75));
    table.run_for(seconds(20));
    for peer in [0, 2] {
        let seats = table.session(peer).seats();
        let [healthy, slow, lossy] = [0, 1, 2].map(|seat| seats[seat].stats.unwrap());
        assert!(
            healthy.loss_permille == 0 && healthy.ticks_behind <= 2 && healthy.tick_cost.is_zero()
        );
        assert!(slow.tick_cost > millis(70) && slow.ticks_behind > 100 && slow.loss_permille == 0);
        assert!((90..220).contains(&lossy.loss_permille) && lossy.ticks_behind < 10, "{lossy:?}");
        assert!(lossy.round_trip > millis(195) && healthy.round_trip < millis(60));
        assert!(lossy.down_bytes_per_s > healthy.down_bytes_per_s && healthy.up_bytes_per_s > 0);
    }
}

#[test]
fn ticks_that_catch_up_are_marked_and_the_status_says_how_many_are_left() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.frames_per_note = 3;
    table.rig.set_tick_cost(1, millis(5));
    table.run_for(seconds(1));
    table.rig.freeze(1, seconds(5));
    table.run_for(seconds(5));
    let is_late = |table: &Table| {
        let frame = table.session(1).frame();
        frame.events().any(|emitted| emitted.playback == lockstride::Playback::CatchingUp)
            && matches!(frame.status(), Status::CatchingUp { ticks, .. } if ticks > 50)
    };
    assert!(table.wait_until(is_late) < millis(100));
    table.finish();
    assert_eq!(table.diary(1).notes, table.diary(0).notes);
    let is_own = |(_, notice): &&(_, Notice)| matches!(notice, Notice::CommandRan { .. });
    let own_notes = table.diary(0).notes.iter().filter(|(_, seat)| *seat == Seat::new(1));
    assert_eq!(table.diary(1).notices.iter().filter(is_own).count(), own_notes.count());
}

#[test]
fn on_narrow_links_commands_that_come_together_are_spread_over_turns_and_on_others_they_are_not() {
    for (text, is_spread) in [("rtt=200,kbps=28.8", true), ("rtt=200", false)] {
        let mut table = Table::playing(8, link(text), |builder| builder);
        for _ in 0..40 {
            (0..8).for_each(|peer| table.send(peer, 150).unwrap());
            table.run_for(seconds(1));
        }
        let mut ticks: Vec<u64> =
            table.diary(0).notes.iter().rev().take(80).map(|it| it.0).collect();
        ticks.dedup();
        assert_eq!(ticks.len() > 40, is_spread, "{text}: {ticks:?}");
        table.finish();
    }
}
