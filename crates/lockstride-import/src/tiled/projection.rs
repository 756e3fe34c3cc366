//! Between Tiled's pixels and its tiles.
//!
//! An isometric map has two kinds of pixel. Objects are placed along the grid's own axes, with a
//! tile's height for a step along either. Images, offsets and rotations are on the screen.

use lockstride_math::{Fx, Vec2};

#[derive(Clone, Copy)]
pub(super) struct Projection {
    pub(super) is_isometric: bool,
    /// A tile's size on the screen.
    pub(super) tile: Vec2,
}

impl Projection {
    pub(super) fn placed_in_tiles(self, Vec2 { x, y }: Vec2) -> Vec2 {
        Vec2::new(x / if self.is_isometric { self.tile.y } else { self.tile.x }, y / self.tile.y)
    }

    pub(super) fn screen_in_tiles(self, pixels: Vec2) -> Vec2 {
        let (x, y) = (pixels.x / self.tile.x, pixels.y / self.tile.y);
        if self.is_isometric { Vec2::new(y + x, y - x) } else { Vec2::new(x, y) }
    }

    pub(super) fn tiles_on_screen(self, Vec2 { x, y }: Vec2) -> Vec2 {
        let [x, y] =
            if self.is_isometric { [x - y, x + y].map(|it| it * Fx::HALF) } else { [x, y] };
        Vec2::new(x * self.tile.x, y * self.tile.y)
    }

    /// From the top left of a tile's box on the screen to its first corner.
    pub(super) fn first_corner(self) -> Vec2 {
        Vec2::new(if self.is_isometric { self.tile.x * Fx::HALF } else { Fx::ZERO }, Fx::ZERO)
    }
}
