//! Double-buffered fields in many objects, which all flip at once without being visited.

/// Counts the flips of the [`Buffered`] fields that are used with it. A world keeps one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Flipper {
    flips: u64,
}

/// A field whose writes show only after the next [`Flipper::flip`], so the order in which objects
/// update can't matter. A field that isn't written keeps its value.
///
/// Use a field with one flipper only.
///
/// ```
/// use lockstride_loop::{Buffered, Flipper};
///
/// let mut flipper = Flipper::new();
/// let (mut left, mut right) = (Buffered::new(1), Buffered::new(2));
///
/// left.set(&flipper, *right.get(&flipper));
/// right.set(&flipper, *left.get(&flipper));
/// flipper.flip();
/// assert_eq!((left.get(&flipper), right.get(&flipper)), (&2, &1));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Buffered<T> {
    older: T,
    newer: T,
    /// The count of flips from which `newer` is the current value.
    newer_from: u64,
}

impl Flipper {
    /// A flipper that has not flipped.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes every written value current, in constant time.
    pub fn flip(&mut self) {
        self.flips = self.flips.saturating_add(1);
    }
}

impl<T> Buffered<T> {
    /// A field whose current value is `value`.
    pub fn new(value: T) -> Self
    where
        T: Clone,
    {
        Self { older: value.clone(), newer: value, newer_from: 0 }
    }

    /// The value as of the last flip.
    pub fn get(&self, flipper: &Flipper) -> &T {
        if self.is_written(flipper) { &self.older } else { &self.newer }
    }

    /// Sets the value for after the next flip.
    pub fn set(&mut self, flipper: &Flipper, value: T) {
        self.begin_write(flipper);
        self.newer = value;
    }

    /// The value for after the next flip, to change in place. It starts as a copy of the current one.
    pub fn next_mut(&mut self, flipper: &Flipper) -> &mut T
    where
        T: Clone,
    {
        if !self.is_written(flipper) {
            self.begin_write(flipper);
            self.newer.clone_from(&self.older);
        }
        &mut self.newer
    }

    fn is_written(&self, flipper: &Flipper) -> bool {
        self.newer_from > flipper.flips
    }

    /// Does this field's share of the flips since it was last written.
    fn begin_write(&mut self, flipper: &Flipper) {
        if !self.is_written(flipper) {
            core::mem::swap(&mut self.older, &mut self.newer);
            self.newer_from = flipper.flips.saturating_add(1);
        }
    }
}
