//! Type-checks the libraries, with their network code, for the systems that can't be run here.

use anyhow::{Context, Result};
use cargo_metadata::MetadataCommand;

use super::rust;
use crate::shell::{self, Run};
use crate::verdict::report;

const TARGETS: [&str; 5] = [
    "aarch64-linux-android",
    "armv7-linux-androideabi",
    "aarch64-apple-ios",
    "aarch64-apple-darwin",
    "i686-unknown-linux-gnu",
];

pub(super) fn check() -> Result<bool> {
    let ring = rings_native_library()?;
    let mut has_passed = true;
    for triple in TARGETS {
        let mut cargo = rust::cargo("check", triple)?;
        // It has every library beneath it, with all their features.
        cargo.args(["--locked", "--package=lockstride-ffi"]);
        // This stands in for ring's build script, whose C would need each system's SDK.
        cargo.arg("--config").arg(format!("target.{triple}.{ring}.rustc-link-lib=[]"));
        let check = format!("the libraries type-check for {triple}, with the network");
        has_passed &= report(&check, cargo.capture()?.status.success());
    }
    Ok(has_passed)
}

fn rings_native_library() -> Result<String> {
    let packages = MetadataCommand::new().current_dir(shell::root()).exec()?.packages;
    let ring = packages.into_iter().find(|package| package.name == "ring");
    ring.and_then(|ring| ring.links).context("the workspace no longer uses ring")
}
