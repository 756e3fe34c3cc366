//! Where a scene's units were.

/// Every unit's position at some ticks.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// A tick, and the positions by unit, in the order of ticks.
    pub samples: Vec<(u32, Vec<[f64; 2]>)>,
}

impl Trace {
    /// The most ticks between two samples that the judge accepts.
    pub const LONGEST_GAP: u32 = 7;

    /// Whether a trace of `every` nth tick holds `tick`: it has the first and the `last` too.
    pub fn holds(tick: u32, every: u32, last: u32) -> bool {
        tick.is_multiple_of(every) || tick == last
    }
}
