//! What an onlooker measures of a battle as a whole.

use std::time::Duration;

use archers_rules::Battle;
use lockstride::{Fx, Notice, Session, Vec2, fx};

/// A soldier this fast is walking, and not just being jostled.
const WALKING_SPEED: Fx = fx!(0.6);
/// Counting soldiers is dear, so it is done on one tick in so many.
const COUNT_INTERVAL: u64 = 7;

#[derive(Default)]
pub(super) struct Watch {
    /// The highest tick that any peer has reached.
    pub(super) foremost: u64,
    /// Whether the relay has seen hashes differ.
    pub(super) saw_desync: bool,
    /// When a peer last ran a tick.
    pub(super) last_tick_at: Duration,
    first_tick_at: Option<Duration>,
    /// By peer.
    ticks: Vec<u64>,
    next_count: u64,
    counts: Vec<Count>,
}

/// Soldiers on one tick.
#[derive(Default)]
pub(super) struct Count {
    alive: u64,
    pub(super) moving: u64,
    pub(super) walking: u64,
    pub(super) fighting: u64,
}

impl Watch {
    pub(super) fn new(peers: usize) -> Self {
        Self { ticks: vec![0; peers], next_count: 1, ..Self::default() }
    }

    /// Looks at the frame that a peer has just made.
    pub(super) fn observe(&mut self, peer: usize, session: &Session<Battle>, now: Duration) {
        let Some(battle) = session.current() else { return };
        self.saw_desync |=
            session.frame().notices().iter().any(|it| matches!(it, Notice::Desync { .. }));
        let tick = session.tick();
        if std::mem::replace(&mut self.ticks[peer], tick) != tick {
            self.first_tick_at.get_or_insert(now);
            (self.last_tick_at, self.foremost) = (now, self.foremost.max(tick));
        }
        if tick >= self.next_count {
            self.next_count = tick + COUNT_INTERVAL;
            self.counts.push(Count::of(battle));
        }
    }

    /// From the first tick on any peer to the last tick on the last.
    pub(super) fn duration(&self) -> Duration {
        self.last_tick_at - self.first_tick_at.unwrap_or(self.last_tick_at)
    }

    /// So many soldiers on an average tick.
    pub(super) fn mean(&self, of: impl Fn(&Count) -> u64) -> f64 {
        self.average(|count| of(count) as f64)
    }

    /// So large a share of the living soldiers on an average tick.
    pub(super) fn share(&self, of: impl Fn(&Count) -> u64) -> f64 {
        self.average(|count| of(count) as f64 / count.alive.max(1) as f64)
    }

    fn average(&self, of: impl Fn(&Count) -> f64) -> f64 {
        self.counts.iter().map(of).sum::<f64>() / self.counts.len().max(1) as f64
    }
}

impl Count {
    fn of(battle: &Battle) -> Self {
        let mut count = Self::default();
        for soldier in battle.units().filter(|unit| unit.kind.is_soldier()) {
            let velocity = battle.world().velocity(soldier.id).unwrap_or_default();
            let victim = soldier.target.and_then(|target| battle.unit(target));
            let fights =
                victim.is_some_and(|it| soldier.at.is_within(it.at, soldier.kind.range(it.kind)));
            count.alive += 1;
            count.moving += u64::from(velocity != Vec2::ZERO);
            count.walking += u64::from(!velocity.is_within(Vec2::ZERO, WALKING_SPEED));
            count.fighting += u64::from(fights);
        }
        count
    }
}
