//! The state of one formation on its way.

use lockstride_state::Id;
use serde::{Deserialize, Serialize};

use super::line::{FARTHEST_ALONG, Line};
use crate::heading::Bearing;
use crate::scale::{CELL, Point};
use crate::shape::{FARTHEST_SLOT, WIDEST_SPACING};
use crate::shared::Shared;

/// The whole of a formation's pace.
pub(super) const FULL: i32 = 256;
/// A member sits out at most 2 to the power of one more than this many looks.
pub(super) const MOST_FALLS: u8 = 6;

pub(crate) type MarchId = Id<March>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct March {
    pub(super) goal: Point,
    pub(super) facing: Option<Bearing>,
    pub(super) spacing: i32,
    pub(super) stage: Stage,
    /// By ascending slot. It lists those that have left until the next tick.
    pub(super) members: Vec<Member>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Stage {
    /// It waits for the planner to find its members a way.
    Planning,
    Marching(Progress),
    /// Its slots stand at the goal.
    Forming {
        centre: Point,
        facing: Bearing,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Progress {
    pub(super) line: Shared<Line>,
    /// How far along that the formation's middle is.
    pub(super) along: i32,
    /// The share of its pace, out of [`FULL`], at which it goes on.
    pub(super) share: i32,
    /// The tick at which it lays a new line, unless a member is led before then.
    pub(super) lost_at: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Member {
    /// In the columns of units.
    pub(super) slot: u32,
    /// Its slot in the formation: how far ahead of the middle, and how far to the right.
    pub(super) post: Point,
    /// How far along the line it is.
    pub(super) along: i32,
    pub(super) footing: Footing,
    /// How often it has stalled since it was last at its post.
    pub(super) falls: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Footing {
    /// It has yet to look at its post.
    New,
    Led,
    /// A wall is between it and its post.
    Astray,
    /// There is no room for its post.
    Barred,
    /// Units have stopped it, and it keeps to the way for so many more looks.
    Wary(u8),
}

impl March {
    pub(super) fn member(&self, slot: usize) -> Option<usize> {
        self.members.binary_search_by_key(&(slot as u32), |it| it.slot).ok()
    }

    /// How far its posts reach ahead or behind, and to either side.
    pub(super) fn extent(&self) -> Point {
        let reach = |axis: usize| self.members.iter().map(|it| it.post[axis].abs()).max();
        [0, 1].map(|axis| reach(axis).unwrap_or(0) + self.spacing / 2)
    }

    /// Checks one that was read, and rebuilds what is derived from it.
    pub(crate) fn restore(&mut self, slots: usize, last: Point) -> bool {
        let on_map = |at: Point| (0..2).all(|axis| (0..=last[axis]).contains(&at[axis]));
        let is_along = |along: i32| (-FARTHEST_ALONG..=FARTHEST_ALONG).contains(&along);
        let fits = |member: &Member| {
            (member.slot as usize) < slots
                && member.post.iter().all(|it| (-FARTHEST_SLOT..=FARTHEST_SLOT).contains(it))
                && is_along(member.along)
                && member.falls <= MOST_FALLS
        };
        on_map(self.goal)
            && (CELL / 4..=WIDEST_SPACING).contains(&self.spacing)
            && self.members.is_sorted_by(|a, b| a.slot < b.slot)
            && self.members.iter().all(fits)
            && match &mut self.stage {
                Stage::Planning => true,
                Stage::Marching(Progress { line, along, share, .. }) => {
                    is_along(*along) && (0..=FULL).contains(share) && line.edit().restore(last)
                }
                Stage::Forming { centre, .. } => on_map(*centre),
            }
    }
}
