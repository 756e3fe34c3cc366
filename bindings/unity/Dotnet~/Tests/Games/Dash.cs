// A game with a stick, and its view. Parts of it are the code of docs/unity-online.md, word for word.
using System;
using System.Collections.Generic;

namespace Lockstride.Tests
{
    internal sealed class Dash : Game<Toy.Yard>
    {
        internal static readonly Rules<Dash> Rules = new Rules<Dash>("dash", 1, () => new Dash())
            .Register(1, () => new Toy.Yard())
            .Register(2, () => new Pad())
            .Register(3, () => new Enlist())
            .Register(4, () => new Advance())
            .WithNeutral(new Pad());

        internal World World = null!;
        internal Vec2[] Sticks = new Vec2[2], Heroes = new Vec2[2];
        internal readonly Groups[] Groups = { new Groups(), new Groups() };
        internal readonly List<UnitId> Units = new List<UnitId>();
        internal int Ordered;

        public override void Describe(Fields fields)
        {
            fields.Field("world", ref World, Setup.Map);
            fields.Values("sticks", ref Sticks);
            fields.Values("heroes", ref Heroes);
            fields.Field("ordered", ref Ordered);
            for (int seat = 0; seat < Groups.Length; seat++)
            {
                fields.Field(seat == 0 ? "red groups" : "blue groups", ref Groups[seat]);
            }
        }

        public override void Start(Start start) => World = new World(Setup.Map);

        public override void Step(Tick tick)
        {
            for (int seat = 0; seat < Heroes.Length; seat++)
            {
                Heroes[seat] += Sticks[seat] * tick.PerSecond(6);
            }
            World.Step(tick.Span);
        }
    }

    internal sealed class Pad : Command<Dash>
    {
        internal Vec2 Stick;

        public override void Describe(Fields fields) => fields.Field("stick", ref Stick);

        public override void Process(Dash game, int seat, Tick tick) => game.Sticks[seat] = Stick;
    }

    internal sealed class Enlist : Command<Dash>
    {
        internal int Count = 1;

        public override void Describe(Fields fields) => fields.Field("count", ref Count);

        public override void Process(Dash game, int seat, Tick tick)
        {
            for (int index = 0; index < Count; index++)
            {
                UnitId unit = game.World.Spawn(new Vec2(tick.Rng.Range(1, 7), 3 + 8 * seat),
                    new UnitSpec((Fx)0.25, 3).WithTeam(seat).WithLayers(Layers.Ground, Layers.None));
                tick.Emit(new Enlisted { Seat = seat, Unit = unit });
            }
        }
    }

    /// <summary>A plain class, without a hash of its own.</summary>
    internal sealed class Enlisted
    {
        internal int Seat;
        internal UnitId Unit;
    }

    internal sealed class Advance : Command<Dash>
    {
        public Pick Units = new Pick();
        public Vec2 Goal;

        public override void Describe(Fields fields)
        {
            fields.Field(nameof(Units), Units);
            fields.Field(nameof(Goal), ref Goal);
        }

        public override void Process(Dash game, int seat, Tick tick)
        {
            game.Groups[seat].Resolve(game.World, Units, game.Units, (unit, _) => game.World.Team(unit) == seat);
            game.Units.RemoveAll(unit => game.World.Team(unit) != seat);
            game.World.OrderMove(game.Units, Goal);
            game.Ordered = game.Units.Count;
        }
    }

    internal sealed class DashView : IDisposable
    {
        private readonly Smoother smoother = new Smoother(TimeSpan.FromMilliseconds(50), snapDistance: 4);
        private readonly Pad pad = new Pad();

        internal (float X, float Y)[] Heroes { get; } = new (float, float)[2];

        internal List<long> Sounds { get; } = new List<long>();

        public void Show(Session<Dash> session, Vec2 stick)
        {
            if (session.Drawn is not { } drawn || session.Status.IsOver)
            {
                return;
            }
            smoother.BeginFrame(session);
            for (int seat = 0; seat < Heroes.Length; seat++)
            {
                Heroes[seat] = smoother.Place(seat, seat, session.Previous!.Heroes[seat], drawn.Heroes[seat]);
            }
            foreach (Cue cue in session.Cues)
            {
                if (cue.IsNew)
                {
                    Sounds.Add(cue.Id); // Play it.
                }
                else if (cue.Stage == CueStage.Cancelled)
                {
                    Sounds.Remove(cue.Id); // Stop it.
                }
            }
            pad.Stick = stick;
            session.Hold(pad);
        }

        public void Dispose() => smoother.Dispose();
    }
}
