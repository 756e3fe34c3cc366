// Who plays a seat.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>Who plays a seat. It changes on the same tick on every peer.</summary>
    public enum SeatStatus
    {
        /// <summary>No peer has played it.</summary>
        Open = (int)LS_SEAT_OPEN,
        /// <summary>A peer plays it.</summary>
        Playing = (int)LS_SEAT_PLAYING,
        /// <summary>Its player has given up, and may still be watching.</summary>
        Resigned = (int)LS_SEAT_RESIGNED,
        /// <summary>Its player has gone for good.</summary>
        Left = (int)LS_SEAT_LEFT,
        /// <summary>Its player has been silent too long, or kept diverging. A silent one may come back.</summary>
        Dropped = (int)LS_SEAT_DROPPED,
        /// <summary>The owner has thrown its player out.</summary>
        Kicked = (int)LS_SEAT_KICKED,
    }
}
