//! What a machine that can't keep up causes.

use lockstride::{Fx, GameTime, Pacing, SessionBuilder, SlowMachine};
use lockstride_sim::{Table, Tally, link, millis, seconds};

/// Three players, of whom the last has been slow for ten seconds.
fn with_slow_peer(options: impl FnOnce(SessionBuilder<Tally>) -> SessionBuilder<Tally>) -> Table {
    let mut table = Table::playing(3, link("rtt=100"), options);
    table.frames_per_note = 30;
    table.run_for(seconds(2));
    table.rig.set_tick_cost(2, millis(75));
    table.run_for(seconds(10));
    table
}

/// The game time that passes for the first and the last peer in 20 s, in tenths of a second.
fn game_time(table: &mut Table) -> [i64; 2] {
    let now = |table: &Table| [0, 2].map(|peer| table.state(peer).seconds);
    let before = now(table);
    table.run_for(seconds(20));
    [0, 1].map(|side| ((now(table)[side] - before[side]) * Fx::from_int(10)).raw() >> 16)
}

fn recovers(mut table: Table) -> Table {
    table.rig.set_tick_cost(2, millis(0));
    table.run_for(seconds(10));
    assert!(game_time(&mut table).iter().all(|tenths| tenths.abs_diff(200) <= 2));
    assert!(table.session(0).tick().abs_diff(table.session(2).tick()) <= 4);
    table.finish();
    assert_eq!(table.state(0).seat_changes, []);
    table
}

#[test]
fn in_realtime_a_slow_machine_falls_behind_alone_by_default() {
    let mut table = with_slow_peer(|builder| builder);
    let [healthy, slow] = game_time(&mut table);
    assert!(healthy.abs_diff(200) <= 1 && slow < 140, "{healthy} {slow}");
    assert!(recovers(table).session(0).stats().stalled.is_zero());
}

#[test]
fn a_slow_machine_can_fall_behind_alone_in_strict_pacing_too() {
    let policy = SlowMachine::FallsBehind;
    let mut table = with_slow_peer(|builder| builder.pacing(Pacing::Strict).slow_machine(policy));
    let [healthy, slow] = game_time(&mut table);
    assert!(healthy.abs_diff(200) <= 2 && slow < 140, "{healthy} {slow}");
    recovers(table);
}

#[test]
fn a_slow_machine_can_slow_the_match_for_everyone() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        let policy = SlowMachine::SlowsMatch;
        let mut table = with_slow_peer(|builder| builder.pacing(pacing).slow_machine(policy));
        let [healthy, slow] = game_time(&mut table);
        assert!((90..134).contains(&healthy) && healthy.abs_diff(slow) <= 3, "{healthy} {slow}");
        assert!(table.session(0).stats().speed_percent < 67);
        assert_eq!(recovers(table).state(0).rates.len(), 1);
    }
}

#[test]
fn the_tick_rate_drops_and_recovers_on_whole_seconds_at_the_same_game_speed() {
    for is_default in [true, false] {
        let mut table = with_slow_peer(|builder| match is_default {
            true => builder.pacing(Pacing::Strict),
            false => builder.slow_machine(SlowMachine::LowersRateTo(8)),
        });
        assert!(game_time(&mut table).iter().all(|tenths| tenths.abs_diff(200) <= 3));
        assert!((10..=13).contains(&table.session(0).stats().tick_rate));
        let table = recovers(table);
        let rates = &table.state(1).rates;
        assert!(rates.len() >= 3 && rates[rates.len() - 1].2 == 20, "{rates:?}");
        assert!(rates.iter().all(|&(_, at, _)| at == GameTime::from_secs(at.as_secs())));
    }
}

#[test]
fn the_tick_rate_stays_within_its_range() {
    let mut table = with_slow_peer(|builder| builder.slow_machine(SlowMachine::LowersRateTo(16)));
    table.run_for(seconds(10));
    assert_eq!(table.state(0).rates.iter().map(|&(.., rate)| rate).min(), Some(16));
    recovers(table);
}

#[test]
fn a_game_with_few_frames_keeps_up_and_a_freeze_buys_no_long_frame() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.rig.set_tick_cost(1, millis(12));
    table.rig.set_frame_rate(4);
    table.run_for(seconds(20));
    assert!(table.session(0).tick().abs_diff(table.session(1).tick()) <= 6);

    table.rig.set_frame_rate(60);
    table.run_for(seconds(1));
    table.rig.freeze(1, seconds(1));
    let (mut most, until) = (0, table.rig.now() + seconds(5));
    let mut ticks = table.session(1).tick();
    while table.rig.next_frame(until).is_some() {
        let before = std::mem::replace(&mut ticks, table.session(1).tick());
        most = most.max(ticks - before);
    }
    assert_eq!(most, 2);
}
