// A session's frame, and what it tells of.
#nullable enable
using System;
using System.Runtime.ExceptionServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// One machine's part in a match, from the lobby to the outcome. Update it once a frame, on one thread at a time,
    /// and dispose of it. It never waits for the network. Whatever can't be done throws a
    /// <see cref="LockstrideException"/>.
    /// </summary>
    public abstract unsafe partial class Session : IDisposable
    {

        private readonly Carriers carriers;
        private readonly ListView<SeatView> seats = new ListView<SeatView>();
        private readonly ListView<Spectator> spectators = new ListView<Spectator>();
        private readonly Remembered<string> token = new Remembered<string>();
        private readonly Remembered<string> statusText = new Remembered<string>();
        private readonly Remembered<string> reachText = new Remembered<string>();
        private readonly Remembered<string> invite = new Remembered<string>();
        private readonly Remembered<IState> outcome = new Remembered<IState>();
        private bool isInFrame, areSeatsStale = true;
        private int seatCount;

        private protected Session(Handle handle, Fields fields, Carriers carriers)
        {
            (Handle, Fields, this.carriers) = (handle, fields, carriers);
            Refresh();
        }

        /// <summary>What it is doing.</summary>
        public Status Status { get; private set; }

        /// <summary>What it is doing, in words for a player.</summary>
        public string StatusText
        {
            get
            {
                byte* text;
                Check(ls_session_status_text(Handle.Value, &text));
                if (statusText.Changes(Interop.Bytes(text)))
                {
                    statusText.Value = Interop.Text(text);
                }
                return statusText.Value ?? "";
            }
        }

        /// <summary>How many ticks the newest confirmed state has run.</summary>
        public long Tick { get; private protected set; }

        /// <summary>The hash of all confirmed states. Peers at the same tick have the same.</summary>
        public ulong Hash { get; private set; }

        /// <summary>How far to draw from the previous state (0) towards the newest (1).</summary>
        public float Alpha { get; private set; }

        /// <summary>
        /// While a state is being sampled: whether there is none to draw from, as at the start and after a load or a
        /// seek.
        /// </summary>
        public bool HasJumped { get; private protected set; }

        /// <summary>Its player's own seat; null for a spectator, and until the room is known.</summary>
        public int? Seat { get; private set; }

        /// <summary>All the seats that it holds.</summary>
        public SeatSet LocalSeats { get; private set; }

        /// <summary>
        /// What others need to join or watch; null unless the room is on a network relay. It changes when the match has
        /// <see cref="Notice.Moved"/>, or a port is mapped.
        /// </summary>
        public string? Invite => invite.Value;

        /// <summary>Who can reach its relay, while it hosts on the network.</summary>
        public Reach Reach { get; private set; }

        /// <summary>
        /// The same in words for a player, with what to do if it got no port; empty for <see cref="Reach.None"/>.
        /// </summary>
        public string ReachText
        {
            get
            {
                byte* text;
                Check(ls_session_reach_text(Handle.Value, &text));
                if (reachText.Changes(Interop.Bytes(text)))
                {
                    reachText.Value = Interop.Text(text);
                }
                return reachText.Value ?? "";
            }
        }

        /// <summary>The setup, once it has come.</summary>
        public abstract IState? Setup { get; }

        /// <summary>
        /// What the rules gave to <see cref="Tick.Finish"/>, once they have. A repair or a seek can take it back.
        /// </summary>
        public IState? Outcome => outcome.Value;

        /// <summary>
        /// Whether the match is <see cref="Notice.Disputed"/>, so that its outcome may not be the one that the rules
        /// give. Once it is, it stays so.
        /// </summary>
        public bool IsDisputed => Status.IsDisputed;

        /// <summary>
        /// Whether it has <see cref="Notice.Forked"/>, so that the match may be going on elsewhere too, or have another
        /// end there.
        /// </summary>
        public bool IsFork => Status.IsFork;

        /// <summary>
        /// Why it can't go on, if it can't. A host's relay serves its guests for as long as it is still updated.
        /// </summary>
        public LockstrideException? Error { get; private set; }

        /// <summary>Whether it has been disposed of or disconnected.</summary>
        public bool IsDisposed => Handle.IsDisposed;

        /// <summary>Its own figures.</summary>
        public Stats Stats { get; private set; }

        /// <summary>What the last frame's confirmed ticks emitted.</summary>
        public ListView<Emitted> Events { get; } = new ListView<Emitted>();

        /// <summary>What has happened outside the simulation in the last frame.</summary>
        public ListView<Notice> Notices { get; } = new ListView<Notice>();

        /// <summary>Every seat, for a lobby or a list of players; none until the room is known.</summary>
        public ListView<SeatView> Seats
        {
            get
            {
                if (areSeatsStale && !isInFrame && !Handle.IsDisposed)
                {
                    SeatView.Refresh(seats.Items, seatCount, Handle, Fields);
                    areSeatsStale = false;
                }
                return seats;
            }
        }

        /// <summary>Who watches, this session included if it is one of them.</summary>
        public ListView<Spectator> Spectators
        {
            get
            {
                if (!isInFrame && !Handle.IsDisposed)
                {
                    Spectator.Refresh(spectators.Items, Handle);
                }
                return spectators;
            }
        }

        /// <summary>
        /// What a new session needs in <see cref="SessionOptions.SeatToken"/> to take this one's place after a crash;
        /// null until a relay has let it in. Its journal has it too. Keep it from other players.
        /// </summary>
        public string? SeatToken => token.Value;

        internal bool IsOnRig { get; set; }

        internal Recorder? Recorder { get; set; }

        private protected Handle Handle { get; }

        private protected Fields Fields { get; }

        /// <summary>Runs a frame: it talks to the relay, and runs the ticks that are due.</summary>
        /// <param name="now">Seconds since any fixed origin, on a real clock that never goes back.</param>
        /// <exception cref="LockstrideException">
        /// It has failed in this frame. That is thrown once, and stays in <see cref="Error"/>.
        /// </exception>
        public void Update(double now) => RunFrame(IsOnRig
            ? throw new InvalidOperationException("a rig updates its sessions itself")
            : Interop.Clock(now));

        /// <summary>Without a time to begin it at, the frame is one that a rig has begun.</summary>
        internal void RunFrame(ulong? begin)
        {
            ulong session = Idle();
            Events.Items.Clear();
            Cues.Items.Clear();
            Notices.Items.Clear();
            bool wasSound = Error == null;
            ExceptionDispatchInfo? viewFailure;
            isInFrame = true;
            try
            {
                carriers.Collect();
                if (begin is ulong micros)
                {
                    Check(ls_session_begin_frame(session, micros));
                }
                LsSessionInfo info = Refresh(cause: TakeRequests());
                Notice.ReadAll(Notices.Items, info.notice_count, Handle);
                if (Recorder?.Drain() is { } stopped)
                {
                    Notices.Items.Add(stopped);
                }
                CueDesk?.Read(Handle, DrawnStates.cue_count, Tick, Cues.Items);
                if (info.needs_spare == 0)
                {
                    DropState(isSpare: true, LS_STATE_MAIN);
                }
                viewFailure = EndFrame();
                carriers.Dispatch();
            }
            finally
            {
                isInFrame = false;
            }
            if (wasSound && Error != null)
            {
                throw Error;
            }
            viewFailure?.Throw();
        }

        /// <summary>
        /// A save of the newest state, for <see cref="SessionOptions.Load"/>. It works in a replay, and after the relay
        /// is lost.
        /// </summary>
        public abstract Replay Save();

        /// <summary>
        /// Frees the state, and ends a host's relay. Unless the match has an outcome, the seats and the journal are kept
        /// for a <see cref="Resumable"/>, and nobody waits for them: only <see cref="Leave"/> gives them up. It may wait
        /// up to about a second for its last words to arrive.
        /// </summary>
        public void Dispose()
        {
            if (!Handle.IsDisposed)
            {
                Idle();
                Handle.Dispose();
                DisposeOfState();
                Recorder?.Drain();
                Recorder?.Handle.Dispose();
                carriers.Dispose();
            }
            GC.SuppressFinalize(this);
        }

        /// <summary>Goes without leaving the match, as <see cref="Dispose"/> does.</summary>
        public void Disconnect() => Dispose();

        private protected abstract void CarryOut(in LsRequest request);

        /// <summary>The part of the rules that a step has thrown in.</summary>
        private protected abstract string RunningPart();

        private protected abstract void DropState(bool isSpare, uint state);

        /// <summary>Gives what the view threw in this frame, if anything.</summary>
        private protected abstract ExceptionDispatchInfo? EndFrame();

        private protected abstract void DisposeOfState();

        /// <summary>
        /// The handle, for what can only be done between frames. The rules run on every peer, and again after a desync.
        /// </summary>
        internal ulong Idle() => isInFrame
            ? throw new InvalidOperationException(
                "a session can't be used inside its own Update: not by the rules, a transport or a Sampled handler")
            : Handle.Value;

        private protected void Check(int result) => Handle.Check(result);

        private string Failure(in LsRequest request) => request.kind switch
        {
            LS_REQUEST_PREPARE => "can't read the setup",
            LS_REQUEST_START => "can't start the match",
            LS_REQUEST_STEP => RunningPart(), // The library names the tick.
            LS_REQUEST_SAVE => "can't save the state",
            _ => "can't load the state",
        };

        /// <summary>Gives what the game's code threw, if that has ended the session.</summary>
        private Exception? TakeRequests()
        {
            Exception? cause = null;
            while (true)
            {
                var request = new LsRequest { size = (uint)sizeof(LsRequest) };
                // The call that ends the frame gives the session's error, which Refresh reads.
                if (ls_session_next_request(Handle.Value, &request) != LS_OK || request.kind == LS_REQUEST_NONE)
                {
                    return cause;
                }
                try
                {
                    CarryOut(request);
                }
                catch (Exception error)
                {
                    bool isAside = request.is_spare != 0 || request.state != LS_STATE_MAIN;
                    cause = isAside || request.kind == LS_REQUEST_LIST ? cause : error;
                    Fail(request, error);
                }
            }
        }

        private void Fail(in LsRequest request, Exception error)
        {
            // Half a tick must be neither drawn nor saved. The other requests leave the state as it was.
            if (request.kind is LS_REQUEST_START or LS_REQUEST_STEP or LS_REQUEST_SAVE or LS_REQUEST_COPY)
            {
                DropState(request.is_spare != 0, request.state);
            }
            fixed (byte* reason = Interop.ShownText(LockstrideException.Words(Failure(request), error)))
            {
                Check(ls_session_fail(Handle.Value, reason));
            }
        }

        private LsSessionInfo Refresh(Exception? cause = null)
        {
            RefreshDrawnStates();
            var stats = new LsStats { size = (uint)sizeof(LsStats) };
            Check(ls_session_stats(Handle.Value, &stats));
            byte* text;
            Check(ls_session_seat_token(Handle.Value, &text));
            if (token.Changes(Interop.Bytes(text)))
            {
                token.Value = Interop.TextOrNull(text);
            }
            var info = new LsSessionInfo { size = (uint)sizeof(LsSessionInfo) };
            Check(ls_session_info(Handle.Value, &info));
            (Status, Stats, Tick, Hash, Alpha) =
                (new Status(info), new Stats(stats), (long)info.tick, info.hash, info.alpha);
            (Seat, LocalSeats, seatCount, areSeatsStale) =
                (Interop.Seat(info.seat), new SeatSet(info.local_seats), (int)info.seat_count, true);
            Reach = (Reach)info.reach;
            if (invite.Changes(Interop.Bytes(info.invite)))
            {
                invite.Value = Interop.TextOrNull(info.invite);
            }
            if (outcome.Changes(Interop.Bytes(info.outcome)))
            {
                outcome.Value = Fields.ReadOrNull<IState>(Interop.Bytes(info.outcome));
            }
            if (info.error != LS_OK)
            {
                Error ??= new LockstrideException(info, cause);
            }
            return info;
        }
    }
}
