//! Files that the first release wrote, under revision 1 of the rules, for a game that isn't ours.
//! Its replays and reports play to their old hashes, and its saves go on under the newest rules.

mod pen;

use std::time::Duration;

use lockstride::desync::Side;
use lockstride::state::snapshot;
use lockstride::testing::{Rig, reproduce};
use lockstride::world::{World, map::Map};
use lockstride::{Notice, RULES_REVISION, Replay, Save, Session, Status, Vec2, fx};
use pen::Pen;

const REPLAY: &[u8] = include_bytes!("replay-1.lockstride");
/// Of the replay's state after 60 ticks, with the flock on its way to (20, 3).
const SAVE: &[u8] = include_bytes!("save-1.lockstride");
const REPORT: &[u8] = include_bytes!("report-1.lockstride");
const REPORT_OF_START: &[u8] = include_bytes!("report-of-start-1.lockstride");
const SAVED_HASH: u64 = 0x895b_2ad6_72fe_9da5;
const LAST_HASH: u64 = 0xccdd_9983_1af8_5463;

fn watch(file: &[u8]) -> Session<Pen> {
    Session::builder().replay(&Replay::from_bytes(file).unwrap()).unwrap()
}

fn arrive(session: &mut Session<Pen>) {
    while matches!(session.update(Duration::ZERO).unwrap().status(), Status::Seeking { .. }) {}
}

/// Plays a file to its end with every hash checked, and gives its last tick and hash.
fn verify(file: &[u8]) -> (u64, u64) {
    let mut session = watch(file);
    session.play_to(u64::MAX).unwrap();
    arrive(&mut session);
    assert!(matches!(session.status(), Status::ReplayEnded { complete: true, .. }));
    (session.tick(), session.hash())
}

fn run(session: &mut Session<Pen>, ticks: u32) {
    session.update(Duration::ZERO).unwrap();
    for _ in 0..ticks {
        session.single_step().unwrap();
        session.update(Duration::ZERO).unwrap();
    }
}

fn world(session: &Session<Pen>) -> &World {
    &session.current().unwrap().world
}

/// A world's snapshot starts with it.
fn revision_of(world: &World) -> u32 {
    snapshot::to_vec(world).unwrap()[0].into()
}

fn revision_of_file(file: &[u8]) -> u32 {
    Replay::from_bytes(file).unwrap().header().identity.rules_revision
}

#[test]
fn a_replay_plays_to_its_old_hashes_and_seeks_by_its_keyframe_and_its_start() {
    assert_eq!(verify(REPLAY), (660, LAST_HASH));

    let mut session = watch(REPLAY);
    session.seek(660).unwrap();
    arrive(&mut session);
    assert_eq!((session.hash(), session.stats().ticks_run), (LAST_HASH, 60));
    session.seek(60).unwrap();
    arrive(&mut session);
    assert_eq!((session.hash(), revision_of(world(&session))), (SAVED_HASH, 1));
}

#[test]
fn a_replay_plays_on_a_thread_of_its_own() {
    let mut session = watch(REPLAY);
    session.play_to(u64::MAX).unwrap();
    let mut thread = session.spawn(|_, _: &mut ()| {}).unwrap();
    while !thread.status().is_over() {
        std::thread::sleep(Duration::from_millis(2));
    }
    let session = thread.stop();
    assert_eq!((session.error(), session.hash()), (None, LAST_HASH));
}

#[test]
fn the_old_rules_reach_nothing_beside_the_replay() {
    let (mut replay, mut live) = (watch(REPLAY), Session::<Pen>::builder().solo(11).unwrap());
    for _ in 0..3 {
        run(&mut replay, 1);
        run(&mut live, 1);
    }
    let bare = World::new(&Map::from_fn(4, 4, |_, _| true).unwrap());
    assert_eq!(
        [world(&replay), world(&live), &bare].map(revision_of),
        [1, RULES_REVISION, RULES_REVISION]
    );
}

#[test]
fn a_report_is_reproduced_from_its_keyframe_or_its_start() {
    for file in [REPORT, REPORT_OF_START] {
        let found = reproduce::<Pen>(&Replay::from_bytes(file).unwrap()).unwrap();
        assert_eq!((found.side(), found.divergence()), (Some(Side::Kept), None));
    }
}

#[test]
fn a_save_made_of_a_replay_names_the_old_revision_and_resumes_as_the_old_save_does() {
    let mut replay = watch(REPLAY);
    run(&mut replay, 60);
    let made = replay.save().unwrap();
    assert_eq!(revision_of_file(made.as_bytes()), 1);
    let mut shown = watch(made.as_bytes());
    run(&mut shown, 0);
    assert_eq!(revision_of(world(&shown)), 1);

    let [new, old] = [made, Save::from_bytes(SAVE).unwrap()].map(|save| {
        let mut session = Session::<Pen>::builder().load(&save).unwrap().solo().unwrap();
        run(&mut session, 20);
        (session.hash(), revision_of(world(&session)))
    });
    assert_eq!((new, new.1), (old, RULES_REVISION));
}

#[test]
fn a_save_goes_on_under_the_newest_rules_and_its_recording_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("resumed.lockstride");
    let save = Save::from_bytes(SAVE).unwrap();
    let mut session = Session::<Pen>::builder().record(&path).load(&save).unwrap().solo().unwrap();
    let mut old = watch(REPLAY);
    run(&mut session, 0);
    run(&mut old, 60);
    assert!(world(&session).positions().eq(world(&old).positions()));
    assert_eq!((session.tick(), session.hash()), (60, SAVED_HASH));
    assert_eq!(revision_of(world(&session)), RULES_REVISION);
    assert_eq!(revision_of_file(session.save().unwrap().as_bytes()), RULES_REVISION);
    let migrated = snapshot::to_vec(world(&session)).unwrap();

    // The order outlives the migration.
    run(&mut session, 500);
    let goal = Vec2::from_ints(20, 3);
    assert!(world(&session).positions().all(|(_, at)| at.is_within(goal, fx!(4))));

    session.leave();
    let recording = std::fs::read(&path).unwrap();
    assert_eq!(revision_of_file(&recording), RULES_REVISION);
    assert_eq!(verify(&recording), (560, session.hash()));
    // It begins with the migrated state, so it plays whatever becomes of the migration.
    let file = Replay::from_bytes(recording).unwrap();
    let (_, first) = file.file().keyframe(file.file().segments()[0].first_entry()).unwrap();
    assert!(first.ends_with(&migrated));
}

#[test]
fn a_save_goes_on_over_a_relay_with_no_desync_and_every_recording_verifies() {
    let folder = tempfile::tempdir().unwrap();
    let path = |peer: usize| folder.path().join(format!("{peer}.lockstride"));
    let save = Save::from_bytes(SAVE).unwrap();
    let (mut rig, link) = (Rig::<Pen>::new(1), "rtt=60".parse().unwrap());
    rig.add(link, |builder, room| builder.start_at(0).record(path(0)).load(&save)?.create(room))
        .unwrap();
    rig.run_for(Duration::from_secs(1));
    // One spectator starts from the save too, and one comes late and is given a state.
    rig.add(link, |builder, room| builder.record(path(1)).watch(room)).unwrap();
    rig.run_for(Duration::from_secs(1));
    rig[0].start().unwrap();
    let play = |rig: &mut Rig<Pen>, seconds| {
        let until = rig.now() + Duration::from_secs(seconds);
        while let Some(peer) = rig.next_frame(until) {
            let notices = rig[peer].frame().notices();
            assert!(!notices.iter().any(|notice| matches!(notice, Notice::Desync { .. })));
        }
    };
    play(&mut rig, 3);
    rig.add(link, |builder, room| builder.record(path(2)).watch(room)).unwrap();
    rig[0].send((3, 13)).unwrap();
    play(&mut rig, 3);
    rig[0].pause().unwrap();
    play(&mut rig, 2);

    let end = (rig[0].tick(), rig[0].hash());
    assert!(end.0 > 160);
    assert_eq!([0, 1, 2].map(|peer| rig[peer].stats().loads), [0, 0, 1]);
    drop(rig);
    for peer in 0..3 {
        let recording = std::fs::read(path(peer)).unwrap();
        assert_eq!((revision_of_file(&recording), verify(&recording)), (RULES_REVISION, end));
    }
}
