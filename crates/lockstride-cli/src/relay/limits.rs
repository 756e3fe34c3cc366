//! A flag for each of the relay's limits.

use std::time::Duration;

use clap::value_parser;
use lockstride_proto::{MAX_BLOB_BYTES, RelayLimits};

use crate::units::{size_32, time};

/// The defaults are shown here for `--help`; a test holds them to those of [`RelayLimits`].
#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
pub(super) struct Flags {
    /// Seats in a room.
    #[arg(long, env = "LOCKSTRIDE_PLAYERS_PER_ROOM", value_name = "N", default_value = "64")]
    #[arg(value_parser = value_parser!(u32).range(1..=RelayLimits::default().players_per_room.into()))]
    players_per_room: u32,
    /// Spectators in a room.
    #[arg(long, env = "LOCKSTRIDE_SPECTATORS_PER_ROOM", value_name = "N", default_value = "256")]
    spectators_per_room: u32,
    /// One command.
    #[arg(long, env = "LOCKSTRIDE_COMMAND_BYTES", value_name = "SIZE", default_value = "64KiB")]
    #[arg(value_parser = |text: &str| size_32(text, RelayLimits::default().command_bytes))]
    command_bytes: u32,
    /// A player's commands in a second; more waits.
    #[arg(long, env = "LOCKSTRIDE_COMMAND_BYTES_PER_SECOND", value_name = "SIZE")]
    #[arg(default_value = "64KiB", value_parser = |text: &str| size_32(text, u32::MAX))]
    command_bytes_per_second: u32,
    /// A snapshot or a setup, unpacked.
    #[arg(long, env = "LOCKSTRIDE_SNAPSHOT_BYTES", value_name = "SIZE", default_value = "256MiB")]
    #[arg(value_parser = |text: &str| size_32(text, MAX_BLOB_BYTES as u32))]
    snapshot_bytes: u32,
    /// The recent turns that a room keeps; a peer behind them takes a snapshot.
    #[arg(long, env = "LOCKSTRIDE_TURN_WINDOW_BYTES", value_name = "SIZE", default_value = "1MiB")]
    #[arg(value_parser = |text: &str| size_32(text, u32::MAX))]
    turn_window_bytes: u32,
    /// Rooms on the relay.
    #[arg(long, env = "LOCKSTRIDE_ROOMS", value_name = "N", default_value = "1024")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    rooms: u32,
    /// Open rooms made from one address.
    #[arg(long, env = "LOCKSTRIDE_ROOMS_PER_ADDRESS", value_name = "N", default_value = "16")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    rooms_per_address: u32,
    /// Connections to the relay.
    #[arg(long, env = "LOCKSTRIDE_CONNECTIONS", value_name = "N", default_value = "4096")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    connections: u32,
    /// Connections from one address.
    #[arg(long, env = "LOCKSTRIDE_CONNECTIONS_PER_ADDRESS", value_name = "N")]
    #[arg(default_value = "128", value_parser = value_parser!(u32).range(1..))]
    connections_per_address: u32,
    /// Wrong passwords from one address in a minute.
    #[arg(long, env = "LOCKSTRIDE_PASSWORD_TRIES_PER_ADDRESS", value_name = "N")]
    #[arg(default_value = "10", value_parser = value_parser!(u32).range(1..))]
    password_tries_per_address: u32,
    /// How long a silent connection, or a room with nobody in it, is kept.
    #[arg(long, env = "LOCKSTRIDE_IDLE_TIME", value_name = "TIME", default_value = "60s")]
    #[arg(value_parser = idle_time)]
    idle_time: Duration,
}

impl From<Flags> for RelayLimits {
    fn from(flags: Flags) -> Self {
        let mut limits = Self::default();
        limits.players_per_room = flags.players_per_room;
        limits.spectators_per_room = flags.spectators_per_room;
        limits.command_bytes = flags.command_bytes;
        limits.command_bytes_per_second = flags.command_bytes_per_second;
        limits.snapshot_bytes = flags.snapshot_bytes.into();
        limits.turn_window_bytes = flags.turn_window_bytes;
        limits.rooms = flags.rooms;
        limits.rooms_per_address = flags.rooms_per_address;
        limits.connections = flags.connections;
        limits.connections_per_address = flags.connections_per_address;
        limits.password_tries_per_address = flags.password_tries_per_address;
        limits.idle_time = flags.idle_time;
        limits
    }
}

fn idle_time(text: &str) -> Result<Duration, String> {
    let time = time(text)?;
    if time < Duration::from_secs(1) { Err("the least is 1s".into()) } else { Ok(time) }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn parse(flags: &[&str]) -> RelayLimits {
        let command = Flags::augment_args(Command::new("relay").no_binary_name(true));
        Flags::from_arg_matches(&command.get_matches_from(flags)).unwrap().into()
    }

    #[test]
    fn the_flags_defaults_are_the_relays() {
        assert_eq!(parse(&[]), RelayLimits::default());
    }

    #[test]
    fn every_limit_is_set_by_the_flag_of_its_name() {
        let defaults = format!("{:#?}", RelayLimits::default());
        let names = defaults.lines().filter_map(|line| Some(line.trim().split_once(':')?.0));
        for name in names {
            let limits = format!("{:?}", parse(&[&format!("--{}=7", name.replace('_', "-"))]));
            assert!(limits.contains(&format!(" {name}: 7")), "{name}: {limits}");
        }
    }
}
