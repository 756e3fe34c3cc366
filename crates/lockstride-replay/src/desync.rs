//! What a desync report says. The order of its fields is the stored format.

use std::fmt;
use std::ops::RangeInclusive;

use lockstride_proto::{InvalidValue, SeatSet, Verdict, check_text, ensure};
use serde::{Deserialize, Serialize};

use crate::Machine;
use crate::records::{Checked, MAX_TICKS};

const MAX_TEXT_BYTES: usize = 1024;

/// One of the two sides of a desync.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(clippy::exhaustive_enums, reason = "a report has two sides")]
pub enum Side {
    /// The side whose state the match went on with.
    Kept,
    /// The peer that was repaired, which wrote the report.
    Repaired,
}

/// What the peers found out about a desync. It prints as a line for each field that differs:
///
/// ```text
/// tick 4812  units.x[317]  12.5 (peers 0, 2)  12.25 (peer 1)
/// ```
///
/// None of its texts holds a control character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync(pub(crate) Findings);

/// A [`Desync`] as it is stored. States are named by how many ticks they have run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// How the relay decided.
    pub verdict: Verdict,
    /// The newest state that is known to have been the same on both sides.
    pub last_equal: Option<u64>,
    /// The oldest that is known to have differed.
    pub first_different: u64,
    /// The one that both sides still held, and that the report holds after these findings.
    pub compared: Option<u64>,
    /// The kept side, then the repaired one.
    pub sides: [DesyncSide; 2],
    /// Where the compared states differ.
    pub differences: Vec<FieldDifference>,
    /// Whether they differ in more places still.
    pub has_more: bool,
}

/// Who was on one side of a desync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DesyncSide {
    seats: SeatSet,
    machine: Machine,
}

/// A field that differs between the two sides of a desync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldDifference {
    path: String,
    values: [String; 2],
}

impl Findings {
    /// The most differences that a report lists.
    pub const MAX_DIFFERENCES: usize = 200;
}

impl Desync {
    /// The first tick after which the states are known to differ; 0 too if the first states do.
    pub fn tick(&self) -> u64 {
        self.0.first_different.saturating_sub(1)
    }

    /// Whether the first states differed, before any tick.
    pub fn is_from_start(&self) -> bool {
        self.0.first_different == 0
    }

    /// The tick after which the report has both states. It is later than [`tick`](Self::tick), or
    /// none, if one side no longer held that one.
    pub fn compared_tick(&self) -> Option<u64> {
        self.0.compared.map(|state| state.saturating_sub(1))
    }

    /// The ticks within which the [differences](Self::differences) arose. It is one tick, unless a
    /// state was no longer held or not every tick is hashed.
    pub fn range(&self) -> RangeInclusive<u64> {
        let last = self.compared_tick().unwrap_or(self.tick());
        self.0.last_equal.unwrap_or(0).min(last)..=last
    }

    /// How the relay decided which side to keep.
    pub fn verdict(&self) -> Verdict {
        self.0.verdict
    }

    /// Who was on a side.
    pub fn side(&self, side: Side) -> &DesyncSide {
        &self.0.sides[side as usize]
    }

    /// The first 200 fields that differ, in the order of the state. The engine's own come last, and
    /// their paths start with `(engine).`.
    pub fn differences(&self) -> &[FieldDifference] {
        &self.0.differences
    }

    /// What a reader should know beside the differences, as sentences.
    pub fn remarks(&self) -> Vec<String> {
        let Findings { first_different, compared, has_more, differences, .. } = &self.0;
        let (first, last) = self.range().into_inner();
        let mut remarks = Vec::new();
        if self.is_from_start() {
            remarks.push("The first states differ, before any tick.".into());
        }
        if self.side(Side::Kept).platform().is_empty() {
            remarks.push("The other side's states could not be had.".into());
        } else if *compared != Some(*first_different) {
            remarks.push(format!("One side no longer held its state of tick {}.", self.tick()));
        }
        if first < last || compared.is_none() {
            remarks.push(format!("The states parted within ticks {first} to {last}."));
        }
        if compared.is_some() && differences.is_empty() {
            remarks.push("No field could be named: a state doesn't read back as written.".into());
        }
        remarks.extend(has_more.then(|| "More fields differ than are listed.".into()));
        remarks
    }

    #[doc(hidden)]
    pub fn findings(&self) -> &Findings {
        &self.0
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tick, [kept, repaired]) = (self.range().into_inner().1, &self.0.sides);
        let lines = self.differences().iter().map(|FieldDifference { path, values: [a, b] }| {
            format!("tick {tick}  {path}  {a} ({kept})  {b} ({repaired})")
        });
        lines.chain(self.remarks()).collect::<Vec<_>>().join("\n").fmt(f)
    }
}

impl DesyncSide {
    #[doc(hidden)]
    pub fn new(seats: SeatSet, machine: Machine) -> Self {
        Self { seats, machine }
    }

    /// Its peers' seats; none for a spectator.
    pub fn seats(&self) -> SeatSet {
        self.seats
    }

    /// The target that it ran on; empty if it never answered.
    pub fn platform(&self) -> &str {
        &self.machine.platform
    }

    /// Its build, the engine's version, the compiler and the profile; empty if it never answered.
    pub fn build(&self) -> &str {
        &self.machine.build
    }
}

/// As `peer 1`, `peers 0, 2` or `a spectator`. A peer is named by its seats.
impl fmt::Display for DesyncSide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<String> =
            self.seats.iter().map(|seat| seat.number().to_string()).collect();
        match &numbers[..] {
            [] => "a spectator".fmt(f),
            [one] => write!(f, "peer {one}"),
            _ => write!(f, "peers {}", numbers.join(", ")),
        }
    }
}

impl FieldDifference {
    /// Cuts each text to what a report may hold.
    #[doc(hidden)]
    pub fn new(path: &str, kept: &str, repaired: &str) -> Self {
        let cut = |text: &str| {
            let fits = |c: &char| check_text("", c.encode_utf8(&mut [0; 4]), 4).is_ok();
            text[..text.floor_char_boundary(MAX_TEXT_BYTES)].chars().filter(fits).collect()
        };
        Self { path: cut(path), values: [cut(kept), cut(repaired)] }
    }

    /// Its path, such as `units.x[317]`.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its value on one side.
    pub fn value(&self, side: Side) -> &str {
        &self.values[side as usize]
    }
}

impl Checked for Findings {
    fn check(&self) -> Result<(), InvalidValue> {
        let last = self.compared.unwrap_or(self.first_different);
        let is_ordered =
            self.last_equal < Some(self.first_different) && self.first_different <= last;
        ensure(is_ordered && last < MAX_TICKS, || "its ticks are out of order".into())?;
        ensure(self.differences.len() <= Self::MAX_DIFFERENCES, || "it lists too much".into())?;
        self.sides.iter().try_for_each(|side| side.machine.check())?;
        let mut texts =
            self.differences.iter().flat_map(|found| found.values.iter().chain([&found.path]));
        texts.try_for_each(|text| check_text("a field", text, MAX_TEXT_BYTES))
    }
}
