//! A peer's part in moving its match: the charter that it holds, its votes, and where to look.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::connection::Connection;
use crate::ids::RoomId;
use crate::keys::{PublicKey, Signer};
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    Handover, Lineage, MAX_HANDOVERS, MAX_SUCCESSORS, Means, PeerMessage, Pledge, Point,
    SignedCharter, Site, Support, Tenure, Version, Whereabouts,
};

/// A relay that is no fork has been confirmed within less than this, and has shown its charter.
const PROOF_TIME: Duration = Duration::from_secs(5);

/// What a relay has to offer a peer that looks for its match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The relay's key.
    pub relay: PublicKey,
    /// Tells relays apart that share their keys.
    pub process: u64,
    /// What it has.
    pub prospect: Prospect,
    /// Of two claims, all players go to the one that is higher in this.
    pub seniority: Seniority,
}

/// Orders claims by how much of the match's own history they have.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Seniority(Point, PublicKey);

impl Seniority {
    pub(super) fn of(tenure: Tenure) -> Self {
        Self(tenure.from, tenure.relay)
    }
}

/// What a relay has whose match is a fork.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fork {
    /// This term, and too few players for it.
    Term(u32),
    /// No term.
    Claim(Seniority),
}

/// What a relay has of a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prospect {
    /// Nothing that this peer could go on with.
    Nothing,

    /// It would take the match over, and so many other players wait there.
    Gathering(u8),
    /// It has taken the match over, and isn't confirmed.
    Claim,
    /// It has the match, in this term, or has seen it end.
    Match(u32),
}

#[derive(Default)]
pub(super) struct Allegiance {
    lineage: Option<Lineage>,
    pub(super) kept: Kept,
    /// Counts the changes of both.
    revision: u64,
    /// What the journal has safely, and what it is being given.
    durable: Pledge,
    writing: Pledge,
    pub(super) means: Means,
    /// Every seat has had so many signed turns, so no relay may take them back.
    pub(super) floor: u64,
    pub(super) is_fork: bool,
    /// Since its last welcome, the relay has said farewell, with the fallback to go to if there is one.
    pub(super) farewell: Option<Option<u64>>,
    pub(super) is_relay_gone: bool,
    line: Line,
}

/// What a journal keeps beside the lineage.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Kept {
    promise: Option<(u32, PublicKey)>,
    /// As the match's own relay has named them, and as a claim has.
    sites: Vec<Site>,
    fork_sites: Vec<Site>,
    /// The latest that are named no more. Their players may have been cut off, and have the match.
    former_sites: Vec<Site>,
}

/// What lasts as long as a connection.
#[derive(Default)]
struct Line {
    relay: PublicKey,
    handovers: Vec<Handover>,
    told_pledge: Pledge,
    told_means: Means,
    owes_vote: Option<u32>,
    /// Whether either end has shown the other a charter.
    has_shown_charter: bool,
    is_draining: bool,
    is_fork: bool,
    /// When it began, and whether the time for a proof has run out.
    since: Option<Duration>,
    is_proof_due: bool,
}

/// What the relay says.
impl Allegiance {
    pub(super) fn welcome(&mut self, relay: PublicKey, told_pledge: Pledge) {
        self.line = Line { relay, told_pledge, ..Line::default() };
        self.farewell = None;
        self.is_relay_gone = false;
        self.means.reaches.clear();
    }

    pub(super) fn take_handover(&mut self, handover: Handover) -> Result<(), InvalidValue> {
        handover.check_size()?;
        ensure(self.line.handovers.len() < MAX_HANDOVERS, || "too many hand-overs".into())?;
        self.line.handovers.push(handover);
        Ok(())
    }

    pub(super) fn take_charter(
        &mut self,
        room: RoomId,
        signed: SignedCharter,
    ) -> Result<(), InvalidValue> {
        self.line.has_shown_charter = true;
        let mut handovers = std::mem::take(&mut self.line.handovers);
        if Some(signed.charter.version) <= self.version() {
            return Ok(());
        }
        if let Some(own) = self.lineage.as_ref().filter(|_| handovers.is_empty()) {
            handovers = own.handovers().to_vec();
        }
        self.lineage = Some(Lineage::check(room, handovers, signed, self.lineage.as_ref())?);
        self.revision += 1;
        Ok(())
    }

    pub(super) fn take_sites(
        &mut self,
        sites: Vec<Site>,
        is_confirmed: bool,
    ) -> Result<(), InvalidValue> {
        check_sites(&sites)?;
        let Kept { sites: confirmed, fork_sites, former_sites, .. } = &mut self.kept;
        former_sites.splice(..0, fork_sites.drain(..));
        if is_confirmed {
            former_sites.splice(..0, confirmed.drain(..));
        }
        former_sites.retain(|former| {
            sites.iter().chain(&*confirmed).all(|site| site.address != former.address)
        });
        former_sites.truncate(1 + MAX_SUCCESSORS);
        *if is_confirmed { confirmed } else { fork_sites } = sites;
        self.revision += 1;
        Ok(())
    }

    /// It votes for no charter older than its own, and no history that lacks its `mark`.
    pub(super) fn take_canvass(&mut self, base: Version, term: u32, from: Point, mark: Point) {
        let vote = (term, self.line.relay);
        let is_free = self.kept.promise.is_none_or(|given| given.0 < term || given == vote);
        if is_free
            && term > base.term
            && self.version().is_some_and(|own| own <= base)
            && from >= mark
        {
            self.kept.promise = Some(vote);
            self.line.owes_vote = Some(term);
            self.revision += 1;
        }
    }

    pub(super) fn note_fork(&mut self, is_fork: bool) {
        (self.is_fork, self.line.is_fork) = (is_fork, is_fork);
    }

    /// Whether the relay of this connection has said that it has a fork.
    pub(super) fn is_line_fork(&self) -> bool {
        self.line.is_fork
    }

    pub(super) fn note_draining(&mut self) {
        self.line.is_draining = true;
    }

    pub(super) fn is_draining(&self) -> bool {
        self.line.is_draining
    }
}

/// What it says.
impl Allegiance {
    /// Sends what has changed. A vote waits until a crash couldn't make the peer forget it.
    pub(super) fn advance(
        &mut self,
        signer: &Signer,
        has_journal: bool,
        connection: &mut Connection,
    ) {
        let now = connection.now();
        self.line.is_proof_due = now - *self.line.since.get_or_insert(now) >= PROOF_TIME;
        if !has_journal {
            self.durable = self.current();
        }
        if self.line.is_fork && !std::mem::replace(&mut self.line.has_shown_charter, true) {
            self.hand_back(connection);
        }
        let mut send = |support| connection.send(&PeerMessage::Support(support));
        if self.line.told_pledge != self.pledge() {
            self.line.told_pledge = self.pledge();
            send(Support::Pledge(self.pledge()));
        }
        if self.line.told_means != self.means {
            self.line.told_means = self.means.clone();
            send(Support::Means(self.means.clone()));
        }
        if let Some(term) = self.line.owes_vote.take_if(|term| self.durable.promise >= *term)
            && let Some(lineage) = &self.lineage
        {
            let signature = signer.sign(&lineage.charter().vote(term, self.line.relay));
            send(Support::Vote { term, signature });
        }
    }

    pub(super) fn hand_back(&self, connection: &mut Connection) {
        let Some(lineage) = &self.lineage else { return };
        let handovers = lineage.handovers().iter().map(|it| Support::Handover(it.clone().into()));
        for support in handovers.chain([Support::Charter(lineage.signed().clone())]) {
            connection.send(&PeerMessage::Support(support));
        }
    }

    pub(super) fn pledge(&self) -> Pledge {
        Pledge { holds: self.durable.holds, ..self.current() }
    }

    fn current(&self) -> Pledge {
        Pledge { holds: self.version(), promise: self.kept.promise.map_or(0, |promise| promise.0) }
    }

    pub(super) fn version(&self) -> Option<Version> {
        self.lineage.as_ref().map(Lineage::version)
    }

    pub(super) fn term(&self) -> u32 {
        self.version().map_or(0, |version| version.term)
    }
}

/// Looking for the match.
impl Allegiance {
    pub(super) fn sites(&self) -> impl Iterator<Item = &Site> {
        self.named_sites().chain(&self.kept.former_sites)
    }

    fn named_sites(&self) -> impl Iterator<Item = &Site> {
        self.kept.sites.iter().chain(&self.kept.fork_sites)
    }

    /// The relay that has the newest term that this peer knows of.
    pub(super) fn carrier(&self) -> Option<PublicKey> {
        self.lineage.as_ref().map(|lineage| lineage.charter().relay)
    }

    /// Whether its relay is another, and has shown no right to the match.
    pub(super) fn is_relay_unproven(&self) -> bool {
        self.line.since.is_some()
            && self.carrier().is_some_and(|carrier| carrier != self.line.relay)
    }

    /// Whether it plays a fork. It takes a relay's word that it does, but not that it doesn't.
    pub(super) fn plays_a_fork(&self, has_ended: bool) -> bool {
        self.is_fork || self.is_proof_overdue() || (self.is_relay_unproven() && has_ended)
    }

    pub(super) fn is_proof_overdue(&self) -> bool {
        self.line.is_proof_due && self.is_relay_unproven()
    }

    pub(super) fn judge(&self, whereabouts: Whereabouts) -> Prospect {
        match whereabouts {
            Whereabouts::Unwilling => Prospect::Nothing,
            Whereabouts::Gathering(others) => Prospect::Gathering(others),
            Whereabouts::Over | Whereabouts::Open(None) => Prospect::Match(self.term()),
            Whereabouts::Open(Some(tenure)) => match tenure.term {
                0 if tenure.from.turn < self.floor => Prospect::Nothing,
                0 => Prospect::Claim,
                term if term >= self.term() => Prospect::Match(term),
                _ => Prospect::Nothing,
            },
        }
    }

    /// Whether it knows of a relay beside the match's last.
    pub(super) fn knows_another_site(&self) -> bool {
        self.named_sites().any(|site| Some(site.relay) != self.carrier())
    }

    /// How long it waits to hear of a successor to a host that has left.
    pub(super) fn patience(drop_timeout: Duration) -> Duration {
        drop_timeout + Duration::from_secs(10)
    }
}

/// The journal's side.
impl Allegiance {
    pub(super) fn revision(&self) -> u64 {
        self.revision
    }

    pub(super) fn lineage(&self) -> Option<&Lineage> {
        self.lineage.as_ref()
    }

    pub(super) fn note_writing(&mut self) {
        self.writing = self.current();
    }

    pub(super) fn note_written(&mut self) {
        self.durable = self.writing;
    }

    /// Takes what a journal has kept, if that is sound.
    pub(super) fn recover(
        &mut self,
        room: RoomId,
        handovers: Vec<Handover>,
        charter: Option<SignedCharter>,
        kept: Kept,
    ) {
        if [&kept.sites, &kept.fork_sites, &kept.former_sites]
            .iter()
            .all(|it| check_sites(it).is_ok())
        {
            self.lineage =
                charter.and_then(|charter| Lineage::check(room, handovers, charter, None).ok());
            self.kept = kept;
            self.revision += 1;
            self.note_writing();
            self.note_written();
        }
    }
}

fn check_sites(sites: &[Site]) -> Result<(), InvalidValue> {
    ensure(sites.len() <= 1 + MAX_SUCCESSORS, || "too many successors".into())?;
    sites.iter().try_for_each(Site::check)
}
