// A game that makes each mistake in every way that the scan is to see. Each method that it must name says so.
#pragma warning disable CA1822, CA1826, CA1859, CA5394, CA2211 // The ways of writing them are the point.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Threading.Tasks;

namespace Lockstride.Tests.Scanned
{
    [AttributeUsage(AttributeTargets.All, AllowMultiple = true, Inherited = false)]
    internal sealed class HasAttribute : Attribute
    {
        internal HasAttribute(SyncHazard hazard) => Hazard = hazard;

        internal SyncHazard Hazard { get; }
    }

    internal sealed class Hazardous : Game
    {
        private int total;

        /// <summary>The rules don't make this, and can call it all the same.</summary>
        private readonly IWeather weather;

        private Hazardous(IWeather weather) => this.weather = weather;

        internal interface IWeather
        {
            int Wind();
        }

        internal static Rules<Hazardous> NewRules()
        {
            var weather = new Gusts();
            return new Rules<Hazardous>("hazardous", 1, () => new Hazardous(weather)).Register(1, () => new Gamble());
        }

        public override void Describe(Fields fields) => fields.Field("total", ref total);

        public override void Start(Start start) { }

        /// <summary>The twins never get to any of it.</summary>
        public override void Step(Tick tick)
        {
            if (tick.Number == long.MaxValue)
            {
                total = weather.Wind() + Floats.All(total) + Outer.All() + Ways.All(total) + Statics.All() + Tables.All();
            }
        }

        private sealed class Gusts : IWeather
        {
            [Has(SyncHazard.Clock)]
            public int Wind() => DateTime.Now.Second;
        }

        private sealed class Gamble : Command<Hazardous>
        {
            public override void Describe(Fields fields) { }

            [Has(SyncHazard.Randomness)]
            public override void Process(Hazardous game, int seat, Tick tick) => game.total = new Random().Next();
        }

        private static class Floats
        {
            private static readonly float[] Weights = { 1, 2 };

            internal static int All(int count) => Scaled(count) + Rooted(count) + Weighted(count) + Drawn(count)
                + Halved(0.3) + Parsed() + Simd();

            [Has(SyncHazard.Floats)]
            private static int Scaled(int count) => (int)(count * 1.1f);

            [Has(SyncHazard.Floats)]
            private static int Rooted(int count) => ((Fx)Math.Sqrt(2)).ToInt() + count;

            [Has(SyncHazard.Floats)]
            private static int Weighted(int index) => ((Fx)Weights[index]).ToInt();

            [Has(SyncHazard.Floats)]
            private static int Drawn(Fx value) => value.ToFloat() > 1 ? 1 : 0;

            [Has(SyncHazard.Floats)]
            private static int Halved(double literal) => ((Fx)(literal / 2)).ToInt();

            [Has(SyncHazard.Floats)]
            private static int Parsed() => float.TryParse("1,5", out float value) && value > 2 ? 1 : 0;

            [Has(SyncHazard.Floats)]
            private static int Simd() => System.Numerics.Vector2.One == System.Numerics.Vector2.Zero ? 1 : 0;
        }

        private static class Outer
        {
            internal static int All() => Timed() + Ticked() + Unique() + Engine() + EngineField(default) + Text("a")
                + Identity(new object()) + Tuple() + Combined() + Compared("a") + new Key().GetHashCode();

            [Has(SyncHazard.Clock)]
            private static int Timed() => (int)Stopwatch.GetTimestamp();

            [Has(SyncHazard.Clock)]
            private static int Ticked() => Environment.TickCount;

            [Has(SyncHazard.Randomness)]
            private static int Unique() => Guid.NewGuid().ToByteArray()[0];

            [Has(SyncHazard.UnityEngine)]
            private static int Engine() => UnityEngine.Screen.height;

            [Has(SyncHazard.UnityEngine)]
            private static int EngineField(UnityEngine.Vector3 at) => at.x > 0 ? 1 : 0;

            [Has(SyncHazard.HashCode)]
            private static int Text(string name) => name.GetHashCode();

            [Has(SyncHazard.HashCode)]
            private static int Identity(object thing) => thing.GetHashCode();

            [Has(SyncHazard.HashCode)]
            private static int Tuple() => (1, 2).GetHashCode();

            [Has(SyncHazard.HashCode)]
            private static int Combined() => HashCode.Combine(1, 2);

            [Has(SyncHazard.HashCode)]
            private static int Compared(string name) => StringComparer.Ordinal.GetHashCode(name);

            private struct Key
            {
                [Has(SyncHazard.HashCode)]
                public override readonly int GetHashCode() => HashCode.Combine(3);
            }
        }

        /// <summary>The ways in which code is reached.</summary>
        private static class Ways
        {
            [Has(SyncHazard.Clock)]
            private static readonly int Started = Environment.TickCount;
            private static readonly Func<int>[] Spells = { Spell };

            private interface IShape
            {
                int Area();

                int Scaled<T>(T factor);
            }

            internal static int All(int count)
            {
                Weapon weapon = count > 0 ? new Bow() : new Sword();
                var ranks = new List<Rank>(new Rank[2]);
                ranks.Sort();
                return weapon.Damage() + Lambda(count) + Iterator().Sum() + Local(count) + Constrained(default(Square))
                    + Made<Circle>().Area() + Started + Seeded.Seed + Spells[0]() + new Box<string>().Hash("") + Property
                    + Later().Result + Handler() + Deeper(1, count) + ((Func<int>)weapon.Range)();
            }

            [Has(SyncHazard.Clock)]
            private static int Property => Environment.TickCount;

            [Has(SyncHazard.Clock)]
            private static int Lambda(int count) => Enumerable.Range(0, 2).Sum(item => item + count + Environment.TickCount);

            [Has(SyncHazard.Clock)]
            private static IEnumerable<int> Iterator()
            {
                yield return 1;
                yield return Environment.TickCount;
            }

            [Has(SyncHazard.Clock)]
            private static int Local(int count)
            {
                int Inner() => count + Environment.TickCount;
                return Inner();
            }

            [Has(SyncHazard.Clock)]
            private static async Task<int> Later() => await Task.FromResult(1) + Environment.TickCount;

            [Has(SyncHazard.Clock)]
            private static int Handler()
            {
                try
                {
                    return Spells.Length;
                }
                catch (InvalidOperationException error) when (error.Message.Length > 0)
                {
                    return Environment.TickCount;
                }
            }

            [Has(SyncHazard.Clock)]
            private static int Spell() => Environment.TickCount;

            /// <summary>There is no end to its instances.</summary>
            [Has(SyncHazard.Clock)]
            private static int Deeper<T>(T value, int depth) =>
                depth == 0 ? Environment.TickCount : Deeper(new[] { value }, depth - 1);

            private static int Constrained<T>(T shape) where T : IShape => shape.Area() + shape.Scaled("twice");

            private static IShape Made<T>() where T : IShape, new() => new T();

            private static class Seeded
            {
                internal static readonly int Seed;

                [Has(SyncHazard.Randomness)]
                static Seeded()
                {
                    var random = new Random();
                    Seed = random.Next() + random.Next();
                }
            }

            private abstract class Weapon
            {
                internal abstract int Damage();

                internal virtual int Range() => 1;
            }

            private sealed class Sword : Weapon
            {
                internal override int Damage() => 1;
            }

            private sealed class Bow : Weapon
            {
                [Has(SyncHazard.Clock)]
                internal override int Damage() => Environment.TickCount;

                [Has(SyncHazard.Clock)]
                internal override int Range() => Environment.TickCount;
            }

            private readonly struct Square : IShape
            {
                [Has(SyncHazard.Clock)]
                public int Area() => Environment.TickCount;

                [Has(SyncHazard.HashCode)]
                public int Scaled<T>(T factor) => factor!.GetHashCode();
            }

            private sealed class Circle : IShape
            {
                [Has(SyncHazard.Clock)]
                int IShape.Area() => Environment.TickCount;

                public int Scaled<T>(T factor) => 0;
            }

            private readonly struct Rank : IComparable<Rank>
            {
                [Has(SyncHazard.Clock)]
                public int CompareTo(Rank other) => Environment.TickCount;
            }

            private sealed class Box<T>
            {
                [Has(SyncHazard.HashCode)]
                internal int Hash(T value) => value!.GetHashCode();
            }
        }

        private static class Statics
        {
            private static readonly List<int> Scratch = new List<int>(), Clicks = new List<int>();
            private static readonly int[,] Grid = new int[2, 2];
            private static readonly int[] Counts = new int[2];
            private static readonly List<Tally> Tallies = new List<Tally>();
            private static readonly Tally Shared = new Tally();
            private static readonly Rng Dice = new Rng(1);
            private static int nextId;

            private static int Difficulty { get; set; }

            private static Queue<int> Keys { get; } = new Queue<int>();

            internal static int All() => Counted() + Tuned() + Added() + Indexed() + Gridded() + Looped() + Helped()
                + Called() + Rolled() + Clicked() + Typed();

            /// <summary>A view's, which the rules never call.</summary>
            internal static void OnInput(int value)
            {
                Fill(Clicks);
                Keys.Enqueue(value);
                Difficulty = value;
            }

            [Has(SyncHazard.MutableStatic)]
            private static int Counted() => nextId++;

            [Has(SyncHazard.MutableStatic)]
            private static int Tuned() => Difficulty;

            [Has(SyncHazard.MutableStatic)]
            private static int Added()
            {
                Scratch.Add(1);
                return 0;
            }

            [Has(SyncHazard.MutableStatic)]
            private static int Indexed() => Counts[0]++;

            [Has(SyncHazard.MutableStatic)]
            private static int Gridded() => Grid[0, 1] = 2;

            [Has(SyncHazard.MutableStatic)]
            private static int Looped()
            {
                foreach (Tally tally in Tallies)
                {
                    tally.Count++;
                }
                return 0;
            }

            [Has(SyncHazard.MutableStatic)]
            private static int Helped() => Fill(Scratch);

            [Has(SyncHazard.MutableStatic)]
            private static int Called() => Shared.Next();

            [Has(SyncHazard.MutableStatic)]
            private static int Rolled() => Dice.Range(1, 7);

            [Has(SyncHazard.MutableStatic)]
            private static int Clicked() => Clicks.Count;

            [Has(SyncHazard.MutableStatic)]
            private static int Typed() => Keys.Count;

            private static int Fill(List<int> list)
            {
                list.Add(1);
                return 0;
            }

            private sealed class Tally
            {
                internal int Count;

                internal int Next() => ++Count;
            }
        }

        private sealed class Tables
        {
            private readonly Dictionary<int, int> gold = new Dictionary<int, int>();
            private readonly HashSet<int> set = new HashSet<int>();
            private readonly IReadOnlyDictionary<int, int> hidden = new Dictionary<int, int>();

            internal static int All()
            {
                var it = new Tables();
                return it.Pairs() + it.First() + it.Filtered() + it.Tied() + it.Copied() + it.Hidden() + Given(it.set)
                    + it.Returned() + it.Joined() + Old(new Hashtable()) + it.Flattened() + it.Lazy().Sum() + it.Ranked()
                    + it.Listed() + it.Mixed();
            }

            [Has(SyncHazard.HashOrder)]
            private static int Given(IEnumerable<int> items) => items.Aggregate((all, item) => 2 * all + item);

            [Has(SyncHazard.HashOrder)]
            private static int Old(Hashtable table) => table.Keys.Cast<int>().First();

            [Has(SyncHazard.HashOrder)]
            private int Pairs()
            {
                foreach ((int seat, _) in gold)
                {
                    return seat;
                }
                return 0;
            }

            [Has(SyncHazard.HashOrder)]
            private int First() => set.First();

            [Has(SyncHazard.HashOrder)]
            private int Filtered() => gold.Values.Where(amount => amount > 0).Select(amount => -amount).ToList()[0];

            [Has(SyncHazard.HashOrder)]
            private int Tied() => gold.OrderBy(pair => pair.Value).First().Key;

            [Has(SyncHazard.HashOrder)]
            private int Copied() => new List<int>(gold.Keys)[0];

            [Has(SyncHazard.HashOrder)]
            private int Ranked()
            {
                var seats = new List<int>(gold.Keys);
                seats.Sort((one, other) => gold[one] - gold[other]);
                return seats[0];
            }

            [Has(SyncHazard.HashOrder)]
            private int Listed()
            {
                var items = new List<int>();
                foreach (int item in set)
                {
                    items.Add(item);
                }
                return items[0];
            }

            [Has(SyncHazard.HashOrder)]
            private int Mixed()
            {
                var items = new List<int>();
                foreach (int item in set)
                {
                    items.Add(item * items.Count);
                }
                items.Sort();
                return items[0];
            }

            [Has(SyncHazard.HashOrder)]
            private int Hidden() => hidden.Keys.Last();

            private IEnumerable<int> Even() => set.Where(item => item % 2 == 0);

            [Has(SyncHazard.HashOrder)]
            private int Returned() => Even().First();

            [Has(SyncHazard.HashOrder)]
            private int Joined() => string.Join(",", set).Length;

            [Has(SyncHazard.HashOrder)]
            private int Flattened() => new[] { this }.SelectMany(tables => tables.set).First();

            [Has(SyncHazard.HashOrder)]
            private IEnumerable<int> Lazy()
            {
                foreach (int item in set)
                {
                    yield return item;
                }
            }
        }
    }
}
