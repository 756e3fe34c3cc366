// What a session can be doing.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a session is doing. Each is a state to show, and none is an error. More may come.</summary>
    public enum StatusKind
    {
        /// <summary>Something that has no number of its own.</summary>
        Other = (int)LS_STATUS_OTHER,
        /// <summary>It is reaching the relay for the first time.</summary>
        Connecting = (int)LS_STATUS_CONNECTING,
        /// <summary>It is in a room whose match has not started.</summary>
        Lobby = (int)LS_STATUS_LOBBY,
        /// <summary>It is getting the match from another player.</summary>
        Loading = (int)LS_STATUS_LOADING,
        /// <summary>Ticks run on time.</summary>
        Playing = (int)LS_STATUS_PLAYING,
        /// <summary>Ticks run as fast as they can, on the way back to the present.</summary>
        CatchingUp = (int)LS_STATUS_CATCHING_UP,
        /// <summary>A tick is due, and its turn has not come.</summary>
        Waiting = (int)LS_STATUS_WAITING,
        /// <summary>The match is paused.</summary>
        Paused = (int)LS_STATUS_PAUSED,
        /// <summary>It has lost the relay, and tries to get back. Commands queue meanwhile.</summary>
        Reconnecting = (int)LS_STATUS_RECONNECTING,
        /// <summary>The match has ended here. The other players' final hashes are yet to be compared.</summary>
        Finishing = (int)LS_STATUS_FINISHING,
        /// <summary>The match is over, and nobody needs this session any more.</summary>
        Finished = (int)LS_STATUS_FINISHED,
        /// <summary>A replay is on its way to the tick that was sought.</summary>
        Seeking = (int)LS_STATUS_SEEKING,
        /// <summary>A replay has played its last tick, and can still seek.</summary>
        ReplayEnded = (int)LS_STATUS_REPLAY_ENDED,
        /// <summary>The session has failed or left. A failed host's relay serves on while it is updated.</summary>
        Ended = (int)LS_STATUS_ENDED,
        /// <summary>Its host or its relay is gone, and the match is moving to another. Commands queue meanwhile.</summary>
        Migrating = (int)LS_STATUS_MIGRATING,
    }
}
