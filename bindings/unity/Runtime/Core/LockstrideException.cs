// Why something can't be done, or a session can't go on.
#nullable enable
using System;
using System.IO;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What kind of thing has gone wrong. More kinds may come.</summary>
    public enum ErrorKind
    {
        /// <summary>Something that has no kind of its own.</summary>
        Other = LS_ERROR_OTHER,
        /// <summary>An argument, an option or an invite is not valid.</summary>
        Invalid = LS_ERROR_ARGUMENT,
        /// <summary>The native library is missing, too old or has failed.</summary>
        Library = LS_ERROR_PANIC,
        /// <summary>The bytes or the text are not the map or the world that was expected.</summary>
        Data = LS_ERROR_DATA,
        /// <summary>A world holds all the units that it can, or a queue all that may wait.</summary>
        Full = LS_ERROR_FULL,
        /// <summary>A relay could not be started in this process.</summary>
        Host = LS_ERROR_HOST,
        /// <summary>The relay could not be reached.</summary>
        Unreachable = LS_ERROR_UNREACHABLE,
        /// <summary>The relay has turned the session away: see <see cref="LockstrideException.Refusal"/>.</summary>
        Refused = LS_ERROR_REFUSED,
        /// <summary>The relay was lost, and didn't come back in time. The match can still be resumed.</summary>
        Lost = LS_ERROR_LOST,
        /// <summary>The relay has sent something that no honest one does.</summary>
        Protocol = LS_ERROR_PROTOCOL,
        /// <summary>A restarted relay has rebuilt the match without commands of this session's that had run.</summary>
        Rewound = LS_ERROR_REWOUND,
        /// <summary>The game can't read the setup, or can't start from it.</summary>
        Setup = LS_ERROR_SETUP,
        /// <summary>The state could not be stepped, saved or loaded. The session keeps its seats.</summary>
        State = LS_ERROR_STATE,
        /// <summary>A save or a replay is of another game, version, layout or rules revision.</summary>
        Incompatible = LS_ERROR_INCOMPATIBLE,
        /// <summary>A save, a replay or a report can't be read or written.</summary>
        File = LS_ERROR_FILE,
        /// <summary>A recording could not be started.</summary>
        Recording = LS_ERROR_RECORDING,
        /// <summary>
        /// The same ticks have given two states: here and in a replay, or in the twins of a sync test.
        /// </summary>
        Mismatch = LS_ERROR_MISMATCH,
        /// <summary>The session has left the match.</summary>
        Left = LS_ERROR_LEFT,
        /// <summary>A replay can't be verified, as it takes a state on trust that its ticks don't lead to.</summary>
        Gap = LS_ERROR_GAP,
        /// <summary>
        /// A replay can't be verified, as its match was disputed: see <see cref="LockstrideException.WrongSeats"/>.
        /// </summary>
        Disputed = LS_ERROR_DISPUTED,
        /// <summary>The match has not started here yet.</summary>
        NotStarted = LS_ERROR_NOT_STARTED,
        /// <summary>Nothing was sent, as the match has ended for this session.</summary>
        Ended = LS_ERROR_ENDED,
        /// <summary>Nothing was sent, as the session doesn't play that seat, or any.</summary>
        NoSeat = LS_ERROR_NO_SEAT,
        /// <summary>Nothing was sent, as the command is over the limit.</summary>
        TooLarge = LS_ERROR_TOO_LARGE,
        /// <summary>Nothing was sent, as there is no connection to the relay at the moment.</summary>
        NotConnected = LS_ERROR_NOT_CONNECTED,
        /// <summary>Nothing was sent: messages and controls are limited to 10 a second, or 40 at once.</summary>
        TooOften = LS_ERROR_TOO_OFTEN,
        /// <summary>Nothing was sent, as a rollback has taken back the units that the command names.</summary>
        Mispredicted = LS_ERROR_MISPREDICTED,
    }

    /// <summary>
    /// Why something can't be done, in words for a player. If the game's own code threw, that is the inner exception.
    /// Waiting, stalling and reconnecting are no errors: see <see cref="Status"/>.
    /// </summary>
    public sealed class LockstrideException : Exception
    {
        internal LockstrideException(ErrorKind kind, string message, Exception? cause = null)
            : base(message, cause) => Kind = kind;

        internal unsafe LockstrideException(in LsSessionInfo info, Exception? cause)
            : this(Interop.KindOf(info.error), Interop.Text(info.error_message), cause)
        {
            (Refusal, WrongSeats) = ((Refusal)info.refusal, new SeatSet(info.wrong_seats));
            Tick = Kind is ErrorKind.Mismatch or ErrorKind.Gap or ErrorKind.Disputed ? (long)info.error_tick : null;
        }

        /// <summary>What kind of thing has gone wrong.</summary>
        public ErrorKind Kind { get; }

        /// <summary>Why the relay has turned the session away, if it has.</summary>
        public Refusal Refusal { get; }

        /// <summary>
        /// Where a replay has failed: the tick that gave another state, the beginning of a gap, or the tick after which
        /// the sides of a dispute differed.
        /// </summary>
        public long? Tick { get; }

        /// <summary>
        /// For a disputed replay: the seats whose state was not the one that the rules give here; none if it can't tell.
        /// </summary>
        public SeatSet WrongSeats { get; }

        /// <summary>For an exception from a game's code or its description.</summary>
        internal static LockstrideException Of(ErrorKind kind, string failure, Exception cause) =>
            new LockstrideException(kind, Words(failure, cause), cause);

        internal static string Words(string failure, Exception cause)
        {
            string type = cause is InvalidDataException or LockstrideException ? "" : cause.GetType().Name + ": ";
            return $"{failure}: {type}{cause.Message}";
        }
    }
}
