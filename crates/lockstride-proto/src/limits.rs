//! The bounds that a relay enforces.

use std::time::Duration;

/// What a relay allows. Start from [`RelayLimits::default`] and change fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RelayLimits {
    /// Seats in a room: 64, which is also the most that the protocol carries.
    pub players_per_room: u32,
    /// Spectators in a room: 256.
    pub spectators_per_room: u32,
    /// One command: 64 KiB, which is also the most that the protocol carries.
    pub command_bytes: u32,
    /// A player's commands per second: 64 KiB. More waits.
    pub command_bytes_per_second: u32,
    /// A snapshot or a setup, packed or unpacked: 256 MiB, which is also the most that a peer accepts.
    pub snapshot_bytes: u64,
    /// The recent turns that a room keeps: 1 MiB. A peer behind them takes a snapshot.
    pub turn_window_bytes: u32,
    /// Rooms on the relay: 1,024.
    pub rooms: u32,
    /// Open rooms made from one address: 16.
    pub rooms_per_address: u32,
    /// Connections to the relay: 4,096.
    pub connections: u32,
    /// Connections from one address: 128.
    pub connections_per_address: u32,
    /// Wrong passwords from one address in a minute: 10.
    pub password_tries_per_address: u32,
    /// How long a silent connection, or a room with nobody in it, is kept: 60 s.
    pub idle_time: Duration,
}

impl RelayLimits {
    /// The largest setup or snapshot that both this relay and its peers accept.
    pub(crate) fn blob_bytes(&self) -> u64 {
        self.snapshot_bytes.min(crate::MAX_BLOB_BYTES)
    }
}

impl Default for RelayLimits {
    fn default() -> Self {
        Self {
            players_per_room: 64,
            spectators_per_room: 256,
            command_bytes: 64 * 1024,
            command_bytes_per_second: 64 * 1024,
            snapshot_bytes: 256 * 1024 * 1024,
            turn_window_bytes: 1024 * 1024,
            rooms: 1024,
            rooms_per_address: 16,
            connections: 4096,
            connections_per_address: 128,
            password_tries_per_address: 10,
            idle_time: Duration::from_secs(60),
        }
    }
}
