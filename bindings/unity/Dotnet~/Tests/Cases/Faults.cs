// Mistakes in a game's own code: exceptions, misuse of a session, and what the sync test finds.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading;

namespace Lockstride.Tests
{
    internal static class Faults
    {
        [Test]
        private static void AnExceptionInTheRulesEndsTheSessionAndFreesItsWorlds()
        {
            foreach (string place in new[] { "start", "step", "describe" })
            {
                using var table = new Table();
                World? world = null;
                var cause = new InvalidOperationException("no arrows");
                Toy.Hook = (at, game) => world = game.World;
                Toy.Hook += (at, game) => _ = at == place ? throw cause : 0;
                Session<Toy> session = table.Solo();
                LockstrideException error = Assert.Throws<LockstrideException>("InvalidOperationException: no arrows",
                    () => table.Play(session, 5));
                table.Frame();
                Assert.Equal((cause, error, StatusKind.Ended, null),
                    (error.InnerException, session.Error, session.Status.Kind, session.Current));
                Assert.Throws<ObjectDisposedException>("World", () => world!.Step(default));
                Assert.Throws<LockstrideException>("", () => session.Save());
            }
        }

        [Test]
        private static void APeerThatThrowsLeavesARecordingAndItsSeat()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "crash.lockstride");
            (Session<Toy> host, Session<Toy> guest) =
                (table.Host(), table.Join(new SessionOptions { RecordTo = path }));
            table.Play(guest, 12);
            string? token = guest.SeatToken;
            Toy.Hook = (at, game) =>
                _ = at == "step" && game == guest.Current ? throw new InvalidOperationException("oops") : 0;
            Assert.Throws<LockstrideException>("tick 12", () => table.Play(guest, 5));
            table.Freeze(guest);
            guest.Dispose();
            Assert.Equal(13, Replay.Read(path).LastTick);
            Session<Toy> back = table.Join(new SessionOptions { SeatToken = token });
            table.Until(() => back.Status.Kind == StatusKind.Playing);
            table.Finish(back, host);
        }

        [Test]
        private static void ACommandThatThrowsIsNamedAndItsReplayThrowsAgain()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "command.lockstride");
            Rules<Toy> rules = Toy.NewRules(1).Register(9, () => new Misfire());
            var options = new SessionOptions { RecordTo = path, MoreSeats = { new SeatClaim("bot") } };
            Session<Toy> session = table.Add(Session.Solo(rules, new Toy.Yard(), options));
            table.Play(session, 7);
            session.Send(new Toy.Add(), seat: 0);
            session.Send(new Misfire(), seat: 1);
            const string Words = "tick 7: seat 1's command Misfire: InvalidOperationException: no arrows";
            Assert.Throws<LockstrideException>(Words, () => table.Play(session, 5));
            Replay file = Replay.Read(path);
            Assert.That(!file.IsComplete, "the recording says that the match did not end there");
            Session<Toy> replay = table.Add(Session.Replay(rules, file));
            Assert.Throws<LockstrideException>(Words, () => table.Until(() => replay.Status.IsOver));
        }

        [Test]
        private static void AnExceptionInTheViewCostsNoTick()
        {
            using var table = new Table();
            Session<Toy> session = table.Solo();
            table.Play(session, 1);
            Action<Toy> faulty = game => throw new InvalidOperationException("no sprite");
            session.Sampled += faulty;
            Assert.Throws<InvalidOperationException>("no sprite", () => table.Play(session, 5));
            session.Sampled -= faulty;
            Assert.Equal((2, null), (session.Tick, session.Error));
            table.Finish(session);
        }

        [Test]
        private static void TheViewIsGivenTheLastTwoStatesOfAFrame()
        {
            using Session<Toy> session = Session.Solo(Toy.NewRules(2), new Toy.Yard());
            var samples = new List<(int, bool)>();
            session.Sampled += game => samples.Add((game.Bonus, session.HasJumped));
            Array.ForEach(new[] { 0, 0.01, 0.06, 0.075, 0.26 }, session.Update);
            Assert.Items(samples, (0, true), (1, false), (4, false), (5, false));
            Assert.That(Math.Abs(session.Alpha - 0.2) < 0.01, $"alpha is 0.2: it is {session.Alpha}");
        }

        [Test]
        private static void ASessionRefusesMisuseAndGoesOn()
        {
            using var table = new Table();
            Session<Toy> session = table.Solo();
            table.Play(session, 1);
            Assert.Throws<LockstrideException>("the amount is too large", () =>
                session.Send(new Toy.Add { Amount = 1001 }));
            Assert.Throws<LockstrideException>("seat", () => session.Send(new Toy.Add(), seat: 1));
            Assert.Throws<ArgumentOutOfRangeException>("", () => session.Update(double.NaN));
            Assert.Throws<LockstrideException>("must be a Yard", () => Session.Solo(Toy.Rules));
            Assert.Throws<InvalidOperationException>("can't change", () => Toy.Rules.Register(77, () => new Rng(1)));
            int refusals = 0;
            Toy.Hook = (at, game) => refusals += new Action[] { () =>
                session.Update(9), () => session.Send(new Toy.End()), session.Pause, session.Dispose }
                .Count(call => Assert.Throws<InvalidOperationException>("inside", call) != null);
            table.Play(session, 1);
            Assert.That(refusals >= 4, "the rules can't reach the session");
            table.Finish(session);
            World world = session.Current!.World;
            table.Freeze(session);
            session.Dispose();
            session.Dispose();
            Assert.Throws<ObjectDisposedException>("Session", () => session.Update(10));
            Assert.Throws<ObjectDisposedException>("World", () => world.Step(default));
        }

        [Test]
        private static void TheSyncTestPassesAnHonestGameAndNamesTheFieldOfAnother()
        {
            using var table = new Table();
            ulong Run(ulong seed) => new SyncTest<Toy>(Toy.Rules, new Toy.Yard())
            {
                Ticks = 40,
                Seed = seed,
                Script = (tick, game) =>
                    new (int, Command<Toy>)[] { ((int)tick % 2, new Toy.Add { Amount = (int)tick }) },
            }.Run();
            Assert.That(Run(1) == Run(1) && Run(1) != Run(2), "the hash follows the seed");

            var undescribed = new Dictionary<Toy, int>();
            Toy.Hook = (at, game) =>
            {
                if (at == "step" && (undescribed[game] = undescribed.GetValueOrDefault(game) + 1) == 4)
                {
                    game.Scores[0]++;
                }
            };
            string message = Assert.Throws<LockstrideException>("after tick 3, first in its phase \"mischief\"", () =>
                Run(1)).Message;
            Assert.Holds(message, "scores[0]  3  2");
        }

        [Test]
        private static void ASteadyFrameMakesNoGarbage() => Assert.Equal(0, Bench.Garbage(30), "the garbage");

        [Test]
        private static void NoKindOfFieldMakesGarbageAsItIsSaved()
        {
            using Session<Toy> session = Session.Solo(Toy.Rules, new Toy.Yard());
            session.Update(0);
            session.Send(new Toy.Add { Amount = 1 });
            long before = 0;
            for (int frame = 1; frame <= 40; frame++)
            {
                before = frame == 20 ? GC.GetAllocatedBytesForCurrentThread() : before;
                session.Update(frame * 0.051);
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Assert.Equal((0, 40), (garbage, session.Tick));
        }

        [Test]
        private static void WhatIsForgottenIsFreedByItsFinalizer()
        {
            ulong before = Runner.HandleCount();
            // On a thread of its own, as Mono takes whatever is left on a stack for a reference.
            var thread = new Thread(() => Session.Solo(Toy.Rules, new Toy.Yard()).Update(0));
            thread.Start();
            thread.Join();
            GC.Collect();
            GC.WaitForPendingFinalizers();
            Assert.Equal(before, Runner.HandleCount(), "the number of handles");
        }

        private sealed class Misfire : Command<Toy>
        {
            public override void Describe(Fields fields) { }

            public override void Process(Toy game, int seat, Tick tick) =>
                throw new InvalidOperationException("no arrows");
        }
    }
}
