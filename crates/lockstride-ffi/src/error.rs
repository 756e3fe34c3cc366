//! Error codes, their messages, and the guard that keeps panics in.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use lockstride::{FileError, Refusal, SendError, SessionError, TicketFault};

/// `LS_OK`, or one of `LS_ERROR_*`, for which `ls_last_error` has the words.
pub type LsResult = i32;
/// It is done.
pub const LS_OK: LsResult = 0;
/// A handle is null, destroyed, made up, or of another kind.
pub const LS_ERROR_HANDLE: LsResult = 1;
/// An argument or an option is not valid.
pub const LS_ERROR_ARGUMENT: LsResult = 2;
/// The call can't be made at this point, such as an answer to a request that wasn't made.
pub const LS_ERROR_SEQUENCE: LsResult = 3;
/// The buffer holds only the first of the results. The count says how many there are.
pub const LS_ERROR_TOO_SMALL: LsResult = 4;
/// The library has a bug. The handles that the call used can only be destroyed; others work on.
pub const LS_ERROR_PANIC: LsResult = 5;
/// The bytes are not a map, a world, a visibility, groups, a pick or a set of units, as was expected.
pub const LS_ERROR_DATA: LsResult = 6;
/// A world holds all the units that it can, or a queue all that may wait.
pub const LS_ERROR_FULL: LsResult = 7;
/// Something that has no code of its own.
pub const LS_ERROR_OTHER: LsResult = 8;
/// A relay could not be started in this process.
pub const LS_ERROR_HOST: LsResult = 20;
/// The relay could not be reached.
pub const LS_ERROR_UNREACHABLE: LsResult = 21;
/// The relay has turned the session away. `LsSessionInfo.refusal` says why.
pub const LS_ERROR_REFUSED: LsResult = 22;
/// The relay was lost, and didn't come back in time. The match can still be resumed.
pub const LS_ERROR_LOST: LsResult = 23;
/// The relay has sent something that no honest one does.
pub const LS_ERROR_PROTOCOL: LsResult = 24;
/// A restarted relay has rebuilt the match without commands of this session's that had run.
pub const LS_ERROR_REWOUND: LsResult = 25;
/// The game can't read the setup, or can't start from it.
pub const LS_ERROR_SETUP: LsResult = 26;
/// The game's state could not be stepped, saved or loaded.
pub const LS_ERROR_STATE: LsResult = 27;
/// A save or a replay is of another game, version, layout or rules revision.
pub const LS_ERROR_INCOMPATIBLE: LsResult = 28;
/// A save, a replay or a report can't be read or written.
pub const LS_ERROR_FILE: LsResult = 29;
/// A recording could not be started.
pub const LS_ERROR_RECORDING: LsResult = 30;
/// A replay's tick has given another state here than where it was recorded.
pub const LS_ERROR_MISMATCH: LsResult = 31;
/// The session has left the match.
pub const LS_ERROR_LEFT: LsResult = 32;
/// A replay can't be verified, as it takes a state on trust that its ticks don't lead to.
pub const LS_ERROR_GAP: LsResult = 33;
/// A replay can't be verified, as its match was disputed. `LsSessionInfo.wrong_seats` says who was wrong.
pub const LS_ERROR_DISPUTED: LsResult = 34;
/// Nothing was sent, as the match has not started here yet.
pub const LS_ERROR_NOT_STARTED: LsResult = 50;
/// Nothing was sent, as the match has ended for this session.
pub const LS_ERROR_ENDED: LsResult = 51;
/// Nothing was sent, as the session doesn't play that seat, or any.
pub const LS_ERROR_NO_SEAT: LsResult = 52;
/// Nothing was sent, as the command is over the limit.
pub const LS_ERROR_TOO_LARGE: LsResult = 53;
/// Nothing was sent, as there is no connection to the relay at the moment.
pub const LS_ERROR_NOT_CONNECTED: LsResult = 54;
/// Nothing was sent: messages and controls are limited to 10 a second, or 40 at once.
pub const LS_ERROR_TOO_OFTEN: LsResult = 55;
/// Nothing was sent, as a rollback has taken back the units that the command names.
pub const LS_ERROR_MISPREDICTED: LsResult = 56;

/// Why a relay has turned a session away: one of `LS_REFUSAL_*`.
pub type LsRefusal = u32;
/// It hasn't.
pub const LS_REFUSAL_NONE: LsRefusal = 0;
/// For a reason that only the message gives.
pub const LS_REFUSAL_OTHER: LsRefusal = 1;
/// The relay speaks another protocol.
pub const LS_REFUSAL_PROTOCOL: LsRefusal = 2;
/// The room plays another game.
pub const LS_REFUSAL_GAME: LsRefusal = 3;
/// The room plays another version of the game.
pub const LS_REFUSAL_VERSION: LsRefusal = 4;
/// The room plays by another rules revision.
pub const LS_REFUSAL_RULES_REVISION: LsRefusal = 5;
/// There is no room of that name.
pub const LS_REFUSAL_NO_SUCH_ROOM: LsRefusal = 6;
/// There is a room of that name already.
pub const LS_REFUSAL_ROOM_EXISTS: LsRefusal = 7;
/// The room has no free seat.
pub const LS_REFUSAL_ROOM_FULL: LsRefusal = 8;
/// That seat is taken.
pub const LS_REFUSAL_SEAT_TAKEN: LsRefusal = 9;
/// The match has started, and takes no late players.
pub const LS_REFUSAL_ALREADY_STARTED: LsRefusal = 10;
/// The room takes no spectators.
pub const LS_REFUSAL_NO_SPECTATORS: LsRefusal = 11;
/// The password is wrong.
pub const LS_REFUSAL_WRONG_PASSWORD: LsRefusal = 12;
/// The seat token was not made by this relay.
pub const LS_REFUSAL_WRONG_TOKEN: LsRefusal = 13;
/// One of the relay's limits is reached.
pub const LS_REFUSAL_LIMIT: LsRefusal = 14;
/// The relay is shutting down.
pub const LS_REFUSAL_DRAINING: LsRefusal = 15;
/// The owner has kicked this player or spectator, or has banned its address.
pub const LS_REFUSAL_KICKED: LsRefusal = 16;
/// This player has left the match.
pub const LS_REFUSAL_LEFT: LsRefusal = 17;
/// The seat has passed to another program.
pub const LS_REFUSAL_REPLACED: LsRefusal = 18;
/// This game kept computing another state than the others.
pub const LS_REFUSAL_DIVERGED: LsRefusal = 19;
/// No player is there to hand over the match.
pub const LS_REFUSAL_NO_DONOR: LsRefusal = 20;
/// None of the match's players is left.
pub const LS_REFUSAL_MATCH_GONE: LsRefusal = 21;
/// The host has quit.
pub const LS_REFUSAL_HOST_QUIT: LsRefusal = 22;
/// The seat token is for another room than the one that was named.
pub const LS_REFUSAL_WRONG_ROOM: LsRefusal = 23;
/// The room's build has the same version of the game, and types of another layout.
pub const LS_REFUSAL_LAYOUT: LsRefusal = 24;
/// The match has been played to its end, and its room has closed.
pub const LS_REFUSAL_MATCH_OVER: LsRefusal = 25;
/// The relay requires a ticket, and the session has none that will do. The message says why.
pub const LS_REFUSAL_TICKET: LsRefusal = 26;
/// The ticket has expired, and its holder has no place in the room to come back to. A new one may do.
pub const LS_REFUSAL_TICKET_EXPIRED: LsRefusal = 27;
/// A referee needs a referee's ticket, or on a relay without tickets has to make the room.
pub const LS_REFUSAL_NOT_REFEREE: LsRefusal = 28;
/// The match has gone on too long for a referee to check it from its start.
pub const LS_REFUSAL_TOO_LATE_TO_REFEREE: LsRefusal = 29;
/// For a referee: every player has gone before the match had an outcome.
pub const LS_REFUSAL_ABANDONED: LsRefusal = 30;

/// Why the last call on this thread that failed did so; empty if none has. A session's errors are
/// in words for a player. The text lasts until another call fails on this thread.
#[unsafe(no_mangle)]
pub extern "C" fn ls_last_error() -> *const c_char {
    LAST_ERROR.try_with(|text| text.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) code: LsResult,
    message: String,
}

pub(crate) type Fallible<T = ()> = Result<T, Failure>;

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Fallible) -> LsResult {
    let outcome = catch_unwind(AssertUnwindSafe(body));
    let Err(failure) = outcome.unwrap_or_else(|panic| Err(Failure::of_panic(&*panic))) else {
        return LS_OK;
    };
    let text = CString::new(failure.message.replace('\0', "\\0")).unwrap_or_default();
    // A thread that is ending has no place for a message any more.
    let _ = LAST_ERROR.try_with(|last| last.replace(text));
    failure.code
}

impl Failure {
    pub(crate) fn new(code: LsResult, message: impl ToString) -> Self {
        Self { code, message: message.to_string() }
    }

    pub(crate) fn argument(message: impl ToString) -> Self {
        Self::new(LS_ERROR_ARGUMENT, message)
    }

    pub(crate) fn unknown(what: &str, number: u32) -> Self {
        Self::argument(format!("this library knows no {what} with the number {number}"))
    }

    pub(crate) fn sequence(message: impl ToString) -> Self {
        Self::new(LS_ERROR_SEQUENCE, message)
    }

    pub(crate) fn not_asked(kind: &str) -> Self {
        Self::sequence(format!("this call belongs within an LS_REQUEST_{kind}"))
    }

    fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no reason given");
        Self::new(LS_ERROR_PANIC, format!("Lockstride has a bug: {text}"))
    }
}

impl From<SessionError> for Failure {
    fn from(error: SessionError) -> Self {
        Self::new(session_code(&error), error)
    }
}

impl From<FileError> for Failure {
    fn from(error: FileError) -> Self {
        SessionError::from(error).into()
    }
}

impl From<SendError> for Failure {
    fn from(error: SendError) -> Self {
        let code = match error {
            SendError::NotStarted => LS_ERROR_NOT_STARTED,
            SendError::Ended => LS_ERROR_ENDED,
            SendError::NotPlaying { .. } | SendError::NoSeat => LS_ERROR_NO_SEAT,
            SendError::TooLarge { .. } => LS_ERROR_TOO_LARGE,
            SendError::QueueFull => LS_ERROR_FULL,
            SendError::NotConnected => LS_ERROR_NOT_CONNECTED,
            SendError::TooOften { .. } => LS_ERROR_TOO_OFTEN,
            SendError::Mispredicted => LS_ERROR_MISPREDICTED,
            SendError::Invalid { .. } => LS_ERROR_ARGUMENT,
            _ => LS_ERROR_OTHER,
        };
        Self::new(code, error)
    }
}

pub(crate) fn session_code(error: &SessionError) -> LsResult {
    match error {
        SessionError::Invalid { .. } => LS_ERROR_ARGUMENT,
        SessionError::Host { .. } => LS_ERROR_HOST,
        SessionError::Unreachable { .. } => LS_ERROR_UNREACHABLE,
        SessionError::Refused { .. } => LS_ERROR_REFUSED,
        SessionError::Lost { .. } => LS_ERROR_LOST,
        SessionError::Protocol { .. } => LS_ERROR_PROTOCOL,
        SessionError::Rewound => LS_ERROR_REWOUND,
        SessionError::Setup { .. } => LS_ERROR_SETUP,
        SessionError::State { .. } | SessionError::Panicked { .. } => LS_ERROR_STATE,
        SessionError::Incompatible { .. } => LS_ERROR_INCOMPATIBLE,
        SessionError::File { .. } => LS_ERROR_FILE,
        SessionError::Recording { .. } => LS_ERROR_RECORDING,
        SessionError::Mismatch { .. } => LS_ERROR_MISMATCH,
        SessionError::Gap { .. } => LS_ERROR_GAP,
        SessionError::Disputed { .. } => LS_ERROR_DISPUTED,
        SessionError::Left => LS_ERROR_LEFT,
        _ => LS_ERROR_OTHER,
    }
}

pub(crate) fn refusal_code(error: &SessionError) -> LsRefusal {
    let SessionError::Refused(refusal) = error else { return LS_REFUSAL_NONE };
    match refusal {
        Refusal::Protocol { .. } => LS_REFUSAL_PROTOCOL,
        Refusal::Game { .. } => LS_REFUSAL_GAME,
        Refusal::Version { .. } => LS_REFUSAL_VERSION,
        Refusal::RulesRevision { .. } => LS_REFUSAL_RULES_REVISION,
        Refusal::NoSuchRoom => LS_REFUSAL_NO_SUCH_ROOM,
        Refusal::RoomExists => LS_REFUSAL_ROOM_EXISTS,
        Refusal::RoomFull => LS_REFUSAL_ROOM_FULL,
        Refusal::SeatTaken => LS_REFUSAL_SEAT_TAKEN,
        Refusal::AlreadyStarted => LS_REFUSAL_ALREADY_STARTED,
        Refusal::NoSpectators => LS_REFUSAL_NO_SPECTATORS,
        Refusal::WrongPassword => LS_REFUSAL_WRONG_PASSWORD,
        Refusal::WrongToken => LS_REFUSAL_WRONG_TOKEN,
        Refusal::Limit { .. } => LS_REFUSAL_LIMIT,
        Refusal::Draining => LS_REFUSAL_DRAINING,
        Refusal::Kicked => LS_REFUSAL_KICKED,
        Refusal::Left => LS_REFUSAL_LEFT,
        Refusal::Replaced => LS_REFUSAL_REPLACED,
        Refusal::Diverged => LS_REFUSAL_DIVERGED,
        Refusal::NoDonor => LS_REFUSAL_NO_DONOR,
        Refusal::MatchGone => LS_REFUSAL_MATCH_GONE,
        Refusal::HostQuit => LS_REFUSAL_HOST_QUIT,
        Refusal::WrongRoom => LS_REFUSAL_WRONG_ROOM,
        Refusal::Ticket(TicketFault::Expired) => LS_REFUSAL_TICKET_EXPIRED,
        Refusal::Ticket(_) => LS_REFUSAL_TICKET,
        Refusal::NotReferee => LS_REFUSAL_NOT_REFEREE,
        Refusal::TooLateToReferee => LS_REFUSAL_TOO_LATE_TO_REFEREE,
        Refusal::Abandoned => LS_REFUSAL_ABANDONED,
        Refusal::Layout => LS_REFUSAL_LAYOUT,
        Refusal::MatchOver => LS_REFUSAL_MATCH_OVER,
        _ => LS_REFUSAL_OTHER,
    }
}
