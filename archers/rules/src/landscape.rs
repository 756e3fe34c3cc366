//! The built-in maps. Each is made from a rule, at any size, and looks the same after a quarter turn.

use lockstride::Rng;
use lockstride::world::map::{Cell, Map, MapError};

use crate::Ground;

/// Nothing is blocked within so many cells of the middle.
const CLEARING: u32 = 20;
/// Cells along the side of a plot, which has room for one hill.
const PLOT: u32 = 34;

/// A built-in map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landscape {
    /// Hills and open ground, with crags, forests and swamps here and there.
    Meadow,
    /// Four winding rivers that part the quarters, with fords, among hills, forests and swamps.
    Fords,
    /// The broken walls and the streets of a town, around an open square.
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
        Map::from_cells(side, side, |x, y| self.cell(from_middle(side, x, y)))
    }

    /// The built-in map that `map` looks like, by a sample of its walls: for drawing it. Version 1's
    /// had the same walls, and more where roads, forests and swamps now are.
    pub fn of(map: &Map) -> Option<Self> {
        let side = Some(map.width()).filter(|&side| side == map.height())?;
        Self::ALL.into_iter().find(|landscape| {
            let mut rng = Rng::new(0);
            (0..4096).all(|_| {
                let [x, y] = [(); 2].map(|()| rng.range(0..side));
                let place = from_middle(side, x, y);
                let is_open = map.is_open(x as i32, y as i32);
                is_open != landscape.is_blocked(place) || is_open == landscape.cell(place).is_open()
            })
        })
    }

    /// Whether a river runs over this cell of the map of `side` cells. Where it is open, that is a ford.
    pub fn is_water(self, side: u32, x: u32, y: u32) -> bool {
        self.is_wet(from_middle(side, x, y))
    }

    /// This and what follows are for the cell that is `x` and `y` from the middle.
    fn cell(self, place: [u32; 2]) -> Cell {
        let patch = self.patch(place);
        let ground = match (self, self.is_blocked(place)) {
            (_, true) if self.is_wet(place) => Ground::Water,
            (_, false) if self.is_wet(place) => Ground::Ford,
            _ if self.is_road(place) => Ground::Road,
            (Self::Ruins, true) => Ground::Ruin,
            (_, true) if Ground::of(patch.kind()) == Ground::Grass => Ground::Rock,
            _ => Ground::of(patch.kind()),
        };
        ground.cell().at_elevation(patch.elevation())
    }

    /// Each plot has a hill, forest or swamp of its own, or none. No hill has a cliff.
    fn patch(self, [x, y]: [u32; 2]) -> Cell {
        // In sixteenths of a cell. The plots begin clear of the axes, and are warped, or they would show.
        let river = if self == Self::Fords { 10 } else { 0 };
        let warped =
            |at: u32, first: u32, salt| (16 * at).checked_sub(16 * first + noise(salt, x, y, 13));
        let (Some(east), Some(south)) = (warped(x, river, 11), warped(y, 0, 12)) else {
            return Ground::Grass.cell();
        };
        let [column, row] = [east, south].map(|it| it / (16 * PLOT));
        let [east, south] = [east, south].map(|it| (it % (16 * PLOT)).abs_diff(8 * PLOT));
        let radius = 8 * PLOT - speckle(13, column, row) / 3;
        let inside =
            radius.saturating_sub((east * east + south * south).isqrt() + noise(14, x, y, 5) / 6);
        let is_rare = self == Self::Ruins && (column + row) % 3 == 2;
        match (column + 3 * row + column / 3 * (row / 2)) % 5 {
            _ if is_rare || inside == 0 => Ground::Grass.cell(),
            0 | 2 => Ground::Grass.cell().at_elevation((inside.div_ceil(24)).min(7) as u8),
            1 | 4 if inside > 16 => Ground::Forest.cell(),
            3 if inside > 32 => Ground::Swamp.cell(),
            _ => Ground::Grass.cell(),
        }
    }

    fn is_wet(self, [across, along]: [u32; 2]) -> bool {
        self == Self::Fords && along >= CLEARING - 6 && is_river(across, along)
    }

    /// Roads lead out from the middle, and round it.
    fn is_road(self, [x, y]: [u32; 2]) -> bool {
        let radius = (x * x + y * y).isqrt();
        // The same on either side of an axis, so the halves of a road meet.
        let bend = |along: u32| (noise(7, along, 0, 22) as i32 - 128) * along.min(40) as i32 / 700;
        let aside = if x < y { 2 * x as i32 + 1 } else { -2 * y as i32 - 1 };
        match self {
            Self::Meadow => aside.abs_diff(2 * bend(x.max(y))) < 4 || (radius + 60) % 102 < 3,
            // The rings cross at fords.
            Self::Fords => {
                (x as i32 - y as i32).abs_diff(bend(radius)) < 3 || (radius + 45) % 80 < 3
            }
            Self::Ruins => x.min(y) < 2 || (x.max(y) + 49) % 96 < 3,
        }
    }

    fn is_blocked(self, [x, y]: [u32; 2]) -> bool {
        let is_central = x * x + y * y < CLEARING * CLEARING;
        // Crags thin out towards the axes, where the quarters meet.
        let is_craggy = |least: u32| {
            3 * noise(1, x, y, 14) + noise(2, x, y, 5)
                > 4 * least + 40 * 8_u32.saturating_sub(x.min(y))
        };
        match self {
            _ if is_central => false,
            Self::Meadow => is_craggy(168),
            Self::Fords => is_river(x, y) && y % 40 < 30 || is_craggy(200),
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
