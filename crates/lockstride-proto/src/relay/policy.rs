//! Who may do what. The rest of the relay asks here, so a new role or rule is added here.

use std::time::Duration;

use super::admission::Admission;
use super::governor::is_overloaded;
use super::guest::Guest;
use super::member::{Attendance, Member, Readiness};
use crate::options::{Pacing, RoomOptions, SlowMachine};
use crate::seat::{Seat, SeatSet, SeatStatus};
use crate::ticket::Role;
use crate::wire::{Audience, Ledger, Roster, Verdict};

/// Further behind than this, a state transfer is quicker than running every tick.
pub(super) const MAX_CATCH_UP: Duration = Duration::from_secs(45);
/// How long a second witness is waited for, before a match is disputed for the lack of one.
pub(super) const WITNESS_TIME: Duration = Duration::from_secs(90);
/// How many votes a peer may lose in five minutes.
const MAX_LOST_VOTES: usize = 3;

/// Whether a seat's peer is in the match: it has caught up, and has not been dropped since.
pub(super) fn has_joined(status: SeatStatus) -> bool {
    matches!(status, SeatStatus::Playing | SeatStatus::Resigned)
}

/// Whose hash a vote waits for. A player that is cut off is waited for until it is dropped, or the
/// others could outvote it meanwhile.
pub(super) fn is_awaited_in_votes(member: &Member, roster: &Roster) -> bool {
    let is_in_match = member.seats.iter().any(|seat| has_joined(roster.status(seat)));
    is_in_match && member.has_state() && member.attends() && !member.is_copy
}

/// Who can stand up for its hash in a tie. A dropped player can as soon as it is back.
pub(super) fn may_rerun(member: &Member, now: Duration) -> bool {
    let is_back = member.attendance() == Attendance::Dropped && member.is_present(now);
    member.has_state() && (member.attends() || is_back)
}

/// Whether somebody could yet contradict what all of a room's players say: one whose seat was
/// adopted, or one who joins a lone player.
pub(super) fn may_lack_a_witness(roster: &Roster, options: &RoomOptions) -> bool {
    roster.has_lent_seats() || (options.late_join && roster.has_one_peer())
}

/// Who is thrown out. Losing a tie that nothing decided is no fault of the loser's, and nor
/// is losing to players whom a referee has since overruled.
pub(super) fn has_diverged_for_good(member: &Member, now: Duration) -> bool {
    let count = |counts: fn(&Verdict) -> bool| member.lost_votes(now).filter(counts).count();
    let to_players = count(|it| matches!(it, Verdict::Majority | Verdict::Repeated));
    to_players.max(count(|it| *it == Verdict::Referee)) > MAX_LOST_VOTES
}

/// Who has lost so many such ties that it is left to its own state for a while.
pub(super) fn is_spared_ties(member: &Member, now: Duration) -> bool {
    member.lost_votes(now).filter(|&verdict| verdict == Verdict::Undecided).count()
        >= MAX_LOST_VOTES
}

/// Who may yet be a second donor: it is away or behind, is repairing itself, or is fetching a
/// history that it can compute from.
pub(super) fn may_vouch_later(member: &Member) -> bool {
    let stays = member.is_player() && member.attendance() != Attendance::Leaving;
    (may_bring_a_state(member) || (stays && !member.progress.is_outvoted)) && !member.is_copy
}

/// Who may bring a state, if only after a long time: any player that isn't here and asking for one.
pub(super) fn may_bring_a_state(member: &Member) -> bool {
    let is_asking = member.line().is_some() && member.progress.has_fetched && !member.has_state();
    !member.is_spectator() && member.attendance() != Attendance::Leaving && !is_asking
}

/// Who is asked for its state. Never a spectator, as anyone can be one.
pub(super) fn may_donate_state(member: &Member, now: Duration) -> bool {
    member.is_active(now)
}

/// Who is asked for the setup.
pub(super) fn may_donate_setup(member: &Member) -> bool {
    !member.is_spectator() && member.readiness != Readiness::NoSetup
}

/// Who is worth waiting for when nobody can donate now. Any player can come to hold the setup.
pub(super) fn may_donate_later(member: &Member, needs_state: bool) -> bool {
    !member.is_spectator() && member.attends() && (member.has_state() || !needs_state)
}

/// Who may be the reference peer for a desync in which these seats were right.
pub(super) fn may_compare(member: &Member, right: SeatSet, now: Duration) -> bool {
    may_donate_state(member, now) && (member.is_referee() || member.seats.intersects(right))
}

/// Who may have its hash log compared. A spectator could name a tick that its delay still hides.
pub(super) fn may_ask_comparison(member: &Member, options: &RoomOptions) -> bool {
    delay_for(member, options).is_zero()
}

/// How long after the players this member may see a turn or a state.
pub(super) fn delay_for(member: &Member, options: &RoomOptions) -> Duration {
    if member.is_spectator() { options.spectator_delay() } else { Duration::ZERO }
}

/// Who may act as the owner. A late joiner may sit down where the owner was, before ownership has
/// passed on, and doesn't own the room by that.
pub(super) fn is_owner(member: &Member, roster: &Roster, has_started: bool) -> bool {
    member.seats.contains(roster.owner) && has_a_stake(roster, roster.owner, has_started)
}

/// Who may keep or inherit ownership, by this seat of its own.
pub(super) fn may_own(member: &Member, seat: Seat, roster: &Roster, has_started: bool) -> bool {
    has_a_stake(roster, seat, has_started) && member.attends()
}

/// Who has resigned has nothing to lose by spoiling the match.
fn has_a_stake(roster: &Roster, seat: Seat, has_started: bool) -> bool {
    !has_started || roster.status(seat) == SeatStatus::Playing
}

/// Who may pause a match of several peers, within its budget, and end any pause.
pub(super) fn may_pause(member: &Member, roster: &Roster, options: &RoomOptions) -> bool {
    let is_privileged = options.owner_powers && is_owner(member, roster, true);
    is_privileged || (options.players_may_pause && is_playing(member, roster))
}

/// Who else may end a pause: any player, once the one who paused is away or may pause no more.
pub(super) fn may_end_pause_of(
    member: &Member,
    pauser: Option<&Member>,
    roster: &Roster,
    options: &RoomOptions,
    now: Duration,
) -> bool {
    let is_upheld = pauser.is_some_and(|it| it.is_present(now) && may_pause(it, roster, options));
    !is_upheld && is_playing(member, roster)
}

/// Whose seat the owner may adopt. A dropped player that is catching up keeps it.
pub(super) fn may_lend(member: &Member, status: SeatStatus, now: Duration) -> bool {
    status == SeatStatus::Dropped
        && member.attendance() == Attendance::Dropped
        && !member.is_present(now)
}

/// Whom a strict turn may wait for. It starts to once that peer has caught up.
pub(super) fn may_be_awaited(member: &Member, roster: &Roster, ledger: &Ledger) -> bool {
    let options = &ledger.room.options;
    let is_left_behind = options.slow_machine == SlowMachine::FallsBehind
        && is_overloaded(member.progress.tick_cost_us, &ledger.tempo);
    options.pacing == Pacing::Strict
        && is_playing(member, roster)
        && !member.progress.finished
        && !is_left_behind
}

/// Whom the others keep their old states for, in case it differs or has yet to ask where it did.
pub(super) fn may_yet_desync(member: &Member) -> bool {
    member.is_player() && member.attendance() != Attendance::Dropped
}

/// Who may become the referee. Without tickets only a room's maker may, so that every player who
/// comes can see that the room has one.
pub(super) fn may_referee(guest: &Guest, is_maker: bool) -> bool {
    match &guest.admission {
        Admission::Open => is_maker,
        Admission::Ticket(ticket) => ticket.role == Role::Referee,
        Admission::Fault(_) => false,
    }
}

/// Who gets another's message. Spectators see the whole map, so players never hear from them.
pub(super) fn may_hear(member: &Member, to: Audience, is_from_player: bool) -> bool {
    match to {
        Audience::Everyone => is_from_player || !member.is_player(),
        Audience::Seats(seats) => is_from_player && member.seats.intersects(seats),
    }
}

fn is_playing(member: &Member, roster: &Roster) -> bool {
    member.seats.iter().any(|seat| roster.status(seat) == SeatStatus::Playing)
}
