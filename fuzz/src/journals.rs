//! Journals: a real one is changed while its player is away, who then comes back with it.

use std::time::Duration;

use lockstride::testing::{Link, Rig};
use lockstride::{Pacing, Status};

use crate::container::{is_understood, rewrite};
use crate::game::{FINISH, Tally};
use crate::script::Script;
use crate::text::assert_plain;

/// Keeps an input quick.
const RATE: u32 = 4;

/// Reads the input as a journal, or as changes to one.
pub fn journals(input: &[u8]) {
    let mut script = Script(input);
    let style = script.byte();
    let is_set = |bit: u8| style >> bit & 1 == 1;
    let mut rig = Rig::<Tally>::new(1);
    rig.set_frame_rate(RATE);
    for _ in 0..2 {
        let pacing = if is_set(0) { Pacing::Strict } else { Pacing::Realtime };
        rig.add(Link::default(), |builder, room| {
            builder.tick_rate(RATE).pacing(pacing).seed(1).name("Ann").join_or_create(room, 7)
        })
        .unwrap();
    }
    // With the first state as its base, or with an anchor.
    for second in 0..if is_set(1) { 4 } else { 15 } {
        rig.run_for(Duration::from_secs(1));
        let _ = rig.session_mut(1).unwrap().send(vec![second]);
    }

    let token = rig.kill(1).unwrap();
    rig.visit_journals(1, |journal, setup| {
        let journal = if style >= 224 { setup } else { journal };
        assert!(is_understood(journal), "the container has changed");
        let script = Script(script.0);
        *journal =
            if style < 16 { script.rest_or_edited(journal) } else { rewrite(journal, script) };
    });
    if is_set(2) {
        rig.start_relay();
    }
    if is_set(3) {
        rig.kill(0);
    }
    rig.restart(1, |builder, room| {
        builder.resumable().iter().flat_map(|it| it.names()).for_each(assert_plain);
        builder.seat_token(token).join(room)
    })
    .unwrap();
    rig.run_for(Duration::from_secs(6));
    let _ = rig.session_mut(1).unwrap().send(vec![FINISH]);
    rig.run_for(Duration::from_secs(2));

    // The rig has checked the invariants. Nothing in one player's journal may end another's match.
    if let Some(other) = rig.session(0) {
        assert!(other.status() != Status::Ended, "{:?}", other.error());
    }
    rig[1].error().inspect(|error| assert_plain(&error.to_string()));
}
