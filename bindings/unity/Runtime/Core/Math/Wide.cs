// The 128-bit steps that every number type shares: symmetric rounding, saturation and roots.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>A 128-bit integer in two's complement, which .NET Standard lacks.</summary>
    internal readonly struct Wide
    {
        internal readonly ulong High;
        internal readonly ulong Low;

        private Wide(ulong high, ulong low) => (High, Low) = (high, low);

        private bool IsNegative => (long)High < 0;

        public static implicit operator Wide(long value) => new Wide((ulong)(value >> 63), (ulong)value);

        public static Wide operator +(Wide a, Wide b)
        {
            ulong low = a.Low + b.Low;
            return new Wide(a.High + b.High + (low < a.Low ? 1UL : 0UL), low);
        }

        public static Wide operator -(Wide a, Wide b) =>
            new Wide(a.High - b.High - (a.Low < b.Low ? 1UL : 0UL), a.Low - b.Low);

        internal static ulong Magnitude(long value) => (ulong)(value < 0 ? -value : value);

        internal static Wide Product(long a, long b)
        {
            if (a == (int)a && b == (int)b)
            {
                return a * b;
            }
            Wide product = UnsignedProduct((ulong)a, (ulong)b);
            return new Wide(product.High - (ulong)((a >> 63) & b) - (ulong)((b >> 63) & a), product.Low);
        }

        internal static Wide UnsignedProduct(ulong a, ulong b)
        {
            ulong aLow = (uint)a, aHigh = a >> 32, bLow = (uint)b, bHigh = b >> 32;
            ulong first = aHigh * bLow + (aLow * bLow >> 32);
            ulong second = aLow * bHigh + (uint)first;
            return new Wide(aHigh * bHigh + (first >> 32) + (second >> 32), a * b);
        }

        /// <summary>Compares two values that aren't negative.</summary>
        internal bool IsAtMost(Wide other) => High < other.High || (High == other.High && Low <= other.Low);

        /// <summary>Clamps to the range in which every value can be negated.</summary>
        internal long Saturated()
        {
            long low = (long)Low;
            if ((long)High == low >> 63 && low != long.MinValue)
            {
                return low;
            }
            return IsNegative ? -long.MaxValue : long.MaxValue;
        }

        /// <summary>Divides by 2^bits, for 1 to 63 bits, with halves away from zero.</summary>
        internal Wide ShiftRounded(int bits)
        {
            Wide biased = this + ((1L << (bits - 1)) - (IsNegative ? 1 : 0));
            return new Wide((ulong)((long)biased.High >> bits), biased.Low >> bits | biased.High << (64 - bits));
        }

        /// <summary>Divides with halves away from zero, and saturates. Zero over zero is zero.</summary>
        internal long DivideRounded(long divisor)
        {
            if ((High | Low) == 0)
            {
                return 0;
            }
            ulong by = Magnitude(divisor);
            Wide biased = (IsNegative ? default(Wide) - this : this) + (long)(by / 2);
            ulong quotient = biased.High >= by ? ulong.MaxValue : biased.Over(by);
            long magnitude = (long)Math.Min(quotient, long.MaxValue);
            return IsNegative != divisor < 0 ? -magnitude : magnitude;
        }

        /// <summary>The integer nearest to the square root of a value that isn't negative.</summary>
        internal ulong SqrtRounded()
        {
            ulong root = High == 0 ? Root(Low) : Root();
            Wide remainder = this - UnsignedProduct(root, root);
            return remainder.High != 0 || remainder.Low > root ? root + 1 : root;
        }

        // The float is only a first guess: the loops make the result exact whatever it is.
        private static ulong Root(ulong value)
        {
            ulong root = Math.Min((ulong)Math.Sqrt(value), uint.MaxValue);
            while (root * root > value)
            {
                root--;
            }
            while (root < uint.MaxValue && (root + 1) * (root + 1) <= value)
            {
                root++;
            }
            return root;
        }

        private ulong Root()
        {
            ulong root = 0;
            for (ulong bit = 1UL << 63; bit != 0; bit >>= 1)
            {
                root |= UnsignedProduct(root | bit, root | bit).IsAtMost(this) ? bit : 0;
            }
            return root;
        }

        // For High < divisor <= 2^63, so that neither the quotient nor a remainder overflows.
        private ulong Over(ulong divisor)
        {
            if (High == 0)
            {
                return Low / divisor;
            }
            ulong remainder = High, quotient = 0;
            for (int bit = 63; bit >= 0; bit--)
            {
                remainder = remainder << 1 | (Low >> bit & 1);
                if (remainder >= divisor)
                {
                    remainder -= divisor;
                    quotient |= 1UL << bit;
                }
            }
            return quotient;
        }
    }
}
