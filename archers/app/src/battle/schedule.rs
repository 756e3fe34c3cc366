//! Inflicting the faults that last a while on a rig, healing them, and timing the recovery.

use std::time::Duration;

use anyhow::Result;
use archers_rules::Battle;
use lockstride::testing::Rig;
use lockstride::{SeatToken, Session, Status};
use serde::Serialize;

use super::fault::{Fault, Harm};
use crate::figures::rounded;
use crate::player::Player;

const SLOW_TICK: Duration = Duration::from_millis(75);
/// A peer that plays within this many ticks of the foremost is back in play.
const IN_PLAY_TICKS: u64 = 10;
const TICKS_PER_SECOND: f64 = 20.0;
/// A peer that is out for this near to the end has no time left to resend an order.
const LAST_TICKS: u64 = 60;

pub(super) struct Schedule {
    entries: Vec<Entry>,
    /// By peer: what a killed one comes back with.
    tokens: Vec<Option<SeatToken>>,
}

struct Entry {
    fault: Fault,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Waiting,
    Lasts { until: Duration },
    Healed { at: Duration },
    Recovered { after: Duration },
}

#[derive(Serialize)]
pub(super) struct FaultFigures {
    pub(super) fault: String,
    /// From its end until its peer, or every peer, was back in play; none if that never was.
    pub(super) recovery_s: Option<f64>,
}

impl Schedule {
    pub(super) fn new(faults: &[Fault], peers: usize) -> Self {
        let lasting = faults.iter().filter(|fault| !matches!(fault.harm, Harm::Corrupt(_)));
        let entries = lasting.map(|it| Entry { fault: it.clone(), stage: Stage::Waiting });
        Self { entries: entries.collect(), tokens: vec![None; peers] }
    }

    /// When the next fault ends, if any lasts.
    pub(super) fn next_healing(&self) -> Option<Duration> {
        let until = |entry: &Entry| match entry.stage {
            Stage::Lasts { until } => Some(until),
            _ => None,
        };
        self.entries.iter().filter_map(until).min()
    }

    /// The tick by which a peer's orders must have run: the last, or that of a freeze to the end.
    pub(super) fn last_tick(&self, peer: usize, ticks: u64) -> u64 {
        let freezes = self.entries.iter().map(|it| &it.fault).filter(|fault| {
            let end = fault.tick + (fault.time.as_secs_f64() * TICKS_PER_SECOND) as u64;
            fault.harm == Harm::Freeze(peer) && end + LAST_TICKS >= ticks
        });
        freezes.map(|fault| fault.tick).min().unwrap_or(ticks)
    }

    /// Starts the faults whose tick this peer has reached.
    pub(super) fn inflict(&mut self, rig: &mut Rig<Battle>, peer: usize, player: &mut Player) {
        for Entry { fault, stage } in &mut self.entries {
            let Some(session) = rig.session(peer).filter(|it| it.current().is_some()) else {
                return;
            };
            let concerns_peer = fault.harm.peer().is_none_or(|victim| victim == peer);
            if *stage != Stage::Waiting || !concerns_peer || session.tick() < fault.tick {
                continue;
            }
            *stage = Stage::Lasts { until: rig.now() + fault.time };
            match fault.harm {
                Harm::Freeze(_) => rig.freeze(peer, fault.time),
                Harm::Slow(_) => rig.set_tick_cost(peer, SLOW_TICK),
                Harm::Relay => rig.stop_relay(),
                Harm::Corrupt(_) => {}
                Harm::Kill(_) => {
                    player.lose(session);
                    self.tokens[peer] = rig.kill(peer);
                }
                Harm::Wipe(_) => {
                    player.lose(session);
                    self.tokens[peer] = rig.wipe(peer);
                }
            }
        }
    }

    /// Ends the faults whose time is up. `revive` gives a killed peer a new session.
    pub(super) fn heal(
        &mut self,
        rig: &mut Rig<Battle>,
        revive: impl Fn(&mut Rig<Battle>, usize, Option<SeatToken>) -> Result<()>,
    ) -> Result<()> {
        for index in 0..self.entries.len() {
            let Entry { fault, stage } = &mut self.entries[index];
            if !matches!(*stage, Stage::Lasts { until } if until <= rig.now()) {
                continue;
            }
            *stage = Stage::Healed { at: rig.now() };
            let harm = fault.harm;
            let lasts =
                |it: &Entry| it.fault.harm == harm && matches!(it.stage, Stage::Lasts { .. });
            match harm {
                _ if self.entries.iter().any(lasts) => {}
                Harm::Freeze(_) | Harm::Corrupt(_) => {}
                Harm::Slow(peer) => rig.set_tick_cost(peer, Duration::ZERO),
                Harm::Relay => rig.start_relay(),
                Harm::Kill(peer) | Harm::Wipe(peer) => revive(rig, peer, self.tokens[peer].take())?,
            }
        }
        Ok(())
    }

    /// Notes the faults that have been got over, just after this peer's frame.
    pub(super) fn time_recovery(&mut self, rig: &Rig<Battle>, peer: usize, foremost: u64) {
        let is_in_play = |session: &Session<Battle>| {
            matches!(
                session.status(),
                Status::Playing | Status::Finishing | Status::Finished { .. }
            ) && session.tick() + IN_PLAY_TICKS >= foremost
        };
        let is_back = |peer| rig.session(peer).is_some_and(is_in_play);
        for Entry { fault, stage } in &mut self.entries {
            if let Stage::Healed { at } = *stage
                && match fault.harm.peer() {
                    Some(victim) => victim == peer && is_back(peer),
                    None => (0..rig.peers()).all(is_back),
                }
            {
                *stage = Stage::Recovered { after: rig.now() - at };
            }
        }
    }

    pub(super) fn figures(&self) -> Vec<FaultFigures> {
        let figures = |Entry { fault, stage }: &Entry| FaultFigures {
            fault: fault.text.clone(),
            recovery_s: match stage {
                Stage::Recovered { after } => Some(rounded(after.as_secs_f64())),
                _ => None,
            },
        };
        self.entries.iter().map(figures).collect()
    }
}
