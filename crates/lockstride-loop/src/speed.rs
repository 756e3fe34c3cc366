//! How fast game time passes against real time.

/// Game time per real time, in parts per million: fine enough to correct a clock's drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Speed(u32);

impl Speed {
    /// A game second takes a real second.
    pub const NORMAL: Self = Self(1_000_000);

    /// A speed of `ppm` millionths of normal. Zero stops game time.
    pub const fn from_ppm(ppm: u32) -> Self {
        Self(ppm)
    }

    /// A speed of `percent` hundredths of normal, saturating at about 4,294 times normal.
    pub const fn from_percent(percent: u32) -> Self {
        Self(percent.saturating_mul(10_000))
    }

    /// This speed in millionths of normal.
    pub const fn ppm(self) -> u32 {
        self.0
    }
}

impl Default for Speed {
    fn default() -> Self {
        Self::NORMAL
    }
}
