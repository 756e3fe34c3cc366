//! Referees, and a relay's signature on a finished match.

use std::ffi::c_char;

use lockstride::Signature;

use super::{LsSession, Session};
use crate::error::{Failure, LS_ERROR_FILE, LsResult};
use crate::file::File;
use crate::handles::{ask, call};
use crate::memory::{Loans, optional_text, text, write_sized};
use crate::types::from_seats;
use crate::{LsBool, LsFile, LsSeats};

/// A relay's signature on a finished match. Its texts are lent.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsSignature {
    /// Set this to the struct's size.
    pub size: u32,
    /// Whether the final hash and the outcome are a referee's. The relay itself runs no ticks.
    pub is_refereed: LsBool,
    /// Otherwise, the seats whose word they are.
    pub witnesses: LsSeats,
    /// The signature, as 128 hexadecimal digits; empty if there is none.
    pub text: *const c_char,
    /// The key of the relay that has made it, as 64.
    pub relay_key: *const c_char,
}

/// Whether the session's room has a referee, whose state outranks the players'. It may be away.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_has_referee(
    session: LsSession,
    has_referee: *mut LsBool,
) -> LsResult {
    ask(session, has_referee, |session: &mut Session| Ok(session.played.has_referee().into()))
}

/// The relay's signature on the match, once that is finished and agreed or disputed. The recording has
/// it too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_signature(
    session: LsSession,
    signature: *mut LsSignature,
) -> LsResult {
    call(session, |Session { played, loans, .. }: &mut Session| {
        write_sized("the LsSignature", signature, || Ok(lend(played.signature(), loans)))
    })
}

/// Checks that the relay with this key has signed this very match: its game, setup, seed, players and
/// commands, and its last hash and outcome. `room` is the name of the room that it must have been played
/// in, or null for any. If not, the result is `LS_ERROR_FILE`, and its message says what is wrong.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_file_check_signature(
    file: LsFile,
    relay_key: *const c_char,
    room: *const c_char,
    signature: *mut LsSignature,
) -> LsResult {
    call(file, |File { replay, loans, .. }: &mut File| {
        write_sized("the LsSignature", signature, || {
            let key = text("the relay's key", relay_key)?.parse().map_err(Failure::argument)?;
            let signed =
                replay.check_signature(key).map_err(|it| Failure::new(LS_ERROR_FILE, it))?;
            if optional_text("the room's name", room)?.is_some_and(|it| !signed.is_of_room(it)) {
                return Err(Failure::new(LS_ERROR_FILE, "the match was played in another room"));
            }
            Ok(lend(Some(signed), loans))
        })
    })
}

fn lend(signature: Option<Signature>, loans: &mut Loans) -> LsSignature {
    LsSignature {
        size: 0,
        is_refereed: signature.is_some_and(|it| it.is_refereed()).into(),
        witnesses: from_seats(signature.map(|it| it.witnesses()).unwrap_or_default()),
        text: loans.text(&signature.map(|it| it.to_string()).unwrap_or_default()),
        relay_key: loans.text(&signature.map(|it| it.relay().to_string()).unwrap_or_default()),
    }
}
