//! Connects a peer to whichever relay carries its match: the one that it was pointed at, a fallback, a
//! successor's, or its own.
//!
//! With one way to go, a connection is made when the peer asks for one. With several, each is asked
//! where the match is, and the peer gets the connection to the best.

mod choice;
mod place;
mod standby;

use std::time::Duration;

use lockstride_proto::{
    Channel, Peer, PeerOutput, Prospect, PublicKey, Reach, Site, TransportError, TransportEvent,
    Violation,
};
use lockstride_replay::HostRecord;

use crate::host::{Carrier, Host};
use crate::machine::{StateMachine, machine};
use place::{Kind, Place};
pub use standby::{ListenerMesh, Mesh};

/// A frame ends even if the relay sends faster than this machine reads.
const EVENTS_PER_FRAME: usize = 4096;
/// How often a relay is asked: while the peer has no match to play, and after a while or in a fork.
const EAGER: Duration = Duration::from_millis(200);
const PATIENT: Duration = Duration::from_secs(1);
const EAGER_TIME: Duration = Duration::from_secs(15);
/// A search that finds nothing counts as a failed try after so long.
const SEARCH_TIME: Duration = Duration::from_secs(7);
/// How many relays that others have pointed to are asked, beside the successors.
const MAX_LEADS: usize = 4;
/// A relay that gives no state for so long may have only what is left of the match.
const STATE_TIME: Duration = Duration::from_secs(10);
const UPKEEP_INTERVAL: Duration = Duration::from_millis(250);

/// The ways that a session has to its match.
pub struct Ways {
    /// With the address that an invite is made of, if it is a network relay.
    pub first: (Carrier, Option<String>),
    /// The same for each fallback relay.
    pub fallbacks: Vec<(Carrier, Option<String>)>,
    /// How it reaches a host's successors.
    pub mesh: Option<Box<dyn Mesh>>,
    /// Whether its own relay is offered to carry the match.
    pub offers_site: bool,
    /// The relay that an earlier process kept ready as a guest.
    pub earlier_standby: Option<HostRecord>,
    /// Makes the invite to a room at an address.
    pub invite_to: fn(&str, &str) -> String,
}

pub(crate) struct Switchboard {
    /// The one that the peer uses, or last did.
    current: Place,
    others: Vec<Place>,
    link: Link,
    /// Since when the peer has been without its match, if it is looked for.
    lost_at: Option<Duration>,
    /// Where the players of the relays that it has asked are, the newest last.
    leads: Vec<Site>,
    /// Where the peer is to go next.
    chosen: Option<Kind>,
    /// How many relays a newcomer has found out of reach.
    unreached: usize,
    mesh: Option<Box<dyn Mesh>>,
    offers_site: bool,
    standby: Standby,
    invite_to: fn(&str, &str) -> String,
    upkeep_at: Duration,
    /// Where the session was pointed.
    first: Kind,
    /// Where the peer was last welcomed.
    settled: Option<(Kind, PublicKey)>,
}

#[derive(Clone, Copy)]
enum Link {
    Idle,
    /// The peer waits for a connection, while the places are asked.
    Searching {
        since: Duration,
    },
    /// It has the current place's.
    Attached {
        since: Duration,
    },
}

machine!("Switchboard", Link: Idle, Searching, Attached);

enum Standby {
    /// It starts once the peer is a player in a hosted room, or at once from this record.
    Due(Option<HostRecord>),
    Tried,
}

/// What the game and the journal are told of the ways.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Bearings {
    pub(crate) invite: Option<String>,
    /// The relay in this process: while it carries the match, and while it only could.
    pub(crate) host: Option<HostRecord>,
    pub(crate) standby: Option<HostRecord>,
    pub(crate) reach: Option<Reach>,
}

/// A frame.
impl Switchboard {
    pub(crate) fn new(ways: Ways) -> Self {
        let Ways {
            first: (carrier, address),
            fallbacks,
            mesh,
            offers_site,
            earlier_standby,
            invite_to,
        } = ways;
        let is_host = matches!(carrier, Carrier::Hosted(_));
        let fallback =
            |(number, (carrier, address))| Place::new(Kind::Fallback(number), carrier, address);
        let first = if is_host { Kind::Own } else { Kind::Home };
        Self {
            first,
            current: Place::new(first, carrier, address),
            others: fallbacks.into_iter().enumerate().map(fallback).collect(),
            link: Link::Idle,
            lost_at: None,
            leads: Vec::new(),
            chosen: None,
            unreached: 0,
            mesh,
            offers_site,
            standby: if is_host || !offers_site {
                Standby::Tried
            } else {
                Standby::Due(earlier_standby)
            },
            invite_to,
            upkeep_at: Duration::ZERO,
            settled: None,
        }
    }

    /// Lets a relay in this process work.
    pub(crate) fn serve(&mut self, now: Duration) {
        self.host().into_iter().for_each(|host| host.serve(now));
    }

    /// Gives the peer what has come. Says whether the bearings may have changed.
    pub(crate) fn receive(&mut self, now: Duration, peer: &mut Peer) -> bool {
        if matches!(self.link, Link::Attached { .. }) {
            self.pass_events(now, peer);
        }
        let is_due = now >= self.upkeep_at;
        if is_due {
            self.upkeep_at = now + UPKEEP_INTERVAL;
            self.keep_up(peer);
        }
        if peer.is_connected() {
            self.lost_at = None;
        }
        self.take_leads(now, peer);
        self.look_around(now, peer);
        peer.advance(now);
        is_due
    }

    /// Carries out what the peer asks.
    pub(crate) fn send(&mut self, now: Duration, peer: &mut Peer) {
        peer.flush();
        while let Some(output) = peer.poll_output() {
            match output {
                PeerOutput::Connect => self.connect(now, peer),
                PeerOutput::Send(channel, message) => {
                    self.current.carrier.transport().send(channel, &message)
                }
                PeerOutput::Close => {
                    if matches!(self.link.enter(Link::Idle), Link::Attached { .. }) {
                        self.current.hang_up(Duration::ZERO);
                    }
                }
            }
        }
        self.serve(now);
    }

    /// Whether the peer has just been welcomed by another relay than last time.
    pub(crate) fn has_moved(&mut self, peer: &Peer) -> bool {
        let Some((relay, is_hosted)) = peer.relay().filter(|_| peer.is_connected()) else {
            return false;
        };
        let kind = self.current.kind;
        self.current.key = Some(relay);
        // A fleet's relays share their key, and a host may be reached by two ways.
        let last = self.settled.replace((kind, relay));
        last.map_or(kind != self.first, |last| last.1 != relay || (last.0 != kind && !is_hosted))
    }

    fn pass_events(&mut self, now: Duration, peer: &mut Peer) {
        for _ in 0..EVENTS_PER_FRAME {
            let transport = self.current.carrier.transport();
            let Some(event) = transport.poll() else { break };
            match &event {
                TransportEvent::Connected => peer.limit_datagrams(transport.max_datagram_bytes()),
                TransportEvent::Closed(_)
                    if peer.token().is_none() && self.try_next_relay(peer) =>
                {
                    continue;
                }
                TransportEvent::Message(Channel::Stream, message) if !peer.is_connected() => {
                    self.current.take_answer(now, peer, message);
                }
                _ => {}
            }
            peer.handle(now, event);
        }
    }

    /// A newcomer tries the relays in their order. False if none is left.
    fn try_next_relay(&mut self, peer: &Peer) -> bool {
        let has_next = self.switch_to(Kind::Fallback(self.unreached + peer.relays_passed()));
        if has_next {
            self.unreached += 1;
            self.current.carrier.transport().connect();
        }
        has_next
    }

    fn connect(&mut self, now: Duration, peer: &mut Peer) {
        self.keep_up(peer);
        let has_fallback = self.places().any(|place| matches!(place.kind, Kind::Fallback(_)));
        let can_have_moved =
            peer.is_chartered() || has_fallback || peer.sites().chain(&self.leads).next().is_some();
        if peer.may_have_moved() && !self.others.is_empty() && can_have_moved {
            self.lost_at.get_or_insert(now);
            self.link.enter(Link::Searching { since: now });
            return self.look_around(now, peer);
        }
        if let Some(number) = (self.unreached + peer.relays_passed()).checked_sub(1) {
            self.switch_to(Kind::Fallback(number));
        }

        // Its own relay may not be the one that made its token.
        peer.aim_at(self.current.key.filter(|_| self.current.kind == Kind::Own));
        self.current.carrier.transport().connect();
        self.link.enter(Link::Attached { since: now });
    }

    fn take_leads(&mut self, now: Duration, peer: &Peer) {
        let is_settled = peer.is_connected() && !peer.is_fork();
        for place in std::iter::once(&mut self.current).chain(&mut self.others) {
            let Some(lead) = place.lead.take().filter(|_| !is_settled) else { continue };
            self.leads.retain(|known| known.relay != lead.relay);
            self.leads.push(lead);
            if !peer.is_connected() {
                self.lost_at.get_or_insert(now);
            }
        }
        let kept = if is_settled { 0 } else { MAX_LEADS };
        self.leads.drain(..self.leads.len().saturating_sub(kept));
    }

    /// Asks the places that the peer isn't using, if there is a reason to, and acts on their answers.
    fn look_around(&mut self, now: Duration, peer: &mut Peer) {
        let is_lost = self.lost_at.is_some() || peer.farewell().is_some();
        let is_unserved = peer.is_connected()
            && peer.has_started()
            && !peer.has_state()
            && matches!(self.link, Link::Attached { since } if now - since >= STATE_TIME);
        let is_restless =
            is_unserved || peer.is_relay_draining() || (peer.is_fork() && !peer.is_end_agreed());
        let is_guest = peer.is_connected() && peer.has_state() && self.current.kind != Kind::Own;
        let playing_at =
            peer.sites().find(|site| is_guest && Some(site.relay) == self.current.key).cloned();
        if peer.error().is_some() || !(is_lost || is_restless) {
            for place in &mut self.others {
                // Its own relay points those who come there to the match.
                match place.kind == Kind::Own && playing_at.is_some() {
                    true => place.scout(now, peer, PATIENT, playing_at.as_ref()),
                    false => place.stop_scouting(),
                }
            }
            return;
        }
        let waited = self.lost_at.map_or(Duration::ZERO, |since| now - since);
        let interval = if is_lost && waited < EAGER_TIME { EAGER } else { PATIENT };
        self.others
            .iter_mut()
            .for_each(|place| place.scout(now, peer, interval, playing_at.as_ref()));
        if !matches!(self.link, Link::Attached { .. }) {
            self.current.scout(now, peer, interval, None);
        }
        self.report_findings(peer);
        match self.link {
            Link::Idle => {}
            Link::Searching { since } => self.search(now, peer, waited, now - since),
            Link::Attached { since } => {
                let is_better = |there: &&Place| {
                    choice::is_better(peer, now, &self.current, now - since, there)
                };
                let better = self.others.iter().filter(is_better);
                if let Some(kind) = choice::first(peer, better, Duration::MAX) {
                    self.chosen = Some(kind);
                    peer.handle(
                        now,
                        TransportEvent::Closed(TransportError::new("the match is elsewhere")),
                    );
                }
            }
        }
    }

    fn report_findings(&self, peer: &mut Peer) {
        let has_refused =
            |place: &Place| place.error.as_ref().is_some_and(TransportError::is_refusal);
        peer.set_relay_gone(
            self.places().any(|it| has_refused(it) && choice::is_carrier(peer, it)),
        );
        if peer.is_relay_draining() {
            let mut willing: Vec<_> = self
                .others
                .iter()
                .filter(|it| matches!(it.prospect(), Prospect::Gathering(_)))
                .collect();
            willing.sort_by_key(|place| place.kind);
            let relays =
                willing.into_iter().filter(|it| matches!(it.kind, Kind::Home | Kind::Fallback(_)));
            peer.set_fallbacks_reached(
                relays.filter_map(|it| Some(it.finding?.0.process)).collect(),
            );
        }
    }

    fn search(&mut self, now: Duration, peer: &mut Peer, waited: Duration, tried_for: Duration) {
        let chosen = self.chosen.take();
        let chosen =
            self.places().find(|it| Some(it.kind) == chosen && it.prospect() != Prospect::Nothing);
        if let Some(kind) =
            chosen.map(|place| place.kind).or_else(|| choice::first(peer, self.places(), waited))
        {
            self.switch_to(kind);
            self.link.enter(Link::Attached { since: now });
            peer.aim_at(self.current.key);

            peer.limit_datagrams(self.current.carrier.transport().max_datagram_bytes());
            peer.handle(now, TransportEvent::Connected);
        } else if tried_for >= SEARCH_TIME {
            let error = self
                .current
                .error
                .as_ref()
                .map_or("no relay has the match".into(), ToString::to_string);
            peer.handle(now, TransportEvent::Closed(TransportError::new(error)));
        }
    }

    /// False if no other place is of this kind.
    fn switch_to(&mut self, kind: Kind) -> bool {
        let other = self.others.iter_mut().find(|place| place.kind == kind);
        other.map(|other| std::mem::swap(other, &mut self.current)).is_some()
    }

    fn places(&self) -> impl Iterator<Item = &Place> + Clone {
        std::iter::once(&self.current).chain(&self.others)
    }
}

/// The relays in players' games.
impl Switchboard {
    /// Starts its own relay when that is due, offers it, and has a way to each of the others.
    fn keep_up(&mut self, peer: &mut Peer) {
        let Some(mesh) = &mut self.mesh else { return };
        let is_player = peer.room().is_some_and(|room| !room.mine().is_empty());
        let is_wanted = is_player && peer.relay().is_some_and(|(_, is_hosted)| is_hosted);
        if let (Standby::Due(earlier), Some(token)) = (&self.standby, peer.token())
            && (is_wanted || earlier.is_some())
        {
            let host = mesh.stand_by(token, earlier.as_ref());
            self.others.extend(host.map(|host| Place::new(Kind::Own, Carrier::Hosted(host), None)));
            self.standby = Standby::Tried;
        }
        let mut own_key = None;
        for place in std::iter::once(&mut self.current).chain(&mut self.others) {
            if let Carrier::Hosted(host) = &mut place.carrier {
                place.address = host.address().or_else(|| mesh.address());
                own_key = place.key;
                let is_public = host.reach() == Some(Reach::Internet);
                let address = place.address.clone().filter(|_| self.offers_site);
                peer.set_site(host.secret(), address, is_public);
            }
        }
        let sites = || peer.sites().chain(&self.leads);
        // A relay that has changed its address is still listed at the former one, further on.
        let address_of = |key| sites().find(|site| site.relay == key).map(|site| &site.address);
        self.others.retain(|place| match place.kind {
            Kind::Site(key) => place.address.as_ref() == address_of(key),
            _ => true,
        });
        for site in sites().filter(|site| Some(site.relay) != own_key) {
            let kind = Kind::Site(site.relay);
            let is_known =
                self.current.kind == kind || self.others.iter().any(|place| place.kind == kind);
            if !is_known && let Some(transport) = mesh.transport(&site.address) {
                self.others.push(Place::new(
                    kind,
                    Carrier::Remote(transport),
                    Some(site.address.clone()),
                ));
            }
        }
    }

    fn host(&mut self) -> Option<&mut dyn Host> {
        std::iter::once(&mut self.current).chain(&mut self.others).find_map(
            |place| match &mut place.carrier {
                Carrier::Hosted(host) => Some(host.as_mut() as &mut dyn Host),
                Carrier::Remote(_) => None,
            },
        )
    }

    /// Has its own relay hand the match on, or tell its guests that it is gone for good.
    pub(crate) fn quit(&mut self, now: Duration) {
        self.host().into_iter().for_each(|host| host.quit(now));
    }

    /// Whether the peer is on its way to another relay than the match's last.
    pub(crate) fn is_migrating(&self, peer: &Peer) -> bool {
        let is_elsewhere =
            matches!(self.link, Link::Attached { .. }) && !choice::is_carrier(peer, &self.current);
        !peer.is_connected()
            && (peer.farewell().is_some() || (self.lost_at.is_some() && is_elsewhere))
    }

    /// As of the peer's last welcome, or of the first way before that.
    pub(crate) fn bearings(&mut self, room: &str) -> Bearings {
        let kind = self.settled.map_or(self.current.kind, |(kind, _)| kind);
        let place = self.places().find(|place| place.kind == kind).unwrap_or(&self.current);
        let (address, invite_to) = (place.address.clone(), self.invite_to);
        let (record, reach) = self.host().map(|host| (host.record(), host.reach())).unzip();
        // Read after the reach, so that a router's answer never shows there before the invite has it.
        let newest = self.host().and_then(|host| host.address()).filter(|_| kind == Kind::Own);
        let address = newest.or(address);
        let (host, standby) = if kind == Kind::Own { (record, None) } else { (None, record) };
        let reach = reach.flatten().filter(|_| kind == Kind::Own);
        Bearings { invite: address.map(|address| invite_to(&address, room)), host, standby, reach }
    }

    pub(crate) fn carrier_name(&mut self) -> Option<&'static str> {
        self.current.carrier.transport().carrier_name()
    }

    pub(crate) fn check_invariants(&mut self) -> Result<(), Violation> {
        self.host().map_or(Ok(()), |host| host.check_invariants())
    }
}
