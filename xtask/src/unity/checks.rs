//! The C# part of `cargo xtask bindings`: the linter, the tests on both runtimes, and a match
//! between the two.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::dotnet::{Project, Runtime, TestProgram};
use super::package;
use crate::child::Running;
use crate::shell::Run;
use crate::{programs, verdict};

/// The field that the returning peer corrupts, as its C# names it.
const PLANTED: &str = "Armies[1].Morale";

pub(crate) fn check() -> Result<bool> {
    super::meta::check(&package::folder())?;
    let lockstride = programs::debug("lockstride-cli", "lockstride")?;
    let library = programs::debug_folder(package::LIBRARY_CRATE)?;
    let program = TestProgram::build(library.clone())?;
    let editor = TestProgram::build_project(Project::editor_tests(), library)?;
    let mut claims = Vec::new();
    for (program, runtime, filter, claim) in [
        (&program, Runtime::Net, "", "the C# tests pass on .NET"),
        (&program, Runtime::Mono, "", "the C# tests pass on Mono"),
        (&editor, Runtime::Mono, "", "the editor's tests pass on Mono"),
        (&editor, Runtime::Net, "Scans.", "debug IL is scanned on .NET too"),
    ] {
        claims
            .push((claim, program.on(runtime).args(["test", filter]).capture()?.status.success()));
    }
    claims.extend(play_match(&program, &lockstride)?);
    Ok(claims.into_iter().filter(|(claim, holds)| !verdict::report(claim, *holds)).count() == 0)
}

/// Each peer's part is in `Peer.cs`.
fn play_match(program: &TestProgram, lockstride: &Path) -> Result<Vec<(&'static str, bool)>> {
    let scratch = tempfile::tempdir()?;
    let folder = scratch.path();
    let mut command = Command::new(lockstride);
    command.args(["relay", "--json", "--listen", "127.0.0.1:0", "--state"]);
    let mut relay = Running::start("relay", command.arg(folder.join("relay")))?;
    let url = relay.report()?["url"].as_str().context("the relay printed no URL")?.to_owned();
    let invite = format!("{url}/room/march");
    let start = |name, runtime, role| {
        Running::start(name, program.on(runtime).args(["peer", role, &invite]).arg(folder))
    };

    let mut steady = start(".NET peer", Runtime::Net, "steady")?;
    let mut doomed = start("Mono peer", Runtime::Mono, "doomed")?;
    doomed.wait_for("ready to be killed")?;
    drop(doomed);
    let mut returned = start("returning Mono peer", Runtime::Mono, "returning")?;
    let (mono, net) = (returned.report()?, steady.report()?);
    eprintln!("{net}\n{mono}");

    let report = fs::read_dir(folder.join("reports"))?.next().context("there is no report")??;
    let inspected = Command::new(lockstride).arg("inspect").arg(report.path()).capture()?.stdout;
    let on_both = |key: &str, value: Value| net[key] == value && mono[key] == value;
    let at_least = |value: &Value, least| value.as_u64().is_some_and(|value| value >= least);
    Ok(vec![
        ("both peers succeed", returned.succeeds()? && steady.succeeds()?),
        ("one is on .NET, one on Mono", net["runtime"] == "dotnet" && mono["runtime"] == "mono"),
        ("the crowd is of 10,000", on_both("units", 10_000.into())),
        ("each seat's orders ran", (0..2).all(|seat| at_least(&net["orders"][seat], 2))),
        (
            "they end with the same hash, and the relay agrees",
            net["hash"].is_string()
                && on_both("hash", net["hash"].clone())
                && on_both("agreed", true.into()),
        ),
        (
            "the killed peer came back by its journal, and nothing is disputed",
            at_least(&mono["first_tick"], 30)
                && on_both("loads", 0.into())
                && on_both("disputed", false.into()),
        ),
        ("both saw the planted desync, and no other", on_both("desyncs", 1.into())),
        ("it is reported as Armies[1].Morale, and nothing else", mono["fields"] == PLANTED),
        (
            "`lockstride inspect` names it too",
            String::from_utf8_lossy(&inspected).contains(PLANTED),
        ),
        (
            "the peer that was wrong is repaired",
            mono["repairs"] == 1 && net["repairs"] == 0 && on_both("morale", "0".into()),
        ),
    ])
}
