//! What one machine chooses for its part in a match.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use lockstride_proto::{Identity, InvalidValue, check_text, ensure};
use lockstride_replay::Machine;
use lockstride_state::Layout;
use sync_wrapper::SyncWrapper;

use crate::journal::{DiskJournals, JournalOptions, default_journals};
use crate::{SessionError, Stopwatch, SystemStopwatch, default_report_folder};

const MAX_BUILD_BYTES: usize = 128;

/// The most ticks that a peer predicts, and the longest input delay.
pub const MAX_PREDICTION_DEPTH: u8 = 64;

/// Whether and how far a peer runs ahead of the confirmed state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PredictionOptions {
    /// Until this is first set, no request names a predicted state.
    pub is_on: bool,
    /// Its own commands show so many ticks later, and it runs ahead by so many fewer.
    pub input_delay: u8,
    /// The most ticks to run ahead by; those of half a second if none.
    pub max_depth: Option<u8>,
}

impl PredictionOptions {
    pub(crate) fn check(self) -> Result<(), InvalidValue> {
        let values = [
            ("input delay", self.input_delay),
            ("prediction's depth", self.max_depth.unwrap_or(0)),
        ];
        values.into_iter().try_for_each(|(name, ticks)| {
            ensure(ticks <= MAX_PREDICTION_DEPTH, || {
                format!("the {name} is {ticks} ticks, and the limit is {MAX_PREDICTION_DEPTH}")
            })
        })
    }
}

/// What one machine chooses for its part in a match. None of it changes a result, but for `neutral`.
pub struct MatchOptions {
    /// The game that it plays.
    pub identity: Identity,
    /// The layout of the game's types, for its files.
    pub layout: Option<Layout>,
    /// Times its ticks.
    pub stopwatch: Box<dyn Stopwatch>,
    /// How much memory its recent states may take, beyond the two that it always holds.
    pub ring_bytes: usize,
    /// The game's own name for its build.
    pub build: String,
    /// Where it records to.
    pub record: Option<RecordTo>,
    /// Whether the recording has keyframes to seek by.
    pub has_keyframes: bool,
    /// Whether it has the chat and the messages that were for only some seats.
    pub records_whispers: bool,
    /// Where its desync reports go.
    pub report_folder: Option<PathBuf>,
    /// Its journal, in a match over a relay.
    pub journal: JournalOptions,
    /// How it predicts, in a match over a relay.
    pub prediction: PredictionOptions,
    /// The command that runs for a seat when its player goes. It is one of the game's rules.
    pub neutral: Option<Vec<u8>>,
}

/// Where a recording goes.
pub enum RecordTo {
    /// A new file.
    File(PathBuf),
    /// Anything else.
    Writer(SyncWrapper<Box<dyn Write + Send>>),
}

impl RecordTo {
    /// Into this writer.
    pub fn writer(writer: impl Write + Send + 'static) -> Self {
        Self::Writer(SyncWrapper::new(Box::new(writer)))
    }
}

impl MatchOptions {
    /// The defaults.
    pub fn new(identity: Identity) -> Self {
        Self {
            identity,
            layout: None,
            stopwatch: Box::new(SystemStopwatch::default()),
            ring_bytes: 64 * 1024 * 1024,
            build: String::new(),
            record: None,
            has_keyframes: true,
            records_whispers: false,
            report_folder: default_report_folder(),
            journal: JournalOptions { store: default_journals(), ..JournalOptions::default() },
            prediction: PredictionOptions::default(),
            neutral: None,
        }
    }

    /// Keeps all that it stores under this folder, laid out as in the user's. A browser has no folders.
    pub fn store_in(&mut self, folder: &Path) {
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            return;
        }
        let own = folder.join("lockstride");
        self.report_folder = Some(own.join("reports"));
        self.journal.store = Some(Arc::new(DiskJournals(own.join("journals"))));
    }

    pub(crate) fn machine(&self) -> Result<Machine, SessionError> {
        check_text("the build's name", &self.build, MAX_BUILD_BYTES)?;
        let engine =
            concat!("lockstride ", env!("CARGO_PKG_VERSION"), ", ", env!("LOCKSTRIDE_COMPILER"));
        let build =
            if self.build.is_empty() { engine.into() } else { format!("{}, {engine}", self.build) };
        Ok(Machine { platform: env!("LOCKSTRIDE_TARGET").into(), build })
    }
}
