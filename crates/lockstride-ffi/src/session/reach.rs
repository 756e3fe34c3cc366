//! Who can reach a host.

use std::ffi::c_char;

use lockstride::net::Reach;

use super::Session;
use crate::LsSession;
use crate::error::LsResult;
use crate::handles::ask;

/// Who can reach a session's relay, as far as it knows: one of `LS_REACH_*`. A firewall may still be
/// in the way.
pub type LsReach = u32;
/// It doesn't host on the network.
pub const LS_REACH_NONE: LsReach = 0;
/// Players on this machine: it listens on loopback.
pub const LS_REACH_THIS_MACHINE: LsReach = 1;
/// Players on the local network. It hasn't asked the router for a port.
pub const LS_REACH_LOCAL_NETWORK: LsReach = 2;
/// It has asked the router for a port, and waits for the answer.
pub const LS_REACH_ASKING: LsReach = 3;
/// Players on the internet: the router has mapped a port, or the host has a public address or name.
pub const LS_REACH_INTERNET: LsReach = 4;
/// Players on the local network, as it got no port. It asks again every minute.
pub const LS_REACH_NO_PORT: LsReach = 5;

/// Lends `LsSessionInfo.reach` in words for a player, with what to do if it got no port. It is empty for
/// `LS_REACH_NONE`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_reach_text(
    session: LsSession,
    text: *mut *const c_char,
) -> LsResult {
    ask(session, text, |Session { played, loans, .. }: &mut Session| {
        Ok(loans.text(&played.reach().map(|reach| reach.to_string()).unwrap_or_default()))
    })
}

pub(super) fn from_reach(reach: Option<Reach>) -> LsReach {
    match reach {
        None => LS_REACH_NONE,
        Some(Reach::ThisMachine) => LS_REACH_THIS_MACHINE,
        Some(Reach::Asking) => LS_REACH_ASKING,
        Some(Reach::Internet) => LS_REACH_INTERNET,
        Some(Reach::NoPort(_)) => LS_REACH_NO_PORT,
        Some(_) => LS_REACH_LOCAL_NETWORK,
    }
}
