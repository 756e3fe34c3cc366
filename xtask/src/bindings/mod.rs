//! Checks the bindings for other languages and engines, one part each.

pub(crate) mod c;
mod generated;
mod parity;

use anyhow::Result;
use clap::ValueEnum;

use crate::verdict::report;
use crate::{Verdict, programs};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Which parts to check [default: all]
    parts: Vec<Part>,
    /// Write the C header and the C# externs anew, and check nothing
    #[arg(long, conflicts_with = "parts")]
    generate: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Part {
    /// The C header and the C# externs are what the Rust gives
    Generated,
    /// All of the Rust API is in C and C#, by the committed listings
    Parity,
    /// A C program plays a match with no leak, and the C manual's code runs
    C,
    /// The C# is linted and tested on .NET and on Mono, and the two play a match through a relay
    Csharp,
    /// Two headless Bevy apps play one match, and their entities follow the units
    Bevy,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    if args.generate {
        return generated::write().map(|()| Verdict::Passed);
    }
    let parts = if args.parts.is_empty() { Part::value_variants() } else { &args.parts };
    let mut verdict = Verdict::Passed;
    for part in parts {
        let has_passed = match part {
            Part::Generated => generated::check()?,
            Part::Parity => parity::check()?,
            Part::C => c::check()?,
            Part::Csharp => crate::unity::check()?,
            Part::Bevy => programs::test_passes("lockstride-bevy", "bevy")?,
        };
        if !report(&format!("all of {part:?}"), has_passed) {
            verdict = Verdict::Failed;
        }
    }
    Ok(verdict)
}
