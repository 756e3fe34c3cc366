// The sample's rules. They use nothing of Unity's, so they run in a test or on a server too.
#nullable enable

namespace Lockstride.Samples
{
    /// <summary>A field with a wall down its middle, on which players create units and order them about.</summary>
    public sealed class Skirmish : Game<Field>
    {
        public const int MostUnits = 500;

        public static readonly Rules<Skirmish> Rules = new Rules<Skirmish>("skirmish", 1, () => new Skirmish())
            .Register(1, () => new Field())
            .Register(2, () => new CreateUnit())
            .Register(3, () => new MoveUnits())
            .Register(4, () => new Training());

        public World World = null!;
        public readonly GameObjects<Skirmish> Objects = new GameObjects<Skirmish>();

        public override void Describe(Fields fields)
        {
            fields.Field("world", ref World, Setup.Map);
            fields.Field("objects", Objects);
        }

        public override void Start(Start start) => World = new World(Setup.Map);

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
