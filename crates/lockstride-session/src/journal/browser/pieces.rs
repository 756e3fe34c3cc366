//! Packs a write a piece at a time, as a page has no other thread to do it on.

use std::collections::VecDeque;

use lockstride_proto::Blob;
use lockstride_replay::{JournalPacker, JournalPart};

use crate::journal::store::{JournalWrite, Opening};

/// What is left of a write, after its cover.
pub(super) struct Pieces {
    parts: VecDeque<(JournalPart, Blob)>,
    /// How much of the first has been packed.
    done: usize,
}

/// The first piece of a journal, and what packs the others.
pub(super) struct Start {
    pub(super) cover: Vec<u8>,
    pub(super) packer: JournalPacker,
}

impl Pieces {
    /// Gives a start too, if the write replaces the journal.
    pub(super) fn of(write: JournalWrite) -> Result<(Option<Start>, Self), String> {
        let mut start = None;
        let mut parts = VecDeque::new();
        if let Some(Opening { cover, setup, base }) = write.opening {
            let mut bytes = Vec::new();
            let packer = JournalPacker::begin(&cover, None, None, &mut bytes);
            start = Some(Start { cover: bytes, packer: packer.map_err(|it| it.to_string())? });
            if let Some(setup) = setup {
                parts.push_back((JournalPart::Setup, setup));
                parts.extend(base.map(|base| (JournalPart::Base, base)));
            }
        }
        if !write.entries.is_empty() {
            parts.push_back((JournalPart::Entries, Blob::new(write.entries)));
        }
        Ok((start, Self { parts, done: 0 }))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// Empty once there is no more.
    pub(super) fn next(&mut self, packer: &mut JournalPacker) -> Result<Vec<u8>, String> {
        let mut piece = Vec::new();
        if let Some((part, blob)) = self.parts.front() {
            let rest = packer.add_some(*part, &blob.bytes()[self.done..], &mut piece);
            let rest = rest.map_err(|error| error.to_string())?;
            self.done = blob.bytes().len() - rest.len();
            if rest.is_empty() {
                self.done = 0;
                self.parts.pop_front();
            }
        }
        Ok(piece)
    }
}

#[cfg(test)]
mod tests {
    use lockstride_proto::Identity;
    use lockstride_replay::{Cover, RoomStage};

    use super::*;
    use crate::files::convert::store_identity;

    #[test]
    fn the_pieces_are_small_and_join_to_the_bytes_that_a_disk_gets() {
        let game = Identity { game: "game".into(), version: 1, rules_revision: 1, layout: 0 };
        let cover = Cover {
            standby: None,
            protocol: 2,
            identity: store_identity(&game),
            layout: 0,
            token: "token".into(),
            room: "room".into(),
            ticket: None,
            invite: None,
            host: None,
            names: Vec::new(),
            tick: 0,
            tick_rate: 20,
            stage: RoomStage::Started,
        };
        let (setup, base) = (Blob::new(Vec::new()), Blob::new(vec![7; (2 << 20) + 1]));
        let opening = Some(Opening { cover, setup: Some(setup), base: Some(base) });
        let write = JournalWrite { opening, entries: vec![1, 2, 3] };
        let whole = write.pack(&mut None).unwrap();

        let (start, mut pieces) = Pieces::of(write).unwrap();
        let Start { cover, mut packer } = start.unwrap();
        assert!(Cover::read(&cover).is_some());
        let mut packed = vec![cover];
        while !pieces.is_empty() {
            packed.push(pieces.next(&mut packer).unwrap());
        }
        assert_eq!(packed.len(), 1 + 1 + 3 + 1);
        assert_eq!(packed.concat(), whole);
    }
}
