//! A peer that diverges is caught, explains where, and is repaired, with no code in the game.

use lockstride::desync::{Desync, Side, Verdict};
use lockstride::testing::{desync_test, reproduce};
use lockstride::{
    FileKind, Notice, Pacing, Refusal, Replay, Seat, SeatStatus, SessionError, Status,
};
use lockstride_sim::{Order, Setup, Table, Tally, link, millis, seconds};

fn alarms(table: &Table, peer: usize) -> Vec<(u64, Vec<u8>)> {
    let alarm = |(_, notice): &(_, Notice)| match notice {
        Notice::Desync { tick, seats, .. } => {
            Some((*tick, seats.iter().map(Seat::number).collect()))
        }
        _ => None,
    };
    table.diary(peer).notices.iter().filter_map(alarm).collect()
}

/// Runs until this peer has written a report.
fn report(table: &mut Table, peer: usize) -> Replay {
    table.wait_until(|table| table.diary(peer).reports().next().is_some());
    table.diary(peer).reports().next().unwrap().clone()
}

fn findings(table: &mut Table, peer: usize) -> Desync {
    report(table, peer).desync().unwrap().clone()
}

#[test]
fn with_default_settings_one_flipped_field_gives_a_report_that_names_its_tick_and_path() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    table.corrupt(1, 42);
    let report = report(&mut table, 1);
    table.finish();
    let desync = report.desync().unwrap();
    assert_eq!(desync.to_string(), "tick 42  digest  0 (peers 0, 2)  2 (peer 1)");
    assert_eq!(
        (report.kind(), report.ticks(), desync.verdict()),
        (FileKind::Report, 42..=43, Verdict::Majority)
    );
    for side in [Side::Kept, Side::Repaired].map(|side| desync.side(side)) {
        assert!(
            side.platform().contains(std::env::consts::ARCH) && side.build().contains("rustc 1.")
        );
    }
    assert!((0..3).all(|peer| alarms(&table, peer) == [(50, vec![1])]));
    assert_eq!(
        table.sessions().map(|(peer, _)| table.diary(peer).reports().count()).sum::<usize>(),
        1
    );
    assert_eq!(table.session(1).stats().repairs, 1);
    assert!([0, 2].iter().all(|&peer| table.session(peer).stats().stalled.is_zero()));
}

#[test]
fn in_a_tie_the_side_whose_result_does_not_repeat_loses() {
    for (wrong, pacing) in [(0, Pacing::Realtime), (1, Pacing::Realtime), (0, Pacing::Strict)] {
        let mut table =
            Table::playing(2, link("rtt=100,jitter=10,loss=2"), |builder| builder.pacing(pacing));
        table.frames_per_note = 5;
        table.corrupt(wrong, 77);
        let desync = findings(&mut table, wrong);
        assert_eq!(
            (desync.tick(), desync.range(), desync.verdict()),
            (77, 77..=77, Verdict::Repeated)
        );
        table.finish();
    }
}

#[test]
fn in_a_tie_that_neither_side_repeats_both_go_on_from_what_they_get_the_second_time() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.taint(0, 33);
    table.taint(1, 35);
    assert_eq!([0, 1].map(|peer| findings(&mut table, peer).tick()), [33, 35]);
    table.finish();
    assert_eq!(table.state(0).digest, 0);
}

#[test]
fn spectators_do_not_vote_and_are_repaired_too() {
    let mut table = Table::playing(1, link("rtt=60"), |builder| builder);
    let spectators = [1, 2].map(|_| table.watch(link("rtt=60")));
    table.run_for(seconds(4));
    table.corrupt(1, 120);
    table.corrupt(2, 120);
    // Both have the same wrong state, and outnumber the player.
    table.rig.corrupt(2, 120, |state| state.digest = 2);
    let reports = spectators.map(|peer| findings(&mut table, peer).to_string());
    assert_eq!(reports, ["tick 120  digest  0 (peer 0)  2 (a spectator)"; 2]);
    table.finish();
    assert_eq!(alarms(&table, 0), []);
}

#[test]
fn where_the_ring_no_longer_holds_the_tick_the_report_says_so_and_gives_the_range() {
    let mut table = Table::new(1);
    for seat in [0, 1, 2].map(Seat::new) {
        table.add(link("rtt=200"), |builder, room| {
            let setup = Setup { state_bytes: 10_000, ..Setup::default() };
            builder.seats(3).seat(seat).snapshot_memory(90_000).join_or_create(room, setup)
        });
    }
    table.corrupt(2, 103);
    let desync = findings(&mut table, 2);
    let later = desync.compared_tick().unwrap();
    assert!((104..110).contains(&later), "{later}");
    assert_eq!((desync.tick(), desync.range()), (103, 103..=later));
    assert_eq!(
        desync.to_string(),
        format!(
            "tick {later}  digest  0 (peers 0, 1)  2 (peer 2)\n\
             One side no longer held its state of tick 103.\n\
             The states parted within ticks 103 to {later}."
        )
    );
    table.finish();
}

#[test]
fn where_not_every_tick_is_hashed_the_report_gives_the_range() {
    let mut table = Table::playing(2, link("rtt=60"), |builder| builder.snapshot_interval(7));
    table.hash_interval = 7;
    table.corrupt(0, 100);
    let desync = findings(&mut table, 0);
    assert_eq!((desync.range(), desync.verdict()), (98..=104, Verdict::Repeated));
    table.finish();
}

#[test]
fn a_report_names_its_tick_though_the_relay_dies_during_the_repair() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    table.corrupt(2, 42);
    table.wait_until(|table| table.session(2).stats().repairs == 1);
    table.rig.start_relay();
    let desync = findings(&mut table, 2);
    assert_eq!((desync.range(), desync.compared_tick()), (42..=42, Some(42)));
    table.finish();
}

#[test]
fn a_peer_that_was_ruled_wrong_stays_so_when_the_relay_dies_before_its_repair() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.corrupt(0, 42);
    table.wait_until(|table| table.session(0).stats().repairs == 1);
    table.rig.start_relay();
    table.run_for(seconds(8));
    table.finish();
    assert_eq!(table.state(0).digest, 0);
}

#[test]
fn a_wrong_peer_repairs_itself_though_no_other_is_left() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.corrupt(0, 42);
    table.wait_until(|table| table.session(0).stats().repairs == 1);
    table.session_mut(1).leave();
    table.run_for(seconds(15));
    table.finish();
    assert_eq!(table.state(0).digest, 0);
}

#[test]
fn a_desync_in_the_last_tick_is_explained_before_the_match_counts_as_finished() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    table.session_mut(0).send(Order::End).unwrap();
    table.rig.freeze(2, millis(500));
    table.wait_until(|table| table.session(0).outcome().is_some());
    let last = table.session(0).tick() - 1;
    table.corrupt(2, last);
    let has_finished =
        |table: &Table, peer| matches!(table.session(peer).status(), Status::Finished { .. });
    table.wait_until(|table| has_finished(table, 0) && has_finished(table, 1));
    (0..2).for_each(|peer| table.session_mut(peer).leave());
    table.wait_until(|table| {
        matches!(table.session(2).status(), Status::Finished { agreed: true, .. })
    });
    assert_eq!(
        table.diary(2).reports().next().unwrap().desync().unwrap().compared_tick(),
        Some(last)
    );
    assert_eq!(table.session(2).hash(), table.session(0).hash());
}

#[test]
fn a_peer_that_keeps_diverging_is_dropped_with_a_reason() {
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder);
    (1..10).for_each(|round| table.corrupt(2, round * 200));
    table.wait_until(|table| table.session(2).error().is_some());
    assert_eq!(table.session(2).error(), Some(&SessionError::Refused(Refusal::Diverged)));
    assert!(table.diary(2).reports().count() <= 4);
    table.kill(2);
    table.finish();
    assert_eq!(alarms(&table, 0).len(), 4);
    assert_eq!(table.session(0).seats()[2].status, SeatStatus::Dropped);
}

#[test]
fn reports_go_to_a_folder_that_keeps_the_newest_20_and_all_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let others = ["desync-tally-keep.lockstride", "desync-chess-1-0123456789abcdef.lockstride"];
    others.iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
    let mut newest = None;
    for tick in 20..43 {
        let mut table = Table::playing(3, link(""), |builder| {
            builder.report_folder(Some(folder.path().into())).build_name("abc123")
        });
        table.corrupt(0, tick);
        report(&mut table, 0);
        newest = table.diary(0).notices.iter().find_map(|(_, notice)| match notice {
            Notice::DesyncReport { file, .. } => file.clone().unwrap(),
            _ => None,
        });
    }
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 20 + others.len());
    let report = Replay::read(newest.as_ref().unwrap()).unwrap();
    assert!(
        report.desync().unwrap().side(Side::Repaired).build().starts_with("abc123, lockstride")
    );
    assert_eq!(desync_test::<Tally>(newest.unwrap()), Some(Side::Kept));
    let found = reproduce::<Tally>(&report).unwrap().to_string();
    assert_eq!(found, "this machine reproduces the side that was kept, and all its runs agree");
}

#[test]
fn a_game_that_gives_its_folder_has_its_journals_and_its_reports_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = Table::playing(3, link(""), |builder| builder.folder(&folder));
    table.corrupt(0, 25);
    report(&mut table, 0);
    drop(table);
    let own = folder.path().join("lockstride");
    assert_eq!(std::fs::read_dir(own.join("reports")).unwrap().count(), 1);
    let builder = lockstride::Session::<Tally>::builder;
    assert_eq!(builder().folder(&folder).resumable().len(), 1);
    assert_eq!(builder().journal_folder(Some(own.join("journals"))).resumable().len(), 1);
}

#[test]
fn a_folder_that_cannot_be_written_costs_the_file_and_not_the_match() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut table =
        Table::playing(3, link(""), |builder| builder.report_folder(Some(file.path().into())));
    table.corrupt(0, 25);
    assert_eq!(findings(&mut table, 0).tick(), 25);
    let is_failure =
        |(_, notice): &(_, Notice)| matches!(notice, Notice::DesyncReport { file: Err(_), .. });
    assert!(table.diary(0).notices.iter().any(is_failure));
    table.finish();
}
