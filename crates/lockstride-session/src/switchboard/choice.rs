//! Which relay a peer goes to. All peers follow the same rules, and so come to the same one.

use std::cmp::Reverse;
use std::time::Duration;

use lockstride_proto::{Fork, Peer, Prospect, Seniority};

use super::place::{Kind, Place};

/// How long a relay's answer is waited for, before one that comes after it will do.
const ANSWER_PATIENCE: Duration = Duration::from_secs(1);
/// How long a peer holds its ground, so that two don't swap places again and again.
const HOLD: Duration = Duration::from_millis(1500);

/// Of the relay that has carried the match.
const CARRIER: usize = 1;
const UNLISTED: usize = 100;

/// The lowest is preferred: the fallback that a relay has sent its players to, the match's own
/// relay, its successors in their order, and then the rest.
pub(super) fn rank(peer: &Peer, place: &Place) -> (usize, Kind) {
    let process = place.finding.map(|(finding, _)| finding.process);
    let listed = peer.sites().position(|site| Some(site.relay) == place.key);
    let rank = match (listed, place.kind) {
        _ if process.is_some() && peer.farewell() == Some(process) => 0,
        _ if place.key.is_some() && place.key == peer.carrier() => CARRIER,
        (None, Kind::Home) if place.key.is_none() => CARRIER,
        (Some(listed), _) => CARRIER + 1 + listed,
        (None, Kind::Own) => UNLISTED + 1,
        (None, _) => UNLISTED,
    };
    (rank, place.kind)
}

pub(super) fn is_carrier(peer: &Peer, place: &Place) -> bool {
    rank(peer, place).0 == CARRIER
}

/// Where a peer goes that has been looking for so long. None while it is better to wait.
pub(super) fn first<'a>(
    peer: &Peer,
    places: impl Iterator<Item = &'a Place> + Clone,
    waited: Duration,
) -> Option<Kind> {
    let worth = |place: &Place| match prospect(peer, place) {
        Prospect::Match(term) => Some((3, term)),
        Prospect::Claim => Some((2, 0)),
        Prospect::Gathering(_) if rank(peer, place).0 == 0 => Some((1, u32::MAX)),
        Prospect::Gathering(others) => Some((1, others.into())),
        Prospect::Nothing => None,
    };
    let candidates = places.clone().filter_map(|place| Some((worth(place)?, place)));
    let (_, best) = candidates
        .max_by_key(|&(worth, place)| (worth, seniority(place), Reverse(rank(peer, place))))?;
    let has_left = |place: &Place| peer.farewell().is_some() && is_carrier(peer, place);
    let may_be_better =
        |it: &Place| it.is_pending() && !has_left(it) && rank(peer, it) < rank(peer, best);
    let is_sure =
        matches!(best.prospect(), Prospect::Match(_)) || !places.into_iter().any(may_be_better);
    (is_sure || waited >= ANSWER_PATIENCE).then_some(best.kind)
}

/// Whether a peer that has been `here` for so long should give that up for `there`.
pub(super) fn is_better(
    peer: &Peer,
    now: Duration,
    here: &Place,
    stayed: Duration,
    there: &Place,
) -> bool {
    // Two ways may lead to one relay.
    if here.finding.zip(there.finding).is_some_and(|(a, b)| a.0.process == b.0.process) {
        return false;
    }
    let comes_first = rank(peer, there).0 < rank(peer, here).0
        || (rank(peer, there) < rank(peer, here) && !matches!(here.kind, Kind::Site(_)));
    if peer.is_connected() {
        let has_lasted = |time| there.finding.is_some_and(|(_, since)| now - since >= time);
        return match (peer.fork().filter(|_| here.key != there.key), prospect(peer, there)) {
            (Some(Fork::Term(own)), Prospect::Match(term)) => term > own,
            (None, Prospect::Match(term)) if !peer.has_state() => {
                term > peer.term()
                    && !matches!(here.prospect(), Prospect::Match(own) if own >= term)
            }
            (Some(Fork::Claim(_)), Prospect::Match(_)) => true,
            (Some(Fork::Claim(own)), Prospect::Claim) => seniority(there) > Some(own),
            // They would have come here if they could, so all go there.
            (Some(Fork::Term(_)), Prospect::Claim) => has_lasted(2 * HOLD),
            (Some(Fork::Claim(_)), Prospect::Gathering(others)) => others > 0 && has_lasted(HOLD),
            _ => false,
        };
    }
    let company = match here.prospect() {
        Prospect::Gathering(company) => company,
        Prospect::Nothing if here.finding.is_some() => 0,
        _ => return false,
    };
    match prospect(peer, there) {
        Prospect::Match(_) => true,
        Prospect::Claim => company == 0,
        Prospect::Gathering(others) if comes_first => others >= company,
        Prospect::Gathering(others) => others > company && stayed >= HOLD,
        Prospect::Nothing => false,
    }
}

fn seniority(place: &Place) -> Option<Seniority> {
    place.finding.map(|(finding, _)| finding.seniority)
}

fn prospect(peer: &Peer, place: &Place) -> Prospect {
    match place.prospect() {
        // Nobody would bring it a match.
        Prospect::Gathering(0) if place.kind == Kind::Own && !peer.has_state() => Prospect::Nothing,
        prospect => prospect,
    }
}
