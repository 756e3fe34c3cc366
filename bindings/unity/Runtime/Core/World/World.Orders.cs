// Telling units what to do, and naming them in a command.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Sends units to a point, or to the nearest spot in reach. A group shares its search, so order it in one call.
        /// </summary>
        public void OrderMove(IReadOnlyList<UnitId> units, Vec2 goal) => Order(LS_ORDER_MOVE, units, goal);

        /// <summary>Adds a goal after those that the units have, of which each keeps 64.</summary>
        public void QueueMove(IReadOnlyList<UnitId> units, Vec2 goal) => Order(LS_ORDER_QUEUE_MOVE, units, goal);

        /// <summary>
        /// Has units keep up with a leader, around walls too, until it is removed or they get another order.
        /// </summary>
        public void OrderFollow(IReadOnlyList<UnitId> units, UnitId leader) =>
            Order(LS_ORDER_FOLLOW, units, other: leader);

        /// <summary>Stops units, and drops their orders.</summary>
        public void OrderStop(IReadOnlyList<UnitId> units) => Order(LS_ORDER_STOP, units);

        /// <summary>Stops units, drops their orders, and lets nobody push them until they get another.</summary>
        public void OrderHold(IReadOnlyList<UnitId> units) => Order(LS_ORDER_HOLD, units);

        /// <summary>Has a unit stand, to shoot for instance, and keep its order until it resumes.</summary>
        public void Pause(UnitId unit) => Order(LS_ORDER_PAUSE, unit);

        /// <summary>
        /// Has a unit run straight at its prey, and keep its order until it resumes or the prey is removed.
        /// </summary>
        public void Chase(UnitId unit, UnitId prey) => Order(LS_ORDER_CHASE, unit, other: prey);

        /// <summary>Ends a pause or a chase.</summary>
        public void Resume(UnitId unit) => Order(LS_ORDER_RESUME, unit);

        /// <summary>Puts a unit somewhere else at once, which stops it.</summary>
        public void Teleport(UnitId unit, Vec2 to) => Order(LS_ORDER_TELEPORT, unit, to);

        /// <summary>
        /// Knocks a unit away, at a velocity in cells a second, but never through a wall. Units that hold ignore it.
        /// </summary>
        public void Impulse(UnitId unit, Vec2 velocity) => Order(LS_ORDER_IMPULSE, unit, velocity);

        /// <summary>Fills the list with the goal that a unit has yet to reach, then its waypoints.</summary>
        public void Goals(UnitId unit, List<Vec2> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Vec2* points = somePoints)
                {
                    isDone = Took(ls_world_goals(Id, unit.Bits, (LsVec2*)points, (nuint)somePoints.Length, &count),
                        count, ref somePoints, results);
                }
            }
        }

        /// <summary>Packs units for a command.</summary>
        public UnitSet Pack(IReadOnlyList<UnitId> units)
        {
            LsBytes packed;
            fixed (UnitId* ids = Gathered(units))
            {
                handle.Check(ls_world_pack_units(Id, (ulong*)ids, (nuint)units.Count, &packed));
            }
            var set = new UnitSet(Interop.Bytes(packed).ToArray());
            GC.KeepAlive(handle);
            return set;
        }

        /// <summary>
        /// Fills the list with those units of a set that still exist, by ascending slot. A malformed set has none.
        /// </summary>
        public void Unpack(UnitSet units, List<UnitId> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (byte* packed = units.Packed)
                fixed (UnitId* ids = someUnits)
                {
                    int result = ls_world_unpack_units(Id, packed, (nuint)units.Packed.Length, (ulong*)ids,
                        (nuint)someUnits.Length, &count);
                    isDone = result == LS_ERROR_DATA
                        ? Took(LS_OK, 0, ref someUnits, results)
                        : Took(result, count, ref someUnits, results);
                }
            }
        }

        private void Order(uint order, IReadOnlyList<UnitId> units, Vec2 point = default, UnitId other = default)
        {
            fixed (UnitId* ids = Gathered(units))
            {
                handle.Check(
                    ls_world_order(Id, order, (ulong*)ids, (nuint)units.Count, Interop.Raw(point), other.Bits));
            }
        }

        private void Order(uint order, UnitId unit, Vec2 point = default, UnitId other = default) =>
            handle.Check(ls_world_order(Id, order, (ulong*)&unit, 1, Interop.Raw(point), other.Bits));
    }
}
