//! Invites that nobody can guess.

use std::ffi::c_char;

use lockstride::net::RelayUrl;

use crate::error::{Failure, LsResult, guard};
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
    guard(|| {
        let relay: RelayUrl = text("the URL", relay_url)?.parse().map_err(Failure::argument)?;
        let made = format!("{}\0", relay.with_secret_room());
        fill((invite.cast::<u8>(), capacity, count), made.bytes())
    })
}
