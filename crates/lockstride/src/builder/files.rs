//! What a session writes, and where: its recording and its desync reports.

use std::io::Write;
use std::path::{Path, PathBuf};

use lockstride_session::RecordTo;

use super::SessionBuilder;
use crate::Game;

/// What this session writes.
impl<G: Game> SessionBuilder<G> {
    /// Gives the engine a folder that the game may write to, in place of the user's. All that it stores
    /// by itself then goes into `lockstride` there: journals, with the keys in them, and desync reports.
    /// An Android app has to call this, as it has no user's folder. In a browser it does nothing.
    ///
    /// Give the same to every builder, so that [`resumable`](Self::resumable) finds the journals. Later
    /// calls of [`journal_folder`](Self::journal_folder) and [`report_folder`](Self::report_folder) count.
    pub fn folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.plan.local.store_in(folder.as_ref());
        self
    }

    /// Records the match into a new file as it goes, on a thread of its own. An existing file is an
    /// error. A crash loses at most the last two seconds.
    ///
    /// The file is whole once the session has [finished](crate::Status::Finished), left or been
    /// dropped. If the match never starts here, there is none.
    pub fn record(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.local.record = Some(RecordTo::File(path.into()));
        self
    }

    /// The same into anything else. In a browser it is written to within [`update`](crate::Session::update).
    pub fn record_to(mut self, writer: impl Write + Send + 'static) -> Self {
        self.plan.local.record = Some(RecordTo::writer(writer));
        self
    }

    /// Whether the recording holds the whole state every 600 ticks, to seek by; it does by default.
    pub fn keyframes(mut self, wanted: bool) -> Self {
        self.plan.local.has_keyframes = wanted;
        self
    }

    /// Whether the recording holds the chat and the messages that were for only some seats. By default
    /// it doesn't, as replays get shared.
    pub fn record_whispers(mut self, wanted: bool) -> Self {
        self.plan.local.records_whispers = wanted;
        self
    }

    /// Where a report goes when this session has diverged; with none, it only comes as a
    /// [notice](crate::Notice::DesyncReport). The game's newest 20 are kept there.
    ///
    /// The default is `LOCKSTRIDE_REPORTS`, or else `lockstride/reports` in the user's folder for
    /// such files: `~/.local/state`, `~/Library/Application Support` or `%LOCALAPPDATA%`.
    pub fn report_folder(mut self, folder: Option<PathBuf>) -> Self {
        self.plan.local.report_folder = folder;
        self
    }

    /// The game's own name for this build, such as a commit, for its replays and desync reports: up
    /// to 128 bytes.
    pub fn build_name(mut self, name: impl Into<String>) -> Self {
        self.plan.local.build = name.into();
        self
    }

    /// How much memory the snapshots since the last agreed one may take; 64 MiB by default. That one
    /// and the newest are always held. A report can compare only a tick that both sides still hold.
    pub fn snapshot_memory(mut self, bytes: usize) -> Self {
        self.plan.local.ring_bytes = bytes;
        self
    }
}
