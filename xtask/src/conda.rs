//! Installs tools from conda-forge outside the checkout, where every checkout reuses them.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, Run};

/// The folder `name` with these packages in it, whose programs are in `bin`.
pub(crate) fn prefix(name: &str, packages: &[impl AsRef<str>]) -> Result<PathBuf> {
    let prefix = shell::cache_dir()?.join(name);
    // Another checkout may be installing the same prefix.
    let lock = File::create(prefix.with_added_extension("lock"))?;
    lock.lock()?;
    let finished = prefix.join("installed");
    if finished.exists() {
        return Ok(prefix);
    }
    ensure!(shell::is_on_path("micromamba"), "there is no micromamba to install {name} with");
    if prefix.exists() {
        fs::remove_dir_all(&prefix).context("cannot remove an unfinished installation")?;
    }
    eprintln!("installing {name} from conda-forge in {}", prefix.display());
    Command::new("micromamba")
        .args(["create", "--quiet", "--yes", "--override-channels", "--channel=conda-forge"])
        .arg("--prefix")
        .arg(&prefix)
        .args(packages.iter().map(AsRef::as_ref))
        .run()?;
    fs::write(finished, "")?;
    Ok(prefix)
}
