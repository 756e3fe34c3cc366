//! The colours, type and sizes of everything around the battlefield.

use eframe::egui::style::{HandleShape, WidgetVisuals};
use eframe::egui::{
    Color32, Context, CursorIcon, FontId, Frame, Shadow, Stroke, TextStyle, Theme, Vec2, vec2,
};

pub(crate) const INK: Color32 = Color32::from_rgb(13, 17, 22);
pub(crate) const SLATE: Color32 = Color32::from_rgb(22, 28, 35);
pub(crate) const RAISED: Color32 = Color32::from_rgb(38, 47, 57);
pub(crate) const LINE: Color32 = Color32::from_rgb(58, 69, 81);
pub(crate) const TEXT: Color32 = Color32::from_rgb(240, 234, 220);
pub(crate) const MUTED: Color32 = Color32::from_rgb(164, 173, 182);
pub(crate) const GOLD: Color32 = Color32::from_rgb(235, 190, 98);
pub(crate) const BRONZE: Color32 = Color32::from_rgb(122, 88, 30);
pub(crate) const GOOD: Color32 = Color32::from_rgb(122, 208, 190);
pub(crate) const SKY: Color32 = Color32::from_rgb(134, 178, 240);
pub(crate) const BAD: Color32 = Color32::from_rgb(255, 146, 120);

/// The size that the screens are laid out for.
pub(crate) const WINDOW: Vec2 = vec2(1280.0, 720.0);

pub(crate) fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.style_mut_of(Theme::Dark, |style| {
        style.text_styles.extend([
            (TextStyle::Heading, FontId::proportional(26.0)),
            (TextStyle::Body, FontId::proportional(15.0)),
            (TextStyle::Button, FontId::proportional(15.0)),
            (TextStyle::Small, FontId::proportional(12.0)),
            (TextStyle::Monospace, FontId::monospace(13.0)),
        ]);
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(8.0, 8.0);
        style.spacing.button_padding = vec2(12.0, 5.0);
        style.spacing.interact_size.y = 28.0;
        style.spacing.slider_rail_height = 5.0;

        let visuals = &mut style.visuals;
        let look = |fill, edge| WidgetVisuals {
            bg_fill: fill,
            weak_bg_fill: fill,
            bg_stroke: Stroke::new(1.0, edge),
            corner_radius: 4.into(),
            fg_stroke: Stroke::new(1.0, TEXT),
            expansion: 0.0,
        };
        visuals.widgets.noninteractive = look(SLATE, LINE);
        visuals.widgets.inactive = look(RAISED, LINE);
        visuals.widgets.hovered = look(LINE, GOLD);
        visuals.widgets.active = look(BRONZE, GOLD);
        visuals.widgets.open = look(LINE, GOLD);
        (visuals.selection.bg_fill, visuals.selection.stroke) = (BRONZE, Stroke::new(1.0, TEXT));
        (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (SLATE, SLATE, INK);
        (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, LINE), Some(MUTED));
        (visuals.slider_trailing_fill, visuals.handle_shape) = (true, HandleShape::Circle);
        visuals.text_cursor.stroke.color = GOLD;
        visuals.interact_cursor = Some(CursorIcon::PointingHand);
    });
}

/// Shrinks the screens to fit a small window, and lets them grow a little in a large one.
pub(crate) fn fit(context: &Context) {
    let size = context.content_rect().size() * context.zoom_factor();
    let eighths = ((size / WINDOW).min_elem() * 8.0 + 0.5).floor();
    context.set_zoom_factor((eighths / 8.0).clamp(0.5, 1.25));
}

/// For a page or a dialogue.
pub(crate) fn card() -> Frame {
    let shadow =
        Shadow { offset: [0, 8], blur: 32, spread: 0, color: Color32::from_black_alpha(140) };
    Frame::new().fill(SLATE).stroke((1.0, LINE)).corner_radius(8).inner_margin(24).shadow(shadow)
}

/// For what lies over the battlefield.
pub(crate) fn glass() -> Frame {
    Frame::new().fill(INK.gamma_multiply(0.88)).corner_radius(6).inner_margin(6)
}

/// For a sunken part of a card.
pub(crate) fn well() -> Frame {
    Frame::new().fill(INK).corner_radius(4).inner_margin(10)
}
