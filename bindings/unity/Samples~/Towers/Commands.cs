// What players order. Any peer may send any values, so each command checks its own.
#nullable enable
using Lockstride;

namespace TowerDefence
{
    public sealed class Build : Command<Towers>
    {
        public int Cell;

        public override void Describe(Fields fields) => fields.Field(nameof(Cell), ref Cell);

        public override void Process(Towers game, int seat, Tick tick)
        {
            if (!game.Setup.IsGrass(Cell) || game.Built.ContainsKey(Cell))
            {
                tick.Emit(new News { Seat = seat, Text = "That is no free grass." });
            }
            else if (game.Gold[seat] < Towers.TowerCost)
            {
                tick.Emit(new News { Seat = seat, Text = "You lack the gold." });
            }
            else
            {
                game.Gold[seat] -= Towers.TowerCost;
                game.Built.Add(Cell, new Tower { Owner = seat });
            }
        }
    }

    public sealed class Sell : Command<Towers>
    {
        public int Cell;

        public override void Describe(Fields fields) => fields.Field(nameof(Cell), ref Cell);

        public override void Process(Towers game, int seat, Tick tick)
        {
            if (game.Built.TryGetValue(Cell, out Tower? tower) && tower.Owner == seat)
            {
                game.Gold[seat] += Towers.TowerCost / 2;
                game.Built.Remove(Cell);
            }
            else
            {
                tick.Emit(new News { Seat = seat, Text = "You have no tower there." });
            }
        }
    }
}
