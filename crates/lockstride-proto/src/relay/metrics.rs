//! What a relay counts.

use std::time::Duration;

/// What a relay holds now, and what it has done since it started.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayMetrics {
    /// Rooms now, lobbies included.
    pub rooms: u64,
    /// Rooms whose match is being played now. A drain is over when none is left.
    pub matches: u64,
    /// Connections now.
    pub connections: u64,
    /// Turns sealed.
    pub turns_sealed: u64,
    /// Commands sealed.
    pub commands_sealed: u64,
    /// Protocol bytes received.
    pub bytes_received: u64,
    /// Protocol bytes sent.
    pub bytes_sent: u64,
    /// Connections refused or thrown out.
    pub refusals: u64,
    /// Peers found to have another hash than the majority.
    pub desyncs: u64,
    /// Matches that have become disputed, or came back so.
    pub disputes: u64,
    /// Matches rebuilt from their peers.
    pub rebuilds: u64,
    /// Matches handed on to a successor or a fallback.
    pub moves: u64,
    /// How long after its time each realtime turn was sealed.
    pub turn_lateness: LatenessHistogram,
}

impl RelayMetrics {
    /// Adds up those of a relay's shards.
    #[doc(hidden)]
    pub fn total(shards: impl Iterator<Item = Self>) -> Self {
        shards.fold(Self::default(), |a, b| Self {
            rooms: a.rooms + b.rooms,
            matches: a.matches + b.matches,
            connections: a.connections + b.connections,
            turns_sealed: a.turns_sealed + b.turns_sealed,
            commands_sealed: a.commands_sealed + b.commands_sealed,
            bytes_received: a.bytes_received + b.bytes_received,
            bytes_sent: a.bytes_sent + b.bytes_sent,
            refusals: a.refusals + b.refusals,
            desyncs: a.desyncs + b.desyncs,
            disputes: a.disputes + b.disputes,
            rebuilds: a.rebuilds + b.rebuilds,
            moves: a.moves + b.moves,
            turn_lateness: LatenessHistogram {
                counts: std::array::from_fn(|i| {
                    a.turn_lateness.counts[i] + b.turn_lateness.counts[i]
                }),
                sum: a.turn_lateness.sum + b.turn_lateness.sum,
            },
        })
    }
}

/// Counts of how late turns were sealed.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LatenessHistogram {
    /// One for each bound, and one for the rest.
    counts: [u64; Self::BOUNDS_MS.len() + 1],
    sum: Duration,
}

impl LatenessHistogram {
    const BOUNDS_MS: [u64; 9] = [1, 2, 3, 5, 10, 20, 50, 100, 250];

    /// Each bound with how many turns were at most that late.
    pub fn buckets(&self) -> impl Iterator<Item = (Duration, u64)> {
        Self::BOUNDS_MS.into_iter().zip(self.counts).scan(0, |total, (bound, count)| {
            *total += count;
            Some((Duration::from_millis(bound), *total))
        })
    }

    /// How many turns were counted.
    pub fn count(&self) -> u64 {
        self.counts.iter().sum()
    }

    /// Their lateness added up.
    pub fn sum(&self) -> Duration {
        self.sum
    }

    pub(super) fn record(&mut self, lateness: Duration) {
        let bucket = Self::BOUNDS_MS.partition_point(|&ms| Duration::from_millis(ms) < lateness);
        self.counts[bucket] += 1;
        self.sum += lateness;
    }
}
