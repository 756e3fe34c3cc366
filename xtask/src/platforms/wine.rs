//! Builds programs for Windows with MinGW, and starts them under Wine.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::Result;

use super::rust;
use crate::shell::{self, Run};

const TRIPLE: &str = "x86_64-pc-windows-gnu";
pub(super) const COMPILER: &str = "x86_64-w64-mingw32-gcc";
const PACKAGES: [&str; 4] = ["archers", "cross-check", "lockstride-cli", "lockstride-ffi"];

/// Rust's standard library needs this DLL, which Wine 8 lacks.
const BCRYPT_PRIMITIVES: &str = "
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID bytes, ULONG length);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T length) {
  return SystemFunction036(bytes, (ULONG)length);
}
";

pub(super) struct Wine {
    /// Has the programs and the DLLs.
    pub(super) folder: PathBuf,
    prefix: PathBuf,
}

impl Wine {
    pub(super) fn prepare() -> Result<Self> {
        if !shell::is_on_path("wine") || !shell::is_on_path(COMPILER) {
            shell::apt_install(&["wine", "wine64", "gcc-mingw-w64-x86-64-win32"])?;
        }
        // All at once, as each alone would have other features. Archers has no window here.
        let mut cargo = rust::cargo("build", TRIPLE)?;
        cargo.args(["--locked", "--no-default-features"]);
        cargo.args(PACKAGES.map(|name| format!("--package={name}"))).run()?;

        let folder = rust::target_dir().join(TRIPLE).join("quick");
        let source = folder.join("bcryptprimitives.c");
        fs::write(&source, BCRYPT_PRIMITIVES)?;
        let mut compile = Command::new(COMPILER);
        compile.args(["-Wall", "-Wextra", "-Werror", "-shared", "-o"]);
        compile.arg(source.with_extension("dll")).arg(source).arg("-ladvapi32").run()?;

        let wine = Self { folder, prefix: shell::cache_dir()?.join("wine") };
        // Wine's services would inherit the first program's output, and keep that open.
        let mut boot = wine.start(Path::new("wineboot"));
        boot.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        Ok(wine)
    }

    /// Its process is the Windows program's own, so killing that kills the program.
    pub(super) fn command(&self, program: &str) -> Command {
        self.start(&self.folder.join(program).with_extension("exe"))
    }

    fn start(&self, program: &Path) -> Command {
        let mut wine = Command::new("wine");
        wine.arg(program).env("WINEPREFIX", &self.prefix).env("WINEDEBUG", "-all");
        // Or it would offer to download .NET and a browser engine, and add to the user's menus.
        wine.env("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe=").env_remove("DISPLAY");
        wine
    }
}
