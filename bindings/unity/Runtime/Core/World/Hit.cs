// What a ray meets.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>The first thing that a ray meets.</summary>
    public readonly struct Hit
    {
        internal Hit(in LsHit raw) => (Unit, Point, Fraction) =
            (new UnitId((uint)raw.unit, (uint)(raw.unit >> 32)),
                new Vec2(Fx.FromRaw(raw.point.x), Fx.FromRaw(raw.point.y)), Fx.FromRaw(raw.fraction));

        /// <summary>The unit; none for a wall.</summary>
        public UnitId Unit { get; }

        /// <summary>Where the ray meets it.</summary>
        public Vec2 Point { get; }

        /// <summary>How far along the ray that is, from 0 to 1.</summary>
        public Fx Fraction { get; }
    }
}
