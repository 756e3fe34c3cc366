//! The program `homes`: a tiny game, and an iroh relay.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use super::namespace::Namespace;
use super::network::Internet;
use crate::child::Running;
use crate::shell::{self, Run};
use crate::verdict::report;

/// In the folder that every process works in.
const CERTIFICATE: &str = "relay.pem";

pub(super) struct Program {
    path: PathBuf,
    folder: TempDir,
}

/// Dropping it kills it.
pub(super) struct Player(Running);

impl Program {
    pub(super) fn build() -> Result<Self> {
        let target = shell::target_dir().join("iroh");
        shell::cargo()
            .args(["build", "--quiet", "--locked", "--package", "homes"])
            .args(["--manifest-path", "crates/lockstride-iroh/Cargo.toml", "--target-dir"])
            .arg(&target)
            .run()?;
        Ok(Self { path: target.join("debug/homes"), folder: TempDir::new()? })
    }

    /// Starts an iroh relay, and gives the flags with which players use it.
    pub(super) fn relay(&self, internet: &Internet) -> Result<(Running, String)> {
        let address = Internet::server_address();
        let mut command = internet.namespace.command(&self.path);
        command.current_dir(&self.folder).args(["relay", &address, CERTIFICATE]);
        let mut relay = Running::start("relay", &mut command)?;
        relay.wait_for("listening")?;
        Ok((relay, format!("--iroh https://{address} --trust {CERTIFICATE}")))
    }

    pub(super) fn play(&self, computer: &Namespace, flags: &str) -> Result<Player> {
        let mut command = computer.command(&self.path);
        command.current_dir(&self.folder).arg("play").args(flags.split_whitespace());
        Running::start("player", &mut command).map(Player)
    }
}

impl Player {
    /// Waits for its line `NAME: VALUE`.
    pub(super) fn tells(&mut self, name: &str) -> Result<String> {
        let start = format!("{name}: ");
        self.0.wait(name, |it| {
            let said = it.said();
            let mut lines = said.split_inclusive('\n');
            Ok(lines
                .find_map(|line| line.strip_prefix(&start)?.strip_suffix('\n'))
                .map(str::to_owned))
        })
    }

    pub(super) fn wait_for(&mut self, text: &str) -> Result<()> {
        self.0.wait_for(text)
    }

    /// Waits until it has exited, and gives its report.
    pub(super) fn end(mut self) -> Result<Value> {
        ensure!(self.0.succeeds()?, "a player failed");
        self.0.report()
    }
}

pub(super) fn agree(ends: &[Value]) -> bool {
    let holds = ends.iter().all(|end| {
        let has_sent = end["sent"].as_u64().is_some_and(|sent| sent > 0);
        has_sent
            && end["ran"] == end["sent"]
            && end["out_of_order"] == 0
            && end["hash"] == ends[0]["hash"]
    });
    if !holds {
        eprintln!("{}", Value::from(ends));
    }
    report("one final hash, and every command ran once", holds)
}
