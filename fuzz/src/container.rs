//! Edits to the records of a real file, after which its checksums are mended.

use lockstride::state::snapshot;

use crate::script::{Script, edited};

/// The signature and the format's version.
const START_BYTES: usize = 16;
/// A chunk's kind, whether its record goes on, two lengths, and the check of those.
const HEAD_BYTES: usize = 14;

#[derive(Clone)]
struct Chunk<'a> {
    kind: u8,
    goes_on: u8,
    content: Vec<u8>,
    packed_edits: &'a [u8],
}

pub(crate) fn rewrite(sample: &[u8], mut script: Script<'_>) -> Vec<u8> {
    let mut chunks = unpack(sample);
    let mut cut = 0;
    while !script.0.is_empty() && (1..100).contains(&chunks.len()) {
        let (choice, value) = (usize::from(script.byte()), script.byte());
        let (at, other) = (choice / 8 % chunks.len(), usize::from(value) % chunks.len());
        match choice % 8 {
            0 => drop(chunks.remove(at)),
            1 => chunks.insert(other, chunks[at].clone()),
            2 => (chunks[at].kind, chunks[at].goes_on) = (value % 16, value / 128),
            3 if value < 64 => chunks[at].packed_edits = script.run(),
            3 => cut = usize::from(script.byte()),
            _ => chunks[at].content = edited(&chunks[at].content, script.run()),
        }
    }
    let mut file = pack(&sample[..START_BYTES], &chunks);
    file.truncate(file.len().saturating_sub(cut));
    file
}

fn unpack(file: &[u8]) -> Vec<Chunk<'static>> {
    let (mut chunks, mut rest) = (Vec::new(), &file[START_BYTES..]);
    while let Some((&[kind, goes_on, ref lengths @ ..], after)) =
        rest.split_first_chunk::<HEAD_BYTES>()
    {
        let length = |at: usize| u32::from_le_bytes(lengths.as_chunks().0[at]) as usize;
        let content = lz4_flex::block::decompress(&after[..length(1)], length(0)).unwrap();
        chunks.push(Chunk { kind, goes_on, content, packed_edits: &[] });
        rest = &after[length(1) + size_of::<u64>()..];
    }
    chunks
}

fn pack(start: &[u8], chunks: &[Chunk<'_>]) -> Vec<u8> {
    let (mut file, mut checksum) = (start.to_vec(), 0);
    for Chunk { kind, goes_on, content, packed_edits } in chunks {
        let packed = edited(&lz4_flex::block::compress(content), packed_edits);
        let lengths = [content.len(), packed.len()].map(|length| (length as u32).to_le_bytes());
        let head = [&[*kind, *goes_on], lengths.as_flattened()].concat();
        let head_check = (snapshot::hash(&head) as u32).to_le_bytes();
        let chunk = [&head[..], &head_check, &packed].concat();
        checksum = snapshot::chain(checksum, snapshot::hash(&chunk));
        file.extend(chunk);
        file.extend(checksum.to_le_bytes());
    }
    file
}

/// Whether this module still understands what the real writer writes.
pub(crate) fn is_understood(file: &[u8]) -> bool {
    pack(&file[..START_BYTES], &unpack(file)) == file
}
