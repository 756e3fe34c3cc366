//! Bad handles, bad pointers, bad arguments and calls out of order.

use std::ptr::{null, null_mut};

use lockstride_ffi::*;

use crate::calls::{get, list, ok, refused, share, sized, text};
use crate::game::{Peer, options};
use crate::world::{SPAN, world_with};

#[test]
fn a_handle_that_is_null_destroyed_made_up_or_of_another_kind_is_refused() {
    let _handles = share();
    let (world, _) = world_with(&[]);
    refused!(ls_world_step(0, &SPAN), LS_ERROR_HANDLE, "the LsWorld is null");
    refused!(ls_world_step(u64::MAX, &SPAN), LS_ERROR_HANDLE, "never made");
    refused!(ls_session_leave(world), LS_ERROR_HANDLE, "is an LsWorld, and must be an LsSession");
    refused!(ls_session_disconnect(world), LS_ERROR_HANDLE, "must be an LsSession");
    let (options, fog) = (options(), get!(ls_visibility_create(world, 0, 1, 0)));
    refused!(ls_options_set_file(options, options), LS_ERROR_HANDLE, "must be an LsFile");
    refused!(ls_visibility_update(fog, fog), LS_ERROR_HANDLE, "must be an LsWorld");
    ok!(ls_destroy(world));
    let (newer, _) = world_with(&[]);
    assert_ne!(newer, world);
    refused!(ls_world_step(world, &SPAN), LS_ERROR_HANDLE, "destroyed");
    refused!(ls_destroy(world), LS_ERROR_HANDLE, "destroyed");
    let mut copy = 7;
    refused!(ls_world_clone(world, &mut copy), LS_ERROR_HANDLE, "destroyed");
    assert_eq!(copy, 0);
}

#[test]
fn a_pointer_that_cannot_be_followed_is_refused_and_nothing_happens() {
    let _handles = share();
    let (world, units) = world_with(&[(1, 1), (2, 2)]);
    let bad = LS_ERROR_ARGUMENT;
    refused!(ls_options_create(null(), 1, &mut 0), bad, "the game's name is null");
    refused!(ls_options_create(c"\xff".as_ptr(), 1, &mut 0), bad, "is not UTF-8");
    refused!(ls_options_create(c"a".as_ptr(), 1, null_mut()), bad, "the handle is null");
    refused!(ls_world_step(world, null()), bad, "the span is null");
    refused!(ls_world_info(world, null_mut()), bad, "is null");
    refused!(ls_world_remove(world, null(), 1), bad, "is null");
    refused!(ls_world_remove(world, units.as_ptr().byte_add(1), 1), bad, "not aligned");
    refused!(ls_world_remove(world, units.as_ptr(), usize::MAX), bad, "longer than any array");
    refused!(ls_world_units(world, null_mut(), 2, &mut 0), bad, "the buffer is null");
    refused!(ls_rng_next(null_mut(), &mut 0), bad, "is null");
    ok!(ls_world_remove(world, null(), 0));
    assert_eq!(sized!(LsWorldInfo, ls_world_info(world)).unit_count, 2);

    let (mut buffer, mut count) = ([0, 77], 0);
    refused!(
        ls_world_units(world, buffer.as_mut_ptr(), 1, &mut count),
        LS_ERROR_TOO_SMALL,
        "2 results"
    );
    assert_eq!((buffer, count), ([units[0], 77], 2));
}

#[test]
fn a_struct_may_be_newer_than_the_library_but_must_say_its_size() {
    #[repr(C)]
    struct Newer<T>(T, u64);

    let _handles = share();
    let (world, _) = world_with(&[(1, 1)]);
    refused!(ls_world_info(world, &mut LsWorldInfo::default()), LS_ERROR_ARGUMENT, "sizeof");
    let size = size_of::<Newer<LsWorldInfo>>() as u32;
    let mut info = Newer(LsWorldInfo { size, ..Default::default() }, 5);
    ok!(ls_world_info(world, (&raw mut info).cast()));
    assert_eq!((info.0.size, info.0.unit_count, info.1), (size, 1, 0));

    let filter = LsFilter { size: size_of::<Newer<LsFilter>>() as u32, ..Default::default() };
    let nearest = |newer| {
        let filter = Newer(filter, newer);
        unsafe { ls_world_nearest(world, LsVec2::default(), 0, (&raw const filter).cast(), &mut 0) }
    };
    ok!(nearest(0));
    refused!(nearest(1), LS_ERROR_ARGUMENT, "fields that this library doesn't know");
}

#[test]
fn a_value_out_of_range_is_refused_by_name() {
    let _handles = share();
    let (options, (world, _), bad) = (options(), world_with(&[]), LS_ERROR_ARGUMENT);
    refused!(ls_options_set(options, LS_TEXT_NAME, 0), bad, "no LS_OPTION with the number 300");
    refused!(ls_options_set(options, LS_OPTION_SEATS, 258), bad, "seats can't be 258");
    refused!(ls_options_set(options, LS_OPTION_PACING, 2), bad, "pacing");
    refused!(ls_options_set_text(options, LS_TEXT_SEAT_TOKEN, c"x".as_ptr()), bad, "seat token");
    refused!(ls_options_add_seat(options, 64, c"".as_ptr(), null(), 0), bad, "seat 64");
    refused!(ls_session_open(options, 0, null(), &mut 0), bad, "LS_OPEN");
    refused!(ls_session_open(options, LS_OPEN_JOIN, c"ftp://".as_ptr(), &mut 0), bad, "");
    refused!(ls_session_open(options, LS_OPEN_HOST, null(), &mut 0), LS_ERROR_HOST, "address");
    refused!(ls_session_open(options, LS_OPEN_REPLAY, null(), &mut 0), bad, "no file");
    ok!(ls_options_set(options, LS_OPTION_TICK_RATE, 0));
    refused!(ls_session_open(options, LS_OPEN_SOLO, null(), &mut 0), bad, "the tick rate is 0");
    refused!(ls_world_step(world, &LsSpan::default()), bad, "no clock");
    refused!(ls_world_set_allied(world, 0, 64, 1), bad, "the team is 64");
    refused!(ls_map_create(u32::MAX, u32::MAX, [0].as_ptr(), &mut 0), bad, "4096");
    refused!(ls_rng_next(&mut LsRng::default(), &mut 0), bad, "all 0");
}

#[test]
fn a_call_out_of_order_is_refused_and_the_session_goes_on() {
    let _handles = share();
    let mut peer = Peer::open(options(), LS_OPEN_SOLO);
    let (session, early) = (peer.session, LS_ERROR_SEQUENCE);
    let mut request = LsRequest { size: size_of::<LsRequest>() as u32, ..Default::default() };
    refused!(ls_session_next_request(session, &mut request), early, "no frame has begun");
    refused!(ls_session_fail(session, c"".as_ptr()), early, "no request");
    peer.step(1);

    peer.control(LS_CONTROL_SINGLE_STEP, 0);
    ok!(ls_session_begin_frame(session, 0));
    ok!(ls_session_next_request(session, &mut request));
    assert_eq!((request.kind, request.tick, request.seat_count), (LS_REQUEST_STEP, 1, 1));
    assert_eq!(request.span, LsSpan { second: 0, tick_in_second: 1, rate: 20 });
    refused!(ls_session_begin_frame(session, 0), early, "has not ended");
    refused!(ls_session_send(session, 0, null(), 0, null_mut()), early, "has not ended");
    refused!(ls_session_write(session, null(), 0), early, "LS_REQUEST_SAVE");
    ok!(ls_session_next_request(session, &mut request));
    refused!(ls_session_finish(session, null(), 0), early, "LS_REQUEST_STEP");
    ok!(ls_session_next_request(session, &mut request));
    assert_eq!((request.kind, peer.info().tick), (LS_REQUEST_NONE, 2));

    let large = vec![1; 70_000];
    refused!(
        ls_session_send(session, 0, large.as_ptr(), large.len(), null_mut()),
        LS_ERROR_TOO_LARGE,
        "70000"
    );
    refused!(ls_session_send(session, 5, null(), 0, null_mut()), LS_ERROR_NO_SEAT, "seat 5");
    refused!(ls_session_chat(session, LS_EVERYONE, c"a\nb".as_ptr()), LS_ERROR_ARGUMENT, "control");
    ok!(ls_session_leave(session));
    refused!(ls_session_control(session, LS_CONTROL_PAUSE, 0), LS_ERROR_ENDED, "ended");
}

#[test]
fn a_tick_that_fails_is_named_and_recorded_and_not_saved() {
    let _handles = share();
    let (folder, options) = (tempfile::tempdir().unwrap(), options());
    let path = std::ffi::CString::new(folder.path().join("crash").to_str().unwrap()).unwrap();
    ok!(ls_options_set_text(options, LS_TEXT_RECORD, path.as_ptr()));
    let mut peer = Peer::open(options, LS_OPEN_SOLO);
    peer.step(1);
    peer.control(LS_CONTROL_SINGLE_STEP, 0);
    ok!(ls_session_begin_frame(peer.session, 0));
    let mut request = sized!(LsRequest, ls_session_next_request(peer.session));
    ok!(ls_session_fail(peer.session, c"out of dice".as_ptr()));
    refused!(
        ls_session_next_request(peer.session, &mut request),
        LS_ERROR_STATE,
        "tick 1: out of dice"
    );
    let file = get!(ls_file_read(path.as_ptr()));
    let info = sized!(LsFileInfo, ls_file_info(file));
    assert_eq!((info.last_tick, info.is_complete), (2, 0));
    refused!(ls_session_save(peer.session, null(), 0, &mut 0), LS_ERROR_STATE, "halfway");
}

/// A struct that grows must still take these sizes from programs that were built with them.
#[test]
#[cfg(target_pointer_width = "64")]
fn the_structs_keep_the_sizes_that_they_came_with() {
    macro_rules! sizes {
        ($($type:ident: $size:literal),*) => { $(assert_eq!(size_of::<$type>(), $size, stringify!($type));)* };
    }
    sizes! {
        LsChatLine: 32, LsDesync: 112, LsDifference: 32,
        LsNotice: 88,  LsStats: 144, LsTask: 40, LsPathBudget: 16, LsWorldInfo: 24,
        LsFilter: 32, LsHit: 40, LsUnitSpec: 56, LsPath: 16, LsCommand: 24, LsPlayer: 32
    }
    sizes! { LsUnitReport: 16, LsSpectator: 24, LsCell: 20 }
    sizes! {
        LsStructureSpec: 40, LsStructureInfo: 40, LsSite: 24, LsTarget: 40, LsFormation: 48, LsCone: 32,
        LsLookout: 24, LsSighting: 32, LsSeenCell: 12
    }
    sizes! { LsFileInfo: 80, LsSessionInfo: 184, LsSeatView: 104, LsRequest: 152, LsResumable: 56 }
    sizes! { LsDrawn: 40, LsCue: 64, LsRegion: 48, LsCandidate: 16, LsFloat3: 12 }
}

#[test]
#[cfg(target_pointer_width = "64")]
fn a_struct_of_the_first_release_is_filled_only_up_to_its_size() {
    fn check<T>(old_size: usize, fill: impl Fn(*mut T) -> LsResult) {
        let mut words = [u64::MAX; 32];
        words[0] = old_size as u64 - 4;
        refused!(fill(words.as_mut_ptr().cast()), LS_ERROR_ARGUMENT, "sizeof");
        words[0] = old_size as u64;
        ok!(fill(words.as_mut_ptr().cast()));
        let (own, beyond) = words.split_at(old_size / 8);
        assert!(own[0] as u32 == old_size as u32 && own.last() != Some(&u64::MAX));
        assert!(beyond.iter().all(|&word| word == u64::MAX));
    }

    let _handles = share();
    let mut peer = Peer::open(options(), LS_OPEN_SOLO);
    peer.step(1);
    let (session, save) = (peer.session, get!(ls_session_save(peer.session, null(), 0)));
    check(72, |info| unsafe { ls_file_info(save, info) });
    check(152, |info| unsafe { ls_session_info(session, info) });
    check(96, |stats| unsafe { ls_session_stats(session, stats) });
    check(88, |view| unsafe { ls_session_seat(session, 0, view) });
    ok!(ls_session_begin_frame(session, 0));
    check(128, |request| unsafe { ls_session_next_request(session, request) });
}

#[test]
fn an_invite_gets_a_new_secret_room_each_time() {
    let make = || {
        let invite: Vec<std::ffi::c_char> =
            list!(ls_invite_with_secret_room(c"https://127.0.0.1:7450".as_ptr()));
        assert_eq!(invite.last(), Some(&0));
        text(invite.as_ptr())
    };
    let (first, second) = (make(), make());
    assert_eq!(first.strip_prefix("https://127.0.0.1:7450/room/").map(str::len), Some(32));
    assert_ne!(first, second);
    refused!(
        ls_invite_with_secret_room(c"ftp://".as_ptr(), null_mut(), 0, &mut 0),
        LS_ERROR_ARGUMENT,
        ""
    );
}

#[test]
fn a_transport_serves_one_session_and_holds_only_so_much() {
    let _handles = share();
    let (options, transport) = (options(), get!(ls_transport_create()));
    ok!(ls_options_set_transport(options, transport));
    let first = Peer::open(options, LS_OPEN_JOIN);
    refused!(ls_session_open(options, LS_OPEN_JOIN, null(), &mut 0), LS_ERROR_SEQUENCE, "another");
    let message = vec![0; 128 << 10];
    let receive = |channel| unsafe {
        ls_transport_received(transport, 1, channel, message.as_ptr(), message.len())
    };
    refused!(receive(LS_CHANNEL_DATAGRAM), LS_ERROR_ARGUMENT, "limit is 1024");
    assert_eq!((0..300).filter(|_| receive(LS_CHANNEL_STREAM) == LS_OK).count(), 256);
    refused!(
        ls_transport_set_max_datagram_bytes(transport, 255),
        LS_ERROR_ARGUMENT,
        "least is 256"
    );
    ok!(ls_transport_closed(transport, 1, c"it floods".as_ptr(), 0));
    ok!(ls_destroy(first.session));

    let mut second = Peer::open(options, LS_OPEN_JOIN);
    second.frame(0);
    let task = sized!(LsTask, ls_transport_poll(transport));
    assert_eq!(task.kind, LS_TASK_CONNECT);
    ok!(ls_transport_closed(transport, task.connection, c"no friend".as_ptr(), 1));
    refused!(second.frame(1), LS_ERROR_UNREACHABLE, "no friend");
}
