//! Who is in the match: players join once they have caught up, are dropped when they stay silent,
//! and leave after their last command.

use std::time::Duration;

use super::context::Context;
use super::governor::is_overloaded;
use super::member::Member;
use super::sealer::Sealer;
use super::seating::Seating;
use crate::options::{Pacing, SlowMachine};
use crate::seat::{SeatSet, SeatStatus};
use crate::wire::{Bar, Ledger};

/// A realtime peer has caught up once it is no further behind than this.
const LEVEL: Duration = Duration::from_millis(750);
/// So has any peer that stays within a full jitter buffer for this long. On a bad link, or with
/// strict turns that are shorter than its round trip, it comes no nearer.
const NEAR_TIME: Duration = Duration::from_secs(2);
const NEAR: Duration = Duration::from_millis(1250);

pub(super) fn has_joined(status: SeatStatus) -> bool {
    matches!(status, SeatStatus::Playing | SeatStatus::Resigned)
}

pub(super) fn review(context: &mut Context, seating: &mut Seating, sealer: &mut Sealer) {
    let now = context.now;
    sealer.queues.follow_roster(&seating.roster, &sealer.ledger);
    let ledger = &sealer.ledger;
    let options = &ledger.charter.options;
    let playing = seating.roster.seats_with(SeatStatus::Playing);
    let (mut level, mut silent, mut gone) = (SeatSet::EMPTY, SeatSet::EMPTY, Vec::new());
    for member in seating.members.values_mut().filter(|member| member.is_player()) {
        let seats = member.seats;
        if member.leaving {
            if seats.iter().all(|seat| !playing.contains(seat) || sealer.queues.is_empty(seat)) {
                gone.push(member.id());
            }
        } else if now - member.heard_at >= options.drop_timeout() {
            seats.iter().filter(|_| !member.away).for_each(|seat| silent.insert(seat));
        } else {
            let is_near = member.is_active(now) && is_near(member, sealer);
            member.near_since = member.near_since.or(Some(now)).filter(|_| is_near);
            let is_level = member.is_active(now) && is_level(now, member, sealer);
            if is_level {
                member.away = false;
                seats.iter().for_each(|seat| level.insert(seat));
            }
            let is_excused = options.slow_machine == SlowMachine::FallsBehind
                && is_overloaded(member.progress.tick_cost_us, &ledger.tempo);
            member.awaited = options.pacing == Pacing::Strict
                && (member.awaited || is_level)
                && seats.intersects(playing)
                && !member.progress.finished
                && !is_excused;
        }
    }
    seating.set_status(level, SeatStatus::Playing, |status| !has_joined(status));
    drop_seats(context, seating, silent, ledger);
    for id in gone {
        seating.remove(context, id, Some(Bar::Left));
    }
}

/// The match goes on without these seats' peers. They keep their seats, and may come back.
pub(super) fn drop_seats(
    context: &mut Context,
    seating: &mut Seating,
    seats: SeatSet,
    ledger: &Ledger,
) {
    let mut never_joined = Vec::new();
    for member in seating.members.values_mut().filter(|member| member.seats.intersects(seats)) {
        (member.away, member.awaited) = (true, false);
        context.log(&ledger.charter.name, format!("seats {:?} were dropped", member.seats));
        let was_seen = |seat: crate::Seat| {
            let status = seating.roster.seats[seat.index()].info.status;
            has_joined(status) || status == SeatStatus::Dropped
        };
        if !member.seats.iter().any(was_seen) {
            never_joined.push(member.id());
        }
    }
    seating.set_status(seats, SeatStatus::Dropped, |status| status == SeatStatus::Playing);
    for id in never_joined {
        // Its seat is free again, and it may ask for it anew.
        if let Some(line) = seating.line(id) {
            context.close(line.connection);
        }
        seating.remove(context, id, None);
    }
    seating.pass_ownership();
}

fn is_near(member: &Member, sealer: &Sealer) -> bool {
    let behind = sealer.ledger.tempo.duration_of(member.progress.ticks_behind);
    member.progress.behind_after_load.is_some() && behind <= NEAR
}

fn is_level(now: Duration, member: &Member, sealer: &Sealer) -> bool {
    if member.progress.finished || member.near_since.is_some_and(|since| now - since >= NEAR_TIME) {
        return true;
    }
    match sealer.ledger.charter.options.pacing {
        Pacing::Strict => {
            let closed = member.line.as_ref().and_then(|line| line.closed);
            closed.is_some_and(|closed| closed + 1 >= sealer.ledger.turn)
        }
        Pacing::Realtime => {
            sealer.lag_of(member) <= LEVEL + sealer.length + 2 * member.round_trip()
        }
    }
}
