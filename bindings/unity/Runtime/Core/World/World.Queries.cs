// Who is where, and which ways there are. Answers depend only on the state; a tie goes to the lowest slot.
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
        /// <summary>Fills the list with the units in a circle, by ascending slot.</summary>
        public void UnitsInCircle(Vec2 centre, Fx radius, Filter filter, List<UnitId> results)
        {
            LsFilter raw = filter.ToNative();
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* ids = someUnits)
                {
                    int result = ls_world_units_in_circle(Id, Raw(centre), radius.Raw, &raw, (ulong*)ids,
                        (nuint)someUnits.Length, &count);
                    isDone = Took(result, count, ref someUnits, results);
                }
            }
        }

        /// <summary>
        /// Fills the list with the units in the box that has these opposite corners, edges included, by ascending slot.
        /// </summary>
        public void UnitsInBox(Vec2 corner, Vec2 opposite, Filter filter, List<UnitId> results)
        {
            LsFilter raw = filter.ToNative();
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* ids = someUnits)
                {
                    int result = ls_world_units_in_box(Id, Raw(corner), Raw(opposite), &raw, (ulong*)ids,
                        (nuint)someUnits.Length, &count);
                    isDone = Took(result, count, ref someUnits, results);
                }
            }
        }

        /// <summary>The unit whose centre is nearest to a point within a range, if there is one.</summary>
        public UnitId? Nearest(Vec2 point, Fx range, Filter filter = default)
        {
            LsFilter raw = filter.ToNative();
            UnitId unit;
            handle.Check(ls_world_nearest(Id, Raw(point), range.Raw, &raw, (ulong*)&unit));
            return unit.IsNone ? (UnitId?)null : unit;
        }

        /// <summary>Gives every slot's nearest enemy, or none, far more cheaply than one by one.</summary>
        /// <param name="enemies">Room for <see cref="SlotCount"/>.</param>
        /// <param name="range">How far a slot looks that has no entry in <paramref name="ranges"/>.</param>
        /// <param name="layers">The layers to look in.</param>
        /// <param name="ranges">How far each slot looks. With a negative range it doesn't.</param>
        public void NearestEnemies(Span<UnitId> enemies, Fx range, Layers layers = Lockstride.Layers.All,
            ReadOnlySpan<Fx> ranges = default)
        {
            nuint count;
            fixed (Fx* each = &MemoryMarshal.GetReference(ranges))
            fixed (UnitId* ids = enemies)
            {
                handle.Check(ls_world_nearest_enemies(Id, (byte)layers, range.Raw, (long*)each, (nuint)ranges.Length,
                    (ulong*)ids, (nuint)enemies.Length, &count));
            }
        }

        /// <summary>
        /// The first unit, structure, wall or hill on a line, if there is one. A ray that starts inside one hits it at
        /// once.
        /// </summary>
        public Hit? Ray(Vec2 from, Vec2 to, Filter filter = default, bool overWalls = false) =>
            Sweep(from, to, default, filter, overWalls);

        /// <summary>
        /// Whether no wall lies between two units' centres, nor any third unit that passes the filter.
        /// </summary>
        public bool LineOfSight(UnitId viewer, UnitId target, Filter blockers)
        {
            LsFilter raw = blockers.ToNative();
            uint isClear;
            handle.Check(ls_world_line_of_sight(Id, viewer.Bits, target.Bits, &raw, &isClear));
            return isClear != 0;
        }

        /// <summary>Whether a disc can slide straight from one point to another without overlapping a wall.</summary>
        public bool CanWalk(Vec2 from, Vec2 to, Fx radius)
        {
            uint canWalk;
            handle.Check(ls_world_can_walk(Id, Raw(from), Raw(to), radius.Raw, &canWalk));
            return canWalk != 0;
        }

        /// <summary>Whether a disc can get from one point to another by any way. It takes no search.</summary>
        public bool AreConnected(Vec2 from, Vec2 to, Fx radius)
        {
            uint areConnected;
            handle.Check(ls_world_connected(Id, Raw(from), Raw(to), radius.Raw, &areConnected));
            return areConnected != 0;
        }

        /// <summary>
        /// Fills the list with a path's start, waypoints and end, and says whether it reaches the goal rather than the
        /// nearest spot. Orders find their own ways, so this is for previews and bots.
        /// </summary>
        public bool FindPath(Vec2 from, Vec2 to, Fx radius, List<Vec2> results)
        {
            var path = new LsPath { size = (uint)sizeof(LsPath) };
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Vec2* points = somePoints)
                {
                    int result = ls_world_find_path(Id, Raw(from), Raw(to), radius.Raw, &path, (LsVec2*)points,
                        (nuint)somePoints.Length, &count);
                    isDone = Took(result, count, ref somePoints, results);
                }
            }
            return path.reaches_goal != 0;
        }
    }
}
