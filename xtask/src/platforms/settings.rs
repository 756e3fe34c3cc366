//! What other systems need of our settings: two flags in `.cargo/config.toml`, and no port of theirs.

use std::fs;
use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::shell::{self, Run};
use crate::verdict::report;

/// A library that needs no standard library, so that it can be built for any target.
const PROBE: &str = r#"
#![feature(no_core)]
#![no_core]
#[cfg(all(windows, not(target_feature = "crt-static")))]
use the_static_c_runtime;
"#;
const MANIFEST: &str = r#"
package = { name = "probe", edition = "2024" }
lib = { path = "probe.rs", crate-type = ["cdylib"] }
workspace = {}
"#;
/// This machine's linker can link for it, and aligns to 4 KB unless it is told otherwise.
const ANDROID: &str = "x86_64-linux-android";

pub(super) fn check() -> Result<bool> {
    // Inside the checkout, so that its configuration counts.
    let parent = shell::root().join("target");
    fs::create_dir_all(&parent)?;
    let folder = TempDir::new_in(parent)?;
    fs::write(folder.path().join("probe.rs"), PROBE)?;
    fs::write(folder.path().join("Cargo.toml"), MANIFEST)?;
    let succeeds = |verb, triple| {
        let mut cargo = shell::cargo();
        cargo.current_dir(&folder).args([verb, "--quiet", "--target-dir=.", "--target", triple]);
        cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER", "cc");
        anyhow::Ok(cargo.capture()?.status.success())
    };

    let is_static = succeeds("check", "x86_64-pc-windows-msvc")?;
    let mut has_passed = report("Windows' C runtime is linked statically", is_static);

    let is_built = succeeds("build", ANDROID)?;
    let mut readelf = Command::new("readelf");
    readelf
        .args(["--wide", "--segments"])
        .arg(folder.path().join(ANDROID).join("debug/libprobe.so"));
    let table = String::from_utf8(readelf.capture()?.stdout)?;
    let loaded: Vec<_> = table.lines().filter(|line| line.trim().starts_with("LOAD")).collect();
    let is_aligned = !loaded.is_empty() && loaded.iter().all(|line| line.ends_with(" 0x4000"));
    has_passed &= report("a library for Android is aligned to 16 KB", is_built && is_aligned);

    Ok(has_passed & report("nothing listens on AirPlay's ports", names_no_port_of_airplay()?))
}

fn names_no_port_of_airplay() -> Result<bool> {
    let mut grep = Command::new("git");
    grep.current_dir(shell::root()).args([
        "grep",
        "-nIiE",
        r"(port[^0-9]{1,12}|[]0-9D]:)[57]000\b",
    ]);
    // These tell of the ports without using them.
    grep.args(["--", ":!CHANGELOG.md", ":!docs/platforms.md", ":!docs/fleet.md"]);
    let found = grep.capture()?;
    eprint!("{}", String::from_utf8_lossy(&found.stdout));
    Ok(found.status.code() == Some(1))
}
