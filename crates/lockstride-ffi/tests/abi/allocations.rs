//! What a steady frame allocates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use lockstride_ffi::*;

use crate::calls::{alone, get, ok, sized};
use crate::game::{Peer, options};
use crate::world::world_with;

thread_local! {
    static ALLOCATIONS: Cell<u64> = const { Cell::new(0) };
}

struct Counting;

// It passes every call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn frame(session: LsSession, world: LsWorld, now_us: u64) {
    ok!(ls_session_begin_frame(session, now_us));
    loop {
        let request = sized!(LsRequest, ls_session_next_request(session));
        match request.kind {
            LS_REQUEST_STEP => {
                ok!(ls_world_keep_positions(world));
                ok!(ls_world_step(world, &request.span));
            }
            LS_REQUEST_SAVE => {
                let LsBytes { data, len } = get!(ls_world_save(world));
                ok!(ls_session_write(session, data, len));
            }
            _ => break,
        }
    }
    let (info, mut drawn) =
        (sized!(LsSessionInfo, ls_session_info(session)), [LsFloat2::default(); 2]);
    sized!(LsStats, ls_session_stats(session));
    ok!(ls_world_reports(world, [LsUnitReport::default(); 2].as_mut_ptr(), 2, &mut 0));
    ok!(ls_world_blend_positions(world, info.alpha, drawn.as_mut_ptr(), 2, &mut 0));
}

#[test]
fn a_steady_solo_frame_with_a_world_allocates_nothing() {
    // Another test may turn on logging, which allocates on every thread.
    let _handles = alone();
    let (mut peer, (world, _)) =
        (Peer::open(options(), LS_OPEN_SOLO), world_with(&[(1, 1), (4, 4)]));
    peer.frame(0);
    let run = |frames: std::ops::Range<u64>| {
        frames.for_each(|number| frame(peer.session, world, number * 20_000));
        ALLOCATIONS.get()
    };
    // From tick 130 to 250: a session's list of recent hashes doubles until it has its full length.
    let (before, after) = (run(1..326), run(326..626));
    assert!(before > 0 && peer.info().tick == 250);
    assert_eq!(after - before, 0);
}
