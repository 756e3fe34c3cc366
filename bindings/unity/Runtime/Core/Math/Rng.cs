// Random numbers whose sequence never changes: xoshiro256**, seeded by SplitMix64.
#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstride
{
    /// <summary>
    /// A random number generator that belongs in a game's state. A seed gives the same values everywhere, and in every
    /// release. Every peer can predict them, so they keep no secret.
    /// </summary>
    public sealed class Rng : IState
    {
        private ulong a, b, c, d;

        /// <summary>The generator for a seed, or one of many independent ones for it.</summary>
        public Rng(ulong seed, ulong stream = 0)
        {
            const ulong Step = 0x9e37_79b9_7f4a_7c15;
            ulong counter = seed ^ Mix(stream);
            a = Mix(counter += Step);
            b = Mix(counter += Step);
            c = Mix(counter += Step);
            d = Mix(counter + Step);
        }

        internal (ulong A, ulong B, ulong C, ulong D) Words
        {
            get => (a, b, c, d);
            set => (a, b, c, d) = value;
        }

        /// <summary>An independent generator, seeded by one draw from this one.</summary>
        public Rng Fork() => new Rng(NextUInt64());

        /// <summary>64 random bits.</summary>
        public ulong NextUInt64()
        {
            ulong result = RotateLeft(b * 5, 7) * 9;
            (a, b, c, d) = (a ^ b ^ d, a ^ b ^ c, a ^ c ^ (b << 17), RotateLeft(b ^ d, 45));
            return result;
        }

        /// <summary>32 random bits.</summary>
        public uint NextUInt32() => (uint)(NextUInt64() >> 32);

        /// <summary>
        /// A value from the start up to, but not including, the end. An empty range gives its start, and draws nothing.
        /// </summary>
        public int Range(int start, int end) => (int)Range((long)start, end);

        /// <inheritdoc cref="Range(int, int)"/>
        public long Range(long start, long end) => end <= start ? start : start + (long)UpTo((ulong)(end - start - 1));

        /// <inheritdoc cref="Range(int, int)"/>
        public Fx Range(Fx start, Fx end) => Fx.FromRaw(Range(start.Raw, end.Raw));

        /// <summary>A value from 0 up to, but not including, 1.</summary>
        public Fx Fraction() => Range(Fx.Zero, Fx.One);

        /// <summary>A direction, each equally likely.</summary>
        public Angle Angle() => Lockstride.Angle.FromRaw((int)NextUInt32());

        /// <summary>True with that probability: never at 0 or less, always at 1 or more.</summary>
        public bool Chance(Fx probability) => Fraction() < probability;

        /// <summary>True exactly so many times in so many, for odds that an Fx can't hold, such as 1 in 3.</summary>
        public bool Odds(int times, int outOf) => Range(0, outOf) < times;

        /// <summary>Reorders the items, each order equally likely.</summary>
        public void Shuffle<T>(IList<T> items)
        {
            for (int last = items.Count - 1; last > 0; last--)
            {
                int other = Range(0, last + 1);
                (items[last], items[other]) = (items[other], items[last]);
            }
        }

        /// <summary>One of the items, each equally likely.</summary>
        /// <exception cref="ArgumentException">There are none.</exception>
        public T Choose<T>(IReadOnlyList<T> items) =>
            items.Count > 0
                ? items[Range(0, items.Count)]
                : throw new ArgumentException("there is nothing to choose from", nameof(items));

        /// <summary>One of the items, as likely as its share of the weights. A negative weight counts as 0.</summary>
        /// <exception cref="ArgumentException">They add up to 0.</exception>
        public T ChooseWeighted<T>(IReadOnlyList<T> items, Func<T, int> weight)
        {
            long total = 0;
            for (int index = 0; index < items.Count; index++)
            {
                total += Math.Max(weight(items[index]), 0);
            }
            long drawn = total > 0 ? Range(0, total) : throw new ArgumentException("there is nothing to choose from", nameof(items));
            int chosen = 0;
            while ((drawn -= Math.Max(weight(items[chosen]), 0)) >= 0)
            {
                chosen++;
            }
            return items[chosen];
        }

        void IState.Describe(Fields fields)
        {
            fields.Field("a", ref a);
            fields.Field("b", ref b);
            fields.Field("c", ref c);
            fields.Field("d", ref d);
            // No seed leads to zeros, and from them UpTo would redraw for ever.
            fields.Require((a | b | c | d) != 0, "a random number generator's state is all zeros");
        }

        private static ulong RotateLeft(ulong bits, int by) => bits << by | bits >> (64 - by);

        private static ulong Mix(ulong bits)
        {
            bits = (bits ^ (bits >> 30)) * 0xbf58_476d_1ce4_e5b9;
            bits = (bits ^ (bits >> 27)) * 0x94d0_49bb_1331_11eb;
            return bits ^ (bits >> 31);
        }

        // Lemire's method: multiply, and redraw the few biased cases.
        private ulong UpTo(ulong last)
        {
            ulong count = last + 1;
            while (true)
            {
                Wide product = Wide.UnsignedProduct(NextUInt64(), count);
                if (product.Low >= count || product.Low >= (0 - count) % count)
                {
                    return product.High;
                }
            }
        }
    }
}
