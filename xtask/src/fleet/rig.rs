//! The programs that the cases start, and the folder that they work in.

use std::ffi::OsStr;
use std::net::{TcpListener, UdpSocket};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::child::Running;
use crate::shell::{self, Run};

pub(super) struct Rig {
    pub(super) folder: TempDir,
    programs: PathBuf,
}

impl Rig {
    pub(super) fn new() -> Result<Self> {
        let build =
            "build --quiet --no-default-features --package archers --package lockstride-cli";
        shell::cargo().args(build.split(' ')).run()?;
        Ok(Self { folder: TempDir::new()?, programs: shell::target_dir().join("debug") })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn program(&self, name: &str) -> PathBuf {
        self.programs.join(name)
    }

    pub(super) fn lockstride(&self, words: &str) -> Command {
        command(self.folder.path(), self.program("lockstride"), words)
    }

    pub(super) fn archers(&self, words: &str) -> Command {
        command(self.folder.path(), self.program("archers"), words)
    }

    /// Starts a relay with these flags, and gives its URL.
    pub(super) fn relay(&self, port: u16, flags: &str) -> Result<(Running, String)> {
        let words = format!("relay --json --state keys --listen 127.0.0.1:{port} {flags}");
        let mut relay = Running::start("relay", &mut self.lockstride(&words))?;
        let url = text(&relay.report()?["url"])?.to_owned();
        Ok((relay, url))
    }
}

/// The flags of a match for two that lasts this many ticks.
pub(super) fn match_flags(ticks: u32) -> String {
    format!("--players 2 --units 100 --ticks {ticks}")
}

/// Waits for the bots' end, and gives their hash if they agree on one.
pub(super) fn agreed_hash(bots: &mut [Running]) -> Result<Option<Value>> {
    let mut hashes = Vec::new();
    for bot in bots {
        if !bot.succeeds()? {
            return Ok(None);
        }
        hashes.push(bot.report()?["hash"].take());
    }
    hashes.dedup();
    Ok(hashes.pop().filter(|hash| hashes.is_empty() && hash.is_string()))
}

/// It reaches loopback directly, whatever proxy the environment names.
pub(super) fn command(folder: &Path, program: impl AsRef<OsStr>, words: &str) -> Command {
    let mut command = Command::new(program);
    command.current_dir(folder).args(words.split_whitespace());
    command.env("NO_PROXY", "*").env("no_proxy", "*");
    command
}

/// A program of the system's, installed if it is missing.
pub(super) fn system(folder: &Path, program: &str, words: &str) -> Result<Command> {
    if !shell::is_on_path(program) {
        shell::apt_install(&[program])?;
    }
    Ok(command(folder, program, words))
}

/// What it prints. Its standard error is shown only if it fails.
pub(super) fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{program}`"))?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "`{program}` failed ({}): {said}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}

pub(super) fn text(value: &Value) -> Result<&str> {
    value.as_str().with_context(|| format!("{value} is no text"))
}

pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Different ports, free for TCP and UDP, for programs that have to be told theirs.
pub(super) fn free_ports<const N: usize>() -> Result<[u16; N]> {
    let (mut held, mut ports) = (Vec::new(), Vec::new());
    while ports.len() < N {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let address = listener.local_addr()?;
        held.push(listener);
        if UdpSocket::bind(address).is_ok() {
            ports.push(address.port());
        }
    }
    Ok(std::array::from_fn(|i| ports[i]))
}
