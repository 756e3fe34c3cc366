//! Archers' golden replay, which was recorded on x86-64, played from its start and from a keyframe.

use std::time::Duration;

use archers_rules::Battle;
use lockstride::testing::{Link, Rig};
use lockstride::{Replay, Status};

use crate::digest::Digest;

const FILE: &[u8] = include_bytes!("../../../../archers/rules/golden/replay-1.lockstride");

/// The file holds the hash of every tick, and playing checks each, so the pin needs only how far it got.
pub(super) fn run(digest: &mut Digest) {
    let replay = Replay::from_bytes(FILE).expect("the golden replay is sound");
    for uses_keyframes in [false, true] {
        // A rig's session reads no clock.
        let mut rig = Rig::<Battle>::new(0);
        let peer = rig.add(Link::default(), |builder, _| builder.replay(&replay));
        let session = rig.session_mut(peer.expect("it is this game's")).expect("it has been added");
        let sought =
            if uses_keyframes { session.seek(u64::MAX) } else { session.play_to(u64::MAX) };
        sought.expect("a replay can seek");
        let hint =
            "results differ from the recording's; if that is meant, run `cargo xtask golden`";
        while matches!(session.update(Duration::ZERO).expect(hint).status(), Status::Seeking { .. })
        {
        }
        digest.add((session.tick(), session.stats().ticks_run));
    }
}
