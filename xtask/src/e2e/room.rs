//! A real relay on loopback, with a native bot that waits in a room on it.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::child::Running;
use crate::programs;

pub(super) const TICK_RATE: u64 = 20;

pub(super) struct Room {
    pub(super) invite: String,
    pub(super) address: SocketAddr,
    pub(super) bot: Running,
    _relay: Running,
    _folder: TempDir,
}

impl Room {
    /// The relay serves `web` to browsers, if that is given.
    pub(super) fn open(units: u32, ticks: u64, web: Option<&Path>) -> Result<Self> {
        let (archers, folder) = (programs::debug("archers", "archers")?, TempDir::new()?);
        let mut relay = Command::new(programs::debug("lockstride-cli", "lockstride")?);
        relay.args(["relay", "--json", "--listen", "127.0.0.1:0", "--state"]).arg(folder.path());
        if let Some(game) = web {
            relay.arg("--web").arg(game);
        }
        let mut relay = Running::start("relay", &mut relay)?;
        let invite = format!("{}/room/e2e", relay.report()?["url"].as_str().context("no URL")?);
        let address = invite.split('/').nth(2).unwrap_or_default().parse()?;

        let mut bot = Command::new(archers);
        bot.args(["bot", &invite, "--json", "--reports"]).arg(folder.path());
        bot.args(["--units", &units.to_string(), "--ticks", &ticks.to_string()]);
        let mut bot = Running::start("bot", &mut bot)?;
        bot.wait_for("waiting in the room")?;
        Ok(Self { invite, address, bot, _relay: relay, _folder: folder })
    }

    /// One of the relay's metrics, by what follows their common prefix.
    pub(super) fn metric(&self, series: &str) -> Result<u64> {
        let (mut tcp, mut page) = (TcpStream::connect(self.address)?, String::new());
        tcp.write_all(b"GET /metrics HTTP/1.1\r\n\r\n")?;
        tcp.read_to_string(&mut page)?;
        let start = format!("lockstride_relay_{series} ");
        let value = page.lines().find_map(|line| line.strip_prefix(&start));
        Ok(value.with_context(|| format!("the relay has no metric {series}"))?.parse()?)
    }
}
