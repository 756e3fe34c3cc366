//! Charters: which relay carries a match, and whose votes can move it to another.
//!
//! A relay signs its charter. Another relay gets a later term by the votes of most of that charter's
//! voters. The hand-overs lead back to the relay that made the room, whose key the room's id names.

use serde::{Deserialize, Serialize};

use super::statement::Statement;
use crate::ids::{MemberId, RoomId};
use crate::keys::{PublicKey, Signature, Signer};
use crate::seat::MAX_SEATS;
use crate::text::{InvalidValue, ensure};

/// How often a match can move and stay the same match.
pub(crate) const MAX_HANDOVERS: usize = 128;

/// Of two charters, the one with the higher version is the later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Version {
    /// Counts from 1, and rises with each hand-over.
    pub(crate) term: u32,
    pub(crate) revision: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Voter {
    pub(crate) member: MemberId,
    pub(crate) key: PublicKey,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Charter {
    pub(crate) room: RoomId,
    pub(crate) relay: PublicKey,
    pub(crate) version: Version,
    pub(crate) voters: Vec<Voter>,
    /// While a change of the voters may not have reached enough of them, the old ones count too.
    pub(crate) former: Vec<Voter>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SignedCharter {
    pub(crate) charter: Charter,
    signature: Signature,
}

/// The votes by which a relay has got a term.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Handover {
    /// The charter whose voters they are.
    pub(crate) base: SignedCharter,
    pub(crate) term: u32,
    pub(crate) relay: PublicKey,
    pub(crate) votes: Vec<(MemberId, Signature)>,
}

/// A charter with the hand-overs that lead to it, all of which have been checked.
#[derive(Clone)]
pub(crate) struct Lineage {
    handovers: Vec<Handover>,
    newest: SignedCharter,
}

impl Charter {
    /// Whether these voters can move the match.
    pub(crate) fn is_majority(&self, has: impl Fn(&Voter) -> bool) -> bool {
        !self.voters.is_empty() && self.bodies().all(|body| 2 * count(body, &has) > body.len())
    }

    /// Whether these voters leave too few to move it.
    pub(crate) fn is_half(&self, has: impl Fn(&Voter) -> bool) -> bool {
        self.bodies().all(|body| 2 * count(body, &has) >= body.len())
    }

    pub(crate) fn all_voters(&self) -> impl Iterator<Item = &Voter> {
        self.voters.iter().chain(&self.former)
    }

    /// What a voter signs to give a relay a term.
    pub(crate) fn vote(&self, term: u32, relay: PublicKey) -> Vec<u8> {
        Statement::<()>::Vote { room: self.room, term, relay }.bytes()
    }

    fn bodies(&self) -> impl Iterator<Item = &[Voter]> {
        [&self.voters[..], &self.former].into_iter().filter(|body| !body.is_empty())
    }

    fn signed_by(self, signer: &Signer) -> SignedCharter {
        SignedCharter { signature: signer.sign(&Statement::Charter(&self).bytes()), charter: self }
    }
}

fn count(body: &[Voter], has: impl Fn(&Voter) -> bool) -> usize {
    body.iter().filter(|voter| has(voter)).count()
}

impl SignedCharter {
    /// It must be of this room, and signed by the relay that `last` has given its term.
    pub(crate) fn check(&self, room: RoomId, last: Option<&Handover>) -> Result<(), InvalidValue> {
        let Self { charter, signature } = self;
        let has_term = match last {
            Some(last) => (last.term, last.relay) == (charter.version.term, charter.relay),
            None => charter.version.term == 1 && room.family().is_of(charter.relay),
        };
        let holds = has_term
            && charter.room == room
            && charter.voters.len().max(charter.former.len()) <= MAX_SEATS.into()
            && charter.relay.has_signed(&Statement::Charter(charter).bytes(), *signature);
        ensure(holds, || "a charter that the match's players never gave".into())
    }
}

impl Handover {
    /// Refuses one that is larger than any that a relay makes.
    pub(crate) fn check_size(&self) -> Result<(), InvalidValue> {
        let Charter { voters, former, .. } = &self.base.charter;
        let most = usize::from(MAX_SEATS);
        let fits = voters.len().max(former.len()) <= most && self.votes.len() <= 2 * most;
        ensure(fits, || "a hand-over has too many voters".into())
    }

    /// Its base must follow `last`, and have a majority that has voted for it.
    pub(crate) fn check(&self, room: RoomId, last: Option<&Self>) -> Result<(), InvalidValue> {
        self.base.check(room, last)?;
        let base = &self.base.charter;
        let statement = base.vote(self.term, self.relay);
        let has_voted = |voter: &Voter| {
            let vote = self.votes.iter().find(|(member, _)| *member == voter.member);
            vote.is_some_and(|&(_, signature)| voter.key.has_signed(&statement, signature))
        };
        let is_carried = self.term > base.version.term && base.is_majority(has_voted);
        ensure(is_carried, || "a hand-over that the match's players never voted for".into())
    }
}

impl Lineage {
    /// Of a match that has never moved.
    pub(crate) fn found(charter: Charter, signer: &Signer) -> Self {
        Self { handovers: Vec::new(), newest: charter.signed_by(signer) }
    }

    /// Checks all that `known` doesn't have too.
    pub(crate) fn check(
        room: RoomId,
        handovers: Vec<Handover>,
        newest: SignedCharter,
        known: Option<&Self>,
    ) -> Result<Self, InvalidValue> {
        let checked = known.map_or(&[][..], |known| &known.handovers);
        let shared = handovers.iter().zip(checked).take_while(|(new, old)| new == old).count();
        ensure(handovers.len() <= MAX_HANDOVERS, || "too many hand-overs".into())?;
        for at in shared..handovers.len() {
            handovers[at].check(room, handovers[..at].last())?;
        }
        newest.check(room, handovers.last())?;
        Ok(Self::of_checked(handovers, newest))
    }

    /// Of parts that have been checked, each against the one before.
    pub(crate) fn of_checked(handovers: Vec<Handover>, newest: SignedCharter) -> Self {
        Self { handovers, newest }
    }

    pub(crate) fn handovers(&self) -> &[Handover] {
        &self.handovers
    }

    pub(crate) fn signed(&self) -> &SignedCharter {
        &self.newest
    }

    pub(crate) fn charter(&self) -> &Charter {
        &self.newest.charter
    }

    pub(crate) fn version(&self) -> Version {
        self.charter().version
    }

    /// Whether this relay has had this term.
    pub(crate) fn has_had(&self, term: u32, relay: PublicKey) -> bool {
        let mut charters = self.handovers.iter().map(|it| &it.base.charter).chain([self.charter()]);
        charters.any(|charter| (charter.version.term, charter.relay) == (term, relay))
    }

    /// The relay that holds the term signs the next revision.
    pub(crate) fn revise(&mut self, signer: &Signer, change: impl FnOnce(&mut Charter)) {
        let mut charter = self.charter().clone();
        charter.version.revision += 1;
        change(&mut charter);
        self.newest = charter.signed_by(signer);
    }

    /// The relay that has these votes begins its term, with the same voters.
    pub(crate) fn succeed(
        &mut self,
        signer: &Signer,
        term: u32,
        votes: Vec<(MemberId, Signature)>,
    ) {
        let relay = signer.key();
        let version = Version { term, revision: 0 };
        let charter = Charter { relay, version, ..self.charter().clone() }.signed_by(signer);
        let base = std::mem::replace(&mut self.newest, charter);
        self.handovers.push(Handover { base, term, relay, votes });
    }
}
