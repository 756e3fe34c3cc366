//! The `corrupt` fault: changing a peer's state behind the engine's back.

use std::sync::{Arc, Mutex};

use archers_rules::Battle;
use lockstride::testing::Rig;
use serde::Serialize;

use super::fault::{Fault, Harm};

pub(super) struct Tampering {
    /// Peers and ticks.
    planned: Vec<(usize, u64)>,
    done: Arc<Mutex<Vec<Injection>>>,
}

/// A field that has been changed. The search for the desync never sees this.
#[derive(Clone, Serialize)]
pub(super) struct Injection {
    pub(super) peer: usize,
    pub(super) tick: u64,
    pub(super) path: String,
    /// How often its peer had been killed by then.
    #[serde(skip)]
    pub(super) process: u32,
}

impl Tampering {
    pub(super) fn new(faults: &[Fault]) -> Self {
        let plan = |fault: &Fault| match fault.harm {
            Harm::Corrupt(peer) => Some((peer, fault.tick)),
            _ => None,
        };
        Self { planned: faults.iter().filter_map(plan).collect(), done: Arc::default() }
    }

    /// Sets the traps that have not sprung in a peer's new session.
    pub(super) fn arm(&self, rig: &mut Rig<Battle>, peer: usize, process: u32) {
        let sprung: Vec<_> = self.injections().iter().map(|it| (it.peer, it.tick)).collect();
        for &(_, tick) in self.planned.iter().filter(|it| it.0 == peer && !sprung.contains(it)) {
            let done = self.done.clone();
            rig.corrupt(peer, tick, move |battle| {
                let injection = battle.tamper().map(|path| Injection { peer, tick, path, process });
                done.lock().expect("nothing panics under it").extend(injection);
            });
        }
    }

    pub(super) fn injections(&self) -> Vec<Injection> {
        self.done.lock().expect("nothing panics under it").clone()
    }
}
