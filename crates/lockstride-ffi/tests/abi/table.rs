//! A host and its guests on a game's own transport, in virtual time.

use std::collections::{BTreeMap, VecDeque};

use lockstride_ffi::*;

use crate::calls::{bytes, get, ok, sized};
use crate::game::{FRAME_US, Peer, options};

/// The host is peer 0.
pub(crate) struct Table {
    pub(crate) peers: Vec<Peer>,
    pub(crate) transports: Vec<LsTransport>,
    /// By the host's number for it: the guest, and the guest's number for it.
    connections: BTreeMap<u64, (usize, u64)>,
    last_connection: u64,
    now_us: u64,
    pub(crate) largest_datagram: usize,
    /// How long a message takes, each way.
    pub(crate) delay_us: u64,
    /// Each with when it arrives, at which transport, and on which connection and channel.
    on_the_way: VecDeque<(u64, LsTransport, u64, LsChannel, Vec<u8>)>,
}

impl Table {
    pub(crate) fn host(options: LsOptions) -> Self {
        let (peers, transports, connections) = Default::default();
        let mut table = Self {
            peers,
            transports,
            connections,
            last_connection: 100,
            now_us: 0,
            largest_datagram: 0,
            delay_us: 0,
            on_the_way: VecDeque::new(),
        };
        table.add(options, LS_OPEN_HOST);
        table.run_until(|peers| peers[0].info().status != LS_STATUS_CONNECTING);
        table
    }

    /// Two players, some ticks into their match.
    pub(crate) fn playing(host: LsOptions) -> Self {
        let mut table = Self::host(host);
        table.add(options(), LS_OPEN_JOIN);
        table.run_until(|peers| peers.iter().all(|peer| peer.info().tick > 10));
        table
    }

    pub(crate) fn add(&mut self, options: LsOptions, how: LsOpen) {
        let transport = get!(ls_transport_create());
        ok!(ls_options_set_transport(options, transport));
        self.transports.push(transport);
        self.peers.push(Peer::open(options, how));
    }

    /// Breaks every connection, as a network may.
    pub(crate) fn cut(&mut self) {
        self.connections
            .keys()
            .copied()
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|it| self.close(it));
    }

    /// A peer whose session is 0 is gone.
    #[track_caller]
    pub(crate) fn run_until(&mut self, is_done: impl Fn(&[Peer]) -> bool) {
        for _ in 0..2000 {
            self.now_us += FRAME_US;
            self.deliver();
            for index in 0..self.peers.len() {
                if self.peers[index].session != 0 {
                    self.peers[index].frame(self.now_us);
                }
                while self.do_task(index) {}
            }
            if is_done(&self.peers) {
                return;
            }
        }
        panic!("it has not happened in 100 seconds");
    }

    fn deliver(&mut self) {
        while let Some((_, to, connection, channel, message)) =
            self.on_the_way.pop_front_if(|it| it.0 <= self.now_us)
        {
            ok!(ls_transport_received(to, connection, channel, message.as_ptr(), message.len()));
        }
    }

    fn do_task(&mut self, peer: usize) -> bool {
        let task = sized!(LsTask, ls_transport_poll(self.transports[peer]));
        let mut ends = self.connections.iter().map(|(&at_host, &at_guest)| (at_host, at_guest));
        let found = ends.find(|&(at_host, at_guest)| match peer {
            0 => at_host == task.connection,
            _ => at_guest == (peer, task.connection),
        });
        match (task.kind, found) {
            (LS_TASK_CONNECT, _) => {
                self.last_connection += 1;
                self.connections.insert(self.last_connection, (peer, task.connection));
                ok!(ls_transport_opened(self.transports[0], self.last_connection, peer as u64));
                ok!(ls_transport_opened(self.transports[peer], task.connection, 0));
            }
            (LS_TASK_SEND, Some((at_host, at_guest))) => {
                let (to, connection) = if peer == 0 { at_guest } else { (0, at_host) };
                let (to, message) = (self.transports[to], bytes(task.message));
                if task.channel == LS_CHANNEL_DATAGRAM {
                    self.largest_datagram = self.largest_datagram.max(message.len());
                }
                let due = self.now_us + self.delay_us;
                self.on_the_way.push_back((due, to, connection, task.channel, message));
                self.deliver();
            }
            (LS_TASK_CLOSE, Some((at_host, _))) => self.close(at_host),
            _ => {}
        }
        task.kind != LS_TASK_NONE
    }

    fn close(&mut self, at_host: u64) {
        for (peer, connection) in [(0, at_host), self.connections.remove(&at_host).unwrap()] {
            ok!(ls_transport_closed(self.transports[peer], connection, c"cut".as_ptr(), 0));
        }
    }
}
