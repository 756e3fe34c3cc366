//! Every option's number, and what it sets.

use std::sync::Arc;
use std::time::Duration;

use lockstride::net::{Carrier, RelayKeys};
use lockstride::{Pacing, Plan, SlowMachine};
use lockstride_proto::SignedTicket;
use lockstride_session::{DiskJournals, RecordTo};

use crate::error::{Failure, Fallible};
use crate::types::{narrow, to_seat};

/// An option that is a number: one of `LS_OPTION_*`. Those below 100 count only for the session
/// that makes the room, and those from 200 only for one that hosts. For a yes or no, give 1 or 0.
pub type LsOption = u32;
/// How many seats the match has, from 1 to 64. By default it has 2, and a solo match those that the
/// session takes.
pub const LS_OPTION_SEATS: LsOption = 1;
/// The match starts by itself once this many seats are taken and ready; all of them by default.
/// With 0 it waits for the owner's `LS_CONTROL_START`.
pub const LS_OPTION_START_AT: LsOption = 2;
/// The seed of all the match's randomness; random by default.
pub const LS_OPTION_SEED: LsOption = 3;
/// One of `LS_PACING_*`; realtime by default.
pub const LS_OPTION_PACING: LsOption = 4;
/// Ticks a second, from 1 to 240; 20 by default.
pub const LS_OPTION_TICK_RATE: LsOption = 5;
/// Fixes the length of a turn, from 1 to 240 ticks. By default a strict turn follows the worst
/// round trip, and a realtime turn is one tick, or about a thirtieth of a second at high rates.
pub const LS_OPTION_TICKS_PER_TURN: LsOption = 6;
/// One of `LS_SLOW_*`. By default a slow machine falls behind in realtime pacing, and lowers the
/// tick rate to as little as a half in strict pacing.
pub const LS_OPTION_SLOW_MACHINE: LsOption = 7;
/// Has a slow machine lower the tick rate, no further than this, while game speed stays the same.
/// It overrules `LS_OPTION_SLOW_MACHINE`.
pub const LS_OPTION_LOWEST_TICK_RATE: LsOption = 8;
/// How long a player may be silent, or hold up a strict turn: from 1 s to 10 minutes; 30 s by default.
pub const LS_OPTION_DROP_TIMEOUT_MS: LsOption = 9;
/// Whether a newcomer may take a free seat after the start; not by default.
pub const LS_OPTION_LATE_JOIN: LsOption = 10;
/// Whether spectators may watch; they may by default.
pub const LS_OPTION_SPECTATORS: LsOption = 11;
/// Keeps spectators this far behind the players, up to 5 minutes.
pub const LS_OPTION_SPECTATOR_DELAY_MS: LsOption = 12;
/// Whether, in realtime pacing, near players' commands are held back until they are as late as the
/// farthest player's, by up to 500 ms; not by default.
pub const LS_OPTION_EVEN_LATENCY: LsOption = 13;
/// Whether players other than the owner may pause and resume; they may by default.
pub const LS_OPTION_PLAYERS_MAY_PAUSE: LsOption = 14;
/// Saves and hashes the state only on every so many ticks, from 1 (the default) to 600.
pub const LS_OPTION_SNAPSHOT_INTERVAL: LsOption = 15;
/// How often each player may pause; 3 times by default. A match on one peer has no limit.
pub const LS_OPTION_PAUSES: LsOption = 16;
/// How long each player's pauses may last together; 5 minutes by default. A pause then ends by itself.
pub const LS_OPTION_PAUSE_TIME_MS: LsOption = 17;
/// Whether the owner can start, kick, adopt, and change the setup and the speed; it can by default.
pub const LS_OPTION_OWNER_POWERS: LsOption = 18;
/// Whether the defaults are those for ranked play: no owner's powers, pauses, spectators or late
/// joiners, and realtime pacing in which nobody's link or machine slows anyone else.
pub const LS_OPTION_RANKED: LsOption = 19;
/// Whether anyone who asks the relay learns of the room while it has a free seat; not by default.
pub const LS_OPTION_LISTED: LsOption = 20;
/// Whether the session is its room's referee: it takes no seat, runs every tick, and its state outranks any
/// number of players'. On a relay that takes tickets it needs a referee's, and on any other it has to
/// make the room.
pub const LS_OPTION_REFEREE: LsOption = 113;
/// The seat to take. By default it is the lowest free one, or in a resumed save the one that the player
/// of this name had.
pub const LS_OPTION_SEAT: LsOption = 100;
/// Whether the session agrees to start without `LS_CONTROL_SET_READY`; it does by default.
pub const LS_OPTION_READY: LsOption = 101;
/// How long it tries to get back to a relay that it has lost, or has a seat token for; 10 minutes
/// by default. Its journal can be resumed after that.
pub const LS_OPTION_RECONNECT_TIMEOUT_MS: LsOption = 102;
/// Whether a recording holds the whole state every 600 ticks, to seek by; it does by default.
pub const LS_OPTION_KEYFRAMES: LsOption = 103;
/// How many bytes the snapshots since the last agreed one may take; 64 MiB by default.
pub const LS_OPTION_SNAPSHOT_MEMORY: LsOption = 104;
/// The oldest version of the game whose replays and saves it plays as they are; by default its own.
pub const LS_OPTION_OLDEST_VERSION: LsOption = 105;
/// Whether a recording holds the chat and the messages that were for only some seats; not by default.
pub const LS_OPTION_RECORD_WHISPERS: LsOption = 106;
/// Whether the options' file is checked against `ls_options_set_layout`; it is by default. Turn that
/// off for a save from `ls_session_save_listed`, and use `ls_file_check_layout`.
pub const LS_OPTION_CHECK_FILE_LAYOUT: LsOption = 107;
/// Whether the session predicts, so that its own commands show in the next tick; not by default. The game
/// must then carry out `LS_REQUEST_COPY` and `LS_REQUEST_CONFIRM`, and draw what `ls_session_drawn` names.
pub const LS_OPTION_PREDICT: LsOption = 108;
/// While it predicts, its commands show so many ticks later, and rollbacks are so much shorter: up to 64;
/// 0 by default.
pub const LS_OPTION_INPUT_DELAY: LsOption = 109;
/// The most ticks to run ahead, up to 64; those of half a second by default. If the link needs more,
/// commands are delayed by the rest.
pub const LS_OPTION_MAX_PREDICTION: LsOption = 110;
/// Whether this machine takes part in host migration; it does by default. Without it, a guest listens on
/// no port and is never the successor, though it follows one, and a host's match ends when it leaves.
pub const LS_OPTION_HOST_MIGRATION: LsOption = 111;
/// Whether a host asks its router for a port, so that guests on the internet reach it; not by default. A
/// guest does the same to be a successor, if its host is on the internet. See `LsSessionInfo.reach`.
pub const LS_OPTION_MAP_PORT: LsOption = 112;
/// One of `LS_CARRIER_*`, to reach a relay by that and no other; by default whichever gets through.
pub const LS_OPTION_CARRIER: LsOption = 114;
/// How many spectators the relay lets in; 256 by default.
pub const LS_OPTION_RELAY_SPECTATORS: LsOption = 200;
/// The largest command that the relay takes, in bytes; 64 KiB by default, and at most.
pub const LS_OPTION_RELAY_COMMAND_BYTES: LsOption = 201;
/// The bytes of commands that a player may send in a second; 64 KiB by default. More waits.
pub const LS_OPTION_RELAY_COMMAND_BYTES_PER_SECOND: LsOption = 202;
/// The largest snapshot or setup that the relay takes, in bytes; 256 MiB by default, and at most.
pub const LS_OPTION_RELAY_SNAPSHOT_BYTES: LsOption = 203;
/// How many connections the relay takes; 4,096 by default.
pub const LS_OPTION_RELAY_CONNECTIONS: LsOption = 204;
/// How many connections the relay takes from one address; 128 by default.
pub const LS_OPTION_RELAY_CONNECTIONS_PER_ADDRESS: LsOption = 205;
/// How many seats a room on the relay may have; 64 by default, and at most.
pub const LS_OPTION_RELAY_PLAYERS: LsOption = 206;
/// The bytes of recent turns that a room keeps; 1 MiB by default. A peer behind them takes a snapshot.
pub const LS_OPTION_RELAY_TURN_WINDOW_BYTES: LsOption = 207;
/// How many wrong passwords one address may try in a minute; 10 by default.
pub const LS_OPTION_RELAY_PASSWORD_TRIES: LsOption = 208;
/// How long a silent connection, or a room with nobody in it, is kept; 60 s by default.
pub const LS_OPTION_RELAY_IDLE_TIME_MS: LsOption = 209;
/// How many rooms a rig's relay has; 1,024 by default. A host's has one.
pub const LS_OPTION_RELAY_ROOMS: LsOption = 210;
/// How many of them may be made from one address; 16 by default.
pub const LS_OPTION_RELAY_ROOMS_PER_ADDRESS: LsOption = 211;

/// HTTP/3 over UDP, which has datagrams.
pub const LS_CARRIER_WEB_TRANSPORT: u64 = 1;
/// TCP, for networks that let no UDP through.
pub const LS_CARRIER_WEB_SOCKET: u64 = 2;

/// The relay seals turns by its clock. A late command goes into the next, so nobody waits.
pub const LS_PACING_REALTIME: u64 = 0;
/// Classic lockstep: a turn waits for every player, and a command runs two turns after it is given.
pub const LS_PACING_STRICT: u64 = 1;

/// A machine that can't keep up falls behind alone, and catches up when it can.
pub const LS_SLOW_FALLS_BEHIND: u64 = 0;
/// A machine that can't keep up slows the match for everyone, to a tenth of its speed at worst.
pub const LS_SLOW_SLOWS_MATCH: u64 = 1;

/// An option that is text: one of `LS_TEXT_*`.
pub type LsTextOption = u32;
/// The player's or spectator's name: up to 64 bytes, without control characters. If another in the
/// room has it, a number is added.
pub const LS_TEXT_NAME: LsTextOption = 300;
/// The room's password, up to 64 bytes: to set when making it, or to give when entering.
pub const LS_TEXT_PASSWORD: LsTextOption = 301;
/// Takes the place of an earlier session, by its `ls_session_seat_token`, and goes on from that one's
/// journal if it is here.
pub const LS_TEXT_SEAT_TOKEN: LsTextOption = 302;
/// The path of a new file to record the match into. An existing file is an error. The file is whole
/// once the session has finished, left or been destroyed, and a crash loses two seconds at most.
pub const LS_TEXT_RECORD: LsTextOption = 303;
/// The folder for desync reports; empty for none. The default is `LOCKSTRIDE_REPORTS`, or else
/// `lockstride/reports` in the user's folder for such files.
pub const LS_TEXT_REPORT_FOLDER: LsTextOption = 304;
/// The game's own name for this build, for its replays and desync reports: up to 128 bytes.
pub const LS_TEXT_BUILD_NAME: LsTextOption = 305;
/// The `host` or `host:port` to put in the invite, where guests can't use the listening address.
pub const LS_TEXT_ADVERTISE: LsTextOption = 306;
/// The folder for journals; empty for none. The default is `LOCKSTRIDE_JOURNALS`, or else
/// `lockstride/journals` beside the reports. The game's newest 8 are kept there, for 7 days.
pub const LS_TEXT_JOURNAL_FOLDER: LsTextOption = 307;
/// The JWT that the game's backend has signed for this player, for a relay that requires tickets: up to
/// 4 KiB. It names the room if the target doesn't, and its seat, name and role count in place of the options'.
pub const LS_TEXT_TICKET: LsTextOption = 308;
/// A folder that the game may write to, in place of the user's, which Android lacks; empty for none.
/// Journals and reports go into `lockstride` there, unless their own options are set.
pub const LS_TEXT_FOLDER: LsTextOption = 320;

/// An option that is bytes: one of `LS_BYTES_*`.
pub type LsBytesOption = u32;
/// What is fixed for a match, such as its map. It is sent and stored once. Empty by default.
pub const LS_BYTES_SETUP: LsBytesOption = 400;
/// What the player has chosen, such as a colour or a faction: up to 256 bytes. Empty by default.
pub const LS_BYTES_SETTINGS: LsBytesOption = 401;
/// The keys of the relay that it hosts, from `ls_relay_keys_generate`; new each time by default. A
/// host that comes back at the same address with its seat token gets its match back, with these keys
/// or its journal's.
pub const LS_BYTES_RELAY_KEYS: LsBytesOption = 402;
/// For loading a save of an older version: its state in today's layout. This and `LS_BYTES_SETUP`
/// then replace what the save holds, which `ls_file_contents` gives.
pub const LS_BYTES_MIGRATED_STATE: LsBytesOption = 403;
/// The command that runs for a seat whose player goes, to let go of what `ls_session_hold` has set; none
/// by default. It is a rule, so every peer must set the same, spectators too.
pub const LS_BYTES_NEUTRAL: LsBytesOption = 404;
/// CAs to trust beside the system's, as PEM text, for a relay whose URL pins no key.
pub const LS_BYTES_TRUSTED_CAS: LsBytesOption = 405;

/// Each of these takes a plan whose first claim is the player's own.
pub(super) fn set_number(plan: &mut Plan, option: LsOption, value: u64) -> Fallible {
    let (room, limits, is_set) = (&mut plan.room, &mut plan.relay_limits, value != 0);
    match option {
        LS_OPTION_SEATS => plan.seats = Some(narrow("the number of seats", value)?),
        LS_OPTION_START_AT => plan.start_at = Some(narrow("the seats to start at", value)?),
        LS_OPTION_SEED => plan.seed = Some(value),
        LS_OPTION_PACING => {
            room.pacing = match value {
                LS_PACING_REALTIME => Pacing::Realtime,
                LS_PACING_STRICT => Pacing::Strict,
                _ => return Err(Failure::argument(format!("the pacing can't be {value}"))),
            }
        }
        LS_OPTION_TICK_RATE => room.tick_rate = narrow("the tick rate", value)?,
        LS_OPTION_TICKS_PER_TURN => room.ticks_per_turn = Some(narrow("a turn's ticks", value)?),
        LS_OPTION_SLOW_MACHINE => {
            plan.slow_machine = Some(match value {
                LS_SLOW_FALLS_BEHIND => SlowMachine::FallsBehind,
                LS_SLOW_SLOWS_MATCH => SlowMachine::SlowsMatch,
                _ => return Err(Failure::argument(format!("no slow machine does {value}"))),
            });
        }
        LS_OPTION_LOWEST_TICK_RATE => {
            plan.slow_machine = Some(SlowMachine::LowersRateTo(narrow("the tick rate", value)?));
        }
        LS_OPTION_DROP_TIMEOUT_MS => room.drop_timeout_ms = narrow("the drop time-out", value)?,
        LS_OPTION_LATE_JOIN => room.late_join = is_set,
        LS_OPTION_SPECTATORS => room.spectators = is_set,
        LS_OPTION_SPECTATOR_DELAY_MS => room.spectator_delay_ms = narrow("the delay", value)?,
        LS_OPTION_EVEN_LATENCY => room.even_latency = is_set,
        LS_OPTION_PLAYERS_MAY_PAUSE => room.players_may_pause = is_set,
        LS_OPTION_SNAPSHOT_INTERVAL => room.snapshot_interval = narrow("the interval", value)?,
        LS_OPTION_PAUSES => room.pause_budget.pauses = narrow("the number of pauses", value)?,
        LS_OPTION_PAUSE_TIME_MS => room.pause_budget.time_ms = narrow("the pauses' time", value)?,
        LS_OPTION_OWNER_POWERS => room.owner_powers = is_set,
        // It changes the defaults, so it is applied before all others.
        LS_OPTION_RANKED => {}
        LS_OPTION_LISTED => plan.is_listed = is_set,
        LS_OPTION_SEAT => plan.claims[0].seat = Some(to_seat(value)?),
        LS_OPTION_READY => plan.is_ready = is_set,
        LS_OPTION_REFEREE => plan.is_referee = is_set,
        LS_OPTION_RECONNECT_TIMEOUT_MS => plan.reconnect_timeout = Duration::from_millis(value),
        LS_OPTION_KEYFRAMES => plan.local.has_keyframes = is_set,
        LS_OPTION_RECORD_WHISPERS => plan.local.records_whispers = is_set,
        LS_OPTION_SNAPSHOT_MEMORY => plan.local.ring_bytes = narrow("the memory", value)?,
        LS_OPTION_OLDEST_VERSION => narrow::<u32>("a version", value).map(drop)?,
        // It counts only when a session opens.
        LS_OPTION_CHECK_FILE_LAYOUT => {}
        LS_OPTION_PREDICT => plan.local.prediction.is_on = is_set,
        LS_OPTION_INPUT_DELAY => {
            plan.local.prediction.input_delay = narrow("the input delay", value)?
        }
        LS_OPTION_MAX_PREDICTION => {
            plan.local.prediction.max_depth = Some(narrow("the prediction's depth", value)?);
        }
        LS_OPTION_HOST_MIGRATION => plan.has_migration = is_set,
        LS_OPTION_MAP_PORT => plan.maps_port = is_set,
        LS_OPTION_RELAY_SPECTATORS => limits.spectators_per_room = narrow("a limit", value)?,
        LS_OPTION_RELAY_COMMAND_BYTES => limits.command_bytes = narrow("a limit", value)?,
        LS_OPTION_RELAY_COMMAND_BYTES_PER_SECOND => {
            limits.command_bytes_per_second = narrow("a limit", value)?;
        }
        LS_OPTION_RELAY_SNAPSHOT_BYTES => limits.snapshot_bytes = value,
        LS_OPTION_RELAY_CONNECTIONS => limits.connections = narrow("a limit", value)?,
        LS_OPTION_RELAY_CONNECTIONS_PER_ADDRESS => {
            limits.connections_per_address = narrow("a limit", value)?;
        }
        LS_OPTION_RELAY_PLAYERS => limits.players_per_room = narrow("a limit", value)?,
        LS_OPTION_RELAY_TURN_WINDOW_BYTES => limits.turn_window_bytes = narrow("a limit", value)?,
        LS_OPTION_RELAY_PASSWORD_TRIES => {
            limits.password_tries_per_address = narrow("a limit", value)?
        }
        LS_OPTION_RELAY_IDLE_TIME_MS => {
            limits.idle_time = Duration::from_millis(narrow::<u32>("the idle time", value)?.into())
        }
        LS_OPTION_RELAY_ROOMS => limits.rooms = narrow("a limit", value)?,
        LS_OPTION_RELAY_ROOMS_PER_ADDRESS => limits.rooms_per_address = narrow("a limit", value)?,
        LS_OPTION_CARRIER => to_carrier(value).map(drop)?,
        _ => return Err(Failure::unknown("LS_OPTION", option)),
    }
    Ok(())
}

pub(super) fn to_carrier(value: u64) -> Fallible<Carrier> {
    match value {
        LS_CARRIER_WEB_TRANSPORT => Ok(Carrier::WebTransport),
        LS_CARRIER_WEB_SOCKET => Ok(Carrier::WebSocket),
        _ => Err(Failure::argument(format!("the carrier can't be {value}"))),
    }
}

pub(super) fn set_text(plan: &mut Plan, option: LsTextOption, text: &str) -> Fallible {
    match option {
        LS_TEXT_NAME => plan.claims[0].name = text.into(),
        LS_TEXT_PASSWORD => plan.password = Some(text.into()),
        LS_TEXT_SEAT_TOKEN => plan.token = Some(text.parse().map_err(Failure::argument)?),
        LS_TEXT_RECORD => plan.local.record = Some(RecordTo::File(text.into())),
        LS_TEXT_REPORT_FOLDER => plan.local.report_folder = (!text.is_empty()).then(|| text.into()),
        LS_TEXT_JOURNAL_FOLDER => {
            plan.local.journal.store =
                (!text.is_empty()).then(|| Arc::new(DiskJournals(text.into())) as _);
        }
        LS_TEXT_FOLDER if text.is_empty() => {
            (plan.local.report_folder, plan.local.journal.store) = (None, None)
        }
        LS_TEXT_FOLDER => plan.local.store_in(text.as_ref()),
        LS_TEXT_TICKET => plan.ticket = Some(SignedTicket::new(text)),
        LS_TEXT_BUILD_NAME => plan.local.build = text.into(),
        LS_TEXT_ADVERTISE => plan.advertised = Some(text.into()),
        _ => return Err(Failure::unknown("LS_TEXT", option)),
    }
    Ok(())
}

pub(super) fn set_bytes(plan: &mut Plan, option: LsBytesOption, bytes: &[u8]) -> Fallible {
    match option {
        LS_BYTES_SETUP | LS_BYTES_MIGRATED_STATE | LS_BYTES_TRUSTED_CAS => {}
        LS_BYTES_SETTINGS => plan.claims[0].settings = bytes.into(),
        LS_BYTES_NEUTRAL => plan.local.neutral = Some(bytes.into()),
        LS_BYTES_RELAY_KEYS => {
            let keys = RelayKeys::from_bytes(bytes).map_err(Failure::argument)?;
            (plan.relay_secret, plan.relay_keys) = (Some(keys.secret()), Some(keys));
        }
        _ => return Err(Failure::unknown("LS_BYTES", option)),
    }
    Ok(())
}
