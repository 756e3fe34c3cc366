// The sample's rules. They use nothing of Unity's, so they run in a test or on a server too.
#nullable enable
using System.Collections.Generic;

namespace Lockstride.Samples
{
    /// <summary>A field with a wall down its middle, on which players steer a hero, and create and order units.</summary>
    public sealed class Skirmish : Game<Field>
    {
        public const int MostUnits = 500;

        public static readonly Rules<Skirmish> Rules = new Rules<Skirmish>("skirmish", 2, () => new Skirmish())
            .Register(1, () => new Field())
            .Register(2, () => new CreateUnit())
            .Register(3, () => new MoveUnits())
            .Register(4, () => new Training())
            .Register(5, () => new Steer())
            .WithNeutral(new Steer());

        public static readonly Fx HeroSpeed = 8;

        public World World = null!;
        public readonly List<UnitId> Heroes = new List<UnitId>();
        public readonly GameObjects<Skirmish> Objects = new GameObjects<Skirmish>();

        public override void Describe(Fields fields)
        {
            fields.Field("world", ref World, Setup.Map);
            fields.Values("heroes", Heroes);
            fields.Field("objects", Objects);
        }

        public override void Start(Start start)
        {
            World = new World(Setup.Map);
            foreach (Player player in start.Players)
            {
                var at = new Vec2(player.Seat % 2 == 0 ? 16 : Field.Size - 16, Field.Size / 2);
                Heroes.Add(World.Spawn(at, new UnitSpec(radius: (Fx)0.9, HeroSpeed).WithTeam(player.Seat)));
            }
        }

        public override void Step(Tick tick)
        {
            Objects.Step(this, tick);
            World.Step(tick.Span);
        }
    }

    /// <summary>The setup: what is fixed for a match.</summary>
    public sealed class Field : IState
    {
        public const int Size = 48;

        public Map Map = Map.FromCells(Size, Size, (x, y) => x != Size / 2 || y < 12 || y >= Size - 12);

        public void Describe(Fields fields) => fields.Field("map", ref Map);
    }
}
