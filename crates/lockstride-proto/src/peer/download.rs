//! A peer as a receiver: the one setup, state or comparison that it is fetching.

use super::base::Base;
use super::connection::Connection;
use super::history::Supplement;
use crate::invariant;
use crate::invariant::Violation;
use crate::state::State;
use crate::text::{InvalidValue, ensure};
use crate::wire::{
    self, Blob, BlobId, BlobInfo, BlobKind, Ledger, MAX_BLOB_BYTES, OwnState, PeerMessage,
    SealedDispute, Warrant,
};

const MAX_DAMAGED_IN_A_ROW: u32 = 8;

#[derive(Default)]
pub(super) struct Download {
    stage: Stage,
    /// What it has told the relay of its own state.
    own: Option<OwnState>,
    damaged_in_a_row: u32,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    /// The relay is looking for a donor.
    Asked(BlobKind),
    Receiving(Box<Partial>),
}

struct Partial {
    kind: BlobKind,
    blob: BlobId,
    info: BlobInfo,
    warrant: Warrant,
    chunks: u64,
    /// It grows as chunks come, so a donor's claim allocates nothing.
    bytes: Vec<u8>,
}

/// A download that is whole.
pub(super) enum Downloaded {
    Setup(Blob),
    /// With the dispute that it brings, if it is taken on trust.
    State(Box<Base>, Option<SealedDispute>),
    /// With the ledger that it leads to.
    History(Box<Supplement>, Box<Ledger>),
    Comparison(Vec<u8>),
}

impl Downloaded {
    /// Whether it holds no state that rests on the players' word. An anchor does, if it is from before
    /// the room had a referee.
    fn is_fit_for_referee(&self) -> bool {
        match self {
            Self::Setup(_) | Self::Comparison(_) => true,
            Self::State(..) => false,
            Self::History(supplement, _) => supplement
                .base
                .as_ref()
                .is_none_or(|base| base.is_start() || base.ledger.roster.referee.is_some()),
        }
    }
}

impl State for Stage {
    const MACHINE: &str = "download";

    fn name(&self) -> &'static str {
        match self {
            Self::Idle => "Idle",
            Self::Asked(_) => "Asked",
            Self::Receiving(_) => "Receiving",
        }
    }
}

impl Download {
    /// Asks for this in place of anything else, unless it has already.
    pub(super) fn fetch(
        &mut self,
        kind: BlobKind,
        own: Option<OwnState>,
        connection: &mut Connection,
    ) {
        if self.kind() != Some(kind) {
            self.own = own;
            self.stage.enter(Stage::Asked(kind), "something is lacking");
            connection.send(&PeerMessage::Fetch { kind, damaged: false, own });
        }
    }

    pub(super) fn cancel(&mut self, kind: BlobKind) {
        if self.kind() == Some(kind) {
            self.stage.enter(Stage::Idle, "it is not to be had, or not needed");
        }
    }

    /// What has come so far is of no use: the next connection's donor saves another state.
    pub(super) fn connection_lost(&mut self) {
        self.stage.enter(Stage::Idle, "the connection is lost");
        self.damaged_in_a_row = 0;
    }

    /// The relay starts a download, in place of any earlier one.
    pub(super) fn start(
        &mut self,
        kind: BlobKind,
        blob: BlobId,
        info: BlobInfo,
        warrant: Warrant,
    ) -> Result<(), InvalidValue> {
        ensure((1..=MAX_BLOB_BYTES).contains(&info.bytes), || {
            format!("a download of {} bytes, where the limit is {MAX_BLOB_BYTES}", info.bytes)
        })?;
        let Some(wanted) = self.kind() else { return Ok(()) };
        if kind == wanted {
            let partial =
                Box::new(Partial { kind, blob, info, warrant, chunks: 0, bytes: Vec::new() });
            self.stage.enter(Stage::Receiving(partial), "a donor is found");
        } else {
            self.stage.enter(Stage::Asked(wanted), "an earlier fetch is answered");
        }
        Ok(())
    }

    /// `own`: the ledger after the turns that this peer has.
    pub(super) fn take_chunk(
        &mut self,
        packed: &[u8],
        own: Option<&Ledger>,
        is_referee: bool,
        connection: &mut Connection,
    ) -> Result<Option<Downloaded>, InvalidValue> {
        let Stage::Receiving(partial) = &mut self.stage else { return Ok(None) };
        let kind = partial.kind;
        if !wire::unpack_chunk(packed, partial.info.bytes, &mut partial.bytes) {
            self.fetch_again(kind, connection)?;
            return Ok(None);
        }
        partial.chunks += 1;
        let ack = PeerMessage::ChunkAck { blob: partial.blob, chunks: partial.chunks };
        if partial.chunks < partial.info.chunks() {
            connection.send(&ack);
            return Ok(None);
        }
        let own = own.filter(|_| matches!(self.own, Some(OwnState::Sound { .. })));
        let Some(downloaded) = partial.open(own) else {
            self.fetch_again(kind, connection)?;
            return Ok(None);
        };
        if is_referee && !downloaded.is_fit_for_referee() {
            // The relay tries each other player, and refuses the referee when none is left.
            self.damaged_in_a_row = 0;
            self.fetch_again(kind, connection)?;
            return Ok(None);
        }

        connection.send(&ack);
        self.stage.enter(Stage::Idle, "it is whole");
        self.damaged_in_a_row = 0;
        Ok(Some(downloaded))
    }

    fn fetch_again(
        &mut self,
        kind: BlobKind,
        connection: &mut Connection,
    ) -> Result<(), InvalidValue> {
        self.stage.enter(Stage::Asked(kind), "it is damaged");
        self.damaged_in_a_row += 1;
        connection.send(&PeerMessage::Fetch { kind, damaged: true, own: self.own });
        ensure(self.damaged_in_a_row < MAX_DAMAGED_IN_A_ROW, || {
            "every download comes damaged".into()
        })
    }

    /// What is being fetched.
    pub(super) fn kind(&self) -> Option<BlobKind> {
        match &self.stage {
            Stage::Idle => None,
            Stage::Asked(kind) => Some(*kind),
            Stage::Receiving(partial) => Some(partial.kind),
        }
    }

    /// How many bytes have come, and of how many.
    pub(super) fn progress(&self) -> (u64, u64) {
        match &self.stage {
            Stage::Receiving(partial) => (partial.bytes.len() as u64, partial.info.bytes),
            _ => (0, 0),
        }
    }

    pub(super) fn check_invariants(&self) -> Result<(), Violation> {
        let (bytes, total) = self.progress();
        invariant!(
            bytes <= total && total <= MAX_BLOB_BYTES,
            "a download holds {bytes} of {total} bytes"
        );
        Ok(())
    }
}

impl Partial {
    /// None if the bytes are not what was announced, or not a blob of this kind.
    fn open(&mut self, own: Option<&Ledger>) -> Option<Downloaded> {
        let blob = Blob::new(std::mem::take(&mut self.bytes));
        if blob.info != self.info {
            return None;
        }
        Some(match (self.kind, self.warrant.clone()) {
            (BlobKind::Setup, _) => Downloaded::Setup(blob),
            (BlobKind::Comparison, _) => Downloaded::Comparison(blob.bytes().to_vec()),
            (BlobKind::State, Warrant::Plain) => Downloaded::State(Base::read(blob)?.into(), None),
            (BlobKind::State, Warrant::Witnessed(seal)) => {
                let mut base = Base::read(blob)?;
                base.seal = Some(seal);
                Downloaded::State(base.into(), None)
            }
            (BlobKind::State, Warrant::OnTrust(dispute)) => {
                Downloaded::State(Base::read(blob)?.into(), Some(dispute))
            }
            (BlobKind::State, Warrant::LeadsTo(goal)) => {
                Downloaded::History(Supplement::read(blob, own, &goal)?.into(), goal)
            }
        })
    }
}
