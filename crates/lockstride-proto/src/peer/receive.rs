//! What a peer does with each thing that its transport reports.

use std::time::Duration;

use super::blobs::Downloaded;
use super::journal::Journal;
use super::{ComparisonId, News, Peer, PeerError, PeerEvent, PeerTask, Subscription};
use crate::lane::Malformed;
use crate::refusal::{Limited, Refusal};
use crate::seat::SeatSet;
use crate::text::{InvalidValue, MAX_MESSAGE_BYTES, check_text, ensure};
use crate::transport::{Channel, TransportError, TransportEvent};
use crate::wire::{
    self, Change, Claim, Control, Feed, Holder, Ledger, Lobby, Reply, Request, Visit, Wanted,
    Welcome,
};

/// Messages that nobody takes are dropped beyond this many.
const MAX_EVENTS: usize = 16 * 1024;
/// Far more than an honest relay gives a peer that has been frozen for long.
const MAX_DUTIES: usize = 256;
/// A gathering without a ledger lasts 10 s, so the others get about a drop time-out.
const OUTVOTED_TRIES: u8 = 3;

type Outcome = Result<(), InvalidValue>;

#[doc(hidden)]
impl From<Malformed> for InvalidValue {
    fn from(_: Malformed) -> Self {
        Self::new("a malformed message")
    }
}

impl Peer {
    /// Takes in what the transport reports.
    pub fn handle(&mut self, now: Duration, event: TransportEvent) {
        self.connection.set_time(now);
        match event {
            TransportEvent::Connected => {
                self.pin_claims();
                self.connection.greet(&self.hello);
                self.announced = None;
            }
            TransportEvent::Closed(error) => self.connection.lose(error),
            TransportEvent::Message(channel, message) => {
                if let Err(error) = self.receive(channel, &message) {
                    self.connection.end(PeerError::Protocol(error));
                }
            }
        }
    }

    fn receive(&mut self, channel: Channel, message: &[u8]) -> Outcome {
        let now = self.connection.now();
        let Some(lane) = self.connection.lane() else { return Ok(()) };
        match channel {
            Channel::Datagram => lane.receive(now, message)?,
            Channel::Stream => self.take_reply(wire::decode(message).ok_or(Malformed)?)?,
        }
        self.connection.hear(message);
        while self.connection.is_open()
            && let Some(lane) = self.connection.lane()
            && let Some(feed) = lane.next_frame()?
        {
            self.take_feed(feed)?;
        }
        Ok(())
    }

    fn take_reply(&mut self, reply: Reply) -> Outcome {
        match reply {
            Reply::Refused(refusal) => self.take_refusal(refusal),
            Reply::Gathering => self.hand_back(),
            Reply::Welcome(welcome) => self.take_welcome(*welcome)?,
            _ if !self.connection.is_open() => return Err(InvalidValue::new("no welcome came")),
            Reply::Lobby(lobby) => self.take_lobby(*lobby)?,
            Reply::Start(genesis) => {
                genesis.check()?;
                let (charter, roster) = (genesis.charter.clone(), genesis.roster.clone());
                self.take_lobby(Lobby { charter, roster, ready: SeatSet::EMPTY })?;
                (self.genesis, self.started) = (Some(genesis), true);
            }
            Reply::Denied(reason) => {
                check_text("a denial", &reason, MAX_MESSAGE_BYTES)?;
                self.tell(PeerEvent::Denied(reason));
            }
            Reply::Message(message) => {
                message.check()?;
                self.tell(PeerEvent::Message(message));
            }
            Reply::Read { blob, index } => self.blobs.read(blob, index, &mut self.connection)?,
            Reply::Download(wanted, blob, info) => self.blobs.start_download(wanted, blob, info)?,
            Reply::Chunk(packed) => match self.blobs.take_chunk(&packed, &mut self.connection)? {
                Some(Downloaded::Snapshot(ledger, state)) => self.load(*ledger, state)?,
                Some(Downloaded::Evidence(evidence)) => self.conclude(Some(evidence)),
                None => {}
            },
            Reply::NoEvidence => self.conclude(None),
        }
        Ok(())
    }

    fn take_refusal(&mut self, refusal: Refusal) {
        let seats = self
            .journal
            .as_ref()
            .zip(self.holder)
            .map(|(journal, me)| journal.received().roster.seats_of(me.member));
        let is_player = seats.is_some_and(|seats| !seats.is_empty());
        let may_pass = match &refusal {
            // A lobby dies with its relay or its last connection, so this peer starts over.
            Refusal::MatchGone if !self.started && self.holder.take().is_some() => {
                (self.hello.visit, self.lobby) = (None, None);
                true
            }
            // With no other state left, a wrong one is better than none.
            Refusal::NoDonor | Refusal::MatchGone if self.outvoted_tries > 0 && is_player => {
                self.outvoted_tries -= 1;
                true
            }
            // The relay gave up just before this peer's ledger came.
            Refusal::MatchGone => is_player && !self.progress.finished,
            Refusal::Limit { what, .. } => {
                use Limited::{Connections, ConnectionsPerAddress, Rooms, RoomsPerAddress};
                self.connection.was_open()
                    && matches!(what, Connections | ConnectionsPerAddress | Rooms | RoomsPerAddress)
            }
            _ => false,
        };
        match may_pass {
            true => self.connection.lose(TransportError::new(refusal.to_string())),
            false => self.connection.end(PeerError::Refused(refusal)),
        }
    }

    /// The relay asks again and again while it gathers; the last word then only shows life.
    fn hand_back(&mut self) {
        self.connection.renew_patience();
        if self.announced.replace(Request::HandedBack).is_none() && self.outvoted_tries == 0 {
            let genesis = self.genesis.clone().map(Request::Ledger);
            for request in self.journal.iter().flat_map(Journal::hand_back).chain(genesis) {
                self.connection.request(&request);
            }
        }
        self.connection.request(&Request::HandedBack);
    }

    fn take_welcome(&mut self, welcome: Welcome) -> Outcome {
        ensure(self.connection.open(), || "a second welcome came".into())?;
        let Welcome { token, incarnation, lobby, started } = welcome;
        ensure(started || !self.started, || {
            "a match that has started is back in its lobby".into()
        })?;
        self.take_lobby(lobby)?;
        self.hello.visit = Some(Visit { token, incarnation: Some(incarnation) });
        self.holder = Some(Holder { member: token.member, incarnation });
        let feed = if self.outvoted_tries > 0 { Subscription::Refused } else { Subscription::None };
        (self.started, self.feed, self.announced) = (started, feed, None);
        self.news = News { awaited: self.news.awaited, ..News::default() };
        self.blobs.reset();
        self.conclude(None);
        Ok(())
    }

    fn take_lobby(&mut self, lobby: Lobby) -> Outcome {
        lobby.check()?;
        ensure(lobby.charter.identity == self.hello.identity, || {
            "the room plays another game".into()
        })?;
        if let Some(earlier) =
            self.lobby.as_ref().filter(|earlier| earlier.charter != lobby.charter)
        {
            ensure(!self.started, || "the match's terms have changed".into())?;
            // Whoever agreed to one setup has yet to agree to another.
            self.ready &= self.is_always_ready || earlier.charter.setup == lobby.charter.setup;
        }
        self.lobby = Some(lobby);
        Ok(())
    }

    fn take_feed(&mut self, feed: Feed) -> Outcome {
        let (Some(journal), Some(holder)) = (&mut self.journal, self.holder) else {
            // Only a peer with a state follows, but any may be told of its own desync.
            return ensure(
                matches!(feed, Feed::Desync { .. } | Feed::Reload { .. } | Feed::Release(_)),
                || "turns came unasked".into(),
            );
        };
        match feed {
            Feed::Turn { .. } if !matches!(self.feed, Subscription::Following { .. }) => {
                return Err(InvalidValue::new("turns came unasked"));
            }
            Feed::Turn { turn, tag } => {
                let turn = journal.receive(turn.into_vec(), tag)?;
                let (ticks, after_break) = (turn.ticks, turn.changes.contains(&Change::Break));
                let length = journal.received().tempo.duration_of(ticks.into());
                self.outbox.note_sealed(journal.received(), holder);
                self.news.waiting_for = SeatSet::EMPTY;
                self.events.push_back(PeerEvent::Turn { ticks, length, after_break });
            }
            Feed::Following if self.feed == Subscription::Asked => self.start_following(),
            Feed::Following => return Err(InvalidValue::new("turns came unasked")),
            Feed::Reload { diverged } => {
                let was = std::mem::replace(&mut self.feed, Subscription::Refused);
                self.blobs.cancel_captures();
                if let Some(ruling) = diverged.filter(|_| was != Subscription::Refused) {
                    self.conclude(None);
                    self.outvoted_tries = OUTVOTED_TRIES;
                    self.assign(PeerTask::SendHashLog(ruling))?;
                }
            }
            Feed::Rerun { checkpoint, agreed } => {
                self.duties.retain(|duty| !matches!(duty, PeerTask::Rerun { .. }));
                self.assign(PeerTask::Rerun { checkpoint, agreed })?;
            }
            Feed::Testify { blob, trail } => {
                if self.blobs.want_evidence(blob) {
                    self.assign(PeerTask::Compare(ComparisonId(blob), trail.into_vec()))?;
                }
            }
            Feed::Capture { blob, turn } => self.blobs.want_capture(blob, turn),
            Feed::Release(blob) => {
                self.duties.retain(
                    |duty| !matches!(duty, PeerTask::Compare(ComparisonId(id), _) if *id == blob),
                );
                self.blobs.release(blob);
            }
            Feed::Awaited(awaited) => self.news.awaited = awaited,
            Feed::Waiting(seats) => self.news.waiting_for = seats,
            Feed::Desync { tick, seats } => self.tell(PeerEvent::Desync { tick, seats }),
            Feed::Bulletin { stable_turns, agreed_tick, settled_tick, players } => {
                journal.note_stable(stable_turns);
                self.outbox.note_stable(stable_turns);
                self.news.settled_tick = settled_tick;
                (self.news.agreed_tick, self.news.players) = (agreed_tick, players);
            }
        }
        Ok(())
    }

    /// Orders wait for this, as only now is it sure which of them the kept history holds.
    fn start_following(&mut self) {
        let (Some(journal), Some(holder)) = (&self.journal, self.holder) else { return };
        self.outbox.start_over(journal.received(), holder);
        // A rebuild may have undone the taking over of a seat.
        let held = journal.received().roster.seats_of(holder.member);
        for seat in self.outbox.unsealed_seats().filter(|&seat| !held.contains(seat)) {
            if journal.received().roster.holder(journal.received().roster.owner) == Some(holder) {
                self.connection.request(&Request::Control(Control::Adopt(seat)));
            }
        }
        (self.feed, self.news.awaited) = (Subscription::Following { closed: None }, false);
        self.report_at = Duration::ZERO;
    }

    fn load(&mut self, ledger: Ledger, state: Vec<u8>) -> Outcome {
        let is_of_room = self.lobby.as_ref().is_some_and(|lobby| lobby.charter == ledger.charter);
        ensure(is_of_room, || "a snapshot of another match came".into())?;
        if self.holder.is_some_and(|holder| !self.outbox.can_follow(&ledger, holder)) {
            self.connection.end(PeerError::Rewound);
            return Ok(());
        }
        (self.journal, self.feed) = (Some(Journal::new(ledger)), Subscription::None);
        self.outvoted_tries = 0;
        self.duties.push_back(PeerTask::LoadState(state));
        self.note_commands_run();
        Ok(())
    }

    /// A relay that has forgotten this peer seats it again as it last sat.
    fn pin_claims(&mut self) {
        let Some(room) = self.room().filter(|room| !room.mine().is_empty()) else { return };
        let seats = room.mine().iter().map(|seat| (seat, &room.roster.seats[seat.index()].info));
        let claims = seats.map(|(seat, info)| Claim {
            seat: self.started.then_some(seat),
            name: info.name.clone(),
            settings: info.settings.clone(),
        });
        self.hello.claims = claims.collect();
    }

    fn assign(&mut self, duty: PeerTask) -> Outcome {
        self.duties.push_back(duty);
        ensure(self.duties.len() <= MAX_DUTIES, || "it asks for too much at once".into())
    }

    fn conclude(&mut self, evidence: Option<Vec<u8>>) {
        self.blobs.stop_fetching(Wanted::Evidence);
        if std::mem::take(&mut self.awaits_evidence) {
            self.duties.push_back(PeerTask::ReportDesync(evidence));
        }
    }

    fn tell(&mut self, event: PeerEvent) {
        if self.events.len() < MAX_EVENTS {
            self.events.push_back(event);
        }
    }
}
