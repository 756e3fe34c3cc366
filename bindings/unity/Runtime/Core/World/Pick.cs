// The units that a command is for, and the regions that can name them.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// The units that a command is for, which <see cref="Groups.Resolve"/> gives when it runs. It lists them, or names
    /// regions, or says how they differ from one of its sender's <see cref="Groups"/>.
    /// </summary>
    public sealed class Pick : IState
    {
        /// <summary>The most regions that a pick has.</summary>
        public const int MaxRegions = (int)LS_MAX_REGIONS;

        private byte[] packed;

        /// <summary>No units.</summary>
        public Pick() => packed = Array.Empty<byte>();

        /// <summary>Copies what a handle has lent.</summary>
        internal Pick(LsBytes lent, Handle lender)
        {
            packed = Interop.Bytes(lent).ToArray();
            GC.KeepAlive(lender);
        }

        internal byte[] Packed => packed;

        void IState.Describe(Fields fields) => fields.Field("packed", ref packed);
    }

    /// <summary>A part of the map, edges included, with the game's own number for whom it means there.</summary>
    public readonly struct Region
    {
        /// <summary>The only field, so that an array of regions is one of the library's.</summary>
        private readonly LsRegion raw;

        private Region(LsRegion raw) => this.raw = raw;

        /// <summary>The game's number, such as a bit for each kind of unit that is meant.</summary>
        public uint Number => raw.number;

        /// <summary>Between two opposite corners.</summary>
        public static Region Box(Vec2 corner, Vec2 opposite, uint number = 0) => new Region(new LsRegion
        {
            shape = LS_REGION_BOX,
            number = number,
            at = Interop.Raw(corner),
            opposite = Interop.Raw(opposite),
        });

        /// <summary>Round a centre.</summary>
        public static Region Circle(Vec2 centre, Fx radius, uint number = 0) => new Region(
            new LsRegion { shape = LS_REGION_CIRCLE, number = number, at = Interop.Raw(centre), radius = radius.Raw });
    }
}
