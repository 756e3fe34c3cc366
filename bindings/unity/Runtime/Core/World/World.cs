// The world as a whole: making, stepping and storing it, its walls and its teams.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// Units, which are discs, on a map. It walks them to their goals, and keeps them out of each other and out of
    /// walls, to the same bits on every machine. Lengths are in cells. A radius or speed out of range throws, other
    /// values are clamped, and removed units are ignored. A world that a game's rules make is disposed of with that
    /// state; dispose of any other yourself.
    /// </summary>
    public sealed unsafe partial class World : IDisposable, INativePart<World>
    {
        private const int LastTeam = 63;

        private readonly Handle handle;
        private UnitId[] someUnits = new UnitId[64];
        private Vec2[] somePoints = new Vec2[64];
        private LsUnitReport[] someReports = new LsUnitReport[64];

        /// <summary>An empty world.</summary>
        public World(Map map) : this(map, default) { }

        /// <summary>The same, with other bounds on finding the way.</summary>
        public World(Map map, PathBudget budget)
        {
            using Handle ground = map.Open();
            LsPathBudget limits = budget.ToNative();
            ulong made;
            Interop.Check(ls_world_create(ground.Value, &limits, &made));
            handle = Owner.Adopt(nameof(World), made);
        }

        private World(ulong made) => handle = Owner.Adopt(nameof(World), made);

        /// <summary>The vector instructions that worlds use on this machine, such as <c>avx2</c>. They change no result.</summary>
        public static string Simd => Interop.Text(ls_simd());

        /// <summary>Its columns of cells.</summary>
        public int Width => (int)Info.width;

        /// <summary>Its rows of cells.</summary>
        public int Height => (int)Info.height;

        /// <summary>The nodes of its <see cref="PathBudget"/> that the last tick spent on finding the way.</summary>
        public long PathWork => Info.path_work;

        /// <summary>How many units it has.</summary>
        public int Count => (int)Info.unit_count;

        /// <summary>How many slots it has, vacant ones included: the length of whatever comes by slot.</summary>
        public int SlotCount => (int)Info.slot_count;

        internal ulong Id => handle.Value;

        private LsWorldInfo Info
        {
            get
            {
                var info = new LsWorldInfo { size = (uint)sizeof(LsWorldInfo) };
                handle.Check(ls_world_info(Id, &info));
                return info;
            }
        }

        /// <summary>Moves every unit by one tick.</summary>
        public void Step(TickSpan span)
        {
            LsSpan raw = span.ToNative();
            handle.Check(ls_world_step(Id, &raw));
        }

        /// <summary>
        /// Shares each step among 1 to 64 threads. This isn't state: it changes no result, and a world that is read
        /// starts with one.
        /// </summary>
        public void SetThreads(int count) => handle.Check(ls_world_set_threads(Id, (uint)Math.Clamp(count, 1, 64)));

        /// <summary>
        /// Turns the cells from (x0, y0) up to, but not including, (x1, y1) into wall, and says whether any was open.
        /// Units step out.
        /// </summary>
        public bool Block(int x0, int y0, int x1, int y1) => SetArea(x0, y0, x1, y1, isOpen: false);

        /// <summary>Opens the same cells, and says whether any was wall.</summary>
        public bool Open(int x0, int y0, int x1, int y1) => SetArea(x0, y0, x1, y1, isOpen: true);

        /// <summary>Whether a cell is wall now. Everything outside the map is.</summary>
        public bool IsWall(int x, int y)
        {
            uint isWall;
            handle.Check(ls_world_is_wall(Id, x, y, &isWall));
            return isWall != 0;
        }

        /// <summary>Gives the cells as they are now, row by row: 0 for a wall and 1 for ground.</summary>
        public void ReadCells(Span<byte> cells)
        {
            nuint count;
            fixed (byte* data = cells)
            {
                handle.Check(ls_world_cells(Id, data, (nuint)cells.Length, &count));
            }
        }

        /// <summary>
        /// Makes two teams allies or enemies, from the next step on. Teams start as enemies, and an ally's ally is no
        /// ally.
        /// </summary>
        public void SetAllied(int team, int other, bool areAllied) =>
            handle.Check(ls_world_set_allied(Id, TeamNumber(team), TeamNumber(other), Interop.Flag(areAllied)));

        /// <summary>Whether two teams are allies. A team is always its own.</summary>
        public bool AreAllied(int team, int other)
        {
            uint areAllied;
            handle.Check(ls_world_are_allied(Id, TeamNumber(team), TeamNumber(other), &areAllied));
            return areAllied != 0;
        }

        /// <summary>Frees its memory and its threads.</summary>
        public void Dispose() => handle.Dispose();

        Handle INativePart<World>.Handle => handle;

        World INativePart<World>.Clone()
        {
            ulong made;
            handle.Check(ls_world_clone(handle.Value, &made));
            return new World(made);
        }

        void INativePart<World>.CopyFrom(World source) =>
            handle.Check(ls_world_copy(handle.Value, source.handle.Value));

        internal static uint TeamNumber(int team) => (uint)Math.Clamp(team, 0, LastTeam);

        internal static World Load(Map map, Span<byte> saved)
        {
            using Handle ground = map.Open();
            ulong made;
            fixed (byte* data = saved)
            {
                Interop.Check(ls_world_load(ground.Value, data, (nuint)saved.Length, &made));
            }
            return new World(made);
        }

        Span<byte> INativePart<World>.Save()
        {
            LsBytes saved;
            handle.Check(ls_world_save(Id, &saved));
            return Interop.Bytes(saved);
        }

        private bool SetArea(int x0, int y0, int x1, int y1, bool isOpen)
        {
            uint hasChanged;
            handle.Check(ls_world_set_area(Id, x0, y0, x1, y1, Interop.Flag(isOpen), &hasChanged));
            return hasChanged != 0;
        }

        /// <summary>The units in an array that can be pinned, at its start.</summary>
        internal UnitId[] Gathered(IReadOnlyList<UnitId> units)
        {
            if (someUnits.Length < units.Count)
            {
                someUnits = new UnitId[2 * units.Count];
            }
            for (int index = 0; index < units.Count; index++)
            {
                someUnits[index] = units[index];
            }
            return someUnits;
        }

        private bool Took<T>(int result, nuint count, ref T[] buffer, List<T> results) =>
            handle.Took(result, count, ref buffer, results);
    }
}
