//! Matches on a rig.

use std::ffi::{CStr, CString};
use std::ptr::null;

use lockstride_ffi::*;

use crate::calls::{bytes, get, list, ok, refused, share, sized, text};
use crate::game::{END, Peer, options};

const SECOND: u64 = 1_000_000;
const BAD: &CStr = c"rtt=200,jitter=40,loss=10";

struct Rig {
    handle: LsRig,
    peers: Vec<Peer>,
}

impl Rig {
    fn new(seed: u64, limits: LsOptions) -> Self {
        Self { handle: get!(ls_rig_create(seed, limits)), peers: Vec::new() }
    }

    fn add(&mut self, link: &CStr, options: LsOptions, how: LsOpen) {
        let peer = get!(ls_rig_add(self.handle, link.as_ptr()));
        self.peers.push(Peer::of(get!(ls_rig_open(self.handle, peer, options, how, null()))));
    }

    /// Says whether it was reached within so many seconds.
    fn run(&mut self, seconds: u64, is_reached: impl Fn(&[Peer]) -> bool) -> bool {
        let now: u64 = get!(ls_rig_now(self.handle));
        while !is_reached(&self.peers) {
            let frame = sized!(LsRigFrame, ls_rig_next_frame(self.handle, now + seconds * SECOND));
            if frame.session == 0 {
                return false;
            }
            self.peers[frame.peer as usize].take_requests();
        }
        true
    }

    fn play_to(&mut self, tick: u64) {
        assert!(self.run(60, |peers| peers.iter().all(|peer| peer.info().tick >= tick)));
    }

    fn finish(&mut self) -> u64 {
        self.peers[0].send(END);
        assert!(self.run(60, |peers| peers.iter().all(|peer| peer.info().is_agreed != 0)));
        self.peers[0].info().hash
    }
}

/// Without the empty folder for journals, so that the rig's memory has them.
fn plain() -> LsOptions {
    get!(ls_options_create(c"purse".as_ptr(), 1))
}

#[test]
fn a_killed_peer_comes_back_and_the_seed_decides_the_match() {
    let _handles = share();
    let play = |seed, end: extern "C" fn(LsRig, u32) -> LsResult| {
        let mut rig = Rig::new(seed, 0);
        (0..2).for_each(|_| rig.add(BAD, plain(), LS_OPEN_JOIN_OR_CREATE));
        rig.play_to(260);
        rig.peers[0].send(5);
        let (killed, again) = (rig.peers[1].session, plain());
        ok!(ls_options_set_text(again, LS_TEXT_SEAT_TOKEN, get!(ls_session_seat_token(killed))));
        ok!(end(rig.handle, 1));
        refused!(ls_session_leave(killed), LS_ERROR_HANDLE, "destroyed");
        rig.peers[1] = Peer::of(get!(ls_rig_open(rig.handle, 1, again, LS_OPEN_JOIN, null())));
        rig.play_to(360);
        assert!(rig.peers[1].purse.gold >= 5);
        (rig.finish(), sized!(LsStats, ls_session_stats(rig.peers[1].session)).loads)
    };
    let first = play(1, ls_rig_kill);
    assert_eq!((play(1, ls_rig_kill), first.1), (first, 0));
    let other = play(2, ls_rig_wipe);
    assert!(other.0 != first.0 && other.1 == 1, "{other:?}");
}

#[test]
fn the_recording_of_a_peer_that_was_cut_off_has_a_gap() {
    let _handles = share();
    let (three, recorded, recording) = (options(), options(), get!(ls_recording_create()));
    ok!(ls_options_set(three, LS_OPTION_SEATS, 3));
    ok!(ls_options_set(three, LS_OPTION_RELAY_TURN_WINDOW_BYTES, 200));
    ok!(ls_options_set_recording(recorded, recording));
    let mut rig = Rig::new(1, three);
    rig.add(c"", three, LS_OPEN_CREATE);
    rig.run(1, |_| false);
    rig.add(c"", three, LS_OPEN_JOIN);
    rig.add(c"", recorded, LS_OPEN_JOIN);
    rig.play_to(40);
    ok!(ls_rig_set_link(rig.handle, 2, c"loss=100".as_ptr()));
    rig.run(25, |_| false);
    ok!(ls_rig_set_link(rig.handle, 2, null()));
    rig.play_to(640);
    rig.finish();
    ok!(ls_destroy(rig.peers[2].session));
    let written = bytes(get!(ls_recording_take(recording)));
    let file = get!(ls_file_from_bytes(written.as_ptr(), written.len()));
    let gaps: Vec<LsGap> = list!(ls_file_gaps(file));
    assert!(matches!(gaps[..], [LsGap { from: ..=41, to: 240.. }]), "{gaps:?}");
    assert!(bytes(get!(ls_recording_take(recording))).is_empty());
}

#[test]
fn a_report_says_which_side_this_machine_gives() {
    let _handles = share();
    let (three, mut rig) = (options(), Rig::new(1, 0));
    ok!(ls_options_set(three, LS_OPTION_SEATS, 3));
    (0..3).for_each(|_| rig.add(c"rtt=40", three, LS_OPEN_JOIN_OR_CREATE));
    rig.peers[2].cheats_in = Some(30);
    assert!(rig.run(60, |peers| peers[2].report.is_some()));
    let report = rig.peers[2].report.unwrap();
    let found = sized!(LsDesync, ls_file_desync(report));
    assert_eq!((found.first_tick, found.last_tick, found.compared_tick), (30, 30, 30));
    let mut first_release = [80, 0, 0, 0, 0, 0, 0, 0, 0, 0, u64::MAX];
    ok!(ls_file_desync(report, first_release.as_mut_ptr().cast()));
    assert_eq!((first_release[1], first_release[10]), (30, u64::MAX));

    for (cheats_in, extra, side) in
        [(None, 0, LS_SIDE_KEPT), (Some(30), 0, LS_SIDE_REPAIRED), (None, 1, 0)]
    {
        let playing = options();
        ok!(ls_options_set_file(playing, report));
        let mut replay = Peer::open(playing, LS_OPEN_REPLAY);
        replay.cheats_in = cheats_in;
        let info = sized!(LsFileInfo, ls_file_info(report));
        replay.step(info.last_tick - info.first_tick);
        replay.purse.gold += extra;
        let state = replay.purse.to_bytes();
        let given: u32 = get!(ls_session_reproduces(replay.session, report, state.as_ptr(), 16));
        assert_eq!(given, side);
    }
}

#[test]
fn its_relay_takes_the_tickets_that_were_issued_and_signs_with_its_key() {
    let _handles = share();
    let mut rig = Rig::new(1, 0);
    let size = size_of::<LsTicket>() as u32;
    for (seat, identity) in [(1, c"ann"), (0, c"bo")] {
        let ticket = LsTicket { size, seat, identity: identity.as_ptr(), ..Default::default() };
        ok!(ls_rig_issue_ticket(rig.handle, identity.as_ptr(), &ticket));
    }
    for ticket in [c"ann", c"bo", c"cy"] {
        let holder = options();
        ok!(ls_options_set_text(holder, LS_TEXT_TICKET, ticket.as_ptr()));
        rig.add(c"", holder, LS_OPEN_JOIN_OR_CREATE);
    }
    rig.run(1, |_| false);
    assert_eq!(rig.peers[2].info().refusal, LS_REFUSAL_TICKET);
    ok!(ls_destroy(rig.peers.pop().unwrap().session));
    rig.finish();
    assert_eq!(rig.peers[0].identities, ["bo", "ann"]);
    let signature = sized!(LsSignature, ls_session_signature(rig.peers[0].session));
    assert_eq!(text(signature.relay_key), text(get!(ls_rig_relay_key(rig.handle))));
}

#[test]
fn misuse_is_named_and_the_rig_goes_on() {
    let _handles = share();
    let mut rig = Rig::new(1, 0);
    rig.add(c"", options(), LS_OPEN_HOST);
    rig.run(1, |_| false);
    rig.add(c"", options(), LS_OPEN_JOIN);
    let (handle, mut number, mut session) = (rig.handle, 0, 0);
    let mut frame = LsRigFrame { size: size_of::<LsRigFrame>() as u32, ..Default::default() };
    let link = CString::new("loss=101").unwrap();
    refused!(ls_rig_add(handle, link.as_ptr(), &mut number), LS_ERROR_ARGUMENT, "0 to 100");
    refused!(
        ls_rig_open(handle, 2, options(), LS_OPEN_JOIN, null(), &mut session),
        LS_ERROR_ARGUMENT,
        "no peer 2"
    );
    refused!(ls_rig_partition(handle, null(), 0, &1, 1), LS_ERROR_ARGUMENT, "no relay 1");
    refused!(ls_rig_next_frame(handle, u64::MAX, &mut frame), LS_ERROR_ARGUMENT, "ten years");
    refused!(ls_rig_set_frame_rate(handle, 0), LS_ERROR_ARGUMENT, "frame rate");
    refused!(ls_rig_set_clock_drift(handle, 0, i32::MIN), LS_ERROR_ARGUMENT, "drift");
    ok!(ls_rig_next_frame(handle, 2 * SECOND, &mut frame));
    let peer = frame.peer as usize;
    refused!(ls_rig_next_frame(handle, 2 * SECOND, &mut frame), LS_ERROR_SEQUENCE, "not ended");
    rig.peers[peer].take_requests();
    rig.play_to(10);
    ok!(ls_destroy(handle));
    assert_eq!(rig.peers[1].frame(60 * SECOND), LS_OK);
}
