//! What a player feels of their commands: when each first shows, and whether it stays on that tick.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use lockstride_proto::CommandId;

use crate::notice::Notice;
use crate::stats::Stats;

/// The felt latency is the mean of this many commands'.
const MEMORY: usize = 8;

#[derive(Default)]
pub(super) struct Felt {
    /// The commands that hope for a tick, until they have run. The peer's outbox bounds them.
    hoping: BTreeMap<CommandId, Hoping>,
    latencies: VecDeque<Duration>,
    predicted: u64,
    displaced: u64,
}

struct Hoping {
    given_at: Duration,
    hoped_for: u64,
    shown_on: Option<u64>,
}

impl Felt {
    pub(super) fn note_sent(&mut self, id: CommandId, given_at: Duration, hoped_for: u64) {
        self.hoping.insert(id, Hoping { given_at, hoped_for, shown_on: None });
    }

    /// A predicted tick has run a seat's commands before `next`.
    pub(super) fn note_shown(
        &mut self,
        now: Duration,
        next: CommandId,
        tick: u64,
        notices: &mut Vec<Notice>,
    ) {
        for (&id, hoping) in self.hoping.range_mut(CommandId::new(next.seat(), 0)..next) {
            if hoping.shown_on.is_none() {
                hoping.shown_on = Some(tick);
                let latency = now.saturating_sub(hoping.given_at);
                remember(&mut self.latencies, latency);
                notices.push(Notice::CommandShown { id, latency });
            }
        }
    }

    /// A confirmed tick has run this command. Says whether that was later than it hoped.
    pub(super) fn note_ran(
        &mut self,
        id: CommandId,
        latency: Duration,
        tick: u64,
        notices: Option<&mut Vec<Notice>>,
    ) -> bool {
        let hoping = self.hoping.remove(&id);
        if let Some(shown_on) = hoping.as_ref().and_then(|it| it.shown_on) {
            self.predicted += 1;
            self.displaced += u64::from(shown_on != tick);
        } else {
            remember(&mut self.latencies, latency);
            notices.into_iter().for_each(|it| it.push(Notice::CommandShown { id, latency }));
        }
        hoping.is_some_and(|it| tick > it.hoped_for)
    }

    pub(super) fn add_stats(&self, stats: Stats) -> Stats {
        let (sum, count) = (self.latencies.iter().sum::<Duration>(), self.latencies.len());
        Stats {
            felt_latency: sum / count.max(1) as u32,
            commands_predicted: self.predicted,
            commands_displaced: self.displaced,
            ..stats
        }
    }
}

fn remember(latencies: &mut VecDeque<Duration>, latest: Duration) {
    latencies.truncate(MEMORY - 1);
    latencies.push_front(latest);
}
