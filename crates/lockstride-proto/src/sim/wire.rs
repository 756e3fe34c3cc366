//! One direction of a simulated link: a bottleneck, then delay and loss. It carries datagrams, and
//! a reliable stream that shares its bandwidth, suffers its losses and yields to the datagrams.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use lockstride_math::Rng;

use super::link::Link;
use crate::transport::Channel;

const HEADER_BYTES: u64 = 60;
const SEGMENT_BYTES: usize = 1200;
/// The bottleneck drops a datagram that would wait longer than this.
const MAX_QUEUE: Duration = Duration::from_secs(2);
const MAX_REORDER_US: u64 = 100_000;
const MILLION: u32 = 1_000_000;
/// The stream's congestion window in segments, as in QUIC: it doubles each round trip until the
/// first loss, then grows by one and shrinks to 70% with each loss.
const FIRST_WINDOW: u32 = 10;
const MIN_WINDOW: u32 = 2;

pub(super) struct Wire {
    rng: Rng,
    free_at: Duration,
    is_in_burst: bool,
    /// Datagrams on their way, by arrival and then by order of sending.
    datagrams: BTreeMap<(Duration, u64), Vec<u8>>,
    sent: u64,
    stream: Stream,
}

#[derive(Default)]
struct Stream {
    /// Each message with the offset of its end.
    messages: VecDeque<(u64, Vec<u8>)>,
    written: u64,
    segmented: u64,
    delivered: u64,
    /// Undelivered segments in order: each one's end, its length and its fate.
    segments: VecDeque<(u64, u64, Fate)>,
    /// When each segment in flight is acknowledged or known to be lost.
    in_flight: VecDeque<Duration>,
    window: u32,
    growth: u32,
    last_cut: Option<Duration>,
    /// The sender has nothing to do before this.
    busy_until: Duration,
}

#[derive(Clone, Copy)]
enum Fate {
    ArrivesAt(Duration),
    ResendAt(Duration),
}

impl Wire {
    pub(super) fn new(rng: Rng) -> Self {
        let stream = Stream { window: FIRST_WINDOW, ..Stream::default() };
        let datagrams = BTreeMap::new();
        Self { rng, free_at: Duration::ZERO, is_in_burst: false, datagrams, sent: 0, stream }
    }

    pub(super) fn send(&mut self, now: Duration, link: &Link, channel: Channel, message: &[u8]) {
        if channel == Channel::Stream {
            // Four bytes frame a message.
            self.stream.written += message.len() as u64 + 4;
            self.stream.messages.push_back((self.stream.written, message.to_vec()));
            self.stream.busy_until = self.stream.busy_until.max(now);
        } else if self.free_at <= now + MAX_QUEUE
            && link.datagram_bytes.is_none_or(|most| message.len() <= most)
            && let Some(mut arrival) = self.carry(now, link, message.len() as u64)
        {
            for _ in 0..1 + u32::from(self.happens(link.duplicate_ppm)) {
                if self.happens(link.reorder_ppm) {
                    arrival += Duration::from_micros(self.rng.range(0..MAX_REORDER_US));
                }
                self.sent += 1;
                self.datagrams.insert((arrival, self.sent), message.to_vec());
            }
        }
    }

    /// Whether every stream message has been delivered.
    pub(super) fn is_drained(&self) -> bool {
        self.stream.messages.is_empty()
    }

    /// When something next arrives or is sent.
    pub(super) fn next_event(&self) -> Option<Duration> {
        let datagram = self.datagrams.first_key_value().map(|(&(at, _), _)| at);
        let segment = self.stream.segments.front().and_then(|&(.., fate)| match fate {
            Fate::ArrivesAt(at) => Some(at),
            Fate::ResendAt(_) => None,
        });
        [datagram, segment, self.next_segment_at()].into_iter().flatten().min()
    }

    /// Sends the segments that are due, and takes the next message that has arrived.
    pub(super) fn poll(&mut self, now: Duration, link: &Link) -> Option<(Channel, Vec<u8>)> {
        while let Some(at) = self.next_segment_at().filter(|&at| at <= now) {
            self.send_segment(at, link);
        }
        if let Some(datagram) = self.datagrams.first_entry().filter(|first| first.key().0 <= now) {
            return Some((Channel::Datagram, datagram.remove()));
        }
        let stream = &mut self.stream;
        while let Some((end, ..)) = stream
            .segments
            .pop_front_if(|(.., fate)| matches!(fate, Fate::ArrivesAt(at) if *at <= now))
        {
            stream.delivered = end;
        }
        let (_, message) = stream.messages.pop_front_if(|(end, _)| *end <= stream.delivered)?;
        Some((Channel::Stream, message))
    }

    fn next_segment_at(&self) -> Option<Duration> {
        let stream = &self.stream;
        let fresh = (stream.segmented < stream.written).then_some(Duration::ZERO);
        let resends = stream.segments.iter().filter_map(|&(.., fate)| match fate {
            Fate::ResendAt(at) => Some(at),
            Fate::ArrivesAt(_) => None,
        });
        let wanted = fresh.or_else(|| resends.min())?;
        let excess = stream.in_flight.len().checked_sub(stream.window as usize);
        let has_room = excess.map_or(Duration::ZERO, |excess| stream.in_flight[excess]);
        Some(wanted.max(has_room).max(self.free_at).max(stream.busy_until))
    }

    fn send_segment(&mut self, now: Duration, link: &Link) {
        let stream = &mut self.stream;
        stream.busy_until = now;
        while stream.in_flight.pop_front_if(|at| *at <= now).is_some() {}
        let is_due =
            |(.., fate): &(u64, u64, Fate)| matches!(fate, Fate::ResendAt(at) if *at <= now);
        let index = stream.segments.iter().position(is_due).unwrap_or_else(|| {
            let length = (stream.written - stream.segmented).min(SEGMENT_BYTES as u64);
            stream.segmented += length;
            stream.segments.push_back((stream.segmented, length, Fate::ResendAt(now)));
            stream.segments.len() - 1
        });
        let arrival = self.carry(now, link, self.stream.segments[index].1);
        let answered = self.free_at + link.round_trip + Duration::from_millis(1);
        let stream = &mut self.stream;
        let noticed = answered + link.round_trip / 8 + link.jitter + Duration::from_millis(10);
        stream.segments[index].2 = arrival.map_or(Fate::ResendAt(noticed), Fate::ArrivesAt);
        stream.in_flight.push_back(answered);
        stream.adjust_window(now, link, arrival.is_none());
    }

    /// Passes a packet through the bottleneck, and says when it arrives, if it does.
    fn carry(&mut self, now: Duration, link: &Link, bytes: u64) -> Option<Duration> {
        let nanos = link.bits_per_second.map(|rate| (bytes + HEADER_BYTES) * 8_000_000_000 / rate);
        self.free_at = self.free_at.max(now) + Duration::from_nanos(nanos.unwrap_or(0));
        if self.is_lost(link) {
            return None;
        }
        let spread = u64::try_from(link.jitter.as_micros()).unwrap_or(u64::MAX / 4);
        let wobble = Duration::from_micros(self.rng.range(0..2 * spread + 1));
        Some(self.free_at + (link.round_trip / 2 + wobble).saturating_sub(link.jitter))
    }

    fn is_lost(&mut self, link: &Link) -> bool {
        if link.burst <= 1 || link.loss_ppm >= MILLION {
            return self.happens(link.loss_ppm);
        }
        // Two states, whose chances give runs of the wanted length and the wanted share in all.
        let leave = MILLION / link.burst;
        let enter =
            u64::from(leave) * u64::from(link.loss_ppm) / u64::from(MILLION - link.loss_ppm);
        let flips = if self.is_in_burst { leave } else { enter.min(MILLION.into()) as u32 };
        self.is_in_burst ^= self.happens(flips);
        self.is_in_burst
    }

    fn happens(&mut self, ppm: u32) -> bool {
        ppm > 0 && self.rng.odds(ppm, MILLION)
    }
}

impl Stream {
    fn adjust_window(&mut self, now: Duration, link: &Link, is_lost: bool) {
        if is_lost {
            if self.last_cut.is_none_or(|cut| now >= cut + link.round_trip) {
                self.window = (self.window * 7 / 10).max(MIN_WINDOW);
                self.last_cut = Some(now);
            }
        } else if 2 * self.in_flight.len() >= self.window as usize {
            // A segment is counted when it leaves and not a round trip later, so slow start takes
            // two of them for one of growth.
            self.growth += 1;
            if self.growth >= if self.last_cut.is_none() { 2 } else { self.window } {
                self.window += 1;
                self.growth = 0;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends one numbered message a millisecond, and gives what arrives with its time.
    fn carry(link: &str, channel: Channel, count: u32, bytes: usize) -> Vec<(Duration, u32)> {
        let link: Link = link.parse().unwrap();
        let (mut wire, mut arrived) = (Wire::new(Rng::new(1)), Vec::new());
        for ms in 0.. {
            let now = Duration::from_millis(ms.into());
            if ms < count {
                let mut message = u32::to_le_bytes(ms).to_vec();
                message.resize(bytes, 0);
                wire.send(now, &link, channel, &message);
            } else if wire.next_event().is_none() {
                break;
            }
            while let Some((_, message)) = wire.poll(now, &link) {
                arrived.push((now, u32::from_le_bytes(message[..4].try_into().unwrap())));
            }
        }
        arrived
    }

    #[test]
    fn datagrams_are_delayed_within_the_jitter() {
        let delays = carry("rtt=100,jitter=10", Channel::Datagram, 2000, 4);
        let delays = || delays.iter().map(|(at, sent)| at.as_millis() as u32 - sent);
        assert_eq!((delays().min(), delays().max(), delays().count()), (Some(41), Some(60), 2000));
    }

    #[test]
    fn bursts_lose_the_same_share_in_longer_runs() {
        let losses = |link| {
            let arrived = carry(link, Channel::Datagram, 50_000, 4);
            let runs = arrived.windows(2).filter(|pair| pair[1].1 > pair[0].1 + 1).count();
            (50_000 - arrived.len(), runs)
        };
        let ((single, single_runs), (burst, burst_runs)) =
            (losses("loss=10"), losses("loss=10,burst=5"));
        assert!(
            (4500..5500).contains(&single) && (4500..5500).contains(&burst),
            "{single} {burst}"
        );
        assert!(
            single_runs > 4000 && (850..1150).contains(&burst_runs),
            "{single_runs} {burst_runs}"
        );
    }

    #[test]
    fn datagrams_are_reordered_and_duplicated() {
        let arrived = carry("reorder=10,duplicate=10", Channel::Datagram, 5000, 4);
        assert!((5400..5600).contains(&arrived.len()));
        assert!(arrived.windows(2).filter(|pair| pair[1].1 < pair[0].1).count() > 300);
    }

    #[test]
    fn bandwidth_counts_the_headers() {
        let arrived = carry("kbps=28.8", Channel::Datagram, 36, 40);
        assert_eq!(arrived.last().unwrap().0, Duration::from_secs(1));
    }

    #[test]
    fn a_stream_arrives_whole_and_in_order_but_later_under_loss() {
        let clean = carry("rtt=100,kbps=1000", Channel::Stream, 100, 5000);
        let lossy = carry("rtt=100,jitter=20,loss=10,kbps=1000", Channel::Stream, 100, 5000);
        assert!(lossy.iter().map(|&(_, number)| number).eq(0..100));
        let (clean, lossy) = (clean[99].0, lossy[99].0);
        assert!(
            (4200..4600).contains(&clean.as_millis()) && lossy > clean * 3 / 2,
            "{clean:?} {lossy:?}"
        );
    }
}
