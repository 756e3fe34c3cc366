//! Two lanes over a simulated link.

use serde_bytes::ByteBuf;

use super::format::*;
use super::*;
use crate::sim::{Network, SimListener, SimTransport};
use crate::transport::{Channel, ConnectionId, Listener, ListenerEvent, Transport, TransportEvent};

const STEP: Duration = Duration::from_millis(1);

/// A lane that sends and one that receives.
struct Pair {
    network: Network,
    ends: (SimTransport, SimListener),
    lanes: [Lane; 2],
    sent_at: Vec<Duration>,
    /// Each frame that has come: its delay and its length.
    arrived: Vec<(Duration, usize)>,
    bytes_sent: usize,
    largest: usize,
}

impl Pair {
    fn new(link: &str) -> Self {
        Self::limited(link, MAX_DATAGRAM_BYTES)
    }

    fn limited(link: &str, datagram_bytes: usize) -> Self {
        let network = Network::new(1);
        let [peer, relay] = [link, "rtt=0"].map(|link| network.add_machine(link.parse().unwrap()));
        let mut ends = (network.transport(peer, relay), network.listen(relay));
        ends.0.connect();
        network.advance(Duration::from_secs(1));
        let lanes = [(); 2].map(|()| Lane::new(network.now(), datagram_bytes));
        Self {
            network,
            ends,
            lanes,
            sent_at: Vec::new(),
            arrived: Vec::new(),
            bytes_sent: 0,
            largest: 0,
        }
    }

    /// Sends a frame of this size every 50 ms, then waits for all of them.
    fn send(&mut self, frames: usize, bytes: usize) {
        for _ in 0..frames {
            let frame = (self.sent_at.len() as u32, ByteBuf::from(vec![7; bytes]));
            self.lanes[0].push(self.network.now(), &frame, Urgency::Steady);
            self.sent_at.push(self.network.now());
            (0..50).for_each(|_| self.step());
        }
        for _ in 0..200_000 {
            if self.arrived.len() == self.sent_at.len() {
                return;
            }
            self.step();
        }
        panic!("{} of {} frames came", self.arrived.len(), self.sent_at.len());
    }

    fn step(&mut self) {
        let (now, [sender, receiver]) = (self.network.now(), &mut self.lanes);
        while let Some(event) = self.ends.0.poll() {
            if let TransportEvent::Message(_, datagram) = event {
                sender.receive(now, &datagram).unwrap();
            }
        }
        while let Some(event) = self.ends.1.poll() {
            if let ListenerEvent::Message(.., datagram) = event {
                receiver.receive(now, &datagram).unwrap();
            }
            while let Some((number, bytes)) = receiver.next_frame::<(u32, ByteBuf)>().unwrap() {
                assert_eq!(number as usize, self.arrived.len());
                self.arrived.push((now - self.sent_at[self.arrived.len()], bytes.len()));
            }
        }
        while let Some(datagram) = sender.transmit(now) {
            self.largest = self.largest.max(datagram.len());
            self.bytes_sent += datagram.len();
            self.ends.0.send(Channel::Datagram, &datagram);
        }
        while let Some(datagram) = receiver.transmit(now) {
            self.ends.1.send(ConnectionId(1), Channel::Datagram, &datagram);
        }
        self.network.advance(now + STEP);
    }

    fn later_than(&self, ms: u128) -> usize {
        self.arrived.iter().filter(|(delay, _)| delay.as_millis() > ms).count()
    }
}

#[test]
fn frames_of_any_size_come_once_and_in_order_over_a_bad_link() {
    let mut pair = Pair::new("rtt=200,jitter=80,loss=25,burst=3,reorder=20,duplicate=20");
    let sizes = [0, 1, 954, 969, 5000, 150_000, 3];
    sizes.iter().for_each(|&bytes| pair.send(3, bytes));
    assert!(pair.arrived.chunks(3).map(|frames| frames[2].1).eq(sizes));
}

#[test]
fn no_datagram_is_larger_than_its_carrier_takes() {
    for limit in [MIN_DATAGRAM_BYTES, 700, 1024, 1500] {
        let mut pair = Pair::limited("rtt=100,loss=10,reorder=10", limit);
        [30, 190, 600, 20_000].into_iter().for_each(|bytes| pair.send(20, bytes));
        let most = limit.min(1024);
        assert!((most - MAX_HEADER_BYTES..=most).contains(&pair.largest), "{}", pair.largest);
    }
}

#[test]
fn a_lost_small_frame_costs_an_echo_and_not_a_round_trip() {
    let mut pair = Pair::new("rtt=100,loss=2");
    pair.send(4000, 30);
    assert!(pair.later_than(55) > 40, "losses happen");
    assert!(pair.later_than(70) <= 8 && pair.later_than(110) == 0, "{}", pair.later_than(70));
}

#[test]
fn large_frames_are_sent_once_on_a_clean_link() {
    let mut pair = Pair::new("rtt=100");
    pair.send(200, 3000);
    assert!(pair.bytes_sent < 200 * 3000 * 103 / 100, "{}", pair.bytes_sent);
}

#[test]
fn repeating_gives_way_on_a_narrow_link() {
    let mut pair = Pair::new("rtt=100,loss=2,kbps=28.8");
    pair.send(600, 60);
    let early = pair.later_than(400);
    pair.send(1200, 60);
    assert!(pair.later_than(400) - early < 60, "{early} {}", pair.later_than(400));
}

#[test]
fn the_round_trip_and_the_loss_are_measured() {
    let mut pair = Pair::new("rtt=120,loss=10");
    pair.send(600, 10);
    let path = pair.lanes[0].path();
    assert!((119..=124).contains(&path.round_trip().unwrap().as_millis()));
    assert!((60..140).contains(&path.loss_permille()), "{}", path.loss_permille());
}

#[test]
fn what_no_honest_lane_sends_is_refused() {
    let header = |number, newest, bytes| {
        wire::encode(&Header { number, ack: Ack { newest, missing: 0, held_ms: 0, bytes } })
    };
    let beyond_window = [header(1, 0, 0), wire::encode(&(MAX_WINDOW_BYTES + 1)), vec![0]].concat();
    let too_long = vec![0; MAX_DATAGRAM_BYTES + 1];
    for datagram in [vec![], header(1, 1, 0), header(1, 0, 1), beyond_window, too_long] {
        let mut lane = Lane::new(Duration::ZERO, MAX_DATAGRAM_BYTES);
        assert_eq!(lane.receive(Duration::ZERO, &datagram), Err(Malformed));
    }
    let mut lane = Lane::new(Duration::ZERO, MAX_DATAGRAM_BYTES);
    let huge_frame = wire::encode(&(0_u64, MAX_FRAME_BYTES as u32 + 1));
    lane.receive(Duration::ZERO, &[header(1, 0, 0), huge_frame].concat()).unwrap();
    assert_eq!(lane.next_frame::<u8>(), Err(Malformed));
}
