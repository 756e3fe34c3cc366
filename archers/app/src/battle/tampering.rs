//! The `corrupt` fault: changing a peer's state behind the engine's back.

use std::sync::mpsc::{Receiver, Sender, channel};

use archers_rules::Battle;
use lockstride::testing::Rig;
use serde::Serialize;

use super::fault::{Fault, Harm};

pub(super) struct Tampering {
    /// Peers and ticks.
    planned: Vec<(usize, u64)>,
    done: (Sender<Injection>, Receiver<Injection>),
}

/// A field that has been changed. The search for the desync never sees this.
#[derive(Serialize)]
pub(super) struct Injection {
    pub(super) peer: usize,
    pub(super) tick: u64,
    pub(super) path: String,
}

impl Tampering {
    pub(super) fn new(faults: &[Fault]) -> Self {
        let plan = |fault: &Fault| match fault.harm {
            Harm::Corrupt(peer) => Some((peer, fault.tick)),
            _ => None,
        };
        Self { planned: faults.iter().filter_map(plan).collect(), done: channel() }
    }

    /// Sets the traps in a peer's new session.
    pub(super) fn arm(&self, rig: &mut Rig<Battle>, peer: usize) {
        for &(_, tick) in self.planned.iter().filter(|(victim, _)| *victim == peer) {
            let done = self.done.0.clone();
            rig.corrupt(peer, tick, move |battle| {
                if let Some(path) = battle.tamper() {
                    let _ = done.send(Injection { peer, tick, path });
                }
            });
        }
    }

    pub(super) fn injections(&self) -> Vec<Injection> {
        self.done.1.try_iter().collect()
    }
}
