// A game object: it acts on every tick until it is finished.
#nullable enable

namespace Lockstride.Samples
{
    /// <summary>A unit that has been ordered, and appears when its time is up.</summary>
    public sealed class Training : GameObject<Skirmish>
    {
        public int Seat;
        public Vec2 At;
        public Timer Done;

        public override void Describe(Fields fields)
        {
            fields.Field("seat", ref Seat);
            fields.Field("at", ref At);
            fields.Field("done", ref Done);
        }

        public override void Step(Skirmish game, Tick tick)
        {
            if (Done.Poll(tick.Span) > 0)
            {
                Vec2 scatter = Vec2.FromAngle(tick.Rng.Angle()) / 4;
                game.World.Spawn(At + scatter, new UnitSpec(radius: Fx.Half, speed: 4).WithTeam(Seat));
                Finish();
            }
        }
    }
}
