//! The sprites of arrows. The rules fly them straight; here they get their arc.

use archers_rules::Arrow;
use lockstride::Vec2;

use super::bearing::{bearing, nearest_of};
use super::detail::{FIGURES_FROM, REACH};
use super::layers::Layers;
use crate::scene::seconds;
use crate::sprite::Look;
use crate::{Lens, Scene};

/// An arc's height, as a share of its length.
const ARC: f32 = 0.24;
/// Arrows leave and land this many cells above the ground.
const CHEST: f32 = 0.6;

pub(super) fn draw(scene: &Scene, lens: Lens, layers: &mut Layers) {
    let (now, bounds) = (scene.seconds(), lens.bounds(REACH));
    for arrow in scene.current.arrows() {
        let (from, to) = (arrow.from.to_f32(), arrow.to.to_f32());
        let way = [to[0] - from[0], to[1] - from[1]];
        let length = (way[0] * way[0] + way[1] * way[1]).sqrt();
        let left = (seconds(arrow.lands) - now) as f32 * Arrow::SPEED.to_f32() / length;
        let at = [to[0] - way[0] * left, to[1] - way[1] * left];
        if !(0.0..=1.0).contains(&left) || !bounds.contains(at) || !scene.sees(Vec2::from_f32(at)) {
            continue;
        }
        let [x, y] = lens.to_screen(at);
        let at = [x, y - (CHEST + 4.0 * ARC * length * left * (1.0 - left)) * lens.zoom];
        layers.above.push(if lens.zoom < FIGURES_FROM {
            Look::Dot.at(at, 1.5, [255, 244, 214, 200])
        } else {
            let climb = 4.0 * ARC * length * (2.0 * left - 1.0);
            let direction =
                nearest_of(Look::DIRECTIONS, bearing([way[0], way[1] * Lens::TILT - climb]));
            Look::Arrow { direction }.at(at, 0.7 * lens.zoom + 4.0, [255; 4])
        });
    }
}
