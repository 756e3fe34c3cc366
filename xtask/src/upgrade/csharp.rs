//! A release's C# sample, manual and test games, compiled with today's package.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::release::{replace, succeeds};
use crate::programs;
use crate::shell::Run;
use crate::unity::dotnet::{Project, Runtime, TestProgram};
use crate::unity::package;
use crate::verdict::report;

/// Each with the release's tests that show it.
const CLAIMS: [(&str, &str); 3] = [
    ("the manual's code runs", "Manual."),
    ("the sample plays", "UnityLayer."),
    ("a game's stored files open", "Files."),
];

/// The changelog's upgrade steps that these programs need: a file, its text, and what that becomes.
const STEPS: [(&str, &str, &str); 4] = [
    // A new match has other hashes, as units take other ways. The stored one keeps its own.
    (FILES, "Assert.Equal(GoldenHash, solo.Hash, \"today's hash\");", "_ = solo.Hash;"),
    (FILES, "new[] { path, Golden }", "new[] { Golden }"),
    // The sample's test expects a match to end with its host.
    (VIEW, "Pacing = ", "HostMigration = false, Pacing = "),
    // Only leaving gives up a seat.
    (VIEW, "Driver.Stop();", "Driver.Leave();"),
];
const VIEW: &str = "Samples~/Skirmish/SkirmishView.cs";
const FILES: &str = "Dotnet~/Tests/Cases/Files.cs";

pub(super) fn check(release: &Path) -> Result<bool> {
    let old = release.join("bindings/unity");
    fs::remove_dir_all(old.join("Runtime"))?;
    Command::new("cp").arg("-R").arg(package::folder().join("Runtime")).arg(&old).run()?;
    // The old sample needs the old stand-in for Unity, to which today's package needs one file added.
    let (added, engine) =
        ("Dotnet~/Tests/StandIn/Platforms.cs", "Dotnet~/Tests/StandIn/UnityEngine.cs");
    fs::copy(package::folder().join(added), old.join(added))?;
    replace(&old.join(engine), "class Application", "partial class Application")?;
    for (file, before, after) in STEPS {
        replace(&old.join(file), before, after)?;
    }

    let project = Project::tests_of(&old, &release.join("dotnet"));
    let program =
        TestProgram::build_project(project, programs::debug_folder(package::LIBRARY_CRATE)?)?;
    let mut has_passed = true;
    for (claim, tests) in CLAIMS {
        let mut command = program.on(Runtime::Net);
        has_passed &= report(claim, succeeds(command.current_dir(release).args(["test", tests]))?);
    }
    Ok(has_passed)
}
