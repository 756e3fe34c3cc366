//! Players who all reach each other on a game's own transport, in virtual time.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CString;

use lockstride_ffi::*;

use crate::calls::{bytes, get, ok, sized};
use crate::game::{FRAME_US, Peer};

/// A peer, and its number for a connection.
type End = (usize, u64);

/// Peer n has the address "n". The first host is peer 0.
#[derive(Default)]
pub(crate) struct Mesh {
    pub(crate) peers: Vec<Peer>,
    pub(crate) listening: BTreeSet<usize>,
    /// Nothing passes between these and the rest.
    pub(crate) cut_off: BTreeSet<usize>,
    /// Every status that a peer has had.
    pub(crate) statuses: BTreeSet<LsStatus>,
    transports: Vec<LsTransport>,
    /// The other end of each.
    ends: BTreeMap<End, End>,
    last_connection: u64,
    pub(crate) now_us: u64,
}

impl Mesh {
    /// The first hosts, and the others join.
    pub(crate) fn add(&mut self, options: LsOptions) {
        let (peer, transport) = (self.peers.len(), get!(ls_transport_create()));
        ok!(ls_transport_enable_migration(transport));
        ok!(ls_transport_set_address(transport, CString::new(peer.to_string()).unwrap().as_ptr()));
        ok!(ls_options_set_transport(options, transport));
        self.transports.push(transport);
        self.listening.insert(0);
        self.peers.push(Peer::open(options, if peer == 0 { LS_OPEN_HOST } else { LS_OPEN_JOIN }));
        self.run_until(|peers| peers[peer].info().status != LS_STATUS_CONNECTING);
    }

    /// It falls silent, and its machine refuses new connections.
    pub(crate) fn crash(&mut self, peer: usize) {
        self.listening.remove(&peer);
        self.ends.retain(|here, there| here.0 != peer && there.0 != peer);
        ok!(ls_destroy(std::mem::take(&mut self.peers[peer].session)));
    }

    #[track_caller]
    pub(crate) fn run_until(&mut self, is_done: impl Fn(&[Peer]) -> bool) {
        for _ in 0..4000 {
            self.now_us += FRAME_US;
            for peer in 0..self.peers.len() {
                if self.peers[peer].session == 0 {
                    continue;
                }
                self.peers[peer].frame(self.now_us);
                self.statuses.insert(self.peers[peer].info().status);
                while self.do_task(peer) {}
            }
            if is_done(&self.peers) {
                return;
            }
        }
        panic!("it has not happened in 200 seconds");
    }

    fn do_task(&mut self, peer: usize) -> bool {
        let task = sized!(LsTask, ls_transport_poll(self.transports[peer]));
        let (here, message) = ((peer, task.connection), bytes(task.message));
        match (task.kind, self.ends.get(&here).copied()) {
            (LS_TASK_LISTEN, _) => drop(self.listening.insert(peer)),
            (LS_TASK_CONNECT, _) => {
                self.connect(here, str::from_utf8(&message).unwrap().parse().unwrap_or(0));
            }
            (LS_TASK_SEND, Some((to, connection))) if self.reaches(peer, to) => {
                let (to, len) = (self.transports[to], message.len());
                ok!(ls_transport_received(to, connection, task.channel, message.as_ptr(), len));
            }
            (LS_TASK_CLOSE, Some(there)) => {
                self.ends.retain(|&end, _| end != here && end != there);
                self.tell_closed(there);
            }
            _ => {}
        }
        task.kind != LS_TASK_NONE
    }

    fn connect(&mut self, here: End, to: usize) {
        if !self.reaches(here.0, to) {
            return self.tell_closed(here);
        }
        if !self.listening.contains(&to) {
            return ok!(ls_transport_refused(self.transports[here.0], here.1, c"gone".as_ptr()));
        }
        self.last_connection += 1;
        let there = (to, self.last_connection);
        self.ends.extend([(here, there), (there, here)]);
        for (peer, connection) in [here, there] {
            ok!(ls_transport_opened(self.transports[peer], connection, here.0 as u64));
        }
    }

    fn reaches(&self, from: usize, to: usize) -> bool {
        self.cut_off.contains(&from) == self.cut_off.contains(&to)
    }

    fn tell_closed(&self, (peer, connection): End) {
        ok!(ls_transport_closed(self.transports[peer], connection, c"cut".as_ptr(), 0));
    }
}
