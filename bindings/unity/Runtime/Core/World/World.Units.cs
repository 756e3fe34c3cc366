// A world's units, one by one and all at once.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class World
    {
        /// <summary>
        /// Adds a unit. One that lands on others or on a wall moves clear over the next ticks. A world holds up to
        /// 2,097,152.
        /// </summary>
        /// <exception cref="LockstrideException">The radius or the speed is out of range.</exception>
        public UnitId Spawn(Vec2 at, UnitSpec spec)
        {
            UnitId unit;
            Spawn(new Span<Vec2>(&at, 1), spec, new Span<UnitId>(&unit, 1));
            return unit;
        }

        /// <summary>Adds a unit at each position, or none if they don't all fit, and gives their ids.</summary>
        /// <exception cref="LockstrideException">The radius or the speed is out of range.</exception>
        public void Spawn(ReadOnlySpan<Vec2> positions, UnitSpec spec, Span<UnitId> units)
        {
            if (units.Length < positions.Length)
            {
                throw new ArgumentException($"there is room for {units.Length} ids of {positions.Length}",
                    nameof(units));
            }
            LsUnitSpec raw = spec.ToNative();
            fixed (Vec2* points = &MemoryMarshal.GetReference(positions))
            fixed (UnitId* ids = units)
            {
                handle.Check(ls_world_spawn(Id, &raw, (LsVec2*)points, (nuint)positions.Length, (ulong*)ids));
            }
        }

        /// <summary>Adds a unit with the properties that another has now.</summary>
        /// <exception cref="LockstrideException">That one doesn't exist.</exception>
        public UnitId SpawnLike(UnitId model, Vec2 at)
        {
            UnitId unit;
            handle.Check(ls_world_spawn_like(Id, model.Bits, Interop.Raw(at), (ulong*)&unit));
            return unit;
        }

        /// <summary>Removes a unit.</summary>
        public void Remove(UnitId unit) => handle.Check(ls_world_remove(Id, (ulong*)&unit, 1));

        /// <summary>Whether a unit exists.</summary>
        public bool Contains(UnitId unit) => Get(LS_PROPERTY_EXISTS, unit) != 0;

        /// <summary>Where a unit on the map has its centre. For many, use <see cref="ReadPositions"/>.</summary>
        public Vec2? Position(UnitId unit) => GetVector(LS_VECTOR_POSITION, unit);

        /// <summary>How fast a unit last moved, in cells a second.</summary>
        public Vec2? Velocity(UnitId unit) => GetVector(LS_VECTOR_VELOCITY, unit);

        /// <summary>A unit's radius.</summary>
        public Fx? Radius(UnitId unit) => Contains(unit) ? Fx.FromRaw(Get(LS_PROPERTY_RADIUS, unit)) : (Fx?)null;

        /// <summary>How fast a unit walks, in cells a second.</summary>
        public Fx? Speed(UnitId unit) => Contains(unit) ? Fx.FromRaw(Get(LS_PROPERTY_SPEED, unit)) : (Fx?)null;

        /// <summary>A unit's team.</summary>
        public int? Team(UnitId unit) => Contains(unit) ? (int)Get(LS_PROPERTY_TEAM, unit) : (int?)null;

        /// <summary>The layers that a unit is in.</summary>
        public Layers Layers(UnitId unit) => (Layers)Get(LS_PROPERTY_LAYERS, unit);

        /// <summary>What a unit is doing.</summary>
        public Activity Activity(UnitId unit) => (Activity)Get(LS_PROPERTY_ACTIVITY, unit);

        /// <summary>Whether a unit stands still with nothing pushing it, and so costs a step no work.</summary>
        public bool IsResting(UnitId unit) => Get(LS_PROPERTY_IS_RESTING, unit) != 0;

        /// <summary>Whether a unit has been reported blocked, and keeps its order until a way opens.</summary>
        public bool IsBlocked(UnitId unit) => Get(LS_PROPERTY_IS_BLOCKED, unit) != 0;

        /// <summary>Changes how fast a unit walks.</summary>
        /// <exception cref="LockstrideException">The speed is not from 0 to 30.</exception>
        public void SetSpeed(UnitId unit, Fx speed) => Set(LS_PROPERTY_SPEED, unit, speed.Raw);

        /// <summary>Hands a unit to another team, which stops it.</summary>
        public void SetTeam(UnitId unit, int team) => Set(LS_PROPERTY_TEAM, unit, TeamNumber(team));

        /// <summary>Changes how many cells far a unit sees.</summary>
        public void SetSight(UnitId unit, int cells) =>
            Set(LS_PROPERTY_SIGHT, unit, Math.Clamp(cells, 0, byte.MaxValue));

        /// <summary>Changes the layers that a unit is in, and those that it collides with.</summary>
        public void SetLayers(UnitId unit, Layers layers, Layers collidesWith) =>
            handle.Check(ls_world_set_layers(Id, (ulong*)&unit, 1, (byte)layers, (byte)collidesWith));

        /// <summary>Fills the list with every unit, by ascending slot.</summary>
        public void Units(List<UnitId> results)
        {
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (UnitId* ids = someUnits)
                {
                    isDone = Took(ls_world_units(Id, (ulong*)ids, (nuint)someUnits.Length, &count), count,
                        ref someUnits, results);
                }
            }
            results.RemoveAll(unit => unit.IsNone);
        }

        /// <summary>Gives the unit in every slot, or none. There must be room for <see cref="SlotCount"/>.</summary>
        public void ReadUnits(Span<UnitId> units)
        {
            nuint count;
            fixed (UnitId* ids = units)
            {
                handle.Check(ls_world_units(Id, (ulong*)ids, (nuint)units.Length, &count));
            }
        }

        /// <summary>
        /// Gives the position in every slot, or (0, 0). There must be room for <see cref="SlotCount"/>.
        /// </summary>
        public void ReadPositions(Span<Vec2> positions)
        {
            nuint count;
            fixed (Vec2* points = positions)
            {
                handle.Check(ls_world_positions(Id, (LsVec2*)points, (nuint)positions.Length, &count));
            }
        }

        /// <summary>Gives where to draw every slot of a session's world, between its last two ticks.</summary>
        /// <param name="alpha">The session's <see cref="Session.Alpha"/>.</param>
        /// <param name="coordinates">Room for the x and then the y of each of <see cref="SlotCount"/> slots.</param>
        public void BlendPositions(float alpha, Span<float> coordinates)
        {
            nuint count;
            fixed (float* pairs = coordinates)
            {
                handle.Check(
                    ls_world_blend_positions(Id, alpha, (LsFloat2*)pairs, (nuint)(coordinates.Length / 2), &count));
            }
        }

        private long Get(uint property, UnitId unit)
        {
            long value;
            handle.Check(ls_world_get(Id, property, (ulong*)&unit, 1, &value));
            return value;
        }

        private Vec2? GetVector(uint vector, UnitId unit)
        {
            Vec2 value;
            handle.Check(ls_world_get_vectors(Id, vector, (ulong*)&unit, 1, (LsVec2*)&value));
            return value != Vec2.Zero || IsOnMap(unit) ? value : (Vec2?)null;
        }

        private void Set(uint property, UnitId unit, long value) =>
            handle.Check(ls_world_set(Id, property, (ulong*)&unit, 1, value));
    }
}
