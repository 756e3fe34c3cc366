// Why a relay turns a session away.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>Why a relay has turned a session away. More reasons may come.</summary>
    public enum Refusal
    {
        /// <summary>It hasn't.</summary>
        None = (int)LS_REFUSAL_NONE,
        /// <summary>For a reason that only the message gives.</summary>
        Other = (int)LS_REFUSAL_OTHER,
        /// <summary>The relay speaks another protocol.</summary>
        Protocol = (int)LS_REFUSAL_PROTOCOL,
        /// <summary>The room plays another game.</summary>
        Game = (int)LS_REFUSAL_GAME,
        /// <summary>The room plays another version of the game.</summary>
        Version = (int)LS_REFUSAL_VERSION,
        /// <summary>The room plays by another rules revision.</summary>
        RulesRevision = (int)LS_REFUSAL_RULES_REVISION,
        /// <summary>There is no room of that name.</summary>
        NoSuchRoom = (int)LS_REFUSAL_NO_SUCH_ROOM,
        /// <summary>There is a room of that name already.</summary>
        RoomExists = (int)LS_REFUSAL_ROOM_EXISTS,
        /// <summary>The room has no free seat.</summary>
        RoomFull = (int)LS_REFUSAL_ROOM_FULL,
        /// <summary>That seat is taken.</summary>
        SeatTaken = (int)LS_REFUSAL_SEAT_TAKEN,
        /// <summary>The match has started, and takes no late players.</summary>
        AlreadyStarted = (int)LS_REFUSAL_ALREADY_STARTED,
        /// <summary>The room takes no spectators.</summary>
        NoSpectators = (int)LS_REFUSAL_NO_SPECTATORS,
        /// <summary>The password is wrong.</summary>
        WrongPassword = (int)LS_REFUSAL_WRONG_PASSWORD,
        /// <summary>The seat token was not made by this relay.</summary>
        WrongToken = (int)LS_REFUSAL_WRONG_TOKEN,
        /// <summary>One of the relay's limits is reached.</summary>
        Limit = (int)LS_REFUSAL_LIMIT,
        /// <summary>The relay is shutting down.</summary>
        Draining = (int)LS_REFUSAL_DRAINING,
        /// <summary>The owner has kicked this player or spectator, or has banned its address.</summary>
        Kicked = (int)LS_REFUSAL_KICKED,
        /// <summary>This player has left the match.</summary>
        Left = (int)LS_REFUSAL_LEFT,
        /// <summary>The seat has passed to another program.</summary>
        Replaced = (int)LS_REFUSAL_REPLACED,
        /// <summary>This game kept computing another state than the others.</summary>
        Diverged = (int)LS_REFUSAL_DIVERGED,
        /// <summary>No player is there to hand over the match.</summary>
        NoDonor = (int)LS_REFUSAL_NO_DONOR,
        /// <summary>None of the match's players is left.</summary>
        MatchGone = (int)LS_REFUSAL_MATCH_GONE,
        /// <summary>The host has quit.</summary>
        HostQuit = (int)LS_REFUSAL_HOST_QUIT,
        /// <summary>The seat token is for another room than the one that was named.</summary>
        WrongRoom = (int)LS_REFUSAL_WRONG_ROOM,
        /// <summary>The room's build has the same version of the game, and types of another layout.</summary>
        Layout = (int)LS_REFUSAL_LAYOUT,
        /// <summary>The match has been played to its end, and its room has closed.</summary>
        MatchOver = (int)LS_REFUSAL_MATCH_OVER,
        /// <summary>The relay requires a ticket, and the session has none that will do. The message says why.</summary>
        Ticket = (int)LS_REFUSAL_TICKET,
        /// <summary>The ticket has expired, and its holder has no place in the room to come back to.</summary>
        TicketExpired = (int)LS_REFUSAL_TICKET_EXPIRED,
        /// <summary>A referee needs a referee's ticket, or on a relay without tickets has to make the room.</summary>
        NotReferee = (int)LS_REFUSAL_NOT_REFEREE,
        /// <summary>The match has gone on too long for a referee to check it from its start.</summary>
        TooLateToReferee = (int)LS_REFUSAL_TOO_LATE_TO_REFEREE,
        /// <summary>For a referee: every player has gone before the match had an outcome.</summary>
        Abandoned = (int)LS_REFUSAL_ABANDONED,
    }
}
