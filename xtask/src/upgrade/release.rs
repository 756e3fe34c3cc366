//! The first release's files, and running its programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, Run};

/// The commit of 0.1.0.
const RELEASE: &str = "2a38899";

/// Takes the release's files from git's history.
pub(super) fn unpack() -> Result<PathBuf> {
    let folder = shell::target_dir().join("upgrade");
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    let archive = folder.join("release.tar");
    let mut git = Command::new("git");
    git.current_dir(shell::root()).args(["archive", RELEASE, "--output"]).arg(&archive);
    git.run().context("this needs the repository's whole history")?;
    Command::new("tar").arg("-xf").arg(archive).current_dir(&folder).run()?;
    Ok(folder)
}

/// Whether a program succeeds. What it prints is shown only if it doesn't.
pub(super) fn succeeds(command: &mut Command) -> Result<bool> {
    let output = command.capture()?;
    if !output.status.success() {
        eprint!("{}", String::from_utf8_lossy(&output.stdout));
    }
    Ok(output.status.success())
}

pub(super) fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub(super) fn replace(path: &Path, old: &str, new: &str) -> Result<()> {
    let text = read(path)?;
    ensure!(text.contains(old), "{} has no {old:?}", path.display());
    Ok(fs::write(path, text.replace(old, new))?)
}
