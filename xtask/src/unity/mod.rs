//! `cargo xtask unity`: builds the native library into the Unity package. The package's checks
//! are a part of `cargo xtask bindings`.

mod checks;
pub(crate) mod dotnet;
pub(crate) mod meta;
pub(crate) mod package;
pub(crate) mod plugin;

use std::process::Command;

use anyhow::Result;

use crate::shell::Run;
use crate::{Verdict, programs};
pub(crate) use checks::check;
use dotnet::{Runtime, TestProgram};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Build for these Rust targets, whose linkers must be set up; default: this machine's
    #[arg(long = "target", value_name = "TRIPLE")]
    targets: Vec<String>,
    /// Build in the dev profile, which is quicker to build and slower to play
    #[arg(long)]
    debug: bool,
    /// Instead, give new files their .meta files, and list the public C# API anew
    #[arg(long, conflicts_with_all = ["targets", "debug"])]
    refresh: bool,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    if args.refresh {
        meta::add_missing(&package::folder())?;
        let program = TestProgram::build(programs::debug_folder(package::LIBRARY_CRATE)?)?;
        program.on(Runtime::Net).arg("refresh").run()?;
    } else if args.targets.is_empty() {
        plugin::install(None, args.debug)?;
    }
    for target in &args.targets {
        plugin::install(Some(target), args.debug)?;
    }
    Ok(Verdict::Passed)
}

/// Builds the C# half of the benchmark, and tells the Rust half how to start it on each runtime.
pub(crate) fn prepare_bench(area: &mut Command) -> Result<()> {
    let program = TestProgram::build(plugin::build(None, false)?)?;
    area.envs(program.environment()).env("BENCH_CSHARP_PROGRAM", program.path());
    area.env("BENCH_CSHARP_DOTNET", program.on(Runtime::Net).get_program());
    Ok(())
}
