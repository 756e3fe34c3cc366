//! The desktop's window.

use eframe::egui::ViewportBuilder;

use crate::{App, Options, theme};

/// Opens the game's window, and returns when it is closed. An error says why there can be none.
pub fn open_window(options: Options) -> Result<(), String> {
    let is_named = |variable| std::env::var_os(variable).is_some_and(|it| !it.is_empty());
    if cfg!(all(unix, not(target_os = "macos"))) && !is_named("DISPLAY") {
        return Err("there is no display".into());
    }
    let viewport = ViewportBuilder::default()
        .with_inner_size(theme::WINDOW)
        .with_min_inner_size(theme::WINDOW / 2.0);
    let native = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native("Archers", native, Box::new(|it| Ok(Box::new(App::new(it, options)))))
        .map_err(|error| format!("the display can't be used ({error})"))
}
