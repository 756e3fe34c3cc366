//! What is remembered of the mouse between its events.

use eframe::egui::{PointerButton, Pos2};
use lockstride::Vec2;

/// A button that is down. Its start is on the map, so the camera may move meanwhile.
#[derive(Clone, Copy)]
pub(super) enum Drag {
    Box {
        from: [f32; 2],
    },
    Wall {
        from: Vec2,
    },
    /// Of the button that gives orders. It is a click at `pressed`, unless it is drawn out into a front.
    Front {
        button: PointerButton,
        from: Vec2,
        pressed: Pos2,
    },
    Pan {
        button: PointerButton,
        last: Pos2,
    },
}

#[derive(Clone, Copy)]
pub(super) struct Click {
    pub(super) at: Pos2,
    pub(super) time: f64,
}
