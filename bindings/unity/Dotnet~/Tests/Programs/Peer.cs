// One player of the match between runtimes. It goes by ticks and notices, so a slow machine changes nothing.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;

namespace Lockstride.Tests
{
    /// <summary>
    /// The steady player makes the room and just plays. The doomed one is killed. The returning one resumes its
    /// journal, corrupts a field, and ends the match once it has been repaired.
    /// </summary>
    internal sealed class Peer
    {
        private const int Stretch = 30;

        private readonly Session<March> session;
        private readonly string role;
        private readonly List<UnitId> army = new List<UnitId>();
        private readonly List<string> fields = new List<string>();
        private long nextOrder, nextDeed = -1, firstTick = -1;
        private bool hasCorrupted;
        private int desyncs;

        internal Peer(string role, string invite, string folder)
        {
            this.role = role;
            string journals = Path.Combine(folder, role == "steady" ? "steady journals" : "journals");
            var options = new SessionOptions
            {
                Seats = 2,
                Seat = role == "steady" ? 0 : 1,
                JournalFolder = journals,
                DropTimeout = TimeSpan.FromMinutes(5),
                ReportFolder = Path.Combine(folder, "reports"),
            };
            session = role == "returning"
                ? Session.Resume(March.Rules, Resumable.List(March.Rules, journals).Single(), options)
                : Session.JoinOrCreate(March.Rules, invite, new March.Plain(), options);
        }

        internal void Play()
        {
            Stopwatch clock = Stopwatch.StartNew();
            while (session.Status.Kind != StatusKind.Finished)
            {
                session.Update(clock.Elapsed.TotalSeconds);
                TakeNotices();
                if (session.Status.Kind == StatusKind.Playing && session.Current is March game)
                {
                    GiveOrders(game);
                    ActOutRole(game);
                }
                Thread.Sleep(5);
            }
            Report(session.Current!);
            session.Dispose();
        }

        private void TakeNotices()
        {
            desyncs += session.Notices.Count(notice => notice is Notice.Desync);
            foreach (Notice.DesyncReport notice in session.Notices.OfType<Notice.DesyncReport>())
            {
                fields.AddRange(notice.Report.Differences.Select(difference => difference.Path));
                nextDeed = session.Tick + Stretch;
            }
        }

        private void GiveOrders(March game)
        {
            if (session.Tick >= nextOrder)
            {
                nextOrder = session.Tick + Stretch;
                game.World.UnitsInBox(Vec2.Zero, new Vec2(256, 128), Filter.OfTeam(session.Seat!.Value), army);
                session.Send(new March.Move
                {
                    Units = game.World.Pack(army),
                    Goal = new Vec2(128, 20 + (int)(session.Tick % 80)),
                });
            }
        }

        private void ActOutRole(March game)
        {
            if (firstTick < 0)
            {
                // A journal may lack the last moments, and has to hold a whole stretch.
                (firstTick, nextDeed) = (session.Tick, session.Tick + (role == "doomed" ? 3 : 1) * Stretch);
            }
            if (role == "steady" || session.Tick < nextDeed)
            {
                return;
            }
            nextDeed = long.MaxValue;
            if (role == "doomed")
            {
                Console.Error.WriteLine("ready to be killed");
            }
            else if (!hasCorrupted)
            {
                game.Armies[1] = new March.Army { Morale = Fx.Half, Orders = game.Armies[1].Orders };
                hasCorrupted = true;
            }
            else
            {
                session.Send(new March.Halt());
            }
        }

        private void Report(March game)
        {
            string runtime = Type.GetType("Mono.Runtime") == null ? "dotnet" : "mono";
            (string Key, object Json)[] report =
            {
                ("runtime", $"\"{runtime}\""),
                ("hash", $"\"{session.Hash:x16}\""),
                ("agreed", session.Status.IsAgreed ? "true" : "false"),
                ("disputed", session.IsDisputed ? "true" : "false"),
                ("first_tick", firstTick),
                ("ticks", session.Tick),
                ("units", game.World.Count),
                ("orders", $"[{game.Armies[0].Orders}, {game.Armies[1].Orders}]"),
                ("morale", $"\"{game.Armies[1].Morale}\""),
                ("desyncs", desyncs),
                ("loads", session.Stats.Loads),
                ("repairs", session.Stats.Repairs),
                ("fields", $"\"{string.Join(" ", fields)}\""),
            };
            Console.WriteLine("{" + string.Join(", ", report.Select(entry => $"\"{entry.Key}\": {entry.Json}")) + "}");
        }
    }
}
