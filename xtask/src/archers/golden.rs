//! `cargo xtask golden`: records the files that pin a new version of Archers' rules.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{Archers, words};
use crate::programs;
use crate::{Verdict, shell};

/// Peer 2 is away for long enough that the rules' own bot takes its seat.
const BATTLE: &str = "--landscape fords --players 3 --units 300 --ticks 900 --fog \
    --link rtt=60 --fault kill:2@20+36";

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The game's `VERSION`, which names the files
    version: u32,
}

pub(crate) fn run(&Args { version }: &Args) -> Result<Verdict> {
    let folder = shell::root().join("archers/rules/golden");
    let [replay, save] = ["replay", "save"].map(|kind| format!("{kind}-{version}.lockstride"));
    for name in [&replay, &save] {
        ensure!(!folder.join(name).exists(), "{name} exists, and a golden file never changes");
    }
    let program = programs::release("archers")?;
    let archers = Archers::new(&program)?;
    let report = archers.battle(&words(&format!("{BATTLE} --record {replay}")))?;
    ensure!(report["failures"] == serde_json::json!([]), "the battle failed its checks");
    archers.replay(&format!("{replay} --verify --seek 400 --save {save}"))?;

    for name in [&replay, &save] {
        let path = folder.join(name);
        let bytes = fs::copy(archers.path(name), &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        println!("wrote {} ({bytes} bytes)", path.display());
    }
    Ok(Verdict::Passed)
}
