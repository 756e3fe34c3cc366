//! What a desync report says, as a game sees it.

use std::fmt;
use std::ops::RangeInclusive;

use lockstride_proto::{SeatSet, Verdict};
use lockstride_replay::{
    FieldDifference, Findings, Machine, MatchFile, Side, SideRecord, VerdictRecord,
};
use serde::{Deserialize, Serialize};

use super::convert;

/// What the peers found out about a desync. It prints as a line for each field that differs:
///
/// ```text
/// tick 4812  units.x[317]  12.5 (peers 0, 2)  12.25 (peer 1)
/// ```
///
/// None of its texts holds a control character.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Desync {
    findings: Findings,
    sides: [DesyncSide; 2],
}

/// Who was on one side of a desync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DesyncSide {
    seats: SeatSet,
    machine: Machine,
    #[serde(skip)]
    is_referee: bool,
}

impl Desync {
    /// What a file says, if it is a report.
    #[doc(hidden)]
    pub fn of(file: &MatchFile) -> Option<Self> {
        let findings = file.findings()?.clone();
        let side = |SideRecord { seats, machine }| DesyncSide {
            seats: convert::read_seats(seats),
            machine,
            is_referee: false,
        };
        let mut sides = findings.sides.clone().map(side);
        sides[Side::Kept as usize].is_referee = findings.verdict == VerdictRecord::Referee;
        Some(Self { sides, findings })
    }

    /// The first tick after which the states are known to differ; 0 too if the first states do.
    pub fn tick(&self) -> u64 {
        self.findings.first_different.saturating_sub(1)
    }

    /// Whether the first states differed, before any tick.
    pub fn is_from_start(&self) -> bool {
        self.findings.first_different == 0
    }

    /// The tick after which the report has both states. It is later than [`tick`](Self::tick), or
    /// none, if one side no longer held that one.
    pub fn compared_tick(&self) -> Option<u64> {
        self.findings.compared.map(|state| state.saturating_sub(1))
    }

    /// The ticks within which the [differences](Self::differences) arose. It is one tick, unless a
    /// state was no longer held or not every tick is hashed.
    pub fn range(&self) -> RangeInclusive<u64> {
        let last = self.compared_tick().unwrap_or(self.tick());
        self.findings.last_equal.unwrap_or(0).min(last)..=last
    }

    /// How the relay decided which side to keep.
    pub fn verdict(&self) -> Verdict {
        convert::read_verdict(self.findings.verdict)
    }

    /// Who was on a side.
    pub fn side(&self, side: Side) -> &DesyncSide {
        &self.sides[side as usize]
    }

    /// The first 200 fields that differ, in the order of the state. The engine's own come last, and
    /// their paths start with `(engine).`.
    pub fn differences(&self) -> &[FieldDifference] {
        &self.findings.differences
    }

    /// What a reader should know beside the differences, as sentences.
    pub fn remarks(&self) -> Vec<String> {
        let Findings { first_different, compared, has_more, differences, .. } = &self.findings;
        let (first, last) = self.range().into_inner();
        let mut remarks = Vec::from_iter(self.other_builds());
        if self.is_from_start() {
            remarks.push("The first states differ, before any tick.".into());
        }
        if compared.is_none() && self.side(Side::Kept).platform().is_empty() {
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
        if *has_more {
            remarks.push("More fields differ than are listed.".into());
        }
        remarks
    }

    /// That explains most desyncs, so it comes first.
    fn other_builds(&self) -> Option<String> {
        let [kept, repaired] = &self.sides;
        let (a, b) = (kept.build(), repaired.build());
        (!a.is_empty() && a != b)
            .then(|| format!("The builds differ: {a} ({kept}), {b} ({repaired})."))
    }
}

impl fmt::Display for Desync {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let tick = *self.range().end();
        let [kept, repaired] = &self.sides;
        let mut lines = self.remarks();
        let last_lines = lines.split_off(self.other_builds().iter().len());
        for field in self.differences() {
            let (path, a, b) = (field.path(), field.value(Side::Kept), field.value(Side::Repaired));
            lines.push(format!("tick {tick}  {path}  {a} ({kept})  {b} ({repaired})"));
        }
        lines.extend(last_lines);
        lines.join("\n").fmt(f)
    }
}

impl DesyncSide {
    /// Its peers' seats; none for a spectator or a referee.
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

/// As `peer 1`, `peers 0, 2`, `the referee` or `a spectator`. A peer is named by its seats.
impl fmt::Display for DesyncSide {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<String> =
            self.seats.iter().map(|seat| seat.number().to_string()).collect();
        match &numbers[..] {
            [] if self.is_referee => "the referee".fmt(f),
            [] => "a spectator".fmt(f),
            [one] => write!(f, "peer {one}"),
            _ => write!(f, "peers {}", numbers.join(", ")),
        }
    }
}
