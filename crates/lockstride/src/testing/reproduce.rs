//! A desync report as a regression test.

use std::fmt;
use std::path::Path;

use super::twins::{SyncError, Twins, failed};
use crate::desync::Side;
use crate::{Game, Replay, Session};

/// Hash order and the like give the same result by chance now and then, so there are several tries.
const TRIES: usize = 8;

/// Runs a desync report's ticks here, prints which side that gives, and returns it.
///
/// # Panics
/// If the report can't be played, or if two runs of it differ from each other: then with the tick,
/// the phase and the fields. To look without failing, use [`reproduce`].
#[track_caller]
pub fn desync_test<G: Game>(report: impl AsRef<Path>) -> Option<Side> {
    let report = Replay::read(report).map_err(failed);
    match report.and_then(|report| reproduce::<G>(&report)) {
        Ok(found) if found.divergence.is_none() => {
            println!("{found}");
            found.side()
        }
        Ok(found) => panic!("{} still desyncs: {found}", G::NAME),
        Err(error) => panic!("{} can't play the report: {error}", G::NAME),
    }
}

/// What became of a desync report's ticks on this machine. It prints as a few sentences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reproduction {
    /// Whether some run has given the kept side's state, and the repaired side's.
    sides: Option<[bool; 2]>,
    divergence: Option<SyncError>,
}

/// Runs a desync report's ticks from its last agreed state, several times, both straight and with
/// the state restored from its snapshot before every tick.
pub fn reproduce<G: Game>(report: &Replay) -> Result<Reproduction, SyncError> {
    if report.desync().is_none() {
        return Err(failed(format!("the file is a {}, and no desync report", report.kind())));
    }
    let states = [Side::Kept, Side::Repaired].map(|side| report.file().desync_state(side));
    let [kept, repaired] = states.map(|state| state.map_err(failed));
    let states = kept?.zip(repaired?).map(<[_; 2]>::from);
    let mut found = Reproduction { sides: states.as_ref().map(|_| [false; 2]), divergence: None };
    for _ in 0..TRIES {
        let mut twins = Twins::<G>::new(|| Session::builder().keep_previous(false).replay(report))?;
        found.divergence = found.divergence.or_else(|| twins.compare(None).err());
        for tick in *report.ticks().start()..*report.ticks().end() {
            twins.step()?;
            found.divergence = found.divergence.or_else(|| twins.compare(Some(tick)).err());
        }
        for result in [twins.straight.snapshot()?, twins.restored.snapshot()?] {
            if let (Some(is_given), Some([kept, repaired])) = (&mut found.sides, &states) {
                is_given[Side::Kept as usize] |= *kept == result;
                is_given[Side::Repaired as usize] |= *repaired == result;
            }
        }
    }
    Ok(found)
}

impl Reproduction {
    /// Whether some run has given this side's state.
    pub fn gives(&self, side: Side) -> bool {
        self.sides.is_some_and(|sides| sides[side as usize])
    }

    /// The side whose state this machine gives, if it gives one and not the other.
    pub fn side(&self) -> Option<Side> {
        let mut given = [Side::Kept, Side::Repaired].into_iter().filter(|&side| self.gives(side));
        given.next().filter(|_| given.next().is_none())
    }

    /// Where two runs on this machine have parted, if any have.
    pub fn divergence(&self) -> Option<&SyncError> {
        self.divergence.as_ref()
    }
}

impl fmt::Display for Reproduction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.sides {
            None => "the report holds no states to compare with",
            Some([true, true]) => "this machine reproduces both sides",
            Some([true, false]) => "this machine reproduces the side that was kept",
            Some([false, true]) => "this machine reproduces the side that was repaired",
            Some([false, false]) => "this machine reproduces neither side",
        })?;
        match &self.divergence {
            Some(divergence) => write!(f, ", and {divergence}"),
            None => f.write_str(", and all its runs agree"),
        }
    }
}
