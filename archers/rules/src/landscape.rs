//! The built-in maps. Each is made from a rule, at any size, and is mirrored about both axes.

use lockstride::Rng;
use lockstride::world::map::{Map, MapError};

/// A built-in map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landscape {
    /// Open ground with woods here and there.
    Meadow,
    /// Two winding rivers that cross in the middle, with fords.
    Fords,
    /// The broken walls of a town, around an open square.
    Ruins,
}

impl Landscape {
    /// Every built-in map.
    pub const ALL: [Self; 3] = [Self::Meadow, Self::Fords, Self::Ruins];

    /// Its name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Meadow => "meadow",
            Self::Fords => "fords",
            Self::Ruins => "ruins",
        }
    }

    /// A side, in cells, that gives so many soldiers room to manoeuvre.
    pub fn side_for(soldiers: u32) -> u32 {
        soldiers.saturating_mul(6).isqrt().next_multiple_of(32).clamp(192, Map::MAX_SIDE)
    }

    /// The map, `side` cells square.
    pub fn map(self, side: u32) -> Result<Map, MapError> {
        Map::from_fn(side, side, |x, y| {
            let [x, y] = [x, y].map(|it| (2 * it + 1).abs_diff(side) / 2);
            !self.is_blocked(x, y)
        })
    }

    /// For the cell that is `x` and `y` from the middle.
    fn is_blocked(self, x: u32, y: u32) -> bool {
        let is_central = x * x + y * y < 24 * 24;
        let is_wooded = |least: u32| 3 * noise(1, x, y, 16) + noise(2, x, y, 5) > 4 * least;
        match self {
            Self::Meadow => !is_central && is_wooded(190),
            Self::Fords => !is_central && (is_river(x, y) || is_river(y, x) || is_wooded(210)),
            Self::Ruins => !is_central && (is_ruin(3, x, y) || is_ruin(4, y, x)),
        }
    }
}

fn is_river(across: u32, along: u32) -> bool {
    let is_ford = (along + 4) % 44 < 14;
    !is_ford && across < 2 + noise(5, along, 0, 12) / 48
}

/// Walls run round yards of 24 cells. A third are gone, and the rest have a breach.
fn is_ruin(salt: u64, across: u32, along: u32) -> bool {
    let (across, along) = (across + 12, along + 12);
    if across % 24 >= 2 {
        return false;
    }
    let fate = speckle(salt, across / 24, along / 24);
    let breach = 4 + fate % 8;
    fate >= 85 && !(breach..breach + 9).contains(&(along % 24))
}

/// A smooth value from 0 to 255, with hills about `scale` cells apart.
fn noise(salt: u64, x: u32, y: u32, scale: u32) -> u32 {
    let blend = |a: u32, b: u32, at: u32| (a * (scale - at % scale) + b * (at % scale)) / scale;
    let row = |y| blend(speckle(salt, x / scale, y), speckle(salt, x / scale + 1, y), x);
    blend(row(y / scale), row(y / scale + 1), y)
}

/// A value from 0 to 255 that has nothing to do with its neighbours'.
fn speckle(salt: u64, x: u32, y: u32) -> u32 {
    Rng::stream(salt, u64::from(x) << 32 | u64::from(y)).next_u32() >> 24
}
