//! What is fixed for a match.

use lockstride::world::map::Map;
use lockstride::world::nav::PathBudget;
use lockstride::{Seat, Vec2};
use serde::{Deserialize, Serialize};

use crate::Kind;

/// A map, and what its designer has put on it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// Its cells, whose kinds are those of [`Ground`](crate::Ground).
    pub map: Map,
    /// Keeps, which are the seats' starts; blocks of wall, gates and towers; and soldiers. Those of a
    /// seat that the match lacks are left out, and so is a block that is not on open ground.
    pub pieces: Vec<(Seat, Kind, Vec2)>,
}

impl Board {
    /// The most pieces.
    pub const MAX_PIECES: usize = 5000;
}

impl From<Map> for Board {
    fn from(map: Map) -> Self {
        Self { map, pieces: Vec::new() }
    }
}

/// The map, the size of the armies and the options of a match.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Setup {
    pub(crate) map: Map,
    pub(crate) pieces: Vec<(Seat, Kind, Vec2)>,
    pub(crate) soldiers: u32,
    pub(crate) placed: Vec<(Seat, Kind, Vec2)>,
    pub(crate) has_fog: bool,
    pub(crate) ticks: Option<u64>,
}

impl Setup {
    /// The most soldiers that a match starts with.
    pub const MAX_SOLDIERS: u32 = 2_000_000;

    /// A match that starts with so many `soldiers` in all, shared evenly, and ends when one keep is left.
    pub fn new(map: Map, soldiers: u32) -> Self {
        Self::on(map.into(), soldiers)
    }

    /// The same on a map with pieces of its own.
    pub fn on(Board { map, pieces }: Board, soldiers: u32) -> Self {
        Self { map, pieces, soldiers, placed: Vec::new(), has_fog: false, ticks: None }
    }

    /// Whether each side knows only what its units see.
    pub fn fog(self, has_fog: bool) -> Self {
        Self { has_fog, ..self }
    }

    /// Has the match run exactly so many ticks, whoever wins.
    pub fn ticks(self, ticks: u64) -> Self {
        Self { ticks: Some(ticks), ..self }
    }

    /// Adds a soldier at a chosen spot, for a staged fight.
    pub fn place(mut self, seat: Seat, kind: Kind, at: Vec2) -> Self {
        self.placed.push((seat, kind, at));
        self
    }

    /// The map, without the keeps and walls.
    pub fn map(&self) -> &Map {
        &self.map
    }

    /// The map with its pieces.
    pub fn board(&self) -> Board {
        Board { map: self.map.clone(), pieces: self.pieces.clone() }
    }

    /// How many soldiers it starts with, in all.
    pub fn soldiers(&self) -> u32 {
        self.soldiers
    }

    /// How many more soldiers are placed by hand.
    pub fn placed(&self) -> usize {
        self.placed.len()
    }

    /// Whether it has fog of war.
    pub fn has_fog(&self) -> bool {
        self.has_fog
    }

    /// How many ticks the match runs, if that is fixed.
    pub fn tick_limit(&self) -> Option<u64> {
        self.ticks
    }

    /// The largest armies cover so much ground that the default limits would keep them waiting for a way.
    pub(crate) fn path_budget(&self) -> PathBudget {
        let least = PathBudget::default();
        least
            .with_nodes_per_tick(least.nodes_per_tick().max(self.soldiers / 8))
            .with_field_bytes(least.field_bytes().max(u64::from(self.soldiers) * 400))
    }
}
