//! `archers battle`.

use lockstride::Replay;
use serde_json::{Value, json};

use crate::{archers, assert_is_peer, json, number};

fn battle(flags: &str) -> Value {
    json(&mut archers(&format!("battle --units 200 {flags}")))
}

fn peers(report: &Value) -> &[Value] {
    report["peers"].as_array().unwrap()
}

fn hash(report: &Value) -> &Value {
    &report["peers"][0]["hash"]
}

fn total(report: &Value, key: &str) -> f64 {
    peers(report).iter().map(|peer| number(&peer[key])).sum()
}

fn assert_agrees(report: &Value, ticks: u64) {
    let run = total(report, "commands_sent") - total(report, "commands_lost");
    for peer in peers(report) {
        assert_is_peer(peer, ticks);
        assert_eq!((&peer["hash"], number(&peer["commands_run"])), (hash(report), run));
    }
    assert_eq!((&report["desyncs"], &report["injected"]), (&json!([]), &json!([])));
}

#[test]
fn a_battle_on_a_lossy_link_agrees_and_reports_its_figures() {
    let report = battle("--players 3 --ticks 600 --link rtt=100,jitter=10,loss=2");
    assert_agrees(&report, 600);
    assert_eq!((peers(&report).len(), total(&report, "commands_lost")), (3, 0.0));
    assert_eq!((&report["ticks"], &report["units_start"]), (&json!(600), &json!(200)));
    assert!((29.7..30.3).contains(&number(&report["virtual_s"])));
    assert!(number(&report["units_killed"]) > 10.0);
    assert!((0.3..=1.0).contains(&number(&report["moving_share"])));
    let [mean, p99, max] = ["mean", "p99", "max"].map(|key| number(&report["tick_ms"][key]));
    assert!(0.0 < mean && mean <= max && p99 <= max);
    for peer in peers(&report) {
        assert!((25.0..=32.0).contains(&number(&peer["commands_sent"])), "{peer}");
        assert!((100.0..250.0).contains(&number(&peer["latency_ms"]["mean"])), "{peer}");
    }
}

#[test]
fn only_the_arguments_that_describe_the_match_change_its_hash() {
    let flags = "--ticks 200 --link rtt=80,loss=5";
    let first = battle(flags);
    assert_eq!(battle(flags)["peers"], first["peers"]);
    assert_eq!(hash(&battle(&format!("{flags} --threads 2"))), hash(&first));
    let scalar =
        json(archers(&format!("battle --units 200 {flags}")).env("LOCKSTRIDE_SIMD", "scalar"));
    assert_eq!((&scalar["simd"], hash(&scalar)), (&json!("scalar"), hash(&first)));
    for other in ["--seed 2", "--fog", "--landscape Ruins", "--pacing strict"] {
        assert_ne!(hash(&battle(&format!("{flags} {other}"))), hash(&first), "{other}");
    }
}

#[test]
fn a_battle_plays_on_a_map_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a yard.map");
    let rows = format!("{}\r\n", ".".repeat(40)).repeat(20);
    std::fs::write(&path, format!("type octile\r\nheight 20\r\nwidth 40\r\nmap\r\n{rows}"))
        .unwrap();
    let report = json(archers("battle --units 100 --ticks 400 --map").arg(path));
    assert_agrees(&report, 400);
    assert!(number(&report["units_killed"]) > 0.0);
}

#[test]
fn a_match_outlives_every_fault_at_once() {
    let faults =
        "--fault freeze:0@40+3 --fault slow:1@60+4 --fault wipe:2@240+2 --fault relay@340+2";
    for pacing in ["realtime", "strict"] {
        let report =
            battle(&format!("--players 3 --ticks 500 --link rtt=100 --pacing {pacing} {faults}"));
        assert_agrees(&report, 500);
        assert_eq!(report["peers"][2]["loads"], 1);
        assert!(peers(&report).iter().all(|peer| number(&peer["stalled_ms"]) > 1500.0));
        let faults = report["faults"].as_array().unwrap();
        assert!(faults.len() == 4 && faults.iter().all(|it| number(&it["recovery_s"]) < 5.0));
    }
}

#[test]
fn a_command_that_dies_with_its_process_is_counted_as_lost() {
    // Peer 1 lags, so it still gives orders, which can only wait, between the relay's end and its own.
    let faults = "--fault slow:1@0+20 --fault relay@200+8 --fault kill:1@190+1";
    let report = battle(&format!("--ticks 500 --link rtt=100 {faults}"));
    assert_agrees(&report, 500);
    assert_eq!(report["peers"][0]["commands_lost"], 0);
    assert!(number(&report["peers"][1]["commands_lost"]) > 0.0);
}

#[test]
fn a_corrupted_field_is_found_reported_and_repaired() {
    for (players, peer) in [(2, 0), (3, 2)] {
        let folder = tempfile::tempdir().unwrap();
        let flags = format!("--players {players} --fault corrupt:{peer}@70 --link rtt=100,loss=2");
        let mut command = archers(&format!("battle --units 200 --ticks 200 {flags} --reports"));
        let report = json(command.arg(folder.path().join("new")));
        let (injected, mut found) = (&report["injected"], report["desyncs"].clone());
        let file = found[0].as_object_mut().unwrap().remove("report").unwrap();
        assert_eq!(
            (&found, &found[0]["peer"], &found[0]["tick"]),
            (injected, &json!(peer), &json!(70))
        );
        assert!(found[0]["path"].as_str().unwrap().starts_with("units.health["));
        assert_eq!(Replay::read(file.as_str().unwrap()).unwrap().desync().unwrap().tick(), 70);
        assert_eq!(
            (&report["peers"][peer]["repairs"], total(&report, "repairs")),
            (&json!(1), 1.0)
        );
        assert!(peers(&report).iter().all(|peer| &peer["hash"] == hash(&report)));
    }
}

#[test]
fn a_corrupt_peer_is_named_and_repaired_whatever_else_fails_meanwhile() {
    for (flags, peer, tick) in [
        ("--players 3 --ticks 400 --fault freeze:0@100+3 --fault kill:1@105+0.5", 2, 105),
        ("--players 3 --ticks 400 --fault freeze:0@100+3 --fault wipe:1@105+0.5", 2, 105),
        ("--ticks 1400 --fault freeze:0@100+50", 1, 120),
        ("--ticks 400 --fault kill:1@102+1", 0, 100),
        ("--players 3 --ticks 400 --fault relay@114+1", 1, 101),
    ] {
        let words =
            format!("battle --units 60 --link rtt=100 {flags} --fault corrupt:{peer}@{tick}");
        let report = json(&mut archers(&words));
        let (injected, found) = (&report["injected"][0], &report["desyncs"][0]);
        assert!(
            ["peer", "tick", "path"].iter().all(|key| found[key] == injected[key]),
            "{words}: {found}"
        );
        assert_eq!((&found["peer"], &found["tick"]), (&json!(peer), &json!(tick)), "{words}");
        assert_eq!(
            (total(&report, "repairs"), &report["disputed"]),
            (1.0, &json!(false)),
            "{words}"
        );
    }
}

#[test]
fn a_corruption_that_nobody_can_find_fails_the_battle() {
    let mut command = archers("battle --players 1 --units 20 --ticks 100 --fault corrupt:0@50");
    let output = command.assert().code(1).get_output().clone();
    assert!(String::from_utf8(output.stderr).unwrap().contains("peer 0 at tick 50 was not found"));
}

#[test]
fn a_match_goes_on_when_no_peer_has_a_state_to_give_for_a_while() {
    for faults in [
        "--ticks 1600 --fault freeze:1@100+35 --fault kill:0@101+1",
        "--ticks 1600 --fault freeze:1@100+35 --fault wipe:0@101+1",
        "--ticks 300 --fault kill:0@100+2 --fault kill:1@100+3 --fault relay@100+1",
        "--ticks 300 --fault relay@100+63",
    ] {
        let report = json(&mut archers(&format!("battle --units 60 --link rtt=100 {faults}")));
        assert_eq!(
            (&report["failures"], &report["disputed"]),
            (&json!([]), &json!(false)),
            "{faults}"
        );
    }
}

#[test]
fn a_relay_that_stays_away_fails_the_battle() {
    let mut command = archers("battle --units 20 --ticks 100 --fault relay@50+700 --json");
    let output = command.assert().code(1).get_output().clone();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(report["failures"][0].as_str().unwrap().contains("lost the relay"));
    assert!(String::from_utf8(output.stderr).unwrap().starts_with("failed: peer 0 "));
}

#[test]
fn the_smallest_and_the_most_crowded_battles_run() {
    assert_eq!(json(&mut archers("battle --players 1 --units 0 --ticks 1"))["ticks"], 1);
    assert_eq!(peers(&battle("--players 64 --ticks 10")).len(), 64);
}

#[test]
fn with_no_arguments_it_says_why_and_runs_a_battle() {
    let output = archers("").assert().success().get_output().clone();
    assert!(String::from_utf8(output.stderr).unwrap().contains("runs `archers battle`"));
    let table = String::from_utf8(output.stdout).unwrap();
    assert!(table.starts_with("played  1200 ticks") && table.contains("the same hash"), "{table}");
}

#[test]
fn peers_that_predict_feel_no_round_trip_and_still_agree() {
    let report =
        battle("--predict --ticks 400 --link rtt=200,jitter=15,loss=3 --fault kill:1@200+1");
    assert_agrees(&report, 400);
    for peer in peers(&report) {
        let [felt, real] = ["felt_latency_ms", "latency_ms"].map(|key| number(&peer[key]["mean"]));
        assert!(0.0 < felt && felt < real / 2.0, "{peer}");
        let [rollbacks, rerun] = ["rollbacks", "ticks_rerun"].map(|key| number(&peer[key]));
        assert!(10.0 < rollbacks && rollbacks < rerun, "{peer}");
    }
}
