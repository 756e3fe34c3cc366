//! A match that outlives its host or its relay.

use std::cell::Cell;
use std::ffi::CString;

use lockstride_ffi::*;
use lockstride_net::{RelayKeys, RelayServer};

use crate::calls::{get, list, ok, refused, share, sized, text};
use crate::game::{END, Peer, options, set_path};
use crate::lifetime::wait_until;
use crate::mesh::Mesh;

fn with(option: LsOption, value: u64) -> LsOptions {
    let options = options();
    ok!(ls_options_set(options, option, value));
    options
}

fn three_playing(second: LsOptions, third: LsOptions) -> Mesh {
    let mut mesh = Mesh::default();
    [with(LS_OPTION_SEATS, 3), second, third].into_iter().for_each(|options| mesh.add(options));
    mesh.run_until(|peers| peers.iter().all(|peer| peer.info().tick > 60));
    mesh
}

/// Peers on the network, in real time.
#[derive(Default)]
struct Clock(Cell<u64>);

impl Clock {
    fn play_until(&self, peers: &mut [Peer], is_done: impl Fn(&Peer) -> bool) {
        wait_until(|_| {
            self.0.set(self.0.get() + 5000);
            peers.iter_mut().for_each(|peer| assert_eq!(peer.frame(self.0.get()), LS_OK));
            peers.iter().all(&is_done)
        });
    }
}

#[test]
fn on_a_transport_the_match_moves_to_the_guest_that_is_willing() {
    let _handles = share();
    let mut mesh = three_playing(with(LS_OPTION_HOST_MIGRATION, 0), options());
    assert_eq!(mesh.listening, [0, 2].into());
    ok!(ls_session_leave(mesh.peers[0].session));
    mesh.peers[1].send(5);
    mesh.run_until(|peers| peers[1..].iter().all(|peer| peer.purse.gold == 10));
    assert!(mesh.statuses.contains(&LS_STATUS_MIGRATING));
    assert_eq!(mesh.peers[1].heard(LS_NOTICE_MOVED).unwrap().1, "2");
    assert_eq!(mesh.peers[2].heard(LS_NOTICE_MOVED_HERE).unwrap().1, "2");

    mesh.peers[2].send(END);
    mesh.run_until(|peers| peers[1..].iter().all(|peer| peer.info().is_agreed == 1));
    for peer in &mesh.peers[1..] {
        assert_eq!((peer.purse.gold, peer.info().is_fork), (10, 0));
        assert_eq!(peer.info().hash, mesh.peers[1].info().hash);
    }
}

#[test]
fn a_player_who_is_cut_off_plays_a_fork_and_its_replay_says_so() {
    let _handles = share();
    let (folder, third) = (tempfile::tempdir().unwrap(), options());
    let path = set_path(third, LS_TEXT_RECORD, &folder.path().join("replay"));
    let mut mesh = three_playing(options(), third);
    mesh.cut_off.insert(2);
    mesh.run_until(|peers| peers[2].heard(LS_NOTICE_FORKED).is_some());
    assert_eq!([0, 1, 2].map(|peer| mesh.peers[peer].info().is_fork), [0, 0, 1]);
    mesh.peers[2].send(END);
    mesh.run_until(|peers| peers[2].info().status == LS_STATUS_FINISHED);
    assert_eq!(mesh.peers[2].info().is_fork, 1);
    assert_eq!(sized!(LsFileInfo, ls_file_info(get!(ls_file_read(path.as_ptr())))).is_fork, 1);
}

#[test]
fn a_small_group_waits_for_no_host_whose_machine_says_that_it_is_gone() {
    let _handles = share();
    let mut mesh = Mesh::default();
    (0..2).for_each(|_| mesh.add(options()));
    mesh.run_until(|peers| peers[1].info().tick > 60);
    mesh.crash(0);
    let crashed_at = mesh.now_us;
    mesh.run_until(|peers| peers[1].info().is_fork == 1);
    assert!(mesh.now_us - crashed_at < 10_000_000, "the drop time-out is 30 s");
}

#[test]
fn a_fork_ends_when_the_match_is_in_reach_again() {
    let _handles = share();
    let mut mesh = three_playing(options(), options());
    mesh.cut_off.insert(2);
    mesh.run_until(|peers| peers[2].info().is_fork == 1);
    mesh.cut_off.clear();
    mesh.run_until(|peers| peers[2].heard(LS_NOTICE_REUNITED).is_some());
    assert_eq!(mesh.peers[2].info().is_fork, 0);
}

#[test]
fn a_bad_address_or_fallback_is_refused() {
    let _handles = share();
    let (options, transport) = (options(), get!(ls_transport_create()));
    refused!(ls_options_add_fallback(options, c"nonsense".as_ptr()), LS_ERROR_ARGUMENT, "nonsense");
    refused!(ls_transport_set_address(transport, c"a\nb".as_ptr()), LS_ERROR_ARGUMENT, "control");
    let long = CString::new([b'a'; 1025]).unwrap();
    refused!(ls_transport_set_address(transport, long.as_ptr()), LS_ERROR_ARGUMENT, "1024");
    ok!(ls_options_set_transport(options, transport));
    Peer::open(options, LS_OPEN_HOST);
    refused!(ls_transport_enable_migration(transport), LS_ERROR_SEQUENCE, "already");
}

#[test]
fn the_invite_follows_a_match_to_its_fallback() {
    let _handles = share();
    let [first, second] = [(); 2].map(|()| {
        RelayServer::builder(RelayKeys::generate()).start(([127, 0, 0, 1], 0).into()).unwrap()
    });
    let [url, fallback] = [&first, &second].map(|it| CString::new(it.url().to_string()).unwrap());
    let invite: Vec<_> = list!(ls_invite_with_secret_room(url.as_ptr()));
    let (options, clock) = (with(LS_OPTION_SEATS, 1), Clock::default());
    ok!(ls_options_add_fallback(options, fallback.as_ptr()));
    let mut peers = [Peer::of(get!(ls_session_open(options, LS_OPEN_CREATE, invite.as_ptr())))];
    clock.play_until(&mut peers, |peer| peer.info().tick > 5);
    assert_eq!(peers[0].info().reach, LS_REACH_NONE);

    first.drain();
    clock.play_until(&mut peers, |peer| peer.heard(LS_NOTICE_MOVED).is_some());
    let invite = text(peers[0].info().invite);
    assert!(invite.starts_with(&second.url().to_string()), "{invite}");
    assert_eq!(peers[0].heard(LS_NOTICE_MOVED).unwrap().1, invite);
    ok!(ls_destroy(peers[0].session));
}

/// The local address of each of this process's sockets in one of Linux's tables, and its state.
#[cfg(target_os = "linux")]
fn own_sockets(table: &str) -> Vec<(String, String)> {
    let files = std::fs::read_dir("/proc/self/fd").unwrap();
    let open: Vec<_> = files.filter_map(|it| std::fs::read_link(it.ok()?.path()).ok()).collect();
    let read = |version| std::fs::read_to_string(format!("/proc/self/net/{table}{version}"));
    let text = read("").unwrap() + &read("6").unwrap_or_default();
    let rows = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>());
    let own = rows.filter(|row| open.contains(&format!("socket:[{}]", row[9]).into()));
    own.map(|row| (row[1].into(), row[3].into())).collect()
}

#[test]
#[cfg(target_os = "linux")]
fn a_successor_on_loopback_listens_only_there_and_a_guest_who_declines_nowhere() {
    const LISTENING: &str = "0A";
    let listeners = || -> Vec<String> {
        let sockets = own_sockets("tcp").into_iter();
        sockets.filter(|(_, state)| state == LISTENING).map(|(address, _)| address).collect()
    };
    let _handles = crate::calls::alone();
    ok!(ls_destroy_all());
    let (host, clock) = (with(LS_OPTION_SEATS, 3), Clock::default());
    ok!(ls_options_set(host, LS_OPTION_START_AT, 2));
    ok!(ls_options_set(host, LS_OPTION_LATE_JOIN, 1));
    ok!(ls_options_set(host, LS_OPTION_TICK_RATE, 60));
    let open = |options, how, target| Peer::of(get!(ls_session_open(options, how, target)));
    let mut peers = vec![open(host, LS_OPEN_HOST, c"127.0.0.1:0".as_ptr())];
    clock.play_until(&mut peers, |peer| peer.info().status == LS_STATUS_LOBBY);
    let invite = CString::new(text(peers[0].info().invite)).unwrap();
    peers.push(open(with(LS_OPTION_HOST_MIGRATION, 0), LS_OPEN_JOIN, invite.as_ptr()));
    clock.play_until(&mut peers, |peer| peer.info().tick > 30);
    assert_eq!(listeners().len(), 1, "only the host listens");

    peers.push(open(options(), LS_OPEN_JOIN, invite.as_ptr()));
    clock.play_until(&mut peers, |peer| peer.info().tick > 90);
    let host = peers.remove(0);
    ok!(ls_session_leave(host.session));
    ok!(ls_destroy(host.session));
    peers[0].send(5);
    clock.play_until(&mut peers, |peer| peer.purse.gold == 10);
    assert_eq!([0, 1].map(|it| peers[it].info().reach), [LS_REACH_NONE, LS_REACH_THIS_MACHINE]);
    assert!(text(get!(ls_session_reach_text(peers[1].session))).contains("this computer"));

    let [listener] = &listeners()[..] else { panic!("{:?}", listeners()) };
    let (ip, port) = listener.split_once(':').unwrap();
    assert_eq!(ip, format!("{:08X}", u32::from_ne_bytes([127, 0, 0, 1])));
    let udp = own_sockets("udp").into_iter().filter(|(address, _)| address.ends_with(port));
    assert_eq!(udp.map(|(address, _)| address).collect::<Vec<_>>(), [listener.as_str()]);
    ok!(ls_destroy_all());
}
