//! What a match opens with: its game time, and who sat where in a save that it resumes.

use serde::{Deserialize, Serialize};

use crate::seat::MAX_SEATS;
use crate::text::{InvalidValue, MAX_NAME_BYTES, check_text, ensure};

/// Where game time stands when a match starts: at 0, unless it resumes a save.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opening {
    /// The first tick's number.
    pub tick: u64,
    /// The tick rate at that tick.
    pub rate: u32,
    /// How many ticks of the current game second have run.
    pub tick_in_second: u32,
}

impl Opening {
    /// Of a new match.
    pub fn at_start(rate: u32) -> Self {
        Self { tick: 0, rate, tick_in_second: 0 }
    }
}

pub(super) fn check_saved_names(names: &[String]) -> Result<(), InvalidValue> {
    ensure(names.len() <= MAX_SEATS.into(), || format!("a save has {} seats", names.len()))?;
    names.iter().try_for_each(|name| check_text("a saved player's name", name, MAX_NAME_BYTES))
}
