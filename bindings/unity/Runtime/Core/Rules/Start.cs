// What a first state is made from.
#nullable enable

namespace Lockstride
{
    /// <summary>What a first state is made from, beside the setup. It is the same on every peer.</summary>
    public sealed class Start
    {
        internal Start(ulong seed, int tickRate) =>
            (Seed, TickRate, Rng) = (seed, tickRate, new Rng(seed, ulong.MaxValue));

        /// <summary>
        /// Every seat, in order. One that is open has no peer: play it inside the step, or keep it for a late joiner.
        /// </summary>
        public ListView<Player> Players { get; } = new ListView<Player>();

        /// <summary>The match's seed.</summary>
        public ulong Seed { get; }

        /// <summary>Random numbers for making the first state, independent of those of the ticks.</summary>
        public Rng Rng { get; }

        /// <summary>Ticks a second at the start.</summary>
        public int TickRate { get; }
    }
}
