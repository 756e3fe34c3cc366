//! What every benchmark area shares: its arguments, timing in CPU time, and its report.
//!
//! ```no_run
//! use bench_harness::{Target, compare};
//!
//! fn main() -> std::process::ExitCode {
//!     bench_harness::run(|_args, report| {
//!         let numbers: Vec<u32> = (0..100_000).rev().collect();
//!         let costs = compare(9, || numbers.clone().sort_unstable(), || numbers.clone().sort());
//!         report.ratio("sort", costs.speedup(), Target::AtLeast(1.0));
//!         report.figure("sort_ours", bench_harness::ns_each(costs.ours, 100_000), "ns per number");
//!         Ok(())
//!     })
//! }
//! ```

mod measure;
mod report;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::Parser;

pub use measure::{Costs, compare, cpu_time, interleave, ns_each};
pub use report::{Report, Target};

/// Runs one benchmark area.
#[derive(Debug, Parser)]
pub struct Args {
    /// A folder of Moving AI maps and their scenarios; without it, a map is generated.
    #[arg(long, value_name = "DIR")]
    pub maps: Option<PathBuf>,
    /// Print the report as JSON, and nothing else, on standard output.
    #[arg(long)]
    pub json: bool,
}

impl Args {
    /// The path of the file `name` under `--maps`, or `None` without that flag.
    ///
    /// # Errors
    /// The folder doesn't hold that file.
    pub fn map_file(&self, name: &str) -> anyhow::Result<Option<PathBuf>> {
        let Some(maps) = &self.maps else { return Ok(None) };
        let path = maps.join(name);
        ensure!(path.is_file(), "{} has no file {name}", maps.display());
        Ok(Some(path))
    }
}

/// An area's `main`: reads the arguments, lets `area` fill a report, and prints it.
///
/// Standard output belongs to the report, so an area prints progress on standard error. The exit
/// status is 1 for a missed target or a failed check, and 2 for an error.
pub fn run(area: impl FnOnce(&Args, &mut Report) -> anyhow::Result<()>) -> ExitCode {
    let args = Args::parse();
    let mut report = Report::default();
    if let Err(error) = area(&args, &mut report) {
        eprintln!("error: {error:#}");
        return ExitCode::from(2);
    }
    if args.json {
        println!("{}", report.to_json());
    } else {
        print!("{report}");
    }
    if report.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
