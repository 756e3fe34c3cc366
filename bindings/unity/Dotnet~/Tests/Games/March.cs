// A game with a crowd of 10,000, for the match between runtimes and for the benchmark.
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal sealed class March : Game<March.Plain>
    {
        internal const int Units = 10_000;

        internal static readonly Rules<March> Rules = new Rules<March>("march", 1, () => new March())
            .Register(1, () => new Plain())
            .Register(2, () => new Move())
            .Register(3, () => new Halt())
            .Register(4, () => new Banner());

        internal World World = null!;
        internal readonly List<Army> Armies = new List<Army>();
        private readonly GameObjects<March> objects = new GameObjects<March>();
        private readonly List<UnitId> found = new List<UnitId>();

        /// <summary>Two armies that march at each other, as in the benchmark's Rust half.</summary>
        internal static World Deploy(Map map)
        {
            var world = new World(map);
            foreach (int side in new[] { 0, 1 })
            {
                UnitSpec spec = new UnitSpec((Fx)0.4, 3).WithTeam(side);
                UnitId[] army = Enumerable.Range(0, Units / 2)
                    .Select(i => world.Spawn(new Vec2(10 + side * 186 + i / 100, 14 + i % 100), spec)).ToArray();
                world.OrderMove(army, new Vec2(220 - side * 184, 64));
            }
            return world;
        }

        public override void Describe(Fields fields)
        {
            fields.Field("world", ref World, Setup.Map);
            fields.Structs(nameof(Armies), Armies);
            fields.Field("objects", objects);
        }

        public override void Start(Start start)
        {
            World = Deploy(Setup.Map);
            Armies.AddRange(new Army[2]);
            objects.Add(new Banner());
        }

        public override void Step(Tick tick)
        {
            objects.Step(this, tick);
            World.Step(tick.Span);
        }

        internal struct Army : IState
        {
            internal Fx Morale;
            internal int Orders;

            public void Describe(Fields fields)
            {
                fields.Field(nameof(Morale), ref Morale);
                fields.Field(nameof(Orders), ref Orders);
            }
        }

        internal sealed class Plain : IState
        {
            internal Map Map = Map.FromCells(256, 128, (x, y) => true);

            public void Describe(Fields fields) => fields.Field("map", ref Map);
        }

        internal sealed class Move : Command<March>
        {
            internal UnitSet Units = new UnitSet();
            internal Vec2 Goal;

            public override void Describe(Fields fields)
            {
                fields.Field("units", Units);
                fields.Field("goal", ref Goal);
            }

            public override void Process(March game, int seat, Tick tick)
            {
                game.World.Unpack(Units, game.found);
                game.World.OrderMove(game.found, Goal);
                Army army = game.Armies[seat];
                army.Orders++;
                game.Armies[seat] = army;
            }
        }

        internal sealed class Halt : Command<March>
        {
            public override void Describe(Fields fields) { }

            public override void Process(March game, int seat, Tick tick) => tick.Finish();
        }

        /// <summary>Wanders and heartens whoever is near, so that the managed maths decides the hash too.</summary>
        private sealed class Banner : GameObject<March>
        {
            private Vec2 at = new Vec2(40, 64);
            private Angle heading;

            public override void Describe(Fields fields)
            {
                fields.Field("at", ref at);
                fields.Field("heading", ref heading);
            }

            public override void Step(March game, Tick tick)
            {
                heading = heading.TurnTowards(tick.Rng.Angle(), Angle.FromDegrees(10));
                at += new Vec2(tick.PerSecond(2), 0).Rotate(heading);
                game.World.UnitsInCircle(at, 5, Filter.Any, game.found);
                Army army = game.Armies[0];
                army.Morale += ((Fx)game.found.Count).Sqrt();
                game.Armies[0] = army;
            }
        }
    }
}
