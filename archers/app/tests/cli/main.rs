//! The command line, run as a user runs it.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "reports hold floats")]

mod battle;
mod bot;
mod maps;
mod refusals;
mod replay;

use assert_cmd::Command;
use serde_json::Value;

/// `archers` with these words.
fn archers(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_archers"));
    command.args(words.split_whitespace()).env_remove("LOCKSTRIDE_SIMD").env_remove("DISPLAY");
    command.timeout(std::time::Duration::from_secs(120));
    command
}

/// What a command that succeeds prints, which must be JSON alone.
#[track_caller]
fn json(command: &mut Command) -> Value {
    serde_json::from_slice(&command.arg("--json").assert().success().get_output().stdout).unwrap()
}

/// Checks that a command ends with status 2 and one message that has all these parts.
#[track_caller]
fn assert_refused(command: &mut Command, parts: &[&str]) {
    let output = command.assert().code(2).stdout("").get_output().clone();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.starts_with("error: ") && message.matches("error:").count() == 1, "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[track_caller]
fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}

/// Checks the keys that scripts rely on in a peer's figures.
fn assert_is_peer(peer: &Value, ticks: u64) {
    assert_eq!((peer["hash"].as_str().map(str::len), &peer["ticks"]), (Some(16), &ticks.into()));
    for key in ["commands_sent", "commands_run", "up_bytes_per_s", "down_bytes_per_s"] {
        assert!(number(&peer[key]) > 0.0, "{key} in {peer}");
    }
    for key in ["commands_lost", "stalled_ms", "repairs"] {
        assert!(peer[key].is_u64(), "{key} in {peer}");
    }
    assert!(number(&peer["latency_ms"]["p99"]) >= number(&peer["latency_ms"]["mean"]));
}

#[test]
fn it_prints_completions_that_name_its_flags() {
    let script = archers("completions zsh").assert().success().get_output().stdout.clone();
    assert!(String::from_utf8(script).unwrap().contains("--pacing"));
}
