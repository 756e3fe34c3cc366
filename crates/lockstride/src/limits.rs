//! The bounds on what a session sends. Each is refused with an error that names it.

use lockstride_proto as proto;

/// The most seats that a match can have.
pub const MAX_SEATS: u8 = proto::MAX_SEATS;

/// The most ticks a second.
pub const MAX_TICK_RATE: u32 = proto::MAX_TICK_RATE;

/// The size of the largest command. A relay may allow less.
pub const MAX_COMMAND_BYTES: usize = proto::MAX_COMMAND_BYTES as usize;

/// How many of one seat's commands may wait for a turn.
pub const MAX_QUEUED_COMMANDS: usize = proto::QUEUED_COMMANDS;

/// How many bytes those may take together.
pub const MAX_QUEUED_BYTES: usize = proto::QUEUED_COMMAND_BYTES as usize;

/// The size of the longest line of chat, and of the largest message.
pub const MAX_MESSAGE_BYTES: usize = proto::MAX_MESSAGE_BYTES;

/// The size of the longest name of a game, a room or a player, and of the longest password.
pub const MAX_NAME_BYTES: usize = proto::MAX_NAME_BYTES;

/// The size of the longest ticket.
pub const MAX_TICKET_BYTES: usize = proto::MAX_TICKET_BYTES;
/// The size of the longest identity in a ticket.
pub const MAX_IDENTITY_BYTES: usize = proto::MAX_IDENTITY_BYTES;
/// The size of the largest settings of a seat.
pub const MAX_SETTINGS_BYTES: usize = proto::MAX_SETTINGS_BYTES;

/// The size of the largest setup or snapshot. A relay may allow less.
pub const MAX_SNAPSHOT_BYTES: usize = proto::MAX_BLOB_BYTES as usize;

/// The most ticks that a session predicts, and the longest input delay.
pub const MAX_PREDICTION_DEPTH: u8 = lockstride_session::MAX_PREDICTION_DEPTH;
/// The most properties of a listed room.
pub const MAX_PROPERTIES: usize = proto::MAX_PROPERTIES;
/// The size of the longest key or value of a property.
pub const MAX_PROPERTY_BYTES: usize = proto::MAX_PROPERTY_BYTES;
/// The most relays that one probe measures.
pub const MAX_PROBED_RELAYS: usize = 32;
