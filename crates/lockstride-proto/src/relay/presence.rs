//! Who is in the match: players join once they have caught up, are dropped when they stay silent,
//! and leave after their last command.

use std::time::Duration;

use super::context::Context;
use super::member::{Attendance, Event, Member};
use super::policy;
use super::sealer::Sealer;
use super::seating::Seating;
use crate::options::Pacing;
use crate::seat::{SeatSet, SeatStatus};
use crate::wire::Removal;

/// A realtime peer has caught up once it is no further behind than this.
const LEVEL: Duration = Duration::from_millis(750);
/// So has any peer that stays within a full jitter buffer for this long. On a bad link, or with
/// strict turns that are shorter than its round trip, it comes no nearer.
const NEAR_TIME: Duration = Duration::from_secs(2);
const NEAR: Duration = Duration::from_millis(1250);

pub(super) fn review(context: &mut Context, seating: &mut Seating, sealer: &Sealer) {
    let now = context.now;
    let ledger = sealer.ledger();
    let mut caught_up = SeatSet::EMPTY;
    let mut silent = SeatSet::EMPTY;
    let mut gone = Vec::new();
    let (members, roster) = seating.members_mut();
    for member in members.filter(|member| member.is_player()) {
        if member.attendance() == Attendance::Leaving {
            let has_input =
                |seat| roster.status(seat) == SeatStatus::Playing && sealer.has_inputs_of(seat);
            if !member.seats.iter().any(has_input) {
                gone.push(member.id());
            }
        } else if now - member.heard_at >= ledger.room.options.drop_timeout() {
            if member.attends() {
                silent.extend(member.seats.iter());
            }
        } else {
            note_nearness(now, member, sealer);
            let is_level = member.is_active(now) && is_level(now, member, sealer);
            if is_level {
                member.on(Event::CaughtUp);
                caught_up.extend(member.seats.iter());
            }
            let keeps_up = is_level || member.attendance() == Attendance::Awaited;
            member.on(Event::Awaited(keeps_up && policy::may_be_awaited(member, roster, ledger)));
        }
    }
    seating.join(caught_up);
    seating.drop_seats(context, silent, &ledger.room.name);
    for id in gone {
        seating.remove_for_good(context, id, Removal::Left);
    }
}

fn note_nearness(now: Duration, member: &mut Member, sealer: &Sealer) {
    let behind = sealer.ledger().tempo.duration_of(member.progress.ticks_behind);
    let has_reported = member.progress.behind_after_load.is_some();
    if member.is_active(now) && has_reported && behind <= NEAR {
        member.near_since.get_or_insert(now);
    } else {
        member.near_since = None;
    }
}

fn is_level(now: Duration, member: &Member, sealer: &Sealer) -> bool {
    if member.progress.finished || member.near_since.is_some_and(|since| now - since >= NEAR_TIME) {
        return true;
    }
    let ledger = sealer.ledger();
    match ledger.room.options.pacing {
        Pacing::Strict => member.inputs_done().is_some_and(|turn| turn + 1 >= ledger.turn),
        Pacing::Realtime => {
            sealer.lag_of(member) <= LEVEL + sealer.turn_length() + 2 * member.round_trip()
        }
    }
}
