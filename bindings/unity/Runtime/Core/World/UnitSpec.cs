// What a unit is, as a game describes it.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>A set of up to eight layers, for collisions and queries. Bits 2 to 7 are the game's to name.</summary>
    [Flags]
    public enum Layers
    {
        /// <summary>No layer.</summary>
        None = 0,
        /// <summary>Where units are by default.</summary>
        Ground = (int)LS_LAYER_GROUND,
        /// <summary>Where flying units are by default.</summary>
        Air = (int)LS_LAYER_AIR,
        /// <summary>Every layer.</summary>
        All = (int)LS_LAYER_ALL,
    }

    /// <summary>The properties that a unit is spawned with.</summary>
    public readonly struct UnitSpec
    {
        private readonly LsUnitSpec raw;

        /// <summary>A ground unit of team 0 that sees 8 cells far.</summary>
        /// <param name="radius">In cells, from 1/8 to 4.</param>
        /// <param name="speed">In cells a second, from 0 to 30.</param>
        public UnitSpec(Fx radius, Fx speed) => raw = new LsUnitSpec { radius = radius.Raw, speed = speed.Raw };

        private UnitSpec(LsUnitSpec raw) => this.raw = raw;

        /// <summary>The same in a team, from 0 to 63.</summary>
        public UnitSpec WithTeam(int team)
        {
            LsUnitSpec spec = raw;
            spec.team = World.TeamNumber(team);
            return new UnitSpec(spec);
        }

        /// <summary>
        /// The same, ignoring walls. Unless it is given layers, it is in the air and collides with that alone.
        /// </summary>
        public UnitSpec Flying()
        {
            LsUnitSpec spec = raw;
            spec.flags |= LS_UNIT_FLYING;
            return new UnitSpec(spec);
        }

        /// <summary>
        /// The same in other layers. Two units collide if each is in a layer that the other collides with.
        /// </summary>
        public UnitSpec WithLayers(Layers layers, Layers collidesWith)
        {
            LsUnitSpec spec = raw;
            (spec.layers, spec.collides_with, spec.flags) =
                ((byte)layers, (byte)collidesWith, spec.flags | LS_UNIT_OWN_LAYERS);
            return new UnitSpec(spec);
        }

        /// <summary>The same in a movement class, whose number is from <see cref="World.AddClass"/>.</summary>
        public UnitSpec WithClass(int moveClass)
        {
            LsUnitSpec spec = raw;
            spec.movement_class = unchecked((uint)moveClass);
            return new UnitSpec(spec);
        }

        /// <summary>The same, seeing so many cells far, up to 255. With 0 it is blind.</summary>
        public UnitSpec WithSight(int cells)
        {
            LsUnitSpec spec = raw;
            spec.sight = (uint)Math.Clamp(cells, 0, byte.MaxValue);
            spec.flags = spec.sight == 0 ? spec.flags | LS_UNIT_BLIND : spec.flags & ~LS_UNIT_BLIND;
            return new UnitSpec(spec);
        }

        /// <summary>The same, facing this way at first.</summary>
        public UnitSpec WithFacing(Angle facing)
        {
            LsUnitSpec spec = raw;
            spec.facing = facing.Raw;
            return new UnitSpec(spec);
        }

        /// <summary>The same, turning by up to so many degrees a second, or with 0 at once.</summary>
        public UnitSpec WithTurnRate(int degreesASecond)
        {
            LsUnitSpec spec = raw;
            spec.turn_rate = (uint)Math.Clamp(degreesASecond, 0, ushort.MaxValue);
            return new UnitSpec(spec);
        }

        internal unsafe LsUnitSpec ToNative()
        {
            LsUnitSpec spec = raw;
            spec.size = (uint)sizeof(LsUnitSpec);
            return spec;
        }
    }
}
