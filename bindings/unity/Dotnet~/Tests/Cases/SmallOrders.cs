// Picks, and groups as a part of the state.
using System.Collections.Generic;

namespace Lockstride.Tests
{
    internal static class SmallOrders
    {
        [Test]
        private static void GroupsAreStateAndMakeOrdersSmall()
        {
            var selected = new List<UnitId>();
            (Vec2 corner, Vec2 opposite) = (default, new Vec2(3, 16));
            IEnumerable<(int, Command<Dash>)> Script(long tick, Dash game)
            {
                Assert.Equal(tick is 2 or 4 ? selected.Count : 0, game.Ordered, "the number that was ordered");
                switch (tick)
                {
                    case 0:
                        yield return (0, new Enlist { Count = 600 });
                        yield return (1, new Enlist { Count = 9 });
                        break;
                    case 1:
                        game.World.UnitsInBox(corner, opposite, Filter.OfTeam(0), selected);
                        yield return (0, new Advance { Units = game.Groups[0].Gather(Region.Box(corner, opposite)) });
                        break;
                    case 2:
                        yield return (0, new Advance()); // Its pick has no bytes.
                        break;
                    case 3:
                        Pick pick = game.Groups[0].Pick(game.World, selected);
                        Assert.That(Size(pick) < 20 && Size(game.World.Pick(selected)) > 60, "the pick is small");
                        yield return (0, new Advance { Units = pick });
                        break;
                }
            }
            new SyncTest<Dash>(Dash.Rules, new Toy.Yard()) { Ticks = 5, Script = Script }.Run();
            Assert.That(selected.Count > 100, "many were selected");
            using var groups = new Groups();
            Assert.Throws<LockstrideException>("limit is 4", () => groups.Gather(new Region[Pick.MaxRegions + 1]));
        }

        [Test]
        private static void GroupsThatDifferAreNamed()
        {
            IEnumerable<(int, Command<Dash>)> Meddle(long tick, Dash game)
            {
                game.Groups[1].Resolve(game.World, game.Groups[1].Gather(Region.Circle(default, 1)), game.Units);
                yield break;
            }
            Assert.Throws<LockstrideException>("blue groups.",
                () => new SyncTest<Dash>(Dash.Rules, new Toy.Yard()) { Script = Meddle }.Run());
        }

        /// <summary>How many bytes it has.</summary>
        private static int Size(Pick pick) => ((byte[])typeof(Pick)
            .GetField("packed", System.Reflection.BindingFlags.Instance | System.Reflection.BindingFlags.NonPublic)!
            .GetValue(pick)!).Length;
    }
}
