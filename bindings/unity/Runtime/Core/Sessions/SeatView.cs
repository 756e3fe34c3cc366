// A seat as a lobby shows it.
#nullable enable
using System.Collections.Generic;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// One seat, for a lobby or a list of players. It is brought up to date when <see cref="Session.Seats"/> is read.
    /// </summary>
    public sealed class SeatView
    {
        private readonly Remembered<string> name = new Remembered<string>();
        private readonly Remembered<string> identity = new Remembered<string>();
        private readonly Remembered<string> savedName = new Remembered<string>();
        private readonly Remembered<IState> settings = new Remembered<IState>();
        private LsSeatView raw;

        private SeatView(int seat) => Seat = seat;

        /// <summary>Which seat.</summary>
        public int Seat { get; }

        /// <summary>Its status as of the newest state; open for every seat in the lobby.</summary>
        public SeatStatus Status => (SeatStatus)raw.status;

        /// <inheritdoc cref="Player.Name"/>
        public string Name => name.Value ?? "";

        /// <inheritdoc cref="Player.Identity"/>
        public string? Identity => identity.Value is "" ? null : identity.Value;

        /// <summary>The name of who sat here in the save that the match resumes; otherwise empty.</summary>
        public string SavedName => savedName.Value ?? "";

        /// <inheritdoc cref="Player.Settings"/>
        public IState? Settings => settings.Value;

        /// <summary>Whether a peer holds it.</summary>
        public bool IsTaken => raw.is_taken != 0;

        /// <summary>Whether this session holds it.</summary>
        public bool IsLocal => raw.is_local != 0;

        /// <summary>In the lobby: whether its peer has the setup and agrees to start.</summary>
        public bool IsReady => raw.is_ready != 0;

        /// <summary>Whether it owns the room.</summary>
        public bool IsOwner => raw.is_owner != 0;

        /// <summary>How its peer is doing, once a networked match runs.</summary>
        public PeerStats? Stats => raw.has_stats != 0 ? new PeerStats(raw) : null;

        internal static unsafe void Refresh(List<SeatView> views, int count, Handle session, Fields fields)
        {
            while (views.Count < count)
            {
                views.Add(new SeatView(views.Count));
            }
            views.RemoveRange(count, views.Count - count);
            foreach (SeatView view in views)
            {
                var raw = new LsSeatView { size = (uint)sizeof(LsSeatView) };
                session.Check(NativeMethods.ls_session_seat(session.Value, view.Seat, &raw));
                view.raw = raw;
                if (view.name.Changes(Interop.Bytes(raw.name)))
                {
                    view.name.Value = Interop.Text(raw.name);
                }
                if (view.identity.Changes(Interop.Bytes(raw.identity)))
                {
                    view.identity.Value = Interop.Text(raw.identity);
                }
                if (view.savedName.Changes(Interop.Bytes(raw.saved_name)))
                {
                    view.savedName.Value = Interop.Text(raw.saved_name);
                }
                if (view.settings.Changes(Interop.Bytes(raw.settings)))
                {
                    view.settings.Value = fields.ReadOrNull<IState>(Interop.Bytes(raw.settings));
                }
            }
        }
    }
}
