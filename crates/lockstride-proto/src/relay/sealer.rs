//! Sealing turns: when the next one is due, and what goes into it.

use std::time::Duration;

use super::context::Context;
use super::governor::{Governor, Strain};
use super::member::Member;
use super::queues::Queues;
use super::seating::Seating;
use super::window::Window;
use crate::seat::{SeatSet, SeatStatus};
use crate::wire::{self, Change, Ledger, Link, Tempo, Turn};

/// The clock stops when even the foremost player is this far behind, beyond its round trip.
const MAX_LEAD: Duration = Duration::from_secs(3);
/// How long the first realtime turn waits for players that are still making their state.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// Later than this, the clock starts afresh instead of sealing all the turns that it missed.
const MAX_LATENESS: Duration = Duration::from_secs(1);

pub(super) struct Sealer {
    pub(super) ledger: Ledger,
    pub(super) window: Window,
    pub(super) queues: Queues,
    /// The speed and the pause as the players want them.
    pub(super) wanted: Tempo,
    /// When the last turn was sealed, or the match started or resumed.
    pub(super) since: Duration,
    /// How long the last turn lasts.
    pub(super) length: Duration,
    governor: Governor,
    /// When the next turn is due by the clock; none while the clock stands still.
    due: Option<Duration>,
    /// The epoch that the next turn announces.
    new_epoch: Option<u32>,
}

/// Why no turn can be sealed now.
pub(super) enum Hold {
    Until(Duration),
    /// Strict pacing: these seats' orders are missing.
    Orders(SeatSet),
    /// The match is paused, or has nobody to play it.
    Idle,
}

impl Sealer {
    pub(super) fn new(
        context: &Context,
        ledger: Ledger,
        window: Window,
        new_epoch: Option<u32>,
    ) -> Self {
        Self {
            queues: Queues::new(&ledger, context.limits.command_bytes_per_second),
            wanted: ledger.tempo,
            ledger,
            window,
            since: context.now,
            length: Duration::ZERO,
            governor: Governor::new(),
            due: None,
            new_epoch,
        }
    }

    pub(super) fn is_paused(&self) -> bool {
        self.ledger.tempo.paused_by.is_some() && self.wanted.paused_by.is_some()
    }

    /// How long this peer's state would take to reach the newest turn at the match's speed.
    pub(super) fn lag_of(&self, member: &Member) -> Duration {
        self.ledger.tempo.duration_of(self.ledger.tick.saturating_sub(member.progress.tick))
    }

    /// Seals the next turn if it is due.
    pub(super) fn try_seal(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
    ) -> Result<(), Hold> {
        let now = context.now;
        let awaits_any = seating.players().any(|member| member.awaited);
        if self.is_paused() || !awaits_any && !self.is_anyone_ready(now, seating) {
            self.due = None;
            return Err(Hold::Idle);
        }
        let due = if awaits_any {
            let closed = |member: &Member| member.line.as_ref().and_then(|line| line.closed);
            let open = seating
                .players()
                .filter(|member| member.awaited && closed(member) < Some(self.ledger.turn));
            let missing: SeatSet = open.flat_map(|member| member.seats.iter()).collect();
            if !missing.is_empty() {
                return Err(Hold::Orders(missing));
            }
            // Peers set the pace, but can't make the relay spin.
            wait_until(now, self.since + self.length / 4)?;
            self.due.map(|_| now)
        } else {
            wait_until(now, self.due.unwrap_or(now))?;
            self.due.inspect(|&due| context.metrics.turn_lateness.record(now - due))
        };
        let due = due.filter(|&due| now - due < MAX_LATENESS);
        self.seal(context, seating, due.is_none());
        (self.since, self.due) = (now, Some(due.unwrap_or(now) + self.length));
        Ok(())
    }

    fn is_anyone_ready(&self, now: Duration, seating: &Seating) -> bool {
        let is_starting = self.ledger.turn == 0 && now - self.since < START_PATIENCE;
        if is_starting && seating.players().any(|member| member.line.is_some() && !member.follows())
        {
            return false;
        }
        seating.players().any(|member| {
            let lead = MAX_LEAD + member.round_trip() + self.length;
            member.follows() && !member.progress.finished && self.lag_of(member) < lead
        })
    }

    fn seal(&mut self, context: &mut Context, seating: &mut Seating, after_break: bool) {
        let now = context.now;
        let ledger = &mut self.ledger;
        let Tempo { speed_percent, paused_by, .. } = self.wanted;
        let mut tempo = Tempo { speed_percent, paused_by, ..ledger.tempo };
        let ticks = self.governor.plan(now, ledger, &mut tempo, strain(now, seating));

        // A seat's commands start in the turn after the one that tells the game of its player.
        self.queues.follow_roster(&seating.roster, ledger);
        let told = ledger.roster.seats_with(SeatStatus::Playing);
        let playing = seating.roster.seats_with(SeatStatus::Playing);
        let open = playing.iter().filter(|&seat| told.contains(seat)).collect();
        let (batches, resigned) = self.queues.fill(now, ledger.turn, open);
        seating.set_status(resigned, SeatStatus::Resigned, |_| true);

        let epoch = self.new_epoch.take();
        let mut changes = Vec::new();
        changes.extend(epoch.map(|number| Change::Epoch { number, turns_kept: ledger.turn }));
        changes.extend(after_break.then_some(Change::Break));
        changes.extend((tempo != ledger.tempo).then_some(Change::Tempo(tempo)));
        changes.extend(ledger.roster.changes_to(&seating.roster));

        let turn = Turn { ticks, changes, batches };
        let bytes = wire::encode(&turn);
        ledger.apply(&turn, Link { chain: ledger.link.chain_after(&bytes), tag: [0; 8] });
        context.secret.sign(ledger);
        self.window.push(bytes, ledger.link, now);
        self.length = tempo.duration_of(ticks.into());
        context.metrics.turns_sealed += 1;
        context.metrics.commands_sealed +=
            turn.batches.iter().map(|batch| batch.commands.len() as u64).sum::<u64>();
    }
}

fn wait_until(now: Duration, due: Duration) -> Result<(), Hold> {
    if now >= due { Ok(()) } else { Err(Hold::Until(due)) }
}

fn strain(now: Duration, seating: &Seating) -> Strain {
    let active =
        seating.players().filter(|member| member.is_active(now) && !member.progress.finished);
    active.fold(Strain::default(), |worst, member| {
        let path = member.path().filter(|path| path.round_trip().is_some());
        let round_trip = path.map(|path| path.high_round_trip() + path.echo_allowance());
        Strain {
            round_trip: worst.round_trip.max(round_trip.unwrap_or_default()),
            tick_cost_us: worst.tick_cost_us.max(member.progress.tick_cost_us),
        }
    })
}
