//! Why a session can't start or go on.

use lockstride_proto::{InvalidValue, PeerError, Refusal, SeatSet, TransportError};
use lockstride_replay::FileError;
use lockstride_replay::limits::is_allowed_in_text;

/// Why a session can't start or go on, in words for a player. Waiting, stalling and reconnecting
/// are no errors: see `Status`.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// An option, a name or an invite is not valid.
    #[error("{0}")]
    Invalid(String),
    /// A relay could not be started in this process.
    #[error("can't host: {0}")]
    Host(String),
    /// The relay could not be reached.
    #[error("can't reach the relay: {0}")]
    Unreachable(TransportError),
    /// The relay has turned this session away.
    #[error("{0}")]
    Refused(Refusal),
    /// The relay was lost, and didn't come back in time.
    #[error("lost the relay: {0}")]
    Lost(TransportError),
    /// The relay has sent something that no honest one does.
    #[error("the relay broke the protocol: {0}")]
    Protocol(String),
    /// A relay has rebuilt the match without this session, from too old a history. The
    /// session's own state is untouched, and can be saved.
    #[error("the match was rebuilt while you were away, without commands of yours that had run")]
    Rewound,
    /// The game can't read the setup, or can't start from it.
    #[error("{0}")]
    Setup(String),
    /// The game's state could not be saved or loaded.
    #[error("{0}")]
    State(String),
    /// The game's code has panicked. The seat token stays good, and a recording repeats the tick.
    #[error("the game panicked at tick {tick}: {reason}")]
    #[non_exhaustive]
    Panicked {
        /// The tick that was running, or else the next.
        tick: u64,
        /// What the panic said.
        reason: String,
    },
    /// A save or a replay is of another game, version or rules revision.
    #[error("{0}")]
    Incompatible(String),
    /// A save or a replay can't be read or made.
    #[error("{0}")]
    File(String),
    /// A recording could not be started.
    #[error("can't record: {0}")]
    Recording(String),
    /// A replay's tick has given another state here than where it was recorded.
    #[error("tick {tick} of the replay gives another state here than it did when recorded")]
    #[non_exhaustive]
    Mismatch {
        /// The first such tick; 0 too if the first states differ.
        tick: u64,
    },
    /// A replay can't be verified, as it takes a state on trust that its ticks don't lead to.
    #[error("the replay can't be verified: it has a gap from tick {from} to {to}")]
    #[non_exhaustive]
    Gap {
        /// How many ticks the last state before the gap has run.
        from: u64,
        /// How many the state after it has.
        to: u64,
    },
    /// A replay can't be verified, as its match was disputed.
    #[error("the match was disputed after tick {tick}{}", blame(*wrong))]
    #[non_exhaustive]
    Disputed {
        /// The first tick after which the sides are known to have differed, or the last before a state
        /// was taken on trust.
        tick: u64,
        /// The seats whose state was not the one that the rules give here; none if the replay can't tell.
        wrong: SeatSet,
    },
    /// This session has left the match.
    #[error("this session has left the match")]
    Left,
}

fn blame(wrong: SeatSet) -> String {
    if wrong.is_empty() { String::new() } else { format!(", and these rules contradict {wrong}") }
}

impl From<InvalidValue> for SessionError {
    fn from(error: InvalidValue) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<FileError> for SessionError {
    fn from(error: FileError) -> Self {
        Self::File(error.to_string())
    }
}

impl SessionError {
    #[doc(hidden)]
    pub fn not_started() -> Self {
        Self::State("the match has not started".into())
    }

    #[doc(hidden)]
    pub fn panicked(tick: u64, panic: &(dyn std::any::Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        // It may quote a player's text.
        let shown = |letter| if is_allowed_in_text(letter) { letter } else { ' ' };
        Self::Panicked { tick, reason: text.chars().map(shown).collect() }
    }

    #[doc(hidden)]
    pub fn of_peer(error: &PeerError) -> Self {
        match error.clone() {
            PeerError::Refused(refusal) => Self::Refused(refusal),
            PeerError::Unreachable(error) => Self::Unreachable(error),
            PeerError::Lost(error) => Self::Lost(error),
            PeerError::Protocol(error) => Self::Protocol(error.to_string()),
            PeerError::Rewound => Self::Rewound,
            PeerError::Left => Self::Left,
        }
    }
}
