//! A save: a match's setup and its state at one tick.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::Path;

use lockstride_proto::{Identity, MAX_BLOB_BYTES, MAX_SEATS, SeatInfo};
use lockstride_state::snapshot;
use serde::{Deserialize, Serialize};

use crate::FileError;
use crate::container::{Reader, Section, Writer};

/// A setup and a snapshot at their limits, and room to spare.
const MAX_FILE_BYTES: u64 = 3 * MAX_BLOB_BYTES;

/// All that a match can be resumed from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SaveFile {
    /// The game that wrote it.
    pub identity: Identity,
    /// The match's own tick rate, whatever a slow machine had made of it.
    pub tick_rate: u32,
    /// Every seat as it stood.
    pub seats: Vec<SeatInfo>,
    /// The game's setup.
    pub setup: Vec<u8>,
    /// The state.
    pub keyframe: Keyframe,
}

/// A state, with its place in the chain of hashes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Keyframe {
    /// The chained hash up to this state.
    pub hash: u64,
    /// The engine's part of the state, then the game's.
    pub snapshot: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    identity: Identity,
    tick_rate: u32,
    seats: Vec<SeatInfo>,
}

impl Keyframe {
    /// The hash, then the snapshot.
    pub fn to_bytes(&self) -> Vec<u8> {
        Self::join(self.hash, &self.snapshot)
    }

    /// The bytes of the keyframe with these parts.
    pub fn join(hash: u64, snapshot: &[u8]) -> Vec<u8> {
        [&hash.to_le_bytes()[..], snapshot].concat()
    }

    /// None if there isn't even a hash.
    pub fn from_bytes(mut bytes: Vec<u8>) -> Option<Self> {
        let hash = u64::from_le_bytes(*bytes.first_chunk()?);
        bytes.drain(..size_of::<u64>());
        Some(Self { hash, snapshot: bytes })
    }
}

impl SaveFile {
    /// The file's bytes.
    pub fn to_bytes(&self) -> Result<Vec<u8>, FileError> {
        let header = Header {
            identity: self.identity.clone(),
            tick_rate: self.tick_rate,
            seats: self.seats.clone(),
        };
        let mut writer = Writer::new();
        writer.section(
            Section::Header,
            &snapshot::to_vec(&header).expect("a header is plain data"),
        )?;
        writer.section(Section::Setup, &self.setup)?;
        writer.section(Section::Keyframe, &self.keyframe.to_bytes())?;
        writer.finish()
    }

    /// Reads a file's bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, FileError> {
        let mut reader = Reader::new(bytes)?;
        let header = reader.section(Section::Header)?;
        let Header { identity, tick_rate, seats } =
            snapshot::read(&header).map_err(|error| reader.damaged(error))?;
        if !(1..=MAX_SEATS.into()).contains(&seats.len()) {
            return Err(reader.damaged(format!("it has {} seats", seats.len())));
        }
        seats.iter().try_for_each(SeatInfo::check).map_err(|error| reader.damaged(error))?;
        let setup = reader.section(Section::Setup)?;
        let keyframe = Keyframe::from_bytes(reader.section(Section::Keyframe)?);
        let keyframe = keyframe.ok_or_else(|| reader.damaged("the snapshot is empty"))?;
        reader.finish()?;
        Ok(Self { identity, tick_rate, seats, setup, keyframe })
    }

    /// Writes a new file, and leaves none if that fails. An existing file is an error.
    pub fn write_new(&self, path: &Path) -> Result<(), FileError> {
        let bytes = self.to_bytes()?;
        let failed = |error| FileError::Io { path: path.into(), error };
        let mut file = File::create_new(path).map_err(failed)?;
        file.write_all(&bytes).and_then(|()| file.sync_all()).map_err(|error| {
            // The write's error says more than any from cleaning up.
            let _ = fs::remove_file(path);
            failed(error)
        })
    }

    /// Reads a file.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|error| FileError::Io { path: path.into(), error })? as u64 > MAX_FILE_BYTES
        {
            return Err(FileError::TooLarge { what: "file", limit: MAX_FILE_BYTES });
        }
        Self::from_bytes(&bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn save(setup_bytes: usize) -> SaveFile {
        SaveFile {
            identity: Identity { game: "duel".into(), version: 3, rules_revision: 1 },
            tick_rate: 20,
            seats: vec![SeatInfo { name: "Red".into(), ..SeatInfo::default() }],
            setup: (0..setup_bytes).map(|i| (i % 251) as u8).collect(),
            keyframe: Keyframe { hash: 7, snapshot: vec![1, 2, 3] },
        }
    }

    #[test]
    fn a_save_of_several_chunks_reads_back_and_is_compressed() {
        let save = save(2_500_000);
        let bytes = save.to_bytes().unwrap();
        assert!(bytes.len() < 50_000);
        assert_eq!(SaveFile::from_bytes(&bytes).unwrap(), save);
    }

    #[test]
    fn a_file_of_format_1_still_reads() {
        assert_eq!(
            SaveFile::from_bytes(include_bytes!("../golden/format-1.lockstride")).unwrap(),
            save(40)
        );
    }

    #[test]
    fn every_cut_and_every_flipped_bit_is_reported() {
        let bytes = save(40).to_bytes().unwrap();
        for at in 0..bytes.len() {
            let cut = SaveFile::from_bytes(&bytes[..at]).unwrap_err();
            assert!(
                matches!(cut, FileError::Incomplete { .. } | FileError::NotLockstride),
                "{cut}"
            );
            for bit in 0..8 {
                let mut damaged = bytes.clone();
                damaged[at] ^= 1 << bit;
                assert!(SaveFile::from_bytes(&damaged).is_err(), "byte {at}, bit {bit}");
            }
        }
    }

    #[test]
    fn a_newer_format_is_refused_by_name() {
        let mut bytes = save(0).to_bytes().unwrap();
        bytes[12] = 9;
        let error = SaveFile::from_bytes(&bytes).unwrap_err().to_string();
        assert_eq!(error, "the file has format 9, and this program reads formats up to 1");
    }

    #[test]
    fn an_existing_file_is_never_replaced() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("match.lockstride");
        save(1).write_new(&path).unwrap();
        assert!(save(2).write_new(&path).unwrap_err().to_string().contains("match.lockstride"));
        assert_eq!(SaveFile::read(&path).unwrap(), save(1));
    }
}
