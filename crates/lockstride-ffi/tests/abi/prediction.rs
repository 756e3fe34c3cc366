//! A guest that predicts, 200 ms from a host that doesn't.

#![allow(clippy::disallowed_types, clippy::float_arithmetic, reason = "floats are for drawing")]

use std::collections::BTreeMap;
use std::ptr::null;

use lockstride_ffi::*;

use crate::calls::{get, ok, refused, share, sized};
use crate::game::{Peer, options};
use crate::matches::finish;
use crate::table::Table;

fn predicting(host: LsOptions, guest: LsOptions) -> Table {
    ok!(ls_options_set(guest, LS_OPTION_PREDICT, 1));
    let mut table = Table::host(host);
    table.delay_us = 100_000;
    table.add(guest, LS_OPEN_JOIN);
    table.run_until(|peers| peers[1].info().tick > 60);
    assert!(table.peers[1].drawn().depth >= 4);
    table
}

fn frames(table: &mut Table, count: usize) {
    (0..count).for_each(|_| table.run_until(|_| true));
}

fn stats(peer: &Peer) -> LsStats {
    sized!(LsStats, ls_session_stats(peer.session))
}

fn drawn_gold(peer: &Peer) -> i64 {
    peer.purse_of(peer.drawn().current).gold
}

#[test]
fn own_commands_show_at_once_and_rollbacks_end_in_the_hash_of_a_plain_peer() {
    let _handles = share();
    let mut table = predicting(options(), options());
    table.peers[1].send(7);
    frames(&mut table, 2);
    let guest = &table.peers[1];
    assert_eq!((drawn_gold(guest), guest.purse.gold, stats(guest).rollbacks), (14, 0, 0));
    assert!(guest.heard(LS_NOTICE_COMMAND_SHOWN).unwrap().0.latency_us <= 100_000);
    let drawn = guest.drawn();
    assert_eq!(drawn.tick, guest.info().tick + u64::from(drawn.depth));
    assert!(guest.purse_of(drawn.previous).dice < guest.purse_of(drawn.current).dice);
    assert!(drawn.current.max(drawn.previous) < drawn.state_count);
    for round in 0..30 {
        table.peers[round % 2].send(3);
        frames(&mut table, 1 + round % 4);
    }
    frames(&mut table, 20);
    finish(&mut table, &[0, 1]);

    let [host, guest] = &table.peers[..] else { panic!() };
    let own = stats(guest);
    assert!(own.rollbacks >= 10 && own.ticks_rerun > own.rollbacks && own.repairs == 0);
    assert!(own.commands_predicted == 16 && own.felt_latency_us > 0);
    assert!(host.predicted.is_empty() && host.heard(LS_NOTICE_COMMAND_SHOWN).is_none());
    let mut stories = BTreeMap::<_, Vec<_>>::new();
    guest.cues.iter().for_each(|cue| stories.entry(cue.id).or_default().push(cue.stage));
    let mut stories: Vec<_> = stories.into_values().collect();
    stories.sort();
    stories.dedup();
    let [kept, lost] = [LS_CUE_CONFIRMED, LS_CUE_CANCELLED].map(|end| vec![LS_CUE_PREDICTED, end]);
    assert_eq!(stories, [kept, lost, vec![LS_CUE_UNFORESEEN]]);
    let certain = |peer: &Peer| -> Vec<_> {
        peer.cues.iter().filter(|cue| cue.is_certain == 1).map(|cue| (cue.tick, cue.key)).collect()
    };
    assert_eq!(certain(guest), certain(host));
}

#[test]
fn it_is_switched_capped_and_delayed_in_a_match() {
    let _handles = share();
    let mut table = predicting(options(), options());
    let (session, full) = (table.peers[1].session, table.peers[1].drawn().depth);
    table.peers[1].control(LS_CONTROL_SET_INPUT_DELAY, 2);
    table.run_until(|peers| peers[1].drawn().depth < full - 1 && stats(&peers[1]).input_delay >= 2);
    table.peers[1].control(LS_CONTROL_SET_MAX_PREDICTION, 1);
    table.run_until(|peers| peers[1].drawn().depth == 1);
    table.peers[1].control(LS_CONTROL_SET_PREDICTING, 0);
    table.run_until(|peers| (peers[1].drawn().depth, peers[1].drawn().is_predicting) == (0, 0));
    refused!(ls_session_control(session, LS_CONTROL_SET_INPUT_DELAY, 65), LS_ERROR_ARGUMENT, "64");
    refused!(ls_session_state_ahead(session, 1, &mut 0), LS_ERROR_ARGUMENT, "the depth is 0");
    refused!(ls_session_emit(session, 0, null(), 0), LS_ERROR_SEQUENCE, "LS_REQUEST_STEP");
    finish(&mut table, &[0, 1]);
}

#[test]
fn held_input_is_sent_once_and_let_go_when_its_player_leaves() {
    let _handles = share();
    let [host, guest] = [options(), options()].map(|options| {
        ok!(ls_options_set_bytes(options, LS_BYTES_NEUTRAL, &100, 1));
        options
    });
    let mut table = predicting(host, guest);
    for _ in 0..20 {
        ok!(ls_session_hold(table.peers[1].session, LS_NO_SEAT, &5, 1, 0));
        frames(&mut table, 1);
    }
    assert_eq!(table.peers[0].purse.gold, 10);
    ok!(ls_session_leave(table.peers[1].session));
    table.run_until(|peers| peers[0].purse.gold == 210);
}

#[test]
fn a_command_waits_for_its_sighting_and_goes_with_it() {
    let _handles = share();
    let mut table = predicting(options(), options());
    let session = table.peers[1].session;
    for (is_missed, fate, gold) in [(false, LS_FATE_CONFIRMED, 2), (true, LS_FATE_CANCELLED, 52)] {
        let sighting = get!(ls_session_sighting(session, table.peers[1].drawn().depth));
        assert_eq!(LS_FATE_OPEN, get!(ls_sighting_fate(sighting)));
        ok!(ls_session_send_after(session, sighting, LS_NO_SEAT, &1, 1));
        if is_missed {
            table.peers[0].send(50);
        }
        frames(&mut table, 20);
        assert_eq!((fate, gold), (get!(ls_sighting_fate(sighting)), table.peers[0].purse.gold));
        if is_missed {
            let code = LS_ERROR_MISPREDICTED;
            refused!(ls_session_send_after(session, sighting, LS_NO_SEAT, &1, 1), code, "");
        }
    }
    assert!(table.peers[1].heard(LS_NOTICE_DENIED).is_some());
}

#[test]
fn a_correction_is_drawn_bit_by_bit() {
    let _handles = share();
    let mut table = predicting(options(), options());
    let smoother = get!(ls_smoother_create(50_000, 100.0));
    table.peers[0].send(64);
    let mut places = Vec::new();
    for _ in 0..20 {
        frames(&mut table, 1);
        let (guest, drawn) = (&table.peers[1], table.peers[1].drawn());
        let [from, to] = [drawn.previous, drawn.current]
            .map(|state| LsFloat3 { z: guest.purse_of(state).gold as f32, ..Default::default() });
        ok!(ls_smoother_begin_frame(smoother, guest.session));
        let place: LsFloat3 = get!(ls_smoother_place(smoother, 0, 1, &from, &to));
        places.push(place.z);
    }
    places.dedup();
    assert_eq!(places[..4], [0.0, 32.0, 48.0, 56.0]);
    let (at, code) = (&LsFloat3::default(), LS_ERROR_ARGUMENT);
    refused!(ls_smoother_place(smoother, u32::MAX, 1, at, at, &mut at.clone()), code, "below");
    refused!(ls_smoother_create(1, f32::NAN, &mut 0), code, "NaN");
}
