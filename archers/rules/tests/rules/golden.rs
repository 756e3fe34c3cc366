//! Files that an earlier build wrote. They pin the rules and the layout of the state.
//!
//! If one fails, matches that players have recorded no longer play. New rules are a new version,
//! whose files `cargo xtask golden` records beside these.

use std::time::Duration;

use archers_rules::Battle;
use lockstride::state::snapshot;
use lockstride::{Game, Replay, Save, Session, Status};

use crate::field::Field;

/// A replay of each version, and a save from it.
const FILES: [[&[u8]; 2]; 2] = [
    [
        include_bytes!("../../golden/replay-1.lockstride"),
        include_bytes!("../../golden/save-1.lockstride"),
    ],
    [
        include_bytes!("../../golden/replay-2.lockstride"),
        include_bytes!("../../golden/save-2.lockstride"),
    ],
];

fn open(replay: &[u8]) -> Session<Battle> {
    Session::builder().replay(&Replay::from_bytes(replay).unwrap()).unwrap()
}

fn arrive(session: &mut Session<Battle>) {
    let hint = "the rules have changed; keep the old ones under their version";
    while matches!(session.update(Duration::ZERO).expect(hint).status(), Status::Seeking { .. }) {}
}

#[test]
fn each_golden_replay_plays_to_its_stored_hashes_from_the_start_and_from_a_keyframe() {
    assert_eq!(FILES.len(), Battle::VERSION as usize, "run `cargo xtask golden`");
    for [replay, _] in FILES {
        let (mut played, mut sought) = (open(replay), open(replay));
        played.play_to(u64::MAX).unwrap();
        sought.seek(u64::MAX).unwrap();
        [&mut played, &mut sought].into_iter().for_each(arrive);
        assert!(matches!(played.status(), Status::ReplayEnded { complete: true, .. }));
        assert_eq!((played.tick(), played.hash()), (sought.tick(), sought.hash()));
        assert!(sought.stats().ticks_run < played.stats().ticks_run);
        assert!(played.current().unwrap().killed() > 50);
    }
}

#[test]
fn each_golden_save_holds_its_replays_state_and_plays_on_under_todays_rules() {
    for (version, [replay, save]) in (1..).zip(FILES) {
        let (golden, mut replay) = (Save::from_bytes(save).unwrap(), open(replay));
        replay.play_to(golden.tick()).unwrap();
        arrive(&mut replay);
        let then = replay.current().unwrap();
        // An old replay runs under its release's rules of movement, and a save under today's.
        let mut migrated: Battle = snapshot::read(&snapshot::to_vec(then).unwrap()).unwrap();
        migrated.restore(replay.setup().unwrap()).unwrap();
        for save in [golden, replay.save().unwrap()] {
            assert_eq!(save.version(), version);
            let mut field =
                Field { session: Session::builder().load(&save).unwrap().solo().unwrap() };
            field.session.update(Duration::ZERO).unwrap();
            assert!(
                snapshot::to_vec(field.battle()).unwrap() == snapshot::to_vec(&migrated).unwrap()
            );
            assert!(field.battle().world().positions().eq(then.world().positions()));
            field.run(10);
            assert!(field.battle().killed() > then.killed());
            assert_eq!(field.session.save().unwrap().version(), Battle::VERSION);
        }
    }
}
