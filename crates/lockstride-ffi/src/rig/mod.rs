//! For tests: whole matches on a simulated network, on virtual time.

mod faults;
mod relays;
mod state;
mod tickets;

use std::ffi::c_char;
use std::time::Duration;

use lockstride::net::RelayLimits;
use lockstride::testing::{Invitation, Pace, Testbed};

use crate::error::{Failure, LS_ERROR_FULL, LS_OK, LsResult};
use crate::handles::{ask, call, create, exists, with};
use crate::memory::{fill, optional_text, write_sized};
use crate::options::{Options, Way};
use crate::session::{Session, micros};
use crate::{LS_OPEN_HOST, LsHandle, LsOpen, LsOptions, LsSession};
use state::{Rig, act, read_link, to_time};

pub use faults::*;
pub use relays::*;

const MAX_PEERS: usize = 1024;

/// A relay and any number of peers on a simulated network. A ten-minute match with faults runs as fast as
/// its ticks do, and the same seed and calls give the same match.
///
/// The rig begins its sessions' frames, and the game takes their requests as ever. After each frame it
/// checks the engine's own invariants, and a broken one is `LS_ERROR_PANIC`.
pub type LsRig = LsHandle;

/// A frame that a rig has begun. Take its session's requests until there is none.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsRigFrame {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// Whose it is.
    pub peer: u32,
    /// That peer's session; 0 if there is no frame.
    pub session: LsSession,
}

/// Makes a rig with a running relay and no peers. Its relays have the `LS_OPTION_RELAY_*` of `limits`, which
/// may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_create(seed: u64, limits: LsOptions, rig: *mut LsRig) -> LsResult {
    create(rig, || {
        let limits = match limits {
            0 => RelayLimits::default(),
            _ => with(limits, |options: &mut Options| options.plan())?.relay_limits,
        };
        Ok(Rig::new(Testbed::new(seed, limits)))
    })
}

/// Adds a peer's machine, and gives its number. Peers count from 0, and a rig has up to 1,024.
///
/// A link is text such as "rtt=100,jitter=10,loss=2", with any of the keys `rtt` and `jitter` (ms), `loss`,
/// `reorder` and `duplicate` (percent), `burst` (packets), `kbps` and `datagram` (bytes). Null is a perfect one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_add(rig: LsRig, link: *const c_char, peer: *mut u32) -> LsResult {
    ask(rig, peer, |rig: &mut Rig| {
        if rig.sessions.len() == MAX_PEERS {
            return Err(Failure::new(
                LS_ERROR_FULL,
                format!("a rig has at most {MAX_PEERS} peers"),
            ));
        }
        let peer = rig.testbed.add_peer(read_link(link)?);
        rig.sessions.push(0);
        Ok(peer as u32)
    })
}

/// Opens a session on a peer's machine, after killing the one that it has. The session is the caller's to
/// destroy. It keeps its journals in that machine's memory and writes no reports, unless it is given folders.
///
/// A null `room` is the rig's own. Prefer `LS_OPEN_JOIN_OR_CREATE`, as a join can overtake a create that is on
/// a slower link. With `LS_OPEN_HOST` the peer carries the match in place of the rig's relay: those that come
/// after it are led to whoever hosts by then, and take part in host migration. To come back after a kill,
/// set `LS_TEXT_SEAT_TOKEN`, and join or host.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_open(
    rig: LsRig,
    peer: u32,
    options: LsOptions,
    how: LsOpen,
    room: *const c_char,
    session: *mut LsSession,
) -> LsResult {
    let mut opened = LS_OK;
    let result = act(rig, |rig| {
        let (peer, room) = (rig.peer(peer)?, optional_text("the room", room)?);
        rig.kill(peer);
        let invitation =
            |&session| with(session, |it: &mut Session| Ok(Invitation::of(&it.played)));
        let players: Vec<_> = rig.sessions.iter().filter_map(|it| invitation(it).ok()?).collect();
        opened = create(session, || {
            with(options, |options: &mut Options| {
                let mut plan = options.defaults();
                rig.testbed.boot(peer, how == LS_OPEN_HOST, &mut plan);
                let way = match how {
                    LS_OPEN_HOST => Way::Host(Box::new(rig.testbed.listen(peer))),
                    _ => Way::Guest(rig.testbed.route_of(peer, room, &players)),
                };
                options.open(options.apply_to(plan)?, how, "", way).map(Session::new)
            })
        });
        if opened == LS_OK {
            rig.sessions[peer] = crate::memory::input("the session", session)?;
        }
        Ok(())
    });
    if result == LS_OK { opened } else { result }
}

/// Runs the network up to the next frame of any session, and begins that. There is none if the rig's time
/// reaches `until_us` first. No time that a rig is given may be over ten years.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_next_frame(
    rig: LsRig,
    until_us: u64,
    frame: *mut LsRigFrame,
) -> LsResult {
    act(rig, |rig| {
        write_sized("the LsRigFrame", frame, || {
            let is_running = |peer: usize| exists(rig.sessions[peer]);
            let peer = rig.testbed.next_frame(to_time(until_us)?, is_running);
            LsRigFrame::begin(rig, peer, Pace::Virtual)
        })
    })
}

/// Follows a game's own frames, to let people feel a bad link. In each, call it with the time since any fixed
/// origin until it gives no frame: it gives one for each peer that is neither killed nor frozen.
///
/// Ticks count at their real cost here, so the match no longer follows from the seed alone. Of a gap between
/// two of the game's frames, one second counts at most.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_update(
    rig: LsRig,
    now_us: u64,
    frame: *mut LsRigFrame,
) -> LsResult {
    act(rig, |rig| {
        write_sized("the LsRigFrame", frame, || {
            let follow = || rig.testbed.follow(Duration::from_micros(now_us)).into_iter();
            let peer = rig.due.get_or_insert_with(follow).find(|&it| exists(rig.sessions[it]));
            if peer.is_none() {
                rig.due = None;
            }
            LsRigFrame::begin(rig, peer, Pace::Real)
        })
    })
}

/// Gives the virtual time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_now(rig: LsRig, now_us: *mut u64) -> LsResult {
    ask(rig, now_us, |rig: &mut Rig| Ok(micros(rig.testbed.now())))
}

/// Sets how many frames each session has in a second, from 1 to 1,000; 60 by default.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_set_frame_rate(rig: LsRig, frames: u32) -> LsResult {
    act(rig, |rig| {
        if !(1..=1000).contains(&frames) {
            let message = format!("the frame rate is {frames}, and must be from 1 to 1000");
            return Err(Failure::argument(message));
        }
        rig.testbed.set_frame_rate(frames);
        Ok(())
    })
}

/// Begins no more frames of a peer's session, and leaves it as it is.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_take(rig: LsRig, peer: u32) -> LsResult {
    act(rig, |rig| rig.peer(peer).map(|peer| rig.sessions[peer] = 0))
}

/// Keeps the real time of every tick of the peers that are added from now on.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_record_tick_times(rig: LsRig) -> LsResult {
    call(rig, |rig: &mut Rig| {
        rig.testbed.record_tick_times();
        Ok(())
    })
}

/// Gives those of a peer, in nanoseconds: each tick's step, snapshot and hash, with all that was predicted
/// since the tick before.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_tick_times(
    rig: LsRig,
    peer: u32,
    times_ns: *mut u64,
    capacity: usize,
    count: *mut usize,
) -> LsResult {
    call(rig, |rig: &mut Rig| {
        let times = rig.testbed.tick_times(rig.peer(peer)?);
        fill((times_ns, capacity, count), times.iter().map(|time| time.as_nanos() as u64))
    })
}

impl LsRigFrame {
    fn begin(rig: &mut Rig, peer: Option<usize>, pace: Pace) -> Result<Self, Failure> {
        let Some(peer) = peer else { return Ok(Self::default()) };
        Ok(Self { size: 0, peer: peer as u32, session: rig.begin_frame(peer, pace)? })
    }
}
