//! What all the state machines share: a change of state is traced, with its cause.
//!
//! `docs/protocol.md` draws each machine. To watch them, let a `tracing` subscriber show
//! `lockstride_proto::state` at the debug level.

/// The enum of one machine's states.
pub(crate) trait State: Sized {
    /// The machine's name, as the manual has it.
    const MACHINE: &str;

    /// This state's name, as the manual has it.
    fn name(&self) -> &'static str;

    /// Changes to `next`, and gives back the state that it leaves.
    fn enter(&mut self, next: Self, cause: &'static str) -> Self {
        if self.name() != next.name() {
            Self::trace(self.name(), next.name(), cause);
        }
        std::mem::replace(self, next)
    }

    fn trace(from: &str, to: &str, cause: &str) {
        tracing::debug!(machine = Self::MACHINE, from, to, cause);
    }
}
