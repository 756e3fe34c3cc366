//! The states that a match's requests name.

use lockstride_session::StateId;

pub(crate) struct States<G> {
    pub(crate) main: Option<G>,
    /// For running ticks again after a desync.
    pub(crate) spare: Option<G>,
    pub(crate) predicted: Vec<Option<G>>,
}

impl<G: Clone> States<G> {
    pub(crate) fn new() -> Self {
        Self { main: None, spare: None, predicted: Vec::new() }
    }

    pub(crate) fn get(&self, id: StateId) -> Option<&G> {
        match id {
            StateId::Main => self.main.as_ref(),
            StateId::Spare => self.spare.as_ref(),
            StateId::Predicted(slot) => self.predicted.get(usize::from(slot))?.as_ref(),
        }
    }

    pub(crate) fn place(&mut self, id: StateId) -> &mut Option<G> {
        match id {
            StateId::Main => &mut self.main,
            StateId::Spare => &mut self.spare,
            StateId::Predicted(slot) => {
                let slot = usize::from(slot);
                self.predicted.resize_with(self.predicted.len().max(slot + 1), || None);
                &mut self.predicted[slot]
            }
        }
    }

    /// Reuses the memory of the state that it replaces.
    pub(crate) fn copy(&mut self, from: StateId, to: StateId) {
        let mut copy = self.place(to).take();
        copy.clone_from(self.place(from));
        *self.place(to) = copy;
    }

    pub(crate) fn swap_with_main(&mut self, id: StateId) {
        let main = self.main.take();
        self.main = std::mem::replace(self.place(id), main);
    }
}
