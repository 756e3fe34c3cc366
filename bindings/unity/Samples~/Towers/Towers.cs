// The state and its step. Every peer runs this, and must get the same bits.
#nullable enable
using System.Collections.Generic;
using Lockstride;

namespace TowerDefence
{
    /// <summary>The whole state of a match.</summary>
    public sealed class Towers : Game<Stage>
    {
        public const int TowerCost = 10, Bounty = 2;

        public static readonly Rules<Towers> Rules = new Rules<Towers>("towers", version: 1, () => new Towers())
            .Register(1, () => new Stage())
            .Register(2, () => new Build())
            .Register(3, () => new Sell())
            .Register(4, () => new Creep())
            .Register(5, () => new Tower())
            .Register(6, () => new Outcome());

        public readonly GameObjects<Towers> Creeps = new GameObjects<Towers>();
        public readonly SortedDictionary<int, Tower> Built = new SortedDictionary<int, Tower>(); // By cell.
        public readonly List<int> Gold = new List<int>(); // By seat.
        public int Lives = 5;
        public int Released;

        public override void Describe(Fields fields)
        {
            fields.Field(nameof(Creeps), Creeps);
            fields.Objects(nameof(Built), Built);
            fields.Values(nameof(Gold), Gold);
            fields.Field(nameof(Lives), ref Lives);
            fields.Field(nameof(Released), ref Released);
        }

        public override void Start(Start start)
        {
            foreach (Player player in start.Players)
            {
                Gold.Add(3 * TowerCost);
            }
        }

        public override void Step(Tick tick)
        {
            Release(tick);
            foreach (KeyValuePair<int, Tower> tower in Built)
            {
                tower.Value.Shoot(this, Stage.Centre(tower.Key), tick);
            }
            Creeps.Step(this, tick);
            if (Lives <= 0 || (Released == Setup.Creeps && Creeps.Count == 0))
            {
                tick.Finish(new Outcome { IsWon = Lives > 0 });
            }
        }

        private void Release(Tick tick)
        {
            if (tick.Span.Every(GameTime.FromSeconds(1)) > 0 && Released < Setup.Creeps)
            {
                Released++;
                Creeps.Add(new Creep
                {
                    At = Setup.Road[0],
                    Health = 3 + Released / 2,
                    Speed = tick.Rng.Range((Fx)1.5, (Fx)2.5),
                });
            }
        }
    }

    /// <summary>All players win or lose together.</summary>
    public sealed class Outcome : IState
    {
        public bool IsWon;

        public void Describe(Fields fields) => fields.Field(nameof(IsWon), ref IsWon);
    }

    /// <summary>An event: something to tell one seat's player, or all.</summary>
    public sealed class News
    {
        public int? Seat;
        public string Text = "";
    }
}
