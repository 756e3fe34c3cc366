//! What a file may hold. The reader refuses anything beyond it.

/// The most seats.
pub const MAX_SEATS: usize = 64;
/// The highest tick rate.
pub const MAX_TICK_RATE: u32 = 240;
/// The longest name of a game or a player.
pub const MAX_NAME_BYTES: usize = 64;
/// The longest identity of a player.
pub const MAX_IDENTITY_BYTES: usize = 128;
/// The largest settings of one seat.
pub const MAX_SETTINGS_BYTES: usize = 256;
/// The longest chat line or message of a game's own.
pub const MAX_MESSAGE_BYTES: usize = 1024;
/// The most commands in one tick.
pub const MAX_COMMANDS: usize = MAX_SEATS * 4096;
/// The largest setup, snapshot, run of ticks or outcome.
pub const MAX_RECORD_BYTES: u64 = 256 * 1024 * 1024;
/// The most differences that a report lists.
pub const MAX_DIFFERENCES: usize = 200;
/// A file keeps this many messages, and its writer drops later ones.
pub(crate) const MAX_MESSAGES: usize = 50_000;
/// No match comes near this many ticks, and sums below it can't overflow.
pub(crate) const MAX_TICKS: u64 = 1 << 48;

/// What reading checks of a record beyond its layout. The error says what is wrong with it.
pub(crate) trait Checked {
    fn check(&self) -> Result<(), String>;
}

pub(crate) fn check_rate(rate: u32) -> Result<(), String> {
    if !(1..=MAX_TICK_RATE).contains(&rate) {
        return Err(format!("the tick rate is {rate}"));
    }
    Ok(())
}

pub(crate) fn check_size(what: &str, bytes: &[u8], limit: usize) -> Result<(), String> {
    if bytes.len() > limit {
        return Err(format!("{what} takes {} bytes, and the limit is {limit}", bytes.len()));
    }
    Ok(())
}

/// Text that passes can be shown in a terminal or a log without steering it.
pub(crate) fn check_text(what: &str, text: &str, limit: usize) -> Result<(), String> {
    check_size(what, text.as_bytes(), limit)?;
    match text.chars().find(|&letter| !is_allowed_in_text(letter)) {
        Some(letter) => {
            Err(format!("{what} holds the control character U+{:04X}", u32::from(letter)))
        }
        None => Ok(()),
    }
}

/// All but control characters, line separators, and the overrides of writing direction.
pub fn is_allowed_in_text(letter: char) -> bool {
    !letter.is_control() && !matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
