//! Who is blocked, and by what.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::scale::Point;

/// By slot, every unit with the flag `BLOCKED`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Waits(pub(super) BTreeMap<u32, Wait>);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) enum Wait {
    /// It has found that it has no way, and looks again at the tick `due`. The pause before that,
    /// in quarters of a second, grows.
    Watching { cause: Cause, due: u32, pause: u8 },
    /// It waits for as long as the mate in this slot does, so that one look serves a whole army.
    /// It looks for itself if it is pushed away from where it stood.
    Behind { mate: u32, stood: Point },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Cause {
    /// Units that won't move bar every way, or fill the room at its target.
    Units,
    /// Walls cut the goal off, and `end` is as near as it gets. The order ends at the tick `until`.
    Walls { end: Point, until: Option<u32> },
    /// It has a way, and has long got nowhere on it. It tries again at the tick `until` at the latest.
    Jam { scene: Scene, until: u32 },
    /// It is as near to its target as those round that let it get.
    Crowd(Scene),
    /// Its speed is 0.
    Lame,
}

/// How things stood when a unit gave up. While they stay so, another try would end the same way.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Scene {
    pub(super) stood: Point,
    pub(super) goal: Point,
    /// The enemies, and the allies that stand of their own will, near the unit. None once a wall
    /// has changed.
    pub(super) bystanders: Option<u32>,
}

impl Waits {
    /// What a unit watches for.
    pub(crate) fn cause(&self, slot: usize) -> Option<Cause> {
        match self.0.get(&(slot as u32))? {
            Wait::Watching { cause, .. } => Some(*cause),
            Wait::Behind { .. } => None,
        }
    }

    /// The unit that watches for this one. None if it has stopped.
    pub(super) fn watcher(&self, mut slot: u32) -> Option<u32> {
        // A chain grows only when one watcher joins another, and each sweep shortens it again.
        for _ in 0..16 {
            match self.0.get(&slot)? {
                Wait::Watching { .. } => return Some(slot),
                Wait::Behind { mate, .. } => slot = *mate,
            }
        }
        None
    }

    /// Has all look again at once.
    pub(crate) fn hurry(&mut self, now: u32) {
        for wait in self.0.values_mut() {
            if let Wait::Watching { cause, due, .. } = wait {
                *due = now;
                if let Cause::Jam { scene, .. } | Cause::Crowd(scene) = cause {
                    scene.bystanders = None;
                }
            }
        }
    }

    /// The slot of each, with the points that it stores.
    pub(crate) fn entries(&self) -> impl Iterator<Item = (u32, [Point; 2])> {
        self.0.iter().map(|(&slot, wait)| match wait {
            Wait::Watching { cause: Cause::Walls { end: at, .. }, .. }
            | Wait::Behind { stood: at, .. } => (slot, [*at; 2]),
            Wait::Watching { cause: Cause::Jam { scene, .. } | Cause::Crowd(scene), .. } => {
                (slot, [scene.stood, scene.goal])
            }
            Wait::Watching { cause: Cause::Units | Cause::Lame, .. } => (slot, [[0; 2]; 2]),
        })
    }
}
