//! The folder that a release's steps share: the names of its files, and how they are packed.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::platform::Platform;
use crate::shell::Run;

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The one folder in a Unity package's archive, by a name that Unity asks for.
pub(super) const PACKAGE_ROOT: &str = "package";

pub(super) struct Folder(PathBuf);

impl Folder {
    pub(super) fn new(path: PathBuf) -> Result<Self> {
        fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
        Ok(Self(path))
    }

    /// The tools, the C libraries and the header.
    pub(super) fn archive(&self, platform: Platform) -> PathBuf {
        self.0.join(format!("{}.tar.gz", archive_root(platform)))
    }

    pub(super) fn package(&self) -> PathBuf {
        self.0.join(format!("com.lockstride.engine-{VERSION}.tgz"))
    }
}

/// The one folder in a platform's archive.
pub(super) fn archive_root(platform: Platform) -> String {
    format!("lockstride-{VERSION}-{}", platform.name())
}

/// Packs a folder under its own name, and prints the archive's path.
pub(super) fn pack(folder: &Path, archive: &Path) -> Result<()> {
    let (parent, name) = folder.parent().zip(folder.file_name()).context("it is no folder")?;
    let mut tar = Command::new("tar");
    // Without this, a Mac's tar adds a hidden twin of each file.
    tar.env("COPYFILE_DISABLE", "1").args(["--format=ustar", "-czf"]).arg(archive);
    tar.arg("-C").arg(parent).arg(name).run()?;
    println!("{}", archive.display());
    Ok(())
}

pub(super) fn unpack(archive: &Path, into: &Path) -> Result<()> {
    anyhow::ensure!(
        archive.is_file(),
        "{} is missing: run the earlier steps of `cargo xtask release`",
        archive.display()
    );
    Command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(into).run()
}

/// Makes the folders on the way.
pub(super) fn copy(from: &Path, to: &Path) -> Result<()> {
    to.parent().map(fs::create_dir_all).transpose()?;
    fs::copy(from, to).with_context(|| format!("cannot copy {}", from.display())).map(drop)
}
