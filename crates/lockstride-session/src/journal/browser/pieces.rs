//! Packs a write a piece at a time, as a page has no other thread to do it on.

use std::collections::VecDeque;

use lockstride_proto::Blob;
use lockstride_replay::{JournalPacker, JournalPart};

use crate::journal::store::{JournalWrite, Opening, SetupChange};

/// What is left of a write, after its cover.
pub(super) struct Pieces {
    parts: VecDeque<(JournalPart, Blob)>,
    /// How much of the first has been packed.
    done: usize,
    /// What packs the setup, once that has begun, and how many pieces it has made.
    setup: Option<(JournalPacker, u32)>,
}

pub(super) enum Piece {
    /// Of the setup's container, with its number.
    Setup(u32, Vec<u8>),
    /// What follows the journal's last.
    Journal(Vec<u8>),
}

/// The first piece of a journal, and what packs the others.
pub(super) struct Start {
    pub(super) cover: Vec<u8>,
    pub(super) packer: JournalPacker,
    pub(super) keeps_setup: bool,
}

impl Pieces {
    /// Gives a start too, if the write replaces the journal.
    pub(super) fn of(write: JournalWrite) -> Result<(Option<Start>, Self), String> {
        let mut start = None;
        let mut parts = VecDeque::new();
        if let Some(Opening { cover, setup, base }) = write.opening {
            let mut bytes = Vec::new();
            let packer =
                JournalPacker::begin(&cover, None, &mut bytes).map_err(|it| it.to_string())?;
            start = Some(Start {
                cover: bytes,
                packer,
                keeps_setup: matches!(setup, SetupChange::Keep),
            });
            if let SetupChange::Replace(setup) = setup {
                parts.push_back((JournalPart::Setup, setup));
            }
            parts.extend(base.map(|base| (JournalPart::Base, base)));
        }
        if !write.entries.is_empty() {
            parts.push_back((JournalPart::Entries, Blob::new(write.entries)));
        }
        Ok((start, Self { parts, done: 0, setup: None }))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.parts.is_empty()
    }

    /// `packer` is the journal's.
    pub(super) fn next(&mut self, packer: &mut JournalPacker) -> Result<Piece, String> {
        let (part, blob) = self.parts.front().expect("a write that is done has no next piece");
        let mut bytes = Vec::new();
        let (packer, number) = if matches!(part, JournalPart::Setup) {
            let (packer, made) =
                self.setup.get_or_insert_with(|| (JournalPacker::begin_setup(&mut bytes), 0));
            *made += 1;
            (packer, Some(*made - 1))
        } else {
            (packer, None)
        };
        let rest = packer.add_some(*part, &blob.bytes()[self.done..], &mut bytes);
        let rest = rest.map_err(|error| error.to_string())?;
        self.done = blob.bytes().len() - rest.len();
        if rest.is_empty() {
            self.done = 0;
            self.parts.pop_front();
        }
        Ok(match number {
            Some(number) => Piece::Setup(number, bytes),
            None => Piece::Journal(bytes),
        })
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
        let (setup, base) = (Blob::new(vec![5; (1 << 20) + 1]), Blob::new(vec![7; (2 << 20) + 1]));
        let opening = Some(Opening { cover, setup: SetupChange::Replace(setup), base: Some(base) });
        let write = JournalWrite { opening, entries: vec![1, 2, 3] };
        let whole = [write.pack_setup().unwrap().unwrap(), write.pack(&mut None).unwrap()];

        let (start, mut pieces) = Pieces::of(write).unwrap();
        let Start { cover, mut packer, keeps_setup } = start.unwrap();
        assert!(Cover::read(&cover).is_some() && !keeps_setup);
        let (mut setup, mut journal) = (Vec::new(), vec![cover]);
        while !pieces.is_empty() {
            match pieces.next(&mut packer).unwrap() {
                Piece::Setup(number, bytes) => setup.insert(number as usize, bytes),
                Piece::Journal(bytes) => journal.push(bytes),
            }
        }
        assert_eq!((setup.len(), journal.len()), (2, 1 + 3 + 1));
        assert_eq!([setup.concat(), journal.concat()], whole);
    }
}
