//! What a unit is doing, and what it has to tell.

use serde::{Deserialize, Serialize};

use crate::UnitId;

/// What a unit is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activity {
    /// It has no order, or has arrived. Allies can push it aside; enemies can't.
    Idle,
    /// It is on its way to a goal.
    Moving,
    /// It keeps up with another unit.
    Following,
    /// It stands where it is, and nobody can push it.
    Holding,
    /// It stands like an idle unit, and keeps its order for when it resumes.
    Paused,
    /// It runs at another unit, and keeps its order for when it resumes.
    Chasing,
    /// It walks from point to point, and starts again after the last.
    Patrolling,
    /// It goes in a direction, under a stick.
    Driving,
    /// It has left the map.
    OffMap,
}

/// Something that happened to a unit in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    /// Whom it concerns.
    pub unit: UnitId,
    /// What happened.
    pub kind: ReportKind,
}

/// What a [`Report`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ReportKind {
    /// The unit is at its last goal, as near as walls and other units let it, or in range of what
    /// it approached. It is idle now.
    Arrived,
    /// It has passed one goal, and goes on to the next.
    PassedWaypoint,
    /// It has no way. It waits for one if it [is blocked](crate::World::is_blocked), and otherwise
    /// its order has ended.
    Blocked,
}
