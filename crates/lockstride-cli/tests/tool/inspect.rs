//! `lockstride inspect`, as a user runs it.

use std::fs;
use std::process::Output;

use assert_cmd::Command;
use lockstride_sim::{Table, Tape, link, seconds};
use serde_json::{Value, json};
use tempfile::TempDir;

const MARKUP: &str = "<script>alert(1)</script>";

/// A match in which peer 1 diverges on tick 42: its replay, its report and a save.
fn files() -> [Vec<u8>; 3] {
    let tape = Tape::default();
    let mut table =
        Table::playing(3, link("rtt=40"), |builder| builder.name(MARKUP).record_to(tape.clone()));
    table.corrupt(1, 42);
    table.rig.corrupt(1, 42, |state| state.players[1].0 = format!("\u{1b}[2J{MARKUP}"));
    table.run_for(seconds(5));
    let save = table.session(0).save().unwrap();
    table.session_mut(0).leave();
    [
        tape.bytes(),
        table.diary(1).reports().next().unwrap().as_bytes().into(),
        save.as_bytes().into(),
    ]
}

fn inspect(bytes: &[u8], flags: &[&str]) -> (TempDir, Output) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("file"), bytes).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_lockstride"));
    let output =
        command.current_dir(&folder).args(["inspect", "file"]).args(flags).output().unwrap();
    (folder, output)
}

#[test]
fn a_signature_is_checked_against_the_keys_that_are_given() {
    let tape = Tape::default();
    let mut table = Table::playing(2, link("rtt=40"), |builder| builder.record_to(tape.clone()));
    table.finish();
    let (key, other) =
        (table.rig.relay_key().to_string(), Table::new(2).rig.relay_key().to_string());
    let ([unsigned, ..], signed) = (files(), tape.bytes());
    let cases: [(&[u8], &[&str], _, _, _); 6] = [
        (&signed, &[], 0, json!(null), ""),
        (
            &signed,
            &["--relay-key", &other, "--relay-key", &key, "--room", "rig"],
            0,
            json!(true),
            "",
        ),
        (&signed, &["--relay-key", &other], 1, json!(false), "another relay"),
        (&signed, &["--relay-key", &key, "--room", "arena"], 1, json!(false), "another room"),
        (&signed[..signed.len() - 5], &["--relay-key", &key], 1, json!(false), "outcome"),
        (&unsigned, &["--relay-key", &key], 1, json!(false), "no signature"),
    ];
    for (bytes, flags, status, is_valid, words) in cases {
        let (_, output) = inspect(bytes, &[flags, &["--json"]].concat());
        let json: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!((output.status.code(), &json["signature_valid"]), (Some(status), &is_valid));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
    }
    assert_eq!(json_of(&signed).1["signature"], table.session(1).signature().unwrap().to_string());
    assert_eq!(inspect(&signed, &["--relay-key", "abc"]).1.status.code(), Some(2));
}

fn json_of(bytes: &[u8]) -> (Option<i32>, Value) {
    let (_, output) = inspect(bytes, &["--json"]);
    (output.status.code(), serde_json::from_slice(&output.stdout).unwrap())
}

#[test]
fn a_report_prints_its_fields_without_the_games_code() {
    let [_, report, _] = files();
    let text = String::from_utf8(inspect(&report, &[]).1.stdout).unwrap();
    assert!(text.contains("\ntick 42  digest  0 (peers 0, 2)  2 (peer 1)\n"), "{text}");
    assert!(text.contains("verdict     majority") && !text.contains('\u{1b}'), "{text}");
    let (status, json) = json_of(&report);
    assert_eq!((status, &json["desync"]["tick"]), (Some(0), &json!(42)));
    assert_eq!(json["desync"]["differences"][1], json!({"path": "digest", "values": ["0", "2"]}));
}

#[test]
fn a_page_says_the_same_and_players_text_stays_text() {
    let [_, report, _] = files();
    let (folder, output) = inspect(&report, &["--html", "page.html"]);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    assert!(output.status.success() && page.contains("<tr><td>42<td>digest<td>0<td>2"), "{page}");
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script"));
    assert_eq!(inspect(&report, &["--html"]).1.stdout, page.as_bytes());

    let (folder, output) = inspect(&report, &["--html", "./file"]);
    assert_eq!(
        (output.status.code(), fs::read(folder.path().join("file")).unwrap()),
        (Some(2), report)
    );
}

#[test]
fn replays_and_saves_are_described() {
    let [replay, _, save] = files().map(|bytes| json_of(&bytes).1);
    for (json, kind) in [(&replay, "replay"), (&save, "save")] {
        let facts = ["format_version", "players", "complete", "kind"].map(|key| json[key].clone());
        assert_eq!(facts, [json!(2), json!(3), json!(true), json!(kind)]);
        assert!(json["ticks"].as_u64().unwrap() > 100 && json.get("desync").is_none());
    }
    assert_eq!(replay["ticks"], save["ticks"]);
}

#[test]
fn a_file_that_is_cut_off_newer_or_damaged_is_described_as_far_as_it_goes() {
    let [replay, ..] = files();
    let middle = replay.len() / 2;
    let (status, cut) = json_of(&replay[..middle]);
    assert_eq!((status, &cut["complete"]), (Some(0), &json!(false)));
    assert!((1..100).contains(&cut["ticks"].as_u64().unwrap()));

    let changed = |at: usize| {
        let mut bytes = replay.clone();
        bytes[at] ^= 8;
        bytes
    };
    let (status, newer) = json_of(&changed(12));
    assert_eq!(
        (status, &newer["format_version"], &newer["game"]),
        (Some(0), &json!(10), &json!("tally"))
    );
    assert_eq!(newer["problem"], "the file has format 10, and this program reads formats up to 2");

    let (status, damaged) = json_of(&changed(middle));
    assert_eq!((status, &damaged["ticks"]), (Some(2), &cut["ticks"]));
    assert!(damaged["problem"].as_str().unwrap().starts_with("the file is damaged at byte "));
}

#[test]
fn any_other_file_gives_one_message_and_status_2() {
    let (_, output) = inspect(b"type octile\n", &["--json"]);
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(2), &b""[..]));
    assert_eq!(
        String::from_utf8_lossy(&output.stderr),
        "error: \"file\": this is not a Lockstride file\n"
    );
}
