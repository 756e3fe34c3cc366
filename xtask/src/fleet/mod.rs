//! `cargo xtask fleet`: what `deploy/` holds, and relays as a fleet runs them, all on loopback.

#![allow(clippy::disallowed_types, reason = "a card's figures are floats")]

mod agones;
mod chart;
mod kubernetes;
mod life;
mod monitoring;
mod nginx;
mod proxy;
mod rig;
mod schemas;
mod tickets;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use self::rig::Rig;
use crate::Verdict;
use crate::archers::card;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Run only these cases
    #[arg(value_enum)]
    cases: Vec<Case>,
    /// A folder with Agones' crds.yaml, sdk.swagger.json, beta.swagger.json and
    /// allocation.swagger.json
    #[arg(long, value_name = "DIR")]
    schemas: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Case {
    /// A real Kubernetes API server with Agones' resources accepts the chart
    Chart,
    /// Relays go from ready to shutdown, with the example backend and a stand-in for Agones
    Life,
    /// Tickets that OpenSSL has signed give seats, and bad ones are refused
    Tickets,
    /// Bots play through a real nginx that ends TLS
    Proxy,
    /// A real Prometheus scrapes a relay, and runs the alerts and the dashboard's queries
    Monitoring,
}

pub(crate) fn run(args: &Args) -> Result<Verdict> {
    ensure!(cfg!(target_os = "linux"), "this task needs Linux");
    let schemas = || args.schemas.as_deref().context("this case needs --schemas DIR");
    let all = <Case as clap::ValueEnum>::value_variants();
    let mut misses = 0;
    for case in if args.cases.is_empty() { all } else { &args.cases } {
        let card = match case {
            Case::Chart => kubernetes::run(schemas()?),
            Case::Life => life::run(schemas()?, &Rig::new()?),
            Case::Tickets => tickets::run(&Rig::new()?),
            Case::Proxy => proxy::run(&Rig::new()?),
            Case::Monitoring => monitoring::run(&Rig::new()?),
        };
        misses += card?.print();
    }
    Ok(card::verdict(misses))
}
