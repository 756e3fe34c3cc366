// What players order. Any peer may send any values, so each command checks its own.
#nullable enable
using System.Collections.Generic;

namespace Lockstride.Samples
{
    public sealed class CreateUnit : Command<Skirmish>
    {
        public Vec2 At;

        public override void Describe(Fields fields) => fields.Field("at", ref At);

        public override void Process(Skirmish game, int seat, Tick tick)
        {
            if (game.World.Count + game.Objects.Count < Skirmish.MostUnits)
            {
                game.Objects.Add(
                    new Training { Seat = seat, At = At, Done = Timer.Once(tick.Now, GameTime.FromMillis(500)) });
            }
        }
    }

    public sealed class MoveUnits : Command<Skirmish>
    {
        public UnitSet Units = new UnitSet();
        public Vec2 Goal;

        public override void Describe(Fields fields)
        {
            fields.Field("units", Units);
            fields.Field("goal", ref Goal);
        }

        public override void Process(Skirmish game, int seat, Tick tick)
        {
            var units = new List<UnitId>();
            game.World.Unpack(Units, units);
            units.RemoveAll(unit => game.World.Team(unit) != seat);
            game.World.OrderMove(units, Goal);
        }
    }

    /// <summary>What a player holds: the hero keeps going that way until the next.</summary>
    public sealed class Steer : Command<Skirmish>
    {
        public Vec2 Stick;

        public override void Describe(Fields fields) => fields.Field("stick", ref Stick);

        public override void Process(Skirmish game, int seat, Tick tick) =>
            game.World.Drive(game.Heroes[seat], Stick.ToAngle(), Stick.ClampLength(1).Length() * Skirmish.HeroSpeed);
    }
}
