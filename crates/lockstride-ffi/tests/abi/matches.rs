//! Matches between peers: the lobby, both pacings, rejoining and desyncs.

use std::ffi::CString;
use std::ptr::{null, null_mut};

use lockstride_ffi::*;

use crate::calls::{bytes, get, ok, share, sized, text};
use crate::game::{END, Peer, options, set_path, with_layout};
use crate::table::Table;

pub(crate) fn finish(table: &mut Table, peers: &[usize]) {
    table.peers[0].send(END);
    table.run_until(|all| peers.iter().all(|&peer| all[peer].info().is_over == 1));
    let ending = |peer: &Peer| (peer.info().hash, peer.purse, bytes(peer.info().outcome));
    for &peer in peers {
        assert_eq!(ending(&table.peers[peer]), ending(&table.peers[0]));
        assert_eq!(table.peers[peer].info().status, LS_STATUS_FINISHED);
    }
    assert_eq!(table.peers[0].info().is_agreed, 1);
}

#[test]
fn two_players_and_a_spectator_agree_in_both_pacings() {
    let _handles = share();
    for pacing in [LS_PACING_REALTIME, LS_PACING_STRICT] {
        let host = options();
        ok!(ls_options_set(host, LS_OPTION_PACING, pacing));
        let mut table = Table::playing(host);
        table.add(options(), LS_OPEN_WATCH);
        table.peers[0].send(5);
        table.peers[1].send(7);
        table.run_until(|peers| peers.iter().all(|peer| peer.purse.gold == 5 + 2 * 7));
        assert_eq!(table.peers[2].info().seat, LS_NO_SEAT);
        let (ran, _) = table.peers[1].heard(LS_NOTICE_COMMAND_RAN).unwrap();
        assert!((ran.seat, ran.sequence) == (1, 0) && ran.latency_us > 0);
        finish(&mut table, &[0, 1, 2]);
        let stats = sized!(LsStats, ls_session_stats(table.peers[1].session));
        assert_eq!((stats.tick_rate, stats.frame_time_us, stats.repairs), (20, 50_000, 0));
        assert!(stats.bytes_up > 0 && stats.ticks_run == table.peers[1].info().tick);
    }
}

#[test]
fn a_lobby_carries_names_settings_the_setup_and_chat_into_the_match() {
    let _handles = share();
    let (host, guest) = (options(), options());
    ok!(ls_options_set(host, LS_OPTION_SEATS, 3));
    ok!(ls_options_set(host, LS_OPTION_START_AT, 0));
    ok!(ls_options_set_text(host, LS_TEXT_NAME, c"Åsa".as_ptr()));
    ok!(ls_options_add_seat(host, 2, c"Bot".as_ptr(), null(), 0));
    ok!(ls_options_set(guest, LS_OPTION_READY, 0));
    let mut table = Table::host(host);
    table.add(guest, LS_OPEN_JOIN);
    table.run_until(|peers| peers[1].info().status == LS_STATUS_LOBBY);
    let [host, guest] = [0, 1].map(|peer| table.peers[peer].session);

    ok!(ls_session_set_player(guest, LS_NO_SEAT, c"Bo".as_ptr(), [4, 0, 2].as_ptr(), 3));
    ok!(ls_session_set_setup(host, b"isle".as_ptr(), 4));
    ok!(ls_session_chat(guest, LS_EVERYONE, c"hello".as_ptr()));
    ok!(ls_session_send_message(host, 0b10, b"ping".as_ptr(), 4));
    table.peers[0].control(LS_CONTROL_START, 0);
    table
        .run_until(|peers| peers[1].setup == b"isle" && peers[0].heard(LS_NOTICE_DENIED).is_some());
    let (chat, line) = table.peers[0].heard(LS_NOTICE_CHAT).unwrap();
    assert_eq!((chat.seat, chat.seats, line.as_str()), (1, LS_EVERYONE, "hello"));
    let (message, data) = table.peers[1].heard(LS_NOTICE_MESSAGE).unwrap();
    assert_eq!((message.seat, message.seats, data.as_str()), (0, 0b10, "ping"));
    let seat = |seat| sized!(LsSeatView, ls_session_seat(host, seat));
    let views = [seat(0), seat(1)];
    assert_eq!(views.map(|it| text(it.name)), ["Åsa", "Bo"]);
    assert_eq!(views.map(|it| [it.is_local, it.is_owner, it.is_ready]), [[1; 3], [0; 3]]);
    assert_eq!((table.peers[0].info().local_seats, table.peers[0].info().seat_count), (0b101, 3));

    table.peers[1].control(LS_CONTROL_SET_READY, 1);
    table.run_until(|_| seat(1).is_ready == 1);
    table.peers[0].control(LS_CONTROL_START, 0);
    table.run_until(|peers| peers[1].info().has_state == 1);
    assert_eq!(table.peers[1].players[1], (1, LS_SEAT_PLAYING, "Bo".into(), vec![4, 0, 2]));
    table.run_until(|_| seat(1).has_stats == 1 && seat(1).is_present == 1);
}

#[test]
fn players_pause_change_the_speed_and_kick() {
    let _handles = share();
    let mut table = Table::playing(options());
    table.peers[1].control(LS_CONTROL_PAUSE, 0);
    table.run_until(|peers| peers[0].info().status == LS_STATUS_PAUSED);
    assert_eq!(table.peers[0].info().paused_by, 1);
    let words = text(get!(ls_session_status_text(table.peers[0].session)));
    assert!(words.to_lowercase().contains("paused"), "{words}");
    table.peers[0].control(LS_CONTROL_RESUME, 0);
    table.peers[0].control(LS_CONTROL_SET_SPEED, 200);
    table.run_until(|peers| {
        sized!(LsStats, ls_session_stats(peers[1].session)).speed_percent == 200
    });

    table.peers[0].control(LS_CONTROL_KICK, 1);
    table.run_until(|peers| peers[0].heard(LS_NOTICE_SEAT_CHANGED).is_some());
    assert_eq!(table.peers[0].players.last().map(|it| (it.0, it.1)), Some((1, LS_SEAT_KICKED)));
    let kicked = table.peers[1].info();
    assert_eq!((kicked.error, kicked.refusal), (LS_ERROR_REFUSED, LS_REFUSAL_KICKED));
    assert_eq!(text(kicked.error_message), "the room's owner has kicked you");
    assert_eq!(table.peers[1].frame(u64::MAX), LS_ERROR_REFUSED);
}

#[test]
fn a_ranked_room_takes_other_options_and_denies_its_owner() {
    let _handles = share();
    let host = options();
    for (option, value) in
        [(LS_OPTION_PLAYERS_MAY_PAUSE, 1), (LS_OPTION_PAUSE_TIME_MS, 2000), (LS_OPTION_RANKED, 1)]
    {
        ok!(ls_options_set(host, option, value));
    }
    let mut table = Table::playing(host);
    table.peers[0].control(LS_CONTROL_BAN, 1);
    table.peers[1].control(LS_CONTROL_PAUSE, 0);
    table.run_until(|peers| peers[0].info().status == LS_STATUS_PAUSED);
    table.run_until(|peers| peers[0].info().status == LS_STATUS_PLAYING);
    assert_eq!(table.peers[0].heard(LS_NOTICE_DENIED).unwrap().1, "nobody can kick in this room");
}

#[test]
fn a_spectator_is_listed_and_removed() {
    let _handles = share();
    let (mut table, watcher) = (Table::playing(options()), options());
    ok!(ls_options_set_text(watcher, LS_TEXT_NAME, c"Sue".as_ptr()));
    table.add(watcher, LS_OPEN_WATCH);
    let guest = table.peers[1].session;
    table.run_until(|_| get!(ls_session_spectator_count(guest)) == 1);
    let spectator = sized!(LsSpectator, ls_session_spectator(guest, 0));
    assert_eq!(text(spectator.name), "Sue");
    table.peers[0].control(LS_CONTROL_KICK_SPECTATOR, spectator.id);
    table.run_until(|peers| peers[2].info().refusal == LS_REFUSAL_KICKED);
    table.run_until(|_| get!(ls_session_spectator_count(guest)) == 0);
}

#[test]
fn a_guest_comes_back_after_a_cut_and_with_its_token_after_a_crash() {
    let _handles = share();
    let mut table = Table::playing(options());
    table.cut();
    table.peers[1].send(1);
    table.run_until(|peers| peers[0].purse.gold == 2);

    let token = CString::new(text(get!(ls_session_seat_token(table.peers[1].session)))).unwrap();
    ok!(ls_session_disconnect(std::mem::take(&mut table.peers[1].session)));
    let again = options();
    ok!(ls_options_set_text(again, LS_TEXT_SEAT_TOKEN, token.as_ptr()));
    table.add(again, LS_OPEN_JOIN);
    table.run_until(|peers| peers[2].info().status == LS_STATUS_PLAYING);
    assert_eq!((table.peers[2].info().seat, table.peers[2].info().is_disputed), (1, 0));
    table.peers[2].send(10);
    table.run_until(|peers| peers[0].purse.gold == 22);
    finish(&mut table, &[0, 2]);
}

#[test]
fn a_failed_host_serves_its_guests_until_it_leaves() {
    let _handles = share();
    let mut table = Table::playing(options());
    table.peers[0].fails_steps = true;
    table.run_until(|peers| peers[0].info().error == LS_ERROR_STATE);
    table.peers[1].send(4);
    table.run_until(|peers| peers[1].purse.gold == 8 && peers[1].info().tick > 100);
    ok!(ls_session_leave(table.peers[0].session));
    table.run_until(|peers| peers[1].info().refusal == LS_REFUSAL_HOST_QUIT);
}

#[test]
fn a_build_that_grants_itself_gold_ends_disputed_and_honest_rules_name_it() {
    let _handles = share();
    let (folder, guest) = (tempfile::tempdir().unwrap(), options());
    let path = set_path(guest, LS_TEXT_RECORD, &folder.path().join("replay"));
    let mut table = Table::host(options());
    table.add(guest, LS_OPEN_JOIN);
    table.peers[0].cheats_in = Some(20);
    table.run_until(|peers| {
        peers.iter().all(|peer| peer.info().is_disputed == 1 && peer.info().tick > 100)
    });
    table.peers[0].send(END);
    table.run_until(|peers| peers.iter().all(|peer| peer.info().status == LS_STATUS_FINISHED));
    for peer in &table.peers {
        assert_eq!((peer.info().is_agreed, peer.info().is_disputed), (0, 1));
        // It is the first checkpoint after the grant.
        assert!((21..=40).contains(&peer.heard(LS_NOTICE_DISPUTED).unwrap().0.tick));
    }

    let (file, viewer) = (get!(ls_file_read(path.as_ptr())), options());
    assert_eq!(sized!(LsFileInfo, ls_file_info(file)).is_disputed, 1);
    ok!(ls_options_set_file(viewer, file));
    let mut viewer = Peer::open(viewer, LS_OPEN_REPLAY);
    viewer.control(LS_CONTROL_PLAY_TO, u64::MAX);
    while viewer.frame(0) == LS_OK && viewer.info().is_over == 0 {}
    let info = viewer.info();
    assert_eq!((info.error, info.error_tick, info.wrong_seats), (LS_ERROR_DISPUTED, 20, 0b01));
}

#[test]
fn a_room_refuses_a_build_of_another_layout() {
    let _handles = share();
    let mut table = Table::host(with_layout(options(), [c"gold", c"dice"]));
    table.add(with_layout(options(), [c"dice", c"gold"]), LS_OPEN_JOIN);
    table.run_until(|peers| peers[1].info().refusal == LS_REFUSAL_LAYOUT);
    table.add(with_layout(options(), [c"gold", c"dice"]), LS_OPEN_JOIN);
    table.run_until(|peers| peers[2].info().tick > 0);
}

#[test]
fn a_resumed_save_shows_who_sat_where_and_gives_each_their_seat() {
    let _handles = share();
    let named = |name: &std::ffi::CStr| {
        let options = options();
        ok!(ls_options_set_text(options, LS_TEXT_NAME, name.as_ptr()));
        options
    };
    let first = named(c"Ann");
    ok!(ls_options_add_seat(first, LS_NO_SEAT, c"Bo".as_ptr(), null(), 0));
    let mut played = Peer::open(first, LS_OPEN_SOLO);
    played.step(3);
    let save = get!(ls_session_save(played.session, played.purse.to_bytes().as_ptr(), 16));

    let host = named(c"Bo");
    ok!(ls_options_set_file(host, save));
    let mut table = Table::host(host);
    let session = table.peers[0].session;
    let saved_name = |seat| text(sized!(LsSeatView, ls_session_seat(session, seat)).saved_name);
    assert_eq!([0, 1].map(saved_name), ["Ann", "Bo"]);
    table.add(named(c"Ann"), LS_OPEN_JOIN);
    table.run_until(|peers| peers.iter().all(|peer| peer.info().tick > 5));
    assert_eq!([0, 1].map(|peer| table.peers[peer].info().seat), [1, 0]);
}

#[test]
fn neither_end_sends_a_larger_datagram_than_the_guest_carries() {
    let _handles = share();
    for limit in [300, 1024] {
        let mut table = Table::host(options());
        table.add(options(), LS_OPEN_JOIN);
        ok!(ls_transport_set_max_datagram_bytes(table.transports[1], limit));
        table.run_until(|peers| peers[1].info().tick > 5);
        let command = [1; 2000];
        ok!(ls_session_send(
            table.peers[1].session,
            LS_NO_SEAT,
            command.as_ptr(),
            2000,
            null_mut()
        ));
        table.run_until(|peers| peers.iter().all(|peer| peer.purse.gold == 2));
        assert!((limit - 100..=limit).contains(&table.largest_datagram));
    }
}

/// The host, which would win a tie that nothing decides, is the one that goes wrong.
#[test]
fn a_desync_is_decided_on_the_spare_state_named_by_field_and_repaired() {
    let _handles = share();
    let mut table = Table::playing(options());
    let tick = table.peers[0].info().tick;
    table.peers[0].purse.gold = 99;
    table.run_until(|peers| peers[0].report.is_some() && peers[0].purse.gold == 0);
    assert!(table.peers.iter().all(|peer| peer.spare_ticks > 0));
    assert_eq!(table.peers[1].heard(LS_NOTICE_DESYNC).unwrap().0.seats, 0b01);
    assert!(table.peers[0].heard(LS_NOTICE_DESYNC_REPORT).unwrap().1.contains("purse.gold"));

    let report = table.peers[0].report.unwrap();
    let desync = sized!(LsDesync, ls_file_desync(report));
    assert_eq!(
        (desync.verdict, desync.tick, desync.difference_count),
        (LS_VERDICT_REPEATED, tick, 1)
    );
    assert_eq!((desync.kept_seats, desync.repaired_seats), (0b10, 0b01));
    let found = sized!(LsDifference, ls_file_difference(report, 0));
    assert_eq!([found.path, found.left, found.right].map(text), ["purse.gold", "0", "99"]);
    finish(&mut table, &[0, 1]);
    let repaired = &table.peers[0];
    assert_eq!((repaired.info().needs_spare, repaired.info().is_disputed), (0, 0));
    assert!(repaired.ticks > repaired.info().tick, "some ticks have run twice");
    assert_eq!(repaired.told_ticks, (0..repaired.info().tick).collect::<Vec<_>>());
}

#[test]
fn a_peer_that_refuses_its_repair_can_save_the_state_that_it_had() {
    let _handles = share();
    let mut table = Table::playing(options());
    (table.peers[1].purse.gold, table.peers[1].refuses_loads) = (99, true);
    table.run_until(|peers| peers[1].info().status == LS_STATUS_ENDED);
    let peer = &table.peers[1];
    let state = peer.purse.to_bytes();
    let save = get!(ls_session_save(peer.session, state.as_ptr(), state.len()));
    assert_eq!(sized!(LsFileInfo, ls_file_info(save)).last_tick, peer.ticks);
}
