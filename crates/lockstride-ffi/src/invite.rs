//! Making invites, and taking them apart.

use std::ffi::c_char;

use lockstride::net::RelayUrl;

use crate::error::{Failure, Fallible, LsResult, guard};
use crate::memory::{fill, text};

/// Makes an invite to a room on a relay elsewhere, for `LS_OPEN_CREATE`, with a new random name. It
/// is text, and the count includes its NUL. It is at most 64 bytes longer than the URL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_invite_with_secret_room(
    relay_url: *const c_char,
    invite: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    guard(|| give(read_url(relay_url)?.with_secret_room(), (invite, capacity, count)))
}

/// The same for the room of this name, which may take up to three times its bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_invite_with_room(
    relay_url: *const c_char,
    room: *const c_char,
    invite: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    guard(|| {
        give(read_url(relay_url)?.with_room(text("the room", room)?), (invite, capacity, count))
    })
}

/// The relay's name or address.
pub const LS_INVITE_HOST: u32 = 1;
/// Its port, in decimal digits.
pub const LS_INVITE_PORT: u32 = 2;
/// The room's name; empty if it has none.
pub const LS_INVITE_ROOM: u32 = 3;

/// Gives one of `LS_INVITE_*` of an invite or a relay's URL, as text. If that is malformed, the error says how, in
/// words for the player who has typed it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_invite_part(
    invite: *const c_char,
    part: u32,
    value: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    guard(|| {
        let (url, buffer) = (read_url(invite)?, (value, capacity, count));
        match part {
            LS_INVITE_HOST => give(url.host(), buffer),
            LS_INVITE_PORT => give(url.port(), buffer),
            LS_INVITE_ROOM => give(url.room().unwrap_or_default(), buffer),
            _ => Err(Failure::unknown("LS_INVITE", part)),
        }
    })
}

unsafe fn read_url(url: *const c_char) -> Fallible<RelayUrl> {
    text("the URL", url)?.parse().map_err(Failure::argument)
}

unsafe fn give(
    value: impl std::fmt::Display,
    (first, capacity, count): (*mut c_char, usize, *mut usize),
) -> Fallible {
    fill((first.cast::<u8>(), capacity, count), format!("{value}\0").bytes())
}
