//! One peer's wish for a blob, from its `Fetch` until it has acknowledged the last chunk.

use std::collections::BTreeMap;
use std::time::Duration;

use super::download::{Download, Source, Supply};
use crate::ids::MemberId;
use crate::refusal::Refusal;
use crate::relay::context::Context;
use crate::relay::member::{Member, Members};
use crate::relay::policy;
use crate::state::State;
use crate::wire::{BlobId, BlobKind, OwnState, RelayMessage, RoomInfo};

/// How long a fetch waits when no peer is left that could serve it.
const HOPELESS: Duration = Duration::from_secs(2);
/// And, beyond the drop time-out, when one might yet.
const PATIENCE: Duration = Duration::from_secs(15);
/// A player that can't go on without a state waits as long as a donor tries to come back.
const LONG_PATIENCE: Duration = Duration::from_secs(600);

/// A donor may freeze or lose its connection on the way, or may only pretend to.
const MAX_HISTORY_TRIES: u8 = 5;

pub(super) struct Fetch {
    pub(super) receiver: MemberId,
    pub(super) kind: BlobKind,
    pub(super) own: Option<OwnState>,
    stage: Stage,
    asked_at: Duration,
    /// The ways to a state that it has tried.
    tried: Vec<Route>,
    /// How often each donor has been asked for its history.
    history_tries: BTreeMap<MemberId, u8>,
    /// Since when it has had no donor. Waiting for its turn doesn't count.
    starved_since: Duration,
    /// Donors that have failed it.
    distrusted: Vec<MemberId>,
    /// Those of them whose blob it has had whole, and turned down.
    rejected: Vec<MemberId>,
}

/// What a state's donors are asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// The newest state, which two witnesses must offer.
    Witnessed,
    /// The turns that the receiver lacks, after an anchor if it needs one. It checks both itself.
    History,
    /// The newest state, on one donor's word. It makes the match disputed.
    OnTrust,
    /// The newest state, as sure as it can be had. A spectator is no witness anyway.
    Spectating,
    /// The newest state, as the referee has it.
    Refereed,
    /// The newest state, on one player's word while the referee is away. That rules on it later.
    Provisional,
}

enum Stage {
    /// No blob is in sight.
    Searching,
    /// It waits for this blob's offers, for a spectator's delay, or for other downloads to end.
    Assigned(BlobId),
    Downloading(Download),
}

impl State for Stage {
    const MACHINE: &str = "fetch";

    fn name(&self) -> &'static str {
        match self {
            Self::Searching => "Searching",
            Self::Assigned(_) => "Assigned",
            Self::Downloading(_) => "Downloading",
        }
    }
}

/// Every transition.
impl Fetch {
    pub(super) fn new(
        now: Duration,
        receiver: MemberId,
        kind: BlobKind,
        own: Option<OwnState>,
    ) -> Self {
        Self {
            receiver,
            kind,
            own,
            asked_at: now,
            tried: Vec::new(),
            history_tries: BTreeMap::new(),
            stage: Stage::Searching,
            starved_since: now,
            distrusted: Vec::new(),
            rejected: Vec::new(),
        }
    }

    /// Names the blob that it is to get, or says that there is none.
    pub(super) fn assign(&mut self, blob: Option<BlobId>) {
        match blob {
            _ if blob == self.blob() => {}
            Some(blob) => drop(self.stage.enter(Stage::Assigned(blob), "there is a blob for it")),
            None => drop(self.stage.enter(Stage::Searching, "its blob is not to be had")),
        }
    }

    /// Starts or continues the download.
    pub(super) fn download_from(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        source: &Source,
    ) -> Supply {
        if self.download().is_none() {
            if let Some(receiver) = members.get_mut(&self.receiver) {
                let Source { blob, info, warrant, .. } = source;
                receiver.send(
                    context,
                    &RelayMessage::Download(self.kind, *blob, *info, warrant.clone()),
                );
            }
            let download = Download::new(context.now, source);
            self.stage.enter(Stage::Downloading(download), "its blob is offered");
        }
        let Stage::Downloading(download) = &mut self.stage else { unreachable!("it has started") };
        download.advance(context, members, &source.holders, &mut self.distrusted)
    }

    pub(super) fn restart(&mut self, now: Duration) {
        self.be_patient(now);
        if let Some(blob) = self.blob() {
            self.stage.enter(Stage::Assigned(blob), "the setup has changed");
        }
    }
}

impl Fetch {
    /// What the earlier fetch brought was damaged, so all who had a part in it are passed over.
    pub(super) fn distrust_donors_of(&mut self, earlier: Self) {
        self.distrusted.extend(&earlier.distrusted);
        self.rejected.extend(&earlier.rejected);
        if let Some(download) = earlier.download() {
            self.distrusted.extend(download.suppliers());
            self.rejected.extend(download.suppliers());
        }
    }

    pub(super) fn note_route(&mut self, route: Route, donor: MemberId) {
        if !self.tried.contains(&route) {
            self.tried.push(route);
        }
        if route == Route::History {
            *self.history_tries.entry(donor).or_default() += 1;
        }
    }

    /// This donor has no history that would help.
    pub(super) fn note_decline(&mut self, donor: MemberId) {
        self.history_tries.entry(donor).and_modify(|tries| *tries = MAX_HISTORY_TRIES);
    }

    pub(super) fn has_failed(&self, route: Route) -> bool {
        self.tried.contains(&route)
    }

    /// None if this donor is not to be asked again.
    pub(super) fn history_tries(&self, donor: MemberId) -> Option<u8> {
        Some(self.history_tries.get(&donor).copied().unwrap_or(0))
            .filter(|&it| it < MAX_HISTORY_TRIES)
    }

    pub(super) fn age(&self, now: Duration) -> Duration {
        now - self.asked_at
    }

    pub(super) fn distrusted(&self) -> &[MemberId] {
        &self.distrusted
    }

    pub(super) fn blob(&self) -> Option<BlobId> {
        match &self.stage {
            Stage::Searching => None,
            Stage::Assigned(blob) => Some(*blob),
            Stage::Downloading(download) => Some(download.blob),
        }
    }

    pub(super) fn download(&self) -> Option<&Download> {
        match &self.stage {
            Stage::Downloading(download) => Some(download),
            _ => None,
        }
    }

    pub(super) fn download_mut(&mut self) -> Option<&mut Download> {
        match &mut self.stage {
            Stage::Downloading(download) => Some(download),
            _ => None,
        }
    }

    /// Restarts the time-out of [`Self::check_patience`], as it is served or waits for its turn.
    pub(super) fn be_patient(&mut self, now: Duration) {
        self.starved_since = now;
    }

    /// Refuses the receiver once it has had no donor for too long.
    pub(super) fn check_patience(
        &self,
        now: Duration,
        members: &Members,
        room: &RoomInfo,
    ) -> Result<(), Refusal> {
        let needs_state = self.kind != BlobKind::Setup;
        let others = || members.values().filter(|member| member.id() != self.receiver);
        let takes_part = members.get(&self.receiver).is_some_and(|it| !it.is_spectator());
        // One that was outvoted would rather play on from its own state.
        let has_no_choice = takes_part && !matches!(self.own, Some(OwnState::Outvoted { .. }));
        let has_a_state = |it: &Member| {
            policy::may_bring_a_state(it) || (it.is_player() && it.progress.is_outvoted)
        };
        // Every player has only states from before there was a referee, which it can't check.
        let is_referee = members.get(&self.receiver).is_some_and(Member::is_referee);
        if is_referee
            && self.kind == BlobKind::State
            && !self.rejected.is_empty()
            && others().filter(|it| has_a_state(it)).all(|it| self.rejected.contains(&it.id()))
        {
            return Err(Refusal::TooLateToReferee);
        }
        let patience = if has_no_choice && others().any(has_a_state) {
            LONG_PATIENCE
        } else if others().any(|member| policy::may_donate_later(member, needs_state)) {
            room.options.drop_timeout() + PATIENCE
        } else {
            HOPELESS
        };
        if now - self.starved_since >= patience { Err(Refusal::NoDonor) } else { Ok(()) }
    }
}
