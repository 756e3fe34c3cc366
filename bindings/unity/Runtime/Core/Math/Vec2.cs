// The two-dimensional vector.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>A position, offset or velocity in the plane. Products are summed exactly and rounded once.</summary>
    [Serializable]
    public struct Vec2 : IEquatable<Vec2>
    {
        // As in Fx, these are for Unity to store.
#pragma warning disable IDE0044
#if UNITY_5_3_OR_NEWER
        [UnityEngine.SerializeField]
#endif
        private Fx x, y;
#pragma warning restore IDE0044

        /// <summary>(x, y).</summary>
        public Vec2(Fx x, Fx y) => (this.x, this.y) = (x, y);

        /// <summary>(0, 0).</summary>
        public static Vec2 Zero => default;

        /// <summary>The first coordinate.</summary>
        public readonly Fx X => x;

        /// <summary>The second coordinate.</summary>
        public readonly Fx Y => y;

        /// <summary>The opposite vector.</summary>
        public static Vec2 operator -(Vec2 a) => new Vec2(-a.X, -a.Y);

        /// <summary>The sum.</summary>
        public static Vec2 operator +(Vec2 a, Vec2 b) => new Vec2(a.X + b.X, a.Y + b.Y);

        /// <summary>The difference.</summary>
        public static Vec2 operator -(Vec2 a, Vec2 b) => new Vec2(a.X - b.X, a.Y - b.Y);

        /// <summary>The vector, scaled.</summary>
        public static Vec2 operator *(Vec2 a, Fx factor) => new Vec2(a.X * factor, a.Y * factor);

        /// <summary>The vector, scaled.</summary>
        public static Vec2 operator *(Fx factor, Vec2 a) => a * factor;

        /// <summary>The vector, divided.</summary>
        public static Vec2 operator /(Vec2 a, Fx divisor) => new Vec2(a.X / divisor, a.Y / divisor);

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(Vec2 a, Vec2 b) => a.X == b.X && a.Y == b.Y;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(Vec2 a, Vec2 b) => !(a == b);

        /// <summary>The vector of length 1 that points along an angle.</summary>
        public static Vec2 FromAngle(Angle angle) => new Vec2(angle.Cos(), angle.Sin());

        /// <summary>The smaller of each coordinate.</summary>
        public static Vec2 Min(Vec2 a, Vec2 b) => new Vec2(Fx.Min(a.X, b.X), Fx.Min(a.Y, b.Y));

        /// <summary>The larger of each coordinate.</summary>
        public static Vec2 Max(Vec2 a, Vec2 b) => new Vec2(Fx.Max(a.X, b.X), Fx.Max(a.Y, b.Y));

        /// <summary>The direction in which this points, or zero for the zero vector.</summary>
        public readonly Angle ToAngle() => Angle.Atan2(Y, X);

        /// <summary>The dot product.</summary>
        public readonly Fx Dot(Vec2 other) => Fx.FromProduct(ExactDot(other), Fx.FractionBits);

        /// <summary>
        /// The cross product: positive when the shorter turn to <paramref name="other"/> is from x to y.
        /// </summary>
        public readonly Fx Cross(Vec2 other) => Perp().Dot(other);

        /// <summary>This vector turned a quarter turn, from x towards y.</summary>
        public readonly Vec2 Perp() => new Vec2(-Y, X);

        /// <summary>The value nearest to the length.</summary>
        public readonly Fx Length() => Fx.FromRaw((long)Math.Min(ExactDot(this).SqrtRounded(), long.MaxValue));

        /// <summary>The square of the length.</summary>
        public readonly Fx LengthSquared() => Dot(this);

        /// <summary>The distance to a point.</summary>
        public readonly Fx Distance(Vec2 other) => (other - this).Length();

        /// <summary>The square of the distance to a point.</summary>
        public readonly Fx DistanceSquared(Vec2 other) => (other - this).LengthSquared();

        /// <summary>
        /// Whether a point is at most <paramref name="range"/> away. Nothing is rounded, and no root is taken.
        /// </summary>
        public readonly bool IsWithin(Vec2 other, Fx range)
        {
            Vec2 offset = other - this;
            return range.Raw >= 0 && offset.ExactDot(offset).IsAtMost(Wide.Product(range.Raw, range.Raw));
        }

        /// <summary>The vector of length 1 in this direction, or zero for the zero vector.</summary>
        public readonly Vec2 Normalize() => WithLength(Fx.One);

        /// <summary>The vector of that length in this direction, or zero for the zero vector.</summary>
        public readonly Vec2 WithLength(Fx length)
        {
            // At 31 bits, the shortest vector's length is as precise as the longest's.
            MagnitudesIn31Bits(out ulong x, out ulong y);
            Fx norm = Fx.FromRaw((long)((Wide)(long)(x * x + y * y)).SqrtRounded());
            return new Vec2(
                Fx.FromRaw((long)x * Math.Sign(X.Raw)).MulDiv(length, norm),
                Fx.FromRaw((long)y * Math.Sign(Y.Raw)).MulDiv(length, norm));
        }

        /// <summary>This vector, shortened to the limit if it is longer. A negative limit counts as zero.</summary>
        public readonly Vec2 ClampLength(Fx limit) => IsWithin(Zero, limit) ? this : WithLength(Fx.Max(limit, Fx.Zero));

        /// <summary>The point a step nearer to the goal, or exactly the goal once it is within reach.</summary>
        public readonly Vec2 MoveTowards(Vec2 goal, Fx step) => this + (goal - this).ClampLength(step);

        /// <summary>This vector turned by an angle, from x towards y. Quarter turns are exact.</summary>
        public readonly Vec2 Rotate(Angle angle)
        {
            long sin = angle.PreciseSin(), cos = (angle + Angle.QuarterTurn).PreciseSin();
            return new Vec2(
                Fx.FromProduct(Wide.Product(X.Raw, cos) - Wide.Product(Y.Raw, sin), Angle.SineBits),
                Fx.FromProduct(Wide.Product(X.Raw, sin) + Wide.Product(Y.Raw, cos), Angle.SineBits));
        }

        /// <summary>This point at 0, <paramref name="to"/> at 1, and the line through them elsewhere.</summary>
        public readonly Vec2 Lerp(Vec2 to, Fx t) => new Vec2(X.Lerp(to.X, t), Y.Lerp(to.Y, t));

        /// <summary>Each coordinate's distance from zero.</summary>
        public readonly Vec2 Abs() => new Vec2(X.Abs(), Y.Abs());

        /// <summary>The nearest point in a box.</summary>
        public readonly Vec2 Clamp(Vec2 low, Vec2 high) => Min(Max(this, low), high);

        /// <inheritdoc/>
        public readonly bool Equals(Vec2 other) => this == other;

        /// <inheritdoc/>
        public override readonly bool Equals(object? obj) => obj is Vec2 other && this == other;

        /// <inheritdoc/>
        public override readonly int GetHashCode() => X.GetHashCode() * 31 + Y.GetHashCode();

        /// <summary>As in <c>(1.5, -2)</c>.</summary>
        public override readonly string ToString() => $"({X}, {Y})";

        /// <summary>|x| and |y|, shifted alike until the larger has exactly 31 bits.</summary>
        internal readonly void MagnitudesIn31Bits(out ulong x, out ulong y)
        {
            (x, y) = (Wide.Magnitude(X.Raw), Wide.Magnitude(Y.Raw));
            for (int shift = 32; shift > 0; shift /= 2)
            {
                if ((x | y) >> (64 - shift) == 0)
                {
                    (x, y) = (x << shift, y << shift);
                }
            }
            (x, y) = (x >> 33, y >> 33);
        }

        private readonly Wide ExactDot(Vec2 other) => Wide.Product(X.Raw, other.X.Raw) + Wide.Product(Y.Raw, other.Y.Raw);
    }
}
