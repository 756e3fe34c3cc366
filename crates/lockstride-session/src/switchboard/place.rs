//! One relay that a match may be on, and asking it whether it is.

use std::time::Duration;

use lockstride_proto::{
    Channel, Finding, Peer, Prospect, PublicKey, Site, TransportError, TransportEvent,
};

use crate::host::Carrier;

/// How long a relay has to answer, with its handshake.
const ANSWER_TIME: Duration = Duration::from_secs(6);
/// A frame ends whatever a relay sends.
const EVENTS_PER_FRAME: usize = 64;

/// In the order in which they are preferred, where nothing else tells them apart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    /// The relay in this process.
    Own,
    /// The one that the session was pointed at.
    Home,
    /// By its place in the game's list.
    Fallback(usize),
    /// The relay in another player's game, by its key.
    Site(PublicKey),
}

pub(super) struct Place {
    pub(super) kind: Kind,
    pub(super) carrier: Carrier,
    /// An invite is made of it.
    pub(super) address: Option<String>,
    /// The one that it is expected to have, or last had.
    pub(super) key: Option<PublicKey>,
    scout: Scout,
    /// Its last answer, and since when its answers have been of that sort.
    pub(super) finding: Option<(Finding, Duration)>,
    /// Where it has said that its own player is, until that is taken note of.
    pub(super) lead: Option<Site>,
    /// Why the last try failed, unless it has answered since.
    pub(super) error: Option<TransportError>,
}

/// The state of its connection, while the peer isn't using that.
#[derive(Clone, Copy)]
enum Scout {
    /// The next try is due then.
    Away(Duration),
    /// These two end then.
    Connecting(Duration),
    Asking(Duration),
    Answered(Duration),
}

impl Place {
    pub(super) fn new(kind: Kind, carrier: Carrier, address: Option<String>) -> Self {
        let key = match (&carrier, kind) {
            (Carrier::Hosted(host), _) => Some(host.key()),
            (_, Kind::Site(key)) => Some(key),
            _ => None,
        };
        Self {
            kind,
            carrier,
            address,
            key,
            scout: Scout::Away(Duration::ZERO),
            finding: None,
            lead: None,
            error: None,
        }
    }

    pub(super) fn prospect(&self) -> Prospect {
        self.finding.map_or(Prospect::Nothing, |(finding, _)| finding.prospect)
    }

    /// Whether its answer, or its failure, is yet to come.
    pub(super) fn is_pending(&self) -> bool {
        self.finding.is_none() && self.error.is_none()
    }

    /// Keeps a connection to it, and asks on that every `interval`.
    pub(super) fn scout(
        &mut self,
        now: Duration,
        peer: &Peer,
        interval: Duration,
        playing_at: Option<&Site>,
    ) {
        for _ in 0..EVENTS_PER_FRAME {
            let is_away = matches!(self.scout, Scout::Away(_));
            match self.carrier.transport().poll() {
                Some(_) if is_away => {}
                Some(TransportEvent::Connected) => self.scout = Scout::Answered(now),
                Some(TransportEvent::Message(Channel::Stream, message)) => {
                    if self.take_answer(now, peer, &message) {
                        self.scout = Scout::Answered(now + interval);
                    }
                }
                // A relay ends a connection that only asks after a while, which says nothing of it.
                Some(TransportEvent::Closed(_)) if self.finding.is_some() => self.hang_up(now),
                Some(TransportEvent::Closed(error)) => self.fail(now + interval, error),
                Some(_) => {}
                None => break,
            }
        }
        match self.scout {
            Scout::Away(at) if now >= at => {
                self.carrier.transport().connect();
                self.scout = Scout::Connecting(now + ANSWER_TIME);
            }
            Scout::Answered(at) if now >= at => {
                let question =
                    peer.question(playing_at.filter(|_| self.kind == Kind::Own).cloned());
                self.carrier.transport().send(Channel::Stream, &question.unwrap_or_default());
                self.scout = Scout::Asking(now + ANSWER_TIME / 2);
            }
            Scout::Connecting(end) | Scout::Asking(end) if now >= end => {
                self.fail(now, TransportError::new("the relay doesn't answer"));
            }
            _ => {}
        }
    }

    /// Says whether the message was an answer.
    pub(super) fn take_answer(&mut self, now: Duration, peer: &Peer, message: &[u8]) -> bool {
        let Some((mut finding, lead)) = peer.read_answer(message) else { return false };
        self.lead = lead;
        match self.kind {
            // With another's key, a successor could get the peer's pass for that other.
            Kind::Site(key) if key != finding.relay => finding.prospect = Prospect::Nothing,
            _ => self.key = Some(finding.relay),
        }
        let since = self
            .finding
            .filter(|(last, _)| last.prospect == finding.prospect)
            .map_or(now, |last| last.1);
        self.finding = Some((finding, since));
        self.error = None;
        true
    }

    /// Forgets what it has said. The next try comes no sooner than this.
    pub(super) fn hang_up(&mut self, until: Duration) {
        self.carrier.transport().close();
        self.scout = Scout::Away(until);
        self.finding = None;
    }

    pub(super) fn stop_scouting(&mut self) {
        if !matches!(self.scout, Scout::Away(Duration::ZERO)) {
            self.hang_up(Duration::ZERO);
        }
        self.error = None;
    }

    fn fail(&mut self, until: Duration, error: TransportError) {
        self.hang_up(until);
        self.error = Some(error);
    }
}
