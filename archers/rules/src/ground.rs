//! The kinds of ground, and what they and the hills do to soldiers.

use lockstride::world::map::{Cell, Map};
use lockstride::world::{ClassId, MoveClass, World};
use lockstride::{Fx, Vec2, fx};

/// A step of more height than this between two cells is a cliff.
const MAX_SLOPE: u8 = 3;
/// A soldier sees over what is no more than this above its feet, so from a low hill over a forest.
const EYE_HEIGHT: u8 = 2;
const TREE_HEIGHT: u8 = 4;
/// An arrow from this much higher up does more damage.
const HIGH_GROUND: u8 = 2;

/// What a cell of a map is. Its number is the cell's kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ground {
    /// Any cell that a map says nothing more of.
    Grass,
    /// The quickest.
    Road,
    /// Slow. It hides what is in it and behind it, and catches arrows.
    Forest,
    /// Water that can be waded, slowly.
    Ford,
    /// The slowest.
    Swamp,
    /// Too deep to cross.
    Water,
    /// Too steep to climb.
    Rock,
    /// Old walls.
    Ruin,
}

impl Ground {
    /// Every kind, by its number.
    pub const ALL: [Self; 8] = [
        Self::Grass,
        Self::Road,
        Self::Forest,
        Self::Ford,
        Self::Swamp,
        Self::Water,
        Self::Rock,
        Self::Ruin,
    ];

    /// What a cell's kind stands for.
    pub fn of(kind: u8) -> Self {
        Self::ALL.get(usize::from(kind)).copied().unwrap_or(Self::Grass)
    }

    /// A cell of it, at height 0.
    pub fn cell(self) -> Cell {
        match self {
            Self::Water | Self::Rock | Self::Ruin => Cell::wall(self as u8),
            _ => Cell::ground(self as u8),
        }
    }

    /// Whether a map has only grass and walls, all at height 0, as a Moving AI map has.
    pub fn is_plain(map: &Map) -> bool {
        cells(map).all(|(x, y)| map.kind(x, y) == 0 && map.elevation(x, y) == 0)
    }

    /// How soldiers cross `map`; none if it is plain. They all share one class, and so their ways.
    pub fn class_on(map: &Map) -> Option<MoveClass> {
        if Self::is_plain(map) {
            return None;
        }
        // A road can't give more than full speed, so grass gives less, where there is a road.
        let has_road = cells(map).any(|(x, y)| Self::of(map.kind(x, y)) == Self::Road);
        let share = |ground| match ground {
            Self::Road => Fx::ONE,
            Self::Forest => fx!(0.6),
            Self::Ford => fx!(0.5),
            Self::Swamp => fx!(0.4),
            _ if has_road => fx!(0.8),
            _ => Fx::ONE,
        };
        let class = MoveClass::anywhere().max_slope(MAX_SLOPE);
        Some((0..=u8::MAX).fold(class, |class, kind| class.speed(kind, share(Self::of(kind)))))
    }
}

/// Tells a new world what its map's ground does, and gives the soldiers' class.
pub(crate) fn prepare(world: &mut World, map: &Map) -> ClassId {
    let Some(class) = Ground::class_on(map) else { return ClassId::DEFAULT };
    world.set_cover(Ground::Forest as u8, TREE_HEIGHT);
    world.set_eye_height(EYE_HEIGHT);
    world.add_class(&class).expect("it is the world's first")
}

/// What an arrow's damage is multiplied by.
pub(crate) fn arrow_factor(world: &World, from: Vec2, to: Vec2) -> Fx {
    let (terrain, [x0, y0], [x1, y1]) = (world.terrain(), from.cell(), to.cell());
    let drop = terrain.elevation(x0, y0).saturating_sub(terrain.elevation(x1, y1));
    let force = if drop >= HIGH_GROUND { fx!(1.5) } else { Fx::ONE };
    if Ground::of(terrain.kind(x1, y1)) == Ground::Forest { force * Fx::HALF } else { force }
}

fn cells(map: &Map) -> impl Iterator<Item = (i32, i32)> {
    (0..map.height() as i32).flat_map(|y| (0..map.width() as i32).map(move |x| (x, y)))
}
