//! `--record` and `archers replay`.

use std::fs;

use lockstride::Save;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{assert_refused, json, number};

/// A folder with the recording `match`, and that battle's final hash.
struct Recorded {
    folder: TempDir,
    hash: Value,
}

impl Recorded {
    fn new(flags: &str) -> Self {
        Self::lasting(700, flags)
    }

    fn lasting(ticks: u64, flags: &str) -> Self {
        let mut recorded = Self { folder: TempDir::new().unwrap(), hash: Value::Null };
        let battle =
            format!("battle --units 60 --ticks {ticks} --link rtt=80 --record match {flags}");
        recorded.hash = json(&mut recorded.archers(&battle))["peers"][0]["hash"].clone();
        recorded
    }

    fn archers(&self, words: &str) -> assert_cmd::Command {
        let mut command = crate::archers(words);
        command.current_dir(&self.folder);
        command
    }

    fn replay(&self, flags: &str) -> Value {
        json(&mut self.archers(&format!("replay {flags}")))
    }

    fn bytes(&self) -> Vec<u8> {
        fs::read(self.folder.path().join("match")).unwrap()
    }

    fn write(&self, name: &str, bytes: &[u8]) {
        fs::write(self.folder.path().join(name), bytes).unwrap();
    }
}

#[test]
fn a_replay_verifies_to_the_final_hash_whatever_befell_the_peers() {
    for faults in [
        "",
        "--players 3 --fault kill:0@50+2 --fault corrupt:1@300 --fault relay@500+1",
        // Whichever peer records is repaired.
        "--players 3 --fault corrupt:0@100 --fault corrupt:1@200 --fault corrupt:2@300",
    ] {
        let recorded = Recorded::new(faults);
        let end = json!({
            "tick": 700, "hash": recorded.hash, "ticks_simulated": 700, "complete": true,
            "first_tick": 0, "gaps": [], "disputed": false, "forked": false,
        });
        assert_eq!(recorded.replay("match --verify"), end);
    }
}

#[test]
fn a_replay_with_a_gap_does_not_verify() {
    // The peer that records falls so far behind that it takes the others' state.
    let recorded = Recorded::lasting(3400, "--players 3 --fault slow:0@100+150");
    let output =
        recorded.archers("replay match --verify --json").assert().code(1).get_output().clone();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["first_tick"], &report["tick"]), (&json!(0), &report["gaps"][0][0]));
    assert!(String::from_utf8(output.stderr).unwrap().contains("has a gap from tick"));
    assert_eq!(recorded.replay("match --seek 3400")["hash"], recorded.hash);
}

#[test]
fn a_seek_starts_from_a_keyframe_and_equals_straight_playback() {
    let (with, without) = (Recorded::new(""), Recorded::new("--no-keyframes"));
    for (tick, simulated) in [(0, 0), (123, 123), (650, 50)] {
        let flags = format!("match --seek {tick}");
        let (sought, played) = (with.replay(&flags), without.replay(&flags));
        assert_eq!((&sought["tick"], &sought["hash"]), (&json!(tick), &played["hash"]));
        assert_eq!([&sought, &played].map(|it| it["ticks_simulated"].clone()), [simulated, tick]);
    }
    assert!(without.bytes().len() < with.bytes().len());

    with.replay("match --seek 123 --save moment");
    assert_eq!(Save::read(with.folder.path().join("moment")).unwrap().tick(), 123);
}

#[test]
fn a_replay_that_is_cut_off_plays_as_far_as_it_goes_and_says_so() {
    let recorded = Recorded::new("--no-keyframes");
    let bytes = recorded.bytes();
    recorded.write("cut", &bytes[..bytes.len() - 3000]);
    let end = recorded.replay("cut --verify");
    assert!(end["complete"] == false && (100.0..700.0).contains(&number(&end["tick"])));
    assert_eq!(end["hash"], recorded.replay(&format!("match --seek {}", end["tick"]))["hash"]);
    let output = recorded.archers("replay cut --verify").assert().success().get_output().clone();
    assert!(String::from_utf8(output.stderr).unwrap().starts_with("cut is incomplete"));
}

#[test]
fn what_cannot_be_played_or_written_is_refused_and_no_file_is_replaced() {
    let recorded = Recorded::new("");
    let sound = recorded.bytes();
    let mut damaged = sound.clone();
    damaged[sound.len() / 2] ^= 1;
    recorded.write("damaged", &damaged);
    recorded.write("notes", b"buy arrows, and more arrows");
    for (words, parts) in [
        ("replay missing --verify", ["missing", "os error"]),
        ("replay notes --verify", ["notes", "not a Lockstride file"]),
        ("replay damaged --verify", ["damaged:", "damaged at byte"]),
        ("replay match --json", ["--json", "--verify"]),
        // Other systems always have a display.
        #[cfg(target_os = "linux")]
        ("replay match", ["no window", "--verify"]),
        ("replay match --seek 701", ["no tick 701", "0 to 700"]),
        ("replay match --seek 1 --save match", ["match", "exists"]),
        ("battle --record match", ["match", "exists"]),
        ("battle --reports match", ["can't make the folder", "match"]),
    ] {
        assert_refused(&mut recorded.archers(words), &parts);
    }
    assert_eq!(recorded.bytes(), sound);
}
