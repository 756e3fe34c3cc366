// Sessions that no rig can hold: on a game's own transport, on real sockets, alone or from a file.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal sealed class Table : IDisposable
    {
        private readonly Switchboard board = new Switchboard();
        private readonly Dictionary<Session, List<Notice>> notices = new Dictionary<Session, List<Notice>>();
        private readonly Dictionary<Session, List<Emitted>> events = new Dictionary<Session, List<Emitted>>();
        private double now;

        internal Switchboard Board => board;

        internal double Now => now;

        internal T Add<T>(T session) where T : Session
        {
            notices.Add(session, new List<Notice>());
            events.Add(session, new List<Emitted>());
            return session;
        }

        internal Session<Toy> Solo(SessionOptions? options = null) =>
            Add(Session.Solo(Toy.Rules, new Toy.Yard(), options));

        internal Session<Toy> Host(SessionOptions? options = null)
        {
            options ??= new SessionOptions();
            (options.Seed, options.ReportFolder) = (1, Runner.Scratch);
            return Add(Session.HostOn(Toy.Rules, board, new Toy.Yard(), options));
        }

        internal Session<Toy> Join(SessionOptions? options = null) =>
            Add(Session.Join(Toy.Rules, "", Connected(options)));

        internal SessionOptions Connected(SessionOptions? options = null)
        {
            options ??= new SessionOptions();
            (options.Transport, options.ReportFolder) = (board.NewLine(), Runner.Scratch);
            return options;
        }

        /// <summary>Stops updating a session without a word to the others, as a crash does.</summary>
        internal void Freeze(Session session) => notices.Remove(session);

        internal IEnumerable<T> Notices<T>(Session session) where T : Notice => notices[session].OfType<T>();

        internal IEnumerable<Emitted> Events(Session session) => events[session];

        internal void Frame()
        {
            now += 0.02;
            foreach ((Session session, List<Notice> seen) in notices)
            {
                session.Update(now);
                seen.AddRange(session.Notices);
                events[session].AddRange(session.Events);
            }
        }

        internal void Until(Func<bool> condition)
        {
            for (double end = now + 60; !condition(); Frame())
            {
                Assert.That(now < end, "it happened within a minute: " + string.Join(", ",
                    notices.Keys.Select(session => session.Status)));
            }
        }

        internal void Play(Session session, int ticks)
        {
            long end = session.Tick + ticks;
            Until(() => session.Tick >= end);
        }

        /// <summary>Ends the match, and checks that all these sessions end it alike.</summary>
        internal void Finish(params Session<Toy>[] sessions)
        {
            sessions[0].Send(new Toy.End());
            Until(() => sessions.All(session => session.Status.Kind == StatusKind.Finished));
            Assert.That(sessions.All(session => session.Status.IsAgreed && session.Hash == sessions[0].Hash),
                "all agree");
        }

        public void Dispose()
        {
            Toy.Hook = null;
            foreach (Session session in notices.Keys)
            {
                session.Dispose();
            }
        }
    }
}
