//! A battle of Archers between four bots, with 2,000 soldiers, fog and a wall, through a session.

use std::time::Duration;

use archers_rules::{Battle, Command, Landscape, Order, Outcome, Setup};
use lockstride::testing::{Link, Rig};
use lockstride::{Replay, Session, Status, Vec2, fx};

use crate::digest::Digest;

const TICKS: u64 = 500;
/// The match of [`live`] as the first release played it, with no keyframes.
const REVISION_1: &[u8] = include_bytes!("../../golden/battle-1.lockstride");

/// Under revision 1 of the rules, which only a replay runs.
pub(super) fn recorded(digest: &mut Digest) {
    let replay = Replay::from_bytes(REVISION_1).expect("the golden replay is sound");
    let mut rig = Rig::<Battle>::new(0);
    let peer = rig.add(Link::default(), |builder, _| builder.replay(&replay));
    let session = rig.session_mut(peer.expect("it is this game's")).expect("it has been added");
    session.play_to(TICKS).expect("a replay can seek");
    while matches!(session.status(), Status::Seeking { .. }) {
        session.update(Duration::ZERO).expect("every tick gives its recorded hash");
    }
    add_result(session, digest);
}

/// Under the newest rules.
pub(super) fn live(digest: &mut Digest) {
    let map = Landscape::Ruins.map(128).expect("the size is valid");
    let setup = Setup::new(map, 2000).fog(true).ticks(TICKS);
    // A rig's session reads no clock, and a solo one has no network to decide when a command runs.
    // Bots play the three open seats, and the first seat's army stands its ground.
    let mut rig = Rig::<Battle>::new(0);
    let peer = rig.add(Link::default(), |builder, _| builder.seats(4).seed(9).solo(setup));
    let session = rig.session_mut(peer.expect("the armies fit")).expect("it has been added");
    session.update(Duration::ZERO).expect("the match starts");

    let site = session.current().expect("it has started").sides()[0].site();
    let from = site + Vec2::new(fx!(12), fx!(-10));
    let order = Order::Build { from, to: from + Vec2::from_ints(0, 12) };
    session.send(Command { sequence: 0, order }).expect("the seat is its own");
    for _ in 0..TICKS {
        session.single_step().expect("a solo match can be stepped");
        session.update(Duration::ZERO).expect("the tick runs");
    }
    add_result(session, digest);
}

fn add_result(session: &Session<Battle>, digest: &mut Digest) {
    let battle = session.current().expect("it has started");
    assert!(battle.killed() > 100, "only {} soldiers died", battle.killed());
    assert!(battle.units().any(|unit| unit.kind == archers_rules::Kind::Wall));
    assert_eq!(session.outcome(), Some(&Outcome::Drawn));
    // The session's hash is a chain over the snapshot of every tick.
    digest.add(session.hash());
}
