// Cones, swept circles, cover, and questions about structures.
#nullable enable
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.Interop;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class World
    {
        /// <summary>Fills the list with the units in a cone, by ascending slot.</summary>
        public void UnitsInCone(Cone cone, Filter filter, List<UnitId> results)
        {
            LsFilter raw = filter.ToNative();
            LsCone shape = cone.Raw;
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* ids = someUnits)
                {
                    int result = ls_world_units_in_cone(Id, &shape, &raw, (ulong*)ids,
                        (nuint)someUnits.Length, &count);
                    isDone = Took(result, count, ref someUnits, results);
                }
            }
        }

        /// <summary>Fills the list with the structures that reach into a cone, by ascending slot.</summary>
        public void StructuresInCone(Cone cone, Filter filter, List<StructureId> results)
        {
            LsFilter raw = filter.ToNative();
            LsCone shape = cone.Raw;
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (StructureId* ids = someStructures)
                {
                    int result = ls_world_structures_in_cone(Id, &shape, &raw, (ulong*)ids,
                        (nuint)someStructures.Length, &count);
                    isDone = Took(result, count, ref someStructures, results);
                }
            }
        }

        /// <summary>Fills the list with the structures that reach into a circle, by ascending slot.</summary>
        public void StructuresInCircle(Vec2 centre, Fx radius, Filter filter, List<StructureId> results)
        {
            LsFilter raw = filter.ToNative();
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (StructureId* ids = someStructures)
                {
                    int result = ls_world_structures_in_circle(Id, Raw(centre), radius.Raw, &raw, (ulong*)ids,
                        (nuint)someStructures.Length, &count);
                    isDone = Took(result, count, ref someStructures, results);
                }
            }
        }

        /// <summary>Fills the list with the structures that touch a box, by ascending slot.</summary>
        public void StructuresInBox(Vec2 corner, Vec2 opposite, Filter filter, List<StructureId> results)
        {
            LsFilter raw = filter.ToNative();
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (StructureId* ids = someStructures)
                {
                    int result = ls_world_structures_in_box(Id, Raw(corner), Raw(opposite), &raw, (ulong*)ids,
                        (nuint)someStructures.Length, &count);
                    isDone = Took(result, count, ref someStructures, results);
                }
            }
        }

        /// <summary>The structure whose footprint holds a point, if there is one.</summary>
        public StructureId? StructureAt(Vec2 point)
        {
            StructureId structure;
            handle.Check(ls_world_structure_at(Id, Raw(point), (ulong*)&structure));
            return structure.IsNone ? (StructureId?)null : structure;
        }

        /// <summary>The structure whose footprint is nearest to a point within a range, if there is one.</summary>
        public StructureId? NearestStructure(Vec2 point, Fx range, Filter filter = default)
        {
            LsFilter raw = filter.ToNative();
            StructureId structure;
            handle.Check(ls_world_nearest_structure(Id, Raw(point), range.Raw, &raw, (ulong*)&structure));
            return structure.IsNone ? (StructureId?)null : structure;
        }

        /// <summary>
        /// As <see cref="Ray"/>, for a circle of up to 64 cells' radius, whose centre is the hit's point. It passes
        /// through the structure <paramref name="except"/>, so that a tower can shoot from its centre.
        /// </summary>
        public Hit? Sweep(Vec2 from, Vec2 to, Fx radius, Filter filter = default, bool overWalls = false,
            StructureId except = default)
        {
            LsFilter raw = filter.ToNative(overWalls);
            var hit = new LsHit { size = (uint)sizeof(LsHit) };
            StructureId structure;
            handle.Check(
                ls_world_sweep(Id, Raw(from), Raw(to), radius.Raw, &raw, except.Bits, &hit, (ulong*)&structure));
            return hit.is_hit != 0 ? new Hit(hit, structure) : (Hit?)null;
        }

        /// <summary>
        /// Has what grows on a kind of ground stand so high above it, as a forest does. Ground or cover that is higher
        /// than a viewer's eyes stops rays, and hides what is behind it.
        /// </summary>
        public void SetCover(byte kind, int height) => handle.Check(ls_world_set_cover(Id, kind, Byte(height)));

        /// <summary>Sets how far above the ground all eyes are. It is 0 at first.</summary>
        public void SetEyeHeight(int height) => handle.Check(ls_world_set_eye_height(Id, Byte(height)));
    }
}
