// A structure, as a game describes it and as a world tells of it.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>Whether the ground is free for a structure, or the first reason why it isn't.</summary>
    public enum Site
    {
        /// <summary>It is. Any units step out.</summary>
        Free = (int)LS_SITE_FREE,
        /// <summary>Some of the footprint is off the map.</summary>
        OffMap = (int)LS_SITE_OFF_MAP,
        /// <summary>Another structure stands on some of it.</summary>
        Structure = (int)LS_SITE_STRUCTURE,
        /// <summary>A cell is a wall, or a gate.</summary>
        Wall = (int)LS_SITE_WALL,
        /// <summary>A cell is no <see cref="StructureSpec.OnGroundOf">ground</see> for it.</summary>
        Ground = (int)LS_SITE_GROUND,
    }

    /// <summary>The properties that a structure is placed with.</summary>
    public readonly struct StructureSpec
    {
        private readonly LsStructureSpec raw;

        /// <summary>
        /// A blind structure of team 0 on the cells from (x0, y0) up to, but not including, (x1, y1), which are then a
        /// wall to all.
        /// </summary>
        public StructureSpec(int x0, int y0, int x1, int y1) =>
            raw = new LsStructureSpec { x0 = x0, y0 = y0, x1 = x1, y1 = y1 };

        private StructureSpec(LsStructureSpec raw) => this.raw = raw;

        /// <summary>The same for a team, from 0 to 63.</summary>
        public StructureSpec WithTeam(int team)
        {
            LsStructureSpec spec = raw;
            spec.team = World.TeamNumber(team);
            return new StructureSpec(spec);
        }

        /// <summary>The same, seeing so many cells far, from so high above its ground. Each is up to 255.</summary>
        public StructureSpec WithSight(int cells, int height = 0)
        {
            LsStructureSpec spec = raw;
            spec.sight = Interop.Byte(cells);
            spec.height = Interop.Byte(height);
            return new StructureSpec(spec);
        }

        /// <summary>The same as a gate, which is a wall to all but its team and their allies.</summary>
        public StructureSpec AsGate()
        {
            LsStructureSpec spec = raw;
            spec.is_gate = 1;
            return new StructureSpec(spec);
        }

        /// <summary>The same, standing only where units of a movement class can walk.</summary>
        public StructureSpec OnGroundOf(int moveClass)
        {
            LsStructureSpec spec = raw;
            spec.ground_class = (uint)moveClass;
            return new StructureSpec(spec);
        }

        internal unsafe LsStructureSpec ToNative()
        {
            LsStructureSpec spec = raw;
            spec.size = (uint)sizeof(LsStructureSpec);
            return spec;
        }
    }

    /// <summary>A structure that stands, or stood.</summary>
    public readonly struct Structure
    {
        // The only field, so that an array of these is one of the library's.
        private readonly LsStructureInfo raw;

        internal Structure(LsStructureInfo raw) => this.raw = raw;

        /// <summary>Which.</summary>
        public StructureId Id => new StructureId(raw.id);

        /// <summary>Its footprint: the cells from (X0, Y0) up to, but not including, (X1, Y1).</summary>
        public (int X0, int Y0, int X1, int Y1) Area => (raw.x0, raw.y0, raw.x1, raw.y1);

        /// <summary>The middle of that.</summary>
        public Vec2 Centre => new Vec2(Fx.Half * (raw.x0 + raw.x1), Fx.Half * (raw.y0 + raw.y1));

        /// <summary>Whose it is.</summary>
        public int Team => (int)raw.team;

        /// <summary>How many cells far it sees.</summary>
        public int Sight => (int)raw.sight;

        /// <summary>How far above its ground it sees from.</summary>
        public int Height => (int)raw.height;

        /// <summary>Whether its team and their allies walk through it.</summary>
        public bool IsGate => raw.is_gate != 0;
    }
}
