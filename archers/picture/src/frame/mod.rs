//! All the sprites of one frame, in the order to draw them.

mod arrows;
mod fallen;
mod layers;
mod units;

use std::sync::Arc;

use lockstride::world::UnitId;

use self::fallen::Fallen;
use self::layers::Layers;
use self::units::Units;
use crate::{Lens, Scene, Sprite, Terrain};

/// From so many pixels a cell, soldiers are figures and not dots,
const FIGURES_FROM: f32 = 4.0;
/// and trees and ruins are more than the ground's colour.
const PROPS_FROM: f32 = 1.8;
/// No sprite reaches further from its foot, in cells.
const REACH: f32 = 8.0;

/// Prepares frames, and remembers between them where soldiers look and where they fell.
#[derive(Default)]
pub struct Composer {
    sprites: Arc<Vec<Sprite>>,
    layers: Layers,
    units: Units,
    fallen: Fallen,
}

impl Composer {
    /// The most pixels for a cell, at which no sprite is over the 255 that some drivers allow.
    pub const MAX_ZOOM: f32 = 72.0;

    /// What `lens`, in pixels, shows of a scene, from back to front. `selected` is by ascending index.
    ///
    /// The next frame reuses the list's memory if it has been dropped by then.
    pub fn prepare(
        &mut self,
        scene: &Scene,
        terrain: &Terrain,
        lens: Lens,
        selected: &[UnitId],
    ) -> Arc<Vec<Sprite>> {
        let layers = &mut self.layers;
        self.fallen.note(scene);
        self.fallen.draw(scene, lens, layers);
        if lens.zoom >= PROPS_FROM {
            for prop in terrain.props_in(lens.bounds(REACH / 2.0)) {
                let foot = lens.to_screen(prop.at);
                layers.stand(foot, prop.look.at(foot, lens.zoom * prop.size, prop.colour));
            }
        }
        self.units.draw(scene, lens, selected, layers);
        arrows::draw(scene, lens, layers);
        layers.flatten(lens, Arc::make_mut(&mut self.sprites));
        Arc::clone(&self.sprites)
    }
}

/// A direction as a share of a turn from the east towards the south, out of 65,536; to a degree.
#[inline]
fn bearing([x, y]: [f32; 2]) -> u16 {
    let slant = (x.abs() - y.abs()) / (x.abs() + y.abs() + 1e-9);
    let quarter = 8192.0 - slant * (10240.0 - 2048.0 * slant * slant);
    let half = if x < 0.0 { 32768.0 - quarter } else { quarter };
    half.copysign(y) as i32 as u16
}

/// The nearest of so many evenly spread directions.
#[inline]
fn nearest_of(count: u16, bearing: u16) -> u16 {
    ((u32::from(bearing) * u32::from(count) + (1 << 15)) >> 16) as u16 % count
}

#[inline]
fn with_alpha([red, green, blue]: [u8; 3], alpha: u8) -> [u8; 4] {
    [red, green, blue, alpha]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bearing_is_within_a_degree() {
        for degrees in 0..360_u16 {
            let (y, x) = f32::from(degrees).to_radians().sin_cos();
            let exact = (u32::from(degrees) * 65536 / 360) as u16;
            let error = bearing([3.0 * x, 3.0 * y]).wrapping_sub(exact).cast_signed();
            assert!(error.abs() < 182, "{degrees}: {error}");
        }
    }
}
