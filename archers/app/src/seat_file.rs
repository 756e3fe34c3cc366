//! The file that keeps a bot's seat token across a crash.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lockstride::SeatToken;
use tempfile::NamedTempFile;

/// No token is nearly this long.
const MAX_BYTES: u64 = 4096;

pub(crate) struct SeatFile {
    path: PathBuf,
    token: Option<SeatToken>,
}

impl SeatFile {
    /// A missing or empty file holds no token. One that holds anything else is refused and kept.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            read => drop(read.with_context(|| format!("can't read {}", path.display()))?),
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let token = (!text.trim().is_empty()).then(|| text.parse::<SeatToken>()).transpose();
        let token = token.with_context(|| format!("{} is no seat file", path.display()))?;
        let file = Self { path: path.into(), token };
        // A folder that can't be written to is found out before a seat is taken.
        file.draft().with_context(|| file.cannot_write())?;
        Ok(file)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn token(&self) -> Option<SeatToken> {
        self.token
    }

    /// Replaces the file in one step, if the token has changed. Only its owner can read it.
    pub(crate) fn store(&mut self, token: Option<SeatToken>) -> Result<()> {
        if std::mem::replace(&mut self.token, token) == token {
            return Ok(());
        }
        let write = || {
            let mut draft = self.draft()?;
            token.map_or(Ok(()), |token| writeln!(draft, "{token}"))?;
            draft.persist(&self.path).map(drop).map_err(|failure| failure.error)
        };
        write().with_context(|| self.cannot_write())
    }

    fn draft(&self) -> io::Result<NamedTempFile> {
        NamedTempFile::new_in(self.path.parent().unwrap_or(Path::new("")))
    }

    fn cannot_write(&self) -> String {
        format!("can't write {}", self.path.display())
    }
}
