//! `cargo xtask release`: the steps of the release workflow, which makes the files that users download.

mod binary;
mod build;
mod check;
mod folder;
mod notices;
mod package;
mod platform;

use std::path::PathBuf;

use anyhow::Result;
use clap::ValueEnum;

use crate::{Verdict, shell};
use folder::Folder;
use platform::Platform;

#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    step: Step,
    /// The folder that the steps share [default: target/dist]
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Build one platform's C library and Unity plugin, and for a desktop the tools
    Build {
        platform: Platform,
        /// Build in the dev profile, to try the steps
        #[arg(long)]
        debug: bool,
    },
    /// Pack the Unity package, with the plugins that have been built
    Package {
        /// Make do with these platforms, to try the steps [default: all]
        #[arg(long, value_name = "PLATFORM")]
        only: Vec<Platform>,
        /// Refuse unless this tag, such as v1.2.3, is of the version that is packed
        #[arg(long)]
        tag: Option<String>,
    },
    /// Unpack the files, and run the tools and the C# tests with those for this machine
    Check,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    let out = args.out.clone().unwrap_or_else(|| shell::target_dir().join("dist"));
    let folder = Folder::new(std::path::absolute(out)?)?;
    match &args.step {
        Step::Build { platform, debug } => build::run(*platform, *debug, &folder)?,
        Step::Package { only, tag } => {
            let platforms = if only.is_empty() { Platform::value_variants() } else { only };
            package::run(platforms, tag.as_deref(), &folder)?;
        }
        Step::Check => return check::run(&folder),
    }
    Ok(Verdict::Passed)
}
