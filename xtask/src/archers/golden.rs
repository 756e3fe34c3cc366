//! `cargo xtask golden`: records the files that pin Archers' rules anew.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::{Archers, words};
use crate::programs;
use crate::{Verdict, shell};

/// Peer 2 is away for long enough that the rules' own bot takes its seat.
const BATTLE: &str = "--landscape fords --players 3 --units 300 --ticks 900 --fog \
    --link rtt=60 --fault kill:2@20+36";

pub(crate) fn run() -> Result<Verdict> {
    let program = programs::release("archers")?;
    let archers = Archers::new(&program)?;
    let report = archers.battle(&words(&format!("{BATTLE} --record replay-1.lockstride")))?;
    ensure!(report["failures"] == serde_json::json!([]), "the battle failed its checks");
    archers.replay("replay-1.lockstride --verify --seek 400 --save save-1.lockstride")?;

    let folder = shell::root().join("archers/rules/golden");
    fs::create_dir_all(&folder)?;
    for name in ["replay-1.lockstride", "save-1.lockstride"] {
        let path = folder.join(name);
        let bytes = fs::copy(archers.path(name), &path)
            .with_context(|| format!("cannot write {}", path.display()))?;
        println!("wrote {} ({bytes} bytes)", path.display());
    }
    Ok(Verdict::Passed)
}
