//! A release's C programs, linked to today's library.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use super::release::{replace, succeeds};
use crate::verdict::report;
use crate::{bindings, programs, shell};

pub(super) fn check(release: &Path) -> Result<bool> {
    let libraries = programs::debug_folder("lockstride-ffi")?;
    let manual = [bindings::c::manual_code(release, release)?];
    let sample = ["herd.c", "wire.c", "main.c"].map(|file| release.join("bindings/c").join(file));

    // The changelog's step: count desyncs with `repairs`.
    replace(&sample[2], "stats.loads > 0", "stats.repairs > 0")?;

    let mut has_passed = true;
    // With its own header, a program stands for one that isn't compiled again.
    for (header, checkout) in [("its own", release), ("today's", shell::root())] {
        let program = release.join("program");
        let compiles = |sources: &[PathBuf]| {
            let mut gcc = Command::new("gcc");
            gcc.args(["-std=c99", "-Wall", "-Wextra", "-Werror", "-o"]).arg(&program);
            gcc.arg("-I").arg(checkout.join("crates/lockstride-ffi/include")).args(sources);
            gcc.arg("-L").arg(&libraries).arg("-llockstride_ffi");
            succeeds(gcc.arg(format!("-Wl,-rpath,{}", libraries.display())))
        };
        let runs = |arguments: &[&str]| {
            let folder = tempfile::tempdir()?;
            succeeds(Command::new(&program).args(arguments).current_dir(folder.path()))
        };
        let plays = compiles(&sample)? && runs(&["wire", "match"])? && runs(&["network", "match"])?;
        has_passed &= report(&format!("the sample plays, with {header} header"), plays);
        let works = compiles(&manual)? && runs(&[])?;
        has_passed &= report(&format!("the manual's code runs, with {header} header"), works);
    }
    Ok(has_passed)
}
