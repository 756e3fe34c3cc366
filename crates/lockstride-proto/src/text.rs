//! Bounds on what players type or choose, checked by the sender, the relay and the receiver.

use std::collections::BTreeSet;

/// The longest name of a player, room or game, and the longest password.
pub const MAX_NAME_BYTES: usize = 64;
/// The longest identity of a player.
pub const MAX_IDENTITY_BYTES: usize = 128;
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

pub(crate) fn check_identity(identity: &str) -> Result<(), InvalidValue> {
    check_text("the player's identity", identity, MAX_IDENTITY_BYTES)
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

/// The name, or if it reads like one of the others, the name with the lowest free number after it.
/// An empty name stays empty, as a game shows a seat's number for that.
pub(crate) fn distinct_name<'a>(name: &str, others: impl Iterator<Item = &'a str>) -> String {
    if name.is_empty() {
        return String::new();
    }
    let taken: BTreeSet<String> = others.filter(|other| !other.is_empty()).map(as_read).collect();
    let mut distinct = name.to_owned();
    let mut number = 1;
    while taken.contains(&as_read(&distinct)) {
        number += 1;
        let ending = format!(" ({number})");
        let stem = &name[..name.floor_char_boundary(MAX_NAME_BYTES - ending.len())];
        distinct = format!("{}{ending}", stem.trim_end());
    }
    distinct
}

/// A name without what a reader overlooks: case, spaces and characters that don't show.
fn as_read(name: &str) -> String {
    let is_invisible = |letter| matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}');
    let shown = name.chars().filter(|&letter| !letter.is_whitespace() && !is_invisible(letter));
    shown.flat_map(char::to_lowercase).collect()
}

pub(crate) fn from_hex<const N: usize>(digits: &str) -> Option<[u8; N]> {
    if digits.len() != 2 * N {
        return None;
    }
    let digit = |at: usize| char::from(digits.as_bytes()[at]).to_digit(16);
    let mut bytes = [0; N];
    for (i, byte) in bytes.iter_mut().enumerate() {
        *byte = (digit(2 * i)? * 16 + digit(2 * i + 1)?) as u8;
    }
    Some(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_reads_like_another_gets_a_number_and_stays_within_the_limit() {
        let among = |name: &str, others: &[&str]| distinct_name(name, others.iter().copied());
        assert_eq!(among("Robin", &["Ann"]), "Robin");
        assert_eq!(among("Robin", &["Robin", "Robin (2)"]), "Robin (3)");
        assert_eq!(among("robin ", &["Rob\u{200b}in"]), "robin (2)");
        assert_eq!(among("", &[""]), "");
        let longest = "é".repeat(MAX_NAME_BYTES / 2);
        assert_eq!(among(&longest, &[&longest]), format!("{} (2)", "é".repeat(30)));
    }
}
