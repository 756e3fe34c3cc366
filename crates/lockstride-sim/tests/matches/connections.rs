//! Connections that go bad without ending, and links that hiccup.

use lockstride::{Pacing, Status};
use lockstride_sim::{Table, link, millis, seconds};

fn reconnections(table: &Table, peer: usize) -> usize {
    table.diary(peer).statuses.iter().filter(|(_, status)| *status == Status::Reconnecting).count()
}

#[test]
fn a_path_that_starts_to_drop_large_datagrams_holds_a_command_up_for_under_5_seconds() {
    for pacing in [Pacing::Realtime, Pacing::Strict] {
        // The command is on its way from the peer on that path, or to it.
        for (sender, bytes) in [(1, 2000), (0, 2000), (1, 900), (0, 900), (0, 20_000)] {
            let mut table = Table::playing(2, link("rtt=100"), |builder| builder.pacing(pacing));
            table.rig.set_link(1, link("rtt=100,datagram=872"));
            table.run_for(seconds(5));
            table.send(sender, bytes).unwrap();
            let time = table.wait_until(|table| !table.diary(1).notes.is_empty());
            assert!(time < seconds(5), "{pacing:?}, {bytes} bytes from {sender}: {time:?}");
            table.frames_per_note = 10;
            table.run_for(seconds(5));
            table.finish();
            assert_eq!([0, 1].map(|peer| reconnections(&table, peer)), [0, 1]);
        }
    }
}

#[test]
fn datagrams_shrink_until_they_get_through() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.rig.set_link(1, link("rtt=100,datagram=256"));
    table.send(1, 2000).unwrap();
    table.finish();
    assert_eq!(reconnections(&table, 1), 2);
}

#[test]
fn a_connection_that_is_only_bad_or_idle_is_kept() {
    for text in ["rtt=300,jitter=30,loss=10", "rtt=100,kbps=12", "rtt=40,loss=5,reorder=10"] {
        let mut table = Table::playing(2, link(text), |builder| builder);
        table.frames_per_note = 60;
        table.run_for(seconds(120));
        table.session_mut(0).pause().unwrap();
        table.run_for(seconds(60));
        assert_eq!([0, 1].map(|peer| reconnections(&table, peer)), [0, 0], "{text}");
    }
}

#[test]
fn latency_is_back_within_40_ms_of_the_old_figure_5_seconds_after_three_outages() {
    for (outage, offset) in
        [100, 250, 600].into_iter().flat_map(|ms| [0, 450, 850].map(|at| (ms, at)))
    {
        let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
        table.frames_per_note = 5;
        table.run_for(seconds(15) + millis(offset));
        let before = table.diary(1).mean_latency_since(table.rig.now() - seconds(5));
        for _ in 0..3 {
            table.rig.set_link(1, link("rtt=100,loss=100"));
            table.run_for(millis(outage));
            table.rig.set_link(1, link("rtt=100"));
            table.run_for(seconds(5));
        }
        let since = table.rig.now();
        table.run_for(seconds(2));
        let after = table.diary(1).mean_latency_since(since);
        assert!(after < before + millis(40), "outages of {outage} ms: {before:?}, then {after:?}");
    }
}
