// What a ray meets.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>The first thing that a ray meets.</summary>
    public readonly struct Hit
    {
        internal Hit(in LsHit raw, StructureId structure) => (Unit, Structure, Point, Fraction) =
            (new UnitId((uint)raw.unit, (uint)(raw.unit >> 32)), structure,
                new Vec2(Fx.FromRaw(raw.point.x), Fx.FromRaw(raw.point.y)), Fx.FromRaw(raw.fraction));

        /// <summary>The unit, if it is one.</summary>
        public UnitId Unit { get; }

        /// <summary>The structure, if it is one. With neither, it is a wall, high ground or cover.</summary>
        public StructureId Structure { get; }

        /// <summary>Where the ray meets it.</summary>
        public Vec2 Point { get; }

        /// <summary>How far along the ray that is, from 0 to 1.</summary>
        public Fx Fraction { get; }
    }
}
