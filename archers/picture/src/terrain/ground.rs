//! The colour of the ground: grass and earth on sunlit hills, roads, swamps, shores and shadows.

use archers_rules::Landscape;
use lockstride::world::map::Map;

use super::cover::{Cover, Grid, survey};
use crate::Image;
use crate::image::{byte, mix, ramp};
use crate::noise::{hills, speckle, tiled_hills};

const EARTH: [f32; 3] = [0.56, 0.48, 0.35];
const ROAD: [f32; 3] = [0.78, 0.68, 0.5];
const VERGE: [f32; 3] = [0.46, 0.39, 0.27];
const MUD: [f32; 3] = [0.27, 0.25, 0.17];
const POOL: [f32; 3] = [0.27, 0.39, 0.38];
const SAND: [f32; 3] = [0.68, 0.63, 0.47];
const SHALLOWS: [f32; 3] = [0.5, 0.66, 0.62];
const CRAG: [f32; 3] = [0.5, 0.48, 0.46];
const UNDERGROWTH: [f32; 3] = [0.14, 0.25, 0.13];
const FOREST_FLOOR: [f32; 3] = [0.17, 0.3, 0.15];
const HILLTOP: [f32; 3] = [0.68, 0.68, 0.38];
const STONE: [f32; 3] = [0.26, 0.25, 0.24];
/// Sunlit slopes are warmer, and shaded ones cooler.
const SUNLIGHT: [f32; 3] = [1.1, 0.92, 0.62];
/// The height from one contour line to the next, which is what an archer needs to shoot downhill.
const CONTOURS: f32 = 2.0;
/// Smoothed heights are kept in so many steps to a level.
const HEIGHT_STEPS: u16 = 256;

/// What the alpha of the ground's image marks. It is a half on land, rises to 1 in deep water, and
/// falls to 0 on rock.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Nothing.
    Plain,
    /// Rivers.
    Water,
    /// High ground with cliffs.
    Rock,
    /// Rivers and cliffs.
    Both,
}

/// How much of something is around each cell, out of 255; none on a map without it.
type Density = Option<Grid<u16>>;

pub(super) struct Ground {
    pub(super) covers: Grid<Cover>,
    pub(super) surface: Surface,
    pub(super) landscape: Option<Landscape>,
    tall: Density,
    water: Density,
    rock: Density,
    /// Water with its fords.
    river: Density,
    road: Density,
    forest: Density,
    swamp: Density,
    /// With the lowest and the highest level; none on a level map.
    heights: Option<(Grid<u16>, [f32; 2])>,
    /// The keeps, round each of which the ground is worn.
    sites: Vec<[f32; 2]>,
}

impl Ground {
    pub(super) fn new(map: &Map, sites: Vec<[f32; 2]>) -> Self {
        let landscape = Landscape::of(map);
        let covers = survey(map, landscape);
        let [water, rock, road, forest, swamp] =
            [Cover::Water, Cover::Rock, Cover::Road, Cover::Forest, Cover::Swamp]
                .map(|cover| covers.density(|it| it == cover));
        let surface = match (&water, &rock) {
            (None, None) => Surface::Plain,
            (Some(_), None) => Surface::Water,
            (None, Some(_)) => Surface::Rock,
            (Some(_), Some(_)) => Surface::Both,
        };
        let (tall, river) = (
            covers.density(is_tall),
            covers.density(|it| matches!(it, Cover::Ford | Cover::Water)),
        );
        let levels = Grid::from_fn(covers.size, |x, y| map.elevation(x, y));
        let [lowest, highest] =
            [u8::min, u8::max].map(|pick| levels.cells.iter().copied().reduce(pick).unwrap_or(0));
        let heights = (lowest < highest).then(|| {
            let smooth = levels.blurred(|level| u16::from(level) * HEIGHT_STEPS).blurred(|it| it);
            (smooth, [lowest, highest].map(f32::from))
        });
        Self {
            covers,
            surface,
            landscape,
            tall,
            water,
            rock,
            river,
            road,
            forest,
            swamp,
            heights,
            sites,
        }
    }

    pub(super) fn has_forest(&self) -> bool {
        self.forest.is_some()
    }

    /// About `scale` pixels to a cell. Alpha marks the [`Surface`].
    pub(super) fn paint(&self, scale: f32) -> Image {
        let cells = self.covers.size.map(|it| it as f32);
        let size = cells.map(|it| (it * scale).ceil() as usize);
        let step = [0, 1].map(|axis| cells[axis] / size[axis] as f32);
        let place = |x: usize, y: usize| ((x as f32 + 0.5) * step[0], (y as f32 + 0.5) * step[1]);
        // The row above, from one pixel left of the edge, for slopes.
        let mut above: Vec<_> =
            (0..size[0]).map(|x| self.relief(place(x, 0).0, -0.5 * step[1])).collect();
        let mut left = Relief::default();
        Image::from_fn(size, |column, row| {
            let (x, y) = place(column, row);
            if column == 0 {
                left = self.relief(x - step[0], y);
            }
            let here = self.relief(x, y);
            let rise = |of: fn(Relief) -> f32| {
                [(of(here) - of(left)) / step[0], (of(here) - of(above[column])) / step[1]]
            };
            let ([east, south], gradient) =
                (rise(|it| it.level + it.roughness), rise(|it| it.level));
            (left, above[column]) = (here, here);
            // From too far, the lines would be specks.
            let line = if scale < 2.0 { 0.0 } else { contour(here.level, gradient) };
            let light = ((east + 0.5 * south) * 0.62).clamp(-0.42, 0.32) - self.shade(x, y) - line;
            let colour = self.cover_over(self.grass(x, y, here), x, y);
            let lit = |it: usize| byte(colour[it] * (1.0 + light * SUNLIGHT[it]));
            // Rock keeps more of its cells' shape, so that no thin spur that blocks the way is smoothed off.
            let water = self.patch(&self.water, Cover::Water, 0.12, x, y);
            let rock = self.patch(&self.rock, Cover::Rock, 0.45, x, y);
            [lit(0), lit(1), lit(2), byte(0.5 + 0.5 * (water - rock))]
        })
    }

    /// Higher ground is drier and paler.
    fn grass(&self, x: f32, y: f32, relief: Relief) -> [f32; 3] {
        let (lush, dry, bareness) = match self.landscape {
            Some(Landscape::Ruins) => ([0.42, 0.46, 0.28], [0.6, 0.56, 0.37], 0.2),
            Some(Landscape::Fords) => ([0.29, 0.44, 0.26], [0.47, 0.55, 0.3], -0.1),
            _ => ([0.32, 0.45, 0.24], [0.53, 0.57, 0.3], 0.0),
        };
        let (broad, fine) = (hills(4, x / 19.0, y / 19.0), hills(5, x / 2.6, y / 2.6));
        let dryness = relief.roughness * 0.13 + broad * 0.5 + fine * 0.22;
        let grass = match &self.heights {
            Some((_, [lowest, highest])) => {
                let share = (relief.level - lowest) / (highest - lowest).max(8.0);
                mix(mix(lush, dry, 0.25 + 0.4 * dryness), HILLTOP, share)
            }
            None => mix(lush, dry, ramp(-0.7, 0.7, dryness)),
        };
        // Bare patches would be taken for roads.
        let bare =
            if self.road.is_some() { 0.0 } else { ramp(0.42, 0.75, broad + bareness + fine * 0.3) };
        let yard =
            |site: &[f32; 2]| 1.0 - ramp(4.0, 9.0, (x - site[0]).hypot(y - site[1]) + fine * 4.0);
        let is_near = |site: &&[f32; 2]| (x - site[0]).abs().max((y - site[1]).abs()) < 12.0;
        mix(grass, EARTH, self.sites.iter().filter(is_near).map(yard).fold(bare, f32::max) * 0.85)
    }

    /// Paints what covers a point over its `grass`.
    fn cover_over(&self, grass: [f32; 3], x: f32, y: f32) -> [f32; 3] {
        let mut colour = grass;
        let fine = || hills(5, x / 2.6, y / 2.6);
        let forest = self.patch(&self.forest, Cover::Forest, 0.3, x, y);
        if forest > 0.0 {
            colour = mix(
                colour,
                FOREST_FLOOR.map(|it| it * (1.0 + 0.4 * fine())),
                ramp(0.25, 0.6, forest),
            );
        }
        let swamp = self.patch(&self.swamp, Cover::Swamp, 0.3, x, y);
        if swamp > 0.0 {
            let bog = mix(MUD, POOL, ramp(-0.04, 0.1, hills(9, x / 2.2, y / 1.6) + swamp - 1.0));
            colour = mix(colour, bog, ramp(0.25, 0.55, swamp + 0.2 * fine()));
        }
        let road = self.patch(&self.road, Cover::Road, 0.4, x, y);
        if road > 0.0 {
            let worn = mix(VERGE, ROAD.map(|it| it * (1.0 + 0.1 * fine())), ramp(0.35, 0.6, road));
            colour = mix(colour, worn, ramp(0.2, 0.4, road));
        }
        let wet = around(&self.river, x, y);
        if wet > 0.0 {
            let wet = wet * (1.0 + 0.5 * fine());
            let bed =
                mix(SAND, SHALLOWS, ramp(0.38, 0.62, wet + 0.25 * hills(6, x * 1.3, y * 1.3)));
            colour = mix(colour, bed, ramp(0.0, 0.34, wet));
        }
        if around(&self.tall, x, y) > 0.0 {
            let rock = around(&self.rock, x, y);
            let moss = 0.6 * ramp(0.0, 0.5, hills(4, x / 19.0, y / 19.0) + fine() * 0.5);
            let stone = mix(CRAG, UNDERGROWTH, if self.has_forest() { 0.0 } else { moss });
            colour = mix(mix(colour, EARTH, ramp(0.0, 0.4, rock)), stone, ramp(0.4, 0.8, rock));
            colour = mix(
                colour,
                UNDERGROWTH.map(|it| it * (1.0 + fine())),
                self.share(Cover::Wood, x, y),
            );
            colour = mix(colour, STONE, ramp(0.4, 0.8, self.share(Cover::Ruin, x, y)));
        }
        colour
    }

    fn relief(&self, x: f32, y: f32) -> Relief {
        let mut roughness = 0.3 * hills(3, x / 5.0, y / 5.0);
        let level = match &self.heights {
            Some((heights, _)) => heights.sample(x, y, f32::from) / f32::from(HEIGHT_STEPS),
            None => {
                roughness +=
                    7.0 * hills(1, x / 46.0, y / 46.0) + 1.9 * hills(2, x / 17.0, y / 17.0);
                0.0
            }
        };
        let rock = around(&self.rock, x, y);
        if rock > 0.0 {
            let ridges = |salt, cells: f32| (0.3 - hills(salt, x / cells, y / cells).abs()) * cells;
            roughness += rock * (0.4 * ridges(7, 14.0) + 0.25 * ridges(8, 5.0));
        }
        Relief { level, roughness }
    }

    /// What trees, ruins and cliffs take from the light east of them.
    fn shade(&self, x: f32, y: f32) -> f32 {
        let (near, is_tall) =
            (around(&self.tall, x - 0.8, y - 0.3), |it| f32::from(u8::from(is_tall(it))));
        if near == 0.0 {
            return 0.0;
        }
        let cast = self.covers.sample(x - 0.8, y - 0.3, is_tall);
        (0.3 * cast + 0.3 * near) * (1.0 - self.covers.sample(x, y, is_tall))
    }

    /// How much of a cover is at a point: smoothed, but with so much `sharpness` of its cells' own shape.
    fn patch(&self, density: &Density, cover: Cover, sharpness: f32, x: f32, y: f32) -> f32 {
        let smooth = around(density, x, y);
        if smooth == 0.0 { 0.0 } else { smooth + (self.share(cover, x, y) - smooth) * sharpness }
    }

    fn share(&self, cover: Cover, x: f32, y: f32) -> f32 {
        self.covers.sample(x, y, |it| f32::from(u8::from(it == cover)))
    }
}

#[derive(Clone, Copy, Default)]
struct Relief {
    /// The height that the rules know.
    level: f32,
    /// What is added only for the light. On a level map, that includes rolling hills.
    roughness: f32,
}

/// How much darker a contour line makes a point.
fn contour(level: f32, [east, south]: [f32; 2]) -> f32 {
    // Half a level down, where the cells' own heights change.
    let off = ((level + 0.5 + CONTOURS / 2.0) % CONTOURS - CONTOURS / 2.0).abs();
    0.17 * (1.0 - ramp(0.05, 0.4, off / (east * east + south * south).sqrt().max(0.01)))
}

#[inline]
fn around(density: &Density, x: f32, y: f32) -> f32 {
    density.as_ref().map_or(0.0, |it| it.sample(x, y, f32::from) / 255.0)
}

fn is_tall(cover: Cover) -> bool {
    matches!(cover, Cover::Wood | Cover::Ruin | Cover::Rock)
}

/// Detail that repeats, for close views: blades of grass in red, ripples in green, flowers in blue.
pub fn grain() -> Image {
    const SIDE: usize = 256;
    Image::from_fn([SIDE; 2], |column, row| {
        let (x, y) = (column as f32 / SIDE as f32, row as f32 / SIDE as f32);
        let octave =
            |period: i32| tiled_hills(period as u32, x * period as f32, y * period as f32, period);
        let (column, row) = (column as i32, row as i32);
        let blade = speckle(1, column, (row + column * 7 % 5) % SIDE as i32 / 4) - 0.5;
        let grass = 0.5 + 0.17 * blade + 0.16 * octave(64) + 0.12 * octave(32) + 0.07 * octave(16);
        let ripples = 0.5 + 0.45 * octave(8) + 0.3 * octave(16) + 0.15 * octave(32);
        let has_flower = speckle(2, column / 2, row / 2) > 0.996 - 0.014 * octave(4);
        [byte(grass), byte(ripples), 255 * u8::from(has_flower), 255]
    })
}
