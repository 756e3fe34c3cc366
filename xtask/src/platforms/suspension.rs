//! Real bots that are stopped for minutes, and wake up without their sockets, as on a phone.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;

use super::bot::{Match, finish, invite_of, wait_for_play};
use crate::child::Running;
use crate::programs;
use crate::shell::{self, Run};
use crate::verdict::report;

/// Longer than a relay keeps a silent connection.
const AWAY: Duration = Duration::from_secs(70);
/// In which the guests become successors.
const BEFORE: Duration = Duration::from_secs(4);
/// A thread that spins makes so many reads in a millisecond.
const MAX_READS: u64 = 200;

pub(super) fn check() -> Result<bool> {
    let (archers, scratch) = (programs::debug("archers", "archers")?, TempDir::new()?);
    let library = scratch.path().join("lose_sockets.so");
    let mut compile = Command::new("cc");
    compile
        .args(["-Wall", "-Wextra", "-Werror", "-fanalyzer", "-shared", "-fPIC", "-o"])
        .arg(&library);
    compile.arg(shell::root().join("xtask/src/platforms/lose_sockets.c")).run()?;
    let (desktop, phone) = (|| Command::new(&archers), || on_phone(&archers, &library));

    // These two stay suspended while the next two play. The first bot of each is the phone.
    let games = [Match::new(2, 5)?, Match::new(2, 15)?, Match::new(2, 95)?, Match::new(3, 95)?];
    let mut lobby = hosted(&games[0], phone(), [])?;
    lobby[0].wait_for("waiting in the room")?;
    lobby[0].signal("STOP")?;
    let mut pair = hosted(&games[1], phone(), [desktop()])?;
    suspend(&mut pair)?;
    // Or it would play its fork to the end meanwhile.
    pair[1].signal("STOP")?;

    let mut guest_first = hosted(&games[2], desktop(), [phone()])?;
    guest_first.reverse();
    suspend(&mut guest_first)?;
    sleep(AWAY);
    let mut has_passed = wake_and_finish("a guest", &mut guest_first)?;

    let mut three = hosted(&games[3], phone(), [desktop(), desktop()])?;
    suspend(&mut three)?;
    sleep(AWAY);
    has_passed &= wake_and_finish("a host whose match has moved", &mut three)?;

    pair[1].signal("CONT")?;
    has_passed &= wake_and_finish("a host whose guest has waited", &mut pair)?;

    lobby[0].signal("CONT")?;
    // A newcomer tries only once, and the host has opened its sockets again long before this.
    sleep(Duration::from_secs(3));
    let invite = invite_of(&mut lobby[0])?;
    lobby.push(games[0].bot(desktop(), &invite)?);
    Ok(has_passed & finish("a host in its lobby", &mut lobby)? & has_not_spun(&lobby[0]))
}

fn suspend(bots: &mut [Running]) -> Result<()> {
    wait_for_play(bots.iter_mut())?;
    sleep(BEFORE);
    bots[0].signal("STOP")
}

fn wake_and_finish(what: &str, bots: &mut [Running]) -> Result<bool> {
    bots[0].signal("CONT")?;
    Ok(finish(what, bots.iter_mut())? & has_not_spun(&bots[0]))
}

fn on_phone(archers: &Path, library: &Path) -> Command {
    let mut command = Command::new(archers);
    command.env("LD_PRELOAD", library);
    command
}

fn hosted<const N: usize>(
    game: &Match,
    host: Command,
    guests: [Command; N],
) -> Result<Vec<Running>> {
    let mut bots = vec![game.bot(host, "--host 127.0.0.1:0")?];
    let invite = invite_of(&mut bots[0])?;
    for guest in guests {
        bots.push(game.bot(guest, &invite)?);
    }
    Ok(bots)
}

fn has_not_spun(phone: &Running) -> bool {
    let said = phone.said();
    let counts = said.split_once("lost sockets and their reads:").unwrap_or_default().1;
    let mut counts = counts.split_whitespace().map(|count| count.parse::<u64>().unwrap_or(0));
    let (lost, reads) = (counts.next().unwrap_or(0), counts.next().unwrap_or(0));
    let check = format!("it lost {lost} sockets, and read them {reads} times, of {MAX_READS}");
    report(&check, lost >= 2 && (1..=MAX_READS).contains(&reads))
}
