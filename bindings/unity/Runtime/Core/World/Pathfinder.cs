// Ways that a game finds for itself, on a copy of the terrain.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.Interop;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a path is like.</summary>
    public readonly struct PathInfo
    {
        internal PathInfo(in LsPath raw, long cost) =>
            (ReachesGoal, Length, Cost) = (raw.reaches_goal != 0, Fx.FromRaw(raw.length), Fx.FromRaw(cost));

        /// <summary>False if it leads only to the nearest spot in reach, or if there is none.</summary>
        public bool ReachesGoal { get; }

        /// <summary>Its length in cells.</summary>
        public Fx Length { get; }

        /// <summary>The time that it takes, as the cells that the unit would cover at full speed.</summary>
        public Fx Cost { get; }
    }

    /// <summary>
    /// Finds ways for one kind of unit, on a world's terrain as it stood. It isn't state, and doesn't follow the world.
    /// One that the rules make is disposed of with that state; dispose of any other yourself.
    /// </summary>
    public sealed unsafe class Pathfinder : IDisposable
    {
        private Vec2[] somePoints = new Vec2[64];

        /// <summary>For a unit of this radius, team and class.</summary>
        /// <param name="world">Whose terrain it copies.</param>
        /// <param name="walker">The unit.</param>
        /// <param name="landmarks">
        /// Up to 8 make it several times as fast on mixed ground, for 16 bytes a cell and a search across the map each.
        /// </param>
        public Pathfinder(World world, UnitSpec walker, int landmarks = 0)
        {
            LsUnitSpec spec = walker.ToNative();
            ulong made;
            Check(ls_pathfinder_create(world.Id, &spec, Byte(landmarks), &made));
            GC.KeepAlive(world);
            Handle = Owner.Adopt(nameof(Pathfinder), made);
        }

        internal Handle Handle { get; }

        /// <summary>Fills the list with the quickest path to walk, to the goal or else to the nearest spot in reach.</summary>
        public PathInfo Walk(Vec2 from, Vec2 to, List<Vec2> results) => Find(from, to, results, isShortest: false);

        /// <summary>
        /// Fills the list with the cheapest path of straight and diagonal steps that cuts no corner. It has no points unless
        /// it reaches the goal.
        /// </summary>
        public PathInfo Shortest(Vec2 from, Vec2 to, List<Vec2> results) => Find(from, to, results, isShortest: true);

        /// <summary>As <see cref="World.Block"/>, for this pathfinder alone: to see where ways would lead then.</summary>
        public bool Block(int x0, int y0, int x1, int y1) => SetArea(x0, y0, x1, y1, isOpen: false);

        /// <summary>As <see cref="World.Open"/>, for this pathfinder alone.</summary>
        public bool Open(int x0, int y0, int x1, int y1) => SetArea(x0, y0, x1, y1, isOpen: true);

        /// <summary>Frees its memory.</summary>
        public void Dispose() => Handle.Dispose();

        private bool SetArea(int x0, int y0, int x1, int y1, bool isOpen)
        {
            uint hasChanged;
            Handle.Check(ls_pathfinder_set_area(Handle.Value, x0, y0, x1, y1, Flag(isOpen), &hasChanged));
            return hasChanged != 0;
        }

        private PathInfo Find(Vec2 from, Vec2 to, List<Vec2> results, bool isShortest)
        {
            var path = new LsPath { size = (uint)sizeof(LsPath) };
            long cost = 0;
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Vec2* points = somePoints)
                {
                    int result = ls_pathfinder_find(Handle.Value, Raw(from), Raw(to), Flag(isShortest), &path, &cost,
                        (LsVec2*)points, (nuint)somePoints.Length, &count);
                    isDone = Handle.Took(result, count, ref somePoints, results);
                }
            }
            return new PathInfo(path, cost);
        }
    }
}
