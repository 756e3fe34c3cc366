//! The peer: one machine's side of a match.
//!
//! [`Peer`] gets into a room, and hands the rest to the part that owns the data:
//!
//! | part | owns | lasts |
//! | --- | --- | --- |
//! | `connection`, with its `watchdog` | connecting and reconnecting, and the lane | as the peer does |
//! | `entrance` | the hello and the token | as the peer does |
//! | `allegiance`, with `moving` | the charter, its votes, and where the match may go | beyond the process |
//! | `asking` | a question to a relay, by one who is no peer yet | until its answer |
//! | `setup` | the setup, and readiness | as the peer does |
//! | `membership` | the way from the lobby to a state | from the first welcome |
//! | `download`, `donations` | the blobs that come and go | one connection |
//! | `play`, with its `subscription`, `outbox`, `repeats` and `forecast` | inputs, reports, repairs | from the first state |
//! | `history`, with its `base` and `turns` | the last right state, and the turns since | beyond the process, by the `journal` |
//!
//! This file has the transport's side of it. `simulating`, `journaling`, `acting` and `moving` have the others.

mod acting;
mod allegiance;
mod asking;
mod base;
mod connection;
mod context;
mod donations;
mod download;
mod entrance;
mod forecast;
mod history;
mod journal;
mod journaling;
mod membership;
mod moving;
mod outbox;
mod play;
mod repeats;
mod setup;
mod simulating;
mod subscription;
mod turns;
mod types;
mod watchdog;

use std::time::Duration;

use crate::bucket::Bucket;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Malformed;
use crate::refusal::{Limited, Refusal};
use crate::seat::SeatSet;
use crate::text::{InvalidValue, ensure};
use crate::transport::{Channel, Transport, TransportError, TransportEvent};
use crate::wire::{self, Control, Hello, PeerMessage, RelayMessage, Support, Welcome};
use allegiance::Allegiance;
pub use allegiance::{Finding, Fork, Prospect, Seniority};
pub use asking::{PageRequest, Pinger};
use base::Base;
use connection::Connection;
use context::Context;
use entrance::Entrance;
pub use journal::{JournalCursor, JournalUpdate, Recovered};
use membership::Membership;
pub use outbox::{QUEUED_COMMAND_BYTES, QUEUED_COMMANDS};
use play::Play;
use setup::Setup;

pub use types::{
    CommandId, ComparisonId, Guess, Hope, LoadedState, MatchStart, Outlook, PeerConfig, PeerError,
    PeerEvent, PeerOutput, PeerTask, Phase, Progress, Provenance, RoomView, SendError, TickInput,
    Traffic,
};

/// A frame ends even if the relay sends faster than this machine reads.
const EVENTS_PER_FRAME: usize = 4096;
/// A token that no journal goes with may be a wrong one, so it is tried for no longer.
const WRONG_KEYS_TIME: Duration = Duration::from_secs(10);

/// A peer without I/O.
///
/// Each frame, give it what its transport reports with [`Peer::handle`], call [`Peer::advance`],
/// do its [tasks](Peer::next_task), run the [ticks](Peer::take_tick) that are due, call
/// [`Peer::flush`], and carry out its [outputs](Peer::poll_output).
pub struct Peer {
    entrance: Entrance,
    /// Whether its session can look for the match on another relay.
    can_move: bool,
    context: Context,
    /// None until it has been let in.
    membership: Option<Membership>,
    controls: Bucket,
    /// Those that it has asked for by number.
    chosen_seats: SeatSet,
}

/// The transport's side.
impl Peer {
    /// Starts to connect. Refuses a name or an option that the protocol can't carry.
    pub fn new(config: PeerConfig) -> Result<Self, InvalidValue> {
        let PeerConfig { identity, room, password, intent, claims, spectator_name, .. } = config;
        let connection = Connection::new(config.token.is_some(), config.reconnect_timeout);
        let datagram_bytes = connection.datagram_bytes() as u32;
        let hello = Hello {
            identity,
            room,
            password,
            intent,
            claims,
            spectator_name,
            visit: None,
            datagram_bytes,
            ticket: config.ticket,
            is_referee: config.is_referee,
        };
        hello.check()?;
        ensure(hello.ticket.is_none() || hello.claims.len() <= 1, || {
            "a ticket is for one seat".into()
        })?;
        ensure(config.fallbacks <= wire::MAX_FALLBACKS, || {
            format!(
                "{} fallback relays are named, and the limit is {}",
                config.fallbacks,
                wire::MAX_FALLBACKS
            )
        })?;
        let mut context = Context::new(connection, Setup::new(config.setup, config.ready));
        context.allegiance.means.has_fallback = config.fallbacks > 0;
        Ok(Self {
            chosen_seats: hello.claims.iter().filter_map(|claim| claim.seat).collect(),
            entrance: Entrance::new(hello, config.token, config.fallbacks),
            can_move: config.follows_successors || config.fallbacks > 0,
            context,
            membership: None,
            controls: Bucket::new(Control::PER_SECOND, Control::BURST),
        })
    }

    /// Goes on from an earlier process's journal. Call it first of all. What doesn't fit this peer's
    /// token and game is passed over.
    pub fn recover(&mut self, Recovered { setup, base, entries, has_started }: Recovered) {
        let Some(token) = self.token().filter(|_| self.membership.is_none()) else {
            return;
        };
        let fits = |Base { ledger, .. }: &Base| {
            ledger.room.id == token.room
                && ledger.room.setup == setup.info
                && ledger.room.identity.admit(&self.entrance.hello.identity).is_ok()
        };
        let base = base.and_then(Base::read).filter(fits);
        self.context.setup.recover(setup);
        self.context.connection.note_known();
        self.entrance.has_started = has_started;
        let Some(base) = base else { return };
        let (history, dispute) = journal::recover(base, &entries, &mut self.context.allegiance);
        self.entrance.has_started = true;
        self.context.dispute = dispute;
        self.membership = Some(Membership::recover(&mut self.context, token.member, history));
    }

    /// Takes in what the transport reports.
    pub fn handle(&mut self, now: Duration, event: TransportEvent) {
        self.context.connection.set_time(now);
        match event {
            TransportEvent::Connected => {
                let hello = self.greeting();
                self.context.connection.greet(&hello);
            }
            TransportEvent::Closed(error) => self.context.connection.lose(error),
            TransportEvent::Message(channel, message) => {
                if let Err(error) = self.receive(channel, &message) {
                    self.context.connection.end(PeerError::Protocol(error));
                }
            }
        }
        self.notice_lost_connection();
    }

    /// Notices time-outs, reconnects, and asks for what this peer lacks.
    pub fn advance(&mut self, now: Duration) {
        self.context.connection.advance(now);
        self.give_up_on_successors();
        self.notice_lost_connection();
        if self.context.connection.is_open()
            && let Some(membership) = &mut self.membership
        {
            membership.advance(&mut self.context);
            let Context { allegiance, connection, journaled_turns, .. } = &mut self.context;
            if let Some(signer) = self.entrance.signer() {
                allegiance.advance(signer, journaled_turns.is_some(), connection);
            }
        }
    }

    /// After a host has left, nobody will restart it, so there is little to wait for.
    fn give_up_on_successors(&mut self) {
        let (Some(to), Some(room)) = (self.farewell(), self.room()) else { return };
        let is_late =
            self.context.connection.outage() >= Allegiance::patience(room.options().drop_timeout());
        if !self.can_move || (is_late && to.is_none() && !self.has_somewhere_to_go()) {
            let refusal = if to.is_none() { Refusal::HostQuit } else { Refusal::Draining };
            self.context.connection.end(PeerError::Refused(refusal));
        }
    }

    /// Says how large a datagram the connection carries that is about to be reported.
    pub fn limit_datagrams(&mut self, bytes: usize) {
        self.context.connection.limit_datagrams(bytes);
    }

    /// Sends what is due.
    pub fn flush(&mut self) {
        if let Some(play) = self.membership.as_mut().and_then(Membership::play_mut) {
            play.flush(&mut self.context);
        }
        self.context.connection.transmit();
    }

    /// Takes the next thing for the transport to do.
    pub fn poll_output(&mut self) -> Option<PeerOutput> {
        self.context.connection.poll_output()
    }

    /// Handles what a transport reports, then advances.
    pub fn receive_from(&mut self, now: Duration, transport: &mut dyn Transport) {
        for _ in 0..EVENTS_PER_FRAME {
            let Some(event) = transport.poll() else { break };
            if event == TransportEvent::Connected {
                self.context.connection.limit_datagrams(transport.max_datagram_bytes());
            }
            self.handle(now, event);
        }
        self.advance(now);
    }

    /// Flushes, and has a transport carry out the outputs.
    pub fn send_to(&mut self, transport: &mut dyn Transport) {
        self.flush();
        while let Some(output) = self.poll_output() {
            match output {
                PeerOutput::Connect => transport.connect(),
                PeerOutput::Send(channel, message) => transport.send(channel, &message),
                PeerOutput::Close => transport.close(),
            }
        }
    }

    fn receive(&mut self, channel: Channel, bytes: &[u8]) -> Result<(), InvalidValue> {
        let now = self.context.connection.now();
        let Some(lane) = self.context.connection.lane() else { return Ok(()) };
        match channel {
            Channel::Datagram => lane.receive(now, bytes)?,
            Channel::Stream => self.take_message(wire::decode(bytes).ok_or(Malformed)?)?,
        }
        self.context.connection.hear(channel, bytes);
        // Frames that have overtaken the welcome wait in the lane until it has come.
        while self.context.connection.is_open()
            && let Some(membership) = &mut self.membership
            && let Some(lane) = self.context.connection.lane()
            && let Some(frame) = lane.next_frame()?
        {
            membership.take_frame(&mut self.context, frame)?;
        }
        Ok(())
    }

    fn take_message(&mut self, message: RelayMessage) -> Result<(), InvalidValue> {
        let connection = &mut self.context.connection;
        match (message, &mut self.membership) {
            (RelayMessage::Refused(refusal), _) => self.take_refusal(refusal),
            (message, Some(membership)) if connection.is_open() => {
                membership.take_message(&mut self.context, message)?;
            }
            // It is late: the session has asked on this connection before.
            (RelayMessage::Answer(_), _) => {}
            (RelayMessage::Challenge(relay), _) if self.entrance.take_challenge(relay) => {
                let hello = self.greeting();
                self.context.connection.greet_again(&hello);
            }
            (RelayMessage::Welcome(welcome), _) => self.take_welcome(*welcome)?,
            (RelayMessage::Rebuilding, membership) => {
                // The relay repeats this while it waits, and the last word then only shows life.
                if connection.note_rebuilding()
                    && let Some(membership) = membership
                {
                    membership.hand_back(&mut self.context);
                }
                let Context { allegiance, connection, .. } = &mut self.context;
                if allegiance.is_relay_gone || allegiance.farewell.is_some() {
                    connection.send(&PeerMessage::Support(Support::RelayIsGone));
                }
                connection.send(&PeerMessage::HandedBack);
            }
            _ => return Err(InvalidValue::new("no welcome came")),
        }
        Ok(())
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Result<(), InvalidValue> {
        self.entrance.check_welcome(&welcome)?;
        let Welcome { token, relay, is_hosted, incarnation, lobby, started } = welcome;
        lobby.check(&self.entrance.hello.identity)?;
        let told = self.entrance.hello.visit.map(|visit| visit.pledge).unwrap_or_default();
        let me = self.entrance.welcome(token, incarnation, (relay, is_hosted));
        let me = me.ok_or_else(|| InvalidValue::new("the welcome has no token"))?;
        self.entrance.has_started = started;
        self.entrance.learn_room(&lobby.room.name);
        self.context.connection.open();
        self.context.allegiance.welcome(relay, told);
        let membership = self.membership.get_or_insert_with(|| Membership::new(me, lobby.clone()));
        membership.welcome(&mut self.context, me, lobby, started, relay)
    }

    fn take_refusal(&mut self, refusal: Refusal) {
        if refusal == Refusal::Draining && !self.has_started() && self.entrance.pass_relay() {
            self.membership = None;
            self.entrance.start_over();
            return self.context.connection.try_another(TransportError::new(refusal.to_string()));
        }
        // A host that goes while it waits for the match to be handed back can't hand it on.
        if refusal == Refusal::HostQuit && self.has_somewhere_to_go() {
            self.context.allegiance.farewell = Some(None);
            return self.context.connection.lose(TransportError::new(refusal.to_string()));
        }
        let has_seat = self.room().is_some_and(|room| !room.mine().is_empty());
        let is_in_lobby = self.membership.as_ref().is_some_and(|it| !it.has_started());
        let play = self.membership.as_mut().and_then(Membership::play_mut);
        let is_known = self.context.connection.is_known();
        let may_try_again = match (&refusal, play) {
            // No player has handed the lobby back, so this peer starts over.
            (Refusal::MatchGone, _) if is_in_lobby => {
                self.membership = None;
                self.entrance.start_over();
                true
            }
            // A player with a state may yet come, if this is none.
            (Refusal::MatchGone, Some(play)) => play.note_no_donor() || !play.is_finished(),
            // But a lobby is gone, if that is all that its journal knows of.
            (Refusal::MatchGone, None) => {
                !self.context.setup.has_recovered() || self.entrance.has_started
            }
            // The relay has waited long for any other, and briefly for one that was outvoted.
            (Refusal::NoDonor, Some(play)) => play.note_no_donor(),
            // A relay may come back with the wrong keys, and then again with the right ones.
            (Refusal::WrongToken, _) => {
                let outage = self.context.connection.outage();
                is_known
                    || outage.saturating_sub(*self.entrance.doubted_since.get_or_insert(outage))
                        < WRONG_KEYS_TIME
            }
            // A player who has a good ticket may yet bring the match to this relay.
            (Refusal::Ticket(_), Some(_)) => has_seat,
            (Refusal::Limit { what, .. }, _) => {
                use Limited::{Connections, ConnectionsPerAddress, Rooms, RoomsPerAddress};
                is_known
                    && matches!(what, Connections | ConnectionsPerAddress | Rooms | RoomsPerAddress)
            }
            _ => false,
        };
        let connection = &mut self.context.connection;
        if may_try_again && connection.has_patience() {
            connection.lose(TransportError::new(refusal.to_string()));
        } else {
            connection.end(PeerError::Refused(refusal));
        }
    }

    fn greeting(&mut self) -> Hello {
        let mut claims = Vec::new();
        if let Some(membership) = &self.membership {
            claims = membership.claims(self.chosen_seats);
            self.entrance.has_started = membership.has_started();
        }
        let (Context { allegiance, connection, .. }, mark) = (&self.context, self.mark());
        self.entrance
            .greeting(claims, (allegiance.pledge(), mark), connection.datagram_bytes())
            .clone()
    }

    /// Follows whatever may have closed the connection.
    fn notice_lost_connection(&mut self) {
        if !self.context.connection.is_open()
            && let Some(membership) = &mut self.membership
        {
            membership.connection_lost(&mut self.context);
        }
    }
}

impl Peer {
    /// Checks all that must hold between any two calls. For tests, after every step.
    pub fn check_invariants(&mut self) -> Result<(), Violation> {
        self.context.check_invariants()?;
        let is_connected = self.context.connection.is_open();
        let Some(membership) = &mut self.membership else {
            invariant!(!is_connected, "a peer has been let in, and has no place in a room");
            return Ok(());
        };
        membership.check_invariants(is_connected)
    }

    fn play(&self) -> Option<&Play> {
        self.membership.as_ref()?.play()
    }

    /// A journal's state is held back until then, as a game that has a state may send, and the
    /// journal may be older than the seat's resignation. If no welcome comes, it can still be saved.
    fn awaits_first_welcome(&self) -> bool {
        self.error().is_none() && !self.was_let_in()
    }
}
