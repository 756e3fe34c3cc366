// What a unit can be doing.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a unit is doing.</summary>
    public enum Activity
    {
        /// <summary>There is no such unit.</summary>
        None = (int)LS_ACTIVITY_NONE,
        /// <summary>It has no order, or has arrived. Allies can push it aside; enemies can't.</summary>
        Idle = (int)LS_ACTIVITY_IDLE,
        /// <summary>It is on its way to a goal.</summary>
        Moving = (int)LS_ACTIVITY_MOVING,
        /// <summary>It keeps up with another unit.</summary>
        Following = (int)LS_ACTIVITY_FOLLOWING,
        /// <summary>It stands where it is, and nobody can push it.</summary>
        Holding = (int)LS_ACTIVITY_HOLDING,
        /// <summary>It stands like an idle unit, and keeps its order for when it resumes.</summary>
        Paused = (int)LS_ACTIVITY_PAUSED,
        /// <summary>It runs at another unit, and keeps its order for when it resumes.</summary>
        Chasing = (int)LS_ACTIVITY_CHASING,
        /// <summary>It walks from point to point, and starts again after the last.</summary>
        Patrolling = (int)LS_ACTIVITY_PATROLLING,
        /// <summary>It goes in a direction, under a stick.</summary>
        Driving = (int)LS_ACTIVITY_DRIVING,
        /// <summary>It has left the map.</summary>
        OffMap = (int)LS_ACTIVITY_OFF_MAP,
    }
}
