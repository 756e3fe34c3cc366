//! `lockstride keys`: makes a relay's keys without running one.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use lockstride_net::RelayKeys;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The folder for relay.keys, as `lockstride relay --state` takes it. Keys that are already
    /// there are checked and kept.
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub(crate) fn run(args: &Args) -> anyhow::Result<ExitCode> {
    RelayKeys::load_or_create(&args.folder)?;
    writeln!(std::io::stdout(), "{}", args.folder.join("relay.keys").display())?;
    Ok(ExitCode::SUCCESS)
}
