//! Sealing turns: when the next one is due, and what goes into it.

use std::time::Duration;

use super::context::Context;
use super::governor::{Governor, Strain};
use super::member::{Attendance, Member};
use super::queues::Queues;
use super::seating::Seating;
use super::signing::Signing;
use super::window::Window;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::{Violation, Watermark};
use crate::keys::Signature;
use crate::options::Pacing;
use crate::refusal::Refusal;
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::wire::{
    self, Action, Anchor, Blob, Change, Input, Ledger, Link, MAX_HOLD_BACK, Roster, Tempo, Tenure,
    Turn, checkpoint_of,
};

/// The clock stops when even the foremost player is this far behind, beyond its round trip.
const MAX_LEAD: Duration = Duration::from_secs(3);
/// How long the first realtime turn waits for players that are still making their state.
const START_PATIENCE: Duration = Duration::from_secs(10);
/// Later than this, the clock starts afresh instead of sealing all the turns that it missed.
const MAX_LATENESS: Duration = Duration::from_secs(1);
/// How far beyond the next two turns a command may hope for its tick.
const MAX_HOPE: Duration = Duration::from_secs(1);

pub(super) struct Sealer {
    /// After the newest turn.
    ledger: Ledger,
    window: Window,
    queues: Queues,
    /// These two are as the players want them. The next turn carries them.
    speed_percent: u32,
    paused_by: Option<Seat>,
    /// When the last turn was sealed, or the match started or resumed.
    since: Duration,
    /// How long the last turn lasts.
    length: Duration,
    governor: Governor,
    clock: Clock,
    /// Whose history it goes on from, if the match was rebuilt.
    rebuilt_by: Option<MemberId>,
    /// Before the first turn, if this relay has seen that.
    first: Option<Box<Ledger>>,
    /// The epoch that the next turn announces.
    new_epoch: Option<u32>,
    /// And the anchor.
    new_anchor: Option<Anchor>,
    pub(super) signing: Signing,
    checked_tick: Watermark,
    checked_epoch: Watermark,
}

/// A history that a player has handed back.
pub(super) struct History {
    pub(super) ledger: Ledger,
    /// The turns before the ledger.
    pub(super) window: Window,
    pub(super) by: MemberId,
    /// The highest that the match is known to have had.
    pub(super) last_epoch: u32,
    /// The last relay's, on this very ledger.
    pub(super) signature: Option<Signature>,
}

impl History {
    pub(super) fn new(context: &Context, ledger: Ledger, by: MemberId) -> Self {
        let window = Window::new(&ledger, context.limits.turn_window_bytes);
        Self { last_epoch: ledger.epoch, ledger, window, by, signature: None }
    }
}

#[derive(Clone, Copy)]
enum Clock {
    /// The next turn comes after a break.
    Stopped,
    Running {
        due: Duration,
    },
}

/// Why no turn can be sealed now.
pub(super) enum Hold {
    Until(Duration),
    /// Strict pacing: these seats' inputs are missing, and the turn is so late.
    Inputs {
        missing: SeatSet,
        overdue: Duration,
    },
    /// The match is paused, or has nobody to play it.
    Idle,
}

impl Sealer {
    pub(super) fn start(context: &Context, ledger: Ledger) -> Self {
        let window = Window::new(&ledger, context.limits.turn_window_bytes);
        Self::new(context, ledger, window, None)
    }

    /// Goes on in a new epoch from what the peers handed back.
    pub(super) fn resume(
        context: &Context,
        History { ledger, window, by, last_epoch, signature }: History,
    ) -> Self {
        let epoch = last_epoch.saturating_add(1);
        Self {
            rebuilt_by: Some(by),
            signing: Signing::after(signature),
            ..Self::new(context, ledger, window, Some(epoch))
        }
    }

    fn new(context: &Context, ledger: Ledger, window: Window, new_epoch: Option<u32>) -> Self {
        // Any peer can make the first state from the first ledger.
        let start = || Anchor { turn: 0, blob: Blob::new(wire::encode(&ledger)).info };
        Self {
            new_anchor: (ledger.turn == 0).then(start),
            first: (ledger.turn == 0).then(|| Box::new(ledger.clone())),
            queues: Queues::new(&ledger, context.limits.command_bytes_per_second),
            speed_percent: ledger.tempo.speed_percent,
            paused_by: ledger.tempo.paused_by,
            ledger,
            window,
            since: context.now,
            length: Duration::ZERO,
            governor: Governor::new(),
            clock: Clock::Stopped,
            rebuilt_by: None,
            new_epoch,
            signing: Signing::default(),
            checked_tick: Watermark::default(),
            checked_epoch: Watermark::default(),
        }
    }

    pub(super) fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// What the match has started from, while the window has every turn since.
    pub(super) fn first_ledger(&self) -> Option<&Ledger> {
        self.first.as_deref().filter(|_| self.window.start() == 0)
    }

    pub(super) fn rebuilt_by(&self) -> Option<MemberId> {
        self.rebuilt_by
    }

    pub(super) fn window(&self) -> &Window {
        &self.window
    }

    pub(super) fn turn_length(&self) -> Duration {
        self.length
    }

    /// Whether the next turn's time is set, whatever the peers send.
    pub(super) fn goes_by_the_clock(&self) -> bool {
        self.ledger.room.options.pacing == Pacing::Realtime
            && matches!(self.clock, Clock::Running { .. })
    }

    /// A pause takes hold once a turn has told the peers of it.
    pub(super) fn is_paused(&self) -> bool {
        self.ledger.tempo.paused_by.is_some() && self.paused_by.is_some()
    }

    /// Who wants the match paused, whether or not a turn has told of it yet.
    pub(super) fn paused_by(&self) -> Option<Seat> {
        self.paused_by
    }

    pub(super) fn set_paused(&mut self, by: Option<Seat>, now: Duration) {
        if self.is_paused() {
            // The time-out for a strict turn doesn't count the pause.
            self.since = now;
        }
        self.paused_by = by;
    }

    pub(super) fn announce(&mut self, anchor: Anchor) {
        self.new_anchor.get_or_insert(anchor);
    }

    pub(super) fn begin_tenure(&mut self, tenure: Tenure) {
        self.signing.begin_tenure(tenure);
    }

    /// As it stands now, whether or not a turn has told of it yet.
    pub(super) fn tenure(&self) -> Option<Tenure> {
        self.signing.new_tenure().or(self.ledger.tenure)
    }

    /// Seals a turn whatever the time and whoever is ready, as the relay goes or the match ends.
    pub(super) fn seal_now(&mut self, context: &mut Context, seating: &mut Seating) {
        self.seal(context, seating, true);
    }

    pub(super) fn set_speed(&mut self, percent: u32) {
        self.speed_percent = percent;
    }

    /// How long this peer's state would take to reach the newest turn at the match's speed.
    pub(super) fn lag_of(&self, member: &Member) -> Duration {
        self.ledger.tempo.duration_of(self.ledger.tick.saturating_sub(member.progress.tick))
    }

    /// Drops the inputs of any process that no longer holds its seat.
    pub(super) fn follow_roster(&mut self, roster: &Roster) {
        self.queues.follow_roster(roster, &self.ledger);
    }

    pub(super) fn has_inputs_of(&self, seat: Seat) -> bool {
        !self.queues.is_empty(seat)
    }

    /// Queues an input for a turn, unless it has been taken before or is for another's seat.
    pub(super) fn take_input(
        &mut self,
        now: Duration,
        seating: &Seating,
        sender: &Member,
        mut input: Input,
    ) -> Result<(), Refusal> {
        let room = &self.ledger.room;
        if let Some(bytes) = input.action.command()
            && bytes.len() > room.command_bytes as usize
        {
            return Err(Refusal::Invalid(format!("a command of {} bytes", bytes.len())));
        }
        let mut from = now;
        if room.options.even_latency && room.options.pacing == Pacing::Realtime {
            let active = seating.players().filter(|player| player.is_active(now));
            let worst = active.map(Member::round_trip).max().unwrap_or_default();
            from += worst.saturating_sub(sender.round_trip()).min(MAX_HOLD_BACK);
        }
        input.turn = input.turn.min(self.ledger.turn + 1);
        if let Action::Timed { tick, .. } = &mut input.action {
            let furthest = self.ledger.tempo.ticks_in(MAX_HOPE + 2 * self.length);
            *tick = (*tick).min(self.ledger.tick + furthest);
        }
        self.follow_roster(seating.roster());
        self.queues.add(sender.holder, input, from)
    }

    /// Seals the next turn if it is due.
    pub(super) fn try_seal(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
    ) -> Result<(), Hold> {
        let now = context.now;
        let awaits_any = seating.players().any(is_awaited);
        if self.is_paused() || (!awaits_any && !self.is_anyone_ready(now, seating)) {
            self.clock = Clock::Stopped;
            return Err(Hold::Idle);
        }
        // A turn that is a little late counts from when it was due, so that the clock keeps time.
        let mut starts_at = now;
        let mut after_break = matches!(self.clock, Clock::Stopped);
        if awaits_any {
            self.wait_for_inputs(now, seating)?;
        } else if let Clock::Running { due } = self.clock {
            wait_until(now, due)?;
            context.metrics.turn_lateness.record(now - due);
            if now - due < MAX_LATENESS {
                starts_at = due;
            } else {
                after_break = true;
            }
        }
        self.seal(context, seating, after_break);
        self.since = now;
        self.clock = Clock::Running { due: starts_at + self.length };
        Ok(())
    }

    fn wait_for_inputs(&self, now: Duration, seating: &Seating) -> Result<(), Hold> {
        let mut missing = SeatSet::EMPTY;
        for member in seating.players() {
            if is_awaited(member) && member.inputs_done() < Some(self.ledger.turn) {
                missing.extend(member.seats.iter());
            }
        }
        if !missing.is_empty() {
            let overdue = (now - self.since).saturating_sub(self.length);
            return Err(Hold::Inputs { missing, overdue });
        }
        // Peers set the pace, but can't make the relay spin.
        wait_until(now, self.since + self.length / 4)
    }

    fn is_anyone_ready(&self, now: Duration, seating: &Seating) -> bool {
        let is_starting = self.ledger.turn == 0 && now - self.since < START_PATIENCE;
        let is_loading = |member: &Member| member.line().is_some() && !member.is_subscribed();
        if is_starting && seating.players().any(is_loading) {
            return false;
        }
        if self.is_referee_short(seating) {
            return true;
        }
        seating.players().any(|member| {
            let lead = MAX_LEAD + member.round_trip() + self.length;
            member.is_subscribed() && !member.progress.finished && self.lag_of(member) < lead
        })
    }

    /// Whether the referee needs another turn, though no player does: to reach the checkpoint at which
    /// one claims the end, or to let the game hear that the last has left.
    fn is_referee_short(&self, seating: &Seating) -> bool {
        let is_beyond = |it: &Member| {
            it.progress.finished && checkpoint_of(it.progress.tick) > self.ledger.tick
        };
        let have_all_left = seating.players().all(|it| it.attendance() == Attendance::Leaving)
            && !self.ledger.roster.taken_seats().is_empty();
        seating.referee().is_some_and(|it| !it.progress.finished)
            && (have_all_left || seating.players().any(is_beyond))
    }

    fn seal(&mut self, context: &mut Context, seating: &mut Seating, after_break: bool) {
        let now = context.now;
        self.follow_roster(seating.roster());
        let Self { ledger, speed_percent, paused_by, .. } = self;
        let mut tempo =
            Tempo { speed_percent: *speed_percent, paused_by: *paused_by, ..ledger.tempo };
        let ticks = self.governor.plan(now, ledger, &mut tempo, strain(now, seating));

        // A seat's commands start in the turn after the one that tells the game of its player.
        let told = ledger.roster.seats_with(SeatStatus::Playing);
        let playing = seating.roster().seats_with(SeatStatus::Playing);
        let open = playing.iter().filter(|&seat| told.contains(seat)).collect();
        // Most of them, as nobody's commands are to wait for one player's link.
        let narrow =
            seating.players().filter(|it| it.path().is_some_and(|path| path.is_narrow())).count();
        let is_narrow = ledger.room.options.pacing == Pacing::Realtime
            && 2 * narrow > seating.players().count();
        let span = ledger.tick..ledger.tick + u64::from(ticks);
        let (batches, resigned) = self.queues.fill(now, ledger.turn, span, open, is_narrow);
        let (offsets, batches): (Vec<u8>, _) = batches.into_iter().unzip();
        seating.resign(resigned);

        let mut changes = Vec::new();
        if let Some(number) = self.new_epoch.take() {
            changes.push(Change::Epoch { number, turns_kept: ledger.turn });
        }
        if after_break {
            changes.push(Change::Break);
        }
        if tempo != ledger.tempo {
            changes.push(Change::Tempo(tempo));
        }
        changes.extend(Change::between(&ledger.roster, seating.roster()));
        self.signing.add_changes(context, ledger, self.new_anchor.is_some(), &mut changes);
        changes.extend(self.new_anchor.take().map(Change::Anchor));
        if offsets.last() > Some(&0) {
            changes.push(Change::Offsets(offsets.into()));
        }

        let turn = Turn { ticks, changes, batches };
        debug_assert_eq!(ledger.check_turn(&turn), Ok(()), "peers would refuse this turn");
        let bytes = wire::encode(&turn);
        ledger.apply(&turn, Link { chain: ledger.link.chain_after(&bytes), tag: [0; 8] });
        context.secret.sign(ledger);
        self.signing.note_turn(bytes.len());
        self.window.push(bytes, ledger.link, now);
        self.length = tempo.duration_of(ticks.into());
        context.metrics.turns_sealed += 1;
        context.metrics.commands_sealed +=
            turn.batches.iter().map(|batch| batch.commands.len() as u64).sum::<u64>();
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        let ledger = &self.ledger;
        self.checked_tick.check("a match's tick", ledger.tick)?;
        self.checked_epoch.check("a match's epoch", ledger.epoch.into())?;
        let soundness = ledger.check();
        invariant!(soundness.is_ok(), "peers would refuse the relay's ledger: {soundness:?}");
        self.window.check_invariants(ledger)?;
        self.queues.check_invariants(ledger)
    }
}

fn is_awaited(member: &Member) -> bool {
    member.attendance() == Attendance::Awaited
}

fn wait_until(now: Duration, due: Duration) -> Result<(), Hold> {
    if now >= due { Ok(()) } else { Err(Hold::Until(due)) }
}

fn strain(now: Duration, seating: &Seating) -> Strain {
    let mut worst = Strain::default();
    for member in seating.players().filter(|it| it.is_active(now) && !it.progress.finished) {
        worst.tick_cost_us = worst.tick_cost_us.max(member.progress.tick_cost_us);
        if let Some(path) = member.path()
            && path.round_trip().is_some()
        {
            worst.round_trip = worst.round_trip.max(path.high_round_trip() + path.echo_allowance());
        }
    }
    worst
}
