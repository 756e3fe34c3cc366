//! Riding the champion: the keys that are his reins, and the camera that goes with him.

use archers_picture::Scene;
use archers_rules::Reins;
use eframe::egui::{InputState, Key};

use crate::camera::Camera;

pub(crate) const STRIKE: Key = Key::X;
pub(crate) const CHARGE: Key = Key::C;

#[derive(Default)]
pub(super) struct Rider {
    pub(super) is_riding: bool,
    pub(super) reins: Reins,
    /// Whether he was being ridden on the field in the last frame.
    was_mounted: bool,
}

impl Rider {
    /// Without `has_keys`, as while the player types, he halts.
    pub(super) fn read(
        &mut self,
        input: &InputState,
        has_keys: bool,
        scene: &Scene,
        camera: &mut Camera,
    ) {
        self.is_riding &= scene.side().is_some();
        let calls = self.is_riding;
        let is_down = |key| calls && has_keys && (input.key_down(key) || input.key_pressed(key));
        let axis = |less, more| i8::from(is_down(more)) - i8::from(is_down(less));
        let way = [axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown)];
        self.reins = Reins { calls, way, charges: is_down(CHARGE), strikes: is_down(STRIKE) };

        let champion = scene.champion().filter(|_| calls);
        let was_mounted = std::mem::replace(&mut self.was_mounted, champion.is_some());
        let Some(champion) = champion else { return };
        let place = scene.place(champion.id, champion.at);
        if !was_mounted {
            camera.close_in_on(place);
        }
        // The player may look elsewhere, until the next touch of the reins.
        if camera.is_following() || self.reins != (Reins { calls, ..Reins::default() }) {
            camera.follow(place, input.stable_dt);
        }
    }

    /// Whether the arrows are his, and not the camera's.
    pub(super) fn has_arrows(&self) -> bool {
        self.was_mounted
    }
}
