//! How a map looks. It is worked out once for a match.

mod cover;
mod ground;

use archers_rules::{Battle, Landscape};
use lockstride::world::map::Map;

use self::cover::Cover;
use self::ground::Ground;
pub use self::ground::{Surface, grain};
use crate::Image;
use crate::image::{byte, mix, ramp};
use crate::lens::Bounds;
use crate::noise::{hash, hills, speckle};
use crate::sprite::Look;

/// The ground's image has about so many pixels along its longer side, and at most 4 for a cell.
const GROUND_SIDE: f32 = 1280.0;
/// The largest texture that WebGL2 promises.
const MAX_SIDE: f32 = 2048.0;
const OVERVIEW_SIDE: f32 = 256.0;

/// A tree, a tuft of grass or a piece of a ruin.
#[derive(Clone, Copy)]
pub(crate) struct Prop {
    pub(crate) at: [f32; 2],
    pub(crate) look: Look,
    pub(crate) size: f32,
    pub(crate) colour: [u8; 4],
}

/// A map's ground, and what stands on it.
pub struct Terrain {
    /// The land's colour, with an alpha that marks its `surface`.
    pub ground: Image,
    /// What the ground's alpha marks.
    pub surface: Surface,
    /// The whole map, small and opaque.
    pub overview: Image,
    /// For each row of cells, from the west.
    props: Vec<Vec<Prop>>,
}

impl Terrain {
    /// The look of `map`, with a yard round each keep of `battle`.
    pub fn new(map: &Map, battle: &Battle) -> Self {
        let sites = battle.sides().iter().map(|side| side.site().to_f32());
        let ground = Ground::new(map, sites.collect());
        let side = longer_side(map);
        let scale = (GROUND_SIDE / side).floor().clamp(1.0, 4.0).min(MAX_SIDE / side);
        let [width, height] = ground.covers.size;
        let row = |y| (0..width).filter_map(|x| prop(&ground, x, y)).collect();
        Self {
            ground: ground.paint(scale),
            surface: ground.surface,
            overview: flatten(&ground, side),
            props: (0..height).map(row).collect(),
        }
    }

    pub(crate) fn props_in(&self, bounds: Bounds) -> impl Iterator<Item = &Prop> {
        let rows = self.props.iter().take(bounds.most[1] as usize).skip(bounds.least[1] as usize);
        rows.flat_map(move |row| {
            let first_from = |x: f32| row.partition_point(|prop| prop.at[0] < x);
            &row[first_from(bounds.least[0])..first_from(bounds.most[0])]
        })
    }
}

/// A whole map, small and opaque.
pub fn overview(map: &Map) -> Image {
    flatten(&Ground::new(map, Vec::new()), longer_side(map))
}

fn longer_side(map: &Map) -> f32 {
    map.width().max(map.height()) as f32
}

fn flatten(ground: &Ground, side: f32) -> Image {
    let mut image = ground.paint(OVERVIEW_SIDE / side);

    for pixel in &mut image.pixels {
        let [red, green, blue, alpha] = pixel.map(|it| f32::from(it) / 255.0);
        let body = if alpha > 0.5 { [0.2, 0.42, 0.52] } else { [0.25, 0.24, 0.23] };
        let [red, green, blue] =
            mix([red, green, blue], body, ramp(0.35, 0.65, (2.0 * alpha - 1.0).abs()));
        *pixel = [red, green, blue, 1.0].map(byte);
    }
    image
}

fn prop(ground: &Ground, x: i32, y: i32) -> Option<Prop> {
    let (covers, middle) = (&ground.covers, [x as f32 + 0.5, y as f32 + 0.5]);
    let chance = |salt| speckle(salt, x, y);
    let neighbours = |by: i32, cover| {
        let around = [[x - by, y], [x + by, y], [x, y - by], [x, y + by]];
        around.into_iter().filter(|&[x, y]| covers.at(x, y) == cover).count()
    };
    let patch = |salt, cells: f32| hills(salt, middle[0] / cells, middle[1] / cells);
    let odds = match covers.at(x, y) {
        Cover::Open if chance(1) < 0.013 && chance(4) < 0.1 + ramp(0.0, 0.5, patch(15, 11.0)) => {
            let (look, colour) =
                (Look::Tuft { variant: hash(3, x, y) as u16 % 2 }, [112, 140, 62, 255]);
            return Some(Prop { at: middle, look, size: 0.7 + 0.5 * chance(2), colour });
        }
        Cover::Swamp if chance(1) < 0.16 => {
            let (at, look) =
                ([middle[0] + chance(6) - 0.5, middle[1] + chance(7) - 0.5], Look::Reeds);
            return Some(Prop {
                at,
                look,
                size: 0.7 + 0.4 * chance(2),
                colour: [150, 150, 80, 255],
            });
        }
        Cover::Open | Cover::Road | Cover::Swamp | Cover::Ford | Cover::Water | Cover::Unnamed => {
            return None;
        }
        // Few enough to show the soldiers among them, and none so low that it hides a road.
        Cover::Forest if covers.at(x, y - 1) == Cover::Road => return None,
        Cover::Forest => 0.2,
        Cover::Wood => [1.0, 0.9, 0.6, 0.5, 0.4][neighbours(1, Cover::Wood)],
        Cover::Rock if neighbours(3, Cover::Rock) + neighbours(1, Cover::Rock) < 8 => return None,
        Cover::Rock if ground.has_forest() => return None,
        Cover::Rock => 0.3 * ramp(0.1, 0.4, patch(11, 15.0)),
        Cover::Ruin => {
            let height = (0.5 + patch(12, 5.0) + 0.3 * (chance(1) - 0.5)).clamp(0.0, 0.99);
            let look = Look::Ruin { variant: (height * f32::from(Look::VARIANTS)) as u16 };
            let is_old = ground.landscape == Some(Landscape::Ruins);
            let moss = ramp(0.1, 0.6, patch(13, 3.0)) * if is_old { 0.8 } else { 0.4 };
            let colour = opaque(mix([0.8, 0.74, 0.62], [0.42, 0.54, 0.28], moss));
            return Some(Prop { at: middle, look, size: 1.0, colour });
        }
    };
    (chance(1) < odds).then(|| {
        let is_fir = patch(14, 13.0) + 0.5 * chance(2) > 0.36;
        let pick = hash(3, x, y) as u16;
        let variant = if is_fir { pick % 2 } else { 2 + pick % (Look::VARIANTS - 2) };
        let leaves = match is_fir {
            true => mix([0.17, 0.4, 0.25], [0.27, 0.48, 0.26], chance(4)),
            false => mix([0.26, 0.48, 0.19], [0.55, 0.6, 0.2], chance(4) * chance(5)),
        };
        let at = [middle[0] + 0.6 * (chance(6) - 0.5), middle[1] + 0.6 * (chance(7) - 0.5)];
        Prop {
            at,
            look: Look::Tree { variant },
            size: 0.75 + 0.25 * chance(8),
            colour: opaque(leaves),
        }
    })
}

fn opaque([red, green, blue]: [f32; 3]) -> [u8; 4] {
    [red, green, blue, 1.0].map(byte)
}
