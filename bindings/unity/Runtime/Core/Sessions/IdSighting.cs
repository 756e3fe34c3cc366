// Whether what a player saw in a predicted state has come true.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What has become of an <see cref="IdSighting"/>. Only an open one ever changes.</summary>
    public enum Fate
    {
        /// <summary>The tick that made the units is still only predicted.</summary>
        Open = (int)LS_FATE_OPEN,
        /// <summary>It has been confirmed, so their ids are theirs for good.</summary>
        Confirmed = (int)LS_FATE_CONFIRMED,
        /// <summary>It was rolled back, so their ids may be others' now.</summary>
        Cancelled = (int)LS_FATE_CANCELLED,
    }

    /// <summary>
    /// Tells whether units that were seen in the drawn state keep their ids, which a rollback may give to others. Keep it
    /// with the ids that a player has picked.
    /// </summary>
    public sealed class IdSighting
    {
        internal IdSighting(Handle handle) => Handle = handle;

        /// <summary>What has become of it, as of its session's last update.</summary>
        public Fate Fate { get; private set; }

        /// <summary>It lives while the fate is open.</summary>
        internal Handle Handle { get; }

        /// <summary>Says whether the fate is decided.</summary>
        internal unsafe bool Refresh()
        {
            uint fate;
            Handle.Check(ls_sighting_fate(Handle.Value, &fate));
            if (fate != LS_FATE_OPEN)
            {
                Decide((Fate)fate);
            }
            return fate != LS_FATE_OPEN;
        }

        internal void Decide(Fate fate)
        {
            Fate = fate;
            Handle.Dispose();
        }
    }
}
