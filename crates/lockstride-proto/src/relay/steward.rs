//! A room's right to carry its match, and who carries it next.
//!
//! A relay is **upheld** while half of its charter's voters are with it, which leaves too few to move
//! the match. One that has taken a match over has a mere **claim** until most of them have voted for
//! it. Turns are sealed either way, but without that right the match is a **fork**.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::context::Context;
use super::lineages::Lineages;
use super::member::{Attendance, Member};
use super::sealer::Sealer;
use super::seating::Seating;
use crate::ids::MemberId;
use crate::keys::Signature;
use crate::state::State;
use crate::text::InvalidValue;
use crate::wire::{
    Charter, Handover, Lineage, MAX_HANDOVERS, MAX_SUCCESSORS, Point, RelayMessage, SignedCharter,
    Site, Succession, Tenure, Version, Voter,
};

const REVIEW_INTERVAL: Duration = Duration::from_millis(100);
/// Votes and reconnections take less than this.
const FORK_AFTER: Duration = Duration::from_secs(3);
/// Two relays that canvass at once each leave the other this long.
const CANVASS_TIME: Duration = Duration::from_secs(2);
/// A voter that claims a promise further ahead is passed over, or it could use up the terms.
const MAX_TERM_STEP: u32 = 1 << 16;

pub(super) struct Steward {
    right: Right,
    /// This relay's own once it is confirmed, and until then the one that it would succeed.
    lineage: Option<Lineage>,
    /// What latecomers hand to a claim.
    offered: Lineages,
    canvass: Option<Canvass>,
    upheld_at: Duration,
    is_fork: bool,
    /// Who has been known to hold a charter; none if anybody may have, as under another relay.
    holders: Option<BTreeSet<MemberId>>,
    successors: Vec<MemberId>,
    review_at: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Right {
    /// The match has nowhere to move to, so there is nothing to settle.
    Unchartered,
    /// Its turns go on from this point of the match's.
    Claimed(Point),
    Confirmed,
}

#[derive(Clone, Copy)]
struct Canvass {
    term: u32,
    since: Duration,
}

/// What a room takes over with a match that has a charter.
pub(super) struct Inheritance {
    pub(super) lineage: Option<Lineage>,
    pub(super) from: Point,
    /// Whether enough voters have come to confirm the relay.
    pub(super) has_majority: bool,
}

impl State for Right {
    const MACHINE: &str = "steward";

    fn name(&self) -> &'static str {
        match self {
            Self::Unchartered => "Unchartered",
            Self::Claimed(_) => "Claimed",
            Self::Confirmed => "Confirmed",
        }
    }
}

/// How it stands.
impl Steward {
    pub(super) fn new(
        context: &Context,
        sealer: &mut Sealer,
        inherited: Option<Inheritance>,
    ) -> Self {
        let mut steward = Self {
            right: Right::Unchartered,
            lineage: None,
            offered: Lineages::new(sealer.ledger().room.id),
            canvass: None,
            upheld_at: context.now,
            is_fork: false,
            holders: Some(BTreeSet::new()),
            successors: Vec::new(),
            review_at: Duration::ZERO,
        };
        if let Some(Inheritance { lineage, from, has_majority }) = inherited {
            steward.right.enter(Right::Claimed(from), "the match is handed back");
            steward.lineage = lineage;
            steward.is_fork = !has_majority;
            steward.holders = None;
            sealer.begin_tenure(Tenure { relay: context.signer.key(), term: 0, from });
        }
        steward
    }

    pub(super) fn is_chartered(&self) -> bool {
        self.right != Right::Unchartered
    }

    pub(super) fn is_fork(&self) -> bool {
        self.is_fork
    }

    /// Whether so many voters have these turns safely that no other history can be confirmed.
    pub(super) fn is_final(&self, now: Duration, seating: &Seating, turns: u64) -> bool {
        self.is_upheld_by(now, seating, |member| member.progress.turns >= turns)
    }

    pub(super) fn has_voter_beside(&self, member: MemberId) -> bool {
        self.charter().is_some_and(|charter| charter.voters.iter().any(|it| it.member != member))
    }

    pub(super) fn is_upheld(&self, now: Duration, seating: &Seating) -> bool {
        self.is_upheld_by(now, seating, |_| true)
    }

    fn is_upheld_by(
        &self,
        now: Duration,
        seating: &Seating,
        has: impl Fn(&Member) -> bool,
    ) -> bool {
        let upholds = |it: &Member| it.is_present(now) && self.is_loyal(it) && has(it);
        self.charter().is_some_and(|charter| {
            charter.is_half(|voter| seating.members.get(&voter.member).is_some_and(upholds))
        })
    }

    /// This relay's own.
    fn charter(&self) -> Option<&Charter> {
        self.lineage.as_ref().filter(|_| self.right == Right::Confirmed).map(Lineage::charter)
    }

    /// Whether it is bound to no later relay. One that has lost its journal can't say.
    fn is_loyal(&self, member: &Member) -> bool {
        let (pledge, Some(charter)) = (member.backing.pledge, self.charter()) else { return false };
        pledge.promise <= charter.version.term
            && pledge.holds <= Some(charter.version)
            && !self.has_forgotten(member)
    }

    fn has_forgotten(&self, member: &Member) -> bool {
        member.backing.pledge.holds.is_none()
            && self.holders.as_ref().is_none_or(|holders| holders.contains(&member.id()))
    }
}

/// What changes it.
impl Steward {
    /// Has the next [`Self::advance`] look at everything.
    pub(super) fn note_change(&mut self) {
        self.review_at = Duration::ZERO;
    }

    /// A voter that goes of its own will has nothing more to say, so it counts no longer.
    pub(super) fn strike(&mut self, context: &Context, member: &Member) {
        if self.is_loyal(member)
            && let Some(lineage) = &mut self.lineage
            && lineage.charter().all_voters().any(|voter| voter.member == member.id())
        {
            lineage.revise(&context.signer, |charter| {
                charter.voters.retain(|voter| voter.member != member.id());
                charter.former.retain(|voter| voter.member != member.id());
            });
            self.note_change();
        }
    }

    /// `has_ended`: the players have been told how the match ended, which nothing changes.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        seating: &mut Seating,
        sealer: &mut Sealer,
        has_ended: bool,
    ) {
        let now = context.now;
        if now < self.review_at {
            return;
        }
        self.review_at = now + REVIEW_INTERVAL;
        if context.duty.is_hosting() {
            self.choose_successors(now, seating);
        }
        if self.right == Right::Unchartered {
            if self.successors.is_empty()
                && !seating.players().any(|it| it.backing.means.has_fallback)
            {
                return;
            }
            self.found(context, seating, sealer);
        }
        if let Some(holders) = &mut self.holders {
            holders.retain(|&id| seating.roster().key_of(id).is_some());
            holders.extend(
                seating.players().filter(|it| it.backing.pledge.holds.is_some()).map(Member::id),
            );
        }
        if !self.is_upheld(now, seating) {
            self.canvass(context, seating, sealer);
        }
        if self.is_upheld(now, seating) {
            self.upheld_at = now;
            self.canvass = None;
            self.revise_voters(context, seating);
        }
        let is_fork =
            !self.is_upheld(now, seating) && (self.is_fork || now - self.upheld_at >= FORK_AFTER);
        if !has_ended {
            if is_fork && self.right == Right::Confirmed {
                // They may have voted elsewhere. What they sent before must not uphold it when it comes.
                let silent = seating.players().filter(|it| !it.is_present(now) && !it.is_own());
                silent.filter_map(Member::line).for_each(|line| context.close(line.connection));
            }
            self.is_fork = is_fork;
        }
        self.tell(context, seating);
    }

    fn found(&mut self, context: &Context, seating: &Seating, sealer: &mut Sealer) {
        let (relay, ledger) = (context.signer.key(), sealer.ledger());
        // After a restart, a peer may hold a charter that none of the others ever got.
        let version = Version { term: 1, revision: u64::from(ledger.epoch) << 32 };
        let voters = seating.players().filter(|it| it.attends()).map(Member::as_voter).collect();
        let charter = Charter { room: ledger.room.id, relay, version, voters, former: Vec::new() };
        self.lineage = Some(Lineage::found(charter, &context.signer));
        self.upheld_at = context.now;
        self.right.enter(Right::Confirmed, "the match has somewhere to move to");
        sealer.begin_tenure(Tenure { relay, term: 1, from: Point::default() });
    }

    /// Asks for a new term while enough voters are there to give one.
    fn canvass(&mut self, context: &mut Context, seating: &mut Seating, sealer: &mut Sealer) {
        let now = context.now;
        let Some(lineage) = self.lineage.as_mut().filter(|it| it.handovers().len() < MAX_HANDOVERS)
        else {
            return;
        };
        let base = lineage.charter();
        let may_vote = |it: &Member| {
            let pledge = it.backing.pledge;
            it.is_present(now)
                && pledge.holds.is_some_and(|holds| holds <= base.version)
                && pledge.promise <= base.version.term.saturating_add(MAX_TERM_STEP)
                && base.all_voters().any(|voter| voter.member == it.id())
        };
        if !base.is_majority(|voter| seating.members.get(&voter.member).is_some_and(may_vote)) {
            return;
        }
        let able = || seating.members.values().filter(|it| may_vote(it));
        let is_blocked = |term| {
            able()
                .any(|it| it.backing.pledge.promise >= term && it.backing.vote_for(term).is_none())
        };
        let term = match self.canvass {
            Some(Canvass { term, since }) if now - since < CANVASS_TIME || !is_blocked(term) => {
                term
            }
            _ => {
                let highest =
                    able().map(|it| it.backing.pledge.promise).fold(base.version.term, u32::max);
                self.canvass.insert(Canvass { term: highest.saturating_add(1), since: now }).term
            }
        };
        let vote_of = |voter: &Voter| seating.members.get(&voter.member)?.backing.vote_for(term);
        let relay = context.signer.key();
        if base.is_majority(|voter| vote_of(voter).is_some()) {
            let votes = base.all_voters().filter_map(|voter| Some((voter.member, vote_of(voter)?)));
            let votes: BTreeMap<_, _> = votes.collect();
            lineage.succeed(&context.signer, term, votes.into_iter().collect());
            context.log(&sealer.ledger().room.name, format!("confirmed for term {term}"));
            self.right.enter(Right::Confirmed, "most voters have voted for it");
            self.canvass = None;
            return sealer.begin_tenure(Tenure { relay, term, from: Point::default() });
        }
        let from = match self.right {
            Right::Claimed(from) => from,
            _ => Point { term: base.version.term, turn: u64::MAX },
        };
        let request =
            RelayMessage::Succession(Succession::Canvass { base: base.version, term, from });
        for member in seating.members.values_mut().filter(|it| may_vote(it)) {
            if std::mem::replace(&mut member.backing.asked_term, term) != term {
                member.send(context, &request);
            }
        }
    }

    pub(super) fn take_handover(
        &mut self,
        member: &mut Member,
        handover: Handover,
    ) -> Result<(), InvalidValue> {
        if let (Some(step), Right::Claimed(_)) = (&mut member.backing.step, self.right) {
            *step = self.offered.take_handover(*step, handover)?;
        }
        Ok(())
    }

    /// A claim can be confirmed only under the newest charter, which a latecomer may bring.
    pub(super) fn take_lineage(
        &mut self,
        member: &mut Member,
        charter: SignedCharter,
    ) -> Result<(), InvalidValue> {
        let (Some(step), Right::Claimed(_)) = (member.backing.step.take(), self.right) else {
            return Ok(());
        };
        if Some(charter.charter.version) > self.lineage.as_ref().map(Lineage::version) {
            self.offered.take_charter(step, charter)?;
            self.lineage = self.offered.newest().cloned();
            self.canvass = None;
        }
        Ok(())
    }

    pub(super) fn take_vote(
        &mut self,
        context: &Context,
        member: &mut Member,
        term: u32,
        signature: Signature,
    ) {
        if let Some(lineage) = &self.lineage
            && self.canvass.is_some_and(|canvass| canvass.term == term)
            && member.backing.vote_for(term).is_none()
            && let Some(voter) = lineage.charter().all_voters().find(|it| it.member == member.id())
            && voter.key.has_signed(&lineage.charter().vote(term, context.signer.key()), signature)
        {
            member.backing.vote = Some((term, signature));
        }
    }

    /// Makes the players who are here the voters, so that the match can outlast one loss after
    /// another. Each step waits until half of the voters hold the last.
    fn revise_voters(&mut self, context: &Context, seating: &Seating) {
        let now = context.now;
        let Some(charter) = self.charter() else { return };
        if !self.is_upheld_by(now, seating, |it| it.backing.pledge.holds == Some(charter.version)) {
            return;
        }
        let is_fit = |it: &&Member| {
            it.is_present(now) && it.attendance() != Attendance::Leaving && self.is_loyal(it)
        };
        let wanted: Vec<Voter> = seating.players().filter(is_fit).map(Member::as_voter).collect();
        let is_joint = !charter.former.is_empty();
        if (is_joint || (wanted != charter.voters && !wanted.is_empty()))
            && let Some(lineage) = &mut self.lineage
        {
            lineage.revise(&context.signer, |charter| match is_joint {
                true => charter.former.clear(),
                false => charter.former = std::mem::replace(&mut charter.voters, wanted),
            });
        }
    }

    /// Those who can be reached come first. One who is named stays, so that few addresses get known.
    fn choose_successors(&mut self, now: Duration, seating: &Seating) {
        let is_fit = |it: &&Member| {
            it.backing.means.site.is_some()
                && !it.is_own()
                && it.attendance() != Attendance::Leaving
        };
        // A host that offers no site wants no migration.
        let is_wanted = seating.players().any(|it| it.is_own() && it.backing.means.site.is_some());
        let mut candidates: Vec<&Member> =
            seating.players().filter(is_fit).filter(|_| is_wanted || self.is_chartered()).collect();
        candidates.sort_by_key(|it| {
            let is_public = it.backing.means.site.as_ref().is_some_and(|site| site.is_public);
            let place = self.successors.iter().position(|&id| id == it.id());
            (!it.is_present(now), !is_public, place.unwrap_or(usize::MAX), it.seats.first())
        });
        self.successors = candidates.into_iter().take(MAX_SUCCESSORS).map(Member::id).collect();
    }

    /// Sends each member what it hasn't heard on this connection.
    pub(super) fn tell(&self, context: &mut Context, seating: &mut Seating) {
        let own = seating.players().filter(|it| it.is_own());
        let listed = own.chain(self.successors.iter().filter_map(|id| seating.members.get(id)));
        let sites: Vec<Site> = listed.filter_map(|it| it.backing.means.site.clone()).collect();
        let is_upheld = self.is_upheld(context.now, seating);
        // Those whom a fork has lost may have the match, so its list replaces no other.
        let sites = Succession::Sites { sites, is_confirmed: is_upheld };
        let would_move = context.is_draining
            && seating.players().all(|it| it.backing.means.has_fallback || !it.attends());
        for member in seating.members.values_mut().filter(|it| it.line().is_some()) {
            let mut news = Vec::new();
            let told = member.backing.told_charter;
            // With a charter it would count again, so the others have to show first that it may.
            if let (Some(lineage), Some(charter)) = (&self.lineage, self.charter())
                && told != Some(charter.version)
                && (is_upheld || !self.has_forgotten(member))
            {
                if told.is_none_or(|told| told.term != charter.version.term) {
                    news.extend(
                        lineage
                            .handovers()
                            .iter()
                            .map(|it| Succession::Handover(it.clone().into())),
                    );
                }
                news.push(Succession::Charter(lineage.signed().clone()));
                member.backing.told_charter = Some(charter.version);
            }
            if member.backing.told_sites.as_ref() != Some(&sites) {
                news.push(member.backing.told_sites.insert(sites.clone()).clone());
            }
            if would_move && !std::mem::replace(&mut member.backing.told_draining, true) {
                news.push(Succession::Draining);
            }
            news.into_iter().for_each(|it| member.send(context, &RelayMessage::Succession(it)));
        }
    }
}

/// The fallback that all the players reach, once they are all here and have said so.
pub(super) fn common_fallback(now: Duration, seating: &Seating) -> Option<u64> {
    let players = || seating.players().filter(|it| it.attends());
    let is_common = |process: &u64| {
        players().all(|it| it.is_active(now) && it.backing.means.reaches.contains(process))
    };
    players().next()?.backing.means.reaches.iter().copied().find(is_common)
}
