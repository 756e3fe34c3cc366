// Which units a query considers.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>Which units a query considers. The default is <see cref="Any"/>.</summary>
    public readonly struct Filter
    {
        private readonly LsFilter raw;

        private Filter(LsFilter raw) => this.raw = raw;

        /// <summary>Every unit that is in some layer.</summary>
        public static Filter Any => default;

        /// <summary>No unit, so that only walls count.</summary>
        public static Filter None => Any.InLayers(Layers.None);

        /// <summary>The units of a team.</summary>
        public static Filter OfTeam(int team) => Sides(LS_SIDES_TEAM, team);

        /// <summary>The units of a team and of its allies.</summary>
        public static Filter AlliesOf(int team) => Sides(LS_SIDES_ALLIES, team);

        /// <summary>The units of the teams that aren't allied with a team.</summary>
        public static Filter EnemiesOf(int team) => Sides(LS_SIDES_ENEMIES, team);

        /// <summary>Only those that are in any of these layers.</summary>
        public Filter InLayers(Layers layers)
        {
            LsFilter filter = raw;
            filter.skipped_layers = (byte)~layers;
            return new Filter(filter);
        }

        /// <summary>All but this unit.</summary>
        public Filter Except(UnitId unit)
        {
            LsFilter filter = raw;
            filter.except = unit.Bits;
            return new Filter(filter);
        }

        /// <summary>
        /// Has circles and boxes take the units whose discs touch them, not only those centred inside.
        /// </summary>
        public Filter Touching()
        {
            LsFilter filter = raw;
            filter.touching = 1;
            return new Filter(filter);
        }

        internal unsafe LsFilter ToNative(bool overWalls = false)
        {
            LsFilter filter = raw;
            (filter.size, filter.over_walls) = ((uint)sizeof(LsFilter), Interop.Flag(overWalls));
            return filter;
        }

        private static Filter Sides(uint sides, int team) =>
            new Filter(new LsFilter { sides = sides, team = World.TeamNumber(team) });
    }
}
