//! A program that a task has started, and that ends with it.

#![allow(clippy::disallowed_methods, reason = "real processes run in real time")]

use std::fs;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::shell::Run;

/// No step of a case takes nearly this long.
const PATIENCE: Duration = Duration::from_secs(75);
const POLL: Duration = Duration::from_millis(20);

/// Dropping it kills it, by SIGKILL.
pub(crate) struct Running {
    name: &'static str,
    child: Child,
    output: NamedTempFile,
    errors: NamedTempFile,
}

impl Running {
    pub(crate) fn start(name: &'static str, command: &mut Command) -> Result<Self> {
        let (output, errors) = (NamedTempFile::new()?, NamedTempFile::new()?);
        command.stdin(Stdio::null()).stdout(output.reopen()?).stderr(errors.reopen()?);
        let child = command.spawn().with_context(|| format!("cannot start the {name}"))?;
        Ok(Self { name, child, output, errors })
    }

    /// Waits for the line of JSON that it prints.
    pub(crate) fn report(&mut self) -> Result<Value> {
        self.wait("its JSON", |it| Ok(serde_json::from_slice(&fs::read(&it.output)?).ok()))
    }

    /// Waits until its standard error holds `text`.
    pub(crate) fn wait_for(&mut self, text: &str) -> Result<()> {
        self.wait(text, |it| Ok(it.said().contains(text).then_some(())))
    }

    /// Waits for the line of JSON with this number, from 0, of a program that prints several.
    pub(crate) fn line(&mut self, number: usize) -> Result<Value> {
        self.wait("its JSON", |it| {
            let printed = fs::read_to_string(&it.output)?;
            Ok(printed.lines().nth(number).and_then(|line| line.parse().ok()))
        })
    }

    pub(crate) fn end(&mut self) -> Result<ExitStatus> {
        self.wait("its end", |it| Ok(it.child.try_wait()?))
    }

    /// Waits for its end, and says whether it succeeded. If not, it passes on what it said.
    pub(crate) fn succeeds(&mut self) -> Result<bool> {
        let status = self.end()?;
        if !status.success() {
            eprintln!("a {} ended with {status}:\n{}", self.name, self.said());
        }
        Ok(status.success())
    }

    /// Sends it a signal, such as `STOP`.
    pub(crate) fn signal(&self, name: &str) -> Result<()> {
        // The shell's own `kill`, as a system may have no other.
        Command::new("sh").arg("-c").arg(format!("kill -s {name} {}", self.child.id())).run()
    }

    /// Waits until `look` finds something, for as long as it runs.
    pub(crate) fn wait<T>(
        &mut self,
        what: &str,
        look: impl Fn(&mut Self) -> Result<Option<T>>,
    ) -> Result<T> {
        let start = Instant::now();
        loop {
            let has_ended = self.child.try_wait()?.is_some();
            if let Some(found) = look(self)? {
                return Ok(found);
            }
            if has_ended || start.elapsed() > PATIENCE {
                let how = if has_ended { "ended" } else { "took too long" };
                bail!("the {} {how} without {what}; it said:\n{}", self.name, self.said());
            }
            sleep(POLL);
        }
    }

    /// Its standard error so far.
    pub(crate) fn said(&self) -> String {
        fs::read_to_string(&self.errors).unwrap_or_default()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
