//! Pixels in memory.

/// Red, green, blue and alpha, row by row from the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    /// Its width and height.
    pub size: [usize; 2],
    /// Its pixels.
    pub pixels: Vec<[u8; 4]>,
}

impl Image {
    pub(crate) fn clear(size: [usize; 2]) -> Self {
        Self { size, pixels: vec![[0; 4]; size[0] * size[1]] }
    }

    pub(crate) fn from_fn(
        size: [usize; 2],
        mut pixel: impl FnMut(usize, usize) -> [u8; 4],
    ) -> Self {
        let mut pixels = Vec::with_capacity(size[0] * size[1]);
        for y in 0..size[1] {
            pixels.extend((0..size[0]).map(|x| pixel(x, y)));
        }
        Self { size, pixels }
    }

    /// The pixel in column `x` and row `y`.
    pub fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.size[0] + x]
    }

    pub(crate) fn at_mut(&mut self, x: usize, y: usize) -> &mut [u8; 4] {
        &mut self.pixels[y * self.size[0] + x]
    }
}

/// From 0 to 1, to a byte.
pub(crate) fn byte(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}

#[inline]
pub(crate) fn mix(from: [f32; 3], to: [f32; 3], share: f32) -> [f32; 3] {
    let one = |axis: usize| from[axis] + (to[axis] - from[axis]) * share;
    [one(0), one(1), one(2)]
}

/// 0 up to `low`, 1 from `high` on, and smooth between them.
pub(crate) fn ramp(low: f32, high: f32, value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}

#[inline]
pub(crate) fn with_alpha([red, green, blue]: [u8; 3], alpha: u8) -> [u8; 4] {
    [red, green, blue, alpha]
}
