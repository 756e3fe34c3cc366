//! Destroying everything and making it again, and calls from several threads.

use std::ffi::CString;
use std::net::{TcpListener, UdpSocket};
use std::time::Duration;

use lockstride_ffi::*;

use crate::calls::{alone, get, list, ok, refused, share, text};
use crate::game::{Peer, options};
use crate::world::{SPAN, world_with};

/// The engine's threads; none where the system doesn't list them.
fn threads() -> usize {
    let tasks = std::fs::read_dir("/proc/self/task").into_iter().flatten().flatten();
    let names = tasks.filter_map(|task| std::fs::read_to_string(task.path().join("comm")).ok());
    names.filter(|name| name.starts_with("lockstride")).count()
}

pub(crate) fn wait_until(mut is_done: impl FnMut(u64) -> bool) {
    let has_happened = (0..12_000).any(|frame| {
        std::thread::sleep(Duration::from_millis(5));
        is_done(frame * 5000)
    });
    assert!(has_happened);
}

#[test]
fn all_is_destroyed_and_made_again_with_no_thread_or_socket_left() {
    let _handles = alone();
    let keys: Vec<u8> = list!(ls_relay_keys_generate());
    assert!(keys.len() <= 512);
    let (mut address, mut invites) = ("127.0.0.1:0".to_owned(), Vec::new());
    for _ in 0..2 {
        let (options, target) = (options(), CString::new(&*address).unwrap());
        ok!(ls_options_set_bytes(options, LS_BYTES_RELAY_KEYS, keys.as_ptr(), keys.len()));
        let mut host = Peer::of(get!(ls_session_open(options, LS_OPEN_HOST, target.as_ptr())));
        wait_until(|_| host.frame(0) == LS_OK && host.info().status == LS_STATUS_LOBBY);
        let invite = host.info().invite;
        invites.push(text(invite));
        let mut guest = Peer::of(get!(ls_session_open(options, LS_OPEN_JOIN, invite)));
        wait_until(|now| {
            assert_eq!([host.frame(now), guest.frame(now)], [LS_OK; 2]);
            guest.info().tick > 2
        });
        let (world, _) = world_with(&[(1, 1)]);
        ok!(ls_world_set_threads(world, 3));
        wait_until(|_| threads() >= 4 || !cfg!(target_os = "linux"));

        ok!(ls_destroy_all());
        assert_eq!(ls_handle_count(), 0);
        refused!(ls_session_begin_frame(host.session, 0), LS_ERROR_HANDLE, "destroyed");
        let port = invites[0].split("127.0.0.1:").nth(1).unwrap();
        address =
            format!("127.0.0.1:{}", port.split(|c: char| !c.is_ascii_digit()).next().unwrap());
        drop((TcpListener::bind(&address).unwrap(), UdpSocket::bind(&address).unwrap()));
        // The system lists a thread for a moment after it has been joined.
        wait_until(|_| threads() == 0);
    }
    // The same keys make the same relay, and each room has a secret of its own.
    let [first, second] = [0, 1].map(|round| invites[round].split_once("/room/").unwrap());
    assert!(first.0 == second.0 && first.1 != second.1, "{invites:?}");
}

#[test]
fn a_handle_can_be_destroyed_while_other_threads_use_it() {
    let _handles = share();
    let (world, _) = world_with(&[(1, 1), (1, 1)]);
    let (started, has_started) = std::sync::mpsc::channel();
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                ok!(ls_world_step(world, &SPAN));
                started.send(()).unwrap();
                while unsafe { ls_world_step(world, &SPAN) } == LS_OK {
                    std::thread::yield_now();
                }
                refused!(
                    ls_world_step(world, &SPAN),
                    LS_ERROR_HANDLE,
                    "LsWorld has been destroyed"
                );
            });
        }
        has_started.iter().take(2).for_each(drop);
        ok!(ls_destroy(world));
    });
    assert_eq!(crate::calls::last_error(), "", "each thread has its own message");
}
