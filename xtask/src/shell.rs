//! Finding, installing and running other programs, with errors that name them.

use std::env;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};
use etcetera::base_strategy::{BaseStrategy, Xdg};

/// The top of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}

/// Where cargo builds.
pub(crate) fn target_dir() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

/// The cargo that started this task, working at the top of the checkout.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
}

/// Where tasks keep the tools that they install, so that every checkout reuses them.
pub(crate) fn cache_dir() -> Result<PathBuf> {
    let folder = Xdg::new()?.cache_dir().join("lockstride");
    fs::create_dir_all(&folder).with_context(|| format!("cannot create {}", folder.display()))?;
    Ok(folder)
}

pub(crate) fn is_on_path(program: &str) -> bool {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|dir| dir.join(&file).is_file())
}

/// Installs Debian packages when running as root, as CI does. Otherwise the error names them.
pub(crate) fn apt_install(packages: &[&str]) -> Result<()> {
    let names = packages.join(" ");
    ensure!(
        is_on_path("apt-get") && Command::new("id").arg("-u").capture()?.stdout == b"0\n",
        "this needs the Debian packages {names}, or your system's equivalents: install them first"
    );
    // Tasks run side by side, and apt fails where it would have to wait.
    let lock = fs::File::create(cache_dir()?.join("apt.lock"))?;
    lock.lock()?;
    eprintln!("installing {names}");
    Command::new("apt-get").args(["update", "-qq"]).run()?;
    Command::new("apt-get")
        .args(["install", "-qq", "--yes", "--no-install-recommends"])
        .args(packages)
        .env("DEBIAN_FRONTEND", "noninteractive")
        .run()
}

/// Ways to run a command to its end. Its standard error is always shown.
pub(crate) trait Run {
    /// Runs it with all its output on standard error, which keeps standard output for results.
    /// Any exit status but 0 is an error.
    fn run(&mut self) -> Result<()>;

    /// Gives its standard output and exit status, whatever that is.
    fn capture(&mut self) -> Result<Output>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let status = self.stdout(io::stderr()).status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "`{}` failed ({status})", command_line(self));
        Ok(())
    }

    fn capture(&mut self) -> Result<Output> {
        self.stderr(Stdio::inherit()).output().with_context(|| cannot_start(self))
    }
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start `{}`", command.get_program().display())
}

fn command_line(command: &Command) -> String {
    let words = [command.get_program()].into_iter().chain(command.get_args());
    words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ")
}
