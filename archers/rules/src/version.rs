//! The versions of the rules that this build can play.

/// Whose rules a tick follows. Only a replay runs on any but the newest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Version {
    /// Soldiers chase without end and through the fog. Bots build only walls, and form no ranks.
    First,
    #[default]
    Second,
}

impl Version {
    pub(crate) fn numbered(number: u32) -> Self {
        if number == 1 { Self::First } else { Self::Second }
    }
}
