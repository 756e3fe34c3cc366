// How units stand and march together.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>How units stand and march together. The default is <see cref="Box"/>.</summary>
    public readonly struct Formation
    {
        private readonly LsFormation raw;
        private readonly Vec2[]? slots;

        private Formation(LsFormation raw, Vec2[]? slots = null)
        {
            this.raw = raw;
            this.slots = slots;
        }

        /// <summary>About as wide as it is deep.</summary>
        public static Formation Box => default;

        /// <summary>One rank of up to 22 units. More stand about ten times as wide as deep.</summary>
        public static Formation Line => new Formation(new LsFormation { shape = LS_SHAPE_LINE });

        /// <summary>Two files of up to 62 units. More stand about ten times as deep as wide.</summary>
        public static Formation Column => new Formation(new LsFormation { shape = LS_SHAPE_COLUMN });

        /// <summary>One unit in front, and one more in each rank.</summary>
        public static Formation Wedge => new Formation(new LsFormation { shape = LS_SHAPE_WEDGE });

        internal Vec2[] Slots => slots ?? Array.Empty<Vec2>();

        /// <summary>
        /// A game's own: offsets from the goal, as they are when it faces along x. Fewer units take the first, and
        /// those for whom there is none stand in ranks behind.
        /// </summary>
        public static Formation OfSlots(IEnumerable<Vec2> slots) =>
            new Formation(new LsFormation { shape = LS_SHAPE_SLOTS }, slots.ToArray());

        /// <summary>The same, facing this way at its goal, and not the way that it arrives.</summary>
        public Formation Facing(Angle facing)
        {
            LsFormation formation = raw;
            formation.has_facing = 1;
            formation.facing = facing.Raw;
            return new Formation(formation, slots);
        }

        /// <summary>The same with so many units abreast, at least 1.</summary>
        public Formation WithFiles(int files)
        {
            LsFormation formation = raw;
            formation.files = (uint)Math.Max(files, 1);
            return new Formation(formation, slots);
        }

        /// <summary>The same with this distance between the centres of neighbours, up to 32 cells.</summary>
        public Formation WithSpacing(Fx cells)
        {
            LsFormation formation = raw;
            formation.spacing = Math.Max(cells.Raw, 1);
            return new Formation(formation, slots);
        }

        /// <summary>The caller has pinned <see cref="Slots"/> there.</summary>
        internal unsafe LsFormation ToNative(Vec2* pinned)
        {
            LsFormation formation = raw;
            formation.size = (uint)sizeof(LsFormation);
            formation.slots = (LsVec2*)pinned;
            formation.slot_count = (nuint)Slots.Length;
            return formation;
        }
    }
}
