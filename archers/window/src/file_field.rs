//! Asks the player for a file.

use eframe::egui::Ui;

use crate::home::Home;
use crate::platform::Wanted;
use crate::widgets;

/// A field for a file's path, which opens it.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn show(ui: &mut Ui, home: &mut Home, path: &mut String, what: &str, wanted: Wanted) {
    widgets::from_right(ui, |ui| {
        let is_clicked = widgets::button(ui, "Open").clicked();
        let field = widgets::field(ui, path, &format!("Path of {what}, or drop it"), 4096);
        if (is_clicked || widgets::is_entered(&field)) && !path.trim().is_empty() {
            home.open(crate::platform::open_typed(path, wanted));
        }
    });
}

/// A page has no paths, so this only says what to drop on it.
#[cfg(target_family = "wasm")]
pub(crate) fn show(ui: &mut Ui, _: &mut Home, _: &mut String, what: &str, _: Wanted) {
    widgets::note(ui, format!("Or drop {what} on this page."));
}
