//! A priority queue for keys that only rise, and by a bounded amount: a ring of buckets.

/// The items of one bucket come out newest first.
#[derive(Default)]
pub(super) struct BucketQueue {
    ring: Vec<Vec<u64>>,
    /// The ring has this many buckets, less one.
    mask: u32,
    /// A bucket spans 2 to the power of this.
    shift: u32,
    present: u32,
    len: usize,
}

impl BucketQueue {
    /// Empties it for keys from `first` on, none of which is over `rise` beyond the last one taken.
    pub(super) fn begin(&mut self, first: u32, shift: u32, rise: u32) {
        self.ring.iter_mut().take(self.mask as usize + 1).for_each(Vec::clear);
        let count = ((rise >> shift) + 2).next_power_of_two();
        self.ring.resize_with(self.ring.len().max(count as usize), Vec::new);
        (self.mask, self.shift, self.present, self.len) = (count - 1, shift, first >> shift, 0);
    }

    /// A key that is out of range counts as the nearest one in range.
    #[inline]
    pub(super) fn push(&mut self, key: u32, item: u64) {
        let ahead = (key >> self.shift).saturating_sub(self.present).min(self.mask);
        self.ring[(self.present.wrapping_add(ahead) & self.mask) as usize].push(item);
        self.len += 1;
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<u64> {
        self.len = self.len.checked_sub(1)?;
        loop {
            if let Some(item) = self.ring[(self.present & self.mask) as usize].pop() {
                return Some(item);
            }
            self.present = self.present.wrapping_add(1);
        }
    }
}
