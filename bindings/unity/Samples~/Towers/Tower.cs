// A defender.
#nullable enable
using Lockstride;

namespace TowerDefence
{
    public sealed class Tower : IState
    {
        /// <summary>The seat that built it, and gets its bounties.</summary>
        public int Owner;
        private GameTime readyAt;

        public void Describe(Fields fields)
        {
            fields.Field(nameof(Owner), ref Owner);
            fields.Field(nameof(readyAt), ref readyAt);
        }

        /// <summary>Hits the oldest creep in range, if it has reloaded.</summary>
        public void Shoot(Towers game, Vec2 from, Tick tick)
        {
            foreach (Creep creep in game.Creeps)
            {
                if (tick.Now >= readyAt && !creep.IsFinished && creep.At.IsWithin(from, game.Setup.TowerRange))
                {
                    readyAt = tick.Now + GameTime.FromMillis(500);
                    if (--creep.Health == 0)
                    {
                        creep.Finish();
                        game.Gold[Owner] += Towers.Bounty;
                    }
                }
            }
        }
    }
}
