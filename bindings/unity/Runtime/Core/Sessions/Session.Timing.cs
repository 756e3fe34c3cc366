// How a session's frames have been timed, and what it talks over.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>How a session's frames have been timed.</summary>
    public readonly struct FrameStats
    {
        private readonly LsFrameStats raw;

        internal FrameStats(LsFrameStats raw) => this.raw = raw;

        /// <summary>How many frames have begun.</summary>
        public long Frames => (long)raw.frames;

        /// <summary>How many ticks they have taken.</summary>
        public long Ticks => (long)raw.ticks;

        /// <summary>The game time that was given up, as it could not be caught up with.</summary>
        public TimeSpan DroppedTime => Interop.Micros(raw.dropped_time_us);

        /// <summary>The time spent waiting for a tick that was due.</summary>
        public TimeSpan BlockedTime => Interop.Micros(raw.blocked_time_us);

        /// <summary>The mean time between the recent frames.</summary>
        public TimeSpan MeanFrameTime => Interop.Micros(raw.mean_frame_time_us);

        /// <summary>The time that the given share of the recent frames stayed within.</summary>
        public TimeSpan FrameTimePercentile => Interop.Micros(raw.frame_time_percentile_us);
    }

    public abstract unsafe partial class Session
    {
        private readonly Remembered<string> carrierName = new Remembered<string>();

        /// <summary>What its connection runs over, such as <c>WebSocket</c>; null if it has none on the network.</summary>
        public string? CarrierName
        {
            get
            {
                byte* text;
                Check(ls_session_carrier(Handle.Value, &text));
                if (carrierName.Changes(Interop.Bytes(text)))
                {
                    carrierName.Value = Interop.TextOrNull(text);
                }
                return carrierName.Value;
            }
        }

        /// <summary>How its frames have been timed. A percent of 50 asks for the median, and 100 for the worst.</summary>
        public FrameStats FrameStats(int percent = 99)
        {
            var raw = new LsFrameStats { size = (uint)sizeof(LsFrameStats) };
            Check(ls_session_frame_stats(Handle.Value, Interop.Byte(percent), &raw));
            return new FrameStats(raw);
        }
    }
}
