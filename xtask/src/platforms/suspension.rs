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

/// Twice as long as a relay keeps a silent connection.
const AWAY: Duration = Duration::from_secs(120);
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

    // They mostly wait, so they all run together. The first bot of each is the phone.
    let games = [Match::new(2, 145)?, Match::new(3, 145)?, Match::new(2, 20)?, Match::new(2, 5)?];
    let mut host = games[0].bot(desktop(), HOST)?;
    let mut guest = vec![games[0].bot(phone(), &invite_of(&mut host)?)?, host];
    let mut host_of_three = hosted(&games[1], phone(), [desktop(), desktop()])?;
    let mut host_of_two = hosted(&games[2], phone(), [desktop()])?;
    let mut lobby = hosted(&games[3], phone(), [])?;
    lobby[0].wait_for("waiting in the room")?;
    wait_for_play(guest.iter_mut().chain(&mut host_of_three).chain(&mut host_of_two))?;
    sleep(BEFORE);

    let phones = [&guest[0], &host_of_three[0], &host_of_two[0], &lobby[0]];
    phones.iter().try_for_each(|phone| phone.signal("STOP"))?;
    // Or it would play its fork to the end meanwhile.
    host_of_two[1].signal("STOP")?;
    sleep(AWAY);
    phones.iter().try_for_each(|phone| phone.signal("CONT"))?;
    host_of_two[1].signal("CONT")?;
    // A newcomer tries only once, and the host opens its sockets again within this.
    sleep(Duration::from_secs(3));
    let invite = invite_of(&mut lobby[0])?;
    lobby.push(games[3].bot(desktop(), &invite)?);

    let mut has_passed = true;
    for (what, bots) in [
        ("a guest", &mut guest),
        ("a host whose match moves meanwhile", &mut host_of_three),
        ("a host whose guest waits", &mut host_of_two),
        ("a host in its lobby", &mut lobby),
    ] {
        has_passed &= finish(what, bots.iter_mut())?.0 & has_not_spun(&bots[0]);
    }
    Ok(has_passed)
}

const HOST: &str = "--host 127.0.0.1:0";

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
    let mut bots = vec![game.bot(host, HOST)?];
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
