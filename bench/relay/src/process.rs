//! A server's process: this program again, which hears and answers lines of JSON.

use std::io::{BufRead, BufReader, Write};
use std::net::SocketAddr;
use std::process::{Child, ChildStdout, Command, Stdio};

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

const ROLE_VARIABLE: &str = "BENCH_RELAY_SERVES";

/// A running server, which ends with this. Its first line is its address.
pub(crate) struct Process {
    child: Child,
    output: BufReader<ChildStdout>,
    address: SocketAddr,
}

/// What this process is to be, if it is a server.
pub(crate) fn role() -> Option<String> {
    std::env::var(ROLE_VARIABLE).ok()
}

/// In a server: the next line from the benchmark, if there is one.
pub(crate) fn hear<T: DeserializeOwned>() -> Result<Option<T>> {
    read(std::io::stdin().lock())
}

/// In a server: a line to the benchmark.
pub(crate) fn say(message: &impl Serialize) -> Result<()> {
    println!("{}", serde_json::to_string(message)?);
    Ok(())
}

impl Process {
    pub(crate) fn start(role: &str) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.env(ROLE_VARIABLE, role).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn()?;
        let mut output = BufReader::new(child.stdout.take().context("no output")?);
        let address = read(&mut output)?.context("the server did not start")?;
        Ok(Self { child, output, address })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    pub(crate) fn tell(&mut self, message: &impl Serialize) -> Result<()> {
        let mut input = self.child.stdin.as_ref().context("no input")?;
        Ok(writeln!(input, "{}", serde_json::to_string(message)?)?)
    }

    pub(crate) fn answer<T: DeserializeOwned>(&mut self) -> Result<T> {
        read(&mut self.output)?.context("the server has ended")
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read<T: DeserializeOwned>(input: impl BufRead) -> Result<Option<T>> {
    input.lines().next().map(|line| Ok(serde_json::from_str(&line?)?)).transpose()
}
