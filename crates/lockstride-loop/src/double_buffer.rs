//! One double buffer for a whole world.

/// Two copies of a state: everyone reads the current one while the next is written.
///
/// ```
/// use lockstride_loop::DoubleBuffer;
///
/// let mut cells = DoubleBuffer::new([1, 0, 0]);
/// let (current, next) = cells.split_stale();
/// for (place, cell) in next.iter_mut().enumerate() {
///     *cell = current[(place + 2) % 3];
/// }
/// cells.swap();
/// assert_eq!((cells.previous(), cells.current()), (&[1, 0, 0], &[0, 1, 0]));
/// ```
#[derive(Clone, Debug, Default)]
pub struct DoubleBuffer<T> {
    buffers: [T; 2],
    second_is_current: bool,
    /// The back buffer holds the next state, or part of it, and no longer the previous one.
    writing: bool,
}

impl<T> DoubleBuffer<T> {
    /// Both buffers start as `initial`.
    pub fn new(initial: T) -> Self
    where
        T: Clone,
    {
        Self { buffers: [initial.clone(), initial], second_is_current: false, writing: false }
    }

    /// The newest finished state.
    pub fn current(&self) -> &T {
        &self.buffers[usize::from(self.second_is_current)]
    }

    /// The state before the last swap, to interpolate from. Once the next state is being written over
    /// it, this gives the current state instead.
    pub fn previous(&self) -> &T {
        if self.writing {
            self.current()
        } else {
            &self.buffers[usize::from(!self.second_is_current)]
        }
    }

    /// The current state to read and the back buffer to write, with nothing copied.
    ///
    /// The back buffer is stale: it holds the state *before* the current one. Overwrite all of it.
    pub fn split_stale(&mut self) -> (&T, &mut T) {
        self.writing = true;
        let [first, second] = &mut self.buffers;
        if self.second_is_current { (second, first) } else { (first, second) }
    }

    /// The current state to read and a copy of it to change, for a step that writes only part.
    ///
    /// The copy is made once between swaps, with [`Clone::clone_from`]. A derived `Clone` allocates
    /// anew there; write `clone_from` field by field to reuse the buffer's memory.
    pub fn split_copied(&mut self) -> (&T, &mut T)
    where
        T: Clone,
    {
        let begun = self.writing;
        let (current, next) = self.split_stale();
        if !begun {
            next.clone_from(current);
        }
        (current, next)
    }

    /// Makes the written state current, without moving either. If none was begun it does nothing, so
    /// a stale state never comes back.
    pub fn swap(&mut self) {
        self.second_is_current ^= core::mem::take(&mut self.writing);
    }

    /// Makes `state` both current and previous, as after loading a save, so nothing is drawn sliding.
    pub fn reset(&mut self, state: T)
    where
        T: Clone,
    {
        *self = Self::new(state);
    }
}
