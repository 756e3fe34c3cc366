// Instants and lengths of game time.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// A length of game time, or an instant as the time since the match began. It is independent of the tick rate and
    /// of any real clock. Arithmetic saturates at zero and at <see cref="MaxValue"/>.
    /// </summary>
    public readonly struct GameTime : IEquatable<GameTime>, IComparable<GameTime>
    {
        internal const uint NanosPerSecond = 1_000_000_000;

        private GameTime(ulong nanos) => Nanos = nanos;

        /// <summary>No time, or the start of the match.</summary>
        public static GameTime Zero => default;

        /// <summary>The longest time, about 584 years.</summary>
        public static GameTime MaxValue => new GameTime(ulong.MaxValue);

        /// <summary>Nanoseconds.</summary>
        public ulong Nanos { get; }

        /// <summary>The sum.</summary>
        public static GameTime operator +(GameTime a, GameTime b) =>
            a.Nanos + b.Nanos < a.Nanos ? MaxValue : new GameTime(a.Nanos + b.Nanos);

        /// <summary>The difference.</summary>
        public static GameTime operator -(GameTime a, GameTime b) => a < b ? Zero : new GameTime(a.Nanos - b.Nanos);

        /// <summary>A multiple. A negative one is zero.</summary>
        public static GameTime operator *(GameTime a, int times) => Product(a.Nanos, (ulong)Math.Max(times, 0));

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(GameTime a, GameTime b) => a.Nanos == b.Nanos;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(GameTime a, GameTime b) => a.Nanos != b.Nanos;

        /// <summary>Whether the first is earlier.</summary>
        public static bool operator <(GameTime a, GameTime b) => a.Nanos < b.Nanos;

        /// <summary>Whether the first is later.</summary>
        public static bool operator >(GameTime a, GameTime b) => a.Nanos > b.Nanos;

        /// <summary>Whether the first is no later.</summary>
        public static bool operator <=(GameTime a, GameTime b) => a.Nanos <= b.Nanos;

        /// <summary>Whether the first is no earlier.</summary>
        public static bool operator >=(GameTime a, GameTime b) => a.Nanos >= b.Nanos;

        /// <summary>Seconds, to the nearest nanosecond. Negative ones count as zero.</summary>
        public static GameTime FromSeconds(Fx seconds)
        {
            Wide nanos = Wide.Product(Math.Max(seconds.Raw, 0), NanosPerSecond).ShiftRounded(Fx.FractionBits);
            return nanos.High == 0 ? new GameTime(nanos.Low) : MaxValue;
        }

        /// <summary>Whole milliseconds. Negative ones count as zero.</summary>
        public static GameTime FromMillis(long millis) => Product((ulong)Math.Max(millis, 0), 1_000_000);

        /// <summary>Whole nanoseconds.</summary>
        public static GameTime FromNanos(ulong nanos) => new GameTime(nanos);

        /// <summary>Seconds, to the nearest step.</summary>
        public Fx ToSeconds() =>
            Fx.FromRaw((long)(Nanos / NanosPerSecond) << Fx.FractionBits)
            + Fx.FromRatio((long)(Nanos % NanosPerSecond), NanosPerSecond);

        /// <inheritdoc/>
        public int CompareTo(GameTime other) => Nanos.CompareTo(other.Nanos);

        /// <inheritdoc/>
        public bool Equals(GameTime other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is GameTime other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Nanos.GetHashCode();

        /// <summary>Seconds, as in <c>1.5s</c>.</summary>
        public override string ToString() => FormattableString.Invariant($"{(decimal)Nanos / NanosPerSecond}s");

        internal static GameTime Product(ulong nanos, ulong times)
        {
            Wide product = Wide.UnsignedProduct(nanos, times);
            return product.High == 0 ? new GameTime(product.Low) : MaxValue;
        }
    }
}
