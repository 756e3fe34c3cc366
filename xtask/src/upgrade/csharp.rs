//! A release's C# sample, manual and test games, compiled with today's package.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{read, succeeds};
use crate::programs;
use crate::shell::Run;
use crate::unity::dotnet::{Project, Runtime, TestProgram};
use crate::unity::package;
use crate::verdict::report;

/// Each with the release's tests that show it.
const CLAIMS: [(&str, &str); 4] = [
    ("the manual's code runs", "Manual."),
    ("the sample plays", "UnityLayer."),
    ("a game's stored files open", "Files."),
    ("a game's bytes are the same", "Layout."),
];

pub(super) fn check(release: &Path) -> Result<bool> {
    let old = release.join("bindings/unity");
    fs::remove_dir_all(old.join("Runtime"))?;
    Command::new("cp").arg("-R").arg(package::folder().join("Runtime")).arg(&old).run()?;
    // The old sample needs the old stand-in for Unity, to which today's package needs one file added.
    let (added, engine) =
        ("Dotnet~/Tests/StandIn/Platforms.cs", "Dotnet~/Tests/StandIn/UnityEngine.cs");
    fs::copy(package::folder().join(added), old.join(added))?;
    let opened = read(&old.join(engine))?.replace("class Application", "partial class Application");
    fs::write(old.join(engine), opened)?;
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
