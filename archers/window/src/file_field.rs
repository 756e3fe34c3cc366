//! Asks the player for a file, and hands them one.

use eframe::egui::Ui;

use crate::home::Home;
use crate::platform::{Recording, Wanted};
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

/// A page has no paths, so the browser's own dialogue chooses the file.
#[cfg(target_family = "wasm")]
pub(crate) fn show(ui: &mut Ui, home: &mut Home, _: &mut String, what: &str, wanted: Wanted) {
    ui.horizontal(|ui| {
        if widgets::button(ui, "Open a file").clicked() {
            home.open(crate::platform::open_chosen(wanted));
        }
        widgets::note(ui, format!("or drop {what} here"));
    });
}

/// On the desktop a recording is a file already.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn offer_download(_: &mut Ui, _: &mut Home, _: &Recording) {}

#[cfg(target_family = "wasm")]
pub(crate) fn offer_download(ui: &mut Ui, home: &mut Home, recording: &Recording) {
    if widgets::button(ui, "Download").clicked() {
        home.open(recording.download());
    }
}
