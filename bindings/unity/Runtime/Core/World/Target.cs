// What a free spot is to be beside.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A structure, a unit or a rectangle of cells.</summary>
    public readonly struct Target
    {
        private readonly LsTarget raw;

        private Target(LsTarget raw) => this.raw = raw;

        /// <summary>A structure's footprint.</summary>
        public static Target Of(StructureId structure) => structure.IsNone
            ? Of(default(UnitId))
            : new Target(new LsTarget { structure = structure.Bits });

        /// <summary>A unit's disc.</summary>
        public static Target Of(UnitId unit) =>
            // To the library, a target with no id at all is a rectangle.
            new Target(new LsTarget { unit = unit.IsNone ? uint.MaxValue : unit.Bits });

        /// <summary>The cells from (x0, y0) up to, but not including, (x1, y1).</summary>
        public static Target Of(int x0, int y0, int x1, int y1) =>
            new Target(new LsTarget { x0 = x0, y0 = y0, x1 = x1, y1 = y1 });

        internal unsafe LsTarget ToNative()
        {
            LsTarget target = raw;
            target.size = (uint)sizeof(LsTarget);
            return target;
        }
    }
}
