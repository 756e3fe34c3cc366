//! Running other programs, with errors that name them.

use std::env;
use std::io;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, ensure};

/// The top of the checkout.
pub(crate) fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is a folder of the checkout")
}

/// The cargo that started this task, working at the top of the checkout.
pub(crate) fn cargo() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(root());
    cargo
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
