//! A small plot of one figure over time.

use eframe::egui::{Align2, Color32, FontId, Mesh, Rect, Sense, Ui, pos2, vec2};

use super::history::{SAMPLES, Series};
use crate::theme;

const HEIGHT: f32 = 46.0;

/// How a figure is shown.
pub(super) struct Plot {
    pub(super) title: &'static str,
    pub(super) meaning: &'static str,
    pub(super) colour: Color32,
    /// The plot reaches at least this high, so that noise doesn't look like trouble.
    pub(super) least_top: f32,
    pub(super) format: fn(f32) -> String,
}

impl Plot {
    pub(super) fn show(&self, ui: &mut Ui, series: &Series, width: f32) {
        let (rect, response) = ui.allocate_exact_size(vec2(width, HEIGHT), Sense::hover());
        let (painter, inside) = (ui.painter(), rect.shrink(6.0));
        painter.rect_filled(rect, 4, theme::INK);
        let peak =
            line(ui, inside.with_min_y(inside.top() + 16.0), series, self.least_top, self.colour);
        let value = series.last().map_or("–".into(), self.format);
        painter.text(
            inside.left_top(),
            Align2::LEFT_TOP,
            self.title,
            FontId::proportional(13.0),
            theme::MUTED,
        );
        painter.text(
            inside.right_top(),
            Align2::RIGHT_TOP,
            value,
            FontId::proportional(13.0),
            theme::TEXT,
        );
        response.on_hover_text(format!(
            "{}\nAt most {} in this plot.",
            self.meaning,
            (self.format)(peak)
        ));
    }
}

/// Draws a series with its newest value at the right, and gives its peak.
pub(super) fn line(ui: &Ui, rect: Rect, series: &Series, least_top: f32, colour: Color32) -> f32 {
    let peak = series.0.iter().copied().fold(0.0, f32::max);
    let (top, step) = (peak.max(least_top), rect.width() / (SAMPLES - 1) as f32);
    let place = |(age, value): (usize, &f32)| {
        pos2(rect.right() - age as f32 * step, rect.bottom() - value / top * rect.height())
    };
    let points: Vec<_> = series.0.iter().rev().enumerate().map(place).collect();
    let mut fill = Mesh::default();
    for &point in &points {
        fill.colored_vertex(point, colour.gamma_multiply(0.3));
        fill.colored_vertex(pos2(point.x, rect.bottom()), colour.gamma_multiply(0.06));
    }
    (2..2 * points.len() as u32).for_each(|at| fill.add_triangle(at - 2, at - 1, at));
    ui.painter().hline(rect.x_range(), rect.bottom(), (1.0, theme::RAISED));
    ui.painter().add(fill);
    ui.painter().line(points, (1.2, colour));
    peak
}
