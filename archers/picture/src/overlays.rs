//! The images that are laid over a whole map: the fog, and the minimap's units.

use archers_rules::Kind;
use lockstride::Vec2;
use lockstride::world::Visibility;
use lockstride::world::map::Map;

use crate::{Image, Scene};

/// The most pixels along a side.
const FOG_SIDE: u32 = 384;
const RADAR_SIDE: f32 = 128.0;
/// How dark the fog is where the player has never been, and where nobody of theirs is now.
const UNKNOWN: u16 = 200;
const EXPLORED: u16 = 105;

/// The fog over `map`, with soft edges and premultiplied alpha.
pub fn fog(visibility: &Visibility, map: &Map) -> Image {
    let size @ [width, height] = visibility.size().map(|it| it.min(FOG_SIDE) as usize);
    let step = [map.width() as f32 / width as f32, map.height() as f32 / height as f32];
    let darkness = |index: usize| {
        let at = Vec2::from_f32([
            ((index % width) as f32 + 0.5) * step[0],
            ((index / width) as f32 + 0.5) * step[1],
        ]);
        match visibility.is_explored(at) {
            true if visibility.is_visible(at) => 0,
            true => EXPLORED,
            false => UNKNOWN,
        }
    };
    let sharp: Vec<_> = (0..width * height).map(darkness).collect();
    Image::from_fn(size, |x, y| {
        let line = |y: usize| {
            let row = &sharp[y * width..][..width];
            row[x.saturating_sub(1)] + 2 * row[x] + row[(x + 1).min(width - 1)]
        };
        let alpha =
            ((line(y.saturating_sub(1)) + 2 * line(y) + line((y + 1).min(height - 1))) / 16) as u8;
        [alpha / 24, alpha / 18, alpha / 11, alpha]
    })
}

/// A dot for each unit that the player sees, and a framed square for each keep and champion, on a clear ground.
pub fn radar(scene: &Scene) -> Image {
    let cells = [scene.setup.map().width(), scene.setup.map().height()].map(|it| it as f32);
    let size = cells.map(|it| (it * RADAR_SIDE / cells[0].max(cells[1])).ceil() as usize);
    let scale = [size[0] as f32 / cells[0], size[1] as f32 / cells[1]];
    let (mut image, mut squares) = (Image::clear(size), Vec::new());
    for unit in scene.current.units().filter(|unit| scene.shows(unit)) {
        let (at, [red, green, blue]) = (unit.at.to_f32(), scene.colour(unit.seat).rgb());
        let along = |axis: usize| ((at[axis] * scale[axis]) as i32 as usize).min(size[axis] - 1);
        *image.at_mut(along(0), along(1)) = [red, green, blue, 255];
        if matches!(unit.kind, Kind::Keep | Kind::Champion) {
            let half = if unit.kind == Kind::Keep { 2 } else { 1 };
            squares.push((along(0), along(1), half, [red, green, blue, 255]));
        }
    }
    for (x, y, half, colour) in squares {
        for (half, colour) in [(half + 1, [255; 4]), (half, colour)] {
            for y in y.saturating_sub(half)..size[1].min(y + half + 1) {
                (x.saturating_sub(half)..size[0].min(x + half + 1))
                    .for_each(|x| *image.at_mut(x, y) = colour);
            }
        }
    }
    image
}
