//! `cargo xtask web`: builds Archers for browsers, into a folder for `lockstride relay --web`.

use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::Verdict;
use crate::shell::{self, Run};
use crate::toolchain::{self, WASM32};

/// What the page imports, and the wasm that this loads.
const MODULE: &str = "archers";
const BUILT_FILES: [&str; 2] = ["archers.js", "archers_bg.wasm"];

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Build in much less time, for a larger and slower game
    #[arg(long)]
    quick: bool,
    /// Run clippy on the code for browsers while it compiles
    #[arg(long)]
    lint: bool,
    /// Where the game goes [default: target/web, or target/web-quick]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let folder = build(args)?;
    let folder = folder.strip_prefix(shell::root()).unwrap_or(&folder).display();
    println!("Built {folder}. To play it, open the link that this prints:");
    println!("  cargo run --release --package lockstride-cli -- relay --web {folder}");
    Ok(Verdict::Passed)
}

/// For the tasks that play it. In CI the one build serves for clippy too.
pub(crate) fn build_quick() -> Result<PathBuf> {
    build(&Args { quick: true, lint: env::var_os("CI").is_some(), out: None })
}

/// Gives the game's folder.
fn build(args: &Args) -> Result<PathBuf> {
    let (profile, name) = if args.quick { ("quick", "web-quick") } else { ("release", "web") };
    let folder = args.out.clone().unwrap_or_else(|| shell::target_dir().join(name));
    let folder = std::path::absolute(folder)?;
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;

    let wasm = compile(profile, args.lint)?;
    bindgen()?.args([&wasm, &folder]).arg(MODULE).run()?;
    for file in fs::read_dir(shell::root().join("archers/web/page"))? {
        let file = file?;
        fs::copy(file.path(), folder.join(file.file_name()))?;
    }
    if !args.quick && shell::is_on_path("gzip") {
        BUILT_FILES.iter().try_for_each(|name| pack(&folder.join(name)))?;
    }
    Ok(folder)
}

fn compile(profile: &str, lint: bool) -> Result<PathBuf> {
    let (mut cargo, target_dir) = (toolchain::cargo_for_page()?, shell::target_dir().join("wasm"));
    cargo.args(["build", "--locked", "--profile", profile, "--package", "archers-web"]);
    cargo.arg("--target-dir").arg(&target_dir);
    cargo.env("CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS", "-Ctarget-feature=+simd128");
    if lint {
        // `cargo clippy` would go through every dependency again.
        cargo.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver").env("CLIPPY_ARGS", "-Dwarnings");
    }
    cargo.run()?;
    Ok(target_dir.join(WASM32).join(profile).join("archers_web.wasm"))
}

/// Runs xtask/bindgen, which is built once for all checkouts.
fn bindgen() -> Result<Command> {
    let mut cargo = shell::cargo();
    cargo.args(["run", "--quiet", "--locked", "--manifest-path", "xtask/bindgen/Cargo.toml"]);
    cargo.arg("--target-dir").arg(shell::cache_dir()?.join("bindgen")).arg("--");
    Ok(cargo)
}

/// Leaves a packed copy beside the file, which the relay sends in its place.
fn pack(file: &Path) -> Result<()> {
    Command::new("gzip").args(["--best", "--keep", "--force"]).arg(file).run()
}
