//! The flags for what a match writes: its replay and its desync reports.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use archers_rules::Battle;
use lockstride::SessionBuilder;

#[derive(Clone, clap::Args)]
pub(crate) struct Files {
    /// Record the match into this new file
    #[arg(long, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
    /// Leave the keyframes out of the recording, which makes it small and slow to seek in
    #[arg(long, requires = "record")]
    no_keyframes: bool,
    /// The folder for desync reports
    #[arg(long, value_name = "DIR")]
    reports: Option<PathBuf>,
}

impl Files {
    /// A folder that can't be made is found out before the match.
    pub(crate) fn make_report_folder(&self) -> Result<()> {
        let Some(folder) = &self.reports else { return Ok(()) };
        fs::create_dir_all(folder)
            .with_context(|| format!("can't make the folder {}", folder.display()))
    }

    pub(crate) fn reporting(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        match &self.reports {
            Some(folder) => builder.report_folder(Some(folder.clone())),
            None => builder,
        }
    }

    pub(crate) fn recording(&self, builder: SessionBuilder<Battle>) -> SessionBuilder<Battle> {
        match &self.record {
            Some(path) => builder.record(path).keyframes(!self.no_keyframes),
            None => builder,
        }
    }

    /// For a process that takes a crashed one's place: that one's recording stays, and this one's
    /// gets the first free name like `match.2.lockstride`.
    pub(crate) fn after_crash(&self) -> Self {
        let free = |path: &Path| {
            let extension = path.extension().unwrap_or_default();
            let numbered = (2..10_000)
                .map(|it| path.with_extension(it.to_string()).with_added_extension(extension));
            std::iter::once(path.to_owned())
                .chain(numbered)
                .find(|it| !it.exists())
                .unwrap_or(path.into())
        };
        Self { record: self.record.as_deref().map(free), ..self.clone() }
    }
}
