//! Nothing is lost: a crash, a power cut or a dropped session leaves a match that goes on.

use std::fs;
use std::path::{Path, PathBuf};

use lockstride::{
    Notice, Refusal, Save, Seat, SeatStatus, Session, SessionBuilder, SessionError, Status,
};
use lockstride_replay::Cover;
use lockstride_sim::{Death, Order, Setup, Table, Tally, link, millis, seconds};

fn on_disk(builder: SessionBuilder<Tally>, folder: &Path) -> SessionBuilder<Tally> {
    builder.journal_folder(Some(folder.into()))
}

/// Two copies of the game on one machine, three seconds into a match.
fn playing_on_disk(seed: u64, folder: &Path) -> Table {
    let mut table = Table::new(seed);
    for (seat, name) in (0..).zip(["Ann", "Bob"]) {
        table.add(link("rtt=40"), |builder, room| {
            let builder = on_disk(builder, folder).name(name).seat(Seat::new(seat));
            builder.seats(2).join_or_create(room, Setup::default())
        });
    }
    table.frames_per_note = 20;
    table.run_for(seconds(3));
    table
}

fn journals(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder.join("tally")).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().unwrap() == "journal").collect()
}

#[test]
fn everyone_may_crash_at_once_with_the_relay_and_loses_less_than_2_seconds() {
    for players in [1, 3] {
        for (round, death) in (0..8).zip([Death::Killed, Death::PowerCut].into_iter().cycle()) {
            let mut table = Table::playing(players, link("rtt=100,loss=2"), |builder| builder);
            table.frames_per_note = 10;
            table.run_for(millis(9000 + round * 330));
            let peers = 0..usize::from(players);
            let reached = peers.clone().map(|peer| table.session(peer).tick()).max().unwrap();
            table.rig.stop_relay();
            peers.clone().for_each(|peer| table.end(peer, death));
            table.run_for(seconds(5));
            table.rig.start_relay();
            peers.for_each(|peer| table.rejoin(peer));
            table.wait_until(|table| table.session(0).current().is_some());
            table.run_for(millis(100));
            assert!(table.session(0).tick() + 38 >= reached, "{players} {round}");
            table.finish();
            assert!(table.sessions().all(|(_, session)| session.stats().loads == 0));
        }
    }
}

#[test]
fn a_power_cut_for_everyone_in_the_first_tick_does_not_lose_the_match() {
    let mut table = Table::playing(2, link(""), |builder| builder);
    table.rig.start_relay();
    for peer in 0..2 {
        table.end(peer, Death::PowerCut);
        table.rejoin(peer);
    }
    table.finish();
}

#[test]
fn a_player_without_a_journal_waits_for_the_only_donor_however_long_that_is_frozen() {
    let mut table = Table::playing(2, link("rtt=100"), |builder| builder);
    table.run_for(seconds(15));
    table.rig.freeze(1, seconds(200));
    table.end(0, Death::Wiped);
    table.rejoin(0);
    table.run_for(seconds(210));
    assert_eq!(table.session(0).status(), Status::Playing);
    table.finish();
}

#[test]
fn a_dropped_session_keeps_its_seat_and_nobody_waits_for_it() {
    let mut table =
        Table::playing(2, link("rtt=40"), |builder| builder.pacing(lockstride::Pacing::Strict));
    table.run_for(seconds(2));
    table.end(1, Death::Dropped);
    let before = table.session(0).tick();
    table.run_for(seconds(5));
    assert!(table.session(0).tick() > before + 85);
    table.run_for(seconds(40));
    table.rejoin(1);
    table.wait_until(|table| table.session(0).seats()[1].status == SeatStatus::Playing);
    table.finish();
    assert!(table.state(0).seat_changes.iter().all(|change| change.2 != SeatStatus::Left));
}

#[test]
fn a_damaged_journal_costs_a_transfer_and_not_the_seat() {
    for place in 0..40 {
        let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
        table.frames_per_note = 20;
        table.run_for(seconds(12));
        table.kill(1);
        table.rig.visit_journals(1, |bytes, setup| {
            let at = (setup.len() + bytes.len()) * place / 40;
            *setup.iter_mut().chain(bytes).nth(at).unwrap() ^= 1;
        });
        table.rejoin(1);
        table.finish();
    }
}

#[test]
fn a_player_whose_journal_has_lost_its_state_waits_for_the_others_to_come_back() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.run_for(seconds(3));
    (0..2).for_each(|peer| table.kill(peer));
    table.rig.start_relay();
    table.rig.visit_journals(1, |bytes, _| {
        let with_cover = (0..bytes.len()).find(|&end| Cover::read(&bytes[..end]).is_some());
        bytes.truncate(with_cover.unwrap());
    });
    table.rejoin(1);
    table.run_for(seconds(60));
    table.rejoin(0);
    table.finish();
    assert_eq!(table.session(1).error(), None);
}

#[test]
fn a_try_to_resume_that_reaches_nobody_leaves_the_journal_as_it_was() {
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder);
    table.run_for(seconds(3));
    table.kill(1);
    table.rig.stop_relay();
    let mut versions = Vec::new();
    table.rig.visit_journals(1, |bytes, setup| versions.push([bytes.clone(), setup.clone()]));
    table.rejoin(1);
    table.run_for(seconds(5));
    assert_eq!(table.session(1).status(), Status::Connecting);
    table.end(1, Death::Dropped);
    table.rig.visit_journals(1, |bytes, setup| versions.push([bytes.clone(), setup.clone()]));
    assert_eq!(versions[0], versions[1]);
}

#[test]
fn a_journal_does_not_bring_back_a_match_that_has_ended_without_its_player() {
    let mut table = Table::playing(3, link("rtt=40"), |builder| builder);
    table.run_for(seconds(2));
    table.kill(2);
    table.finish();
    (0..2).for_each(|peer| table.session_mut(peer).leave());
    table.run_for(seconds(700));
    table.rejoin(2);
    table.wait_until(|table| table.session(2).error().is_some());
    assert_eq!(table.session(2).error(), Some(&SessionError::Refused(Refusal::MatchOver)));
}

#[test]
fn a_match_is_listed_once_no_copy_of_the_game_plays_it_and_until_it_is_over() {
    let folder = tempfile::tempdir().unwrap();
    let list = || on_disk(Session::builder(), folder.path()).resumable();
    let mut table = playing_on_disk(1, folder.path());
    assert_eq!(list().len(), 0);

    table.end(1, Death::Dropped);
    let [interrupted] = &list()[..] else { panic!("one match") };
    assert!(interrupted.names().eq(["Ann", "Bob"]) && !interrupted.is_hosted());
    let token = interrupted.seat_token();
    assert!(!format!("{interrupted:?}").contains(&token.to_string()));
    table
        .rig
        .restart(1, |builder, room| on_disk(builder, folder.path()).seat_token(token).join(room))
        .unwrap();
    assert_eq!(list().len(), 0);

    table.finish();
    assert_eq!((table.session(1).seat(), table.session(1).stats().loads), (Some(Seat::new(1)), 0));
    assert_eq!(fs::read_dir(folder.path().join("tally")).unwrap().count(), 0);
}

#[test]
fn leaving_or_discarding_removes_a_journal() {
    let folder = tempfile::tempdir().unwrap();
    let mut table = playing_on_disk(1, folder.path());
    table.session_mut(0).leave();
    table.end(1, Death::Dropped);
    assert_eq!(journals(folder.path()).len(), 1);
    let builder = on_disk(Session::builder(), folder.path());
    builder.discard(&builder.resumable()[0]);
    assert_eq!(journals(folder.path()).len(), 0);
}

#[cfg(unix)]
#[test]
fn a_journal_is_private_to_its_user() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    drop(playing_on_disk(1, folder.path()));
    let mode = |path: &PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert!(journals(folder.path()).iter().map(mode).eq([0o600; 2]));
    assert!(journals(folder.path()).iter().all(|it| mode(&it.with_extension("setup")) == 0o600));
    assert_eq!(mode(&folder.path().join("tally")), 0o700);
}

#[test]
fn a_game_keeps_8_journals_beside_those_in_use_and_other_files_stay() {
    let folder = tempfile::tempdir().unwrap();
    drop(playing_on_disk(0, folder.path()));
    let notes = folder.path().join("tally/notes.txt");
    fs::write(&notes, "").unwrap();
    (1..8).for_each(|seed| drop(playing_on_disk(seed, folder.path())));
    assert!(journals(folder.path()).len() == 8 + 2 && notes.exists());
}

#[test]
fn a_journal_does_not_grow_with_its_match() {
    let mut table = Table::playing(2, link(""), |builder| builder);
    table.rig.set_frame_rate(20);
    table.frames_per_note = 5;
    let [early, late] = [15, 600].map(|time| {
        let mut largest = 0;
        for _ in 0..time {
            table.run_for(seconds(1));
            table
                .rig
                .visit_journals(0, |bytes, setup| largest = largest.max(bytes.len() + setup.len()));
        }
        largest
    });
    assert!(early > 1000 && late < early * 3 / 2, "{early} {late}");
}

#[test]
fn a_setup_is_written_once_however_often_the_state_is() {
    let mut table = Table::playing(1, link(""), |builder| builder);
    table.run_for(seconds(2));
    let mut marked = Vec::new();
    table.rig.visit_journals(0, |_, setup| {
        setup.push(7);
        marked.clone_from(setup);
    });
    table.run_for(seconds(35));
    table.kill(0);
    table.rig.visit_journals(0, |bytes, setup| {
        assert!(Cover::read(bytes).unwrap().tick >= 600);
        assert_eq!(*setup, marked);
    });
    table.rig.start_relay();
    table.rejoin(0);
    table.finish();
}

#[test]
fn a_journal_has_the_setup_that_its_lobby_chose_last() {
    let folder = tempfile::tempdir().unwrap();
    let chosen = Setup { map: vec![3; 1000].into(), ..Setup::default() };
    let mut table = Table::new(1);
    table.add(link(""), |builder, room| {
        on_disk(builder, folder.path()).seats(1).ready(false).create(room, Setup::default())
    });
    table.run_for(seconds(2));
    table.session_mut(0).set_setup(&chosen).unwrap();
    table.run_for(seconds(1));
    table.session_mut(0).set_ready(true);
    table.run_for(seconds(25));
    let token = table.session(0).seat_token().unwrap();
    table.end(0, Death::Dropped);

    table.rig.start_relay();
    let resume = |builder, room| on_disk(builder, folder.path()).seat_token(token).join(room);
    table.rig.restart(0, resume).unwrap();
    table.rig.run_for(seconds(15));
    assert_eq!(table.rig[0].status(), Status::Playing);
    assert_eq!(table.rig[0].setup().unwrap().map, chosen.map);
}

#[test]
fn a_disk_that_takes_no_journal_costs_one_notice_and_not_the_match() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut table = playing_on_disk(1, file.path());
    let failures = |table: &Table| {
        let notices = table.diary(0).notices.iter();
        notices.filter(|(_, notice)| matches!(notice, Notice::JournalFailed { .. })).count()
    };
    // Its thread keeps real time.
    for _ in 0..6000 {
        if failures(&table) == 0 {
            std::thread::sleep(millis(5));
            table.run_for(millis(50));
        }
    }
    table.run_for(seconds(30));
    table.session_mut(0).send(Order::End).unwrap();
    table.wait_until(|table| {
        matches!(table.session(1).status(), Status::Finished { agreed: true, .. })
    });
    assert_eq!(failures(&table), 1);
}

#[test]
fn a_resumed_save_gives_each_player_their_own_side_in_whatever_order_they_come() {
    let names = ["Ann", "Bob", "Cy"];
    let mut table = Table::new(1);
    for (seat, name) in (0..).zip(names) {
        table.add(link(""), |builder, room| {
            builder.seats(3).seat(Seat::new(seat)).name(name).join_or_create(room, Setup::default())
        });
    }
    table.run_for(seconds(2));
    let save = Save::from_bytes(table.session(0).save().unwrap().as_bytes()).unwrap();

    for (order, seats) in [(["Cy", "Ann", "Bob"], [2, 0, 1]), (["Bob", "Guest", "Ann"], [1, 2, 0])]
    {
        let mut table = Table::new(2);
        table.add(link(""), |builder, room| builder.name(order[0]).load(&save)?.create(room));
        table.run_for(seconds(1));
        assert!(table.session(0).seats().iter().map(|seat| seat.saved_name.as_str()).eq(names));
        for name in &order[1..] {
            table.add(link(""), |builder, room| builder.name(*name).join(room));
            table.run_for(seconds(1));
        }
        assert!(table.sessions().map(|(_, session)| session.seat().unwrap().number()).eq(seats));
        table.finish();
    }
}
