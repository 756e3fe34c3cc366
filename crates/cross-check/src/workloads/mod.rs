//! The table of workloads. To add one, give it a file and a row, and run `cargo xtask cross --pin`.

mod angle;
mod battle;
mod crowd;
mod fx;
mod ground;
mod paths;
mod replay;
mod rng;
mod siege;
mod state;
mod throng;
mod time;
mod town;
mod vec2;

use crate::digest::Digest;

pub(crate) const ALL: &[Workload] = &[
    Workload { name: "fx", run: fx::run },
    Workload { name: "vec2", run: vec2::run },
    Workload { name: "angle", run: angle::run },
    Workload { name: "rng", run: rng::run },
    Workload { name: "time", run: time::run },
    Workload { name: "state", run: state::run },
    Workload { name: "paths", run: paths::run },
    Workload { name: "crowd", run: crowd::revision_1 },
    Workload { name: "battle", run: battle::recorded },
    Workload { name: "replay", run: replay::run },
    Workload { name: "battle2", run: battle::live },
    Workload { name: "crowd2", run: crowd::revision_2 },
    Workload { name: "town", run: town::run },
    Workload { name: "ground", run: ground::run },
    Workload { name: "siege", run: siege::run },
    Workload { name: "throng", run: throng::run },
];

/// Work that adds all its results to a digest. It runs under emulation too, so keep it to seconds.
pub(crate) struct Workload {
    name: &'static str,
    run: fn(&mut Digest),
}

impl Workload {
    /// Runs it, and gives its line of `pins.txt`.
    pub(crate) fn line(&self) -> String {
        let mut digest = Digest::default();
        (self.run)(&mut digest);
        format!("{} {:016x}", self.name, digest.finish())
    }
}
