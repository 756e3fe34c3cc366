//! Reads a fuzzer's input as choices, runs of bytes, and edits to valid samples.

/// An input. Past its end, it reads as zeros.
pub(crate) struct Script<'a>(pub(crate) &'a [u8]);

impl<'a> Script<'a> {
    pub(crate) fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// A length, then that many bytes.
    pub(crate) fn run(&mut self) -> &'a [u8] {
        let length = usize::from(self.byte()).min(self.0.len());
        self.0.split_off(..length).unwrap_or_default()
    }

    /// The rest of the input: as it is, or as edits to the sample.
    pub(crate) fn rest_or_edited(mut self, sample: &[u8]) -> Vec<u8> {
        if self.byte().is_multiple_of(2) { self.0.to_vec() } else { edited(sample, self.0) }
    }
}

/// Applies edits of four bytes each: a kind, a place and a value.
pub(crate) fn edited(sample: &[u8], edits: &[u8]) -> Vec<u8> {
    let mut bytes = sample.to_vec();
    for &[kind, low, high, value] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % (bytes.len() + 1);
        let (removed, inserted) = match kind % 8 {
            0 => (0, vec![value]),
            1 => (usize::from(value), Vec::new()),
            // A varint at the edge of a power of two.
            2 => (1, crate::wire::encode(&(u64::MAX >> (value % 64)))),
            3 => (1, crate::wire::encode(&(1u64 << (value % 64)))),
            4 => (1, vec![bytes.get(at).unwrap_or(&0).wrapping_add(value)]),
            _ => (1, vec![value]),
        };
        bytes.splice(at..(at + removed).min(bytes.len()), inserted);
    }
    bytes
}
