//! What a desync report says. The order of the fields and variants is the stored format.

use serde::{Deserialize, Serialize};

use crate::limits::{Checked, MAX_DIFFERENCES, MAX_TICKS, check_text, is_allowed_in_text};
use crate::records::Machine;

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

/// What the peers found out about a desync. States are named by how many ticks they have run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Findings {
    /// How the relay decided.
    pub verdict: VerdictRecord,
    /// The newest state that is known to have been the same on both sides.
    pub last_equal: Option<u64>,
    /// The oldest that is known to have differed.
    pub first_different: u64,
    /// The one that both sides still held, and that the report holds after these findings.
    pub compared: Option<u64>,
    /// The kept side, then the repaired one.
    pub sides: [SideRecord; 2],
    /// Where the compared states differ.
    pub differences: Vec<FieldDifference>,
    /// Whether they differ in more places still.
    pub has_more: bool,
}

/// How a relay decided which side to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs, reason = "they are those of `Verdict`")]
pub enum VerdictRecord {
    Majority,
    Repeated,
    Undecided,
    Referee,
}

/// Who was on one side.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SideRecord {
    /// Its peers' seats, with bit N for seat N.
    pub seats: u64,
    /// What it ran on; empty if it never answered.
    pub machine: Machine,
}

/// A field that differs between the two sides of a desync.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldDifference {
    path: String,
    values: [String; 2],
}

impl FieldDifference {
    /// Cuts each text to what a report may hold.
    #[doc(hidden)]
    pub fn new(path: &str, kept: &str, repaired: &str) -> Self {
        let cut = |text: &str| {
            let start = &text[..text.floor_char_boundary(MAX_TEXT_BYTES)];
            start.chars().filter(|&letter| is_allowed_in_text(letter)).collect()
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
    fn check(&self) -> Result<(), String> {
        let last = self.compared.unwrap_or(self.first_different);
        let is_ordered =
            self.last_equal < Some(self.first_different) && self.first_different <= last;
        if !is_ordered || last >= MAX_TICKS {
            return Err("its ticks are out of order".into());
        }
        if self.differences.len() > MAX_DIFFERENCES {
            return Err("it lists too much".into());
        }
        for side in &self.sides {
            side.machine.check()?;
        }
        for FieldDifference { path, values: [kept, repaired] } in &self.differences {
            for text in [kept, repaired, path] {
                check_text("a field", text, MAX_TEXT_BYTES)?;
            }
        }
        Ok(())
    }
}
