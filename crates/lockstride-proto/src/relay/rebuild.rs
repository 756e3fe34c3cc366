//! Rebuilding a match or a lobby that the relay has lost or never had, from what its peers hand back.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::context::Context;
use super::guest::{Credential, Guest};
use super::lineages::Lineages;
use super::room::Room;
use super::sealer::History;
use super::steward::Inheritance;
use super::testimony::{self, Testimony, Witness};
use crate::ids::{MemberId, RoomId};
use crate::limits::RelayLimits;
use crate::refusal::{Limited, Refusal};
use crate::seat::{MAX_SEATS, SeatStatus};
use crate::text::ensure;
use crate::transport::{Address, ConnectionId};
use crate::wire::{
    self, Ledger, Lineage, Lobby, PeerMessage, Point, RelayMessage, RoomInfo, Support, Voter,
    Whereabouts,
};

/// How long a majority waits for the rest, who may hold later turns.
const GRACE: Duration = Duration::from_secs(1);
/// How long tokens alone wait for someone with a ledger.
const PATIENCE: Duration = Duration::from_secs(10);
/// One token can't fill the room by naming one wrong room after another.
const MAX_GUESTS_PER_TOKEN: usize = 4;
const REMINDER_INTERVAL: Duration = Duration::from_millis(500);

/// A guest answers each reminder. One that has missed so many may have died.
const SILENCE: Duration = Duration::from_secs(2);

pub(super) struct Rebuild {
    room: RoomId,
    since: Duration,
    remind_at: Duration,
    guests: BTreeMap<ConnectionId, Waiting>,
    /// The newest ledger that a player has handed back, with the turns before it.
    best: Option<History>,
    /// The newest lobby that one of its players has handed back, with its revision. Any ledger
    /// outranks it.
    lobby: Option<(Lobby, u64)>,
    /// With one, the testimonies count in place of `best`.
    lineages: Lineages,
    /// It waits no longer than this, whoever is missing.
    longest: Duration,
}

struct Waiting {
    guest: Guest,
    member: MemberId,
    /// It is a player in the ledger that it gave.
    gave_ledger: bool,
    handed_back: bool,
    heard_at: Duration,
    testimony: Testimony,
}

impl Waiting {
    /// When it comes again with that, it is an appeal.
    fn is_late_with_more_than(&self, point: Point) -> bool {
        !self.handed_back && self.guest.hello.visit.is_some_and(|visit| visit.mark > point)
    }

    /// A dead process would take the seat of its heir, whom another relay has let in since.
    fn may_be_dead(&self, now: Duration) -> bool {
        now - self.heard_at >= SILENCE
            && self.guest.hello.visit.is_some_and(|visit| visit.incarnation.is_none())
    }
}

impl Rebuild {
    pub(super) fn new(room: RoomId, now: Duration) -> Self {
        let remind_at = now + REMINDER_INTERVAL;
        Self {
            room,
            since: now,
            remind_at,
            guests: BTreeMap::new(),
            best: None,
            lobby: None,
            lineages: Lineages::new(room),
            longest: Duration::MAX,
        }
    }

    /// In place of a fork, whose players are on their way and have waited once already.
    pub(super) fn after_appeal(room: RoomId, now: Duration) -> Self {
        Self { longest: 4 * GRACE, ..Self::new(room, now) }
    }

    pub(super) fn add(&mut self, context: &mut Context, guest: Guest) -> Result<(), Refusal> {
        let connection = guest.connection;
        let visit = guest.hello.visit.ok_or(Refusal::NoSuchRoom)?;
        let member = visit.member;
        // Anybody can name a member, with a key of their own.
        let is_same = |it: &Waiting| {
            it.member == member && it.guest.hello.visit.is_some_and(|other| other.key == visit.key)
        };
        // One that names another room is refused later, and must not put out the real one.
        let is_older = |it: &Waiting| is_same(it) && it.guest.hello.room == guest.hello.room;
        for (older, _) in self.guests.extract_if(.., |_, waiting| is_older(waiting)) {
            context.close(older);
        }
        let most = u64::from(MAX_SEATS) + u64::from(context.limits.spectators_per_room);
        if self.guests.len() as u64 >= most
            && let Some(stranger) = self.oldest_stranger()
        {
            self.guests.remove(&stranger);
            context.close(stranger);
        }
        Limited::Connections.check(self.guests.len() as u64 + 1, most)?;
        let own = self.guests.values().filter(|waiting| is_same(waiting)).count();
        if own >= MAX_GUESTS_PER_TOKEN {
            return Err(Refusal::WrongRoom);
        }
        let waiting = Waiting {
            guest,
            member,
            gave_ledger: false,
            handed_back: false,
            heard_at: context.now,
            testimony: Testimony::default(),
        };
        self.guests.insert(connection, waiting);
        context.send_message(connection, &RelayMessage::Rebuilding);
        Ok(())
    }

    /// A pass proves nothing by itself, so those who have shown no more give way when the room is full.
    fn oldest_stranger(&self) -> Option<ConnectionId> {
        let players: BTreeSet<_> =
            self.witnesses().iter().map(|&(member, key, _)| (member, key)).collect();
        let is_stranger = |guest: &&Guest| {
            guest.credential == Credential::Key
                && guest.address != Address::OWN
                && guest.hello.visit.is_some_and(|it| !players.contains(&(it.member, it.key)))
        };
        let strangers = self.guests.values().map(|waiting| &waiting.guest).filter(is_stranger);
        strangers.min_by_key(|guest| guest.connected_at).map(|guest| guest.connection)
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
        guest.heard_at = context.now;
        match wire::decode(message) {
            Some(PeerMessage::Ledger(ledger)) => {
                let is_own = context.secret.signed(&ledger);
                let may_be_foreign =
                    guest.guest.credential == Credential::Key || ledger.tenure.is_some();
                if ledger.room.id != self.room || !(is_own || may_be_foreign) {
                    return Err(Refusal::Invalid("a ledger that this relay didn't sign".into()));
                }
                let is_trusted = is_own || guest.guest.address == Address::OWN;
                if may_be_foreign || guest.testimony.has_charter {
                    guest.testimony.take_ledger(Ledger::clone(&ledger), is_trusted)?;
                }
                if !is_own {
                    return Ok(());
                }
                // Only a player is sure to hand over the state that goes with its ledger.
                guest.gave_ledger =
                    ledger.roster.has_part(guest.member) && guest.guest.is_known_to(&ledger.roster);
                let rank = |ledger: &Ledger| (ledger.epoch, ledger.turn);
                let is_best =
                    self.best.as_ref().is_none_or(|best| rank(&ledger) > rank(&best.ledger));
                if guest.gave_ledger && is_best {
                    self.best = Some(History::new(context, *ledger, guest.member));
                }
            }
            Some(PeerMessage::Support(support)) => {
                if let Support::Signed(ledger, _) = &support
                    && !context.duty.is_hosting()
                {
                    check_limits(&ledger.room, &context.limits)?;
                }
                guest.testimony.take(self.room, support, &mut self.lineages)?;
            }
            Some(PeerMessage::PastTurn(past)) => {
                guest.testimony.take_turn(past.clone());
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
                if is_best
                    && lobby.roster.has_part(guest.member)
                    && guest.guest.is_known_to(&lobby.roster)
                {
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
        let end = self.since + self.patience().min(self.longest);
        if context.now >= end || self.guests.is_empty() {
            return None;
        }
        if context.now >= self.remind_at {
            self.remind_at = context.now + REMINDER_INTERVAL;
            self.guests
                .keys()
                .for_each(|&guest| context.send_message(guest, &RelayMessage::Rebuilding));
            // By this, a guest tells whether more players wait at another relay.
            let may_move = self.lineages.newest().is_some() || context.lead_to(self.room).is_some();
            for (&connection, guest) in self.guests.iter().filter(|_| may_move) {
                let answer = context
                    .answer(self.room, Whereabouts::Gathering(self.players_beside(guest.member)));
                context.send_message(connection, &RelayMessage::Answer(answer));
            }
        }
        Some(end.min(self.remind_at))
    }

    /// The room, if it could be rebuilt, and those who wait to enter it.
    pub(super) fn finish(mut self, context: &mut Context) -> (Option<Room>, Vec<Guest>) {
        let inherited = self.lineages.newest().and_then(|lineage| {
            let (history, from) = testimony::choose(context, &self.witnesses(), lineage)?;
            let has_majority = lineage.charter().is_majority(|voter| self.has_come(voter));
            Some((history, Inheritance { lineage: Some(lineage.clone()), from, has_majority }))
        });
        if let Some((history, inherited)) = inherited {
            let now = context.now;
            let must_come_again =
                |it: &Waiting| it.is_late_with_more_than(inherited.from) || it.may_be_dead(now);
            let sent_away = self.guests.extract_if(.., |_, it| must_come_again(it));
            sent_away.for_each(|(connection, _)| context.close(connection));
            let room = Room::rebuild(context, history, Some(inherited), self.since);
            return (Some(room), self.guests.into_values().map(|waiting| waiting.guest).collect());
        }
        let room = match (self.best, self.lobby) {
            _ if self.guests.is_empty() => None,
            (Some(history), _) => {
                // Whoever holds its charter may have gone on with the match.
                let was_chartered =
                    history.ledger.tenure.is_some() || self.lineages.newest().is_some();
                let inherited = was_chartered.then(|| Inheritance {
                    lineage: self.lineages.newest().cloned(),
                    from: Point::default(),
                    has_majority: false,
                });
                Some(Room::rebuild(context, history, inherited, self.since))
            }
            (None, Some((lobby, revision))) => Some(Room::reopen(context, lobby, revision)),
            (None, None) => None,
        };
        (room, self.guests.into_values().map(|waiting| waiting.guest).collect())
    }

    /// How many players wait here, beside this member.
    pub(super) fn players_beside(&self, member: MemberId) -> u8 {
        let others = self.witnesses().iter().filter(|witness| witness.0 != member).count();
        u8::try_from(others).unwrap_or(u8::MAX)
    }

    /// The players that have handed back a ledger, and have shown the key that it lists for them.
    fn witnesses(&self) -> Vec<Witness<'_>> {
        let done = self.guests.values().filter(|waiting| waiting.handed_back);
        done.filter_map(|Waiting { guest, member, testimony, .. }| {
            let roster = &testimony.proven.as_ref()?.roster;
            let key = roster.key_of(*member).filter(|_| guest.is_known_to(roster))?;
            let is_credible =
                testimony.is_credible(Voter { member: *member, key }, self.lineages.newest());
            is_credible.then_some((*member, key, testimony))
        })
        .collect()
    }

    fn has_come(&self, voter: &Voter) -> bool {
        self.guests.values().any(|Waiting { guest, member, handed_back, .. }| {
            let has_key = guest.credential == Credential::Token
                || guest.hello.visit.is_some_and(|visit| visit.key == voter.key);
            *member == voter.member && *handed_back && has_key
        })
    }

    /// A group that can't be confirmed goes on as a fork: soon if the last relay is known to be gone and no
    /// larger group can be elsewhere, and otherwise when the rest would be dropped.
    fn patience_with_charter(&self, lineage: &Lineage) -> Duration {
        let witnesses = self.witnesses();
        let ledgers = witnesses.iter().filter_map(|witness| witness.2.proven.as_ref());
        let Some(ledger) = ledgers.max_by_key(|ledger| ledger.turn) else { return PATIENCE };
        let charter = lineage.charter();
        if charter.is_majority(|voter| self.has_come(voter)) {
            let has_all = charter.voters.iter().all(|voter| self.has_come(voter));
            return if has_all { Duration::ZERO } else { GRACE };
        }
        let is_half = charter.is_half(|voter| self.has_come(voter))
            || 2 * witnesses.len() >= playing_members(ledger).len();
        if is_half && witnesses.iter().any(|witness| witness.2.is_relay_gone) {
            3 * GRACE / 2
        } else {
            ledger.room.options.drop_timeout()
        }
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
        if let Some(lineage) = self.lineages.newest() {
            return self.patience_with_charter(lineage);
        }
        let Some(History { ledger, .. }) = &self.best else {
            return self.patience_without_ledger();
        };
        let roster = &ledger.roster;
        let players = playing_members(ledger);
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

/// A match that moves in gets no more of a dedicated relay than one that is made there.
fn check_limits(room: &RoomInfo, limits: &RelayLimits) -> Result<(), Refusal> {
    Limited::Players.check(room.options.seats.into(), limits.players_per_room)?;
    Limited::SnapshotBytes.check(room.setup.bytes, limits.blob_bytes())?;
    let (wanted, most) = (room.command_bytes, limits.command_bytes);
    ensure(wanted <= most, || {
        format!("the match has commands of up to {wanted} bytes, and this relay's limit is {most}")
    })?;
    Ok(())
}

fn playing_members(Ledger { roster, .. }: &Ledger) -> BTreeSet<MemberId> {
    let playing = roster.seats_with(SeatStatus::Playing);
    playing.iter().filter_map(|seat| roster.holder(seat)).map(|it| it.member).collect()
}
