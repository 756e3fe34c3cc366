//! The platforms of a release, and the libraries that each has.

use std::env::consts::OS;

use anyhow::{Context, Result};
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Platform {
    Windows,
    Macos,
    Linux,
    Android,
    Ios,
}

/// A Mac's two processors share a file. The name is Apple's, and no target of Rust's.
pub(super) const UNIVERSAL: &str = "universal-apple-darwin";

impl Platform {
    pub(super) fn this_machines() -> Result<Self> {
        Self::from_str(OS, false).ok().with_context(|| format!("a release has no files for {OS}"))
    }

    pub(super) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// What each of its libraries is for.
    pub(super) fn slots(self) -> &'static [&'static str] {
        match self {
            Self::Windows => &["x86_64-pc-windows-msvc"],
            Self::Macos => &[UNIVERSAL],
            Self::Linux => &["x86_64-unknown-linux-gnu"],
            Self::Android => {
                &["aarch64-linux-android", "armv7-linux-androideabi", "x86_64-linux-android"]
            }
            Self::Ios => &["aarch64-apple-ios"],
        }
    }

    /// What the C library is built as. The first file is Unity's plugin too.
    pub(super) fn libraries(self) -> &'static [&'static str] {
        match self {
            Self::Windows => {
                &["lockstride_ffi.dll", "lockstride_ffi.dll.lib", "lockstride_ffi.lib"]
            }
            Self::Macos => &["liblockstride_ffi.dylib", "liblockstride_ffi.a"],
            Self::Linux | Self::Android => &["liblockstride_ffi.so", "liblockstride_ffi.a"],
            Self::Ios => &["liblockstride_ffi.a"],
        }
    }

    pub(super) fn tools(self) -> &'static [&'static str] {
        match self {
            Self::Windows => &["lockstride.exe", "archers.exe"],
            Self::Macos | Self::Linux => &["lockstride", "archers"],
            Self::Android | Self::Ios => &[],
        }
    }
}

/// Rust's targets for a slot.
pub(super) fn targets(slot: &'static str) -> Vec<&'static str> {
    if slot == UNIVERSAL { vec!["aarch64-apple-darwin", "x86_64-apple-darwin"] } else { vec![slot] }
}
