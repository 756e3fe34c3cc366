// What became of a unit's order.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What is reported of a unit.</summary>
    public enum UnitReportKind
    {
        /// <summary>Nothing: the kind of the default report.</summary>
        None = 0,
        /// <summary>It has reached its last goal, or is as near to it as there is room, and is idle.</summary>
        Arrived = (int)LS_REPORT_ARRIVED,
        /// <summary>It has passed a waypoint, and goes on to its next goal.</summary>
        PassedWaypoint = (int)LS_REPORT_PASSED_WAYPOINT,
        /// <summary>
        /// It has no way to its goal. It waits for one while <see cref="World.IsBlocked"/>, and else is idle.
        /// </summary>
        Blocked = (int)LS_REPORT_BLOCKED,
    }

    /// <summary>One thing that happened to a unit's order in a step.</summary>
    public readonly struct UnitReport
    {
        internal UnitReport(in LsUnitReport raw) =>
            (Unit, Kind) = (new UnitId((uint)raw.unit, (uint)(raw.unit >> 32)), (UnitReportKind)raw.kind);

        /// <summary>Which unit. It may have been removed since.</summary>
        public UnitId Unit { get; }

        /// <summary>What happened.</summary>
        public UnitReportKind Kind { get; }
    }
}
