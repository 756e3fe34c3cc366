//! The few controls that the screens are made of.

use archers_rules::Colour;
use archers_view::tint;
use eframe::egui::{
    Align, Align2, Area, Button, Id, Key, Layout, Margin, Modal, Rect, Response, RichText, Sense,
    TextEdit, Ui, Vec2, vec2,
};

use crate::{buttons, platform, theme};

const LABEL_WIDTH: f32 = 76.0;

/// Adds a button, and tells the probe where it is.
pub(crate) fn named(ui: &mut Ui, name: &str, button: Button) -> Response {
    let response = ui.add(button);
    buttons::note(ui, name, response.rect);
    response
}

pub(crate) fn button(ui: &mut Ui, text: &str) -> Response {
    named(ui, text, Button::new(text))
}

/// The button that a page is there for.
pub(crate) fn main_button(ui: &mut Ui, text: &str) -> Response {
    named(
        ui,
        text,
        Button::new(text).selected(true).stroke((1.0, theme::GOLD)).min_size(vec2(120.0, 0.0)),
    )
}

/// A row of buttons of which one is on. It says whether another has been chosen.
pub(crate) fn choice<T: PartialEq + Clone>(
    ui: &mut Ui,
    value: &mut T,
    options: impl IntoIterator<Item = (T, impl AsRef<str>)>,
) -> bool {
    let before = value.clone();
    let gap = std::mem::replace(&mut ui.spacing_mut().item_spacing.x, 3.0);
    for (option, text) in options {
        if named(ui, text.as_ref(), Button::new(text.as_ref()).selected(option == before)).clicked()
        {
            *value = option;
        }
    }
    ui.spacing_mut().item_spacing.x = gap;
    *value != before
}

/// A line of a form.
pub(crate) fn row<T>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    let line = ui.horizontal(|ui| {
        let size = vec2(LABEL_WIDTH, ui.spacing().interact_size.y);
        ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
            ui.set_min_size(size);
            ui.weak(label);
        });
        add(ui)
    });
    line.inner
}

/// A line that is filled from its right end.
pub(crate) fn from_right<T>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> T) -> T {
    let size = vec2(ui.available_width(), ui.spacing().interact_size.y);
    ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), add).inner
}

/// A field for one line, which takes the rest of the width.
pub(crate) fn field(ui: &mut Ui, text: &mut String, hint: &str, most_letters: usize) -> Response {
    let edit = TextEdit::singleline(text).hint_text(hint.to_owned()).char_limit(most_letters);
    let response = ui.add(edit.margin(Margin::symmetric(8, 5)).desired_width(ui.available_width()));
    buttons::note(ui, hint, response.rect);
    response
}

/// Whether Enter has just been pressed in a field.
pub(crate) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

pub(crate) fn caption(ui: &mut Ui, text: &str) {
    ui.label(
        RichText::new(text.to_uppercase()).small().extra_letter_spacing(1.5).color(theme::GOLD),
    );
}

/// A caption with a gap above it.
pub(crate) fn section(ui: &mut Ui, title: &str) {
    ui.add_space(7.0);
    caption(ui, title);
}

pub(crate) fn note(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).size(13.0).weak());
}

pub(crate) fn swatch(ui: &mut Ui, colour: Colour) {
    let (rect, _) = ui.allocate_exact_size(Vec2::splat(12.0), Sense::hover());
    ui.painter().circle(rect.center(), 5.5, tint(colour), (1.0, theme::MUTED));
}

/// The colours to choose from. It gives the one that was clicked.
pub(crate) fn palette(ui: &mut Ui, chosen: Colour, taken: &[Colour]) -> Option<Colour> {
    let mut clicked = None;
    for colour in Colour::ALL {
        let is_free = colour == chosen || !taken.contains(&colour);
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(26.0), Sense::click());
        buttons::note(ui, colour.name(), rect);
        let radius = if is_free { 9.0 } else { 3.5 };
        ui.painter().circle(rect.center(), radius, tint(colour), (1.0, theme::LINE));
        if colour == chosen || is_free && response.hovered() {
            ui.painter().circle_stroke(rect.center(), 12.5, (1.5, theme::GOLD));
        }
        if response.on_hover_text(colour.name()).clicked() && is_free {
            clicked = Some(colour);
        }
    }
    clicked
}

/// Something that floats at an edge or the middle of `within`.
pub(crate) fn floating(name: &str, within: Rect, align: Align2) -> Area {
    Area::new(Id::unique(name)).pivot(align).fixed_pos(align.pos_in_rect(&within)).fade_in(false)
}

/// A card in the middle of `within`.
pub(crate) fn page<T>(
    ui: &Ui,
    name: &str,
    within: Rect,
    width: f32,
    add: impl FnOnce(&mut Ui) -> T,
) -> T {
    let card = floating(name, within, Align2::CENTER_CENTER).show(ui.ctx(), |ui| {
        theme::card().show(ui, |ui| {
            ui.set_width(width);
            add(ui)
        })
    });
    card.inner.inner
}

/// A card that dims all else, and takes all clicks.
pub(crate) fn dialogue<T>(ui: &Ui, name: &str, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let modal = Modal::new(Id::unique(name)).frame(theme::card());
    let shown = modal.backdrop_color(theme::INK.gamma_multiply(0.55)).show(ui.ctx(), |ui| {
        ui.set_width(width);
        add(ui)
    });
    shown.inner
}

/// Whether a key has been pressed, and not into a field. Nobody else then sees it.
pub(crate) fn hotkey(ui: &Ui, keys: &[Key]) -> bool {
    !ui.ctx().text_edit_focused()
        && ui.input_mut(|input| keys.iter().any(|&key| input.consume_key(Default::default(), key)))
}

pub(crate) fn name_field(ui: &mut Ui, name: &mut String) -> Response {
    ui.allocate_ui(vec2(264.0, ui.available_height()), |ui| field(ui, name, "Your name", 24)).inner
}

/// A button that copies `text`, and says for a moment that it has.
pub(crate) fn copy_button(ui: &mut Ui, label: &str, text: &str) {
    if !platform::can_copy() {
        return note(ui, "Copy the invite from the address bar.");
    }
    let (id, now) = (Id::unique(label), ui.input(|input| input.time));
    let is_fresh = ui.data(|data| data.get_temp::<f64>(id)).is_some_and(|at| now - at < 2.0);
    let button = Button::new(if is_fresh { "Copied" } else { label }).min_size(vec2(128.0, 0.0));
    if named(ui, label, button).clicked() {
        ui.ctx().copy_text(text.into());
        ui.data_mut(|data| data.insert_temp(id, now));
    }
}
