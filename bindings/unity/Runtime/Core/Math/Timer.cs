// Timers that count game time, not ticks.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// Fires once, or again and again, at set instants of game time, so it never drifts. The default timer is stopped.
    /// Polling changes it: keep it in a field that isn't readonly.
    /// </summary>
    public struct Timer : IState
    {
        private bool isRunning;
        private GameTime due;
        private GameTime period;

        /// <summary>When it fires next, or null if it has stopped.</summary>
        public readonly GameTime? Due => isRunning ? due : (GameTime?)null;

        /// <summary>Whether it will fire.</summary>
        public readonly bool IsRunning => isRunning;

        /// <summary>Fires once, a delay after <paramref name="now"/>.</summary>
        public static Timer Once(GameTime now, GameTime delay) => new Timer { isRunning = true, due = now + delay };

        /// <summary>
        /// Fires every period, first one period after <paramref name="now"/>. With a zero period it fires once.
        /// </summary>
        public static Timer Repeating(GameTime now, GameTime period) =>
            new Timer { isRunning = true, due = now + period, period = period };

        /// <summary>How many times it has fired since it was last polled, up to the end of the span.</summary>
        public int Poll(TickSpan span)
        {
            GameTime end = span.End;
            if (!isRunning || due > end)
            {
                return 0;
            }
            if (period == GameTime.Zero)
            {
                this = default;
                return 1;
            }
            ulong late = (end - due).Nanos;
            due = end + GameTime.FromNanos(period.Nanos - late % period.Nanos);
            return (int)Math.Min(late / period.Nanos, int.MaxValue - 1) + 1;
        }

        /// <summary>How long it is until it fires, or null if it has stopped.</summary>
        public readonly GameTime? Remaining(GameTime now) => isRunning ? due - now : (GameTime?)null;

        /// <summary>Whether it has stopped or is due, as for a cooldown.</summary>
        public readonly bool IsReady(GameTime now) => !isRunning || due <= now;

        /// <summary>Moves every firing that is still to come later, as a stun does.</summary>
        public void Postpone(GameTime delay) => due += isRunning ? delay : GameTime.Zero;

        void IState.Describe(Fields fields)
        {
            fields.Field("isRunning", ref isRunning);
            fields.Field("due", ref due);
            fields.Field("period", ref period);
        }
    }
}
