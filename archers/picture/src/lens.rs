//! From the map to the screen and back.

/// Looks at the map from above and from the south, with no perspective.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// The point of the map in the middle of the view.
    pub centre: [f32; 2],
    /// The width of a cell on the screen.
    pub zoom: f32,
    /// The width and height of the view.
    pub size: [f32; 2],
}

impl Lens {
    /// A cell's height on the screen, as a share of its width.
    pub const TILT: f32 = 0.8;

    /// Where a point of the map is, from the view's top left.
    #[inline]
    pub fn to_screen(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        [
            (x - self.centre[0]) * self.zoom + self.size[0] / 2.0,
            (y - self.centre[1]) * (self.zoom * Self::TILT) + self.size[1] / 2.0,
        ]
    }

    /// The point of the map that is so far from the view's top left.
    pub fn to_map(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        [
            (x - self.size[0] / 2.0) / self.zoom + self.centre[0],
            (y - self.size[1] / 2.0) / (self.zoom * Self::TILT) + self.centre[1],
        ]
    }

    /// The same view, in units of which `factor` make one of these.
    #[must_use]
    pub fn scaled(self, factor: f32) -> Self {
        Self { zoom: self.zoom * factor, size: self.size.map(|it| it * factor), ..self }
    }

    /// The top left and the bottom right of what is in view or within `margin` cells of it.
    pub(crate) fn bounds(&self, margin: f32) -> Bounds {
        Bounds {
            least: self.to_map([0.0; 2]).map(|it| it - margin),
            most: self.to_map(self.size).map(|it| it + margin),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) least: [f32; 2],
    pub(crate) most: [f32; 2],
}

impl Bounds {
    #[inline]
    pub(crate) fn contains(&self, [x, y]: [f32; 2]) -> bool {
        (x >= self.least[0]) & (x <= self.most[0]) & (y >= self.least[1]) & (y <= self.most[1])
    }
}
