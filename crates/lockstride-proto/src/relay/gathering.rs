//! Rebuilding a match that the relay has lost, from what its peers hand back.

use std::collections::BTreeMap;
use std::time::Duration;

use super::context::Context;
use super::room::Room;
use super::window::Window;
use crate::refusal::{Limited, Refusal};
use crate::seat::{MAX_SEATS, SeatSet, SeatStatus};
use crate::transport::{Address, ConnectionId};
use crate::wire::{self, Hello, Ledger, MemberId, Reply, Request, RoomId};

/// How long a majority waits for the rest, who may hold later turns.
const GRACE: Duration = Duration::from_secs(1);
/// How long tokens alone wait for someone with a ledger.
const PATIENCE: Duration = Duration::from_secs(10);
const REMINDER_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Gathering {
    room: RoomId,
    since: Duration,
    remind_at: Duration,
    guests: BTreeMap<ConnectionId, Guest>,
    best: Option<(Ledger, Window)>,
}

struct Guest {
    member: MemberId,
    address: Address,
    hello: Hello,
    gave_ledger: bool,
    handed_back: bool,
}

impl Gathering {
    pub(super) fn new(room: RoomId, now: Duration) -> Self {
        let remind_at = now + REMINDER_INTERVAL;
        Self { room, since: now, remind_at, guests: BTreeMap::new(), best: None }
    }

    pub(super) fn add(
        &mut self,
        context: &mut Context,
        connection: ConnectionId,
        address: Address,
        hello: Hello,
    ) -> Result<(), Refusal> {
        let member = hello.visit.ok_or(Refusal::NoSuchRoom)?.token.member;
        let older = self.guests.extract_if(.., |_, guest| guest.member == member);
        older.for_each(|(older, _)| context.close(older));
        let most = u64::from(MAX_SEATS) + u64::from(context.limits.spectators_per_room);
        Limited::Connections.check(self.guests.len() as u64 + 1, most)?;
        let guest = Guest { member, address, hello, gave_ledger: false, handed_back: false };
        self.guests.insert(connection, guest);
        context.reply(connection, &Reply::Gathering);
        Ok(())
    }

    pub(super) fn disconnect(&mut self, connection: ConnectionId) {
        self.guests.remove(&connection);
    }

    pub(super) fn receive(
        &mut self,
        context: &Context,
        connection: ConnectionId,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let Some(guest) = self.guests.get_mut(&connection) else { return Ok(()) };
        match wire::decode(message) {
            Some(Request::Ledger(ledger)) => {
                if ledger.charter.room != self.room || !context.secret.signed(&ledger) {
                    return Err(Refusal::Invalid("a ledger that this relay didn't sign".into()));
                }
                // Only a player is sure to hand over the state that goes with its ledger.
                guest.gave_ledger = !ledger.roster.seats_of(guest.member).is_empty();
                let rank = |ledger: &Ledger| (ledger.epoch, ledger.turn);
                let is_best = self.best.as_ref().is_none_or(|(best, _)| rank(&ledger) > rank(best));
                if guest.gave_ledger && is_best {
                    let window = Window::new(&ledger, context.limits.turn_window_bytes);
                    self.best = Some((*ledger, window));
                }
            }
            Some(Request::PastTurn(past)) => {
                if let Some((_, window)) = &mut self.best {
                    window.prepend(past, context.now);
                }
            }
            Some(Request::HandedBack) => guest.handed_back = true,
            _ => return Err(Refusal::Invalid("a request before the welcome".into())),
        }
        Ok(())
    }

    /// When to look again; none once the gathering is over.
    pub(super) fn advance(&mut self, context: &mut Context) -> Option<Duration> {
        let end = self.since + self.patience();
        if context.now >= end || self.guests.is_empty() {
            return None;
        }
        if context.now >= self.remind_at {
            self.remind_at = context.now + REMINDER_INTERVAL;
            self.guests.keys().for_each(|&guest| context.reply(guest, &Reply::Gathering));
        }
        Some(end.min(self.remind_at))
    }

    /// The room, if it could be rebuilt, and those who wait to enter it.
    pub(super) fn finish(
        self,
        context: &mut Context,
    ) -> (Option<Room>, Vec<(ConnectionId, Address, Hello)>) {
        let best = self.best.filter(|_| !self.guests.is_empty());
        let room = best.map(|(ledger, window)| Room::rebuild(context, ledger, window, self.since));
        let guests = self.guests.into_iter().map(|(id, guest)| (id, guest.address, guest.hello));
        (room, guests.collect())
    }

    /// Without a majority, the best ledger may be an old one that its holder would like to go back
    /// to. Then the others get as long as they would before being dropped.
    fn patience(&self) -> Duration {
        let Some((ledger, _)) = &self.best else { return PATIENCE };
        let roster = &ledger.roster;
        let first_seat = |seat| roster.seats_of(roster.holder(seat)?.member).first();
        let playing = roster.seats_with(SeatStatus::Playing);
        let players: SeatSet = playing.iter().filter_map(first_seat).collect();
        let done = self.guests.values().filter(|guest| guest.handed_back);
        let present = done.filter(|guest| roster.seats_of(guest.member).intersects(players));
        let (present, witnesses) = present
            .fold((0, 0), |(all, with), guest| (all + 1, with + usize::from(guest.gave_ledger)));
        // An old ledger doesn't list those who have joined or come back since.
        let may_lack_players =
            ledger.charter.options.late_join || !roster.seats_with(SeatStatus::Dropped).is_empty();
        let grace = if may_lack_players { 2 * GRACE } else { GRACE };
        match players.iter().count() {
            players if present == players && players > 1 && !may_lack_players => Duration::ZERO,
            players if present == players || 2 * witnesses > players => grace,
            _ => ledger.charter.options.drop_timeout(),
        }
    }
}
