//! The colour of the ground: grass and earth on sunlit hills, roads, shores and shadows.

use archers_rules::Landscape;
use lockstride::world::map::Map;

use super::cover::{Cover, Grid, survey};
use crate::Image;
use crate::image::{byte, mix, ramp};
use crate::noise::{hills, speckle, tiled_hills};

const EARTH: [f32; 3] = [0.56, 0.48, 0.35];
const SAND: [f32; 3] = [0.68, 0.63, 0.47];
const SHALLOWS: [f32; 3] = [0.42, 0.58, 0.54];
const CRAG: [f32; 3] = [0.5, 0.48, 0.46];
const UNDERGROWTH: [f32; 3] = [0.14, 0.25, 0.13];
const STONE: [f32; 3] = [0.26, 0.25, 0.24];
/// Sunlit slopes are warmer, and shaded ones cooler.
const SUNLIGHT: [f32; 3] = [1.1, 0.92, 0.62];

/// What the alpha of the ground's image marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Nothing.
    Plain,
    /// Rivers.
    Water,
    /// High ground with cliffs.
    Rock,
}

pub(super) struct Ground {
    pub(super) covers: Grid<Cover>,
    pub(super) surface: Surface,
    pub(super) landscape: Option<Landscape>,
    blocked: Grid<u8>,
    /// How much deep water or rock is around.
    body: Grid<u8>,
    /// How much of a river is around, with its fords; none on a map without one.
    river: Option<Grid<u8>>,
    /// The keeps, from each of which a road leads to the middle.
    sites: Vec<[f32; 2]>,
}

impl Ground {
    pub(super) fn new(map: &Map, sites: Vec<[f32; 2]>) -> Self {
        let landscape = Landscape::of(map);
        let covers = survey(map, landscape);
        let surface = match landscape {
            Some(Landscape::Fords) => Surface::Water,
            Some(_) => Surface::Plain,
            None => Surface::Rock,
        };
        let (blocked, body) = (covers.density(|it| it != Cover::Open), covers.density(is_body));
        let river = (surface == Surface::Water)
            .then(|| covers.density(|it| matches!(it, Cover::Ford | Cover::Water)));
        Self { covers, surface, landscape, blocked, body, river, sites }
    }

    /// About `scale` pixels to a cell. Alpha is over a half where there is water or rock.
    pub(super) fn paint(&self, scale: f32) -> Image {
        let cells = self.covers.size.map(|it| it as f32);
        let size = cells.map(|it| (it * scale).ceil() as usize);
        let step = [0, 1].map(|axis| cells[axis] / size[axis] as f32);
        let place = |x: usize, y: usize| ((x as f32 + 0.5) * step[0], (y as f32 + 0.5) * step[1]);
        // The row above, from one pixel left of the edge, for slopes.
        let mut above: Vec<_> =
            (0..size[0]).map(|x| self.height(place(x, 0).0, -0.5 * step[1])).collect();
        let mut left = 0.0;
        Image::from_fn(size, |column, row| {
            let (x, y) = place(column, row);
            if column == 0 {
                left = self.height(x - step[0], y);
            }
            let here = self.height(x, y);
            let slope = (here - left) / step[0] + 0.5 * (here - above[column]) / step[1];
            (left, above[column]) = (here, here);
            let colour = self.colour(x, y, here);
            let light = (slope * 0.62).clamp(-0.42, 0.32) - self.shade(x, y);
            let lit = |it: usize| byte(colour[it] * (1.0 + light * SUNLIGHT[it]));
            [lit(0), lit(1), lit(2), byte(self.body(x, y))]
        })
    }

    fn colour(&self, x: f32, y: f32, height: f32) -> [f32; 3] {
        let (lush, dry, bareness) = match self.landscape {
            Some(Landscape::Ruins) => ([0.42, 0.46, 0.28], [0.6, 0.56, 0.37], 0.2),
            Some(Landscape::Fords) => ([0.29, 0.44, 0.26], [0.47, 0.55, 0.3], -0.1),
            _ => ([0.32, 0.45, 0.24], [0.53, 0.57, 0.3], 0.0),
        };
        let (broad, fine) = (hills(4, x / 19.0, y / 19.0), hills(5, x / 2.6, y / 2.6));
        let grass = mix(lush, dry, ramp(-0.7, 0.7, height * 0.13 + broad * 0.5 + fine * 0.22));
        let bare =
            ramp(0.42, 0.75, broad + bareness + fine * 0.3).max(self.road(x, y, broad, fine));
        let mut colour = mix(grass, EARTH, bare * 0.85);
        if self.blocked.sample(x, y, f32::from) > 0.0 {
            let share = |cover| self.covers.sample(x, y, |it| f32::from(u8::from(it == cover)));
            if let Some(river) = &self.river {
                let wet = river.sample(x, y, f32::from) / 255.0 * (1.0 + 0.5 * fine);
                let bed =
                    mix(SAND, SHALLOWS, ramp(0.38, 0.62, wet + 0.25 * hills(6, x * 1.3, y * 1.3)));
                colour = mix(colour, bed, ramp(0.0, 0.34, wet));
            } else {
                let rock = self.body.sample(x, y, f32::from) / 255.0;
                let moss = 0.6 * ramp(0.0, 0.5, broad + fine * 0.5);
                let stone = mix(CRAG, UNDERGROWTH, moss);
                colour = mix(mix(colour, EARTH, ramp(0.0, 0.4, rock)), stone, ramp(0.4, 0.8, rock));
            }
            colour = mix(colour, UNDERGROWTH.map(|it| it * (1.0 + fine)), share(Cover::Wood));
            colour = mix(colour, STONE, ramp(0.4, 0.8, share(Cover::Ruin)));
        }
        colour
    }

    /// Only for the light: the rules know no height.
    fn height(&self, x: f32, y: f32) -> f32 {
        let land = 7.0 * hills(1, x / 46.0, y / 46.0)
            + 1.9 * hills(2, x / 17.0, y / 17.0)
            + 0.3 * hills(3, x / 5.0, y / 5.0);
        let rock = if self.surface == Surface::Rock {
            self.body.sample(x, y, f32::from) / 255.0
        } else {
            0.0
        };
        if rock == 0.0 {
            return land;
        }
        let ridges = |salt, cells: f32| (0.3 - hills(salt, x / cells, y / cells).abs()) * cells;
        land + rock * (0.4 * ridges(7, 14.0) + 0.25 * ridges(8, 5.0))
    }

    /// How worn the ground is by the way from a keep.
    fn road(&self, x: f32, y: f32, broad: f32, fine: f32) -> f32 {
        let middle = self.covers.size.map(|it| it as f32 / 2.0);
        let wear = |&[site_x, site_y]: &[f32; 2]| {
            let (x, y, way) = (x - site_x, y - site_y, [middle[0] - site_x, middle[1] - site_y]);
            let yard = 1.0 - ramp(4.0, 9.0, (x * x + y * y).sqrt() + fine * 4.0);
            let length = (way[0] * way[0] + way[1] * way[1]).sqrt().max(1.0);
            let (along, across) =
                ((x * way[0] + y * way[1]) / length, (y * way[0] - x * way[1]) / length);
            let aside = (across + broad * 7.0).abs() + (-along).max(along - length).max(0.0);
            let road = 1.0 - ramp(0.7, 2.3, aside + fine * 1.2);
            if self.landscape.is_some() { yard.max(road) } else { yard }
        };
        self.sites.iter().map(wear).fold(0.0, f32::max)
    }

    /// What trees, ruins and cliffs take from the light east of them.
    fn shade(&self, x: f32, y: f32) -> f32 {
        let is_tall =
            |it| f32::from(u8::from(!matches!(it, Cover::Open | Cover::Ford | Cover::Water)));
        let near = (self.blocked.sample(x - 0.8, y - 0.3, f32::from)) / 255.0;
        if near == 0.0
            || self.river.as_ref().is_some_and(|it| it.sample(x - 0.8, y - 0.3, f32::from) > 0.0)
        {
            return 0.0;
        }
        let cast = self.covers.sample(x - 0.8, y - 0.3, is_tall);
        (0.3 * cast + 0.3 * near) * (1.0 - self.covers.sample(x, y, is_tall))
    }

    fn body(&self, x: f32, y: f32) -> f32 {
        let smooth = self.body.sample(x, y, f32::from) / 255.0;
        if smooth == 0.0 {
            return 0.0;
        }
        // Rock keeps more of its cells' shape, so that no thin spur that blocks the way is smoothed off.
        let sharpness = if self.surface == Surface::Rock { 0.45 } else { 0.12 };
        let sharp = self.covers.sample(x, y, |it| f32::from(u8::from(is_body(it))));
        smooth + (sharp - smooth) * sharpness
    }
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

fn is_body(cover: Cover) -> bool {
    matches!(cover, Cover::Water | Cover::Rock)
}
