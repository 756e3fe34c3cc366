//! `cargo xtask cross`: runs `crates/cross-check` on every target and compares its pinned hashes, and
//! type-checks the pure-Rust crates for the targets that can't run here.

mod results;

use std::process::Command;

use anyhow::{Result, bail};
use clap::ValueEnum;

use self::results::{Pins, Results};
use crate::shell::Run;
use crate::toolchain::{self, AARCH64, MACOS, WASM32, WINDOWS};
use crate::verdict::report;
use crate::{Verdict, programs};

/// Every published crate but those with the network, which builds C and so would need each target's
/// own C compiler, and the Bevy plugin, which needs a newer Rust than the one with these targets.
const PURE_RUST: [&str; 4] = [
    "--package=lockstride",
    "--package=lockstride-scenes",
    "--no-default-features",
    "--features=lockstride/world,lockstride/threads,lockstride/mint",
];

/// The package, and its program.
const WORKLOADS: &str = "cross-check";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Pin the hashes anew, if all the targets agree on them
    #[arg(long)]
    pin: bool,
    /// Default: all
    #[arg(value_name = "TARGET")]
    targets: Vec<Target>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Target {
    /// This machine: debug and release, with and without SIMD
    Native,
    /// ARM Linux under qemu, with and without NEON
    Aarch64,
    /// WebAssembly under node, with and without simd128
    Wasm32,
    /// Type-checked only
    Windows,
    /// Type-checked only
    Macos,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let mut runs = Vec::new();
    let mut faults = Vec::new();
    for target in Target::value_variants() {
        if args.targets.is_empty() || args.targets.contains(target) {
            runs.extend(target.run_workloads()?);
            faults.extend(target.type_check()?);
        }
    }

    let pins = match (args.pin, runs.first()) {
        (false, _) => Pins::read()?,
        (true, Some(first)) => Pins::of(first),
        (true, None) => bail!("--pin needs a target that runs: native, aarch64 or wasm32"),
    };
    for run in &runs {
        let found = run.faults(&pins);
        println!("{:<32} {}", run.label(), if found.is_empty() { "agrees" } else { "DIFFERS" });
        faults.extend(found);
    }

    if faults.is_empty() {
        if args.pin {
            pins.write()?;
        }
        return Ok(Verdict::Passed);
    }
    eprintln!("\n{}", faults.join("\n"));
    if !args.pin && results::all_agree(&runs) && !runs[0].faults(&pins).is_empty() {
        eprintln!("\nThese targets agree with each other. If results were meant to change, run:");
        eprintln!("    cargo xtask cross --pin");
    }
    Ok(Verdict::Failed)
}

impl Target {
    fn run_workloads(self) -> Result<Vec<Results>> {
        let mut runs = Vec::new();
        match self {
            Self::Native => {
                let debug = programs::debug(WORKLOADS, WORKLOADS)?;
                for (build, program) in
                    [("debug", debug), ("release", programs::release(WORKLOADS)?)]
                {
                    let name = format!("{} {build}", std::env::consts::ARCH);
                    for kernel in [native_kernel()?, "scalar"] {
                        runs.push(run_once(&name, kernel, Command::new(&program))?);
                    }
                }
            }
            Self::Aarch64 => {
                toolchain::require_arm_tools()?;
                for kernel in ["neon", "scalar"] {
                    let mut cargo = toolchain::cargo_for(AARCH64)?;
                    let setting = |name| format!("CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_{name}");
                    cargo.env(setting("LINKER"), toolchain::ARM_LINKER);
                    cargo.env(setting("RUNNER"), toolchain::ARM_RUNNER);
                    runs.push(run_once("aarch64 under qemu", kernel, workloads(cargo))?);
                }
            }
            Self::Wasm32 => {
                toolchain::require_node()?;
                for (kernel, flags) in [("simd128", "-Ctarget-feature=+simd128"), ("scalar", "")] {
                    let mut cargo = toolchain::cargo_for(WASM32)?;
                    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags).env(
                        "CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUNNER",
                        "node crates/cross-check/run-wasm.mjs",
                    );
                    runs.push(run_once("wasm32 under node", kernel, workloads(cargo))?);
                }
            }
            Self::Windows | Self::Macos => {}
        }
        Ok(runs)
    }

    /// Gives a fault if the pure-Rust crates don't compile for this target.
    fn type_check(self) -> Result<Option<String>> {
        let triple = match self {
            Self::Native | Self::Aarch64 => return Ok(None),
            Self::Wasm32 => WASM32,
            Self::Windows => WINDOWS,
            Self::Macos => MACOS,
        };
        eprintln!("== type-checking for {triple}");
        let mut cargo = toolchain::cargo_for(triple)?;
        // This profile shares its build scripts and macros with the runs.
        cargo.args(["check", "--quiet", "--profile=lean"]).args(PURE_RUST);
        let compiles = cargo.capture()?.status.success();
        println!("{triple:<32} {}", if compiles { "type-checks" } else { "DOES NOT COMPILE" });
        Ok((!compiles).then(|| format!("{triple}: the pure-Rust crates don't compile")))
    }
}

/// Whether the workloads that `program` starts give the pinned hashes, with and without SIMD.
pub(crate) fn agrees_with_pins(target: &str, program: impl Fn() -> Command) -> Result<bool> {
    let (pins, mut agrees) = (Pins::read()?, true);
    for kernel in [native_kernel()?, "scalar"] {
        let run = run_once(target, kernel, program())?;
        let faults = run.faults(&pins);
        faults.iter().for_each(|fault| eprintln!("{fault}"));
        agrees &= report(&format!("{} gives the pinned hashes", run.label()), faults.is_empty());
    }
    Ok(agrees)
}

fn workloads(mut cargo: Command) -> Command {
    cargo.args(["run", "--quiet", "--profile=lean", "--package", WORKLOADS]);
    cargo
}

fn run_once(target: &str, kernel: &str, mut command: Command) -> Result<Results> {
    eprintln!("== running on {target}, {kernel}");
    if kernel == "scalar" {
        command.env("LOCKSTRIDE_SIMD", "scalar");
    } else {
        command.env_remove("LOCKSTRIDE_SIMD");
    }
    let output = command.capture()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    Ok(Results::new(target, kernel, &printed, output.status.success()))
}

fn native_kernel() -> Result<&'static str> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        return Ok("avx2");
    }
    if cfg!(target_arch = "aarch64") {
        return Ok("neon");
    }
    bail!("this processor has neither AVX2 nor NEON; name the targets other than `native`")
}
