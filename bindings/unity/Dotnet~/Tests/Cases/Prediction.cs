// A guest that predicts, 200 ms from a host that doesn't.
using System;
using System.Collections.Generic;
using System.Linq;
using Lockstride.Unity;
using UnityEngine;

namespace Lockstride.Tests
{
    internal static class Prediction
    {
        private static readonly Vec2 Right = new Vec2(1, 0);

        private static (Session<T> Host, Session<T> Guest) Play<T>(Rig<T> rig) where T : Game
        {
            rig.SetFrameRate(50);
            Session<T> host = rig[rig.Add("", new Toy.Yard(), new SessionOptions { Seed = 1 }, Opening.Host)];
            Session<T> guest = rig[rig.Add("rtt=200", null, new SessionOptions { Predict = true }, Opening.Join)];
            rig.Until(() => guest.Tick > 60);
            Assert.That(guest.IsPredicting && guest.DrawnTick >= guest.Tick + 4, "it draws ahead");
            return (host, guest);
        }

        private static void Frames<T>(Rig<T> rig, int count, Action? each = null) where T : Game
        {
            for (int frame = 0; frame < count; frame++)
            {
                rig.RunFor(Rigs.Seconds(0.02));
                each?.Invoke();
            }
        }

        [Test]
        private static void EveryKindOfFieldGoesThroughRollbacksToThePlainPeersHash()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            (Session<Toy> host, Session<Toy> guest) = Play(rig);
            (List<Notice> hostHeard, List<Notice> guestHeard) = (rig.Notices(0), rig.Notices(1));
            List<Emitted> hostSaw = rig.Collect(0, it => it.Events), guestSaw = rig.Collect(1, it => it.Events);
            guest.Send(new Toy.Add { Amount = 7 });
            Frames(rig, 4);
            Assert.Equal((7, 0), (guest.Drawn!.Total, guest.Current!.Total));
            Assert.That(guestHeard.OfType<Notice.CommandShown>().Single().Latency.TotalMilliseconds <= 80, "it showed");
            var cues = new List<Cue>();
            for (int round = 0; round < 40; round++)
            {
                (round % 2 == 0 ? host : guest).Send(new Toy.Add { Amount = round });
                Frames(rig, 1 + round % 7, () => cues.AddRange(guest.Cues));
            }
            Frames(rig, 60, () => cues.AddRange(guest.Cues));
            rig.Finish(0);
            Assert.That(guest.Stats is { Rollbacks: > 10, Repairs: 0, CommandsPredicted: 21 }, "it rolled back");
            var happened = hostSaw.Select(it => (it.Tick, it.Event)).ToArray();
            Assert.Items(guestSaw.Select(it => (it.Tick, it.Event)), happened);
            Assert.Items(cues.Where(cue => cue.IsCertain).Select(cue => (cue.Tick, cue.Event)), happened);
            string[] stories = { "Predicted Confirmed", "Predicted Cancelled", "Unforeseen" };
            Assert.That(cues.GroupBy(cue => cue.Id, cue => cue.Stage).All(it => stories.Contains(string.Join(" ", it))),
                "each event is settled once");
            Assert.Equal((41, 0), (happened.Length, hostHeard.OfType<Notice.CommandShown>().Count()));
        }

        [Test]
        private static void ASteadyFrameMakesNoGarbage()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            (Session<Toy> host, Session<Toy> guest) = Play(rig);
            var held = new Toy.Add { Amount = 1 };
            long garbage = 0;
            for (int frame = 1; frame <= 200; frame++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                Frames(rig, 1);
                guest.Hold(held);
                garbage += frame > 100 ? GC.GetAllocatedBytesForCurrentThread() - before : 0;
            }
            Assert.Equal((0, 1, true), (garbage, host.Current!.Total, guest.Stats.PredictionDepth >= 4));
        }

        [Test]
        private static void RulesThatThrowInAPredictedTickEndNothing()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            (Session<Toy> host, Session<Toy> guest) = Play(rig);
            int thrown = 0;
            Toy.Hook = (at, game) => _ = at == "step" && game.Total == 7 ? throw new FormatException($"{++thrown}") : 0;
            host.Send(new Toy.Add { Amount = 1 });
            guest.Send(new Toy.Add { Amount = 7 });
            rig.Until(() => guest.Current!.Total == 8 && guest.Stats.PredictionDepth >= 4);
            Assert.That(thrown > 0, "a predicted tick threw");
            rig.Finish(0);
        }

        [Test]
        private static void ItIsSwitchedInAMatchAndTheViewAlwaysHasTheLastTwoStates()
        {
            using var rig = new Rig<Dash>(Dash.Rules);
            (Session<Dash> host, Session<Dash> guest) = Play(rig);
            (Vec2 From, Vec2 To) seen = default;
            guest.Sampled += game => seen = (seen.To, game.Heroes[0]);
            void Run(int frames) => Frames(rig, frames, () =>
            {
                host.Hold(new Pad { Stick = host.Tick / 5 % 2 == 0 ? Right : Right + Right });
                Assert.Equal((guest.Previous!.Heroes[0], guest.Drawn!.Heroes[0]), seen);
            });
            Run(100);
            guest.SetMaxPrediction(2);
            Run(100);
            Stats stats = guest.Stats;
            Assert.That(stats is { PredictionDepth: 1 or 2, InputDelay: > 0, Rollbacks: > 5 },
                $"the cap holds: {(stats.PredictionDepth, stats.InputDelay, stats.Rollbacks)}");
            guest.SetPredicting(false);
            host.SetPredicting(false);
            Run(100);
            Assert.That(guest.Drawn == guest.Current && seen.From != seen.To, "it draws the confirmed state");
            Assert.Equal(guest.Tick, guest.DrawnTick);
            Assert.Throws<LockstrideException>("64", () => guest.SetInputDelay(65));
        }

        [Test]
        private static void CorrectionsGlideAndALeaversStickGoesToNeutral()
        {
            using var unity = new HeadlessUnity();
            using var rig = new Rig<Dash>(Dash.Rules);
            using var view = new DashView();
            (Session<Dash> host, Session<Dash> guest) = Play(rig);
            InterpolatedTransform hero = HeadlessUnity.Add<InterpolatedTransform>();
            guest.Sampled += game => hero.Sample(guest, game.Heroes[0]);
            (float last, float longest) = (0, 0);
            int frame = 0;
            Frames(rig, 80, () =>
            {
                host.Hold(new Pad { Stick = ++frame > 10 ? Right : default });
                view.Show(guest, Right);
                HeadlessUnity.Frame(0.02);
                (last, longest) = (view.Heroes[0].X, Math.Max(longest, view.Heroes[0].X - last));
                Assert.Equal(last, hero.transform.localPosition.x);
            });
            // He runs 0.12 in a frame, and the rollback finds him over a cell further on.
            Assert.That(longest is > 0.2f and < 0.6f && last > 6, $"the longest stride, {longest}, is short");
            Assert.Equal(Right, host.Current!.Sticks[1]);
            guest.Leave();
            rig.Until(() => host.Current.Sticks[1] == default);
        }

        [Test]
        private static void ACrowdIsDrawnFromThePreviousPredictedState()
        {
            using var rig = new Rig<Dash>(Dash.Rules);
            using var smoother = new Smoother(TimeSpan.FromMilliseconds(50), 4);
            (Session<Dash> host, Session<Dash> guest) = Play(rig);
            host.Send(new Enlist());
            Frames(rig, 20);
            Pick all = host.Current!.World.PickWithin(Region.Circle(default, 20));
            host.Send(new Advance { Units = all, Goal = new Vec2(4, 15) });
            (float[] smoothed, float[] blended, float lag) = (new float[2], new float[2], 0);
            var places = new Vec2[1];
            Frames(rig, 60, () =>
            {
                smoother.BeginFrame(guest);
                smoother.Place(guest.Drawn!.World, smoothed);
                guest.Drawn.World.BlendPositions(0, blended);
                guest.Previous!.World.ReadPositions(places);
                Assert.Equal(places[0].Y.ToFloat(), blended[1]);
                guest.Drawn.World.BlendPositions(guest.Alpha, blended);
                lag = Math.Max(lag, blended[1] - smoothed[1]);
            });
            Assert.That(lag > 0.1f && Math.Abs(blended[1] - smoothed[1]) < 0.001f, $"a lag of {lag} has faded");
        }

        [Test]
        private static void AMispredictedIdTakesItsCommandAndItsSoundWithIt()
        {
            using var rig = new Rig<Dash>(Dash.Rules);
            using var view = new DashView();
            (Session<Dash> host, Session<Dash> guest) = Play(rig);
            var stages = new List<CueStage>();
            void Show()
            {
                view.Show(guest, default);
                stages.AddRange(guest.Cues.Where(cue => ((Enlisted)cue.Event).Seat == 1).Select(cue => cue.Stage));
            }
            foreach (Command<Dash>? other in new Command<Dash>?[] { new Enlist(), new Pad(), null })
            {
                int count = guest.Drawn!.World.Count;
                stages.Clear();
                guest.Send(new Enlist());
                if (other != null)
                {
                    host.Send(other);
                }
                Frames(rig, 4, Show);
                IdSighting sighting = guest.Sighting(game => game.World.Count > count)!;
                Assert.Equal(Fate.Open, sighting.Fate);
                guest.SendAfter(sighting, new Advance { Units = guest.Drawn.World.PickWithin(Region.Circle(default, 30)) });
                Frames(rig, 40, Show);
                Assert.Equal(other == null ? (Fate.Confirmed, 3) : (Fate.Cancelled, 0), (sighting.Fate, host.Current!.Ordered));
                Assert.Equal(other is Enlist ? 4 : 2, stages.Count, "the number of cues");
                if (other != null)
                {
                    Assert.Throws<LockstrideException>("rollback", () => guest.SendAfter(sighting, new Pad()));
                }
            }
            Assert.Equal((4, null), (view.Sounds.Count, guest.Sighting(game => game.World.Count > 4)));
        }

        [Test]
        private static void ACopyLeavesNothingBehind()
        {
            var log = new List<long>();
            ulong Run(bool usesQueue) =>
                new SyncTest<Leftovers>(new Rules<Leftovers>("leftovers", 1, () => new Leftovers(usesQueue, log))) { Ticks = 10 }.Run();
            Run(false);
            Assert.Equal(4 * 10, log.Count, "the number of steps, half of them rolled back, in a list that is shared");
            Assert.Equal(Run(false), Run(true));
        }

        /// <summary>A plain class, inside a struct inside an array.</summary>
        private sealed class Tally
        {
            internal int Count;
        }

        /// <summary>All that a load allows, and that reading over an old state would get wrong.</summary>
        private sealed class Leftovers : Game
        {
            private static readonly int[][] Tables = { new[] { 1 }, new[] { 2 } };

            private readonly Queue<int>? queue;
            private readonly HashSet<int> members = new HashSet<int>();
            private readonly (Tally Tally, int[] Counts)[] helpers = { (new Tally(), new int[2]) };
            private readonly Dictionary<int, int> index = new Dictionary<int, int>();
            private readonly List<long> log;
            private int[] table = Tables[0];
            private int total, poison;
            [AllowHazard(SyncHazard.UndescribedField, "it is a cache, and null after a load")]
            private int? doubled;
            private bool isPoisoned;

            internal Leftovers(bool usesQueue, List<long> log) => (queue, this.log) = (usesQueue ? new Queue<int>() : null, log);

            public override void Describe(Fields fields)
            {
                fields.Field("total", ref total);
                fields.Values("table", ref table);
                fields.Field("isPoisoned", ref isPoisoned);
                if (isPoisoned)
                {
                    fields.Field("poison", ref poison);
                }
                if (fields.IsReading)
                {
                    Index();
                }
            }

            public override void Start(Start start) => Index();

            public override void Step(Tick tick)
            {
                total += poison + table[0] + (doubled ?? 2 * total) + (queue?.Count ?? (index.Count + members.Count) / 2);
                total += helpers[0].Tally.Count + helpers[0].Counts[1];
                (helpers[0].Tally.Count, helpers[0].Counts[1]) = (0, 0);
                (isPoisoned, poison, table) = (!isPoisoned, isPoisoned ? 0 : 3, Tables[(tick.Number + 1) % 2]);
                doubled = 2 * total;
                log.Add(tick.Number);
                queue?.Clear();
                members.Clear();
                index.Clear();
                Index();
                Assert.Equal((1, 2), (Tables[0][0], Tables[1][0]));
            }

            private void Index()
            {
                queue?.Enqueue(total);
                members.Add(total);
                helpers[0].Tally.Count++;
                helpers[0].Counts[1]++;
                index[total] = 0;
            }
        }
    }
}
