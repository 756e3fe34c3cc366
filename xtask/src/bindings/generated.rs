//! The C header and the C# externs, which are generated from `lockstride-ffi` and committed.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::shell::{self, Run};
use crate::verdict::report;

const FILES: [&str; 2] = [
    "crates/lockstride-ffi/include/lockstride.h",
    "bindings/unity/Runtime/Core/Native/NativeMethods.g.cs",
];

pub(super) fn write() -> Result<()> {
    generate(FILES.map(Path::new))
}

pub(super) fn check() -> Result<bool> {
    let folder = tempfile::tempdir()?;
    let fresh = ["header", "externs"].map(|name| folder.path().join(name));
    generate(fresh.each_ref().map(|path| path.as_path()))?;
    let mut are_current = true;
    for (file, fresh) in FILES.iter().zip(fresh) {
        let [old, new] = [shell::root().join(file), fresh].map(fs::read_to_string);
        // By lines, as git may have given the file other line ends.
        are_current &= report(&format!("{file} is current"), old?.lines().eq(new?.lines()));
    }
    if !are_current {
        eprintln!("write them anew with `cargo xtask bindings --generate`");
    }
    Ok(are_current)
}

fn generate(files: [&Path; 2]) -> Result<()> {
    let mut generator = shell::cargo();
    generator
        .args(["run", "--quiet", "--locked", "--manifest-path", "bindings/generate/Cargo.toml"])
        .arg("--target-dir")
        .arg(shell::target_dir().join("generate"))
        .args(["--", "crates/lockstride-ffi/src"])
        .args(files);
    // Its standard output only tells of private types that it has skipped.
    ensure!(generator.capture()?.status.success(), "the generator has failed");
    Ok(())
}
