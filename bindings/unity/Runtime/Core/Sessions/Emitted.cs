// What a tick has told the view.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>How a tick came to run. Play sounds and effects only for live ones.</summary>
    public enum Playback
    {
        /// <summary>On time.</summary>
        Live = (int)LS_PLAYBACK_LIVE,
        /// <summary>Late, on the way back to the present.</summary>
        CatchingUp = (int)LS_PLAYBACK_CATCHING_UP,
        /// <summary>On the way to a chosen tick.</summary>
        Seeking = (int)LS_PLAYBACK_SEEKING,
    }

    /// <summary>An event, with the tick that emitted it.</summary>
    public readonly struct Emitted
    {
        internal Emitted(long tick, Playback playback, object happening) =>
            (Tick, Playback, Event) = (tick, playback, happening);

        /// <summary>The tick's number.</summary>
        public long Tick { get; }

        /// <summary>How the tick came to run.</summary>
        public Playback Playback { get; }

        /// <summary>What the rules gave to <see cref="Tick.Emit"/>.</summary>
        public object Event { get; }
    }
}
