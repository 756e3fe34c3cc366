// A game that looks like each mistake and makes none, with its view's code beside its rules.
#pragma warning disable CA1822, CA1859 // The ways of writing it are the point.
using System;
using System.Collections.Generic;
using System.Linq;
using UnityEngine;

namespace Lockstride.Tests.Scanned
{
    internal sealed class Harmless : Game
    {
        internal static readonly Rules<Harmless> Rules = new Rules<Harmless>("harmless", 1, () => new Harmless())
            .Register(1, () => new Spark())
            .Register(2, () => new Queue());

        private const double Pace = 2.5;

        internal static readonly Color Tint = new Color(1, 0.5f, Screen.height);
        private static readonly Fx Speed = (Fx)Pace;
        private static readonly int[] Costs = { 1, 2, 3, 4, 5 };
        private static readonly Dictionary<string, Kind> Kinds = new Dictionary<string, Kind> { ["orc"] = new Kind(1.5) };
        private static readonly List<int> Primes = new List<int>();
        private static readonly int FirstPrime = AddPrime(2);

        private readonly GameObjects<Harmless> objects = new GameObjects<Harmless>();
        private readonly List<Cell> cells = new List<Cell>();
        private readonly Dictionary<Cell, int> index = new Dictionary<Cell, int>();
        private readonly List<int> scratch = new List<int>(), gathered = new List<int>(), history = new List<int>();
        private readonly List<int> doomed = new List<int>(), orders = new List<int>();
        private readonly List<Candidate> candidates = new List<Candidate>();
        private readonly int[] marks = new int[4];
        private readonly int most = 3;
        private readonly Economy economy;
        private Tick now = null!;
        private int total;

        private Harmless() => economy = new Economy(this);

        internal event Action<int>? Scored;

        private interface IVoice
        {
            int Say();
        }

        internal float Glow { get; set; } = 0.5f;

        internal int Steps { get; private set; }

        private byte Level { get; set; }

        public override string ToString() => $"{total * Glow} at {DateTime.Now}";

        internal int Draw()
        {
            Scored += score => Glow = score * Screen.height / 2f;
            return Costs.Length + Primes.Count + new Speaker().Say() + index.Keys.First().X + history.Count;
        }

        public override void Describe(Fields fields)
        {
            byte level = Level;
            fields.Field("level", ref level);
            Level = level;
            fields.Field("total", ref total);
            fields.Field("objects", objects);
            fields.Structs("cells", cells);
            if (fields.IsReading)
            {
                index.Clear();
                cells.ForEach(cell => index[cell] = cell.X);
            }
        }

        public override void Start(Start start) => objects.Add(new Spark());

        public override void Step(Tick tick)
        {
            now = tick;
            Steps = (int)tick.Number;
            Level++;
            var cell = new Cell { X = Level % most };
            if (index.TryAdd(cell, cell.X))
            {
                cells.Add(cell);
            }
            IVoice voice = new Mute();
            total += Literals() + Constants() + Lookups() + Sorted() + Buffers() + voice.Say() + cell.X.GetHashCode();
            if (total % 2 == 0)
            {
                Sweep();
            }
            total += orders.Sum();
            orders.Clear();
            economy.Step();
            objects.Step(this, tick);
            history.Add(total);
            Scored?.Invoke(total);
            Debug.Log($"the total is {total}");
        }

        private static int AddPrime(int prime)
        {
            Primes.Add(prime);
            return prime;
        }

        private static T Any<T>(IReadOnlyList<T> items) => items[0];

        private int Literals() =>
            (now.PerSecond((Fx)2.5) + (Fx)0.4f + (Fx)(total > 3 ? 0.5 : -1.5) + (Fx)1.25m + Speed).ToInt();

        private int Constants()
        {
            int[] copy = (int[])Costs.Clone();
            copy[0]++;
            foreach (int cost in Costs)
            {
                copy[1] += cost;
            }
            Any(new[] { new Kind(1) }).Uses++;
            int named = Kinds["orc"].Name switch { "a" or "b" or "c" or "d" or "e" or "f" or "g" or "h" => 1, _ => 2 };
            return copy[0] + Any(Costs) + Any(new[] { Kinds["orc"] }).Speed.ToInt() + Primes[0] + Squares.Table[2] + named
                + Speed.GetHashCode() + string.Empty.Length + Array.Empty<int>().Length + Costs.Count(cost => cost > 2);
        }

        private int Lookups()
        {
            var seen = new HashSet<int>(index.Values);
            seen.UnionWith(index.Values.Select(value => value + 1));
            return index.GetValueOrDefault(default) + index.Count + index.Values.Sum() + seen.Max() + (seen.Contains(1) ? 1 : 0)
                + seen.Where(item => item > 0).Select(item => -item).Count(item => item < -1)
                + (index.Any(pair => pair.Value > 1) ? 1 : 0);
        }

        private int Sorted()
        {
            Dictionary<int, Kind> kinds = index.Values.ToDictionary(value => value, value => new Kind(1) { Id = value });
            var keys = new List<int>(kinds.Keys);
            keys.Sort();
            int[] again = kinds.Keys.ToArray();
            Array.Sort(again);
            IDictionary<int, Kind> sorted = new SortedDictionary<int, Kind>(kinds);
            return keys[0] + again[0] + sorted.First().Key + kinds.OrderBy(pair => pair.Key).First().Key
                + kinds.Keys.OrderByDescending(key => key).First()
                + kinds.Values.OrderBy(kind => kind.Speed).ThenBy(kind => kind.Id).First().Id;
        }

        private int Buffers()
        {
            if (total > 0)
            {
                scratch.Clear();
                scratch.Add(total);
                total += scratch.Count(item => item > scratch[0]);
            }
            Gather(gathered);
            Array.Clear(marks, 0, marks.Length);
            marks[Level % 4]++;
            candidates.Clear();
            candidates.Add(new Candidate(total));
            return gathered[0] + marks[1] + candidates[0].Score % 7;
        }

        private void Sweep()
        {
            foreach (KeyValuePair<Cell, int> entry in index)
            {
                doomed.Add(entry.Value);
            }
            doomed.Sort();
            foreach (int value in doomed)
            {
                total = 2 * total + value;
            }
            doomed.Clear();
        }

        private void Gather(List<int> results)
        {
            results.Clear();
            results.Add(Level);
        }

        private struct Cell : IState, IEquatable<Cell>
        {
            internal int X;

            public void Describe(Fields fields) => fields.Field("x", ref X);

            public readonly bool Equals(Cell other) => X == other.X;

            public override readonly bool Equals(object? obj) => obj is Cell other && Equals(other);

            public override readonly int GetHashCode() => HashCode.Combine(X);
        }

        private static class Squares
        {
            internal static readonly int[] Table = new int[4];

            static Squares() => Fill();

            private static void Fill()
            {
                for (int root = 0; root < Table.Length; root++)
                {
                    Table[root] = root * root + FirstPrime;
                }
            }
        }

        private sealed class Kind
        {
            internal int Id, Uses;

            internal Kind(double speed) => Speed = (Fx)speed;

            internal Fx Speed { get; }

            internal string Name { get; } = "orc";
        }

        private sealed class Candidate
        {
            internal Candidate(int score) => Score = score;

            internal int Score { get; }
        }

        /// <summary>A part of the rules with no state of its own.</summary>
        private sealed class Economy
        {
            private readonly Harmless game;

            internal Economy(Harmless game) => this.game = game;

            internal void Step() => game.total %= 1000;
        }

        private sealed class Spark : GameObject<Harmless>
        {
            public override void Describe(Fields fields) { }

            public override void Step(Harmless game, Tick tick) => game.total += (int)game.now.Number;
        }

        private sealed class Queue : Command<Harmless>
        {
            public override void Describe(Fields fields) { }

            public override void Process(Harmless game, int seat, Tick tick) => game.orders.Add(seat);
        }

        private sealed class Mute : IVoice
        {
            public int Say() => 0;
        }

        /// <summary>Only the view makes one.</summary>
        private sealed class Speaker : IVoice
        {
            public int Say() => Screen.height;
        }
    }
}
