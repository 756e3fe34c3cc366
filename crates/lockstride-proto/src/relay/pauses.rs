//! Pauses and their budget. What each seat has used is in the roster, so a restart forgives nothing.

use std::time::Duration;

use super::sealer::Sealer;
use super::seating::Seating;
use crate::options::PauseBudget;
use crate::seat::Seat;
use crate::text::{InvalidValue, ensure};

#[derive(Default)]
pub(super) struct Pauses {
    /// Since when the pause has been on its player's time; none while it is on nobody's.
    timed_since: Option<Duration>,
}

impl Pauses {
    /// Pauses for this seat, unless the match is paused already.
    pub(super) fn begin(
        &mut self,
        now: Duration,
        by: Seat,
        seating: &mut Seating,
        sealer: &mut Sealer,
    ) -> Result<(), InvalidValue> {
        if sealer.paused_by().is_some() {
            return Ok(());
        }
        if !seating.roster().has_one_peer() {
            let budget = sealer.ledger().room.options.pause_budget;
            let left = budget.minus(seating.pauses_used_by(by));
            ensure(left.pauses > 0, || {
                format!("you have no pause left, of the {} that each player has", budget.pauses)
            })?;
            ensure(left.time_ms > 0, || {
                let seconds = budget.time_ms / 1000;
                format!("you have paused for all of the {seconds} s that each player has")
            })?;
            seating.use_pauses(by, PauseBudget { pauses: 1, time_ms: 0 });
        }
        sealer.set_paused(Some(by), now);
        Ok(())
    }

    pub(super) fn end(&mut self, now: Duration, seating: &mut Seating, sealer: &mut Sealer) {
        if let Some(by) = sealer.paused_by() {
            self.charge(now, by, seating);
            sealer.set_paused(None, now);
        }
    }

    /// Ends a pause whose player's time has run out. A peer that is alone keeps nobody waiting, so
    /// its time doesn't run.
    pub(super) fn advance(&mut self, now: Duration, seating: &mut Seating, sealer: &mut Sealer) {
        let Some(by) = sealer.paused_by() else { return };
        if seating.roster().has_one_peer() {
            return self.charge(now, by, seating);
        }
        let left = sealer.ledger().room.options.pause_budget.minus(seating.pauses_used_by(by));
        let since = *self.timed_since.get_or_insert(now);
        if now - since >= Duration::from_millis(left.time_ms.into()) {
            self.end(now, seating, sealer);
        }
    }

    fn charge(&mut self, now: Duration, by: Seat, seating: &mut Seating) {
        if let Some(since) = self.timed_since.take() {
            let time_ms = u32::try_from((now - since).as_millis()).unwrap_or(u32::MAX);
            seating.use_pauses(by, PauseBudget { pauses: 0, time_ms });
        }
    }
}
