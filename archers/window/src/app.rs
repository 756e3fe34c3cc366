//! The window's frame: which screen is on, and the way from one to another.

use std::time::Duration;

use eframe::egui::{Context, Ui, UiBuilder};
use web_time::Instant;

use crate::backdrop::Backdrop;
use crate::go::Go;
use crate::home::Home;
use crate::menu::Menu;
use crate::platform::{Opened, Storage};
use crate::play::Play;
use crate::probe::Probe;
use crate::venue::{Plan, Venue};
use crate::{Follower, Launch, Options, buttons, theme};

/// How often a hidden window still plays its part in a match.
const HIDDEN_FRAME: Duration = Duration::from_millis(25);

/// Archers, as an application for eframe.
pub struct App {
    home: Home,
    backdrop: Backdrop,
    menu: Menu,
    /// The menu is on while there is none.
    play: Option<Play>,
    probe: Option<Probe>,
    follower: Option<Follower>,
    started: Instant,
    context: Context,
}

impl App {
    /// Sets the theme, and starts what the options say.
    pub fn new(creation: &eframe::CreationContext, options: Options) -> Self {
        Self::with_storage(&creation.egui_ctx, options, Storage::of_user())
    }

    fn with_storage(context: &Context, options: Options, storage: Storage) -> Self {
        theme::apply(context);
        let Options { launch, name, relay, autopilot, probe, follower } = options;
        let home = Home::new(storage, name, relay, autopilot);
        let (menu, probe) = (Menu::new(&home), probe.map(Probe::new));
        let mut app = Self {
            home,
            backdrop: Backdrop::new(),
            menu,
            play: None,
            probe,
            follower,
            started: Instant::now(),
            context: context.clone(),
        };
        let plan = match launch {
            Launch::Menu => return app,
            Launch::Join(invite) => Plan::Join(invite),
            Launch::Watch(invite) => Plan::Watch(invite),
            Launch::Replay(replay) => Plan::Replay(replay),
        };
        app.go(Go::play(plan));
        app
    }

    fn go(&mut self, go: Go) {
        if let (Go::Leave, Some(play)) = (&go, &mut self.play) {
            play.venue.session_mut().leave();
        }
        // The old match ends first, so that its port, its journal and its recording are free.
        self.play = None;
        self.home.problem = None;
        self.home.store_profile();

        match go {
            Go::Play(plan) => match Venue::open(*plan, &mut self.home) {
                Ok(venue) => self.play = Some(Play::new(venue)),
                Err(error) => self.home.complain(error),
            },
            Go::Host(saved) => self.menu.take_save(saved),
            Go::Menu | Go::Leave => {}
        }
        if let Some(follower) = &mut self.follower {
            let is_watching = self.play.as_ref().is_some_and(|play| play.venue.is_watching());
            follower(match self.play.as_ref().and_then(|play| play.venue.session().invite()) {
                Some(invite) if is_watching => Launch::Watch(invite.into()),
                Some(invite) => Launch::Join(invite.into()),
                None => Launch::Menu,
            });
        }
        self.home.field.reset();
        self.menu.reset();
    }

    fn take_file(&mut self, opened: Opened) {
        match (opened, &mut self.play) {
            (Opened::Map(map), Some(play)) => play.take_map(map, &mut self.home),
            (Opened::Map(map), None) => self.menu.take_map(map),
            (Opened::Replay(_), Some(play)) if play.venue.is_needed() => {
                self.home.complain("leave the match to watch a replay");
            }
            (Opened::Replay(replay), _) => self.go(Go::play(Plan::Replay(replay))),
            #[cfg(target_family = "wasm")]
            (Opened::Nothing, _) => {}
        }
    }

    /// Plays its part in the match, and draws nothing. A hidden window goes on by this alone.
    pub fn advance(&mut self) {
        if let Some(opened) = self.home.opened_file() {
            self.take_file(opened);
        }
        let now = self.started.elapsed();
        if let Some(play) = &mut self.play {
            play.update(now, &self.home);
            self.context.request_repaint_after(HIDDEN_FRAME);
        }
        if let Some(probe) = &mut self.probe {
            let screen = self.play.as_ref().map_or(self.menu.page_name(), Play::screen_name);
            let update_time = self.started.elapsed() - now;
            probe.observe(&self.context, screen, self.play.as_ref(), &self.home, now, update_time);
        }
    }
}

impl eframe::App for App {
    fn logic(&mut self, _: &Context, _: &mut eframe::Frame) {
        self.advance();
    }

    #[cfg(target_family = "wasm")]
    fn as_any_mut(&mut self) -> Option<&mut dyn std::any::Any> {
        Some(self)
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        theme::fit(ui.ctx());
        buttons::forget_all(ui.ctx());
        if let Some(file) = ui.input(|input| input.raw.dropped_files.first().cloned()) {
            self.home.open_dropped(file);
        }
        if self.play.as_ref().is_none_or(Play::is_gathering) {
            self.backdrop.show(&mut ui.new_child(UiBuilder::new()), self.started.elapsed());
        } else {
            self.backdrop.end();
        }
        let go = match &mut self.play {
            Some(play) => play.show(ui, &mut self.home),
            None => self.menu.show(ui, &mut self.home),
        };
        if let Some(go) = go {
            self.go(go);
        }
        ui.ctx().request_repaint();
    }

    fn clear_color(&self, _: &eframe::egui::Visuals) -> [f32; 4] {
        theme::INK.to_normalized_gamma_f32()
    }
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};
    use std::sync::Arc;

    use eframe::App as _;
    use eframe::egui::{DroppedFile, RawInput};

    use super::*;

    #[derive(Debug)]
    struct Dropped(PathBuf);

    impl DroppedFile for Dropped {
        fn path(&self) -> &Path {
            &self.0
        }

        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("a desktop reads the path".into())
        }
    }

    /// Drops a file on the menu, and gives the page that opens and the complaint.
    fn drop_file(name: &str, content: &str) -> (&'static str, Option<String>) {
        let (folder, context) = (tempfile::tempdir().unwrap(), Context::default());
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        let mut app = App::with_storage(&context, Options::default(), Storage::at(folder.path()));
        let mut frame = eframe::Frame::_new_kittest();
        let input =
            RawInput { dropped_files: vec![Arc::new(Dropped(path))], ..RawInput::default() };
        context.run_ui(input, |ui| app.ui(ui, &mut frame)).textures_delta.clear();
        while app.home.is_opening() {
            std::thread::yield_now();
            app.logic(&context, &mut frame);
        }
        (app.menu.page_name(), app.home.problem.take())
    }

    #[test]
    fn a_dropped_map_is_offered_and_a_bad_file_is_refused_in_words() {
        let map = |rows| format!("type octile\nheight 2\nwidth 2\nmap\n{rows}");
        assert_eq!(drop_file("yard.map", &map("..\n..\n")), ("Custom skirmish", None));
        let (page, problem) = drop_file("yard.map", &map("..\n.x\n"));
        assert!(page == "menu" && problem.unwrap().contains("yard.map, line 6: unknown letter"));
        assert!(drop_file("a.lockstride", "notes").1.unwrap().contains("not a Lockstride file"));
    }
}
