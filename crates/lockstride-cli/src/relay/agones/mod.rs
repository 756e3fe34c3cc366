//! `--agones`: the relay as a game server of an Agones fleet.
//!
//! The sidecar may start late, fail or restart. None of that ever stops the relay or a match.

#![allow(clippy::disallowed_methods, reason = "the sidecar runs on real time")]

mod bookings;
mod life;
mod sidecar;
#[cfg(test)]
mod tests;

use std::net::Ipv6Addr;
use std::sync::atomic::Ordering;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::builder::BoolishValueParser;
use lockstride_net::RelayServer;
use tracing::{info, warn};

use self::life::{Life, Load, Next, SETTLE_TIME};
use self::sidecar::{Rest, Sidecar, State};
use super::stop::Stop;
use crate::units;

const ROUND_TIME: Duration = Duration::from_secs(1);
/// Between tries, while the relay is starting or ending.
const RETRY_TIME: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
#[group(id = "fleet")]
pub(super) struct Flags {
    /// Run as a game server of an Agones fleet: take the public address from its sidecar, and tell
    /// that of readiness, health, rooms and the end.
    #[arg(long, env = "LOCKSTRIDE_AGONES", value_parser = BoolishValueParser::new())]
    agones: bool,
    /// How long a room that Agones has allocated is kept free for its first player.
    #[arg(long, env = "LOCKSTRIDE_AGONES_WAIT", value_name = "TIME", default_value = "60s")]
    #[arg(value_parser = units::time)]
    agones_wait: Duration,
}

pub(super) struct Agones {
    sidecar: Rest,
    wait: Duration,
}

/// Logs when calls begin to fail and when they work again, and not each one between.
#[derive(Default)]
struct Outage {
    is_on: bool,
}

impl Flags {
    pub(super) fn open(&self) -> Result<Option<Agones>> {
        let sidecar = self.agones.then(Rest::from_environment).transpose()?;
        Ok(sidecar.map(|sidecar| Agones { sidecar, wait: self.agones_wait }))
    }
}

impl Agones {
    /// Waits for the `HOST:PORT` that players reach, or for a signal. What `advertised` has wins.
    pub(super) fn public_address(&self, advertised: Option<&str>, stop: &Stop) -> Option<String> {
        let mut outage = Outage::default();
        while !stop.is_signalled() {
            let address = self.sidecar.health().and_then(|()| {
                let server = self.sidecar.game_server()?;
                ensure!(!server.address.is_empty(), "the GameServer has no address yet");
                Ok(authority(advertised, &server.address, server.port))
            });
            if let Some(address) = outage.note(address) {
                return Some(address);
            }
            sleep(RETRY_TIME);
        }
        None
    }

    /// Keeps Agones up to date until the relay has served. It belongs on a thread of its own.
    pub(super) fn attend(&self, server: &RelayServer, stop: &Stop) {
        let mut life = Life::new(server.url().to_string(), self.wait);
        let (origin, mut outage) = (Instant::now(), Outage::default());
        // A relay that hangs gives no metrics, and so no health ping.
        while let Some(metrics) = server.metrics() {
            let start = Instant::now();
            let load = Load {
                rooms: metrics.rooms.try_into().unwrap_or(u32::MAX),
                is_draining: stop.is_draining.load(Ordering::Relaxed),
            };
            let health = self.sidecar.health();
            let next = life.round(origin.elapsed(), &self.sidecar, load);
            if matches!(next, Ok(Next::Drain)) {
                stop.is_draining.store(true, Ordering::Relaxed);
            }
            outage.note(health.and(next));
            if stop.has_served_within(ROUND_TIME.saturating_sub(start.elapsed())) {
                return;
            }
        }
    }

    /// Waits until Agones has taken it in, as it counts an earlier exit as a crash.
    pub(super) fn shut_down(&self) {
        let (start, mut outage) = (Instant::now(), Outage::default());
        while start.elapsed() < SETTLE_TIME {
            let server = self.sidecar.shutdown().and_then(|()| self.sidecar.game_server());
            if outage.note(server).is_some_and(|server| server.state == State::Ending) {
                return;
            }
            sleep(RETRY_TIME);
        }
        warn!("Agones has not confirmed the shutdown");
    }
}

impl Outage {
    fn note<T>(&mut self, result: Result<T>) -> Option<T> {
        match (&result, self.is_on) {
            (Err(error), false) => warn!("waiting for Agones' sidecar: {error:#}"),
            (Ok(_), true) => info!("Agones' sidecar answers"),
            _ => {}
        }
        self.is_on = result.is_err();
        result.ok()
    }
}

fn authority(advertised: Option<&str>, address: &str, port: Option<u16>) -> String {
    let host = match advertised {
        Some(text) => text.trim().to_owned(),
        None if address.parse::<Ipv6Addr>().is_ok() => format!("[{address}]"),
        None => address.to_owned(),
    };
    let has_port = host.contains(':') && !host.ends_with(']');
    match port {
        Some(port) if !has_port => format!("{host}:{port}"),
        _ => host,
    }
}
