// Kinds of ground, heights, movement classes and gates.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.Interop;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Adds a movement class, and gives its number for <see cref="UnitSpec.WithClass"/>. They count from 1.
        /// </summary>
        /// <exception cref="LockstrideException">A share is out of range, or the world has 63 classes.</exception>
        public int AddClass(MoveClass moveClass)
        {
            uint number;
            fixed (long* shares = moveClass.Shares)
            {
                handle.Check(
                    ls_world_add_class(Id, shares, (nuint)moveClass.Shares.Length, moveClass.MaxSlope, &number));
            }
            return (int)number;
        }

        /// <summary>The number of a unit's movement class, which is 0 if it has none.</summary>
        public int? Class(UnitId unit) => Contains(unit) ? (int)Get(LS_PROPERTY_CLASS, unit) : (int?)null;

        /// <summary>Gives a unit another movement class. It keeps its order, and finds a new way.</summary>
        /// <exception cref="LockstrideException">The world has no such class.</exception>
        public void SetClass(UnitId unit, int moveClass) => Set(LS_PROPERTY_CLASS, unit, moveClass);

        /// <summary>A cell's kind as it is now, and 0 outside the map.</summary>
        public byte Kind(int x, int y) => (byte)CellAt(x, y).kind;

        /// <summary>A cell's height, and 0 outside the map.</summary>
        public byte Elevation(int x, int y) => (byte)CellAt(x, y).elevation;

        /// <summary>The team whose gate a cell is.</summary>
        public int? Gate(int x, int y)
        {
            uint team = CellAt(x, y).gate;
            return team == LS_NO_GATE ? (int?)null : (int)team;
        }

        /// <summary>Gives the kinds as they are now, row by row.</summary>
        public void ReadKinds(Span<byte> kinds)
        {
            nuint count;
            fixed (byte* data = kinds)
            {
                handle.Check(ls_world_kinds(Id, data, (nuint)kinds.Length, &count));
            }
        }

        /// <summary>
        /// Gives the cells from (x0, y0) up to, but not including, (x1, y1) a kind, and says whether any had another.
        /// Walls stay walls. Units that can't stand on it step out.
        /// </summary>
        public bool SetKind(int x0, int y0, int x1, int y1, byte kind)
        {
            uint hasChanged;
            handle.Check(ls_world_set_kind(Id, x0, y0, x1, y1, kind, &hasChanged));
            return hasChanged != 0;
        }

        /// <summary>
        /// Makes such cells a gate, which is a wall to all but a team and its allies, or with null no longer one. Says
        /// whether anything changed. Walls stay walls.
        /// </summary>
        public bool SetGate(int x0, int y0, int x1, int y1, int? team)
        {
            uint hasChanged;
            uint owner = team is int number ? TeamNumber(number) : LS_NO_GATE;
            handle.Check(ls_world_set_gate(Id, x0, y0, x1, y1, owner, &hasChanged));
            return hasChanged != 0;
        }

        /// <summary>Whether a unit of this radius, team and class can get there. It takes no search.</summary>
        public bool CanReach(UnitSpec walker, Vec2 from, Vec2 to)
        {
            LsUnitSpec spec = walker.ToNative();
            uint isConnected;
            handle.Check(ls_world_connected_for(Id, &spec, Raw(from), Raw(to), &isConnected));
            return isConnected != 0;
        }

        /// <summary>
        /// Finds the quickest path for such a unit, to the goal or else to the nearest spot in reach, and says whether
        /// it gets there. The cost is the time that it takes, as the cells that the unit would cover at full speed.
        /// </summary>
        public bool FindQuickestPath(UnitSpec walker, Vec2 from, Vec2 to, List<Vec2> results, out Fx cost)
        {
            LsUnitSpec spec = walker.ToNative();
            var path = new LsPath { size = (uint)sizeof(LsPath) };
            long raw = 0;
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Vec2* points = somePoints)
                {
                    int result = ls_world_find_path_for(Id, &spec, Raw(from), Raw(to), &path, &raw, (LsVec2*)points,
                        (nuint)somePoints.Length, &count);
                    isDone = Took(result, count, ref somePoints, results);
                }
            }
            cost = Fx.FromRaw(raw);
            return path.reaches_goal != 0;
        }

        private LsCell CellAt(int x, int y)
        {
            var cell = new LsCell { size = (uint)sizeof(LsCell) };
            handle.Check(ls_world_cell(Id, x, y, &cell));
            return cell;
        }
    }
}
