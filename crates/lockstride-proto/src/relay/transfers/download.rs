//! One blob on its way to one peer, from whichever of its holders answers.

use std::time::Duration;

use crate::refusal::Refusal;
use crate::relay::context::Context;
use crate::relay::member::Members;
use crate::wire::{BlobId, BlobInfo, MemberId, Reply, Wanted};

/// At most 256 KiB of a download are between its donor and its receiver.
const WINDOW_CHUNKS: u64 = 16;
/// A chunk takes under 5 s on a 28.8k modem.
const DONOR_TIME: Duration = Duration::from_secs(12);
const RECEIVER_TIME: Duration = Duration::from_secs(60);

pub(super) struct Source {
    pub(super) blob: BlobId,
    pub(super) info: BlobInfo,
    /// The best first.
    pub(super) holders: Vec<MemberId>,
}

pub(super) struct Download {
    donor: Option<MemberId>,
    /// Everyone who has supplied a part.
    donors: Vec<MemberId>,
    total: u64,
    asked: u64,
    forwarded: u64,
    got: u64,
    donor_heard_at: Duration,
    receiver_heard_at: Duration,
}

impl Download {
    pub(super) fn start(
        context: &mut Context,
        members: &mut Members,
        (to, wanted): (MemberId, Wanted),
        source: &Source,
    ) -> Self {
        if let Some(receiver) = members.get_mut(&to) {
            receiver.reply(context, &Reply::Download(wanted, source.blob, source.info));
        }
        Self {
            donor: None,
            donors: Vec::new(),
            total: source.info.chunks(),
            asked: 0,
            forwarded: 0,
            got: 0,
            donor_heard_at: context.now,
            receiver_heard_at: context.now,
        }
    }

    pub(super) fn donors(&self) -> impl Iterator<Item = MemberId> {
        self.donors.iter().copied()
    }

    pub(super) fn is_from(&self, donor: MemberId) -> bool {
        self.donor == Some(donor)
    }

    pub(super) fn lose_donor(&mut self, id: MemberId) {
        self.donor.take_if(|donor| *donor == id);
    }

    /// Whether this is the chunk to forward next.
    pub(super) fn take_chunk(&mut self, from: MemberId, index: u64) -> bool {
        let is_next = self.is_from(from) && index == self.forwarded && self.forwarded < self.asked;
        if is_next {
            self.forwarded += 1;
            if !self.donors.contains(&from) {
                self.donors.push(from);
            }
        }
        is_next
    }

    /// The donor has served some download, so this one's turn will come.
    pub(super) fn note_work(&mut self, donor: MemberId, now: Duration) {
        if self.is_from(donor) {
            self.donor_heard_at = now;
        }
    }

    /// Whether the receiver now has all of it, and found it whole.
    pub(super) fn got(&mut self, chunks: u64, now: Duration) -> bool {
        if chunks > self.got && chunks <= self.forwarded {
            (self.got, self.receiver_heard_at) = (chunks, now);
        }
        self.got == self.total
    }

    /// Asks for what the window allows, from another holder if this one has failed. False if none
    /// is left.
    pub(super) fn advance(
        &mut self,
        context: &mut Context,
        members: &mut Members,
        source: &Source,
        distrusted: &mut Vec<MemberId>,
    ) -> Result<bool, Refusal> {
        let now = context.now;
        if self.got == self.forwarded {
            self.receiver_heard_at = now;
        } else if now - self.receiver_heard_at >= RECEIVER_TIME {
            return Err(Refusal::Invalid("a download that makes no progress".into()));
        }
        if self.forwarded == self.total {
            return Ok(true);
        }
        if self.forwarded == self.asked {
            self.donor_heard_at = now;
        }
        distrusted.extend(self.donor.filter(|_| now - self.donor_heard_at >= DONOR_TIME));
        let is_fit = |id: &MemberId| {
            !distrusted.contains(id) && members.get(id).is_some_and(|member| member.is_present(now))
        };
        if !self.donor.as_ref().is_some_and(is_fit) {
            self.donor = source.holders.iter().copied().find(is_fit);
            (self.asked, self.donor_heard_at) = (self.forwarded, now);
        }
        let Some(donor) = self.donor.and_then(|id| members.get_mut(&id)) else { return Ok(false) };
        while self.asked < self.total.min(self.got + WINDOW_CHUNKS) {
            donor.reply(context, &Reply::Read { blob: source.blob, index: self.asked });
            self.asked += 1;
        }
        Ok(true)
    }
}
