// A slice of a circle.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A slice of a circle: a field of view, or the reach of a blow.</summary>
    public readonly struct Cone
    {
        /// <summary>It opens by <paramref name="halfAngle"/> to either side of its direction.</summary>
        public Cone(Vec2 apex, Angle direction, Angle halfAngle, Fx range) => Raw = new LsCone
        {
            apex = Interop.Raw(apex),
            direction = direction.Raw,
            half_angle = halfAngle.Raw,
            range = range.Raw,
        };

        internal LsCone Raw { get; }
    }
}
