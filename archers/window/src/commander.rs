//! Sending a session's orders: the player's, and those of the bots on its seats.

use std::collections::BTreeMap;

use archers_rules::{Battle, Command, Order, Reins, Setup, bot};
use lockstride::{Rng, Seat, SendError, Session, Status};

/// A bot thinks once in so many milliseconds of game time.
const BOT_PERIOD_MS: u64 = 1000;
/// An autopilot gives no order this near a match's tick limit, so that all of its orders run.
const QUIET_TICKS: u64 = 100;

pub(crate) struct Commander {
    rng: Rng,
    next_sequence: BTreeMap<Seat, u32>,
    /// The period in which each bot last thought.
    thought_in: BTreeMap<Seat, u64>,
    pub(crate) commands_sent: u64,
}

impl Commander {
    pub(crate) fn new(seed: u64) -> Self {
        let (next_sequence, thought_in) = Default::default();
        Self { rng: Rng::new(seed), next_sequence, thought_in, commands_sent: 0 }
    }

    pub(crate) fn send(
        &mut self,
        session: &mut Session<Battle>,
        seat: Seat,
        order: Order,
    ) -> Result<(), SendError> {
        let battle = session.current().ok_or(SendError::NotStarted)?;
        let side = battle.sides().get(seat.index()).ok_or(SendError::NotStarted)?;
        let (first, order) = (side.tally().next_sequence(), battle.shorten(seat, order));
        let sequence = self.next_sequence.entry(seat).or_insert(first);
        session.send_as(seat, Command { sequence: *sequence, order })?;
        *sequence = sequence.wrapping_add(1);
        self.commands_sent += 1;
        Ok(())
    }

    /// Lets a bot play each of the session's seats but the `human`'s.
    pub(crate) fn play_bots(&mut self, session: &mut Session<Battle>, human: Option<Seat>) {
        let limit = session.setup().and_then(Setup::tick_limit).filter(|_| human.is_none());
        let is_ending = limit.is_some_and(|limit| session.tick() + QUIET_TICKS > limit);
        if session.status() != Status::Playing || is_ending {
            return;
        }
        for seat in session.local_seats().iter().filter(|&seat| Some(seat) != human) {
            let Some(battle) = session.current() else { return };
            // They take turns, so that no frame has all their thinking.
            let shift = BOT_PERIOD_MS * seat.index() as u64 / battle.sides().len() as u64;
            let period = (battle.now().as_nanos() / 1_000_000 + shift) / BOT_PERIOD_MS;
            if self.thought_in.insert(seat, period) != Some(period)
                && seat.index() < battle.sides().len()
            {
                let order = bot::decide(battle, seat, &mut self.rng);
                // A save may hold the reins of whoever had the seat.
                if battle.champion(seat).is_some_and(|it| it.reins() != Reins::default()) {
                    let _ = session.hold_as(seat, Reins::default().into(), 0);
                }
                // If it is refused, as after resigning, the bot just thinks again.
                let _ = self.send(session, seat, order);
            }
        }
    }
}
