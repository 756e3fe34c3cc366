//! The legs and the paths that units are on, and the budget for making more.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::body::Mover;
use super::ground::Ground;
use super::leg::{Finish, Leg};
use crate::error::ensure;
use crate::movement::units::{Guide, NO_LEG, Units};
use crate::nav::PathBudget;
use crate::nav::budget::Budget;
use crate::nav::geometry::Area;
use crate::scale::Point;
use crate::shared::Shared;
use crate::{AttachError, ClassId, Team};

const MOST_LEGS: usize = 16_384;
/// What a node of a field counts as in [`PathBudget::field_bytes`], however it is held.
const BYTES_A_NODE: u64 = 4;
/// No leg's window has a longer side.
pub(super) const LONGEST_SIDE: i32 = 400;
/// With more edits than this before a step, they are taken together.
pub(super) const MOST_EDITS: usize = 16;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Routes {
    pub(super) limits: PathBudget,
    /// For ways to new goals, and for ways out of trouble.
    pub(super) desks: [Desk; 2],
    legs: Vec<Option<Shared<Leg>>>,
    /// By slot.
    pub(super) paths: BTreeMap<u32, Path>,
    /// Those made since the last step.
    pub(super) edits: Vec<Edit>,
    /// The units on each leg.
    #[serde(skip)]
    users: Vec<u32>,
    /// Of all legs.
    #[serde(skip)]
    nodes: u64,
}

/// Serves one kind of need, slot by slot in rotation.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(super) struct Desk {
    pub(super) budget: Budget,
    pub(super) next_slot: u32,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Edit {
    pub(super) cells: Area,
    pub(super) change: Change,
    /// A bit for each class, and for each team, that it makes a difference to.
    pub(super) classes: u64,
    pub(super) teams: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Change {
    /// The cells can no longer be crossed.
    Blocks,
    /// A wall is gone.
    Opens,
    /// A gate, or a kind that was forbidden, can now be crossed.
    Admits,
    /// They are crossed at another speed.
    Repaves,
}

impl Edit {
    pub(super) fn for_all(cells: Area, change: Change) -> Self {
        Self { cells, change, classes: u64::MAX, teams: u64::MAX }
    }

    pub(super) fn concerns(&self, mover: Mover) -> bool {
        self.classes >> mover.class & self.teams >> mover.team & 1 == 1
    }
}

/// One unit's own way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Path {
    pub(super) points: Shared<Vec<Point>>,
    /// The point that the unit aims at.
    pub(super) next: u32,
    /// Where the goal was when the path was planned.
    pub(crate) goal: Point,
    /// False for a detour after which the unit takes up its group's way again.
    pub(super) is_whole: bool,
}

impl Path {
    pub(super) fn ahead(&self) -> &[Point] {
        &self.points[self.next as usize..]
    }
}

impl Routes {
    pub(crate) fn new(limits: PathBudget) -> Self {
        Self {
            limits: limits.clamped(),
            desks: Default::default(),
            legs: Vec::new(),
            paths: BTreeMap::new(),
            edits: Vec::new(),
            users: Vec::new(),
            nodes: 0,
        }
    }

    /// The cells that have been edited since the last step.
    pub(crate) fn edited(&self) -> impl Iterator<Item = Area> {
        self.edits.iter().map(|edit| edit.cells)
    }

    pub(crate) fn path(&self, slot: usize) -> Option<&Path> {
        self.paths.get(&(slot as u32))
    }

    #[inline]
    pub(super) fn leg(&self, index: u16) -> Option<&Leg> {
        self.legs.get(usize::from(index))?.as_deref()
    }

    pub(super) fn leg_mut(&mut self, index: u16) -> Option<&mut Leg> {
        self.legs.get_mut(usize::from(index))?.as_mut().map(Shared::edit)
    }

    pub(super) fn legs(&self) -> impl Iterator<Item = (u16, &Leg)> {
        (0..).zip(&self.legs).filter_map(|(index, leg)| Some((index, leg.as_deref()?)))
    }

    /// Whether another leg is within the limits. A single one always is.
    pub(super) fn has_room_for(&self, nodes: u32) -> bool {
        let bytes = (self.nodes + u64::from(nodes)) * BYTES_A_NODE;
        let has_index = self.legs.len() < MOST_LEGS || self.legs.iter().any(Option::is_none);
        has_index && (self.nodes == 0 || bytes <= self.limits.field_bytes())
    }

    /// The caller must have a unit join it.
    pub(super) fn add_leg(&mut self, leg: Leg) -> u16 {
        let index = self.legs.iter().position(Option::is_none).unwrap_or_else(|| {
            self.legs.push(None);
            self.users.push(0);
            self.legs.len() - 1
        });
        self.nodes += u64::from(leg.nodes());
        self.legs[index] = Some(Shared::new(leg));
        index as u16
    }

    /// Puts a unit on a leg, or on `NO_LEG`. A leg is dropped with its last unit.
    pub(crate) fn set_leg(&mut self, units: &mut Units, slot: usize, leg: u16) {
        let old = usize::from(std::mem::replace(&mut units.leg[slot], leg));
        if let Some(users) = self.users.get_mut(usize::from(leg)) {
            *users += 1;
        }
        let Some(users) = self.users.get_mut(old) else { return };
        *users -= 1;
        if *users == 0 {
            self.nodes -= self.legs[old].take().map_or(0, |leg| u64::from(leg.nodes()));
            while self.legs.pop_if(|leg| leg.is_none()).is_some() {}
            self.users.truncate(self.legs.len());
        }
    }

    /// Checks routes that were read against the units, and makes their fields.
    pub(crate) fn restore(&mut self, units: &Units, ground: &Ground) -> Result<(), AttachError> {
        let is_in_debt = self.desks.iter().all(|desk| desk.budget.left() == 0);
        ensure(self.limits == self.limits.clamped() && is_in_debt, "the limits on path work")?;
        let (cells, last) = (ground.terrain().bits(), ground.terrain().last_point());
        let on_map = |at: &Point| (0..2).all(|axis| (0..=last[axis] + 1).contains(&at[axis]));
        let lies_in = |area: Area, grid| {
            let inside = area.within(grid);
            (inside.min, inside.end) == (area.min, area.end) && area.meets(area)
        };
        let edits = &self.edits;
        let are_sound =
            edits.len() <= MOST_EDITS + 4 && edits.iter().all(|it| lies_in(it.cells, cells));
        ensure(are_sound, "an edit is off the map")?;

        ensure(self.legs.len() <= MOST_LEGS, "it has too many flow fields")?;
        self.users = vec![0; self.legs.len()];
        for slot in units.slots() {
            let leg = units.leg[slot];
            ensure(leg == NO_LEG || self.leg(leg).is_some(), "a unit's flow field is missing")?;
            self.users.get_mut(usize::from(leg)).into_iter().for_each(|users| *users += 1);
            let has_path = matches!(units.guide(slot), Guide::Path | Guide::Detour);
            ensure(has_path == self.path(slot).is_some(), "a unit doesn't fit its path")?;
        }
        for (&slot, path) in &self.paths {
            let is_sound = units.ids.id_at(slot).is_some()
                && (path.next as usize) < path.points.len()
                && path.points.iter().chain([&path.goal]).all(on_map);
            ensure(is_sound, "a path is out of place")?;
        }

        self.nodes = 0;
        for index in 0..self.legs.len() {
            let Some(leg) = &self.legs[index] else { continue };
            let is_sound = self.users[index] > 0
                && leg.gauge.is_valid()
                && leg.mover.team < Team::COUNT
                && ground.check_class(ClassId::new(leg.mover.class)).is_ok()
                && lies_in(leg.window, &ground.walls_of(leg.mover).lattice(leg.gauge).room.rows)
                && leg.window.size().iter().all(|&side| side <= LONGEST_SIDE)
                && leg.bars.iter().all(|&bar| bar < leg.nodes())
                && !matches!(&leg.finish, Finish::Line { onward: it, .. } | Finish::Spots(it) if it.is_empty())
                && leg.points().all(on_map);
            ensure(is_sound, "a flow field is out of place")?;
            self.nodes += u64::from(leg.nodes());
            let most = self.limits.field_bytes() / BYTES_A_NODE + (LONGEST_SIDE as u64).pow(2);
            ensure(self.nodes <= most, "the size of the flow fields")?;
            self.leg_mut(index as u16).map(|leg| leg.march(ground));
        }
        Ok(())
    }
}
