//! Puts sprites in order from back to front, so that one call can draw them with no depth buffer.

use crate::{Lens, Sprite};

/// Feet this many pixels above or below the view still get a row of their own.
const MARGIN: f32 = 512.0;

#[derive(Default)]
pub(super) struct Layers {
    /// What lies on the ground.
    pub(super) below: Vec<Sprite>,
    /// What flies or floats over all.
    pub(super) above: Vec<Sprite>,
    standing: Vec<Sprite>,
    /// The row of pixels of each standing sprite's foot.
    rows: Vec<u16>,
    starts: Vec<u32>,
}

impl Layers {
    /// Adds what hides the things north of its foot.
    #[inline]
    pub(super) fn stand(&mut self, foot: [f32; 2], sprite: Sprite) {
        self.rows.push((foot[1] + MARGIN) as u16);
        self.standing.push(sprite);
    }

    /// Replaces `sprites` with all that has been added, and starts anew.
    pub(super) fn flatten(&mut self, lens: Lens, sprites: &mut Vec<Sprite>) {
        std::mem::swap(sprites, &mut self.below);
        self.below.clear();

        // A counting sort, which keeps the order within a row.
        let last = (lens.size[1] + 2.0 * MARGIN) as usize;
        self.starts.clear();
        self.starts.resize(last + 1, 0);
        self.rows.iter().for_each(|&row| self.starts[last.min(row.into())] += 1);
        let mut end = sprites.len() as u32;
        for start in &mut self.starts {
            end += std::mem::replace(start, end);
        }
        sprites.resize(end as usize, Sprite::default());
        for (sprite, row) in self.standing.drain(..).zip(self.rows.drain(..)) {
            let next = &mut self.starts[last.min(row.into())];
            sprites[*next as usize] = sprite;
            *next += 1;
        }
        sprites.append(&mut self.above);
    }
}
