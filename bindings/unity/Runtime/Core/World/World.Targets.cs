// Combat for large armies, without a look at every unit.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>A unit that has found an enemy.</summary>
    public readonly struct Encounter
    {
        // The only field, so that an array of these is one of the library's.
        private readonly LsEncounter raw;

        internal Encounter(LsEncounter raw) => this.raw = raw;

        /// <summary>The one that looked.</summary>
        public UnitId Unit => new UnitId((uint)raw.unit, (uint)(raw.unit >> 32));

        /// <summary>Its nearest enemy.</summary>
        public UnitId Enemy => new UnitId((uint)raw.enemy, (uint)(raw.enemy >> 32));
    }

    public sealed unsafe partial class World
    {
        private Encounter[] someEncounters = Array.Empty<Encounter>();
        private byte[] dueSquares = Array.Empty<byte>();

        /// <summary>The nearest enemy of a unit, if it has one within a range.</summary>
        public UnitId? NearestEnemy(UnitId unit, Fx range, Layers layers = Lockstride.Layers.All) =>
            Position(unit) is Vec2 at && Team(unit) is int team
                ? Nearest(at, range, Filter.EnemiesOf(team).InLayers(layers))
                : null;

        /// <summary>As <see cref="NearestEnemies"/>, at a cost that follows the fronts and not the armies.</summary>
        /// <param name="results">Is filled with the units that have found an enemy, by ascending slot.</param>
        /// <param name="longest">How far any unit looks, up to 256 cells.</param>
        /// <param name="layers">The layers to look in.</param>
        /// <param name="ranges">How far each slot looks, if less. With a negative range it doesn't.</param>
        /// <param name="isDue">
        /// Spreads the work over several ticks: is asked with the first cell of each square of 8 by 8 whether its units look.
        /// </param>
        public void FindTargets(List<Encounter> results, Fx longest, Layers layers = Lockstride.Layers.All,
            ReadOnlySpan<Fx> ranges = default, Func<int, int, bool>? isDue = null)
        {
            nuint squares = isDue == null ? 0 : MarkDue(isDue), count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Fx* each = &MemoryMarshal.GetReference(ranges))
                fixed (byte* due = dueSquares)
                fixed (Encounter* found = someEncounters)
                {
                    int result = ls_world_find_targets(Id, (byte)layers, longest.Raw, (long*)each, (nuint)ranges.Length, due,
                        squares, (LsEncounter*)found, (nuint)someEncounters.Length, &count);
                    isDone = Took(result, count, ref someEncounters, results);
                }
            }
        }

        /// <summary>Fills the list with the units that are paused or chase, by ascending slot.</summary>
        public void Interrupted(List<UnitId> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* ids = someUnits)
                {
                    int result = ls_world_interrupted(Id, (ulong*)ids, (nuint)someUnits.Length, &count);
                    isDone = Took(result, count, ref someUnits, results);
                }
            }
        }

        private nuint MarkDue(Func<int, int, bool> isDue)
        {
            const int Side = (int)LS_TARGET_SQUARE;
            (int columns, int rows) = ((Width + Side - 1) / Side, (Height + Side - 1) / Side);
            Array.Resize(ref dueSquares, columns * rows);
            for (int square = 0; square < dueSquares.Length; square++)
            {
                dueSquares[square] = (byte)Interop.Flag(isDue(square % columns * Side, square / columns * Side));
            }
            return (nuint)dueSquares.Length;
        }
    }
}
