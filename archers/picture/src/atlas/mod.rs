//! The sheet of all sprites, which is drawn from small 3D models when the game starts.

mod canvas;
mod props;
mod soldiers;

use archers_rules::{Colour, Kind};

use self::canvas::Canvas;
use crate::image::byte;
use crate::sprite::{Framing, Look};
use crate::{Image, Sprite};

/// A point may be as small as 255 pixels, so a keep is so many squares across and down.
const KEEP_TILES: usize = 3;
const KEEP_FRAMING: Framing = Framing { side: 8.4, middle: [0.6, -1.8] };
/// The keep is at the bottom left of the sheet.
const KEEP_TILE: u16 = ((Atlas::COLUMNS - KEEP_TILES) * Atlas::COLUMNS) as u16;

/// A pixel's channels say how much it has of the sprite's tint, of [`Atlas::STEEL`] and of
/// [`Atlas::LEATHER`], and how much it covers. So one look-up draws any team.
pub struct Atlas(Image);

impl Atlas {
    /// The pixels along a square's side.
    pub const TILE: usize = 96;
    /// The squares along the sheet's side.
    pub const COLUMNS: usize = 21;
    /// The first so many squares are living soldiers.
    pub const SOLDIERS: u16 = Look::FALLEN;
    /// What the red channel's tint is multiplied by.
    pub const GLOW: f32 = 1.2;
    /// The colour of the green channel.
    pub const STEEL: [f32; 3] = [1.0, 1.02, 1.06];
    /// The colour of the blue channel.
    pub const LEATHER: [f32; 3] = [0.95, 0.6, 0.28];

    /// Draws every model.
    pub fn draw() -> Self {
        let mut sheet = Image::clear([Self::TILE * Self::COLUMNS; 2]);
        let mut canvas = Canvas::new(Self::TILE);
        for look in Look::all() {
            canvas.frame(look.framing());
            match look {
                Look::Soldier { kind, facing, pose } => {
                    soldiers::alive(&mut canvas, kind, facing, pose)
                }
                Look::Fallen { kind, facing, is_down } => {
                    soldiers::fallen(&mut canvas, kind, facing, is_down)
                }
                Look::Arrow { direction } => props::arrow(&mut canvas, direction),
                Look::Health { level } => props::health(&mut canvas, level),
                Look::Tree { variant } => props::tree(&mut canvas, variant),
                Look::Ruin { variant } => props::ruin(&mut canvas, variant),
                Look::Wall { is_cracked } => props::wall(&mut canvas, is_cracked),
                Look::Gate { faces_south } => props::gate(&mut canvas, faces_south),
                Look::Tower { is_manned } => props::tower(&mut canvas, is_manned),
                Look::Reeds => props::reeds(&mut canvas),
                Look::Tuft { variant } => props::tuft(&mut canvas, variant),
                Look::Rubble => props::rubble(&mut canvas),
                Look::Ring => props::ring(&mut canvas),
                Look::Puff => props::puff(&mut canvas),
                Look::Crown => props::crown(&mut canvas),
                Look::Dot => props::dot(&mut canvas),
            }
            canvas.move_to(&mut sheet, corner(look.tile()));
        }
        let mut canvas = Canvas::new(Self::TILE * KEEP_TILES);
        canvas.frame(KEEP_FRAMING);
        props::keep(&mut canvas);
        canvas.move_to(&mut sheet, corner(KEEP_TILE));
        Self(sheet)
    }

    /// The sheet.
    pub fn image(&self) -> &Image {
        &self.0
    }

    /// A square picture of a kind of unit in a team's colour, with premultiplied alpha.
    pub fn portrait(&self, kind: Kind, colour: Colour) -> Image {
        let (tile, side) = match kind {
            Kind::Keep => (KEEP_TILE, Self::TILE * KEEP_TILES),
            Kind::Wall => (Look::Wall { is_cracked: false }.tile(), Self::TILE),
            Kind::Gate => (Look::Gate { faces_south: true }.tile(), Self::TILE),
            Kind::Tower => (Look::Tower { is_manned: true }.tile(), Self::TILE),
            Kind::Champion => (Look::Crown.tile(), Self::TILE),
            _ => (Look::Soldier { kind, facing: 1, pose: 0 }.tile(), Self::TILE),
        };
        let ([left, top], tint) = (corner(tile), colour.rgb().map(unit));
        Image::from_fn([side; 2], |x, y| {
            let [tinted, steel, leather, cover] = self.0.at(left + x, top + y).map(unit);
            let [red, green, blue] = [0, 1, 2].map(|it| {
                tinted * tint[it] * Self::GLOW
                    + steel * Self::STEEL[it]
                    + leather * Self::LEATHER[it]
            });
            [red, green, blue, cover].map(byte)
        })
    }
}

/// The pieces of a keep whose foot is at a point of the screen.
pub(crate) fn keep_sprites(
    foot: [f32; 2],
    zoom: f32,
    colour: [u8; 4],
) -> impl Iterator<Item = Sprite> {
    // On whole pixels, so that they meet with no seam.
    let side = (KEEP_FRAMING.side * zoom / KEEP_TILES as f32).round().max(1.0);
    let [left, top] = [0, 1].map(|it| {
        (foot[it] + KEEP_FRAMING.middle[it] * zoom - side * KEEP_TILES as f32 / 2.0).round()
    });
    (0..KEEP_TILES * KEEP_TILES).map(move |piece| {
        let (column, row) = (piece % KEEP_TILES, piece / KEEP_TILES);
        Sprite {
            at: [left + (column as f32 + 0.5) * side, top + (row as f32 + 0.5) * side],
            tile: KEEP_TILE + (row * Atlas::COLUMNS + column) as u16,
            side: (side * 16.0) as u16,
            colour,
        }
    })
}

fn corner(tile: u16) -> [usize; 2] {
    let tile = usize::from(tile);
    [tile % Atlas::COLUMNS, tile / Atlas::COLUMNS].map(|it| it * Atlas::TILE)
}

fn unit(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_look_has_a_square_of_its_own_and_fits_in_it() {
        let (atlas, mut seen, mut cut) = (Atlas::draw(), BTreeSet::new(), Vec::new());
        for look in Look::all() {
            let [left, top] = corner(look.tile());
            let square = Image::from_fn([Atlas::TILE; 2], |x, y| atlas.0.at(left + x, top + y));
            assert!(look.tile() < KEEP_TILE);
            assert!(square.pixels.iter().any(|pixel| pixel[3] > 200), "{look:?} is empty");
            let last = Atlas::TILE - 1;
            let border = (0..=last).flat_map(|it| [[it, 0], [it, last], [0, it], [last, it]]);
            // A shadow's tip may be cut off, but no solid part.
            cut.extend(border.map(|[x, y]| square.at(x, y)[3]).any(|it| it >= 128).then_some(look));
            assert!(seen.insert(square.pixels), "{look:?} is like another");
        }
        assert_eq!(cut, []);
    }
}
