//! All the sprites of one frame, in the order to draw them.

mod arrows;
mod bearing;
mod champions;
mod detail;
mod fallen;
mod layers;
mod places;
mod units;

use std::sync::Arc;

use lockstride::world::UnitId;

use self::detail::{PROPS_FROM, REACH};
use self::fallen::Fallen;
use self::layers::Layers;
use self::units::Units;
use crate::{Lens, Scene, Sprite, Terrain};

/// Prepares frames, and remembers between them where soldiers look and where they fell.
#[derive(Default)]
pub struct Composer {
    sprites: Arc<Vec<Sprite>>,
    layers: Layers,
    units: Units,
    fallen: Fallen,
}

impl Composer {
    /// The most pixels for a cell, at which no sprite is over 255 pixels.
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
