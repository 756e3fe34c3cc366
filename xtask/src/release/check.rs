//! Uses a release's files on this machine, as someone who has downloaded them would.

use std::process::Command;

use anyhow::{Context, Result};

use super::folder::{self, Folder, PACKAGE_ROOT, VERSION};
use super::platform::Platform;
use crate::shell::Run;
use crate::unity::dotnet::{Project, Runtime, TestProgram};
use crate::unity::{meta, plugin};
use crate::verdict::{Verdict, report};

pub(super) fn run(out: &Folder) -> Result<Verdict> {
    let platform = Platform::this_machines()?;
    let scratch = tempfile::tempdir()?;
    folder::unpack(&out.archive(platform), scratch.path())?;
    folder::unpack(&out.package(), scratch.path())?;

    let mut claims = Vec::new();
    let tools = scratch.path().join(folder::archive_root(platform)).join("bin");
    for tool in platform.tools() {
        let said = Command::new(tools.join(tool)).arg("--version").capture()?.stdout;
        let is_right = said.trim_ascii().ends_with(VERSION.as_bytes());
        claims.push(report(&format!("{tool} starts, and is of version {VERSION}"), is_right));
    }
    let mut battle = Command::new(tools.join(platform.tools()[1]));
    battle.args(["battle", "--ticks", "200"]).current_dir(scratch.path());
    claims.push(report("it plays a battle", battle.capture()?.status.success()));

    let package = scratch.path().join(PACKAGE_ROOT);
    meta::check(&package)?;
    let library = plugin::path(&package, platform.slots()[0])?;
    let library = library.parent().context("a plugin is in a folder")?;
    let project = Project::tests().on_package(&package, &scratch.path().join("built"));
    let tests = TestProgram::build_project(project, library.to_owned())?;
    let has_passed = tests.on(Runtime::Net).arg("test").capture()?.status.success();
    claims.push(report("the C# tests pass on the package's sources and plugin", has_passed));
    Ok(if claims.contains(&false) { Verdict::Failed } else { Verdict::Passed })
}
