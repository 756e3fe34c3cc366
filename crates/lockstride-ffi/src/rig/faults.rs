//! What can go wrong with a rig's peers and links.

use std::ffi::c_char;

use super::state::{act, read_link, to_time};
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::call;
use crate::memory::array;
use crate::session::Session;
use crate::{LsRig, LsSession};

const MAX_DRIFT_PPM: u32 = 500_000;

/// Ends a peer's session without a word, as SIGKILL would, and destroys it. Its journal stays, so take its
/// `ls_session_seat_token` first.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_kill(rig: LsRig, peer: u32) -> LsResult {
    act(rig, |rig| rig.peer(peer).map(|peer| rig.kill(peer)))
}

/// The same, as a power cut would: what its journal was writing is torn or lost, and its machine is silent.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_cut_power(rig: LsRig, peer: u32) -> LsResult {
    act(rig, |rig| {
        let peer = rig.peer(peer)?;
        rig.kill(peer);
        rig.testbed.cut_power(peer);
        Ok(())
    })
}

/// Kills it, and its journals are lost, so that it has to come back with its token alone.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_wipe(rig: LsRig, peer: u32) -> LsResult {
    act(rig, |rig| {
        let peer = rig.peer(peer)?;
        rig.kill(peer);
        rig.testbed.journals(peer).wipe();
        Ok(())
    })
}

/// Stops a peer's frames for this long, as SIGSTOP would.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_freeze(rig: LsRig, peer: u32, time_us: u64) -> LsResult {
    act(rig, |rig| {
        rig.testbed.freeze(rig.peer(peer)?, to_time(time_us)?);
        Ok(())
    })
}

/// Sets how much virtual time each of a peer's ticks takes, each time that it runs; none by default.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_set_tick_cost(rig: LsRig, peer: u32, cost_us: u64) -> LsResult {
    act(rig, |rig| {
        rig.testbed.set_tick_cost(rig.peer(peer)?, to_time(cost_us)?);
        Ok(())
    })
}

/// Makes a peer's clock run fast or slow, by up to 500,000 parts per million. Set it before it plays.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_set_clock_drift(rig: LsRig, peer: u32, ppm: i32) -> LsResult {
    act(rig, |rig| {
        if ppm.unsigned_abs() > MAX_DRIFT_PPM {
            let message = format!("the drift is {ppm} ppm, and the limit is {MAX_DRIFT_PPM}");
            return Err(Failure::argument(message));
        }
        rig.testbed.set_clock_drift(rig.peer(peer)?, ppm);
        Ok(())
    })
}

/// Changes a peer's link.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_set_link(rig: LsRig, peer: u32, link: *const c_char) -> LsResult {
    act(rig, |rig| {
        rig.testbed.set_link(rig.peer(peer)?, read_link(link)?);
        Ok(())
    })
}

/// Cuts these peers and relays off from all the others, until it is called again. With none, the network is
/// whole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_partition(
    rig: LsRig,
    peers: *const u32,
    peer_count: usize,
    relays: *const u32,
    relay_count: usize,
) -> LsResult {
    act(rig, |rig| {
        let peers = array("the peers", peers, peer_count)?.iter().map(|&it| rig.peer(it));
        let peers = peers.collect::<Fallible<Vec<_>>>()?;
        let relays = array("the relays", relays, relay_count)?.iter().map(|&it| rig.relay(it));
        let relays = relays.collect::<Fallible<Vec<_>>>()?;
        rig.testbed.partition(&peers, &relays);
        Ok(())
    })
}

/// To plant a desync, change the main state once it has been stepped or confirmed, and then call this within
/// the same request. The session throws away what it has predicted from the state as it was.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_discard_prediction(session: LsSession) -> LsResult {
    call(session, |session: &mut Session| {
        session.played.discard_prediction();
        Ok(())
    })
}
