//! Pictures of maps, written as PNG.

use std::fs::File;
use std::io::BufWriter;
use std::path::Path;

use lockstride_math::{Fx, Vec2};
use lockstride_world::nav::Terrain;

use crate::SceneError;

/// Red, green and blue.
pub type Colour = [u8; 3];

/// Colours that stand out on the map and that colour-blind readers can tell apart (Okabe and Ito).
pub const PALETTE: [Colour; 6] =
    [[0, 114, 178], [213, 94, 0], [0, 158, 115], [204, 121, 167], [230, 159, 0], [86, 180, 233]];

const GROUND: Colour = [246, 243, 235];
pub(crate) const WALL: Colour = [62, 66, 76];

/// For the kinds that aren't a letter with a meaning: pale, so that tracks show on them.
const KINDS: [Colour; 8] = [
    GROUND,
    [222, 196, 150],
    [186, 204, 150],
    [168, 206, 236],
    [140, 190, 150],
    [228, 190, 200],
    [200, 190, 228],
    [240, 226, 140],
];
/// What the highest ground is tinted with.
const SUMMIT: Colour = [150, 98, 52];

/// A small map is enlarged until its longer side has about this many pixels.
const SIDE_PIXELS: u32 = 1500;
const MAX_SCALE: u32 = 48;

/// A canvas over a map. Positions are in cells; what falls outside is left out.
pub struct Picture {
    size: [i32; 2],
    /// Pixels along a cell.
    scale: i32,
    pixels: Vec<Colour>,
}

impl Picture {
    /// The ground without its walls: a colour for each kind, browner the higher it is, and lit from
    /// the top left.
    pub fn new(terrain: &Terrain) -> Self {
        let (width, height) = (terrain.width(), terrain.height());
        let scale = (SIDE_PIXELS / width.max(height)).clamp(1, MAX_SCALE) as i32;
        let size = [width, height].map(|cells| cells as i32 * scale);
        let mut picture = Self { size, scale, pixels: vec![GROUND; (size[0] * size[1]) as usize] };
        let elevation = |x: i32, y: i32| {
            i32::from(
                terrain.elevation(x.clamp(0, width as i32 - 1), y.clamp(0, height as i32 - 1)),
            )
        };
        let lit = |[x, y]: [i32; 2]| {
            let rise = |[dx, dy]: [i32; 2]| elevation(x + dx, y + dy) - elevation(x - dx, y - dy);
            rise([1, 0]) + rise([0, 1]) + rise([1, 1])
        };
        let highest = cells(terrain).map(|[x, y]| elevation(x, y)).fold(1, i32::max);
        let steepest = cells(terrain).map(|cell| lit(cell).abs()).fold(12, i32::max);
        for cell @ [x, y] in cells(terrain) {
            picture.shade(cell, colour_of(terrain.kind(x, y)), u8::MAX);
            picture.shade(cell, SUMMIT, (elevation(x, y) * 120 / highest) as u8);
            let light = if lit(cell) > 0 { [u8::MAX; 3] } else { WALL };
            picture.shade(cell, light, (lit(cell).abs() * 120 * 120 / steepest).isqrt() as u8);
        }
        picture
    }

    /// Darkens the walls. Water and trees that are walls keep a little of their colour.
    pub fn walls(&mut self, terrain: &Terrain, opacity: u8) {
        for [x, y] in cells(terrain).filter(|&[x, y]| terrain.is_wall(x, y)) {
            let colour = match colour_of(terrain.kind(x, y)) {
                GROUND => WALL,
                colour => colour.map(|it| (u16::from(it).pow(2) / 400) as u8),
            };
            self.shade([x, y], colour, opacity);
        }
    }

    /// Draws a line one pixel wide, without its last pixel, so that joined lines blend evenly.
    /// An `opacity` of 255 hides what is below.
    pub fn line(&mut self, from: Vec2, to: Vec2, colour: Colour, opacity: u8) {
        let (from, to) = (self.pixel(from), self.pixel(to));
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs());
        for step in 0..steps {
            let along =
                |axis: usize| ((to[axis] - from[axis]) * step + steps / 2).div_euclid(steps);
            self.blend([from[0] + along(0), from[1] + along(1)], colour, opacity);
        }
    }

    /// Draws a disc, of one pixel at least.
    pub fn dot(&mut self, centre: Vec2, radius: Fx, colour: Colour) {
        let [x, y] = self.pixel(centre);
        let radius = radius * Fx::from_int(self.scale);
        let (reach, squared) = (radius.to_int(), (radius * radius).to_int());
        for dy in -reach..=reach {
            for dx in (-reach..=reach).filter(|dx| dx * dx + dy * dy <= squared) {
                self.blend([x + dx, y + dy], colour, u8::MAX);
            }
        }
    }

    /// Draws the outline of a disc.
    pub fn ring(&mut self, centre: Vec2, radius: Fx, colour: Colour, opacity: u8) {
        let [x, y] = self.pixel(centre);
        let reach = (radius * Fx::from_int(self.scale)).to_int();
        let outline = reach * (reach - 1)..reach * (reach + 1);
        for dy in -reach..=reach {
            for dx in (-reach..=reach).filter(|dx| outline.contains(&(dx * dx + dy * dy))) {
                self.blend([x + dx, y + dy], colour, opacity);
            }
        }
    }

    /// Tints a cell.
    pub fn shade(&mut self, [x, y]: [i32; 2], colour: Colour, opacity: u8) {
        if opacity == 0 {
            return;
        }
        for row in y * self.scale..(y + 1) * self.scale {
            for column in x * self.scale..(x + 1) * self.scale {
                self.blend([column, row], colour, opacity);
            }
        }
    }

    /// Draws the cells' edges where there is room for them, and every tenth more strongly.
    pub fn grid(&mut self) {
        let strength = |pixel: i32, scale: i32| match pixel {
            _ if pixel % (10 * scale) == 0 && scale >= 4 => 45,
            _ if pixel % scale == 0 && scale >= 12 => 14,
            _ => 0,
        };
        for y in 0..self.size[1] {
            for x in 0..self.size[0] {
                self.blend([x, y], WALL, strength(x, self.scale).max(strength(y, self.scale)));
            }
        }
    }

    /// The length in cells that covers so many pixels.
    pub fn cells(&self, pixels: i32) -> Fx {
        Fx::from_ratio(pixels.into(), self.scale.into())
    }

    /// Writes the picture as PNG.
    ///
    /// # Errors
    /// The file can't be written.
    pub fn save(&self, path: &Path) -> Result<(), SceneError> {
        let write = || -> std::io::Result<()> {
            let file = BufWriter::new(File::create(path)?);
            let mut encoder = png::Encoder::new(file, self.size[0] as u32, self.size[1] as u32);
            encoder.set_color(png::ColorType::Rgb);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        };
        write().map_err(|cause| SceneError::Write { path: path.into(), cause })
    }

    /// Clamped to just outside the picture, which bounds the length of a line.
    fn pixel(&self, position: Vec2) -> [i32; 2] {
        let scaled = |value: Fx| (value * Fx::from_int(self.scale)).floor().to_int();
        [scaled(position.x).clamp(-1, self.size[0]), scaled(position.y).clamp(-1, self.size[1])]
    }

    fn blend(&mut self, [x, y]: [i32; 2], colour: Colour, opacity: u8) {
        if (0..self.size[0]).contains(&x) && (0..self.size[1]).contains(&y) {
            let pixel = &mut self.pixels[(y * self.size[0] + x) as usize];
            for (below, above) in pixel.iter_mut().zip(colour) {
                let change = (i32::from(above) - i32::from(*below)) * i32::from(opacity) / 255;
                *below = (i32::from(*below) + change) as u8;
            }
        }
    }
}

/// The colour of a kind of ground.
pub(crate) fn colour_of(kind: u8) -> Colour {
    match kind {
        b'.' | b'@' | b'O' => GROUND,
        b'G' => KINDS[1],
        b'S' => KINDS[2],
        b'W' => KINDS[3],
        b'T' => KINDS[4],
        0 => GROUND,
        _ => KINDS[1 + usize::from(kind - 1) % (KINDS.len() - 1)],
    }
}

pub(crate) fn cells(terrain: &Terrain) -> impl Iterator<Item = [i32; 2]> {
    (0..terrain.height() as i32).flat_map(|y| (0..terrain.width() as i32).map(move |x| [x, y]))
}
