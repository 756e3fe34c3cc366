//! Bounds on what players type or choose, checked by the sender, the relay and the receiver.

/// The longest name of a player, room or game, and the longest password.
pub const MAX_NAME_BYTES: usize = 64;
/// The largest settings of one seat.
pub const MAX_SETTINGS_BYTES: usize = 256;
/// The longest chat line or opaque message.
pub const MAX_MESSAGE_BYTES: usize = 1024;

/// A value that the protocol can't carry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct InvalidValue(String);

impl InvalidValue {
    /// Says what is wrong.
    #[doc(hidden)]
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// Refuses with this reason, unless the condition holds.
pub fn ensure(holds: bool, reason: impl FnOnce() -> String) -> Result<(), InvalidValue> {
    if holds { Ok(()) } else { Err(InvalidValue(reason())) }
}

pub(crate) fn check_size(what: &str, bytes: &[u8], limit: usize) -> Result<(), InvalidValue> {
    ensure(bytes.len() <= limit, || {
        format!("{what} takes {} bytes, and the limit is {limit}", bytes.len())
    })
}

pub(crate) fn check_player(name: &str, settings: &[u8]) -> Result<(), InvalidValue> {
    check_text("the player's name", name, MAX_NAME_BYTES)?;
    check_size("the seat's settings", settings, MAX_SETTINGS_BYTES)
}

/// Text that passes can be shown in a terminal or a log without steering it.
pub fn check_text(what: &str, text: &str, limit: usize) -> Result<(), InvalidValue> {
    check_size(what, text.as_bytes(), limit)?;
    match text.chars().find(|&letter| steers_display(letter)) {
        Some(letter) => Err(InvalidValue(format!(
            "{what} holds the control character U+{:04X}",
            u32::from(letter)
        ))),
        None => Ok(()),
    }
}

/// Control characters, line separators, and the overrides of writing direction.
fn steers_display(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
