//! A cargo for any target: rustup's if it has that, and else one that compiles the standard library.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{self, Run};
use crate::{conda, toolchain};

/// conda-forge has no standard library for MinGW, Android or 32 bits.
const VERSION: &str = "1.96.0";

/// `cargo VERB` for that target, in the profile `quick`, under [`target_dir`].
pub(super) fn cargo(verb: &str, triple: &str) -> Result<Command> {
    let mut cargo = if toolchain::usual_rust_has(triple)? {
        shell::cargo()
    } else {
        from_source(triple).with_context(|| format!("run `rustup target add {triple}`"))?
    };
    cargo.args([verb, "--quiet", "--profile=quick", "--target", triple]);
    cargo.env("CARGO_TARGET_DIR", target_dir());
    Ok(cargo)
}

pub(super) fn target_dir() -> std::path::PathBuf {
    shell::target_dir().join("platforms")
}

fn from_source(triple: &str) -> Result<Command> {
    let packages = [format!("rust={VERSION}"), format!("rust-src={VERSION}")];
    let prefix = conda::prefix(&format!("rust-{VERSION}-source"), &packages)?;
    if triple.ends_with("windows-gnu") {
        add_startup_objects(&prefix, triple)?;
    }
    let mut cargo = Command::new(prefix.join("bin/cargo"));
    cargo.current_dir(shell::root()).env("RUSTC", prefix.join("bin/rustc"));
    cargo.env("RUSTC_BOOTSTRAP", "1").arg("-Zbuild-std=std,panic_unwind");
    Ok(cargo)
}

/// Every MinGW program is linked with these two, which cargo doesn't build.
fn add_startup_objects(prefix: &Path, triple: &str) -> Result<()> {
    let rustlib = prefix.join("lib/rustlib");
    let folder = rustlib.join(triple).join("lib");
    fs::create_dir_all(&folder)?;
    for name in ["rsbegin", "rsend"] {
        let object = folder.join(name).with_extension("o");
        if !object.exists() {
            Command::new(prefix.join("bin/rustc"))
                .args(["-O", "--emit=obj", "--target", triple, "-o"])
                .arg(object)
                .arg(rustlib.join(format!("src/rust/library/rtstartup/{name}.rs")))
                .env("RUSTC_BOOTSTRAP", "1")
                .run()?;
        }
    }
    Ok(())
}
