//! The built-in maps. Each is made from a rule, at any size, and looks the same after a quarter turn.

use lockstride::Rng;
use lockstride::world::map::{Map, MapError};

/// Nothing is blocked within so many cells of the middle.
const CLEARING: u32 = 20;

/// A built-in map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landscape {
    /// Open ground with woods here and there.
    Meadow,
    /// Four winding rivers that part the quarters, with fords.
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
        Map::from_fn(side, side, |x, y| !self.is_blocked(from_middle(side, x, y)))
    }

    /// The built-in map that `map` looks like, by a sample of its cells: for drawing it.
    pub fn of(map: &Map) -> Option<Self> {
        let side = Some(map.width()).filter(|&side| side == map.height())?;
        Self::ALL.into_iter().find(|landscape| {
            let mut rng = Rng::new(0);
            (0..4096).all(|_| {
                let [x, y] = [(); 2].map(|()| rng.range(0..side));
                map.is_open(x as i32, y as i32) != landscape.is_blocked(from_middle(side, x, y))
            })
        })
    }

    /// Whether a river runs over this cell of the map of `side` cells. Where it is open, that is a ford.
    pub fn is_water(self, side: u32, x: u32, y: u32) -> bool {
        let [across, along] = from_middle(side, x, y);
        self == Self::Fords && along >= CLEARING - 6 && is_river(across, along)
    }

    /// For the cell that is `x` and `y` from the middle.
    fn is_blocked(self, [x, y]: [u32; 2]) -> bool {
        let is_central = x * x + y * y < CLEARING * CLEARING;
        // Woods thin out towards the axes, where the quarters meet.
        let is_wooded = |least: u32| {
            3 * noise(1, x, y, 14) + noise(2, x, y, 5)
                > 4 * least + 40 * 8_u32.saturating_sub(x.min(y))
        };
        match self {
            _ if is_central => false,
            Self::Meadow => is_wooded(168),
            Self::Fords => is_river(x, y) && y % 40 < 30 || is_wooded(200),
            Self::Ruins => is_ruin(3, x, y) || is_ruin(4, y, x),
        }
    }
}

/// Of the four cells that quarter turns about the middle make alike, one decides for all.
fn from_middle(side: u32, x: u32, y: u32) -> [u32; 2] {
    let [x, y] = [x, y].map(|it| 2 * it as i32 + 1 - side as i32);
    let turned = [[x, y], [y, -x], [-x, -y], [-y, x]].into_iter();
    let [x, y] = turned.max_by_key(|&[x, y]| (x.min(y), x)).unwrap_or_default();
    [x.unsigned_abs() / 2, y.unsigned_abs() / 2]
}

/// With its fords, which are the last 10 cells of every 40.
fn is_river(across: u32, along: u32) -> bool {
    across.abs_diff(3 + noise(5, along, 0, 10) / 24) <= 2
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
