// The game time of one tick, and rates per second as amounts per tick.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>The stretch of game time that one tick covers.</summary>
    public readonly struct TickSpan
    {
        private const int MaxRate = 1000;

        private readonly ulong second;
        private readonly uint tickInSecond;
        private readonly int rateLessOne; // So that the default value divides by one, not by zero.

        /// <summary>
        /// The span of a tick at a steady rate of 1 to 1,000 ticks a second, for use outside a session.
        /// </summary>
        public TickSpan(long tick, int rate)
        {
            if (tick < 0 || rate < 1 || rate > MaxRate)
            {
                throw new ArgumentException(
                    $"tick {tick} at a rate of {rate}: ticks count from 0, at 1 to {MaxRate} a second");
            }
            this = new TickSpan((ulong)(tick / rate), (uint)(tick % rate), (uint)rate);
        }

        internal TickSpan(ulong second, uint tickInSecond, uint rate) =>
            (this.second, this.tickInSecond, rateLessOne) = (second, tickInSecond, (int)rate - 1);

        /// <summary>Ticks in this game second.</summary>
        public int Rate => rateLessOne + 1;

        /// <summary>When the tick starts, rounded down to a nanosecond.</summary>
        public GameTime Start => TimeAfter(tickInSecond);

        /// <summary>When the tick ends, which is when the next starts.</summary>
        public GameTime End => TimeAfter(tickInSecond + 1);

        /// <summary>This tick's share of an amount a second. The shares of a second add up to it exactly.</summary>
        public Fx PerSecond(Fx amount) => Fx.FromRaw(PerSecondInt(amount.Raw));

        /// <summary>
        /// The same in whole numbers: 3 a second at 20 ticks a second is 1 on three ticks and 0 on the rest.
        /// </summary>
        public long PerSecondInt(long amount)
        {
            ulong magnitude = Wide.Magnitude(amount);
            long share = (long)(TotalAfter(tickInSecond + 1, magnitude) - TotalAfter(tickInSecond, magnitude));
            return amount < 0 ? -share : share;
        }

        /// <summary>
        /// How many multiples of a period fall after this tick's start and up to its end: a repeating timer with no
        /// state, counted from the start of the match. A zero period gives 0.
        /// </summary>
        public int Every(GameTime period) =>
            period.Nanos == 0 ? 0 : (int)(End.Nanos / period.Nanos - Start.Nanos / period.Nanos);

        internal Native.LsSpan ToNative() =>
            new Native.LsSpan { second = second, tick_in_second = tickInSecond, rate = (uint)Rate };

        // amount * ticks / rate, rounded down, in parts that can't overflow.
        private ulong TotalAfter(uint ticks, ulong amount) =>
            amount / (uint)Rate * ticks + amount % (uint)Rate * ticks / (uint)Rate;

        private GameTime TimeAfter(uint ticks) =>
            GameTime.Product(second, GameTime.NanosPerSecond)
            + GameTime.FromNanos(TotalAfter(ticks, GameTime.NanosPerSecond));
    }
}
