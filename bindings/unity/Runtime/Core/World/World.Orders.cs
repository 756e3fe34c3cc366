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

        /// <summary>
        /// Has units walk until the gap between their discs and the target's is at most a range. They spread round it,
        /// and each is then reported as <see cref="UnitReportKind.Arrived"/>.
        /// </summary>
        public void Approach(IReadOnlyList<UnitId> units, UnitId target, Fx range)
        {
            fixed (UnitId* ids = Gathered(units))
            {
                handle.Check(ls_world_approach(Id, (ulong*)ids, (nuint)units.Count, target.Bits, range.Raw));
            }
        }

        /// <summary>
        /// The same for the cells from (x0, y0) up to, but not including, (x1, y1), such as a building's.
        /// </summary>
        public void Approach(IReadOnlyList<UnitId> units, int x0, int y0, int x1, int y1, Fx range)
        {
            fixed (UnitId* ids = Gathered(units))
            {
                handle.Check(ls_world_approach_area(Id, (ulong*)ids, (nuint)units.Count, x0, y0, x1, y1, range.Raw));
            }
        }

        /// <summary>Stops units, and drops their orders.</summary>
        public void OrderStop(IReadOnlyList<UnitId> units) => Order(LS_ORDER_STOP, units);

        /// <summary>Stops units, drops their orders, and lets nobody push them until they get another.</summary>
        public void OrderHold(IReadOnlyList<UnitId> units) => Order(LS_ORDER_HOLD, units);

        /// <summary>Has a unit stand, to shoot for instance, and keep its order until it resumes.</summary>
        public void Pause(UnitId unit) => Order(LS_ORDER_PAUSE, unit);

        /// <summary>
        /// Has a unit run at its prey, round walls too, and keep its order until it resumes or the prey is removed.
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

        /// <summary>
        /// Fills the list with the units that arrived, passed a waypoint or were blocked in the last step, by ascending
        /// slot. They are part of the state.
        /// </summary>
        public void Reports(List<UnitReport> results)
        {
            nuint count;
            while (true)
            {
                fixed (LsUnitReport* reports = someReports)
                {
                    int result = ls_world_reports(Id, reports, (nuint)someReports.Length, &count);
                    if (result != LS_ERROR_TOO_SMALL)
                    {
                        handle.Check(result);
                        break;
                    }
                }
                someReports = new LsUnitReport[2 * count];
            }
            results.Clear();
            for (nuint index = 0; index < count; index++)
            {
                results.Add(new UnitReport(someReports[index]));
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

        /// <summary>A pick that lists these units, and makes no group.</summary>
        public Pick Pick(IReadOnlyList<UnitId> units)
        {
            LsBytes pick;
            fixed (UnitId* ids = Gathered(units))
            {
                handle.Check(ls_world_pick_units(Id, (ulong*)ids, (nuint)units.Count, &pick));
            }
            return new Pick(pick, handle);
        }

        /// <summary>A pick of whoever is in any of these regions when the command runs. It makes no group.</summary>
        public Pick PickWithin(params Region[] regions)
        {
            LsBytes pick;
            fixed (Region* first = regions)
            {
                handle.Check(ls_world_pick_within(Id, (LsRegion*)first, (nuint)regions.Length, &pick));
            }
            return new Pick(pick, handle);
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
