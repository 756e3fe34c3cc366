//! What players hand to a relay that takes over a match with a charter, and which history it keeps.
//!
//! The relay may never have had the match. It believes a ledger that an earlier relay has signed, and
//! the few turns since if most voters have the same. So no guest can slip in a turn of its own.

use std::time::Duration;

use super::context::Context;
use super::lineages::{Lineages, Step};
use super::sealer::History;
use super::window::Window;
use crate::ids::{MemberId, RoomId};
use crate::keys::{PublicKey, Signature};
use crate::refusal::Refusal;
use crate::wire::{Ledger, Lineage, PastTurn, Point, Statement, Support, Tenure, Voter};

/// More than a peer hands back.
const TAIL_BYTES: u32 = 256 * 1024;
/// A fork outranks a later point of the match's own history only if it has gone on for more turns than
/// this, and that for fewer.
const FORK_LEAD_TURNS: u64 = 256;

/// One guest's word.
#[derive(Default)]
pub(super) struct Testimony {
    step: Step,
    pub(super) has_charter: bool,
    /// The newest ledger that needs nobody's word.
    pub(super) proven: Option<Ledger>,
    /// If that is a claim's, the newest before it that was signed in a term.
    before_claim: Option<Ledger>,
    /// The signatures that came with those two, each by its ledger's turn.
    signatures: Vec<(u64, Signature)>,
    /// The turns up to its newest.
    tail: Option<Window>,
    /// Its ledger is this relay's own, or its own player's.
    is_trusted: bool,
    pub(super) is_relay_gone: bool,
}

/// A testimony, with the member that has given it and shown its key.
pub(super) type Witness<'a> = (MemberId, PublicKey, &'a Testimony);

impl Testimony {
    pub(super) fn take(
        &mut self,
        room: RoomId,
        support: Support,
        lineages: &mut Lineages,
    ) -> Result<(), Refusal> {
        match support {
            Support::Handover(handover) if !self.has_charter => {
                self.step = lineages.take_handover(self.step, *handover)?;
            }
            Support::Charter(charter) if !self.has_charter => {
                lineages.take_charter(self.step, charter)?;
                self.has_charter = true;
            }
            Support::Signed(ledger, signature)
                if self.before_claim.is_none() && self.tail.is_none() =>
            {
                self.take_signed(room, *ledger, signature)?;
            }
            Support::RelayIsGone => self.is_relay_gone = true,
            _ => return Err(Refusal::Invalid("a request before the welcome".into())),
        }
        Ok(())
    }

    fn take_signed(
        &mut self,
        room: RoomId,
        ledger: Ledger,
        signature: Signature,
    ) -> Result<(), Refusal> {
        ledger.check()?;
        let is_signed = ledger.tenure.is_some_and(|Tenure { relay, .. }| {
            ledger.carriers.contains(&relay)
                && relay.has_signed(&Statement::Ledger(&ledger).bytes(), signature)
        });
        if ledger.room.id != room || !is_signed {
            return Err(Refusal::Invalid("a ledger that its relay didn't sign".into()));
        }
        self.signatures.push((ledger.turn, signature));
        self.before_claim = self.proven.replace(ledger);
        Ok(())
    }

    pub(super) fn take_ledger(&mut self, ledger: Ledger, is_trusted: bool) -> Result<(), Refusal> {
        ledger.check()?;
        self.tail = Some(Window::new(&ledger, TAIL_BYTES));
        self.is_trusted = is_trusted;
        if is_trusted {
            self.proven = Some(ledger);
        }
        Ok(())
    }

    pub(super) fn take_turn(&mut self, past: PastTurn) {
        if let Some(tail) = &mut self.tail {
            tail.prepend(past, Duration::ZERO);
        }
    }

    /// Whether more than its own word says that it has played. Anybody can sign a ledger that lists them.
    pub(super) fn is_credible(&self, giver: Voter, lineage: Option<&Lineage>) -> bool {
        self.is_trusted
            || lineage.is_some_and(|lineage| {
                lineage.charter().all_voters().any(|voter| *voter == giver)
                    || self
                        .proven
                        .as_ref()
                        .is_some_and(|ledger| point_of(ledger, lineage).is_some())
            })
    }

    /// Its proven ledger, with those of its later turns that `is_confirmed` passes.
    fn vouched(&self, is_confirmed: impl Fn(&Ledger) -> bool) -> Option<Ledger> {
        let mut ledger = self.proven.clone()?;
        let Some(tail) = &self.tail else { return Some(ledger) };
        while let Some(sealed) = tail.get(ledger.turn).filter(|it| it.past.before == ledger.link) {
            let mut next = ledger.clone();
            if next.follow(&sealed.past.turn, sealed.tag).is_err()
                || next.tenure != ledger.tenure
                || !is_confirmed(&next)
            {
                break;
            }
            ledger = next;
        }
        Some(ledger)
    }

    fn signature_on(&self, ledger: &Ledger) -> Option<Signature> {
        let relay = ledger.tenure?.relay;
        let of_its_turn = self.signatures.iter().filter(|(turn, _)| *turn == ledger.turn);
        of_its_turn
            .map(|&(_, signature)| signature)
            .find(|&signature| relay.has_signed(&Statement::Ledger(ledger).bytes(), signature))
    }

    fn passes(&self, ledger: &Ledger) -> bool {
        self.tail.as_ref().is_some_and(|tail| tail.link_before(ledger.turn) == Some(ledger.link))
    }
}

/// Where a ledger stands in the match's own history, if the relay that has signed it had the right to.
fn point_of(ledger: &Ledger, lineage: &Lineage) -> Option<Point> {
    let tenure = ledger.tenure.filter(|it| lineage.has_had(it.term, it.relay))?;
    Some(Point { term: tenure.term, turn: ledger.turn })
}

/// The history to go on with, and up to where it is the match's own.
pub(super) fn choose(
    context: &Context,
    witnesses: &[Witness<'_>],
    lineage: &Lineage,
) -> Option<(History, Point)> {
    let is_confirmed = |ledger: &Ledger| {
        let has_it = |voter: &Voter| {
            witnesses.iter().any(|&(member, key, it)| {
                (member, key) == (voter.member, voter.key) && it.passes(ledger)
            })
        };
        lineage.charter().is_majority(has_it)
    };
    let tenure_of = |testimony: &Testimony| testimony.proven.as_ref().and_then(|it| it.tenure);
    let candidates = witnesses.iter().filter_map(|&(member, _, testimony)| {
        let ledger = testimony.vouched(is_confirmed)?;
        let tenure = ledger.tenure.unwrap_or_default();
        let has_term = point_of(&ledger, lineage).is_some();
        let from =
            if has_term || (testimony.is_trusted && (tenure.term > 0 || ledger.tenure.is_none())) {
                Point { term: tenure.term, turn: ledger.turn }
            } else {
                // Anybody can sign a fork, so it takes two, and half of those who are here.
                let followers = witnesses
                    .iter()
                    .filter(|it| tenure_of(it.2).is_some_and(|it| it.relay == tenure.relay))
                    .count();
                let is_credible = tenure.from.term <= lineage.version().term
                    && followers >= 2
                    && 2 * followers >= witnesses.len();
                (testimony.is_trusted || is_credible).then_some(tenure.from)?
            };
        Some((member, testimony, ledger, from))
    });
    let before_claims = witnesses.iter().filter_map(|&(member, _, testimony)| {
        let ledger = testimony.before_claim.as_ref()?;
        Some((member, testimony, ledger.clone(), point_of(ledger, lineage)?))
    });
    let rank = |ledger: &Ledger, from: Point| {
        let is_long_fork = ledger.turn.saturating_sub(from.turn) > FORK_LEAD_TURNS;
        let worth = from.turn.saturating_add(if is_long_fork { FORK_LEAD_TURNS } else { 0 });
        (from.term, worth, ledger.epoch, ledger.turn)
    };
    let (member, testimony, ledger, from) =
        before_claims.chain(candidates).max_by_key(|(.., ledger, from)| rank(ledger, *from))?;
    let end = ledger.turn;
    let signature = testimony.signature_on(&ledger);
    let mut history = History { signature, ..History::new(context, ledger, member) };
    for sealed in (0..end).rev().map_while(|turn| testimony.tail.as_ref()?.get(turn)) {
        history.window.prepend(sealed.past.clone(), context.now);
    }
    Some((history, from))
}
