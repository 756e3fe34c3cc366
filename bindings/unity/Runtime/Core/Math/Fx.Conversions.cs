// Fx to and from text, and the floats of drawing and input.
#nullable enable
using System;
using System.Globalization;

namespace Lockstride
{
    public partial struct Fx
    {
        // Every step is a whole number of 10^-16, and every half step of 10^-17.
        private const ulong StepIn16Digits = 152_587_890_625;
        private const ulong HalfStepIn17Digits = 5 * StepIn16Digits;

        /// <summary>
        /// The nearest value, for a literal or for turning input into a command; never for a float that the rules have
        /// computed. It saturates, and NaN becomes 0.
        /// </summary>
        public static explicit operator Fx(double value)
        {
            double steps = value * Steps, magnitude = Math.Abs(steps);
            if (magnitude < 1L << 61)
            {
                long halfSteps = (long)(steps * 2);
                return new Fx(halfSteps / 2 + halfSteps % 2);
            }
            if (magnitude < long.MaxValue)
            {
                return new Fx((long)steps);
            }
            return double.IsNaN(value) ? Zero : value < 0 ? MinValue : MaxValue;
        }

        /// <summary>The nearest value. It saturates.</summary>
        public static explicit operator Fx(decimal value) =>
            TryParse(value.ToString(CultureInfo.InvariantCulture), out Fx near)
                ? near
                : value < 0 ? MinValue : MaxValue;

        /// <summary>
        /// The value nearest to a decimal such as <c>-12.5</c>, <c>+.5</c> or <c>1_000</c>, in any culture.
        /// </summary>
        /// <exception cref="FormatException">It is no such number, or is out of range.</exception>
        public static Fx Parse(string text) => TryParse(text, out Fx value)
            ? value
            : throw new FormatException($"\"{text}\" is not a decimal number such as -1.5, of a magnitude below 2^47");

        /// <summary>The same as <see cref="Parse"/>, and says whether it worked.</summary>
        public static bool TryParse(string? text, out Fx value)
        {
            value = Zero;
            text = (text ?? "").Trim(' ', '\t', '\n', '\f', '\r');
            bool isNegative = text.StartsWith('-'), seenDigit = false, seenPoint = false;
            ulong whole = 0, fraction = 0, place = StepIn16Digits * Steps;
            for (int at = isNegative || text.StartsWith('+') ? 1 : 0; at < text.Length; at++)
            {
                ulong digit = (ulong)(text[at] - '0');
                if (digit <= 9 && seenPoint)
                {
                    (fraction, place, seenDigit) = (fraction + digit * place, place / 10, true);
                }
                else if (digit <= 9)
                {
                    (whole, seenDigit) = (Math.Min(whole * 10 + digit, 1UL << 47), true);
                }
                else if (text[at] == '.' && !seenPoint)
                {
                    seenPoint = true;
                }
                else if (text[at] != '_' || !seenDigit)
                {
                    return false;
                }
            }
            ulong steps = whole * Steps + (fraction / HalfStepIn17Digits + 1) / 2;
            if (!seenDigit || steps > long.MaxValue)
            {
                return false;
            }
            value = new Fx(isNegative ? -(long)steps : (long)steps);
            return true;
        }

        /// <summary>The nearest float, for drawing.</summary>
        public readonly float ToFloat() => (float)Raw / Steps;

        /// <summary>The nearest double, for drawing.</summary>
        public readonly double ToDouble() => (double)Raw / Steps;

        /// <summary>The exact value, which parses back to itself.</summary>
        public override readonly string ToString()
        {
            ulong magnitude = Wide.Magnitude(Raw);
            string digits =
                FormattableString.Invariant($"{magnitude / Steps}.{magnitude % Steps * StepIn16Digits:D16}");
            return (Raw < 0 ? "-" : "") + digits.TrimEnd('0').TrimEnd('.');
        }
    }
}
