// Angles as fractions of a turn, and trigonometry on them.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// A direction or a rotation, in steps of 2^-32 of a turn, from the x axis towards the y axis. Arithmetic wraps, so
    /// each direction has one value.
    /// </summary>
    public readonly struct Angle : IEquatable<Angle>
    {
        /// <summary>The bits after the point in a sine before it is rounded to an Fx.</summary>
        internal const int SineBits = 32;

        private const uint Quarter = 1 << 30;
        private const long TurnsPerRadian = 2_935_890_503_282_001_226; // 2^64 / 2π
        private const long Pi = 13_493_037_705; // 2^32 π

        // 2^32 (π/2)^n / n!, for n = 15, 13, … 1: the Taylor series of the sine of so many quarter turns.
        private static readonly ulong[] SineSeries =
            { 3, 244, 15_457, 689_090, 20_107_981, 342_277_223, 2_774_394_673, 6_746_518_852 };

        private Angle(int raw) => Raw = raw;

        /// <summary>Along the x axis.</summary>
        public static Angle Zero => default;

        /// <summary>90°, along the y axis.</summary>
        public static Angle QuarterTurn => new Angle((int)Quarter);

        /// <summary>180°, which is also -180°.</summary>
        public static Angle HalfTurn => new Angle(int.MinValue);

        /// <summary>The angle in steps. A half turn is <c>int.MinValue</c>.</summary>
        public int Raw { get; }

        /// <summary>The opposite rotation.</summary>
        public static Angle operator -(Angle a) => new Angle(-a.Raw);

        /// <summary>The sum.</summary>
        public static Angle operator +(Angle a, Angle b) => new Angle(a.Raw + b.Raw);

        /// <summary>The difference.</summary>
        public static Angle operator -(Angle a, Angle b) => new Angle(a.Raw - b.Raw);

        /// <summary>A multiple.</summary>
        public static Angle operator *(Angle a, int times) => new Angle(a.Raw * times);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Angle a, Angle b) => a.Raw == b.Raw;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Angle a, Angle b) => a.Raw != b.Raw;

        /// <summary>The angle of so many steps.</summary>
        public static Angle FromRaw(int raw) => new Angle(raw);

        /// <summary>An angle from turns: 0.25 is 90°.</summary>
        public static Angle FromTurns(Fx turns) => new Angle((int)(turns.Raw << 16));

        /// <summary>An angle from degrees.</summary>
        public static Angle FromDegrees(Fx degrees) => new Angle((int)Fx.FromRatio((degrees % 360).Raw, 360).Raw);

        /// <summary>An angle from radians.</summary>
        public static Angle FromRadians(Fx radians) =>
            new Angle((int)Wide.Product(radians.Raw, TurnsPerRadian).ShiftRounded(48).Low);

        /// <summary>The direction of (x, y): exact on the axes and diagonals, and zero for (0, 0).</summary>
        public static Angle Atan2(Fx y, Fx x)
        {
            new Vec2(x, y).MagnitudesIn31Bits(out ulong across, out ulong up);
            uint steps = up <= across ? FirstOctant(up, across) : Quarter - FirstOctant(across, up);
            var upper = new Angle((int)(x.Raw < 0 ? 2 * Quarter - steps : steps));
            return y.Raw < 0 ? -upper : upper;
        }

        /// <summary>Turns from -0.5 to 0.5.</summary>
        public Fx ToTurns() => Fx.FromProduct(Raw, 16);

        /// <summary>Degrees from -180 to 180.</summary>
        public Fx ToDegrees() => Fx.FromProduct(Raw * 360L, 16);

        /// <summary>Radians from -π to π.</summary>
        public Fx ToRadians() => Fx.FromProduct(Wide.Product(Raw, Pi), 47);

        /// <summary>The sine.</summary>
        public Fx Sin() => Fx.FromProduct(PreciseSin(), SineBits - Fx.FractionBits);

        /// <summary>The cosine.</summary>
        public Fx Cos() => (this + QuarterTurn).Sin();

        /// <summary>
        /// Whether <paramref name="other"/> is at most <paramref name="tolerance"/> away, either way round.
        /// </summary>
        public bool IsWithin(Angle other, Angle tolerance) =>
            Wide.Magnitude(StepsTo(other)) <= Wide.Magnitude(tolerance.Raw);

        /// <summary>This angle at 0 and <paramref name="to"/> at 1, the shorter way round.</summary>
        public Angle Lerp(Angle to, Fx t) =>
            new Angle(Raw + (int)Wide.Product(StepsTo(to), t.Raw).ShiftRounded(Fx.FractionBits).Low);

        /// <summary>
        /// Turns by at most <paramref name="limit"/> the shorter way round, and stops exactly at the goal.
        /// </summary>
        public Angle TurnTowards(Angle goal, Angle limit)
        {
            long most = Math.Abs((long)limit.Raw);
            return new Angle(Raw + (int)Math.Max(-most, Math.Min(StepsTo(goal), most)));
        }

        /// <inheritdoc/>
        public bool Equals(Angle other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Angle other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Raw;

        /// <summary>Degrees, as in <c>-22.5°</c>.</summary>
        public override string ToString() => ToDegrees() + "°";

        /// <summary>
        /// The sine with <see cref="SineBits"/> after the point. Folding into one quadrant makes it symmetric.
        /// </summary>
        internal long PreciseSin()
        {
            ulong steps = Wide.Magnitude(Raw);
            return (long)FirstQuadrantSine(steps > Quarter ? 2 * Quarter - steps : steps) * Math.Sign(Raw);
        }

        private static ulong FirstQuadrantSine(ulong steps)
        {
            if (steps == Quarter)
            {
                return 1UL << SineBits;
            }
            ulong square = steps * steps >> 29, sum = 0;
            foreach (ulong term in SineSeries)
            {
                sum = term - (sum * square >> 31);
            }
            return sum * steps >> 30;
        }

        // Measuring back from the diagonal keeps the tangent small, and so the series short.
        private static uint FirstOctant(ulong low, ulong high) =>
            low == 0 ? 0
            : 12 * low <= 5 * high ? SmallArctangent((low << 32) / high)
            : Quarter / 2 - SmallArctangent(((high - low) << 32) / (high + low));

        private static uint SmallArctangent(ulong tangent)
        {
            ulong square = tangent * tangent >> 32, sum = 0;
            for (int power = 19; power > 0; power -= 2)
            {
                sum = (1UL << 32) / (ulong)power - (sum * square >> 32);
            }
            ulong radians = sum * tangent >> 32;
            return (uint)((radians * (TurnsPerRadian >> 32) + (1UL << 31)) >> 32);
        }

        // Where both ways are equal, the way alternates by quadrant, so that a mirrored unit turns the mirrored way.
        private long StepsTo(Angle to)
        {
            int steps = to.Raw - Raw;
            return steps == int.MinValue && (Raw & Quarter) == 0 ? 1L << 31 : steps;
        }
    }
}
