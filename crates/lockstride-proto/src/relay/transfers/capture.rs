//! Captures: players keep a blob as of one turn for a receiver. Where several keep their state, one
//! vouches for another.

use std::collections::BTreeMap;
use std::time::Duration;

use super::download::Source;
use super::fetch::{Fetch, Route};
use super::route::{self, MAX_DONORS};
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::refusal::{Limited, Refusal};
use crate::relay::context::Context;
use crate::relay::member::Members;
use crate::relay::policy;
use crate::state::State;
use crate::wire::{Anchor, BlobId, BlobInfo, Dispute, DisputeSide, Ledger, RelayFrame, Warrant};

/// Each costs up to three players a copy of their state. Players and spectators count apart.
const MAX_CAPTURES: usize = 2;
/// So that strangers can't keep the players copying.
const SPECTATOR_INTERVAL: Duration = Duration::from_secs(2);
const OFFER_TIME: Duration = Duration::from_secs(10);
/// After offers that disagree, a vote gets this long to find the wrong peer before the next try.
const RETRY_TIME: Duration = Duration::from_secs(1);
/// A capture is shared by the peers that ask within this while of its becoming visible.
const FRESH: Duration = Duration::from_millis(250);

#[derive(Default)]
pub(super) struct Captures {
    all: BTreeMap<BlobId, Capture>,
    /// None is made for spectators before this.
    next_for_spectators: Duration,
}

struct Capture {
    route: Route,
    warrant: Warrant,
    /// A spectator gets it only when it is as old as the spectators' delay.
    visible_at: Duration,
    turn: u64,
    /// The players that were asked, the best first.
    donors: Vec<Donor>,
    stage: Stage,
}

struct Donor {
    id: MemberId,
    offer: Option<BlobInfo>,
}

#[derive(Clone, Copy)]
enum Stage {
    /// Offers are coming in.
    Collecting {
        since: Duration,
    },
    /// Whoever offers this may be read from.
    Agreed(BlobInfo),
    Failed,
}

impl State for Stage {
    const MACHINE: &str = "capture";

    fn name(&self) -> &'static str {
        match self {
            Self::Collecting { .. } => "Collecting",
            Self::Agreed(_) => "Agreed",
            Self::Failed => "Failed",
        }
    }
}

impl Captures {
    /// Gives the fetch a capture if it has none, and gives its blob once that may be downloaded.
    pub(super) fn source_for(
        &mut self,
        context: &Context,
        members: &mut Members,
        ledger: &Ledger,
        fetch: &mut Fetch,
        new_id: impl FnOnce() -> BlobId,
    ) -> Result<Option<Source>, Refusal> {
        if fetch.blob().is_none_or(|blob| !self.all.contains_key(&blob)) {
            let blob = self.share_or_ask(context, members, ledger, fetch, new_id);
            fetch.assign(blob);
        }
        let Some((&blob, capture)) = fetch.blob().and_then(|blob| self.all.get_key_value(&blob))
        else {
            return Ok(None);
        };
        let Stage::Agreed(info) = capture.stage else { return Ok(None) };
        Limited::SnapshotBytes.check(info.bytes, context.limits.blob_bytes())?;
        if context.now < capture.visible_at {
            fetch.be_patient(context.now);
            return Ok(None);
        }
        let holders = capture.donors.iter().filter(|donor| donor.offer == Some(info));
        let holders = holders.map(|donor| donor.id).collect();
        let warrant = match capture.route {
            Route::Witnessed | Route::Refereed => {
                let anchor = Anchor { turn: capture.turn, blob: info };
                Warrant::Witnessed(context.secret.seal_anchor(ledger.room.id, anchor))
            }
            _ => capture.warrant.clone(),
        };
        Ok(Some(Source { blob, info, warrant, holders }))
    }

    fn share_or_ask(
        &mut self,
        context: &Context,
        members: &mut Members,
        ledger: &Ledger,
        fetch: &mut Fetch,
        new_id: impl FnOnce() -> BlobId,
    ) -> Option<BlobId> {
        let now = context.now;
        let receiver = members.get(&fetch.receiver)?;
        let is_for_players = !receiver.is_spectator();
        let alike = || self.all.iter().filter(|(_, it)| it.is_for_players() == is_for_players);
        let will_do = |it: &Capture| {
            matches!(it.route, Route::Witnessed | Route::Refereed | Route::Spectating)
                && !receiver.is_referee()
                && now < it.visible_at + FRESH
                && it.turn >= receiver.progress.turns
        };
        if fetch.distrusted().is_empty()
            && fetch.own.is_none()
            && let Some((&blob, _)) = alike().find(|(_, capture)| will_do(capture))
        {
            return Some(blob);
        }
        if alike().count() >= MAX_CAPTURES || (!is_for_players && now < self.next_for_spectators) {
            fetch.be_patient(now);
            return None;
        }

        let (route, asked) = route::choose(now, members, ledger, fetch)?;
        let visible_at = now + policy::delay_for(receiver, &ledger.room.options);
        let (blob, turn) = (new_id(), ledger.turn);
        let (request, warrant) = match route {
            Route::Witnessed | Route::Refereed | Route::Provisional | Route::Spectating => {
                (RelayFrame::SaveState { blob, turn }, Warrant::Plain)
            }
            Route::History => (
                RelayFrame::SaveHistory { blob, turn, own: fetch.own },
                Warrant::LeadsTo(Box::new(ledger.clone())),
            ),
            Route::OnTrust => {
                let side = |id| DisputeSide { seats: members[&id].seats, hash: None };
                let sides = vec![side(asked[0]), side(fetch.receiver)];
                let dispute = Dispute { tick: ledger.tick, sides };
                let sealed = dispute.signed_by(&context.signer, ledger.room.id);
                (RelayFrame::SaveState { blob, turn }, Warrant::OnTrust(sealed))
            }
        };
        for id in &asked {
            members.get_mut(id).expect("a donor is a member").push(
                now,
                &request,
                Urgency::Pressing,
            );
        }
        fetch.note_route(route, asked[0]);
        let donors = asked.into_iter().map(|id| Donor { id, offer: None }).collect();
        let stage = Stage::Collecting { since: now };
        self.all.insert(blob, Capture { route, warrant, visible_at, turn, donors, stage });
        if !is_for_players {
            self.next_for_spectators = now + SPECTATOR_INTERVAL;
        }
        Some(blob)
    }

    /// Only a donor's first offer counts.
    pub(super) fn take_offer(&mut self, from: MemberId, blob: BlobId, info: BlobInfo) {
        if let Some(capture) = self.all.get_mut(&blob)
            && let Some(donor) = capture.donors.iter_mut().find(|donor| donor.id == from)
        {
            donor.offer.get_or_insert(info);
        }
    }

    /// A donor has no history that would help.
    pub(super) fn take_decline(&mut self, from: MemberId, blob: BlobId) {
        if let Some(capture) = self.all.get_mut(&blob)
            && capture.route == Route::History
            && capture.donors.iter().any(|donor| donor.id == from && donor.offer.is_none())
        {
            capture.stage.enter(Stage::Failed, "its donor declines");
        }
    }

    pub(super) fn lose_donor(&mut self, id: MemberId) {
        for capture in self.all.values_mut() {
            capture.donors.retain(|donor| donor.id != id);
        }
    }

    /// Settles the captures that it can, and releases those that have failed or that nobody uses.
    /// Gives a state that two witnesses have just agreed on.
    pub(super) fn review(
        &mut self,
        now: Duration,
        members: &mut Members,
        is_used: impl Fn(BlobId) -> bool,
    ) -> Option<Anchor> {
        let mut agreed = None;
        self.all.retain(|&blob, capture| {
            if let Some((next, cause)) = capture.next_stage(now, members) {
                if let (Stage::Agreed(blob), Route::Witnessed | Route::Refereed) =
                    (next, capture.route)
                {
                    agreed = Some(Anchor { turn: capture.turn, blob });
                }
                capture.stage.enter(next, cause);
            }
            if is_used(blob) && !matches!(capture.stage, Stage::Failed) {
                return true;
            }
            for donor in &capture.donors {
                if let Some(member) = members.get_mut(&donor.id) {
                    // On the lane, so that it can't overtake the frame that it undoes.
                    member.push(now, &RelayFrame::Release(blob), Urgency::Idle);
                }
            }
            false
        });
        agreed
    }

    pub(super) fn donors(&self) -> impl Iterator<Item = MemberId> {
        self.all.values().flat_map(|capture| &capture.donors).map(|donor| donor.id)
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        let for_players = self.all.values().filter(|capture| capture.is_for_players()).count();
        invariant!(
            for_players.max(self.all.len() - for_players) <= MAX_CAPTURES
                && self.all.values().all(|capture| capture.donors.len() <= MAX_DONORS),
            "a room has too many states saved at once"
        );
        Ok(())
    }
}

impl Capture {
    fn is_for_players(&self) -> bool {
        self.route != Route::Spectating
    }

    /// Every transition but a decline, with its cause. A donor that has since had to resync
    /// doesn't count.
    fn next_stage(&self, now: Duration, members: &Members) -> Option<(Stage, &'static str)> {
        let Stage::Collecting { since } = self.stage else { return None };
        let mut offers = Vec::new();
        let (mut has_pending, mut has_silent) = (false, false);
        for donor in &self.donors {
            let Some(member) = members.get(&donor.id).filter(|it| it.is_subscribed()) else {
                continue;
            };
            match donor.offer {
                Some(offer) if offers.contains(&offer) => {
                    return Some((Stage::Agreed(offer), "two donors offer the same"));
                }
                Some(offer) => offers.push(offer),
                None if member.is_present(now) => has_pending = true,
                None => has_silent = true,
            }
        }
        if let [only] = offers[..]
            && !has_pending
            && self.route != Route::Witnessed
        {
            return Some((Stage::Agreed(only), "there is no other donor to ask"));
        }
        // Saving a large state can keep a lone donor silent for a while.
        let has_hope = has_pending || (has_silent && offers.is_empty());
        let patience = if has_hope { OFFER_TIME } else { RETRY_TIME };
        (now - since >= patience).then_some((Stage::Failed, "offers are missing or disagree"))
    }
}
