// Where a unit can go, and how fast.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// Which kinds of ground a unit can cross, at what share of its speed, and how steep they may be. Give it to
    /// <see cref="World.AddClass"/>.
    /// </summary>
    public sealed class MoveClass
    {
        private const int Kinds = 256;

        private MoveClass(long[] shares, byte maxSlope) => (Shares, MaxSlope) = (shares, maxSlope);

        /// <summary>Crosses every kind at full speed, and any slope.</summary>
        public static MoveClass Anywhere => Of(1);

        /// <summary>Crosses only the kinds that it is given a speed for, and any slope.</summary>
        public static MoveClass Nowhere => Of(0);

        internal long[] Shares { get; }

        internal byte MaxSlope { get; }

        /// <summary>The same, crossing a kind at a share of a unit's speed, from 1/128 to 1. 0 forbids it.</summary>
        public MoveClass WithSpeed(byte kind, Fx share)
        {
            long[] shares = (long[])Shares.Clone();
            shares[kind] = share.Raw;
            return new MoveClass(shares, MaxSlope);
        }

        /// <summary>The same, to which a kind is a wall.</summary>
        public MoveClass Forbidding(byte kind) => WithSpeed(kind, 0);

        /// <summary>
        /// The same, to which a cell is a wall if it is more than so much higher than one of its four neighbours.
        /// </summary>
        public MoveClass WithMaxSlope(byte rise) => new MoveClass(Shares, rise);

        /// <summary>The share of its speed at which it crosses a kind; 0 if that is forbidden.</summary>
        public Fx Share(byte kind) => Fx.FromRaw(Shares[kind]);

        private static MoveClass Of(Fx share)
        {
            long[] shares = new long[Kinds];
            Array.Fill(shares, share.Raw);
            return new MoveClass(shares, byte.MaxValue);
        }
    }
}
