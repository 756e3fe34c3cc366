// Matches on a rig, with each of its faults.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using static Lockstride.Tests.Rigs;

namespace Lockstride.Tests
{
    internal static class Rigged
    {
        private const string Bad = "rtt=200,jitter=40,loss=10";

        [Test]
        private static void TheManualsMatchSurvivesACrash()
        {
            using var rig = new Rig<Race>(Race.Rules, seed: 1);
            rig.Add("rtt=200,jitter=40,loss=10");
            rig.Add("rtt=40");
            rig.RunFor(TimeSpan.FromSeconds(5));
            var goal = new Vec2(3, 4);
            rig[0].Send(new RunTo { Goal = goal });

            string? token = rig.Kill(1);
            rig.Restart(1, new SessionOptions { SeatToken = token });
            bool hasArrived = rig.RunUntil(TimeSpan.FromSeconds(30), () => rig[1].Current?.Runners.Contains(goal) == true);
            Assert.That(hasArrived, "the returning peer sees the runner arrive");
        }

        [Test]
        private static void TheSeedDecidesTheMatchAndALinkItsLatency()
        {
            static (ulong, TimeSpan) Run(ulong seed)
            {
                using var rig = new Rig<Toy>(Toy.Rules, seed);
                rig.Add(Bad, new Toy.Yard());
                rig.Add(Bad, new Toy.Yard());
                rig.Play(0, 40);
                List<Notice> notices = rig.Notices(0);
                rig[0].Send(new Toy.Add { Amount = 1 });
                rig.Finish(0);
                return (rig[0].Hash, notices.OfType<Notice.CommandRan>().First().Latency);
            }
            Assert.Equal(Run(1), Run(1));
            Assert.That(Run(1).Item1 != Run(2).Item1 && Run(1).Item2 > Seconds(0.12), "it is another match, and a slow one");
        }

        [Test]
        private static void APeerComesBackByItsJournalOrWithoutOne()
        {
            using Rig<Toy> rig = Playing(isHosted: false, Bad, Bad, "");
            rig[1].Send(new Toy.Add { Amount = 3 });
            var loads = new List<int>();
            foreach (Func<int, string?> end in new Func<int, string?>[] { rig.Kill, rig.CutPower, rig.Wipe })
            {
                rig.Play(1, 60);
                Session<Toy> old = rig[1];
                string? token = end(1);
                Assert.That(old.IsDisposed && !rig.IsRunning(1), "it is gone");
                Assert.Throws<InvalidOperationException>("killed", () => _ = rig[1]);
                rig.Restart(1, new SessionOptions { SeatToken = token });
                rig.Until(() => rig[1].Status.Kind == StatusKind.Playing);
                loads.Add(rig[1].Stats.Loads);
            }
            Assert.Equal((0, 1, 3), (loads[0], loads[2], rig[1].Current!.Total));
            rig.Finish(1);
        }

        [Test]
        private static void AMatchOutlivesItsRelay()
        {
            using var rig = new Rig<Toy>(Toy.Rules, seed: 1);
            Assert.Equal(1, rig.AddFallback());
            rig.Add("rtt=50", new Toy.Yard());
            rig.Add("rtt=50", new Toy.Yard());
            List<Notice> notices = rig.Notices(0);
            rig.Play(0, 40);
            rig.StopRelay();
            rig.Until(() => rig[0].Status.Kind == StatusKind.Reconnecting);
            rig.StartRelay();
            rig.Play(0, 40);
            Assert.That(!notices.OfType<Notice.Moved>().Any(), "it has stayed");
            rig.DrainRelay();
            rig.Until(() => notices.OfType<Notice.Moved>().Any());
            rig.Finish(0);
        }

        [Test]
        private static void ARelayWithOtherKeysDoesNotCarryTheMatch()
        {
            using Rig<Toy> rig = Playing(isHosted: false, "", "");
            rig.StartRelayWithWrongKeys();
            rig.RunFor(Seconds(3));
            long tick = rig[0].Tick;
            rig.RunFor(Seconds(5));
            Assert.Equal(tick, rig[0].Tick);
        }

        [Test]
        private static void AGuestThatIsCutOffPlaysAForkAndTheOthersOutliveTheirHost()
        {
            using Rig<Toy> rig = Playing(isHosted: true, "rtt=30", "rtt=30", "rtt=30", "rtt=30");
            rig.Partition(3);
            rig.Until(() => rig[3].IsFork);
            rig.Partition();
            rig.Until(() => !rig[3].IsFork && rig[3].Status.Kind == StatusKind.Playing);
            List<Notice> notices = rig.Notices(1);
            rig.Kill(0);
            rig.Until(() => notices.OfType<Notice.Moved>().Any());
            rig.Finish(1);
        }

        [Test]
        private static void ASlowFrozenOrCutOffPeerHoldsAStrictMatchUp()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            rig.RecordTickTimes();
            rig.SetFrameRate(30);
            rig.Add("", new Toy.Yard(), new SessionOptions { Pacing = Pacing.Strict }, Opening.Create);
            rig.RunFor(Seconds(1));
            rig.Add(how: Opening.Join);
            rig.SetClockDrift(1, 500_000);
            rig.Play(1, 20);
            Assert.Equal((33, 50), (rig[0].FrameStats().MeanFrameTime.Milliseconds,
                (int)Math.Round(rig[1].FrameStats(50).FrameTimePercentile.TotalMilliseconds)));
            Assert.Equal(rig[1].Tick, rig.TickTimes(1).Count);
            foreach (Action hinder in new Action[] { () => rig.Freeze(1, Seconds(2)), () => rig.SetLink(1, "loss=100") })
            {
                hinder();
                rig.Until(() => rig[0].Status.WaitingFor.Contains(1));
                rig.SetLink(1, "");
                rig.Play(0, 20);
            }
            rig.SetTickCost(1, Seconds(0.08));
            rig.Until(() => rig[0].Stats.TickRate < 20);
        }

        [Test]
        private static void TicketsAndLimitsAreTheRelays()
        {
            using var rig = new Rig<Toy>(Toy.Rules, limits: new RelayLimits { SpectatorsPerRoom = 0 });
            SessionOptions As(string ticket) => new SessionOptions { Ticket = ticket };
            rig.Add("", new Toy.Yard(), As(rig.IssueTicket("ann", seat: 1, name: "Ann")));
            rig.Add("", new Toy.Yard(), As(rig.IssueTicket("bo")));
            rig.Play(0, 5);
            Assert.Equal((1, "Ann", "bo"), (rig[0].Seat, rig[1].Seats[1].Name, rig[0].Seats[0].Identity));
            rig.Add(options: As("forged"), how: Opening.Join);
            rig.Add(options: As(rig.IssueTicket("cy", isExpired: true)), how: Opening.Join);
            rig.Add(options: As(rig.IssueTicket("di", Role.Spectator)), how: Opening.Watch);
            rig.RunFor(Seconds(2));
            Assert.Items(rig.Running().Skip(2).Select(session => session.Error?.Refusal),
                Refusal.Ticket, Refusal.TicketExpired, Refusal.Limit);
        }

        [Test]
        private static void RoomsAreListedAndTheNearestRelayIsFound()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            rig.Add("", new Toy.Yard(), new SessionOptions { IsListed = true }, room: "den");
            rig.RunFor(Seconds(1));
            using RoomList list = rig.ListRooms("rtt=80");
            rig.Until(() => list.Update(rig.Now.TotalSeconds));
            Assert.Equal("den", list.Rooms.Single().Name);
            rig.Add("", new Toy.Yard(), how: Opening.QuickMatch);
            rig.Play(0, 5);
            rig.AddFallback();
            using RelayProbe probe = rig.Probe("rtt=150", "rtt=40");
            rig.Until(() => probe.Update(rig.Now.TotalSeconds) == "rtt=40");
        }

        [Test]
        private static void ItFollowsAGamesOwnFrames()
        {
            using Rig<Toy> rig = Playing(isHosted: false, "", "");
            (var updated, TimeSpan start, long tick) = (new List<int>(), rig.Now, rig[0].Tick);
            rig.Updated += updated.Add;
            rig.Freeze(1, Seconds(0.25));
            Array.ForEach(new[] { 7, 7.1, 7.2, 7.3, 70 }, rig.Update);
            Assert.Items(updated, 0, 0, 0, 0, 1, 0, 1);
            Assert.That(Math.Abs((rig.Now - start).TotalSeconds - 1.3) < 0.001 && rig[0].Tick > tick, "a gap counts as 1 s");
        }

        [Test]
        private static void WhatTheRulesThrowFailsTheTestAndMisuseIsNamed()
        {
            using Rig<Toy> rig = Playing(isHosted: false, "", "");
            Assert.Throws<LockstrideException>("\"lag\" is no key", () => rig.Add("lag=3"));
            Assert.Throws<ArgumentOutOfRangeException>("no peer 2", () => rig.Kill(2));
            Assert.Throws<LockstrideException>("no relay 1", () => rig.StopRelay(1));
            Assert.Throws<LockstrideException>("negative", () => rig.Freeze(0, Seconds(-1)));
            Assert.Throws<InvalidOperationException>("itself", () => rig[0].Update(99));
            rig.Corrupt(0, rig[0].Tick + 2, game => throw new FormatException("no arrows"));
            Assert.Throws<LockstrideException>("no arrows", () => rig.RunFor(Seconds(1)));
            using Session<Toy> taken = rig.Take(1);
            long tick = taken.Tick;
            rig.RunFor(Seconds(1));
            Assert.Equal(tick, taken.Tick);
            taken.Update(rig.Now.TotalSeconds);
        }

        [Test]
        private static void ARecordingInAStreamHasItsChatAndItsGap()
        {
            using var rig = new Rig<Toy>(Toy.Rules, limits: new RelayLimits { TurnWindowBytes = 200 });
            using var stream = new MemoryStream();
            for (int peer = 0; peer < 3; peer++)
            {
                rig.Add("", new Toy.Yard(), new SessionOptions { Seats = 3, RecordToStream = peer == 2 ? stream : null });
            }
            rig.Play(2, 60);
            rig[0].Chat("gl hf");
            rig.Play(2, 10);
            long before = rig[2].Tick;
            rig.SetLink(2, "loss=100");
            rig.RunFor(Seconds(25));
            rig.SetLink(2, "");
            rig.Play(2, 600);
            rig.Finish(0);
            rig[2].Dispose();
            Replay replay = Replay.FromBytes(stream.ToArray());
            Assert.Equal((rig[0].Seat, "gl hf", true), (replay.Chat.Single().From, replay.Chat[0].Text, replay.IsComplete));
            (long from, long to) = replay.Gaps.Single();
            Assert.That(from <= before && to > before + 200, $"it has missed the ticks from {from} to {to}");
        }

        [Test]
        private static void AStreamThatFailsStopsOnlyTheRecording()
        {
            using Rig<Toy> rig = Playing(isHosted: false, "", "");
            var stream = new MemoryStream(new byte[8]);
            rig.Restart(1, new SessionOptions { SeatToken = rig.Kill(1), RecordToStream = stream });
            List<Notice> notices = rig.Notices(1);
            rig.Play(1, 60);
            rig.Finish(1);
            rig.Until(() => notices.OfType<Notice.RecordingStopped>().Count() == 1);
        }
    }
}
