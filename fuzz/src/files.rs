//! Replays, saves and desync reports: real ones with their records edited and their checksums
//! mended, which are then described, played, sought in and resumed.

use std::sync::LazyLock;
use std::time::Duration;

use lockstride::testing::{Link, Rig, reproduce};
use lockstride::{Audience, Notice, Replay, Save, Session, SessionError};
use lockstride_replay::{MatchFile, Side};

use crate::container::{is_understood, rewrite};
use crate::game::{FINISH, Tally, glitch};
use crate::script::Script;
use crate::text::{assert_plain, plain};

/// A short replay with a repair in it, one long enough for a keyframe, a report and a save.
static SAMPLES: LazyLock<[Vec<u8>; 4]> = LazyLock::new(|| {
    let ([short, report, save], [long, ..]) = (play_match(20), play_match(240));
    [short, long, report, save]
});

/// Reads the input as a file, or as changes to one.
pub fn files(input: &[u8]) {
    let mut script = Script(input);
    let (choice, target) = (usize::from(script.byte()), script.byte());
    let sample = &SAMPLES[choice % SAMPLES.len()];
    let bytes = if choice < 32 { script.rest_or_edited(sample) } else { rewrite(sample, script) };

    let (file, error) = MatchFile::salvage(bytes.clone());
    plain(error.map_or(Ok(()), Err));
    plain(file.setup());
    plain(file.desync_state(Side::Repaired));
    std::hint::black_box((file.span(), file.outcome(), file.is_complete()));

    if let Ok(replay) = Replay::from_bytes(bytes.clone()) {
        describe(&replay);
        plain(Session::builder().replay(&replay).map(|session| watch(session, target)));
    }
    if let Ok(save) = Save::from_bytes(bytes) {
        let resumed = Session::builder().seed(1).load(&save).and_then(|resumed| resumed.solo());
        plain(resumed.map(|mut session| run(&mut session, 0..3)));
    }
}

fn describe(replay: &Replay) {
    let chat = replay.chat().map(|line| line.text);
    replay.names().chain(chat).chain([replay.game()]).for_each(assert_plain);
    if let Some(desync) = replay.desync() {
        desync.to_string().split('\n').for_each(assert_plain);
        assert!(!desync.range().is_empty());
        if replay.ticks().end() - replay.ticks().start() < 50 {
            std::hint::black_box(reproduce::<Tally>(replay).is_ok());
        }
    }
}

fn watch(mut session: Session<Tally>, target: u8) {
    run(&mut session, 0..3);
    plain(session.seek(u64::from(target) * 3));
    run(&mut session, 3..6);
    plain(session.save());
    plain(session.seek(u64::from(target) / 8));
    run(&mut session, 6..8);
    plain(if target < 128 { session.seek(u64::MAX) } else { session.play_to(u64::MAX) });
    run(&mut session, 8..10);
}

fn run(session: &mut Session<Tally>, frames: std::ops::Range<u32>) {
    for frame in frames {
        plain(session.update(Duration::from_millis(100) * frame));
        assert!(!matches!(session.error(), Some(SessionError::Panicked { .. })));
        session.check_invariants().unwrap();
        std::hint::black_box((session.status(), session.seats(), session.stats()));
    }
}

/// Two peers play for three seconds, and the second diverges: its recording, report and save.
fn play_match(tick_rate: u32) -> [Vec<u8>; 3] {
    let (mut recording, writer) = std::io::pipe().unwrap();
    let mut rig = Rig::<Tally>::new(1);
    for writer in [None, Some(writer)] {
        rig.add(Link::default(), |builder, room| {
            let builder = builder.tick_rate(tick_rate).seed(1).name("Ann").report_folder(None);
            writer
                .into_iter()
                .fold(builder, |builder, to| builder.record_to(to))
                .join_or_create(room, 7)
        })
        .unwrap();
        rig.run_for(Duration::from_millis(300));
    }
    let session = rig.session_mut(1).unwrap();
    session.chat(Audience::Everyone, "hello").unwrap();
    session.send(vec![1, 2, 3]).unwrap();
    let save = session.save().unwrap().as_bytes().to_vec();

    let (mut report, mut is_due, until) = (None, true, rig.now() + Duration::from_secs(3));
    while rig.next_frame(until) == Some(0) {}
    while let Some(peer) = rig.next_frame(until) {
        // The peers take turns. It is set for the second's frames until one has run a tick.
        is_due &= glitch(false) || peer == 0;
        glitch(is_due && peer == 0);
        for notice in rig.session(peer).unwrap().frame().notices() {
            if let Notice::DesyncReport { report: written, .. } = notice {
                report = Some(written.as_bytes().to_vec());
            }
        }
    }
    rig.session_mut(1).unwrap().send(vec![FINISH]).unwrap();
    rig.run_for(Duration::from_millis(300));
    drop(rig);

    let mut replay = Vec::new();
    std::io::copy(&mut recording, &mut replay).unwrap();
    let files = [replay, report.expect("a desync was reported"), save];
    for file in &files {
        assert!(is_understood(file), "the container has changed");
    }
    files
}
