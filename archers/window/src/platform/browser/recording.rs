//! A match's recording in the page's storage.

use std::io::{self, Write};

use archers_rules::Battle;
use js_sys::{Date, Math};
use lockstride::SessionBuilder;
use web_sys::File;

use super::reading::read_replay;
use super::script::{self, MAX_BYTES, beside, reason};
use crate::platform::files::{Listed, Opened, Pending, summary};

#[derive(Clone)]
pub(crate) struct Recording {
    /// In milliseconds since 1970. Its fraction is random, so it also names the recording among all tabs.
    started: f64,
}

/// Stores a piece at each flush.
struct Writer {
    started: f64,
    pieces: u32,
    bytes: usize,
    unflushed: Vec<u8>,
}

impl Recording {
    pub(super) fn new() -> Self {
        Self { started: Date::now() + Math::random() }
    }

    /// The newest first.
    pub(super) async fn list() -> Vec<Listed<Self>> {
        let mut listed = Vec::new();
        for started in
            js_sys::Array::from(&script::list().await).iter().filter_map(|it| it.as_f64())
        {
            let recording = Self { started };
            let replay = async { read_replay(&recording.file().await?).await }.await;
            listed.push(Listed {
                recording,
                name: String::new(),
                age_seconds: ((Date::now() - started) / 1000.0) as u64,
                summary: replay.map(|replay| summary(&replay)),
            });
        }
        listed
    }

    pub(crate) fn attach(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        builder.record_to(Writer {
            started: self.started,
            pieces: 0,
            bytes: 0,
            unflushed: Vec::new(),
        })
    }

    pub(crate) fn open(&self) -> Pending<Result<Opened, String>> {
        let recording = self.clone();
        beside(async move { read_replay(&recording.file().await?).await.map(Opened::Replay) })
    }

    pub(crate) fn download(&self) -> Pending<Result<Opened, String>> {
        let recording = self.clone();
        beside(async move {
            script::download(&recording.file().await?);
            Ok(Opened::Nothing)
        })
    }

    async fn file(&self) -> Result<File, String> {
        script::read(self.started).await.map_err(reason)
    }
}

impl Write for Writer {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if self.bytes + more.len() > MAX_BYTES {
            return Err(io::Error::other("a page keeps up to 128 MiB of a match"));
        }
        self.bytes += more.len();
        self.unflushed.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        if !self.unflushed.is_empty() {
            script::append(self.started, self.pieces, std::mem::take(&mut self.unflushed));
            self.pieces += 1;
        }
        Ok(())
    }
}
