//! Rebuilding a match or a lobby that the relay has lost, from what its peers hand back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::context::Context;
use super::room::Room;
use super::sealer::Handover;
use crate::ids::{MemberId, RoomId};
use crate::refusal::{Limited, Refusal};
use crate::seat::{MAX_SEATS, SeatStatus};
use crate::transport::{Address, ConnectionId};
use crate::wire::{self, Hello, Ledger, Lobby, PeerMessage, RelayMessage};

/// How long a majority waits for the rest, who may hold later turns.
const GRACE: Duration = Duration::from_secs(1);
/// How long tokens alone wait for someone with a ledger.
const PATIENCE: Duration = Duration::from_secs(10);
/// One token can't fill the room by naming one wrong room after another.
const MAX_GUESTS_PER_TOKEN: usize = 4;
const REMINDER_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Rebuild {
    room: RoomId,
    since: Duration,
    remind_at: Duration,
    guests: BTreeMap<ConnectionId, Waiting>,
    /// The newest ledger that a player has handed back, with the turns before it.
    best: Option<Handover>,
    /// The newest lobby that one of its players has handed back, with its revision. Any ledger
    /// outranks it.
    lobby: Option<(Lobby, u64)>,
}

/// A peer that has said hello, and is not yet in a room.
pub(super) struct Guest {
    pub(super) connection: ConnectionId,
    pub(super) address: Address,
    pub(super) connected_at: Duration,
    pub(super) hello: Hello,
}

struct Waiting {
    guest: Guest,
    member: MemberId,
    /// It is a player in the ledger that it gave.
    gave_ledger: bool,
    handed_back: bool,
}

impl Rebuild {
    pub(super) fn new(room: RoomId, now: Duration) -> Self {
        let remind_at = now + REMINDER_INTERVAL;
        Self { room, since: now, remind_at, guests: BTreeMap::new(), best: None, lobby: None }
    }

    pub(super) fn add(&mut self, context: &mut Context, guest: Guest) -> Result<(), Refusal> {
        let connection = guest.connection;
        let member = guest.hello.visit.ok_or(Refusal::NoSuchRoom)?.token.member;
        // One that names another room is refused later, and must not put out the real one.
        let is_older =
            |it: &Waiting| it.member == member && it.guest.hello.room == guest.hello.room;
        for (older, _) in self.guests.extract_if(.., |_, waiting| is_older(waiting)) {
            context.close(older);
        }
        let most = u64::from(MAX_SEATS) + u64::from(context.limits.spectators_per_room);
        Limited::Connections.check(self.guests.len() as u64 + 1, most)?;
        let own = self.guests.values().filter(|waiting| waiting.member == member).count();
        if own >= MAX_GUESTS_PER_TOKEN {
            return Err(Refusal::WrongRoom);
        }
        let waiting = Waiting { guest, member, gave_ledger: false, handed_back: false };
        self.guests.insert(connection, waiting);
        context.send_message(connection, &RelayMessage::Rebuilding);
        Ok(())
    }

    pub(super) fn connection_lost(&mut self, connection: ConnectionId) {
        self.guests.remove(&connection);
    }

    pub(super) fn connections(&self) -> impl Iterator<Item = ConnectionId> {
        self.guests.keys().copied()
    }

    pub(super) fn receive(
        &mut self,
        context: &Context,
        connection: ConnectionId,
        message: &[u8],
    ) -> Result<(), Refusal> {
        let Some(guest) = self.guests.get_mut(&connection) else { return Ok(()) };
        match wire::decode(message) {
            Some(PeerMessage::Ledger(ledger)) => {
                if ledger.room.id != self.room || !context.secret.signed(&ledger) {
                    return Err(Refusal::Invalid("a ledger that this relay didn't sign".into()));
                }
                // Only a player is sure to hand over the state that goes with its ledger.
                guest.gave_ledger = !ledger.roster.seats_of(guest.member).is_empty();
                let rank = |ledger: &Ledger| (ledger.epoch, ledger.turn);
                let is_best =
                    self.best.as_ref().is_none_or(|best| rank(&ledger) > rank(&best.ledger));
                if guest.gave_ledger && is_best {
                    self.best = Some(Handover::new(context, *ledger, guest.member));
                }
            }
            Some(PeerMessage::PastTurn(past)) => {
                if let Some(best) = &mut self.best {
                    best.window.prepend(past, context.now);
                }
            }
            Some(PeerMessage::Lobby(lobby)) => {
                let sealed = context.secret.sealed_revision(&lobby);
                let Some(revision) = sealed.filter(|_| lobby.room.id == self.room) else {
                    return Err(Refusal::Invalid("a lobby that this relay didn't seal".into()));
                };
                let is_best = self.lobby.as_ref().is_none_or(|&(_, best)| revision > best);
                if is_best && !lobby.roster.seats_of(guest.member).is_empty() {
                    self.lobby = Some((*lobby, revision));
                }
            }
            Some(PeerMessage::HandedBack) => guest.handed_back = true,
            _ => return Err(Refusal::Invalid("a request before the welcome".into())),
        }
        Ok(())
    }

    /// When to look again; none once the wait is over.
    pub(super) fn advance(&mut self, context: &mut Context) -> Option<Duration> {
        let end = self.since + self.patience();
        if context.now >= end || self.guests.is_empty() {
            return None;
        }
        if context.now >= self.remind_at {
            self.remind_at = context.now + REMINDER_INTERVAL;
            self.guests
                .keys()
                .for_each(|&guest| context.send_message(guest, &RelayMessage::Rebuilding));
        }
        Some(end.min(self.remind_at))
    }

    /// The room, if it could be rebuilt, and those who wait to enter it.
    pub(super) fn finish(self, context: &mut Context) -> (Option<Room>, Vec<Guest>) {
        let room = match (self.best, self.lobby) {
            _ if self.guests.is_empty() => None,
            (Some(handover), _) => Some(Room::rebuild(context, handover, self.since)),
            (None, Some((lobby, revision))) => Some(Room::reopen(context, lobby, revision)),
            (None, None) => None,
        };
        (room, self.guests.into_values().map(|waiting| waiting.guest).collect())
    }

    /// A player that is missing may have seen the match start, and so gets the whole wait.
    fn patience_without_ledger(&self) -> Duration {
        let Some((lobby, _)) = &self.lobby else { return PATIENCE };
        let is_back = |id| self.guests.values().any(|it| it.member == id && it.handed_back);
        let mut players = lobby.roster.seats.iter().filter_map(|record| record.holder);
        if players.all(|player| is_back(player.member)) { GRACE } else { PATIENCE }
    }

    /// Without a majority, the best ledger may be an old one that its holder would like to go back
    /// to. Then the others get as long as they would before being dropped.
    fn patience(&self) -> Duration {
        let Some(Handover { ledger, .. }) = &self.best else {
            return self.patience_without_ledger();
        };
        let roster = &ledger.roster;
        let playing = roster.seats_with(SeatStatus::Playing);
        let players: BTreeSet<MemberId> =
            playing.iter().filter_map(|seat| roster.holder(seat)).map(|it| it.member).collect();
        let done =
            || self.guests.values().filter(|it| it.handed_back && players.contains(&it.member));
        let has_all = done().count() == players.len();
        let has_majority = 2 * done().filter(|it| it.gave_ledger).count() > players.len();
        // An old ledger doesn't list those who have joined or come back since.
        let may_lack_players = ledger.room.options.late_join
            || !roster.seats_with(SeatStatus::Dropped).is_empty()
            || roster.has_lent_seats();
        if !has_all && !has_majority {
            ledger.room.options.drop_timeout()
        } else if may_lack_players {
            2 * GRACE
        } else if has_all && players.len() > 1 {
            Duration::ZERO
        } else {
            GRACE
        }
    }
}
