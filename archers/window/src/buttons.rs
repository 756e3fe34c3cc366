//! Where this frame's buttons and fields are, by name, so that a test can click them.

use std::collections::BTreeMap;

use eframe::egui::{Context, Id, Rect, Ui};

#[derive(Clone, Default)]
struct Places(BTreeMap<String, Rect>);

pub(crate) fn forget_all(context: &Context) {
    context.data_mut(|data| data.insert_temp(Id::NULL, Places::default()));
}

/// The first of a name counts.
pub(crate) fn note(ui: &Ui, name: &str, rect: Rect) {
    if ui.is_enabled() && ui.is_visible() {
        ui.data_mut(|data| {
            let Places(places) = data.get_temp_mut_or_default(Id::NULL);
            places.entry(name.into()).or_insert(rect);
        });
    }
}

pub(crate) fn places(context: &Context) -> BTreeMap<String, Rect> {
    context.data(|data| data.get_temp::<Places>(Id::NULL)).unwrap_or_default().0
}
