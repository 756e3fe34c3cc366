//! What players say and what the game tells them, in the lobby and over the battlefield.

use std::collections::VecDeque;
use std::time::Duration;

use archers_rules::{Battle, Colour};
use eframe::egui::{Align2, Color32, Key, Label, Rect, Response, RichText, ScrollArea, Ui};
use lockstride::{Audience, Seat, Session};

use crate::roster::Roster;
use crate::{theme, widgets, words};

const KEPT_LINES: usize = 200;
const LINES_OVER_FIELD: usize = 6;
const LINE_LIFE: Duration = Duration::from_secs(12);
/// The battlefield's own controls take this much at its foot.
const HUD_HEIGHT: f32 = 190.0;

#[derive(Default)]
pub(super) struct Chat {
    lines: VecDeque<Line>,
    draft: String,
    is_typing: bool,
    now: Duration,
}

struct Line {
    /// Only a player's own words have one, so nobody can pass for the game.
    speaker: Option<(String, Option<Colour>)>,
    text: String,
    colour: Color32,
    at: Duration,
}

impl Chat {
    pub(super) fn set_time(&mut self, now: Duration) {
        self.now = now;
    }

    pub(super) fn hear(&mut self, from: Option<Seat>, text: &str, roster: &Roster) {
        let name = from.map_or("A spectator".into(), |seat| roster.name(seat));
        self.add(Some((name, from.map(|seat| roster.colour(seat)))), text.into(), theme::TEXT);
    }

    pub(super) fn tell(&mut self, text: String) {
        self.add(None, text, theme::GOOD);
    }

    pub(super) fn warn(&mut self, text: String) {
        self.lines.pop_back_if(|last| last.speaker.is_none() && last.text == text);
        self.add(None, text, theme::BAD);
    }

    /// All lines, above a field to type in.
    pub(super) fn show_whole(&mut self, ui: &mut Ui, session: &mut Session<Battle>, height: f32) {
        theme::well().show(ui, |ui| {
            ui.set_height(height);
            let lines = ScrollArea::vertical().id_salt("chat").auto_shrink(false);
            lines
                .stick_to_bottom(true)
                .show(ui, |ui| self.lines.iter().for_each(|line| line.show(ui)));
        });
        let field = self.show_draft(ui, session);
        if widgets::is_entered(&field) {
            field.request_focus();
        }
    }

    /// The newest lines. With a session, Enter opens a field to type in.
    pub(super) fn show_over(
        &mut self,
        ui: &Ui,
        field: Rect,
        session: Option<&mut Session<Battle>>,
    ) {
        let opens = session.is_some() && !self.is_typing && widgets::hotkey(ui, &[Key::Enter]);
        self.is_typing |= opens;
        let is_fresh = |line: &&Line| self.is_typing || self.now - line.at < LINE_LIFE;
        let shown = self.lines.iter().rev().take(LINES_OVER_FIELD).take_while(is_fresh).count();
        if shown == 0 && !self.is_typing {
            return;
        }
        let place = field.shrink(10.0).with_max_y(field.bottom() - HUD_HEIGHT);
        let area = widgets::floating("chat", place, Align2::LEFT_BOTTOM);
        area.interactable(self.is_typing).show(ui.ctx(), |ui| {
            theme::glass().inner_margin(10).show(ui, |ui| {
                ui.set_max_width(380.0);
                self.lines.range(self.lines.len() - shown..).for_each(|line| line.show(ui));
                if let Some(session) = session.filter(|_| self.is_typing) {
                    let field = self.show_draft(ui, session);
                    self.is_typing =
                        !field.lost_focus() && !ui.input(|it| it.key_pressed(Key::Escape));
                    if self.is_typing {
                        field.request_focus();
                    } else {
                        widgets::hotkey(ui, &[Key::Escape]);
                    }
                }
            });
        });
    }

    fn show_draft(&mut self, ui: &mut Ui, session: &mut Session<Battle>) -> Response {
        let field = widgets::field(ui, &mut self.draft, "Say something", 250);
        if widgets::is_entered(&field) && !self.draft.trim().is_empty() {
            match session.chat(Audience::Everyone, self.draft.trim()) {
                Ok(()) => self.draft.clear(),
                Err(error) => self.warn(words::sentence(error)),
            }
        }
        field
    }

    fn add(&mut self, speaker: Option<(String, Option<Colour>)>, text: String, colour: Color32) {
        self.lines.push_back(Line { speaker, text, colour, at: self.now });
        self.lines.drain(..self.lines.len().saturating_sub(KEPT_LINES));
    }
}

impl Line {
    fn show(&self, ui: &mut Ui) {
        ui.spacing_mut().interact_size.y = 18.0;
        ui.spacing_mut().item_spacing = [6.0, 3.0].into();
        ui.horizontal_wrapped(|ui| {
            if let Some((name, colour)) = &self.speaker {
                colour.inspect(|&colour| widgets::swatch(ui, colour));
                ui.colored_label(theme::GOLD, name);
            }
            ui.add(Label::new(RichText::new(&self.text).color(self.colour)).wrap());
        });
    }
}
