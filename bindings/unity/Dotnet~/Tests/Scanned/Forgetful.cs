// A game whose descriptions leave out each kind of field. Each that the scan must name says so.
using System.Collections.Generic;

namespace Lockstride.Tests.Scanned
{
    internal sealed class Forgetful : Game<Forgetful.Level>
    {
        internal static readonly Rules<Forgetful> Rules = new Rules<Forgetful>("forgetful", 1, () => new Forgetful())
            .Register(1, () => new Level())
            .Register(2, () => new Shoot())
            .Register(3, () => new Arrow(0));

        private const SyncHazard Lost = SyncHazard.UndescribedField;

        private readonly GameObjects<Forgetful> arrows = new GameObjects<Forgetful>();
        private readonly List<Soldier> soldiers = new List<Soldier>();
        private readonly Combat combat = new Combat();
        private readonly Price[] prices = { new Price() };
        private int total;

        [Has(Lost)] private readonly List<int> pending = new List<int>(), batch = new List<int>(), dealt = new List<int>();
        [Has(Lost)] private readonly int[] scores = new int[2];
        [Has(Lost)] private readonly Rng rng = new Rng(1);
        [Has(Lost)] private readonly Purse purse = new Purse();
        [Has(Lost)] private readonly Purse[] banks = { new Purse(), new Purse() };
        [Has(Lost)] private readonly List<Flag> flags = new List<Flag> { new Flag() };
        [Has(Lost)] private int kills, seats, cooldown, onlyChecked;
        [Has(Lost)] private Timer wave;
        [Has(Lost)] private Purse? winner;

        [Has(Lost)] private int Combo { get; set; }

        public override void Describe(Fields fields)
        {
            fields.Field("total", ref total);
            fields.Field("arrows", arrows);
            fields.Structs("soldiers", soldiers);
            fields.Require(onlyChecked >= 0, "it is negative");
        }

        public override void Start(Start start)
        {
            (seats, total) = (start.Players.Count, Setup.Gold);
            dealt.Add(seats);
        }

        public override void Step(Tick tick)
        {
            batch.Add(dealt.Count);
            dealt.Clear();
            if (tick.Number % 100 == 0)
            {
                total += batch.Count;
                batch.Clear();
                (cooldown, winner) = (5, new Purse());
                soldiers.Add(new Soldier { Morale = 3 });
            }
            total += kills++ + seats + cooldown + onlyChecked++ + Combo++ + wave.Poll(tick.Span) + rng.Range(0, 2);
            total += purse.Gold + (winner == null ? 0 : 1) + soldiers[0].Morale + combat.Step() + scores[0];
            total += banks[1].Gold++ + flags[0].Raised++ + prices[0].Amount;
            foreach (int amount in pending)
            {
                total += amount;
            }
            pending.Clear();
            arrows.Step(this, tick);
        }

        internal sealed class Level : IState
        {
            [Has(Lost)] internal int Gold = 100;

            public void Describe(Fields fields) { }
        }

        private sealed class Shoot : Command<Forgetful>
        {
            [Has(Lost)] internal int Power { get; set; }

            public override void Describe(Fields fields) { }

            public override void Process(Forgetful game, int seat, Tick tick)
            {
                game.scores[seat] += Power;
                game.arrows.Add(new Arrow(seat));
            }
        }

        private sealed class Arrow : GameObject<Forgetful>
        {
            [Has(Lost)] private readonly int damage;

            internal Arrow(int damage) => this.damage = damage;

            public override void Describe(Fields fields) { }

            public override void Step(Forgetful game, Tick tick) => game.pending.Add(damage);
        }

        private struct Soldier : IState
        {
            internal int Health;
            [Has(Lost)] internal int Morale;

            public void Describe(Fields fields) => fields.Field("health", ref Health);
        }

        private sealed class Purse : IState
        {
            internal int Gold;

            public void Describe(Fields fields) => fields.Field("gold", ref Gold);
        }

        private sealed class Flag
        {
            internal int Raised;
        }

        private sealed class Price
        {
            internal readonly int Amount = 3;
        }

        private sealed class Combat
        {
            [Has(Lost)] private int round;

            internal int Step() => round++;
        }
    }
}
