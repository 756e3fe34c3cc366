//! A state with its ledger: what a peer goes on from, and can go back to.

use super::types::{LoadedState, MatchStart, PeerTask, Provenance, TickInput};
use crate::transport::MAX_STREAM_MESSAGE_BYTES;
use crate::wire::{self, Anchor, Blob, Ledger};

#[derive(Clone)]
pub(super) struct Base {
    pub(super) ledger: Ledger,
    /// The ledger, and then the state. The first state is left out, as every peer can make it.
    pub(super) blob: Blob,
    state_at: usize,
    /// The relay's word that two witnesses have offered it.
    pub(super) seal: Option<[u8; 8]>,
}

impl Base {
    pub(super) fn new(ledger: Ledger, state: &[&[u8]]) -> Self {
        let head = wire::encode(&ledger);
        let blob = Blob::new([&[&head[..]], state].concat().concat());
        Self { ledger, blob, state_at: head.len(), seal: None }
    }

    pub(super) fn read(blob: Blob) -> Option<Self> {
        // A ledger fits a stream message, which keeps its lists from growing with the blob.
        let head = &blob.bytes()[..blob.bytes().len().min(MAX_STREAM_MESSAGE_BYTES)];
        let (ledger, rest): (Ledger, _) = postcard::take_from_bytes(head).ok()?;
        ledger.check().ok()?;
        let state_at = head.len() - rest.len();
        let base = Self { ledger, blob, state_at, seal: None };
        (base.ledger.turn == 0 || !base.is_start()).then_some(base)
    }

    pub(super) fn anchor(&self) -> Anchor {
        Anchor { turn: self.ledger.turn, blob: self.blob.info }
    }

    pub(super) fn is_start(&self) -> bool {
        self.state_at == self.blob.bytes().len()
    }

    /// Has the simulation make or load it.
    pub(super) fn task(&self, provenance: Provenance, inputs: Vec<TickInput>) -> PeerTask {
        if self.is_start() {
            PeerTask::Start(MatchStart::of(&self.ledger))
        } else {
            let state = self.blob.bytes()[self.state_at..].to_vec();
            PeerTask::LoadState(LoadedState { state, provenance, inputs })
        }
    }
}
