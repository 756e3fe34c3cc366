//! A match's screens without a display, for tests: what they say, and clicks on their buttons.

use eframe::egui::{Context, Event, PointerButton, Pos2, RawInput, Rect, Shape};

use super::Play;
use crate::go::Go;
use crate::home::Home;
use crate::{buttons, theme};

#[derive(Default)]
pub(super) struct Screen {
    context: Context,
    seconds: f64,
    /// Of the last frame.
    texts: Vec<String>,
}

impl Screen {
    pub(super) fn shows(&mut self, play: &mut Play, home: &mut Home, text: &str) -> bool {
        self.settle(play, home);
        self.texts.iter().any(|it| it.contains(text))
    }

    #[track_caller]
    pub(super) fn press(&mut self, play: &mut Play, home: &mut Home, name: &str) -> Option<Go> {
        self.settle(play, home);
        let Some(place) = buttons::places(&self.context).remove(name) else {
            panic!("there is no button {name:?} among {:?}", self.texts);
        };
        let (pos, button, modifiers) = (place.center(), PointerButton::Primary, Default::default());
        self.frame(play, home, vec![Event::PointerMoved(pos)]);
        let click =
            [true, false].map(|pressed| Event::PointerButton { pos, button, pressed, modifiers });
        self.frame(play, home, click.into())
    }

    /// A new dialogue takes a few frames to find its size.
    fn settle(&mut self, play: &mut Play, home: &mut Home) {
        (0..3).for_each(|_| assert!(self.frame(play, home, Vec::new()).is_none()));
    }

    fn frame(&mut self, play: &mut Play, home: &mut Home, events: Vec<Event>) -> Option<Go> {
        self.seconds += 0.5;
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, theme::WINDOW));
        let input =
            RawInput { screen_rect, time: Some(self.seconds), events, ..RawInput::default() };
        let mut go = None;
        let mut output = self.context.run_ui(input, |ui| {
            buttons::forget_all(ui.ctx());
            go = play.show(ui, home).or(go.take());
        });
        output.textures_delta.clear();
        let texts = output.shapes.iter().filter_map(|it| match &it.shape {
            Shape::Text(text) => Some(text.galley.text().to_owned()),
            _ => None,
        });
        self.texts = texts.collect();
        go
    }
}
