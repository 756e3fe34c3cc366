// The fixed-point number and its arithmetic.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// A fixed-point number, in steps of 1/65,536. Results round to the nearest step, halves away from zero, and
    /// saturate at about ±1.4e14. Dividing by zero saturates too, and 0/0 is 0.
    /// </summary>
    /// <example><c>Fx speed = 3; Fx radius = (Fx)0.4; Fx third = Fx.FromRatio(1, 3);</c></example>
    [Serializable]
    public partial struct Fx : IEquatable<Fx>, IComparable<Fx>
    {
        internal const int FractionBits = 16;
        private const long Steps = 1 << FractionBits;

        // Unity stores no field that is readonly, so this one isn't, though nothing changes it. Scenes hold it by its name.
#pragma warning disable IDE0044
#if UNITY_5_3_OR_NEWER
        [UnityEngine.SerializeField]
#endif
        private long raw;
#pragma warning restore IDE0044

        private Fx(long raw) => this.raw = raw;

        /// <summary>0.</summary>
        public static Fx Zero => default;

        /// <summary>The smallest positive value, one step.</summary>
        public static Fx Epsilon => new Fx(1);

        /// <summary>0.5.</summary>
        public static Fx Half => new Fx(Steps / 2);

        /// <summary>1.</summary>
        public static Fx One => new Fx(Steps);

        /// <summary>The value nearest to π.</summary>
        public static Fx Pi => new Fx(205_887);

        /// <summary>The largest value, one step below 2^47.</summary>
        public static Fx MaxValue => new Fx(long.MaxValue);

        /// <summary>The smallest value, which is exactly <c>-MaxValue</c>.</summary>
        public static Fx MinValue => new Fx(-long.MaxValue);

        /// <summary>The value in steps.</summary>
        public readonly long Raw => raw;

        /// <summary>A whole number.</summary>
        public static implicit operator Fx(int value) => new Fx(value * Steps);

        /// <summary>The negation.</summary>
        public static Fx operator -(Fx a) => new Fx(-a.Raw);

        /// <summary>The sum.</summary>
        public static Fx operator +(Fx a, Fx b)
        {
            long sum = a.Raw + b.Raw;
            bool overflows = ((a.Raw ^ sum) & (b.Raw ^ sum)) < 0;
            return !overflows ? FromRaw(sum) : a.Raw < 0 ? MinValue : MaxValue;
        }

        /// <summary>The difference.</summary>
        public static Fx operator -(Fx a, Fx b) => a + -b;

        /// <summary>The product.</summary>
        public static Fx operator *(Fx a, Fx b) => FromProduct(Wide.Product(a.Raw, b.Raw), FractionBits);

        /// <summary>The quotient.</summary>
        public static Fx operator /(Fx a, Fx b) => FromRatio(a.Raw, b.Raw);

        /// <summary>The remainder, with the sign of <paramref name="a"/>; that itself for a zero divisor.</summary>
        public static Fx operator %(Fx a, Fx b) => b.Raw == 0 ? a : new Fx(a.Raw % b.Raw);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Fx a, Fx b) => a.Raw == b.Raw;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Fx a, Fx b) => a.Raw != b.Raw;

        /// <summary>Whether the first is smaller.</summary>
        public static bool operator <(Fx a, Fx b) => a.Raw < b.Raw;

        /// <summary>Whether the first is larger.</summary>
        public static bool operator >(Fx a, Fx b) => a.Raw > b.Raw;

        /// <summary>Whether the first is no larger.</summary>
        public static bool operator <=(Fx a, Fx b) => a.Raw <= b.Raw;

        /// <summary>Whether the first is no smaller.</summary>
        public static bool operator >=(Fx a, Fx b) => a.Raw >= b.Raw;

        /// <summary>The value of so many steps. <c>long.MinValue</c> becomes <see cref="MinValue"/>.</summary>
        public static Fx FromRaw(long raw) => new Fx(raw == long.MinValue ? -long.MaxValue : raw);

        /// <summary>The value nearest to a fraction.</summary>
        public static Fx FromRatio(long numerator, long denominator) =>
            new Fx(Wide.Product(numerator, Steps).DivideRounded(denominator));

        /// <summary>The smaller value.</summary>
        public static Fx Min(Fx a, Fx b) => b < a ? b : a;

        /// <summary>The larger value.</summary>
        public static Fx Max(Fx a, Fx b) => b > a ? b : a;

        /// <summary>
        /// The whole part, rounded towards zero and clamped. For a grid cell, use <c>Floor().ToInt()</c>.
        /// </summary>
        public readonly int ToInt() => (int)Math.Max(int.MinValue, Math.Min(Raw / Steps, int.MaxValue));

        /// <summary>The distance from zero.</summary>
        public readonly Fx Abs() => Raw < 0 ? -this : this;

        /// <summary>-1, 0 or 1.</summary>
        public readonly Fx Signum() => Math.Sign(Raw);

        /// <summary>The nearest value within the bounds, or <paramref name="high"/> if they cross.</summary>
        public readonly Fx Clamp(Fx low, Fx high) => Min(Max(this, low), high);

        /// <summary>The whole number at or below.</summary>
        public readonly Fx Floor() => FromRaw(Raw & -Steps);

        /// <summary>The whole number at or above.</summary>
        public readonly Fx Ceil() => -(-this).Floor();

        /// <summary>The nearest whole number, with halves away from zero.</summary>
        public readonly Fx Round() => new Fx(Wide.Product(FromProduct(Raw, FractionBits).Raw, Steps).Saturated());

        /// <summary>The whole part, rounded towards zero.</summary>
        public readonly Fx Trunc() => new Fx(Raw - Raw % Steps);

        /// <summary>The part after the point, with this value's sign.</summary>
        public readonly Fx Fract() => new Fx(Raw % Steps);

        /// <summary>The value nearest to the square root, or 0 for a negative number.</summary>
        public readonly Fx Sqrt() => Raw <= 0 ? Zero : new Fx((long)Wide.Product(Raw, Steps).SqrtRounded());

        /// <summary>This value at 0, <paramref name="to"/> at 1, and the line through them elsewhere.</summary>
        public readonly Fx Lerp(Fx to, Fx t)
        {
            Wide change = Wide.Product(to.Raw, t.Raw) - Wide.Product(Raw, t.Raw);
            return new Fx((change.ShiftRounded(FractionBits) + Raw).Saturated());
        }

        /// <summary><c>this * factor / divisor</c>, rounded once and with no overflow in between.</summary>
        public readonly Fx MulDiv(Fx factor, Fx divisor) => new Fx(Wide.Product(Raw, factor.Raw).DivideRounded(divisor.Raw));

        /// <inheritdoc/>
        public readonly int CompareTo(Fx other) => Raw.CompareTo(other.Raw);

        /// <inheritdoc/>
        public readonly bool Equals(Fx other) => this == other;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Fx other && this == other;

        /// <inheritdoc/>
        public override readonly int GetHashCode() => Raw.GetHashCode();

        /// <summary>Rounds away the extra bits that a product has after the point.</summary>
        internal static Fx FromProduct(Wide product, int extraBits) =>
            new Fx(product.ShiftRounded(extraBits).Saturated());
    }
}
