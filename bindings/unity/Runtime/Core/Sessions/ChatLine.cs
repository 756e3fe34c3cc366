// A line of a replay's chat.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A line of a replay's chat.</summary>
    public sealed unsafe class ChatLine
    {
        internal ChatLine(in LsChatLine raw) =>
            (Tick, From, To, Text) = ((long)raw.tick, Interop.Seat(raw.from), new SeatSet(raw.to), Interop.Text(raw.text));

        /// <summary>How many ticks had run when it came.</summary>
        public long Tick { get; }

        /// <summary>The sender; null for a spectator.</summary>
        public int? From { get; }

        /// <summary>Whom it was for.</summary>
        public SeatSet To { get; }

        /// <summary>What it said. It holds no control characters, but may hold rich-text tags.</summary>
        public string Text { get; }
    }
}
