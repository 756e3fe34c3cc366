// Tests of the rules. Each throws if it fails, so any test framework can call it.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lockstride;

namespace TowerDefence
{
    public static class TowersTests
    {
        public static void TheRulesAreDeterministic()
        {
            var test = new SyncTest<Towers>(Towers.Rules, new Stage())
            {
                Ticks = 1000,
                Script = (tick, game) => Bot((int)tick % 2, game),
            };
            test.Run();
        }

        public static void TwoBotsWinOnABadLink()
        {
            using var rig = new Rig<Towers>(Towers.Rules, seed: 1);
            rig.Add("rtt=200,jitter=40,loss=10", new Stage());
            rig.Add("rtt=200,jitter=40,loss=10", new Stage());
            for (int second = 0; second < 120 && !(rig[0].Status.IsOver && rig[1].Status.IsOver); second++)
            {
                Play(rig[0]);
                Play(rig[1]);
                rig.RunFor(TimeSpan.FromSeconds(1));
            }
            if (rig[0].Outcome is not Outcome { IsWon: true } || !rig[0].Status.IsAgreed || rig[0].Hash != rig[1].Hash)
            {
                throw new InvalidOperationException($"the bots have not won together: {rig[0].StatusText}");
            }
        }

        private static void Play(Session<Towers> session)
        {
            if (session is { Current: { } game, Seat: int seat, Outcome: null })
            {
                foreach ((_, Command<Towers> command) in Bot(seat, game))
                {
                    session.Send(command);
                }
            }
        }

        /// <summary>Builds along its own side of the road, whenever it has the gold.</summary>
        private static IEnumerable<(int Seat, Command<Towers> Command)> Bot(int seat, Towers game) =>
            Enumerable.Range((1 + 2 * seat) * Stage.Width + 3, 10)
                .Where(cell => game.Gold[seat] >= Towers.TowerCost && !game.Built.ContainsKey(cell))
                .Take(1)
                .Select(cell => (seat, (Command<Towers>)new Build { Cell = cell }));
    }
}
