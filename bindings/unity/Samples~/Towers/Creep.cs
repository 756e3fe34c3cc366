// An attacker.
#nullable enable
using Lockstride;

namespace TowerDefence
{
    public sealed class Creep : GameObject<Towers>
    {
        public Vec2 At;
        public Fx Speed;
        public int Health;
        public int NextCorner;

        public override void Describe(Fields fields)
        {
            fields.Field(nameof(At), ref At);
            fields.Field(nameof(Speed), ref Speed);
            fields.Field(nameof(Health), ref Health);
            fields.Field(nameof(NextCorner), ref NextCorner);
        }

        public override void Step(Towers game, Tick tick)
        {
            Vec2 goal = game.Setup.Road[NextCorner];
            At = At.MoveTowards(goal, tick.PerSecond(Speed));
            if (At == goal && ++NextCorner == game.Setup.Road.Count)
            {
                game.Lives--;
                tick.Emit(new News { Text = "A creep is through the gate." });
                Finish();
            }
        }
    }
}
