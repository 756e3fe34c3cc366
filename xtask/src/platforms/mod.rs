//! `cargo xtask platforms`: runs the engine as on other systems, and type-checks it for those that can't
//! be run here.

mod bot;
mod chromium;
mod firefox;
mod no_jit;
mod pages;
mod roaming;
mod rust;
mod settings;
mod suspension;
mod types;
mod windows;
mod wine;

use std::env;

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::verdict::{Verdict, report};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these cases
    #[arg(value_enum)]
    cases: Vec<Case>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Case {
    /// Under Wine: the pinned hashes
    WineHashes,
    /// Under Wine: a relay, with a match through it
    WineRelay,
    /// Under Wine: a host, and then a guest, which is killed and rejoins a Linux bot
    WineHost,
    /// Under Wine: the C sample, on the DLL
    WineC,
    /// The C# tests on Mono with no JIT, as under IL2CPP
    NoJit,
    /// Archers in Firefox: a match against a native bot on each carrier, and the ways back into one
    Firefox,
    /// Archers in Chromium: throttled timers, a relay that is away, and its storage
    Chromium,
    /// Type-check the libraries for Android, iOS, macOS and 32 bits
    Types,
    /// Windows' static C runtime, Android's page size, and ports that macOS holds
    Settings,
    /// Guests and hosts are suspended for up to three minutes, and lose their sockets
    Suspension,
    /// Players change their networks, in network namespaces (needs root)
    Roaming,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    ensure!(env::consts::OS == "linux", "this task runs on Linux");
    let cases = if args.cases.is_empty() { Case::value_variants() } else { &args.cases };
    let mut verdict = Verdict::Passed;
    for case in cases {
        let has_passed = match case {
            Case::WineHashes => windows::hashes()?,
            Case::WineRelay => windows::relay()?,
            Case::WineHost => windows::hosted_matches()?,
            Case::WineC => windows::c_library()?,
            Case::NoJit => no_jit::check()?,
            Case::Firefox => firefox::check()?,
            Case::Chromium => chromium::check()?,
            Case::Types => types::check()?,
            Case::Settings => settings::check()?,
            Case::Suspension => suspension::check()?,
            Case::Roaming => roaming::check()?,
        };
        if !report(&format!("all of {case:?}\n"), has_passed) {
            verdict = Verdict::Failed;
        }
    }
    Ok(verdict)
}
