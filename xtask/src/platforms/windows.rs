//! The cases that run Windows programs.

use std::path::Path;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::bot::{Match, finish, finish_after_kill, invite_of, wait_for_play};
use super::wine::{COMPILER, Wine};
use crate::child::Running;
use crate::shell::{self, Run};
use crate::verdict::report;
use crate::{bindings, cross, programs};

const BEFORE_KILL: Duration = Duration::from_secs(3);

pub(super) fn hashes() -> Result<bool> {
    let wine = Wine::prepare()?;
    cross::agrees_with_pins("Windows under Wine", || wine.command("cross-check"))
}

pub(super) fn relay() -> Result<bool> {
    let (wine, archers) = (Wine::prepare()?, programs::debug("archers", "archers")?);
    let game = Match::new(2, 8)?;
    let mut relay = wine.command("lockstride");
    relay.args(["relay", "--json", "--listen", "127.0.0.1:0", "--state", "relay"]);
    let mut relay = Running::start("relay", relay.current_dir(&game.folder))?;
    let url = relay.report()?["url"].as_str().context("the relay printed no URL")?.to_owned();

    let place = format!("{url} --room arena");
    let mut bots =
        [game.bot(Command::new(archers), &place)?, game.bot(wine.command("archers"), &place)?];
    wait_for_play(&mut bots)?;
    let metrics = metrics_of(&url)?;
    let has_agreed = finish("a Linux and a Windows bot on a Windows relay", &mut bots)?;
    let is_by_udp = |line: &str| line.contains("\"webtransport\"") && line.ends_with(" 2");
    Ok(has_agreed & report("both play by UDP", metrics.to_lowercase().lines().any(is_by_udp)))
}

fn metrics_of(url: &str) -> Result<String> {
    use std::io::{Read, Write};

    let address = url.split('/').nth(2).context("the URL has no address")?;
    let (mut tcp, mut page) = (std::net::TcpStream::connect(address)?, String::new());
    tcp.set_read_timeout(Some(Duration::from_secs(10)))?;
    tcp.write_all(b"GET /metrics HTTP/1.1\r\nHost: relay\r\n\r\n")?;
    tcp.read_to_string(&mut page)?;
    Ok(page)
}

pub(super) fn hosted_matches() -> Result<bool> {
    let (wine, archers) = (Wine::prepare()?, programs::debug("archers", "archers")?);
    let (windows, linux) = (|| wine.command("archers"), || Command::new(&archers));
    Ok(kill_and_rejoin("a Windows host, and a Linux guest", windows(), linux)?
        & kill_and_rejoin("a Linux host, and a Windows guest", linux(), windows)?)
}

fn kill_and_rejoin(what: &str, host: Command, guest: impl Fn() -> Command) -> Result<bool> {
    let game = Match::new(2, 15)?;
    let mut host = game.bot(host, "--host 127.0.0.1:0")?;
    let place = format!("{} --seat seat --record guest", invite_of(&mut host)?);
    let mut doomed = game.bot(guest(), &place)?;
    wait_for_play([&mut host, &mut doomed])?;
    sleep(BEFORE_KILL);
    drop(doomed);
    let mut returned = game.bot(guest(), &place)?;
    let (has_agreed, ends) =
        finish_after_kill(&format!("{what} that is killed"), [&mut host, &mut returned])?;
    let is_by_journal = ends[1]["loads"] == 0 && !returned.said().contains("from tick 0\n");
    Ok(has_agreed & report("the guest came back by its journal", is_by_journal))
}

pub(super) fn c_library() -> Result<bool> {
    let wine = Wine::prepare()?;
    let mut compile = Command::new(COMPILER);
    compile.current_dir(shell::root()).args(["-std=c99", "-I", bindings::c::INCLUDE]);
    compile.args(bindings::c::STRICT).args(bindings::c::SAMPLE);
    compile.arg(wine.folder.join("lockstride_ffi.dll")).arg("-o").arg(wine.folder.join("herd.exe"));
    // The sample's clock is POSIX's, which MinGW has in this library.
    compile.args(["-Wl,-Bstatic", "-lwinpthread"]);
    if !report("the C sample compiles for Windows", compile.capture()?.status.success()) {
        return Ok(false);
    }

    let folder = TempDir::new()?;
    let mut has_passed = true;
    for mode in ["wire", "network"] {
        // A name beyond ASCII, as many a user's folder has.
        let journals = Path::new("Zoë").join(mode);
        let mut herd = wine.command("herd");
        herd.current_dir(&folder).env("LOCKSTRIDE_JOURNALS", journals).args([mode, mode]);
        let played = herd.capture()?;
        eprint!("{}", String::from_utf8_lossy(&played.stdout));
        has_passed &= report(&format!("it plays on the DLL, by {mode}"), played.status.success());
    }
    Ok(has_passed)
}
