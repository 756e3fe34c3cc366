// A seat as the rules see it.
#nullable enable

namespace Lockstride
{
    /// <summary>A seat as the rules see it.</summary>
    public sealed class Player
    {
        internal Player(int seat, SeatStatus status, string name, string? identity, IState? settings) =>
            (Seat, Status, Name, Identity, Settings) = (seat, status, name, identity, settings);

        /// <summary>Which seat, from 0 to 63.</summary>
        public int Seat { get; }

        /// <summary>Who plays it.</summary>
        public SeatStatus Status { get; }

        /// <summary>Its player's name. It holds no control characters, but may hold rich-text tags.</summary>
        public string Name { get; }

        /// <summary>Who its player is, by the ticket that the relay has checked; null on a relay without tickets.</summary>
        public string? Identity { get; }

        /// <summary>
        /// What its player chose: of any registered class, so test it with <c>as</c>. Null if missing or malformed.
        /// </summary>
        public IState? Settings { get; }
    }
}
