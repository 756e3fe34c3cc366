//! Which rules apply to which scene.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// A scene's entry in `expect.json`. Groups are named by their number.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// Groups that end up around their goal.
    pub arrive: Vec<usize>,
    /// The least and the most that a group's units get nearer to their goal, on average.
    pub advance: BTreeMap<usize, [f64; 2]>,
    /// A cell whose region a group never leaves.
    pub inside: BTreeMap<usize, [i32; 2]>,
    /// A box that a group never leaves.
    pub within: BTreeMap<usize, [f64; 4]>,
    /// A box that a group ends in.
    pub ends_within: BTreeMap<usize, [f64; 4]>,
    /// How far from its start a group's every unit may end.
    pub home: BTreeMap<usize, f64>,
    /// The side of a square that always holds all units.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub span: Option<f64>,
    /// Groups that don't move.
    pub still: Vec<usize>,
    /// How far 95% of the units may end up from their start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spread: Option<f64>,
    /// Ticks before overlap and speed are judged.
    pub warmup: u32,
    /// Whether all stand still at the end.
    pub rest: bool,
    /// Whether an army pushes against enemies to the end.
    pub pressed: bool,
    /// Whether allies may slip through each other, so that overlap is judged only at rest.
    pub slip: bool,
}
