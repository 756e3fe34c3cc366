// Formations, patrols, units under a stick, and where units face.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.Interop;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Sends units to a point in formation, at the pace of the slowest. It narrows where it has to, forms up again
        /// behind, and lasts through queued moves, pauses and chases.
        /// </summary>
        public void OrderFormation(IReadOnlyList<UnitId> units, Vec2 goal, Formation formation)
        {
            fixed (UnitId* ids = Gathered(units))
            fixed (Vec2* slots = formation.Slots)
            {
                LsFormation raw = formation.ToNative(slots);
                handle.Check(ls_world_order_formation(Id, (ulong*)ids, (nuint)units.Count, Raw(goal), &raw));
            }
        }

        /// <summary>Fills the list with the places that such an order would fill, to show them during a drag.</summary>
        public void FormationPlaces(IReadOnlyList<UnitId> units, Vec2 goal, Formation formation, List<Vec2> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* ids = Gathered(units))
                fixed (Vec2* slots = formation.Slots, places = somePoints)
                {
                    LsFormation raw = formation.ToNative(slots);
                    int result = ls_world_formation_places(Id, (ulong*)ids, (nuint)units.Count, Raw(goal), &raw,
                        (LsVec2*)places, (nuint)somePoints.Length, &count);
                    isDone = Took(result, count, ref somePoints, results);
                }
            }
        }

        /// <summary>
        /// Has units walk to each of up to 65 points in turn, and start again after the last. With one point they walk
        /// between that and where they are.
        /// </summary>
        public void OrderPatrol(IReadOnlyList<UnitId> units, ReadOnlySpan<Vec2> points)
        {
            fixed (UnitId* ids = Gathered(units))
            fixed (Vec2* first = &MemoryMarshal.GetReference(points))
            {
                handle.Check(
                    ls_world_order_patrol(Id, (ulong*)ids, (nuint)units.Count, (LsVec2*)first, (nuint)points.Length));
            }
        }

        /// <summary>
        /// Has a unit go in a direction at a speed, or at its own if that is less, until it gets another order. It
        /// slides along walls and through allies. A speed of 0 stops a unit that drives, and leaves any other alone.
        /// </summary>
        public void Drive(UnitId unit, Angle direction, Fx speed) =>
            handle.Check(ls_world_drive(Id, unit.Bits, direction.Raw, speed.Raw));

        /// <summary>Where a unit faces: its way while it walks or chases, and after that where it last did.</summary>
        public Angle? Facing(UnitId unit) =>
            Contains(unit) ? Angle.FromRaw((int)Get(LS_PROPERTY_FACING, unit)) : (Angle?)null;

        /// <summary>Turns a unit that stands: at once, or at its turning rate.</summary>
        public void Face(UnitId unit, Angle facing) => Set(LS_PROPERTY_FACING, unit, facing.Raw);

        /// <summary>
        /// Has a unit take time to turn, or with 0 none. It slows down while it faces more than 15° from its way, and
        /// turns on the spot beyond 60°.
        /// </summary>
        public void SetTurnRate(UnitId unit, int degreesASecond) =>
            Set(LS_PROPERTY_TURN_RATE, unit, Math.Clamp(degreesASecond, 0, ushort.MaxValue));
    }
}
