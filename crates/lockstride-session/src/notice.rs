//! What a session tells its game of things outside the simulation.

use std::path::PathBuf;
use std::time::Duration;

use lockstride_proto::{Audience, CommandId, Message, Payload, Seat, SeatSet, SeatStatus};
use lockstride_replay::{MessageBody, MessageRecord};

use crate::files::{Replay, convert};

/// Something that has happened outside the simulation. Each is delivered once, and prints in words
/// for a player.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Notice {
    /// A line of chat, this session's own included. It holds no control characters.
    #[non_exhaustive]
    Chat {
        /// The sender; none for a spectator.
        from: Option<Seat>,
        /// Whom it is for.
        to: Audience,
        /// What it says.
        text: String,
    },
    /// A message of the game's own, this session's included.
    #[non_exhaustive]
    Message {
        /// The sender; none for a spectator.
        from: Option<Seat>,
        /// Whom it is for.
        to: Audience,
        /// What it says.
        bytes: Vec<u8>,
    },
    /// A seat's player has joined, resigned, left, or been dropped or kicked.
    #[non_exhaustive]
    SeatChanged {
        /// Which seat.
        seat: Seat,
        /// What it is now.
        status: SeatStatus,
    },
    /// One of this session's commands has run here.
    #[non_exhaustive]
    CommandRan {
        /// What `send` returned for it.
        id: CommandId,
        /// How long after `send`.
        latency: Duration,
    },
    /// One of this session's commands has first run in the state that is drawn, predicted or not. Only
    /// a session that predicts in a match over a relay, or has done so, is told.
    #[non_exhaustive]
    CommandShown {
        /// What `send` returned for it.
        id: CommandId,
        /// How long after `send`: the latency that its player feels.
        latency: Duration,
    },
    /// A request, such as a kick or a start, was not carried out.
    #[non_exhaustive]
    Denied {
        /// Why, in words for a player.
        reason: String,
    },
    /// A peer has computed another state than the majority. It is repaired, and plays on.
    #[non_exhaustive]
    Desync {
        /// The hashes differed by this tick.
        tick: u64,
        /// That peer's seats; empty if it is this session and it is a spectator.
        seats: SeatSet,
    },
    /// This session was the one that diverged, and has found out where.
    #[non_exhaustive]
    DesyncReport {
        /// The report. [`Replay::desync`] has its findings.
        report: Replay,
        /// Where it was written, if there is a folder for reports, or why it couldn't be.
        file: Result<Option<PathBuf>, String>,
    },
    /// The recording has stopped, as on a full disk. The match goes on, and what was written plays.
    #[non_exhaustive]
    RecordingStopped {
        /// Why, in words for a player.
        reason: String,
    },
    /// Nobody can tell whether the match's state is the one that its rules give: two sides each repeat
    /// a result of their own, or a player had to take one other's state on trust. Play goes on, and the
    /// match stays disputed for good. Verifying its replay finds out who was wrong.
    #[non_exhaustive]
    Disputed {
        /// How many ticks the state in question has run.
        tick: u64,
    },
    /// Another relay carries the match now: a successor's, or a fallback.
    #[non_exhaustive]
    Moved {
        /// What leads to the match from now on: an invite, or on a game's own network the new host's address.
        invite: Option<String>,
        /// Whether that relay is in this game.
        is_host: bool,
    },
    /// Too few of the players can reach each other here to rule out that the match goes on elsewhere too.
    /// Play goes on as a fork, whose outcome may not be the match's.
    Forked,
    /// The fork is over: enough players have come to it, or this session has gone back to the match
    /// itself, where the commands that it gave meanwhile run.
    Reunited,
    /// The journal can't be written, as on a full disk. The match goes on, and so do the tries.
    #[non_exhaustive]
    JournalFailed {
        /// Why, in words for a player.
        reason: String,
    },
    /// The state was replaced by another player's, by an earlier one or by a keyframe, so the view may
    /// jump.
    #[non_exhaustive]
    Loaded {
        /// The new state's tick.
        tick: u64,
    },
}

impl Notice {
    pub(crate) fn of_message(message: Message) -> Option<Self> {
        let Message { from, to, payload, .. } = message;
        match payload {
            Payload::Chat(text) => Some(Self::Chat { from, to, text }),
            Payload::Data(bytes) => Some(Self::Message { from, to, bytes }),
            _ => None,
        }
    }

    pub(crate) fn of_record(record: &MessageRecord) -> Self {
        let (from, to) = (record.from.map(Seat::new), convert::read_audience(record.to));
        match record.body.clone() {
            MessageBody::Chat(text) => Self::Chat { from, to, text },
            MessageBody::Data(bytes) => Self::Message { from, to, bytes },
        }
    }

    /// As a file stores it, if it is a message that came when so many ticks had run.
    pub(crate) fn to_record(&self, tick: u64) -> Option<MessageRecord> {
        let (from, to, body) = match self {
            Self::Chat { from, to, text } => (from, to, MessageBody::Chat(text.clone())),
            Self::Message { from, to, bytes } => (from, to, MessageBody::Data(bytes.clone())),
            _ => return None,
        };
        Some(MessageRecord {
            tick,
            from: from.map(Seat::number),
            to: convert::store_audience(*to),
            body,
        })
    }

    #[doc(hidden)]
    pub fn denied(reason: impl ToString) -> Self {
        Self::Denied { reason: reason.to_string() }
    }
}
