// When turns are sealed, and what a slow machine causes.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>When a turn is sealed.</summary>
    public enum Pacing
    {
        /// <summary>The relay seals turns by its clock. A late command goes into the next, so nobody waits.</summary>
        Realtime = (int)LS_PACING_REALTIME,
        /// <summary>
        /// Classic lockstep: a turn waits for every player, and a command runs two turns after it is given.
        /// </summary>
        Strict = (int)LS_PACING_STRICT,
    }

    /// <summary>What a machine that can't keep up causes.</summary>
    public enum SlowMachine
    {
        /// <summary>A machine that can't keep up falls behind alone, and catches up when it can.</summary>
        FallsBehind = (int)LS_SLOW_FALLS_BEHIND,
        /// <summary>
        /// A machine that can't keep up slows the match for everyone, to a tenth of its speed at worst.
        /// </summary>
        SlowsMatch = (int)LS_SLOW_SLOWS_MATCH,
    }
}
