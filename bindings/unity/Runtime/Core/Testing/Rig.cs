// Whole matches in one process: a rig's peers and their frames.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>How a rig's peer gets into its match.</summary>
    public enum Opening
    {
        /// <summary>It takes a seat in the rig's room, and makes that if it isn't there.</summary>
        JoinOrCreate = (int)LS_OPEN_JOIN_OR_CREATE,
        /// <summary>It makes the room. A join can overtake that on a quicker link.</summary>
        Create = (int)LS_OPEN_CREATE,
        /// <summary>It takes a seat in the room.</summary>
        Join = (int)LS_OPEN_JOIN,
        /// <summary>It watches.</summary>
        Watch = (int)LS_OPEN_WATCH,
        /// <summary>It takes a seat in the fullest listed room that fits, or makes one.</summary>
        QuickMatch = (int)LS_OPEN_QUICK_MATCH,
        /// <summary>
        /// It carries the match in place of the rig's relay. The peers that come after it are led to whoever hosts by
        /// then, and take part in host migration.
        /// </summary>
        Host = (int)LS_OPEN_HOST,
    }

    /// <summary>
    /// A relay and any number of sessions on a simulated network, on virtual time. A ten-minute match with faults runs as
    /// fast as its ticks do, and the same seed and calls give the same match. Peers count from 0 in the order added.
    /// </summary>
    /// <remarks>
    /// The rig updates its sessions, and disposes of them. What the rules throw comes out of the call that runs them, and
    /// any other failure stays in <see cref="Session.Error"/>. Sessions keep their journals in memory and write no
    /// reports, unless their options name folders.
    /// </remarks>
    public sealed unsafe partial class Rig<TGame> : IDisposable where TGame : Game
    {
        private readonly Rules<TGame> rules;
        private readonly Handle handle;
        private readonly List<Session<TGame>?> sessions = new List<Session<TGame>?>();
        private readonly List<IState?> setups = new List<IState?>();

        /// <summary>A running relay, and no sessions.</summary>
        /// <param name="rules">The game.</param>
        /// <param name="seed">Decides every fault, and the match's own seed unless the options have one.</param>
        /// <param name="limits">Those of its relays.</param>
        public Rig(Rules<TGame> rules, ulong seed = 0, RelayLimits? limits = null)
        {
            Interop.RequireLibrary();
            this.rules = rules ?? throw new ArgumentNullException(nameof(rules));
            using var options = new NativeOptions(rules.Name, rules.Version);
            options.SetLimits(limits);
            ulong made;
            Interop.Check(ls_rig_create(seed, options.Id, &made));
            handle = new Handle("Rig", made);
        }

        /// <summary>Comes after each frame, with its peer: the moment to read its notices, and to let its bot act.</summary>
        public event Action<int>? Updated;

        /// <summary>The virtual time.</summary>
        public TimeSpan Now
        {
            get
            {
                ulong micros;
                handle.Check(ls_rig_now(handle.Value, &micros));
                return Interop.Micros(micros);
            }
        }

        /// <summary>How many peers have been added.</summary>
        public int Peers => sessions.Count;

        /// <summary>A peer's session.</summary>
        /// <exception cref="InvalidOperationException">It isn't <see cref="IsRunning">running</see>.</exception>
        public Session<TGame> this[int peer] =>
            IsRunning(peer) ? sessions[peer]! : throw new InvalidOperationException($"peer {peer} has been killed");

        /// <summary>False once its session has been killed, taken or disposed of, until it is restarted.</summary>
        public bool IsRunning(int peer) => sessions[(int)Number(peer)] is { IsDisposed: false };

        /// <summary>Adds a peer, and gives its number.</summary>
        /// <param name="link">
        /// Such as <c>rtt=200,jitter=40,loss=10</c>, with any of the keys <c>rtt</c> and <c>jitter</c> (ms), <c>loss</c>,
        /// <c>reorder</c> and <c>duplicate</c> (percent), <c>burst</c> (packets), <c>kbps</c> and <c>datagram</c> (bytes).
        /// The empty text is a perfect link.
        /// </param>
        /// <param name="setup">For the room, if this peer makes it.</param>
        /// <param name="options">Its session's.</param>
        /// <param name="how">How it gets into the match.</param>
        /// <param name="rules">Those of another build of the game, in place of the rig's.</param>
        /// <param name="room">Another room than the rig's own.</param>
        public int Add(string link = "", IState? setup = null, SessionOptions? options = null,
            Opening how = Opening.JoinOrCreate, Rules<TGame>? rules = null, string? room = null)
        {
            uint peer;
            fixed (byte* text = Interop.CText(link))
            {
                handle.Check(ls_rig_add(handle.Value, text, &peer));
            }
            sessions.Add(null);
            setups.Add(setup);
            Restart((int)peer, options, how, rules, room);
            return (int)peer;
        }

        /// <summary>
        /// Gives a peer a new session, after killing the one that it has. To take that one's place, give its token as
        /// <see cref="SessionOptions.SeatToken"/>. It has the link, the setup and the journals that the peer had.
        /// </summary>
        public void Restart(int peer, SessionOptions? options = null, Opening how = Opening.Join,
            Rules<TGame>? rules = null, string? room = null)
        {
            Kill(peer);
            sessions[peer] = Session.OpenOnRig(rules ?? this.rules, how, setups[peer], options,
                new RigPlace(handle, (uint)peer, room));
        }

        /// <summary>Takes a peer's session out of the rig, which then neither updates nor disposes of it.</summary>
        public Session<TGame> Take(int peer)
        {
            Session<TGame> session = this[peer];
            handle.Check(ls_rig_take(handle.Value, (uint)peer));
            (sessions[peer], session.IsOnRig) = (null, false);
            return session;
        }

        /// <summary>Runs for this long.</summary>
        public void RunFor(TimeSpan time) => RunUntil(time, () => false);

        /// <summary>Runs until a condition holds, which is asked after every frame, and says whether that came in time.</summary>
        public bool RunUntil(TimeSpan limit, Func<bool> isReached)
        {
            for (TimeSpan until = Now + limit; !isReached();)
            {
                if (NextFrame(until) == null)
                {
                    return isReached();
                }
            }
            return true;
        }

        /// <summary>Runs until a session has been updated, and says whose; null if <see cref="Now"/> reaches that time first.</summary>
        public int? NextFrame(TimeSpan until)
        {
            var frame = new LsRigFrame { size = (uint)sizeof(LsRigFrame) };
            handle.Check(ls_rig_next_frame(handle.Value, Interop.Micros(until), &frame));
            return Run(frame);
        }

        /// <summary>
        /// Follows a game's own frames, to let people feel a bad link: runs the network up to that time, and updates each
        /// session that isn't frozen. Ticks count at their real cost here, so the seed no longer decides the match.
        /// </summary>
        /// <param name="now">Seconds since any fixed origin. Of a gap between two calls, one second counts at most.</param>
        public void Update(double now)
        {
            var frame = new LsRigFrame { size = (uint)sizeof(LsRigFrame) };
            do
            {
                handle.Check(ls_rig_update(handle.Value, Interop.Clock(now), &frame));
            }
            while (Run(frame) != null);
        }

        /// <summary>How many times a second each session is updated, from 1 to 1,000; 60 by default.</summary>
        public void SetFrameRate(int frames) => handle.Check(ls_rig_set_frame_rate(handle.Value, (uint)Math.Max(frames, 0)));

        /// <summary>Keeps the real time of every tick of the peers added from now on, for <see cref="TickTimes"/>.</summary>
        public void RecordTickTimes() => handle.Check(ls_rig_record_tick_times(handle.Value));

        /// <summary>What each of a peer's ticks took, with all that it has predicted since the tick before.</summary>
        public IReadOnlyList<TimeSpan> TickTimes(int peer)
        {
            (ulong[] buffer, var nanos) = (Array.Empty<ulong>(), new List<ulong>());
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (ulong* first = buffer)
                {
                    int result = ls_rig_tick_times(handle.Value, Number(peer), first, (nuint)buffer.Length, &count);
                    isDone = handle.Took(result, count, ref buffer, nanos);
                }
            }
            return nanos.ConvertAll(time => TimeSpan.FromTicks((long)(time / 100)));
        }

        /// <summary>Disposes of its sessions too.</summary>
        public void Dispose()
        {
            sessions.ForEach(session => session?.Dispose());
            handle.Dispose();
        }

        private uint Number(int peer) => (uint)peer < sessions.Count
            ? (uint)peer
            : throw new ArgumentOutOfRangeException(nameof(peer), $"the rig has no peer {peer}");

        private int? Run(in LsRigFrame frame)
        {
            if (frame.session == 0)
            {
                return null;
            }
            Session<TGame> session = sessions[(int)frame.peer]!;
            try
            {
                session.RunFrame(begin: null);
            }
            catch (LockstrideException error) when (error == session.Error && IsRefusal(error))
            {
                // That is for the test to look at. Only a fault of the rules must fail it.
            }
            Updated?.Invoke((int)frame.peer);
            return (int)frame.peer;
        }

        private static bool IsRefusal(LockstrideException error) =>
            error.InnerException == null || (error.Kind == ErrorKind.Setup && error.InnerException is InvalidDataException);
    }
}
