//! The window's frame: which screen is on, and the way from one to another.

use std::time::Duration;

use eframe::egui::{Context, Ui};
use web_time::Instant;

use crate::home::Home;
use crate::menu::Menu;
use crate::platform::{Opened, Storage};
use crate::play::Play;
use crate::probe::Probe;
use crate::venue::{Plan, Venue};
use crate::{Launch, Options, theme};

/// How often a hidden window still plays its part in a match.
const HIDDEN_FRAME: Duration = Duration::from_millis(25);

/// Archers, as an application for eframe.
pub struct App {
    home: Home,
    menu: Menu,
    /// The menu is on while there is none.
    play: Option<Play>,
    probe: Option<Probe>,
    started: Instant,
}

/// Where a screen sends the player.
pub(crate) enum Go {
    Menu,
    Play(Plan),
}

impl App {
    /// Sets the theme, and starts what the options say.
    pub fn new(creation: &eframe::CreationContext, options: Options) -> Self {
        theme::apply(&creation.egui_ctx);
        let Options { launch, name, relay, autopilot, probe } = options;
        let home = Home::new(Storage::of_user(), name, relay, autopilot);
        let (menu, probe) = (Menu::new(&home), probe.map(Probe::new));
        let mut app = Self { home, menu, play: None, probe, started: Instant::now() };
        let plan = match launch {
            Launch::Menu => return app,
            Launch::Skirmish => app.menu.skirmish(),
            Launch::Join(invite) => Ok(app.menu.join(invite)),
            Launch::Watch(invite) => Ok(Plan::Watch(invite)),
            Launch::Replay(replay) => Ok(Plan::Replay(replay)),
        };
        match plan {
            Ok(plan) => app.go(Go::Play(plan)),
            Err(problem) => app.home.complain(problem),
        }
        app
    }

    fn go(&mut self, go: Go) {
        // The old match ends first, so that its port, its seat and its recording are free.
        let was_playing = self.play.take().is_some();
        self.home.problem = None;
        self.home.store_profile();
        if let Go::Play(plan) = go {
            match Venue::open(plan, &mut self.home) {
                Ok(venue) => self.play = Some(Play::new(venue)),
                Err(error) => self.home.complain(error),
            }
        }
        if was_playing || self.play.is_some() {
            self.home.field.reset();
            self.menu.reset(&self.home);
        }
    }

    fn take_file(&mut self, opened: Opened) {
        match (opened, &mut self.play) {
            (Opened::Map(map), Some(play)) => play.take_map(map, &mut self.home),
            (Opened::Map(map), None) => self.menu.take_map(map),
            (Opened::Replay(_), Some(play)) if play.is_live() => {
                self.home.complain("leave the match to watch a replay");
            }
            (Opened::Replay(replay), _) => self.go(Go::Play(Plan::Replay(replay))),
        }
    }
}

impl eframe::App for App {
    /// This runs while the window is hidden too, so the match goes on.
    fn logic(&mut self, context: &Context, _: &mut eframe::Frame) {
        if let Some(opened) = self.home.opened_file() {
            self.take_file(opened);
        }
        let now = self.started.elapsed();
        if let Some(play) = &mut self.play {
            play.update(now, &self.home);
            context.request_repaint_after(HIDDEN_FRAME);
        }
        if let Some(probe) = &mut self.probe {
            let screen = self.play.as_ref().map_or(self.menu.page_name(), Play::screen_name);
            let update_time = self.started.elapsed() - now;
            probe.observe(context, screen, self.play.as_ref(), &self.home, now, update_time);
        }
    }

    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        theme::fit(ui.ctx());
        Probe::forget_buttons(ui.ctx());
        if let Some(file) = ui.input(|input| input.raw.dropped_files.first().cloned()) {
            self.home.open_dropped(file);
        }
        let go = match &mut self.play {
            Some(play) => play.show(ui, &mut self.home),
            None => self.menu.show(ui, &mut self.home, self.started.elapsed()),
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
