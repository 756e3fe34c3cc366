//! When the window predicts.

use archers_rules::Reins;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Predicting {
    Never,
    /// An order to an army hardly gains by it, and a large battle pays for it.
    #[default]
    WhileRiding,
    Always,
}

impl Predicting {
    pub(crate) fn is_on(self, reins: Reins) -> bool {
        self == Self::Always || self == Self::WhileRiding && reins.calls
    }
}
