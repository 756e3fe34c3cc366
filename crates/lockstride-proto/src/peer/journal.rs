//! What a peer has its journal keep, and what a new process makes of it. Where the journal is
//! stored is the session's business.

use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;

use super::allegiance::{Allegiance, Kept};
use super::base::Base;
use super::history::{History, Standing};
use crate::wire::{self, Blob, Handover, MAX_HANDOVERS, Point, SealedDispute, SignedCharter};

/// How much of a peer's history its journal has been given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct JournalCursor {
    /// None for an empty journal.
    revision: Option<u64>,
    turn: u64,
    has_dispute: bool,
    /// Of its allegiance, and the term whose hand-overs it has.
    allegiance: u64,
    term: u32,
}

/// What to write into a journal.
pub struct JournalUpdate {
    /// The state that replaces the journal's, and all its entries with it.
    pub base: Option<Blob>,
    /// To follow those that are there.
    pub entries: Vec<u8>,
    /// How many turns the journal then has. Give it to [`Peer::note_journaled`](super::Peer::note_journaled).
    pub turns: u64,
}

/// What a journal held. Nothing is assumed of it.
#[derive(Clone, Debug)]
pub struct Recovered {
    /// The room's setup.
    pub setup: Blob,
    /// The last base, if the match had started.
    pub base: Option<Blob>,
    /// All entries since, joined.
    pub entries: Vec<u8>,
    /// Whether the match had started, also if there is no base.
    pub has_started: bool,
}
#[derive(Serialize, Deserialize)]
enum Entry<'a> {
    Turn(#[serde(borrow)] &'a Bytes, [u8; 8]),
    /// The base comes of a state that was taken on trust. It is the first entry if it is one.
    Copied,
    Disputed(#[serde(borrow)] &'a Bytes),
    /// The base has this seal. It is the first entry if it is one.
    Sealed([u8; 8]),
    /// The one of this number, in place of it and of all later ones.
    Handover(u32, #[serde(borrow)] &'a Bytes),
    /// The charter, what else binds the peer, and its history's mark.
    Allegiance(#[serde(borrow)] &'a Bytes),
}

type StoredAllegiance = (Option<SignedCharter>, Kept, Point);

impl JournalCursor {
    /// Whether the next update replaces the journal's state.
    pub(super) fn is_outdated(self, history: &History) -> bool {
        self.revision != Some(history.revision())
    }

    /// Whether it lacks a charter or a vote, which others wait for.
    pub(super) fn lacks(self, allegiance: &Allegiance) -> bool {
        self.allegiance != allegiance.revision()
    }

    /// Moves on to the end of this history, and gives what lies between.
    pub(super) fn advance(
        &mut self,
        history: &History,
        dispute: Option<&SealedDispute>,
        allegiance: &Allegiance,
    ) -> Option<JournalUpdate> {
        let mut entries = Vec::new();
        let base = self.is_outdated(history).then(|| history.base().blob.clone());
        if base.is_some() {
            let (revision, turn) = (Some(history.revision()), history.base().ledger.turn);
            *self = Self { revision, turn, ..Self::default() };
            if history.is_copy() {
                entries.extend(wire::encode(&Entry::Copied));
            } else if let Some(seal) = history.base().seal {
                entries.extend(wire::encode(&Entry::Sealed(seal)));
            }
        }
        if let Some(dispute) = dispute.filter(|_| !self.has_dispute) {
            entries.extend(wire::encode(&Entry::Disputed(Bytes::new(&wire::encode(dispute)))));
            self.has_dispute = true;
        }
        if self.lacks(allegiance) {
            let lineage = allegiance.lineage();
            let handovers = lineage
                .filter(|_| self.term != allegiance.term())
                .map_or(&[][..], |it| it.handovers());
            for (number, handover) in (0..).zip(handovers) {
                entries.extend(wire::encode(&Entry::Handover(
                    number,
                    Bytes::new(&wire::encode(handover)),
                )));
            }
            let stored = (lineage.map(|it| it.signed()), &allegiance.kept, history.mark());
            entries.extend(wire::encode(&Entry::Allegiance(Bytes::new(&wire::encode(&stored)))));
            self.allegiance = allegiance.revision();
            self.term = allegiance.term();
        }
        for (turn, tag) in history.turns().since(self.turn) {
            entries.extend(wire::encode(&Entry::Turn(Bytes::new(turn), tag)));
        }
        self.turn = history.turns().received().turn;
        let turns = self.turn;
        (base.is_some() || !entries.is_empty()).then_some(JournalUpdate { base, entries, turns })
    }
}

/// The history and the dispute that these entries give, up to the first that is wrong.
pub(super) fn recover(
    mut base: Base,
    mut entries: &[u8],
    allegiance: &mut Allegiance,
) -> (History, Option<SealedDispute>) {
    if let Ok(Entry::Sealed(seal)) = postcard::from_bytes(entries) {
        base.seal = Some(seal);
    }
    let is_copy = matches!(postcard::from_bytes(entries), Ok(Entry::Copied));
    let mut history = History::new(base, if is_copy { Standing::Copied } else { Standing::Own });
    let (mut dispute, mut handovers, mut stored) = (None, Vec::new(), None);
    while let Ok((entry, rest)) = postcard::take_from_bytes(entries) {
        match entry {
            Entry::Turn(bytes, _)
            | Entry::Disputed(bytes)
            | Entry::Handover(_, bytes)
            | Entry::Allegiance(bytes)
                if bytes.len() > crate::lane::MAX_FRAME_BYTES =>
            {
                break;
            }
            Entry::Turn(turn, tag) if history.receive(turn.to_vec(), tag).is_err() => break,
            Entry::Turn(..) | Entry::Copied | Entry::Sealed(_) => {}
            Entry::Handover(number, bytes) => {
                handovers.truncate((number as usize).min(MAX_HANDOVERS));
                handovers
                    .extend(wire::decode(bytes).filter(|it: &Handover| it.check_size().is_ok()));
            }
            Entry::Allegiance(bytes) => stored = wire::decode::<StoredAllegiance>(bytes),
            Entry::Disputed(bytes) => {
                dispute =
                    wire::decode(bytes).filter(|it: &SealedDispute| it.dispute.check().is_ok());
            }
        }
        entries = rest;
    }
    if let Some((charter, kept, mark)) = stored {
        history.raise_mark(mark);
        allegiance.recover(history.base().ledger.room.id, handovers, charter, kept);
    }
    (history, dispute)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a guest whose host has left.
    const GOLDEN: &[u8] = include_bytes!("protocol-2.entries");

    #[test]
    fn stored_entries_are_read_whole_and_written_the_same() {
        let (mut rest, mut turns, mut handovers, mut last) = (GOLDEN, 0, 0, None);
        while !rest.is_empty() {
            let (entry, next) = postcard::take_from_bytes::<Entry>(rest).unwrap();
            assert_eq!(wire::encode(&entry), rest[..rest.len() - next.len()]);
            match entry {
                Entry::Turn(..) => turns += 1,
                Entry::Handover(_, bytes) => {
                    assert_eq!(wire::encode(&wire::decode::<Handover>(bytes).unwrap()), **bytes);
                    handovers += 1;
                }
                Entry::Allegiance(bytes) => {
                    last = wire::decode::<StoredAllegiance>(bytes);
                    assert_eq!(wire::encode(last.as_ref().unwrap()), **bytes);
                }
                Entry::Copied | Entry::Disputed(_) | Entry::Sealed(_) => {}
            }
            rest = next;
        }
        let (charter, _, mark) = last.unwrap();
        assert_eq!((turns, handovers, charter.is_some(), mark.term), (133, 1, true, 2));
    }

    #[test]
    fn the_rare_entries_keep_their_bytes() {
        let entries = [Entry::Copied, Entry::Disputed(Bytes::new(b"d")), Entry::Sealed([9; 8])];
        let bytes: Vec<_> = entries.iter().flat_map(wire::encode).collect();
        assert_eq!(bytes, [1, 2, 1, b'd', 3, 9, 9, 9, 9, 9, 9, 9, 9]);
    }
}
