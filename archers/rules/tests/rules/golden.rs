//! Files that an earlier build wrote. They pin the rules and the layout of the state.
//!
//! If one fails, matches that players have recorded no longer play. New rules are a new version,
//! whose files `cargo xtask golden` records beside these.

use std::time::Duration;

use archers_rules::Battle;
use lockstride::state::snapshot;
use lockstride::{Replay, Save, Session, Status};

use crate::field::Field;

const REPLAY: &[u8] = include_bytes!("../../golden/replay-1.lockstride");
const SAVE: &[u8] = include_bytes!("../../golden/save-1.lockstride");

fn replay() -> Session<Battle> {
    Session::builder().replay(&Replay::from_bytes(REPLAY).unwrap()).unwrap()
}

fn arrive(session: &mut Session<Battle>) {
    let hint = "the rules have changed; keep the old ones under their version";
    while matches!(session.update(Duration::ZERO).expect(hint).status(), Status::Seeking { .. }) {}
}

#[test]
fn the_golden_replay_plays_to_its_stored_hashes_from_the_start_and_from_a_keyframe() {
    let (mut played, mut sought) = (replay(), replay());
    played.play_to(u64::MAX).unwrap();
    sought.seek(u64::MAX).unwrap();
    [&mut played, &mut sought].into_iter().for_each(arrive);
    assert!(matches!(played.status(), Status::ReplayEnded { complete: true, .. }));
    assert_eq!((played.tick(), played.hash()), (sought.tick(), sought.hash()));
    assert!(sought.stats().ticks_run < played.stats().ticks_run);
    assert!(played.current().unwrap().killed() > 50);
}

#[test]
fn the_golden_save_holds_the_replays_state_and_plays_on() {
    let (save, mut replay) = (Save::from_bytes(SAVE).unwrap(), replay());
    replay.play_to(save.tick()).unwrap();
    arrive(&mut replay);
    let mut field = Field { session: Session::builder().load(&save).unwrap().solo().unwrap() };
    field.session.update(Duration::ZERO).unwrap();
    let then = replay.current().unwrap();
    // The replay runs under the first release's rules of movement, and the save under today's.
    let mut migrated: Battle = snapshot::read(&snapshot::to_vec(then).unwrap()).unwrap();
    lockstride::Game::restore(&mut migrated, replay.setup().unwrap()).unwrap();
    assert!(snapshot::to_vec(field.battle()).unwrap() == snapshot::to_vec(&migrated).unwrap());
    assert!(field.battle().world().positions().eq(then.world().positions()));
    field.run(10);
    assert!(field.battle().killed() > then.killed());
}
