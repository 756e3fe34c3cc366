//! Recording a match as it goes, and playing it back like any other.

use std::io::{self, Write};
use std::time::Duration;

use lockstride::{
    Audience, FileError, Notice, Playback, Replay, Rng, Save, Seat, SendError, Session,
    SessionError, SlowMachine, Status,
};
use lockstride_sim::{Setup, Table, Tally, Tape, arrive, link, millis, seconds, watch};

/// A match of three that lasts so long, with chat and a lowered tick rate in it, and its replay.
fn recorded(time: Duration, has_keyframes: bool) -> (Table, Replay) {
    let tape = Tape::default();
    let mut table = Table::playing(3, link("rtt=60,loss=2"), |builder| {
        let builder = builder.name("Ann").slow_machine(SlowMachine::LowersRateTo(10));
        builder.record_to(tape.clone()).keyframes(has_keyframes).record_whispers(true)
    });
    table.rig.set_frame_rate(20);
    table.frames_per_note = 20;
    table.rig.set_tick_cost(1, millis(75));
    table.run_for(seconds(3));
    table
        .session_mut(1)
        .chat(Audience::Seats([Seat::new(0)].into_iter().collect()), "psst")
        .unwrap();
    table.rig.set_tick_cost(1, millis(0));
    table.run_for(time - seconds(3));
    table.finish();
    (table, Replay::from_bytes(tape.bytes()).unwrap())
}

fn open(replay: &Replay) -> Session<Tally> {
    let mut session = Session::builder().replay(replay).unwrap();
    session.update(Duration::ZERO).unwrap();
    session
}

fn play_to(session: &mut Session<Tally>, tick: u64) -> (u64, u64) {
    session.play_to(tick).unwrap();
    arrive(session).unwrap();
    (session.tick(), session.hash())
}

fn seek(session: &mut Session<Tally>, tick: u64) -> (u64, u64) {
    session.seek(tick).unwrap();
    arrive(session).unwrap();
    (session.tick(), session.hash())
}

#[test]
fn a_replay_plays_in_real_time_to_the_same_end_with_its_events_and_chat() {
    let (table, replay) = recorded(seconds(15), true);
    assert!(replay.is_complete() && replay.names().eq(["Ann", "", ""]));
    let [line] = replay.chat().collect::<Vec<_>>()[..] else { panic!("one line") };
    assert!(
        line.text == "psst" && line.from == Some(Seat::new(1)) && line.to != Audience::Everyone
    );

    let (mut session, mut now, mut notes, mut chat) =
        (open(&replay), Duration::ZERO, 0, Vec::new());
    while session.status() == Status::Playing {
        now += millis(10);
        let frame = session.update(now).unwrap();
        notes += frame.events().filter(|emitted| emitted.playback == Playback::Live).count();
        chat.extend(
            frame
                .notices()
                .iter()
                .filter(|n| matches!(n, Notice::Chat { .. }))
                .map(|_| frame.tick()),
        );
    }
    assert!(matches!(session.status(), Status::ReplayEnded { complete: true, .. }));
    assert_eq!(
        (session.hash(), session.outcome()),
        (table.session(0).hash(), table.session(0).outcome())
    );
    assert_eq!((notes, chat), (table.diary(0).notes.len(), vec![line.tick]));
    assert!(table.state(0).rates.len() > 2);
    assert!(now.as_millis().abs_diff((table.state(0).seconds.raw() * 1000 / 65536) as u128) < 100);
}

#[test]
fn a_replay_pauses_steps_and_speeds_up_and_takes_no_commands() {
    let mut session = open(&recorded(seconds(10), true).1);
    session.pause().unwrap();
    assert!(matches!(session.update(seconds(1)).unwrap().status(), Status::Paused { .. }));
    session.single_step().unwrap();
    assert_eq!(session.update(seconds(2)).unwrap().tick(), 1);
    session.resume().unwrap();
    session.set_speed(400).unwrap();
    assert_eq!(session.update(millis(2100)).unwrap().tick(), 9);
    assert_eq!(session.send(lockstride_sim::Order::End), Err(SendError::NoSeat));
}

#[test]
fn a_seek_anywhere_in_30_minutes_runs_at_most_600_ticks_and_matches_straight_playback() {
    let (_, replay) = recorded(seconds(30 * 60), true);
    let (mut straight, last) = (open(&replay), *replay.ticks().end());
    let mut rng = Rng::new(1);
    let mut ticks: Vec<u64> = (0..60).map(|_| rng.range(0..last)).collect();
    ticks.extend([0, 1, 599, 600, 601, 1199, 1200, last - 1, last]);
    ticks.sort_unstable();
    let mut expected: Vec<_> = ticks.into_iter().map(|tick| play_to(&mut straight, tick)).collect();
    assert_eq!(straight.stats().ticks_run, last);
    rng.shuffle(&mut expected);

    let mut seeker = open(&replay);
    for (tick, hash) in expected {
        let before = seeker.stats().ticks_run;
        assert_eq!(seek(&mut seeker, tick), (tick, hash));
        assert!(seeker.stats().ticks_run - before <= 600);
        assert!(seeker.frame().events().all(|emitted| emitted.playback == Playback::Seeking));
    }
    assert_eq!(seek(&mut seeker, u64::MAX).0, last);
}

#[test]
fn without_keyframes_a_seek_backwards_starts_over() {
    let (_, replay) = recorded(seconds(70), false);
    let mut session = open(&replay);
    let early = seek(&mut session, 700);
    seek(&mut session, 1000);
    assert_eq!((seek(&mut session, 700), session.stats().ticks_run), (early, 1700));
    session.seek(0).unwrap();
    let frame = session.update(Duration::ZERO).unwrap();
    assert!(matches!(frame.notices(), [Notice::Loaded { tick: 0, .. }]), "{:?}", frame.notices());
}

#[test]
fn any_tick_of_a_replay_can_be_forked_into_a_live_match() {
    let (_, replay) = recorded(seconds(40), true);
    for tick in [0, 47, 650] {
        let mut session = open(&replay);
        seek(&mut session, tick);
        let save = Save::from_bytes(session.save().unwrap().as_bytes()).unwrap();
        let (mut table, tape) = (Table::new(2), Tape::default());
        table.add(link("rtt=60"), |builder, room| {
            builder.name("Ann").record_to(tape.clone()).start_at(2).load(&save)?.create(room)
        });
        table.run_for(seconds(1));
        table.add(link("rtt=60"), |builder, room| builder.name("Zoe").join(room));
        table.wait_until(|table| table.session(1).current().is_some());
        assert_eq!((table.session(1).current(), save.tick()), (session.current(), tick));
        table.run_for(seconds(3));
        table.session_mut(1).send(lockstride_sim::Order::End).unwrap();
        table.wait_until(|table| {
            matches!(table.session(0).status(), Status::Finished { agreed: true, .. })
        });

        let fork = Replay::from_bytes(tape.bytes()).unwrap();
        assert!(*fork.ticks().start() == tick && fork.names().eq(["Ann", "Zoe", ""]));
        // A stored state must not pass for the start.
        assert_eq!(fork.gaps().count(), usize::from(tick == 0));
        let mut again = open(&fork);
        watch(&mut again).unwrap();
        assert_eq!(again.hash(), table.session(1).hash());
    }
}

#[test]
fn a_file_cut_off_at_any_byte_plays_up_to_its_last_whole_chunk_and_says_so() {
    let (_, whole) = recorded(seconds(8), true);
    let (mut straight, mut ends) = (open(&whole), Vec::new());
    for length in 0..whole.as_bytes().len() {
        match Replay::from_bytes(&whole.as_bytes()[..length]) {
            Err(error) => assert!(ends.is_empty() && matches!(error, FileError::Incomplete { .. })),
            Ok(cut) if ends.last() == Some(cut.ticks().end()) => assert!(!cut.is_complete()),
            Ok(cut) => {
                let mut session = open(&cut);
                assert_eq!(
                    play_to(&mut session, u64::MAX),
                    play_to(&mut straight, *cut.ticks().end())
                );
                assert!(matches!(session.status(), Status::ReplayEnded { complete: false, .. }));
                ends.push(session.tick());
            }
        }
    }
    assert!(ends.len() > 8 && ends.windows(2).all(|pair| pair[1] - pair[0] <= 20), "{ends:?}");
}

#[test]
fn a_replay_whose_last_2000_bytes_are_zeros_plays_up_to_there_and_says_so() {
    let (_, whole) = recorded(seconds(20), true);
    let mut bytes = whole.as_bytes().to_vec();
    let kept = bytes.len() - 2000;
    bytes[kept..].fill(0);
    let mut session = open(&Replay::from_bytes(bytes).unwrap());
    let (tick, hash) = play_to(&mut session, u64::MAX);
    assert!(matches!(session.status(), Status::ReplayEnded { complete: false, .. }));
    assert!(tick > 100 && (tick, hash) == play_to(&mut open(&whole), tick), "{tick}");
}

#[test]
fn every_flipped_bit_is_reported_as_damage() {
    let (_, whole) = recorded(seconds(4), true);
    for bit in 0..8 * whole.as_bytes().len() {
        let mut bytes = whole.as_bytes().to_vec();
        bytes[bit / 8] ^= 1 << (bit % 8);
        // A last byte that has become 0 is what a power cut leaves.
        if bytes[bit / 8..].iter().all(|&byte| byte == 0) {
            assert!(!Replay::from_bytes(bytes).unwrap().is_complete());
            continue;
        }
        match Replay::from_bytes(bytes).unwrap_err() {
            FileError::NotLockstride | FileError::NewerFormat { .. } => assert!(bit < 8 * 16),
            error => assert!(matches!(error, FileError::Damaged { .. }), "bit {bit}: {error}"),
        }
    }
}

#[test]
fn a_replay_holds_no_whisper_by_default() {
    let tape = Tape::default();
    let mut table = Table::playing(2, link(""), |builder| builder.record_to(tape.clone()));
    for (from, to) in [(0, 1), (1, 0)] {
        let (session, to) = (table.session_mut(from), [Seat::new(to)].into_iter().collect());
        session.chat(Audience::Seats(to), "psst").unwrap();
        session.send_message(Audience::Seats(to), b"attack here").unwrap();
    }
    table.session_mut(1).chat(Audience::Everyone, "gg").unwrap();
    table.run_for(seconds(1));
    table.finish();
    let heard = table.diary(0).notices.iter().map(|(_, notice)| notice);
    assert_eq!(
        heard.filter(|it| matches!(it, Notice::Chat { .. } | Notice::Message { .. })).count(),
        5
    );
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    assert!(replay.chat().map(|line| line.text).eq(["gg"]) && replay.file().messages().len() == 1);
}

#[test]
fn a_file_grows_as_the_match_goes_and_is_never_replaced() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("match.lockstride");
    let mut table = Table::playing(2, link(""), |builder| builder.record(&path));
    table.run_for(seconds(10));
    let wanted = table.session(0).tick() - 21;
    let is_written = |_| {
        std::thread::sleep(millis(5));
        Replay::read(&path)
            .is_ok_and(|replay| *replay.ticks().end() >= wanted && !replay.is_complete())
    };
    assert!((0..6000).any(is_written));

    let again = Session::<Tally>::builder().record(&path).solo(Setup::default()).unwrap_err();
    assert!(
        again.to_string().starts_with("can't record: ")
            && again.to_string().contains("match.lockstride")
    );
    table.session_mut(0).leave();
    assert_eq!(*Replay::read(&path).unwrap().ticks().end(), table.session(0).tick());
    assert_eq!(Save::read(&path).unwrap_err().to_string(), "the file is a replay, and no save");
}

#[test]
fn a_match_that_never_starts_leaves_no_file() {
    let (folder, mut table) = (tempfile::tempdir().unwrap(), Table::new(1));
    table.add(link(""), |builder, room| builder.record(folder.path().join("none")).join(room));
    table.wait_until(|table| table.session(0).error().is_some());
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 0);
}

struct SmallDisk(Tape);

impl Write for SmallDisk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match 2000 - self.0.bytes().len() {
            0 => Err(io::ErrorKind::StorageFull.into()),
            room => self.0.write(&bytes[..room.min(bytes.len())]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_stops_the_recording_with_a_notice_and_not_the_match() {
    let tape = Tape::default();
    let mut table =
        Table::playing(2, link(""), |builder| builder.record_to(SmallDisk(tape.clone())));
    table.run_for(seconds(30));
    table.finish();
    let reasons = table.diary(0).notices.iter().filter_map(|(_, notice)| match notice {
        Notice::RecordingStopped { reason, .. } => Some(reason.as_str()),
        _ => None,
    });
    assert!(reasons.eq(["no storage space"]));
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    assert!(!replay.is_complete() && play_to(&mut open(&replay), u64::MAX).0 > 60);
}

#[test]
fn a_repaired_peers_replay_has_no_gap_and_verifies() {
    let tape = Tape::default();
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder.record_to(tape.clone()));
    table.frames_per_note = 10;
    table.taint(0, 42);
    table.run_for(seconds(8));
    table.finish();
    assert_verifies(&tape, &table);
}

fn assert_verifies(tape: &Tape, table: &Table) {
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    assert_eq!(replay.gaps().count(), 0);
    assert_eq!(
        play_to(&mut open(&replay), u64::MAX),
        (table.session(1).tick(), table.session(1).hash())
    );
}

#[test]
fn a_replay_that_has_skipped_ticks_plays_across_them_and_verifies_only_up_to_them() {
    let tape = Tape::default();
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder.record_to(tape.clone()));
    table.frames_per_note = 10;
    table.run_for(seconds(3));
    table.rig.set_tick_cost(0, millis(200));
    table.run_for(seconds(70));
    table.rig.set_tick_cost(0, millis(0));
    table.finish();
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    let (mut session, gap) = (open(&replay), replay.gaps().next().unwrap());
    watch(&mut session).unwrap();
    assert_eq!(session.hash(), table.session(1).hash());
    assert_eq!(play_to(&mut session, 40).0, 40);
    assert_eq!(seek(&mut session, gap.start + 5).0, gap.end);

    // Also from beyond the gap.
    session.play_to(u64::MAX).unwrap();
    let Err(SessionError::Gap { from, to, .. }) = arrive(&mut session) else { panic!("no gap") };
    assert_eq!((from..to, session.tick()), (gap, from));
}

#[test]
fn verifying_runs_the_ticks_that_a_seek_has_passed_over() {
    let tape = Tape::default();
    let mut table = Table::playing(1, link(""), |builder| builder.record_to(tape.clone()));
    table.corrupt(0, 42);
    table.run_for(seconds(32));
    table.finish();
    let mut session = open(&Replay::from_bytes(tape.bytes()).unwrap());
    assert_eq!(seek(&mut session, 610).0, 610);
    session.play_to(u64::MAX).unwrap();
    assert!(matches!(arrive(&mut session), Err(SessionError::Mismatch { tick: 42, .. })));
}

#[test]
fn a_replay_holds_the_history_that_a_rebuild_kept_and_not_its_peers_own() {
    let tape = Tape::default();
    let mut table = Table::playing(3, link("rtt=100"), |builder| builder.record_to(tape.clone()));
    table.run_for(seconds(4));
    table.frames_per_note = 10;
    (1..3).for_each(|peer| table.rig.set_link(peer, link("loss=100")));
    table.run_for(seconds(1));
    table.rig.start_relay();
    table.rig.freeze(0, seconds(10));
    (1..3).for_each(|peer| table.rig.set_link(peer, link("rtt=100")));
    table.run_for(seconds(15));
    table.finish();
    assert_verifies(&tape, &table);
}

#[test]
fn a_replay_that_this_machine_computes_otherwise_stops_at_that_tick() {
    let tape = Tape::default();
    let mut table = Table::playing(1, link(""), |builder| builder.record_to(tape.clone()));
    table.corrupt(0, 42);
    table.run_for(seconds(4));
    table.finish();
    let mut session = open(&Replay::from_bytes(tape.bytes()).unwrap());
    session.play_to(u64::MAX).unwrap();
    assert!(matches!(arrive(&mut session), Err(SessionError::Mismatch { tick: 42, .. })));
}
