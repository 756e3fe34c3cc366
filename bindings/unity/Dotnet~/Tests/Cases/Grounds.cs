// Kinds of ground, movement classes and gates through C#.
using System.Collections.Generic;

namespace Lockstride.Tests
{
    internal static class Grounds
    {
        private const byte Grass = 0, Water = 1;
        private static readonly UnitSpec Walker = new UnitSpec(Fx.Half / 2, 4);

        [Test]
        private static void MapsAndWorldsGiveTheirKindsHeightsAndGates()
        {
            Map map = Shore();
            Assert.Equal((Water, (byte)3), (map.ToKinds()[12], map.ToElevations()[14]));
            using var world = new World(map);
            Assert.Equal((true, false), (world.SetKind(6, 1, 7, 2, 9), world.SetKind(6, 1, 7, 2, 9)));
            world.SetGate(6, 0, 7, 2, 5);
            byte[] kinds = new byte[16];
            world.ReadKinds(kinds);
            Assert.Equal(((byte)9, (byte)9, (byte)3, (int?)5),
                (kinds[14], world.Kind(6, 1), world.Elevation(6, 1), world.Gate(6, 1)));
            world.SetGate(6, 0, 7, 2, null);
            Assert.Equal(null, world.Gate(6, 1));

            Map lettered = Map.ParseKinds("type octile\nheight 1\nwidth 3\nmap\n.wT\n", ".W");
            Assert.Equal(((byte)'W', (byte)1, (byte)0),
                (lettered.ToKinds()[1], lettered.ToCells()[1], lettered.ToCells()[2]));
        }

        [Test]
        private static void AClassAndATeamDecideWhereAUnitGets()
        {
            using var world = new World(Shore());
            int foot = world.AddClass(MoveClass.Anywhere.Forbidding(Water));
            int wader = world.AddClass(MoveClass.Nowhere.WithSpeed(Grass, 1).WithSpeed(Water, Fx.Half).WithMaxSlope(2));
            (Vec2 west, Vec2 east) = (new Vec2(1 + Fx.Half, Fx.Half), new Vec2(5 + Fx.Half, Fx.Half));
            Assert.Equal((false, true, false), (world.CanReach(Walker.WithClass(foot), west, east),
                world.CanReach(Walker.WithClass(wader), west, east),
                world.CanReach(Walker.WithClass(wader), west, new Vec2(7, 1))));
            var points = new List<Vec2>();
            Assert.That(world.FindQuickestPath(Walker.WithClass(wader), west, east, points, out Fx cost), "it wades");
            Assert.Equal((2, (Fx)5), (points.Count, cost));

            UnitId unit = world.Spawn(west, Walker.WithClass(foot));
            Assert.Equal(foot, world.Class(unit));
            world.SetClass(unit, wader);
            Assert.Equal(wader, world.Class(unit));
            world.SetGate(2, 0, 3, 2, 1);
            Assert.Equal((false, true),
                (world.CanReach(Walker, west, east), world.CanReach(Walker.WithTeam(1), west, east)));

            Assert.Throws<LockstrideException>("class 3", () => world.SetClass(unit, 3));
            Assert.Throws<LockstrideException>("1/128", () => world.AddClass(MoveClass.Anywhere.WithSpeed(Grass, 2)));
        }

        private static Map Shore() => Map.FromCells(8, 2, (x, y) => true, (x, y) => x == 4 ? Water : Grass,
            (x, y) => (byte)(x >= 6 ? 3 : 0));
    }
}
