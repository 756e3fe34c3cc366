//! One blob on its way to one peer, from whichever of its holders answers.

use std::time::Duration;

use crate::ids::MemberId;
use crate::invariant;
use crate::invariant::{Violation, Watermark};
use crate::relay::context::Context;
use crate::relay::member::Members;
use crate::wire::{BlobId, BlobInfo, RelayMessage, Warrant};

/// At most 256 KiB of a download are between its donor and its receiver.
const WINDOW_CHUNKS: u64 = 16;
/// A chunk takes under 5 s on a 28.8k modem.
const DONOR_TIME: Duration = Duration::from_secs(12);
const RECEIVER_TIME: Duration = Duration::from_secs(60);

/// A blob that can be had.
pub(super) struct Source {
    pub(super) blob: BlobId,
    pub(super) info: BlobInfo,
    pub(super) warrant: Warrant,
    /// The best first.
    pub(super) holders: Vec<MemberId>,
}

pub(super) struct Download {
    pub(super) blob: BlobId,
    donor: Option<MemberId>,
    /// Everyone who has supplied a part.
    suppliers: Vec<MemberId>,
    /// Counts of chunks, each at most the next: that the receiver has, that have gone to it, that
    /// a donor was asked for, and that there are.
    acked: u64,
    forwarded: u64,
    asked: u64,
    total: u64,
    donor_heard_at: Duration,
    receiver_heard_at: Duration,
    checked_acked: Watermark,
}

/// Whether a download can go on.
#[derive(PartialEq, Eq)]
pub(super) enum Supply {
    Flowing,
    NoHolderLeft,
    /// The receiver has taken nothing for long, as when it is frozen.
    Unread,
}

impl Download {
    pub(super) fn new(now: Duration, source: &Source) -> Self {
        Self {
            blob: source.blob,
            donor: None,
            suppliers: Vec::new(),
            acked: 0,
            forwarded: 0,
            asked: 0,
            total: source.info.chunks(),
            donor_heard_at: now,
            receiver_heard_at: now,
            checked_acked: Watermark::default(),
        }
    }

    pub(super) fn donor(&self) -> Option<MemberId> {
        self.donor
    }

    pub(super) fn suppliers(&self) -> &[MemberId] {
        &self.suppliers
    }

    /// The next [`Self::advance`] picks another.
    pub(super) fn lose_donor(&mut self, id: MemberId) {
        if self.donor == Some(id) {
            self.donor = None;
        }
    }

    /// Whether this is the chunk to forward next.
    pub(super) fn take_chunk(&mut self, from: MemberId, blob: BlobId, index: u64) -> bool {
        let is_next = self.donor == Some(from)
            && self.blob == blob
            && index == self.forwarded
            && index < self.asked;
        if is_next {
            self.forwarded += 1;
            if !self.suppliers.contains(&from) {
                self.suppliers.push(from);
            }
        }
        is_next
    }

    /// The donor has served some download, so this one's turn will come.
    pub(super) fn note_work(&mut self, donor: MemberId, now: Duration) {
        if self.donor == Some(donor) {
            self.donor_heard_at = now;
        }
    }

    /// Whether the receiver now has all of it, and found it whole.
    pub(super) fn take_ack(&mut self, now: Duration, chunks: u64) -> bool {
        if chunks > self.acked && chunks <= self.forwarded {
            self.acked = chunks;
            self.receiver_heard_at = now;
        }
        self.acked == self.total
    }

    /// Asks for what the window allows, from another holder if this one has failed. A donor that
    /// has stalled joins the `distrusted`.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        holders: &[MemberId],
        distrusted: &mut Vec<MemberId>,
    ) -> Supply {
        let now = context.now;
        // Neither end's time runs while it owes nothing.
        if self.acked == self.forwarded {
            self.receiver_heard_at = now;
        } else if now - self.receiver_heard_at >= RECEIVER_TIME {
            return Supply::Unread;
        }
        if self.forwarded == self.total {
            return Supply::Flowing;
        }
        if self.forwarded == self.asked {
            self.donor_heard_at = now;
        } else if let Some(donor) = self.donor
            && now - self.donor_heard_at >= DONOR_TIME
        {
            distrusted.push(donor);
        }
        let is_fit = |id: &MemberId| {
            !distrusted.contains(id) && members.get(id).is_some_and(|member| member.is_present(now))
        };
        if !self.donor.as_ref().is_some_and(is_fit) {
            // All holders have the same bytes, so the next goes on where the last one stopped.
            self.donor = holders.iter().copied().find(is_fit);
            self.asked = self.forwarded;
            self.donor_heard_at = now;
        }
        let Some(donor) = self.donor.and_then(|id| members.get_mut(&id)) else {
            return Supply::NoHolderLeft;
        };
        while self.asked < self.total.min(self.acked + WINDOW_CHUNKS) {
            donor.send(context, &RelayMessage::ReadChunk { blob: self.blob, index: self.asked });
            self.asked += 1;
        }
        Supply::Flowing
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        let Self { acked, forwarded, asked, total, .. } = *self;
        invariant!(
            acked <= forwarded && forwarded <= asked && asked <= total.min(acked + WINDOW_CHUNKS),
            "of {total} chunks, {asked} are asked for, {forwarded} forwarded and {acked} acknowledged"
        );
        self.checked_acked.check("a download's acknowledged chunks", acked)
    }
}
