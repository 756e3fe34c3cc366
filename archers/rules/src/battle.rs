//! The state of a match.

use lockstride::world::{ClassId, Groups, World};
use lockstride::{GameTime, Seat};
use serde::{Deserialize, Serialize};

use crate::arrows::Arrows;
use crate::combat::Scratch;
use crate::garrison::Garrison;
use crate::units::Units;
use crate::{Champion, Side};

/// A match of Archers.
#[derive(Debug, Serialize, Deserialize)]
pub struct Battle {
    pub(crate) world: World,
    /// That of all soldiers. It is the default on a plain map.
    pub(crate) class: ClassId,
    pub(crate) units: Units,
    pub(crate) arrows: Arrows,
    /// One for each tower.
    pub(crate) garrisons: Vec<Garrison>,
    pub(crate) sides: Vec<Side>,
    /// By seat.
    pub(crate) groups: Vec<Groups>,
    /// By seat.
    pub(crate) champions: Vec<Champion>,
    pub(crate) now: GameTime,
    pub(crate) tick_rate: u32,
    pub(crate) outcome: Option<Outcome>,
    #[serde(skip)]
    pub(crate) scratch: Scratch,
}

/// How a match ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    /// This seat's keep was the last one standing.
    Won(Seat),
    /// The last keeps fell together, or the ticks ran out first.
    Drawn,
}

impl Battle {
    /// Steps the world on `count` threads, from 1 to 64. It changes no result, and is no part of the state.
    #[cfg(feature = "threads")]
    pub fn set_threads(&mut self, count: usize) {
        self.world.set_threads(count);
    }

    pub(crate) fn seats(&self) -> impl Iterator<Item = Seat> + use<> {
        (0..self.sides.len() as u8).map(Seat::new)
    }
}

impl Clone for Battle {
    fn clone(&self) -> Self {
        Self {
            world: self.world.clone(),
            units: self.units.clone(),
            arrows: self.arrows.clone(),
            garrisons: self.garrisons.clone(),
            sides: self.sides.clone(),
            groups: self.groups.clone(),
            champions: self.champions.clone(),
            scratch: Scratch::default(),
            ..*self
        }
    }

    /// Reuses this battle's memory.
    fn clone_from(&mut self, source: &Self) {
        let Self {
            world,
            class,
            units,
            arrows,
            garrisons,
            sides,
            groups,
            champions,
            now,
            tick_rate,
            outcome,
            scratch: _,
        } = source;
        self.world.clone_from(world);
        self.units.clone_from(units);
        self.arrows.clone_from(arrows);
        self.garrisons.clone_from(garrisons);
        self.sides.clone_from(sides);
        self.groups.clone_from(groups);
        self.champions.clone_from(champions);
        (self.class, self.now, self.tick_rate, self.outcome) = (*class, *now, *tick_rate, *outcome);
    }
}
