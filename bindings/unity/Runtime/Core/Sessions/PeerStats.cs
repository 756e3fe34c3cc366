// Another player's figures.
#nullable enable
using System;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>How a player's peer is doing, as the relay saw it within the last second.</summary>
    public readonly struct PeerStats
    {
        private readonly LsSeatView raw;

        internal PeerStats(LsSeatView raw) => this.raw = raw;

        /// <summary>Whether the relay hears from it.</summary>
        public bool IsPresent => raw.is_present != 0;

        /// <summary>Its round trip to the relay.</summary>
        public TimeSpan RoundTrip => Interop.Micros(raw.round_trip_us);

        /// <summary>What one tick costs its machine.</summary>
        public TimeSpan TickCost => Interop.Micros(raw.tick_cost_us);

        /// <summary>The share of datagrams that it misses, in thousandths.</summary>
        public int LossPermille => (int)raw.loss_permille;

        /// <summary>How far its state is behind the newest turn that can have reached it.</summary>
        public long TicksBehind => raw.ticks_behind;

        /// <summary>The protocol bytes that it sends.</summary>
        public long UpBytesPerSecond => raw.up_bytes_per_s;

        /// <summary>The protocol bytes that it is sent.</summary>
        public long DownBytesPerSecond => raw.down_bytes_per_s;
    }
}
