//! What a lane has learnt of its link, and how much redundancy that link is worth.

use std::time::Duration;

use super::format::MAX_PAYLOAD_BYTES;

const SAMPLES: usize = 12;
const JITTER_MEMORY: usize = 64;
const UNKNOWN_ROUND_TRIP: Duration = Duration::from_millis(150);
/// The lowest round trip is remembered for one to two of these, so that a new route is learnt.
const FLOOR_PERIOD: Duration = Duration::from_secs(10);
/// Round trips that all lie this far above the floor, plus the jitter, show a standing queue.
const STANDING_QUEUE: Duration = Duration::from_millis(50);
/// It takes so many round trips in a row to show one.
const QUEUE_SAMPLES: usize = 5;
/// Round trips differ by so much only because each end looks once a frame.
const FRAME: Duration = Duration::from_millis(20);
/// A queue this long that doesn't shrink has stopped growing only because it overflows.
const FULL_QUEUE: Duration = Duration::from_millis(600);
const SETTLING: Duration = Duration::from_millis(600);
/// One round trip this far above the floor stops a bulk transfer from growing.
const BULK_QUEUE: Duration = Duration::from_millis(150);
/// Less than the headers that a datagram takes.
const TRIFLING_BYTES: u64 = 48;
const TRIFLE_SPACING: Duration = Duration::from_millis(100);
const FIRST_CALM: Duration = Duration::from_secs(65);
const MAX_CALM: Duration = Duration::from_secs(120);
/// A narrow link that loses nothing gains little by echoes, and trying them again stalls it.
const NARROW_CALM: Duration = Duration::from_secs(300);
/// Loss is an average over about this many datagrams.
const LOSS_MEMORY: u32 = 256;
const MILLION: u32 = 1_000_000;
/// Echoes bring the share of frames that come late down to about this.
const TOLERATED_LOSS_PPM: u32 = 500;

/// What is given up to save bytes, step by step while a queue keeps growing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Thrift {
    Nothing,
    Echoes,
    /// Every second datagram: two turns share one header.
    Half,
    ThreeQuarters,
}

#[derive(Clone, Debug)]
pub(crate) struct Path {
    recent: [Duration; SAMPLES],
    samples: usize,
    typical: Duration,
    high: Duration,
    /// Stands for the jitter, as a growing queue only ever raises the round trip.
    mean_fall: Duration,
    /// The lowest round trips of the last period and of this one.
    floors: [Duration; 2],
    period_ends: Duration,
    loss_ppm: u32,
    datagrams: u32,
    thrift: Thrift,
    /// A queue has kept moving, whereas a longer route is one step.
    is_narrow: bool,
    /// The queue when thrift last grew.
    queue_then: Duration,
    changed_at: Duration,
    /// How long the link must be free of a queue before thrift shrinks.
    calm: Duration,
    calm_since: Duration,
}

impl Path {
    pub(super) fn new(now: Duration) -> Self {
        Self {
            recent: [Duration::ZERO; SAMPLES],
            samples: 0,
            typical: UNKNOWN_ROUND_TRIP,
            high: UNKNOWN_ROUND_TRIP,
            mean_fall: Duration::ZERO,
            floors: [Duration::MAX; 2],
            period_ends: now + FLOOR_PERIOD,
            loss_ppm: 0,
            datagrams: 0,
            thrift: Thrift::Nothing,
            is_narrow: false,
            queue_then: Duration::ZERO,
            changed_at: now,
            calm: FIRST_CALM,
            calm_since: now,
        }
    }

    /// The median of the latest round trips.
    pub(crate) fn round_trip(&self) -> Option<Duration> {
        (self.samples > 0).then_some(self.typical)
    }

    /// Nearly the highest of the latest round trips: one hiccup doesn't move it.
    pub(crate) fn high_round_trip(&self) -> Duration {
        self.high
    }

    pub(crate) fn loss_permille(&self) -> u32 {
        (self.loss_ppm + 500) / 1000
    }

    /// How much later than its first sending a frame may still come without being resent.
    pub(crate) fn echo_allowance(&self) -> Duration {
        Duration::from_millis(20) * self.echoes(true)
    }

    pub(super) fn echoes(&self, pressing: bool) -> u32 {
        let twice_lost_ppm = u64::from(self.loss_ppm).pow(2) / u64::from(MILLION);
        match self.thrift {
            Thrift::Nothing if twice_lost_ppm > (2 * TOLERATED_LOSS_PPM).into() => 2,
            Thrift::Nothing => u32::from(pressing || self.is_lossy()),
            _ => 0,
        }
    }

    /// A frame goes with its own datagram and the next one, and with their echoes.
    pub(super) fn useful_sends(&self) -> u32 {
        2 * (1 + self.echoes(false))
    }

    /// The most that an echo carries.
    pub(super) fn echo_bytes(&self) -> u64 {
        if self.is_lossy() { MAX_PAYLOAD_BYTES } else { 256 }
    }

    /// How many bytes already sent ride along with the next ones.
    pub(super) fn repeat_bytes(&self) -> u64 {
        match (self.thrift, self.is_lossy()) {
            (Thrift::Nothing, true) => 640,
            (_, true) => 96,
            // A link is not trusted until it has had time to lose something.
            (Thrift::Nothing, false) if self.datagrams < LOSS_MEMORY => 640,
            (Thrift::Nothing, false) => 16,
            (_, false) => 0,
        }
    }

    /// The least time between the datagrams of a steady flow.
    pub(super) fn spacing(&self) -> Duration {
        Duration::from_millis(match self.thrift {
            Thrift::Nothing | Thrift::Echoes => 0,
            Thrift::Half => 100,
            Thrift::ThreeQuarters => 200,
        })
    }

    /// The same for these few bytes or many. On a narrow link a turn with no commands isn't worth a
    /// header of its own, and the jitter buffer hides its wait for the next.
    pub(super) fn spacing_for(&self, bytes: u64) -> Duration {
        if self.thrift == Thrift::Echoes && self.is_narrow && bytes < TRIFLING_BYTES {
            TRIFLE_SPACING
        } else {
            self.spacing()
        }
    }

    pub(crate) fn is_narrow(&self) -> bool {
        self.is_narrow
    }

    pub(crate) fn is_queueing(&self) -> bool {
        self.sample(0).saturating_sub(self.floor()) > BULK_QUEUE
    }

    pub(super) fn note_datagram(&mut self, lost: bool) {
        self.datagrams = (self.datagrams + 1).min(LOSS_MEMORY);
        let memory = self.datagrams.max(LOSS_MEMORY / 8);
        self.loss_ppm -= self.loss_ppm.div_ceil(memory);
        self.loss_ppm += u32::from(lost) * MILLION / memory;
    }

    pub(super) fn note_round_trip(&mut self, now: Duration, sample: Duration) {
        let memory = self.samples.clamp(1, JITTER_MEMORY) as u32;
        let fall = self.sample(0).saturating_sub(sample);
        self.mean_fall = (self.mean_fall * (memory - 1) + fall) / memory;
        self.recent[self.samples % SAMPLES] = sample;
        self.samples += 1;
        if now >= self.period_ends {
            self.floors = [self.floors[1], sample];
            self.period_ends = now + FLOOR_PERIOD;
        }
        self.floors[1] = self.floors[1].min(sample);

        let mut sorted = self.recent;
        let sorted = &mut sorted[..self.samples.clamp(1, SAMPLES)];
        sorted.sort_unstable();
        self.typical = sorted[sorted.len() / 2];
        self.high = sorted[sorted.len() * 5 / 6];
        if self.samples >= QUEUE_SAMPLES {
            self.follow_queue(now);
        }
    }

    fn follow_queue(&mut self, now: Duration) {
        let lowest = (0..QUEUE_SAMPLES).map(|age| self.sample(age)).min().unwrap_or_default();
        let queue = lowest.saturating_sub(self.floor());
        if queue > STANDING_QUEUE + (4 * self.mean_fall).min(FULL_QUEUE / 2) {
            self.calm_since = now;
            let has_moved = |&age: &usize| self.sample(age).abs_diff(self.sample(age - 1)) > FRAME;
            self.is_narrow |= (1..QUEUE_SAMPLES).filter(has_moved).count() > 1;
            // What was sent before the last step says nothing of that step.
            let settled_at = self.changed_at + self.sample(0) + SETTLING;
            if now < settled_at && self.thrift != Thrift::Nothing {
                self.queue_then = self.queue_then.max(queue);
            }
            // A longer route looks like a queue too, but doesn't keep growing.
            let has_grown = queue > self.queue_then + STANDING_QUEUE;
            let is_full = queue > FULL_QUEUE && queue + STANDING_QUEUE > self.queue_then;
            if (has_grown || is_full && now >= settled_at + SETTLING) && now >= settled_at {
                self.thrift = match self.thrift {
                    Thrift::Nothing => Thrift::Echoes,
                    // Holding turns back costs more delay than a short queue without repeats.
                    unchanged if queue < FULL_QUEUE && !self.is_lossy() => unchanged,
                    Thrift::Echoes => Thrift::Half,
                    _ => Thrift::ThreeQuarters,
                };
                self.queue_then = queue;
                self.changed_at = now;
            }
        } else if self.thrift != Thrift::Nothing && now >= self.calm_since + self.needed_calm() {
            self.thrift = match self.thrift {
                Thrift::ThreeQuarters => Thrift::Half,
                Thrift::Half => Thrift::Echoes,
                _ => Thrift::Nothing,
            };
            self.is_narrow &= self.thrift != Thrift::Nothing;
            // Each try that fails costs the player a hitch, so they get rarer.
            self.calm = (self.calm * 3).min(MAX_CALM);
            self.queue_then = Duration::ZERO;
            self.calm_since = now;
        }
    }

    fn needed_calm(&self) -> Duration {
        let is_content = self.thrift == Thrift::Echoes && self.is_narrow && !self.is_lossy();
        if is_content { NARROW_CALM } else { self.calm }
    }

    fn sample(&self, age: usize) -> Duration {
        self.recent[(self.samples + SAMPLES - 1 - age) % SAMPLES]
    }

    fn is_lossy(&self) -> bool {
        self.loss_ppm > TOLERATED_LOSS_PPM
    }

    fn floor(&self) -> Duration {
        self.floors[0].min(self.floors[1])
    }
}
