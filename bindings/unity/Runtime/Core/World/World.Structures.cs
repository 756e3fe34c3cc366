// Structures, and units that leave the map.
#nullable enable
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.Interop;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class World
    {
        private StructureId[] someStructures = new StructureId[16];
        private Structure[] someInfos = new Structure[16];

        /// <summary>Whether the ground is free for a structure. Units don't count, as they step out.</summary>
        /// <exception cref="LockstrideException">The footprint has no cell.</exception>
        public Site CheckSite(StructureSpec spec)
        {
            LsStructureSpec raw = spec.ToNative();
            var site = new LsSite { size = (uint)sizeof(LsSite) };
            handle.Check(ls_world_can_place(Id, &raw, &site));
            return (Site)site.verdict;
        }

        /// <summary>
        /// Whether a structure would cut any ground or structure off, for a unit like <paramref name="walker"/>. Fills
        /// the lists with those that it would shut in. Ask when the site changes, and not each frame.
        /// </summary>
        public bool WouldSeal(StructureSpec spec, UnitSpec walker, List<UnitId> units, List<StructureId> structures) =>
            WouldSeal(spec, walker, units, structures, out _);

        /// <summary>The same, with about how many cells it would cut off.</summary>
        public bool WouldSeal(StructureSpec spec, UnitSpec walker, List<UnitId> units, List<StructureId> structures,
            out int sealedCells)
        {
            LsStructureSpec raw = spec.ToNative();
            LsUnitSpec rawWalker = walker.ToNative();
            uint cells = 0;
            nuint unitCount, structureCount;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* unitIds = someUnits)
                fixed (StructureId* ids = someStructures)
                {
                    int result = ls_world_would_seal(Id, &raw, &rawWalker, &cells, (ulong*)unitIds,
                        (nuint)someUnits.Length, &unitCount, (ulong*)ids, (nuint)someStructures.Length,
                        &structureCount);
                    isDone = Took(result, unitCount, ref someUnits, units);
                    isDone &= Took(result, structureCount, ref someStructures, structures);
                }
            }
            sealedCells = (int)cells;
            return cells > 0 || structures.Count > 0;
        }

        /// <summary>Adds a structure. Units that stand there step out on their own side.</summary>
        /// <exception cref="LockstrideException">The ground isn't <see cref="CheckSite">free</see>.</exception>
        public StructureId Place(StructureSpec spec)
        {
            LsStructureSpec raw = spec.ToNative();
            StructureId structure;
            handle.Check(ls_world_place(Id, &raw, (ulong*)&structure));
            return structure;
        }

        /// <summary>Removes a structure, and frees its ground.</summary>
        public void Demolish(StructureId structure) => handle.Check(ls_world_demolish(Id, structure.Bits));

        /// <summary>A structure, if it stands.</summary>
        public Structure? Structure(StructureId structure)
        {
            LsStructureInfo info;
            handle.Check(ls_world_structure(Id, structure.Bits, &info));
            return info.id != LS_NO_STRUCTURE ? new Structure(info) : (Structure?)null;
        }

        /// <summary>Fills the list with every structure, by ascending slot.</summary>
        public void Structures(List<Structure> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (Structure* infos = someInfos)
                {
                    int result = ls_world_structures(Id, (LsStructureInfo*)infos, (nuint)someInfos.Length, &count);
                    isDone = Took(result, count, ref someInfos, results);
                }
            }
        }

        /// <summary>Hands a structure to another team. A gate then shuts its old owners out.</summary>
        public void SetStructureTeam(StructureId structure, int team) =>
            handle.Check(ls_world_set_structure_team(Id, structure.Bits, TeamNumber(team)));

        /// <summary>Changes how many cells far a structure sees.</summary>
        public void SetStructureSight(StructureId structure, int cells) =>
            handle.Check(ls_world_set_structure_sight(Id, structure.Bits, Byte(cells)));

        /// <summary>
        /// Has units walk until the gap to a structure is at most a range. If it falls, they are reported blocked.
        /// </summary>
        public void Approach(IReadOnlyList<UnitId> units, StructureId target, Fx range)
        {
            fixed (UnitId* ids = Gathered(units))
            {
                handle.Check(ls_world_approach_structure(Id, (ulong*)ids, (nuint)units.Count, target.Bits, range.Raw));
            }
        }

        /// <summary>
        /// A spot beside a target where a new unit fits, on the side nearest to <paramref name="toward"/>. Its gap is
        /// at most <paramref name="within"/> cells, which counts up to 32.
        /// </summary>
        public Vec2? FreeSpotBeside(Target target, Vec2 toward, Fx within, UnitSpec spec)
        {
            LsUnitSpec raw = spec.ToNative();
            return FreeSpot(target, toward, within, &raw, default);
        }

        /// <summary>The same for a unit that has left the map.</summary>
        public Vec2? FreeSpotBeside(Target target, Vec2 toward, Fx within, UnitId unit) =>
            FreeSpot(target, toward, within, null, unit);

        /// <summary>
        /// Takes a unit off the map, into a tower or a ship. It keeps its id and its properties, and drops its orders.
        /// Meanwhile it has no position, no query finds it, and it ignores orders.
        /// </summary>
        public void LeaveMap(UnitId unit) => handle.Check(ls_world_leave_map(Id, (ulong*)&unit, 1));

        /// <summary>Puts a unit that has left the map back on it, idle.</summary>
        public void EnterMap(UnitId unit, Vec2 at) => handle.Check(ls_world_enter_map(Id, unit.Bits, Raw(at)));

        /// <summary>Whether a unit exists and has not left the map.</summary>
        public bool IsOnMap(UnitId unit) =>
            Get(LS_PROPERTY_ACTIVITY, unit) is not (LS_ACTIVITY_NONE or LS_ACTIVITY_OFF_MAP);

        private Vec2? FreeSpot(Target target, Vec2 toward, Fx within, LsUnitSpec* spec, UnitId unit)
        {
            LsTarget raw = target.ToNative();
            Vec2 spot;
            uint isFound;
            handle.Check(ls_world_free_spot_beside(Id, &raw, Raw(toward), within.Raw, spec, unit.Bits, (LsVec2*)&spot,
                &isFound));
            return isFound != 0 ? spot : (Vec2?)null;
        }
    }
}
