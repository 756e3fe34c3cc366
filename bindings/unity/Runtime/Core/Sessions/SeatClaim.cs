// One more seat for a session to take.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>One more seat for a session to take, for a bot or a second player at this machine.</summary>
    public sealed class SeatClaim
    {
        /// <summary>Claims a seat in a player's name.</summary>
        public SeatClaim(string name) => Name = name ?? throw new ArgumentNullException(nameof(name));

        /// <summary>Its player's name.</summary>
        public string Name { get; }

        /// <summary>The seat to take; the lowest free one by default.</summary>
        public int? Seat { get; set; }

        /// <summary>What its player has chosen.</summary>
        public IState? Settings { get; set; }
    }
}
