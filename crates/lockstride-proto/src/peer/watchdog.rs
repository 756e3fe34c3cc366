//! Noticing that a connection makes no progress, though something still comes through it. That
//! happens when a path drops large packets, or all that go one way.

use std::time::Duration;

use crate::lane::Lane;

/// How long the lane may wait for one byte, beyond three round trips.
const LANE_PATIENCE: Duration = Duration::from_millis(1500);
const LONGEST_ROUND_TRIP: Duration = Duration::from_millis(1500);
/// A stream that has been quiet for so long is asked for a sign.
const PING_AFTER: Duration = Duration::from_secs(5);
/// And is given up on after so long, in which the narrowest link carries a whole chunk.
const STREAM_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub(super) struct Watchdog {
    outgoing: Wait,
    incoming: Wait,
    stream_quiet: Duration,
}

/// For how long a lane has been waiting for the byte at this offset.
#[derive(Default)]
struct Wait {
    offset: Option<u64>,
    time: Duration,
}

pub(super) enum Finding {
    Flowing,
    PingDue,
    Stuck,
}

impl Watchdog {
    pub(super) fn note_stream_message(&mut self) {
        self.stream_quiet = Duration::ZERO;
    }

    pub(super) fn advance(&mut self, elapsed: Duration, lane: &Lane) -> Finding {
        let (awaited, path) = (lane.awaited(), lane.path());
        self.outgoing.advance(elapsed, awaited.outgoing);
        self.incoming.advance(elapsed, awaited.incoming);
        let was_quiet_for = self.stream_quiet;
        // On a full link, the stream yields to the datagrams.
        if !path.is_queueing() {
            self.stream_quiet += elapsed;
        }
        let patience = LANE_PATIENCE + 3 * path.high_round_trip().min(LONGEST_ROUND_TRIP);
        let waited = self.outgoing.time.max(self.incoming.time);
        if waited >= patience || self.stream_quiet >= STREAM_PATIENCE {
            Finding::Stuck
        } else if was_quiet_for < PING_AFTER && self.stream_quiet >= PING_AFTER {
            Finding::PingDue
        } else {
            Finding::Flowing
        }
    }
}

impl Wait {
    fn advance(&mut self, elapsed: Duration, offset: Option<u64>) {
        let is_same = offset.is_some() && offset == self.offset;
        self.time = if is_same { self.time + elapsed } else { Duration::ZERO };
        self.offset = offset;
    }
}
