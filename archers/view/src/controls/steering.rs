//! Pans and zooms the camera, by the keys and by the pointer.

use eframe::egui::{InputState, Key, Pos2, vec2};

use crate::camera::Camera;

/// In points a second.
const PAN_SPEED: f32 = 900.0;
/// The pointer pans within so many points of the window's edge.
const EDGE: f32 = 4.0;
/// The wheel's points that zoom by a factor of e.
const WHEEL: f32 = 220.0;

/// Zooms by the wheel or a pinch where the field has the pointer, and pans at the window's edges.
pub(super) fn by_pointer(input: &InputState, hover: Option<Pos2>, camera: &mut Camera) {
    if let Some(pivot) = hover {
        camera.zoom((input.smooth_scroll_delta().y / WHEEL).exp() * input.zoom_delta(), pivot);
    }
    let window = input.content_rect();
    // A slider beside the field, or a timeline below it, takes the pointer to the edges too.
    let is_elsewhere = |at: Pos2| {
        input.pointer.press_origin().is_some_and(|it| !camera.rect().contains(it))
            || at.y > camera.rect().bottom()
    };
    let pointer = input.pointer.hover_pos().filter(|&at| window.contains(at) && !is_elsewhere(at));
    if let Some(at) = pointer.filter(|_| input.focused) {
        let push = |at: f32, least: f32, most: f32| {
            f32::from(i8::from(at > most - EDGE) - i8::from(at < least + EDGE))
        };
        let way =
            vec2(push(at.x, window.min.x, window.max.x), push(at.y, window.min.y, window.max.y));
        camera.pan(way * PAN_SPEED * passed(input));
    }
}

/// Pans and zooms for the keys that are down. The arrows pan only if it `has_arrows`.
pub(super) fn by_keys(input: &InputState, has_arrows: bool, camera: &mut Camera) {
    let is_down = |key| f32::from(u8::from(input.key_down(key) || input.key_pressed(key)));
    let axis = |less, more| (is_down(more) - is_down(less)) * passed(input);
    if has_arrows {
        camera.pan(
            vec2(axis(Key::ArrowLeft, Key::ArrowRight), axis(Key::ArrowUp, Key::ArrowDown))
                * PAN_SPEED,
        );
    }
    camera.zoom((2.0 * axis(Key::PageDown, Key::PageUp)).exp(), camera.rect().center());
}

/// The seconds since the last frame, but no leap after a stall.
fn passed(input: &InputState) -> f32 {
    input.stable_dt.min(0.1)
}
