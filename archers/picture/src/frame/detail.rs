//! What is drawn at which zoom, and how far beyond the view.

/// From so many pixels a cell, soldiers are figures and not dots,
pub(super) const FIGURES_FROM: f32 = 4.0;
/// and trees and ruins are more than the ground's colour.
pub(super) const PROPS_FROM: f32 = 1.8;
/// No sprite reaches further from its foot, in cells.
pub(super) const REACH: f32 = 8.0;
