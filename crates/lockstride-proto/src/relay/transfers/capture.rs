//! Captures: several players save their state at the same turn, so that one vouches for another.

use std::collections::BTreeMap;
use std::time::Duration;

use super::download::Source;
use super::fetch::Fetch;
use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::Urgency;
use crate::refusal::{Limited, Refusal};
use crate::relay::context::Context;
use crate::relay::member::{Member, Members};
use crate::relay::policy;
use crate::state::State;
use crate::wire::{BlobId, BlobInfo, Ledger, RelayFrame};

/// Each costs up to three players a copy of their state. Players and spectators count apart.
const MAX_CAPTURES: usize = 2;
/// So that strangers can't keep the players copying.
const SPECTATOR_INTERVAL: Duration = Duration::from_secs(2);
/// Two agree and outvote a third.
const MAX_DONORS: usize = 3;
/// One that is further behind the first donor would keep the receiver waiting for its word.
const MAX_DONOR_LAG_SECONDS: u64 = 5;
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
    is_for_players: bool,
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
    /// Gives the fetch a capture if it has none, and gives its state once that may be downloaded.
    pub(super) fn source_for(
        &mut self,
        context: &Context,
        members: &mut Members,
        ledger: &Ledger,
        fetch: &mut Fetch,
        new_id: impl FnOnce() -> BlobId,
    ) -> Result<Option<Source>, Refusal> {
        if fetch.blob().is_none_or(|blob| !self.all.contains_key(&blob)) {
            let blob = self.share_or_ask(context.now, members, ledger, fetch, new_id);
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
        Ok(Some(Source { blob, info, holders: holders.map(|donor| donor.id).collect() }))
    }

    fn share_or_ask(
        &mut self,
        now: Duration,
        members: &mut Members,
        ledger: &Ledger,
        fetch: &mut Fetch,
        new_id: impl FnOnce() -> BlobId,
    ) -> Option<BlobId> {
        let receiver = members.get(&fetch.receiver)?;
        let is_for_players = receiver.is_player();
        let alike = || self.all.iter().filter(|(_, it)| it.is_for_players == is_for_players);
        let will_do =
            |it: &Capture| now < it.visible_at + FRESH && it.turn >= receiver.progress.turns;
        if fetch.distrusted().is_empty()
            && let Some((&blob, _)) = alike().find(|(_, capture)| will_do(capture))
        {
            return Some(blob);
        }
        if alike().count() >= MAX_CAPTURES || (!is_for_players && now < self.next_for_spectators) {
            fetch.be_patient(now);
            return None;
        }

        let visible_at = now + policy::delay_for(receiver, &ledger.room.options);
        let (blob, turn) = (new_id(), ledger.turn);
        let mut donors = Vec::new();
        for donor in best_donors(now, members, ledger, fetch.distrusted()) {
            donor.push(now, &RelayFrame::SaveState { blob, turn }, Urgency::Pressing);
            donors.push(Donor { id: donor.id(), offer: None });
        }
        if donors.is_empty() {
            return None;
        }
        let stage = Stage::Collecting { since: now };
        self.all.insert(blob, Capture { is_for_players, visible_at, turn, donors, stage });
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

    pub(super) fn lose_donor(&mut self, id: MemberId) {
        for capture in self.all.values_mut() {
            capture.donors.retain(|donor| donor.id != id);
        }
    }

    /// Settles the captures that it can, and releases those that have failed or that nobody uses.
    pub(super) fn review(
        &mut self,
        now: Duration,
        members: &mut Members,
        is_used: impl Fn(BlobId) -> bool,
    ) {
        self.all.retain(|&blob, capture| {
            if let Some((next, cause)) = capture.next_stage(now, members) {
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
    }

    pub(super) fn donors(&self) -> impl Iterator<Item = MemberId> {
        self.all.values().flat_map(|capture| &capture.donors).map(|donor| donor.id)
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        let for_players = self.all.values().filter(|capture| capture.is_for_players).count();
        invariant!(
            for_players.max(self.all.len() - for_players) <= MAX_CAPTURES
                && self.all.values().all(|capture| capture.donors.len() <= MAX_DONORS),
            "a room has too many states saved at once"
        );
        Ok(())
    }
}

impl Capture {
    /// Every transition, with its cause. A donor that has since had to resync doesn't count.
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
        {
            return Some((Stage::Agreed(only), "there is no other donor to ask"));
        }
        // Saving a large state can keep a lone donor silent for a while.
        let has_hope = has_pending || (has_silent && offers.is_empty());
        let patience = if has_hope { OFFER_TIME } else { RETRY_TIME };
        (now - since >= patience).then_some((Stage::Failed, "offers are missing or disagree"))
    }
}

/// The players that are the fewest whole seconds behind, and of those the nearest.
fn best_donors<'a>(
    now: Duration,
    members: &'a mut Members,
    ledger: &Ledger,
    distrusted: &[MemberId],
) -> Vec<&'a mut Member> {
    let is_fit =
        |it: &&mut Member| policy::may_donate_state(it, now) && !distrusted.contains(&it.id());
    let mut donors: Vec<&mut Member> = members.values_mut().filter(is_fit).collect();
    let second = u64::from(ledger.tempo.rate);
    donors.sort_by_key(|member| (member.progress.ticks_behind / second, member.round_trip()));
    let foremost = donors.first().map_or(0, |first| first.progress.ticks_behind);
    donors.retain(|it| it.progress.ticks_behind <= foremost + MAX_DONOR_LAG_SECONDS * second);
    donors.truncate(MAX_DONORS);
    donors
}
