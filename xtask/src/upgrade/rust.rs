//! A release's Rust programs, in its own workspace, with today's crates in place of its own.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::release::{read, succeeds};
use crate::shell;
use crate::verdict::report;

const EXAMPLES: [(&str, &str); 4] = [
    ("lockstride", "desync_hunt"),
    ("lockstride-bevy", "rally"),
    ("lockstride-loop", "loops"),
    ("lockstride-loop", "tearing"),
];

pub(super) fn check(release: &Path) -> Result<bool> {
    prepare(release)?;
    let checks = [
        ("the tutorial's game passes its tests", "test --test matches"),
        ("the manual's code runs", "test --doc"),
        ("the examples pass their tests", "test --examples"),
        ("the example of loops runs", "run --example loops"),
        ("Archers plays its replay to its hashes", "test --test rules golden_replay"),
    ];
    let mut has_passed = true;
    for (claim, arguments) in checks {
        let (verb, rest) = arguments.split_once(' ').context("a verb and its arguments")?;
        let mut cargo = shell::cargo();
        cargo.current_dir(release).env("CARGO_TARGET_DIR", shell::target_dir());
        has_passed &= report(claim, succeeds(cargo.args([verb, "--quiet"]).args(rest.split(' ')))?);
    }
    Ok(has_passed)
}

/// Changes only the manifests.
fn prepare(release: &Path) -> Result<()> {
    let today = format!("{}/crates/lockstride", shell::root().display()).replace('\\', "/");
    let rewrite = |manifest: &str, edit: &dyn Fn(String) -> String| {
        let path = release.join(manifest);
        anyhow::Ok(fs::write(&path, edit(read(&path)?))?)
    };
    rewrite("Cargo.toml", &|text| {
        let members = r#""archers/rules", "crates/manual", "examples", "tutorial""#;
        let text = text.replace(r#""archers/*", "crates/*", "tutorial", "xtask""#, members);
        // Its profiles name packages that are left out.
        let text = text.split("[profile.").next().unwrap_or_default();
        let dependency = format!("{}\", path = \"{today}", env!("CARGO_PKG_VERSION"));
        text.replace("0.1.0\", path = \"crates/lockstride", &dependency)
    })?;
    rewrite("tutorial/Cargo.toml", &|text| text.replace("../crates/lockstride", &today))?;
    fs::copy(shell::root().join("Cargo.lock"), release.join("Cargo.lock"))?;

    let bevy = read(&release.join("crates/lockstride-bevy/Cargo.toml"))?;
    let bevy: Vec<_> = bevy.lines().filter(|line| line.starts_with("bevy_")).collect();
    let mut manifest = format!(
        "[package]\nname = \"examples\"\nedition = \"2024\"\n\n[dependencies]\n{}\n\
         lockstride = {{ path = \"{today}\" }}\nlockstride-bevy = {{ path = \"{today}-bevy\" }}\n\
         lockstride-loop.workspace = true\nserde.workspace = true\ntempfile.workspace = true\n",
        bevy.join("\n")
    );
    for (package, name) in EXAMPLES {
        let path = format!("../crates/{package}/examples/{name}.rs");
        manifest += &format!("\n[[example]]\nname = \"{name}\"\npath = \"{path}\"\ntest = true\n");
    }
    fs::create_dir(release.join("examples"))?;
    Ok(fs::write(release.join("examples/Cargo.toml"), manifest)?)
}
