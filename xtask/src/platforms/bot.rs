//! Archers' bots, on whichever system a case starts them.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;
use tempfile::TempDir;

use crate::child::Running;
use crate::verdict::report;

/// The flags of one match, and the folder that all its bots keep their files in.
pub(super) struct Match {
    flags: String,
    pub(super) folder: TempDir,
}

impl Match {
    pub(super) fn new(players: usize, seconds: u64) -> Result<Self> {
        let flags = format!("--players {players} --units 10 --ticks {}", 20 * seconds);
        Ok(Self { flags, folder: TempDir::new()? })
    }

    /// Has this `archers` play in it. `place` is a URL or `--host ADDRESS`, with any other flags.
    pub(super) fn bot(&self, mut archers: Command, place: &str) -> Result<Running> {
        archers.current_dir(&self.folder).env("LOCKSTRIDE_JOURNALS", "journals");
        archers.args(["bot", "--json", "--reports", "reports"]);
        Running::start("bot", archers.args(self.flags.split(' ')).args(place.split(' ')))
    }
}

pub(super) fn invite_of(host: &mut Running) -> Result<String> {
    said_after(host, "hosting at ")
}

/// Waits for these words, and gives the rest of their line.
pub(super) fn said_after(host: &mut Running, words: &str) -> Result<String> {
    host.wait(words, |host| {
        let said = host.said();
        let line = said.split_once(words).and_then(|(_, rest)| rest.split_once('\n'));
        Ok(line.map(|(invite, _)| invite.trim().into()))
    })
}

pub(super) fn wait_for_play<'a>(bots: impl IntoIterator<Item = &'a mut Running>) -> Result<()> {
    bots.into_iter().try_for_each(|bot| bot.wait_for("playing seat"))
}

/// Waits for their ends, and says whether they ended one match together, with every command in order.
pub(super) fn finish<'a>(
    what: &str,
    bots: impl IntoIterator<Item = &'a mut Running>,
) -> Result<bool> {
    let (has_agreed, ends) = finish_after_kill(what, bots)?;
    let is_whole = |end: &Value| end["own_commands_run"] == end["commands_sent"];
    Ok(has_agreed & report("every command has run", ends.iter().all(is_whole)))
}

/// The same but for the count of commands, of which a bot's new process knows only its own. It gives their reports too.
pub(super) fn finish_after_kill<'a>(
    what: &str,
    bots: impl IntoIterator<Item = &'a mut Running>,
) -> Result<(bool, Vec<Value>)> {
    let (mut have_succeeded, mut ends) = (true, Vec::new());
    for bot in bots {
        have_succeeded &= bot.succeeds()?;
        ends.push(bot.report()?);
    }
    let is_right = |end: &Value| {
        end["hash"].is_string()
            && end["hash"] == ends[0]["hash"]
            && end["forked"] == false
            && end["commands_in_order"] == true
            && end["commands_sent"].as_u64() > Some(0)
    };
    let holds = have_succeeded && ends.iter().all(is_right);
    if !holds {
        eprintln!("{}", Value::from(ends.clone()));
    }
    Ok((report(&format!("{what}: one final hash, no fork, and each command once"), holds), ends))
}
