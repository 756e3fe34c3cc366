//! A real relay on loopback, with a native bot that waits in a room on it.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::child::Running;
use crate::programs;
use crate::shell::Run;

pub(crate) const TICK_RATE: u64 = 20;

/// What the relay and the bot are started with.
pub(crate) struct Terms<'a> {
    units: u32,
    ticks: u64,
    /// The game that the relay serves to browsers.
    web: Option<&'a Path>,
    pub(crate) pacing: &'static str,
    /// Whether the relay shows a certificate as it would a CA's, so that its URL has no key.
    pub(crate) is_certified: bool,
}

impl<'a> Terms<'a> {
    pub(super) fn new(units: u32, ticks: u64) -> Self {
        Self { units, ticks, web: None, pacing: "realtime", is_certified: false }
    }

    pub(crate) fn for_page(game: &'a Path, ticks: u64) -> Self {
        Self { web: Some(game), ..Self::new(1000, ticks) }
    }
}

pub(crate) struct Room {
    pub(crate) relay_url: String,
    pub(crate) invite: String,
    pub(crate) address: SocketAddr,
    pub(crate) bot: Running,
    _relay: Running,
    _folder: TempDir,
}

impl Room {
    pub(crate) fn open(&Terms { units, ticks, web, pacing, is_certified }: &Terms) -> Result<Self> {
        let (archers, folder) = (programs::debug("archers", "archers")?, TempDir::new()?);
        let mut relay = Command::new(programs::debug("lockstride-cli", "lockstride")?);
        relay.args(["relay", "--json", "--listen", "127.0.0.1:0", "--state"]).arg(folder.path());
        if let Some(game) = web {
            relay.arg("--web").arg(game);
        }
        let mut bot = Command::new(archers);
        if is_certified {
            let [certificate, key] =
                ["certificate.pem", "key.pem"].map(|name| folder.path().join(name));
            certify(&certificate, &key)?;
            relay
                .args(["--advertise", "127.0.0.1", "--cert"])
                .arg(&certificate)
                .arg("--key")
                .arg(key);
            bot.env("SSL_CERT_FILE", certificate);
        }
        let mut relay = Running::start("relay", &mut relay)?;
        let relay_url = relay.report()?["url"].as_str().context("no URL")?.to_owned();
        let invite = format!("{relay_url}/room/e2e");
        let address = invite.split('/').nth(2).unwrap_or_default().parse()?;

        bot.args(["bot", &invite, "--pacing", pacing, "--json", "--reports"]).arg(folder.path());
        bot.args(["--units", &units.to_string(), "--ticks", &ticks.to_string()]);
        let mut bot = Running::start("bot", &mut bot)?;
        bot.wait_for("waiting in the room")?;
        Ok(Self { relay_url, invite, address, bot, _relay: relay, _folder: folder })
    }

    /// One of the relay's metrics, by what follows their common prefix.
    pub(crate) fn metric(&self, series: &str) -> Result<u64> {
        let (mut tcp, mut page) = (TcpStream::connect(self.address)?, String::new());
        tcp.write_all(b"GET /metrics HTTP/1.1\r\n\r\n")?;
        tcp.read_to_string(&mut page)?;
        let start = format!("lockstride_relay_{series} ");
        let value = page.lines().find_map(|line| line.strip_prefix(&start));
        Ok(value.with_context(|| format!("the relay has no metric {series}"))?.parse()?)
    }
}

fn certify(certificate: &Path, key: &Path) -> Result<()> {
    let words = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=relay \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
    let mut openssl = Command::new("openssl");
    openssl
        .args(words.split_whitespace())
        .arg("-out")
        .arg(certificate)
        .arg("-keyout")
        .arg(key)
        .run()
}
