//! What the session's state machines share: every change of state is traced.
//!
//! `docs/architecture.md` draws them under the same names. To watch them, let a `tracing`
//! subscriber show `lockstride_session::machine` at the trace level.

/// The enum of one machine's states. Implement it with [`machine!`].
pub(crate) trait StateMachine: Sized {
    const TITLE: &str;

    fn name(&self) -> &'static str;

    /// Changes to `next`, and gives back the state that it leaves.
    fn enter(&mut self, next: Self) -> Self {
        Self::trace(self.name(), next.name());
        std::mem::replace(self, next)
    }

    /// Changes to a state that is made of the present one's data.
    fn change<T>(&mut self, change: impl FnOnce(Self) -> (Self, T)) -> T
    where
        Self: Default,
    {
        let from = self.name();
        let (next, result) = change(std::mem::take(self));
        Self::trace(from, next.name());
        *self = next;
        result
    }

    fn trace(from: &str, to: &str) {
        if from != to {
            tracing::trace!(machine = Self::TITLE, from, to);
        }
    }
}

/// Gives an enum its title, and names its states as its variants.
macro_rules! machine {
    ($title:literal, $states:ty: $($variant:ident),+) => {
        impl $crate::machine::StateMachine for $states {
            const TITLE: &str = $title;

            fn name(&self) -> &'static str {
                match self {
                    $(Self::$variant { .. } => stringify!($variant)),+
                }
            }
        }
    };
}

pub(crate) use machine;
