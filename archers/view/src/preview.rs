//! A small picture of a map.

use eframe::egui::{Image, TextureHandle, TextureOptions, Ui, Vec2};
use lockstride::world::map::Map;

use crate::drawing::upload;

/// A small picture of a map, for the lobby. It is drawn anew only when the map changes.
#[derive(Default)]
pub struct MapPreview(Option<(u64, TextureHandle)>);

impl MapPreview {
    /// Shows `map` within a square of `side` points.
    pub fn show(&mut self, ui: &mut Ui, map: &Map, side: f32) {
        self.0.take_if(|(digest, _)| *digest != map.digest());
        let (_, texture) = self.0.get_or_insert_with(|| {
            (
                map.digest(),
                upload(ui.ctx(), &archers_picture::overview(map), TextureOptions::LINEAR),
            )
        });
        let picture = Image::new(&*texture).fit_to_exact_size(Vec2::splat(side)).corner_radius(4);
        ui.add_sized(Vec2::splat(side), picture);
    }
}
