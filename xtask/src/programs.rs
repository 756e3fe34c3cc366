//! Builds the workspace's own programs for the tasks that run them.

use std::env;
use std::path::PathBuf;

use anyhow::Result;

use crate::shell::{self, Run};

/// Builds the programs for release, and gives the path of one. The game has no window here, which
/// would double the time that the build takes. CI times nothing, so there only the rules are optimised fully.
pub(crate) fn release(program: &str) -> Result<PathBuf> {
    let packages = ["archers", "cross-check", "lockstride-cli", "lockstride-scenes"];
    // All at once, as each alone would have other features, and compile the engine anew.
    let packages = packages.map(|name| format!("--package={name}"));
    let profile = if is_all_built() { "lean" } else { "release" };
    shell::cargo()
        .args(["build", "--quiet", "--profile", profile, "--no-default-features"])
        .args(packages)
        .run()?;
    Ok(executable(shell::target_dir().join(profile), program))
}

/// Builds a package in the dev profile, and gives the path of its program.
pub(crate) fn debug(package: &str, program: &str) -> Result<PathBuf> {
    debug_folder(package).map(|folder| executable(folder, program))
}

/// Builds a package in the dev profile, and gives the folder of its programs and libraries.
pub(crate) fn debug_folder(package: &str) -> Result<PathBuf> {
    let selection = if is_all_built() { &["--all-targets"][..] } else { &["--package", package] };
    shell::cargo().args(["build", "--quiet"]).args(selection).run()?;
    Ok(shell::target_dir().join("debug"))
}

/// Runs one of a package's integration tests, whose name no other package's has.
pub(crate) fn test_passes(package: &str, test: &str) -> Result<bool> {
    let selection = if is_all_built() { &[][..] } else { &["--package", package] };
    let output =
        shell::cargo().args(["test", "--quiet", "--test", test]).args(selection).capture()?;
    eprint!("{}", String::from_utf8_lossy(&output.stdout));
    Ok(output.status.success())
}

/// CI has run `cargo test`. One package alone has other features, and would be compiled anew.
pub(crate) fn is_all_built() -> bool {
    env::var_os("CI").is_some()
}

fn executable(folder: PathBuf, program: &str) -> PathBuf {
    folder.join(format!("{program}{}", env::consts::EXE_SUFFIX))
}
