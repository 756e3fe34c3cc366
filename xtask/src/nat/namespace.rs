//! A network namespace that ends with the task, however that ends.

use std::ffi::OsStr;
use std::io::Read;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};

use crate::shell::Run;

/// It has no name. A process holds it, and ends when this task's end of its input closes.
pub(crate) struct Namespace {
    holder: Child,
}

impl Namespace {
    pub(crate) fn new() -> Result<Self> {
        let mut unshare = Command::new("unshare");
        unshare.args(["--net", "sh", "-c", "echo; exec cat"]);
        let holder = unshare.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut namespace = Self { holder: holder.context("cannot start `unshare`")? };
        // Until it has spoken, it may still be in this machine's own namespace.
        let output = namespace.holder.stdout.as_mut().context("no pipe from `unshare`")?;
        output.read_exact(&mut [0]).context("cannot make a network namespace: this needs root")?;
        namespace.script("ip link set lo up")?;
        Ok(namespace)
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut nsenter = Command::new("nsenter");
        nsenter.arg(format!("--net=/proc/{}/ns/net", self.holder.id())).arg("--").arg(program);
        nsenter
    }

    pub(crate) fn script(&self, script: &str) -> Result<()> {
        self.command("sh").args(["-ec", script]).run()
    }

    /// Runs `nft`, and gives what it prints.
    pub(crate) fn nft(&self, commands: &str) -> Result<String> {
        let output = self.command("nft").arg(commands).capture()?;
        ensure!(output.status.success(), "nft refused: {commands}");
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Lays a cable from an interface here to one in `other`.
    pub(crate) fn wire(&self, here: &str, other: &Self, there: &str) -> Result<()> {
        let id = other.holder.id();
        self.script(&format!("ip link add {here} up type veth peer name {there} netns {id}"))?;
        other.script(&format!("ip link set {there} up"))
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        let _ = self.holder.kill();
        let _ = self.holder.wait();
    }
}
