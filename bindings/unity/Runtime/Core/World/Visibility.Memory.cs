// Other sources of sight, and what a team last saw.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class Visibility
    {
        private Sighting[] someSightings = Array.Empty<Sighting>();
        private Structure[] someStructures = Array.Empty<Structure>();

        /// <summary>Nothing is seen yet, in squares of 1 to 255 cells a side.</summary>
        public Visibility(World world, int team, int square, SightRules rules)
            : this(Create(world, team, square, rules)) { }

        /// <summary>Updates it with more sources of sight, for this once.</summary>
        public void Update(World world, ReadOnlySpan<Lookout> lookouts)
        {
            fixed (Lookout* first = &MemoryMarshal.GetReference(lookouts))
            {
                handle.Check(
                    ls_visibility_update_with(handle.Value, world.Id, (LsLookout*)first, (nuint)lookouts.Length));
            }
            GC.KeepAlive(world);
        }

        /// <summary>
        /// Fills the list with the units of other sides that are in sight or have been, by ascending slot. One is
        /// forgotten if it goes in plain view, or when the team comes back to where it was and finds it gone.
        /// </summary>
        public void LastSeenUnits(List<Sighting> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Sighting* first = someSightings)
                {
                    int result = ls_visibility_last_seen_units(handle.Value, (LsSighting*)first,
                        (nuint)someSightings.Length, &count);
                    isDone = handle.Took(result, count, ref someSightings, results);
                }
            }
        }

        /// <summary>Fills the list with the side's own structures, and all others as it last saw them.</summary>
        public void LastSeenStructures(List<Structure> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Structure* first = someStructures)
                {
                    int result = ls_visibility_last_seen_structures(handle.Value, (LsStructureInfo*)first,
                        (nuint)someStructures.Length, &count);
                    isDone = handle.Took(result, count, ref someStructures, results);
                }
            }
        }

        /// <summary>A cell as the team last saw it, if it remembers it.</summary>
        public (byte Kind, bool IsOpen)? LastSeenCell(World world, int x, int y)
        {
            LsSeenCell cell;
            handle.Check(ls_visibility_last_seen_cell(handle.Value, world.Id, x, y, &cell));
            GC.KeepAlive(world);
            return cell.is_known != 0 ? ((byte)cell.kind, cell.is_open != 0) : null;
        }
    }
}
