// A small game whose state has every kind of field. The golden replay is of it, so its results never change.
using System;
using System.Collections.Generic;

namespace Lockstride.Tests
{
    internal enum Mood : byte { Calm, Cross }

    internal sealed class Toy : Game<Toy.Yard>
    {
        internal const long RefusedTotal = 1L << 40;

        internal static readonly Rules<Toy> Rules = NewRules(1);

        internal World World = null!;
        internal long Total;
        internal int Bonus;
        internal Mood Mood;
        internal readonly List<string> Log = new List<string>();
        internal readonly GameObjects<Toy> Objects = new GameObjects<Toy>();
        internal readonly List<Paint> Paints = new List<Paint>();
        internal int[] Scores = Array.Empty<int>();
        private readonly List<Mood> moods = new List<Mood>();
        private readonly List<UnitId> units = new List<UnitId>();
        private readonly Rng rng = new Rng(3);
        private Visibility sight = null!;
        private Paint? favourite;
        private Scalars scalars;
        private byte[] block = { 200, 1 };

        /// <summary>A test's mischief, which is called with "start", "describe" or "step".</summary>
        [AllowHazard(SyncHazard.MutableStatic, "tests plant their faults through it")]
        internal static Action<string, Toy>? Hook { get; set; }

        /// <summary>Version 2 adds the bonus.</summary>
        internal static Rules<Toy> NewRules(int version) => new Rules<Toy>("toy", version, () => new Toy())
            .Register(1, () => new Yard())
            .Register(2, () => new Paint())
            .Register(3, () => new Add())
            .Register(4, () => new End())
            .Register(300, () => new Fuse());

        public override void Describe(Fields fields)
        {
            fields.Field("world", ref World, Setup.Map);
            Hook?.Invoke("describe", this);
            fields.Field("sight", ref sight);
            fields.Field("total", ref Total);
            fields.Require(Total != RefusedTotal, "the total is absurd");
            fields.Enum("mood", ref Mood);
            fields.Values("log", Log);
            fields.Field("objects", Objects);
            fields.Values("scores", ref Scores);
            fields.Values("moods", moods);
            fields.Values("units", units);
            fields.Objects("paints", Paints);
            fields.Field("rng", rng);
            fields.Object("favourite", ref favourite);
            fields.Field("scalars", ref scalars);
            fields.Field("block", ref block);
            if (fields.Version >= 2)
            {
                fields.Field("bonus", ref Bonus);
            }
        }

        public override void Start(Start start)
        {
            World = new World(Setup.Map);
            (sight, Scores) = (new Visibility(World, 0), new int[start.Players.Count]);
            Hook?.Invoke("start", this);
            foreach (Player player in start.Players)
            {
                Log.Add(player.Name);
                Paints.Add(player.Settings as Paint ?? new Paint());
                units.Add(
                    World.Spawn(new Vec2(start.Rng.Range(1, 6), 3), new UnitSpec(Fx.Half, 3).WithTeam(player.Seat)));
            }
        }

        public override void Step(Tick tick)
        {
            foreach (Player player in tick.SeatChanges)
            {
                Log.Add($"{player.Seat} is {tick.SeatStatus(player.Seat)}");
            }
            Objects.Step(this, tick);
            tick.EndPhase("objects");
            Hook?.Invoke("step", this);
            tick.EndPhase("mischief");
            World.Step(tick.Span);
            sight.Update(World);
            scalars.Stir(rng, tick);
            Bonus += Version >= 2 ? 1 : 0;
        }

        internal sealed class Yard : IState
        {
            internal Map Map = Map.FromCells(16, 16, (x, y) => x != 8 || y > 10);

            public void Describe(Fields fields) => fields.Field("map", ref Map);
        }

        /// <summary>A seat's settings, and the outcome.</summary>
        internal sealed class Paint : IState
        {
            internal uint Colour;

            public void Describe(Fields fields) => fields.Field("colour", ref Colour);
        }

        internal sealed class Add : Command<Toy>
        {
            internal int Amount;

            public override void Describe(Fields fields)
            {
                fields.Field("amount", ref Amount);
                fields.Require(Amount <= 1000, "the amount is too large");
            }

            public override void Process(Toy game, int seat, Tick tick)
            {
                (game.Total, game.Mood, game.favourite) = (game.Total + Amount, (Mood)(Amount & 1), game.Paints[seat]);
                game.Scores[seat] += Amount;
                game.moods.Add(game.Mood);
                game.scalars.LastFuse =
                    game.Objects.Add(new Fuse { Timer = Timer.Once(tick.Now, GameTime.FromMillis(120)) });
                game.World.OrderMove(game.units, new Vec2(tick.Rng.Range(0, 16), 4));
            }
        }

        internal sealed class End : Command<Toy>
        {
            public override void Describe(Fields fields) { }

            public override void Process(Toy game, int seat, Tick tick) => tick.Finish(game.Paints[seat]);
        }

        internal sealed class Fuse : GameObject<Toy>
        {
            internal Timer Timer;

            public override void Describe(Fields fields) => fields.Field("timer", ref Timer);

            public override void Step(Toy game, Tick tick)
            {
                if (Timer.Poll(tick.Span) > 0)
                {
                    tick.Emit("bang " + Id);
                    Finish();
                }
            }
        }

        private struct Scalars : IState
        {
            internal ObjectId LastFuse;
            private bool flag;
            private byte u8;
            private ushort u16;
            private uint u32;
            private ulong u64;
            private short i16;
            private Fx fx;
            private Vec2 point;
            private Angle angle;
            private GameTime time;

            public void Describe(Fields fields)
            {
                fields.Field("lastFuse", ref LastFuse);
                fields.Field("flag", ref flag);
                fields.Field("u8", ref u8);
                fields.Field("u16", ref u16);
                fields.Field("u32", ref u32);
                fields.Field("u64", ref u64);
                fields.Field("i16", ref i16);
                fields.Field("fx", ref fx);
                fields.Field("point", ref point);
                fields.Field("angle", ref angle);
                fields.Field("time", ref time);
            }

            internal void Stir(Rng rng, Tick tick)
            {
                u64 ^= rng.NextUInt64();
                (flag, u8, u16, u32, i16) =
                    (!flag, (byte)(u8 + u64), (ushort)(u16 + u64), (uint)(u32 + u64), (short)(i16 + (long)u64));
                (fx, angle, time) = (fx - tick.PerSecond(7), angle + tick.Rng.Angle(), time + tick.Now);
                point += Vec2.FromAngle(angle);
            }
        }
    }
}
