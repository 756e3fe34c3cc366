//! The battle between bots that goes on behind the menu and the lobby.

use std::time::Duration;

use archers_rules::{Battle, Landscape, Setup};
use archers_view::{Battlefield, Scene};
use eframe::egui::Ui;
use lockstride::Session;

use crate::commander::Commander;
use crate::seed::random_seed;

const SOLDIERS: u32 = 6000;
/// The next map follows after this many.
const TICKS: u64 = 2400;

pub(crate) struct Backdrop {
    session: Option<Session<Battle>>,
    bot: Commander,
    battles: usize,
    field: Battlefield,
}

impl Backdrop {
    pub(crate) fn new() -> Self {
        Self {
            session: None,
            bot: Commander::new(random_seed()),
            battles: 0,
            field: Battlefield::default(),
        }
    }

    /// Frees the battle. The next one starts when it is shown again.
    pub(crate) fn end(&mut self) {
        self.session = None;
    }

    pub(crate) fn show(&mut self, ui: &mut Ui, now: Duration) {
        if self.session.as_ref().is_none_or(|session| session.outcome().is_some()) {
            self.session = self.next_battle();
            self.field.reset();
        }
        let Some(session) = &mut self.session else { return };
        self.bot.play_bots(session, None);
        let Ok(frame) = session.update(now) else { return };
        if let Some(scene) = Scene::of(&frame) {
            self.field.show_backdrop(ui, &scene);
        }
    }

    fn next_battle(&mut self) -> Option<Session<Battle>> {
        let landscape = Landscape::ALL[self.battles % Landscape::ALL.len()];
        self.battles += 1;
        let map = landscape.map(Landscape::side_for(SOLDIERS)).ok()?;
        Session::builder()
            // For its cues.
            .predict(false)
            .seats(2)
            .seed(random_seed())
            .solo(Setup::new(map, SOLDIERS).ticks(TICKS))
            .ok()
    }
}
