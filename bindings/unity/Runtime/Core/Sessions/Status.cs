// What a session is doing, with its details.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>What a session is doing, with the details of its kind.</summary>
    public readonly struct Status
    {
        private readonly LsSessionInfo raw;

        internal Status(LsSessionInfo raw) => this.raw = raw;

        /// <summary>Which state it is in.</summary>
        public StatusKind Kind => (StatusKind)raw.status;

        /// <summary>
        /// Whether nothing more will happen by itself: it has finished, ended, or come to the end of its replay.
        /// </summary>
        public bool IsOver => raw.is_over != 0;

        /// <summary>While loading: how much has come.</summary>
        public long LoadedBytes => (long)raw.loaded_bytes;

        /// <summary>While loading: of how much; 0 until that is known.</summary>
        public long TotalBytes => (long)raw.total_bytes;

        /// <summary>While catching up or seeking: how many ticks are left.</summary>
        public long TicksLeft => (long)raw.ticks_left;

        /// <summary>While waiting: the seats that hold the turn up; none if it is the link to the relay.</summary>
        public SeatSet WaitingFor => new SeatSet(raw.waiting_for);

        /// <summary>While paused: by whom.</summary>
        public int? PausedBy => Kind == StatusKind.Paused ? Interop.Seat(raw.paused_by) : null;

        /// <summary>
        /// When finished: whether every player that was present had the same final hash, nothing was disputed, and it is no fork.
        /// </summary>
        public bool IsAgreed => raw.is_agreed != 0;

        /// <inheritdoc cref="Session.IsDisputed"/>
        public bool IsDisputed => raw.is_disputed != 0;

        /// <inheritdoc cref="Session.IsFork"/>
        public bool IsFork => raw.is_fork != 0;

        /// <summary>When a replay has ended: whether its file was closed properly.</summary>
        public bool IsComplete => raw.is_complete != 0;

        /// <summary>Its kind. <see cref="Session.StatusText"/> has words for a player.</summary>
        public override string ToString() => Kind.ToString();
    }
}
