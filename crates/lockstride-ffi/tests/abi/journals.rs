//! Coming back into a match by its journal.

use std::ffi::{CStr, CString};
use std::mem::take;
use std::path::Path;

use lockstride_ffi::*;
use lockstride_net::{RelayKeys, RelayServer};

use crate::calls::{get, list, ok, refused, share, sized, text};
use crate::game::{END, Peer, options, set_path, with_layout};
use crate::lifetime::wait_until;
use crate::matches::finish;
use crate::table::Table;

fn journaled(folder: &Path) -> LsOptions {
    let options = with_layout(options(), [c"gold", c"dice"]);
    set_path(options, LS_TEXT_JOURNAL_FOLDER, folder);
    options
}

fn resumable(options: LsOptions) -> Vec<LsResumable> {
    let journals = get!(ls_journals_list(options));
    let count = get!(ls_journals_count(journals));
    (0..count).map(|index| sized!(LsResumable, ls_journals_match(journals, index))).collect()
}

/// A guest that has sent 5, and whose session has then been destroyed.
fn interrupted(folder: &Path) -> Table {
    let (mut table, guest) = (Table::host(options()), journaled(folder));
    ok!(ls_options_set_text(guest, LS_TEXT_NAME, c"Bo".as_ptr()));
    table.add(guest, LS_OPEN_JOIN);
    table.run_until(|peers| peers[1].info().tick > 10);
    table.peers[1].send(5);
    table.run_until(|peers| peers[1].purse.gold == 10);
    ok!(ls_destroy(take(&mut table.peers[1].session)));
    table
}

#[test]
fn a_destroyed_session_keeps_its_seat_and_its_journal_until_the_match_is_over() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    let (mut table, again) = (interrupted(folder.path()), journaled(folder.path()));
    table.run_until(|peers| peers[0].info().tick > 100);
    let [found] = resumable(again)[..] else { panic!("not one") };
    assert_eq!((found.seat_count, found.is_hosted, text(found.invite)), (2, 0, String::new()));
    let journals = get!(ls_journals_list(again));
    assert_eq!(text(get!(ls_journals_name(journals, 0, 1))), "Bo");
    refused!(ls_journals_name(journals, 0, 2, &mut std::ptr::null()), LS_ERROR_ARGUMENT, "seat 2");
    refused!(ls_journals_name(journals, 1, 0, &mut std::ptr::null()), LS_ERROR_ARGUMENT, "match 1");
    assert!(resumable(with_layout(journaled(folder.path()), [c"dice", c"gold"])).is_empty());

    ok!(ls_options_set_text(again, LS_TEXT_SEAT_TOKEN, found.seat_token));
    table.add(again, LS_OPEN_JOIN);
    table.run_until(|peers| peers[2].info().status == LS_STATUS_PLAYING);
    assert!(resumable(again).is_empty(), "it is being played");
    assert_eq!(sized!(LsStats, ls_session_stats(table.peers[2].session)).loads, 0);
    finish(&mut table, &[0, 2]);
    ok!(ls_destroy(take(&mut table.peers[2].session)));
    assert!(resumable(again).is_empty());
}

#[test]
fn a_token_does_not_bring_back_a_match_that_is_over() {
    let _handles = share();
    let relay =
        RelayServer::builder(RelayKeys::generate()).start(([127, 0, 0, 1], 0).into()).unwrap();
    let (url, options) = (CString::new(relay.url().to_string()).unwrap(), options());
    let invite: Vec<_> = list!(ls_invite_with_secret_room(url.as_ptr()));
    ok!(ls_options_set(options, LS_OPTION_SEATS, 1));
    let mut peer = Peer::of(get!(ls_session_open(options, LS_OPEN_CREATE, invite.as_ptr())));
    let mut has_sent = false;
    wait_until(|now_us| {
        assert_eq!(peer.frame(now_us), LS_OK);
        if peer.info().tick > 0 && !std::mem::replace(&mut has_sent, true) {
            peer.send(END);
        }
        peer.info().is_over == 1
    });
    ok!(ls_options_set_text(
        options,
        LS_TEXT_SEAT_TOKEN,
        get!(ls_session_seat_token(peer.session))
    ));
    ok!(ls_destroy(peer.session));
    wait_until(|_| relay.metrics().unwrap().rooms == 0);

    let mut late = Peer::of(get!(ls_session_open(options, LS_OPEN_JOIN, invite.as_ptr())));
    wait_until(|now_us| late.frame(now_us) == LS_ERROR_REFUSED);
    assert_eq!(late.info().refusal, LS_REFUSAL_MATCH_OVER);
}

#[test]
fn a_discarded_match_is_neither_listed_nor_resumed() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    interrupted(folder.path());
    let options = journaled(folder.path());
    let token = resumable(options)[0].seat_token;
    refused!(
        ls_session_open(options, LS_OPEN_RESUME, token, &mut 0),
        LS_ERROR_ARGUMENT,
        "own transport"
    );
    for _ in 0..2 {
        ok!(ls_journals_discard(options, token));
    }
    assert!(resumable(options).is_empty());
    refused!(
        ls_session_open(options, LS_OPEN_RESUME, token, &mut 0),
        LS_ERROR_ARGUMENT,
        "no journal"
    );
    refused!(ls_journals_discard(options, c"x".as_ptr()), LS_ERROR_ARGUMENT, "seat token");
}

#[test]
fn a_host_and_its_guest_both_go_and_resume_on_the_network() {
    let _handles = share();
    let folder = tempfile::tempdir().unwrap();
    let options = journaled(folder.path());
    let open = |how, target: &CStr| Peer::of(get!(ls_session_open(options, how, target.as_ptr())));
    let play = |peers: &mut [Peer], is_done: &dyn Fn(&Peer) -> bool, from_us: u64| {
        let mut last_us = 0;
        wait_until(|now_us| {
            last_us = from_us + now_us;
            peers.iter_mut().for_each(|peer| assert_eq!(peer.frame(last_us), LS_OK));
            peers.iter().all(is_done)
        });
        last_us
    };
    let mut peers = vec![open(LS_OPEN_HOST, c"127.0.0.1:0")];
    let now_us = play(&mut peers, &|peer| peer.info().status == LS_STATUS_LOBBY, 0);
    let invite = text(peers[0].info().invite);
    peers.push(open(LS_OPEN_JOIN, &CString::new(&*invite).unwrap()));
    let now_us = play(&mut peers, &|peer| peer.info().tick > 2, now_us);
    peers[1].send(5);
    play(&mut peers, &|peer| peer.purse.gold == 10, now_us);
    let tick = peers[0].info().tick;
    peers.iter().for_each(|peer| ok!(ls_destroy(peer.session)));

    let mut found = resumable(options);
    found.sort_by_key(|it| 1 - it.is_hosted);
    assert_eq!(found.iter().map(|it| it.is_hosted).collect::<Vec<_>>(), [1, 0]);
    assert!(found.iter().all(|it| text(it.invite) == invite));
    let resume = |it: &LsResumable| open(LS_OPEN_RESUME, unsafe { CStr::from_ptr(it.seat_token) });
    let mut peers: Vec<_> = found.iter().map(resume).collect();
    play(&mut peers, &|peer| peer.info().tick > tick + 5, 0);
    for peer in peers.iter().rev() {
        assert_eq!((peer.purse.gold, peer.info().is_disputed), (10, 0));
        ok!(ls_session_leave(peer.session));
        ok!(ls_destroy(peer.session));
    }
    assert!(resumable(options).is_empty());
}

#[test]
fn a_journal_that_cannot_be_written_is_told_of_and_the_match_goes_on() {
    let _handles = share();
    let in_the_way = tempfile::NamedTempFile::new().unwrap();
    let mut table = Table::playing(journaled(in_the_way.path()));
    // The journal's thread fails in real time.
    wait_until(|_| {
        table.run_until(|_| true);
        table.peers[0].heard(LS_NOTICE_JOURNAL_FAILED).is_some()
    });
    let (_, reason) = table.peers[0].heard(LS_NOTICE_JOURNAL_FAILED).unwrap();
    assert!(reason.contains(".journal"), "{reason}");
    finish(&mut table, &[0, 1]);
}
