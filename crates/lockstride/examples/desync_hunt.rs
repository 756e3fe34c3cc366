//! A small game with a real determinism bug, for `docs/desyncs.md` to track down.
//!
//! `cargo run -p lockstride --example desync_hunt -- FOLDER` plays it on two peers until one writes
//! a desync report there.

#![allow(clippy::disallowed_types, reason = "the HashMap is the bug")]

use std::collections::HashMap;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::time::Duration;

use lockstride::testing::Rig;
use lockstride::{Game, Notice, Seat, SetupError, Start, Tick};
use serde::{Deserialize, Serialize};

/// Soldiers take wounds, and from tick 100 on a healer tends to four of them a second.
#[derive(Clone, Serialize, Deserialize)]
struct Hospital<const IS_FIXED: bool> {
    health: Vec<u32>,
}

impl<const IS_FIXED: bool> Hospital<IS_FIXED> {
    fn heal(&mut self) {
        let wounded: HashMap<usize, u32> =
            self.health.iter().copied().enumerate().filter(|&(_, health)| health < 100).collect();
        let mut queue: Vec<usize> = wounded.into_keys().collect();
        if IS_FIXED {
            queue.sort_unstable();
        }
        queue.into_iter().take(4).for_each(|soldier| self.health[soldier] = 100);
    }
}

impl<const IS_FIXED: bool> Game for Hospital<IS_FIXED> {
    const NAME: &str = "hospital";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self { health: vec![100; 60] })
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        let hit = &mut self.health[tick.rng().range(0..60_u32) as usize];
        *hit = hit.saturating_sub(1 + (tick.number() % 40) as u32);
        tick.end_phase("fighting", self);

        if tick.number() >= 100 && tick.number().is_multiple_of(20) {
            self.heal();
        }
        tick.end_phase("healing", self);
    }
}

/// Plays until a peer has written a report into the folder, and gives its path.
fn play(folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    let mut rig = Rig::<Hospital<false>>::new(1);
    for seat in [0, 1].map(Seat::new) {
        rig.add("rtt=60".parse()?, |builder, room| {
            builder.seat(seat).report_folder(Some(folder.into())).join_or_create(room, ())
        })?;
    }
    while let Some(peer) = rig.next_frame(Duration::from_secs(60)) {
        for notice in rig.session(peer).map_or(&[][..], |session| session.frame().notices()) {
            if let Notice::DesyncReport { file, .. } = notice {
                return Ok(file.clone()?.unwrap_or_default());
            }
        }
    }
    Err("the peers never parted".into())
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("name a folder for the report")?;
    println!("{}", play(folder.as_ref())?.display());
    Ok(())
}

#[cfg(test)]
mod tests {
    use lockstride::testing::{desync_test, sync_test};

    use super::*;

    #[test]
    #[should_panic = "the twins differ after tick 100, first in its phase \"healing\":\n  health["]
    fn the_report_fails_as_a_test_and_names_the_phase() {
        let folder = tempfile::tempdir().unwrap();
        desync_test::<Hospital<false>>(play(folder.path()).unwrap());
    }

    #[test]
    fn after_the_fix_it_passes() {
        let folder = tempfile::tempdir().unwrap();
        assert_eq!(desync_test::<Hospital<true>>(play(folder.path()).unwrap()), None);
    }

    #[test]
    #[should_panic = "after tick 100, first in its phase \"healing\""]
    fn the_sync_test_would_have_found_it_first() {
        sync_test::<Hospital<false>>((), 300, |_, _| Vec::new());
    }
}
