// Dictionaries and sets in a state.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Keyed
    {
        private static readonly Rules<Ledger> Rules = Build(() => new Ledger());

        /// <summary>These bytes are stored in players' files, so they never change.</summary>
        private static readonly byte[] Golden = { 1, 2, 3, 1, 9, 4, 7, 0x80, 1, 8, 2, 1, (byte)'b', 2, (byte)'a', (byte)'a' };

        [Test]
        private static void TheBytesAreAsSpecifiedWhateverTheOrderOfAdding()
        {
            var one = new Entry { Counts = { [64] = 8, [2] = 7, [-1] = 9 }, Tags = { "aa", "b" } };
            var other = new Entry { Counts = { [5] = 1, [-1] = 9, [2] = 7 }, Tags = { "b", "aa" } };
            other.Counts.Remove(5);
            other.Counts[64] = 8;
            Assert.Items(Rules.ToBytes(one), Golden);
            Assert.Items(Rules.ToBytes(other), Golden);
            Entry read = Rules.FromBytes<Entry>(Golden);
            Assert.Equal((3, 8, true), (read.Counts.Count, read.Counts[64], read.Tags.SetEquals(one.Tags)));
        }

        [Test]
        private static void BytesThatNoHonestPeerWritesAreRefused()
        {
            static void Refused(string words, params byte[] bytes) =>
                Assert.Throws<LockstrideException>(words, () => Rules.FromBytes<Entry>(bytes));
            Refused("Counts: its keys are out of order", 1, 2, 2, 4, 7, 1, 9, 0);
            Refused("Counts: its keys are out of order", 1, 2, 2, 4, 7, 4, 7, 0);
            Refused("Counts: it is longer", 1, 2, 0xff, 0xff, 0xff, 0x7f);
            Refused("Tags: a key comes twice", 1, 2, 0, 2, 1, (byte)'A', 1, (byte)'a');
            Refused("hold no object");
        }

        [Test]
        private static void KeysThatCollideAreRefusedAndOtherLargeTablesAreRead()
        {
            var rules = new Rules<Ledger>("ledger", 1, () => new Ledger()).Register(1, () => new Survey());
            Survey Made(long count, Func<long, long> key)
            {
                var survey = new Survey();
                for (long number = 0; number < count; number++)
                {
                    (survey.Heights[key(number)], survey.Sorted[number]) = (1, 1);
                }
                return survey;
            }
            Survey grid = rules.FromBytes<Survey>(rules.ToBytes(Made(128 * 128, it => (it / 128 << 32) | (it % 128))));
            Assert.Equal((128 * 128, 200L), (grid.Heights.Count, grid.Sorted.Keys[200]));
            Survey alike = Made(3000, it => (it << 32) | it);
            Assert.Throws<LockstrideException>("Heights: its keys' hash codes", () => rules.ToBytes(alike));
            alike.Seen.UnionWith(alike.Heights.Keys);
            alike.Heights.Clear();
            Assert.Throws<LockstrideException>("Seen: its keys' hash codes", () => rules.ToBytes(alike));
        }

        [Test]
        private static void AHashTableIsLimitedOnlyInWhatIsSent()
        {
            using Session<Ledger> session = Session.Solo(Rules);
            session.Update(0);
            var entry = new Entry();
            Enumerable.Range(0, 1024).ToList().ForEach(key => entry.Counts[key] = 1);
            session.Send(entry);
            entry.Counts[-1] = 1;
            Assert.Throws<LockstrideException>("at most 1,024 keys", () => session.Send(entry));
            Assert.Equal(1025, Rules.FromBytes<Entry>(Rules.ToBytes(entry)).Counts.Count);
        }

        [Test]
        private static void ADescriptionThatFailsFailsTheRig()
        {
            using var rig = new Rig<Ledger>(Rules);
            rig.Add(options: new SessionOptions { Seats = 1 });
            rig.Play(0, 5);
            rig.Corrupt(0, rig[0].Tick + 2, game => game.Titles["lost"] = null!);
            Assert.Throws<LockstrideException>("Titles", () => rig.RunFor(Rigs.Seconds(5)));
        }

        [Test]
        private static void AnOrderThatFollowsTheMachinesLanguageIsRefused()
        {
            Rules<Ledger> rules = Build(() => new Ledger { Titles = new SortedDictionary<string, string>() });
            using Session<Ledger> session = Session.Solo(rules);
            Assert.Throws<LockstrideException>("Titles: its order follows", () => session.Update(0));
        }

        [Test]
        private static void EveryKindGoesThroughSavesLoadsAndRollbacks()
        {
            var test = new SyncTest<Ledger>(Rules)
            {
                Ticks = 60,
                Script = (tick, game) => new (int, Command<Ledger>)[] { (0, new Entry { Counts = { [(int)tick % 7] = 1 } }) },
            };
            Assert.That(test.Run() != new SyncTest<Ledger>(Rules) { Ticks = 60 }.Run(), "the commands ran");

            using var rig = new Rig<Ledger>(Rules);
            rig.Add("rtt=200", options: new SessionOptions { Predict = true });
            rig.Add();
            rig.Play(0, 40);
            for (int round = 0; round < 30; round++)
            {
                rig[round % 2].Send(new Entry { Counts = { [round % 9] = (byte)round }, Tags = { $"tag {round % 4}" } });
                rig.Play(0, 2);
            }
            int watcher = rig.Add(how: Opening.Watch);
            rig.Play(watcher, 120);
            Assert.That(rig[0].Stats.Rollbacks > 5 && rig.Running().All(it => it.Stats.Repairs == 0), "all stay in step");
            Assert.Equal((4, 3), (rig[watcher].Current!.Tags.Count, rig[0].Drawn!.Purses.Count));
        }

        [Test]
        private static void ADifferenceIsNamedByItsKey()
        {
            var (left, right) = (new Ledger(), new Ledger());
            (left.Gold[3], right.Gold[3], left.Gold[-4], right.Gold[-4]) = (1, 1, 5, 6);
            (left.Purses["ann"], right.Purses["ann"]) = (new Purse { Coins = 1 }, new Purse { Coins = 2 });
            Assert.That(Rules.Hash(left) != Rules.Hash(right), "their hashes differ");
            left.Tags.Add("new");
            Assert.Items(Rules.Diff(left, right).Select(it => it.Path).Where(path => path.Contains('[', StringComparison.Ordinal)),
                "Gold[-4]", "Purses[\"ann\"].Coins", "Tags[\"new\"]");
        }

        [Test]
        private static void AChangedTypeOfKeyOrValueChangesTheFingerprint()
        {
            using var rig = new Rig<Ledger>(Rules);
            rig.Add(options: new SessionOptions { Seats = 4 });
            rig.RunFor(Rigs.Seconds(1));
            rig.Add(rules: Build(() => new Ledger { Variant = 1 }));
            rig.Add(rules: Build(() => new Ledger { Variant = 2 }));
            rig.Add(rules: Build(() => new Ledger()));
            rig.RunFor(Rigs.Seconds(1));
            Assert.Items(rig.Running().Select(it => it.Error?.Refusal), null, Refusal.Layout, Refusal.Layout, null);
        }

        [Test]
        private static void HashTablesMakeNoGarbageAsTheyAreSavedAndCopied()
        {
            var rules = new Rules<Tally>("tally", 1, () => new Tally());
            using var rig = new Rig<Tally>(rules);
            rig.Add("rtt=200", options: new SessionOptions { Seats = 1, Predict = true });
            rig.Play(0, 100);
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (TimeSpan end = rig.Now + Rigs.Seconds(1); rig.NextFrame(end) != null;)
            {
            }
            long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            Assert.Equal((0, true), (garbage, rig[0].Stats.PredictionDepth > 2));
        }

        private static Rules<Ledger> Build(Func<Ledger> create) =>
            new Rules<Ledger>("ledger", 1, create).Register(1, () => new Toy.Paint()).Register(2, () => new Entry());

        private sealed class Tally : Game
        {
            private readonly Dictionary<long, int> counts = new Dictionary<long, int>();
            private readonly HashSet<int> seen = new HashSet<int>();

            public override void Describe(Fields fields)
            {
                fields.Values(nameof(counts), counts);
                fields.Values(nameof(seen), seen);
            }

            public override void Start(Start start) => seen.Add(-1);

            public override void Step(Tick tick) => seen.Add(counts[tick.Number % 30] = tick.Rng.Range(0, 8));
        }

        private sealed class Ledger : Game
        {
            internal readonly Dictionary<int, long> Gold = new Dictionary<int, long>();
            internal readonly Dictionary<string, Purse> Purses = new Dictionary<string, Purse>();
            internal readonly HashSet<string> Tags = new HashSet<string>();
            internal SortedDictionary<string, string> Titles = new SortedDictionary<string, string>(StringComparer.Ordinal);
            private readonly Dictionary<Purse, Toy.Paint> paints = new Dictionary<Purse, Toy.Paint>();
            private readonly SortedList<Mood, string> remarks = new SortedList<Mood, string>();
            private readonly SortedSet<Fx> marks = new SortedSet<Fx>();
            private Fx total;

            /// <summary>Stands for another build.</summary>
            internal int Variant { get; set; }

            public override void Describe(Fields fields)
            {
                switch (Variant)
                {
                    case 1:
                        fields.Values(nameof(Gold), new Dictionary<string, long>());
                        break;
                    case 2:
                        fields.Values(nameof(Gold), new Dictionary<int, Fx>());
                        break;
                    default:
                        fields.Values(nameof(Gold), Gold);
                        break;
                }
                fields.Structs(nameof(Purses), Purses);
                fields.Values(nameof(Tags), Tags);
                fields.Values(nameof(Titles), Titles);
                fields.Objects(nameof(paints), paints);
                fields.Values(nameof(remarks), remarks);
                fields.Values(nameof(marks), marks);
                fields.Field(nameof(total), ref total);
            }

            public override void Start(Start start) => Titles["first"] = "none";

            public override void Step(Tick tick)
            {
                var purse = new Purse { Coins = tick.Rng.Range(0, 5) };
                Gold.Remove(tick.Rng.Range(0, 9));
                (Purses[new string('x', tick.Rng.Range(0, 3))], Titles["last"]) = (purse, tick.Rng.Odds(1, 2) ? "x" : "y");
                (paints[purse], remarks[(Mood)(purse.Coins & 1)]) = (new Toy.Paint { Colour = tick.Rng.NextUInt32() }, "hm");
                marks.Add(tick.Rng.Range(-9, 9));
                foreach (Fx mark in marks)
                {
                    total = total / 2 + mark;
                }
            }
        }

        private sealed class Survey : IState
        {
            internal readonly Dictionary<long, byte> Heights = new Dictionary<long, byte>();
            internal readonly HashSet<long> Seen = new HashSet<long>();
            internal readonly SortedList<long, byte> Sorted = new SortedList<long, byte>();

            public void Describe(Fields fields)
            {
                fields.Values(nameof(Heights), Heights);
                fields.Values(nameof(Seen), Seen);
                fields.Values(nameof(Sorted), Sorted);
            }
        }

        private struct Purse : IState
        {
            internal int Coins;

            public void Describe(Fields fields) => fields.Field(nameof(Coins), ref Coins);
        }

        private sealed class Entry : Command<Ledger>
        {
            internal readonly Dictionary<int, byte> Counts = new Dictionary<int, byte>();
            internal readonly HashSet<string> Tags = new HashSet<string>(StringComparer.OrdinalIgnoreCase);

            public override void Describe(Fields fields)
            {
                fields.Values(nameof(Counts), Counts);
                fields.Values(nameof(Tags), Tags);
            }

            public override void Process(Ledger game, int seat, Tick tick)
            {
                for (int key = 0; key < 9; key++)
                {
                    if (Counts.TryGetValue(key, out byte count))
                    {
                        game.Gold[key] = game.Gold.GetValueOrDefault(key) + count;
                    }
                }
                game.Tags.UnionWith(Tags);
            }
        }
    }
}
