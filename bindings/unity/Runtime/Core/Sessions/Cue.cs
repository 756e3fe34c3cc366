// News of an event through rollbacks.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a <see cref="Cue"/> says of its event.</summary>
    public enum CueStage
    {
        /// <summary>A predicted tick has emitted it. Exactly one of the next two follows.</summary>
        Predicted = (int)LS_CUE_PREDICTED,
        /// <summary>It was predicted, and has happened.</summary>
        Confirmed = (int)LS_CUE_CONFIRMED,
        /// <summary>It was predicted, and has not happened.</summary>
        Cancelled = (int)LS_CUE_CANCELLED,
        /// <summary>It has happened without being predicted. Nothing follows.</summary>
        Unforeseen = (int)LS_CUE_UNFORESEEN,
    }

    /// <summary>
    /// News of an event, for the view. After a rollback, an event is the same one if it is at most 4 ticks from where it
    /// was, and has the same class and <c>GetHashCode</c>, or without one of its own the same fields.
    /// </summary>
    public readonly struct Cue
    {
        private readonly LsCue raw;

        internal Cue(in LsCue raw, object happening) => (this.raw, Event) = (raw, happening);

        /// <summary>The same in all the cues of one event.</summary>
        public long Id => (long)raw.id;

        /// <summary>What is new.</summary>
        public CueStage Stage => (CueStage)raw.stage;

        /// <summary>The tick that has emitted it, the last time that one did.</summary>
        public long Tick => (long)raw.tick;

        /// <summary>How that tick came to run.</summary>
        public Playback Playback => (Playback)raw.playback;

        /// <summary>What the rules gave to <see cref="Lockstride.Tick.Emit"/>.</summary>
        public object Event { get; }

        /// <summary>Whether this is the first that the view hears of the event: the moment to play its sound.</summary>
        public bool IsNew => raw.is_new != 0;

        /// <summary>Whether the event has happened for certain: the moment to say who has won.</summary>
        public bool IsCertain => raw.is_certain != 0;
    }
}
