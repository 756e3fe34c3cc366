// What a Visibility is told, and what it tells.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>How a <see cref="Visibility"/> sees.</summary>
    [Flags]
    public enum SightRules
    {
        /// <summary>All within range is seen, and nothing is remembered but what has been explored.</summary>
        None = 0,
        /// <summary>Walls hide what is behind them from units that don't fly, at several times the cost.</summary>
        WallsBlock = (int)LS_SIGHT_WALLS_BLOCK,
        /// <summary>So do higher ground and cover.</summary>
        TerrainBlocks = (int)LS_SIGHT_TERRAIN_BLOCKS,
        /// <summary>It keeps what the team last saw of units, of structures and of the ground.</summary>
        Remembers = (int)LS_SIGHT_REMEMBERS,
    }

    /// <summary>A source of sight that is neither a unit nor a structure: a flare, a ward, a spell.</summary>
    public readonly struct Lookout
    {
        /// <summary>It sees so many cells far: from so high above a unit's eyes, or over all if it flies.</summary>
        public Lookout(Vec2 at, int sight, int height = 0, bool flies = false) => Raw = new LsLookout
        {
            at = Interop.Raw(at),
            sight = Interop.Byte(sight),
            height = Interop.Byte(height),
            flies = Interop.Flag(flies),
        };

        /// <summary>The only field, so that an array of these is one of the library's.</summary>
        internal LsLookout Raw { get; }
    }

    /// <summary>A unit as a team last saw it.</summary>
    public readonly struct Sighting
    {
        /// <summary>Who it was. It may have been removed since.</summary>
        public UnitId Unit => new UnitId((uint)Raw.unit, (uint)(Raw.unit >> 32));

        /// <summary>Where it was.</summary>
        public Vec2 Position => new Vec2(Fx.FromRaw(Raw.position.x), Fx.FromRaw(Raw.position.y));

        /// <summary>Whose it was.</summary>
        public int Team => (int)Raw.team;

        /// <summary>How many updates ago that was. It is 0 for a unit in sight.</summary>
        public long Age => Raw.age;

        /// <summary>The only field, so that the library can fill an array of these.</summary>
        internal LsSighting Raw { get; }
    }
}
