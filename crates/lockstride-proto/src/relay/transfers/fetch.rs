//! One peer's wish for a blob, from its `Fetch` until it has acknowledged the last chunk.

use std::time::Duration;

use super::download::{Download, Source, Supply};
use crate::ids::MemberId;
use crate::refusal::Refusal;
use crate::relay::context::Context;
use crate::relay::member::{Feed, Members};
use crate::relay::policy;
use crate::state::State;
use crate::wire::{BlobId, BlobKind, RelayMessage, RoomInfo};

/// How long a fetch waits when no peer is left that could serve it.
const HOPELESS: Duration = Duration::from_secs(2);
/// And, beyond the drop time-out, when one might yet.
const PATIENCE: Duration = Duration::from_secs(15);

pub(super) struct Fetch {
    pub(super) receiver: MemberId,
    pub(super) kind: BlobKind,
    stage: Stage,
    /// Since when it has had no donor. Waiting for its turn doesn't count.
    starved_since: Duration,
    /// Donors that have failed it.
    distrusted: Vec<MemberId>,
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
    pub(super) fn new(now: Duration, receiver: MemberId, kind: BlobKind) -> Self {
        Self { receiver, kind, stage: Stage::Searching, starved_since: now, distrusted: Vec::new() }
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
    ) -> Result<Supply, Refusal> {
        if self.download().is_none() {
            if let Some(receiver) = members.get_mut(&self.receiver) {
                receiver
                    .send(context, &RelayMessage::Download(self.kind, source.blob, source.info));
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
        if let Some(download) = earlier.download() {
            self.distrusted.extend(download.suppliers());
        }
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
        let has_hope = members.values().any(|member| {
            if member.id() == self.receiver {
                // A dropped player may yet come back, and one that has a state to lose waits.
                member.is_player() && member.feed() == Feed::Stranded
            } else {
                policy::may_donate_later(member, needs_state)
            }
        });
        let patience = if has_hope { room.options.drop_timeout() + PATIENCE } else { HOPELESS };
        if now - self.starved_since >= patience { Err(Refusal::NoDonor) } else { Ok(()) }
    }
}
