// The world through C#: that each call reaches the right place with the right arguments.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Worlds
    {
        private static readonly UnitSpec Footman = new UnitSpec(Fx.Half, 4);

        [Test]
        private static void UnitsHaveTheirPropertiesUntilTheyAreRemoved()
        {
            using World world = Yard();
            UnitId gone =
                world.Spawn(new Vec2(1, 1), Footman), hawk = world.Spawn(new Vec2(3, 2), Footman.Flying().WithTeam(99));
            Assert.Equal((new Vec2(3, 2), Vec2.Zero, Fx.Half, 4, 63, Layers.Air), (world.Position(hawk),
                world.Velocity(hawk), world.Radius(hawk), world.Speed(hawk), world.Team(hawk), world.Layers(hawk)));
            world.SetSpeed(hawk, 30);
            world.SetTeam(hawk, 2);
            world.SetLayers(hawk, Layers.Ground | Layers.Air, Layers.None);
            world.Remove(gone);
            Assert.Equal((30, 2, Layers.Ground | Layers.Air),
                (world.Speed(hawk), world.Team(hawk), world.Layers(hawk)));
            Assert.Equal((false, null, null, Activity.None, 1, 2), (world.Contains(gone), world.Position(gone),
                world.Team(gone), world.Activity(gone), world.Count, world.SlotCount));

            (UnitId[] slots, Vec2[] positions) = (new UnitId[2], new Vec2[2]);
            world.ReadUnits(slots);
            world.ReadPositions(positions);
            Assert.Items(slots.Zip(positions, (unit, at) => (unit, at)), (default, Vec2.Zero), (hawk, new Vec2(3, 2)));
            Assert.Throws<LockstrideException>("", () => world.ReadPositions(new Vec2[1]));
        }

        [Test]
        private static void OrdersAreCarriedOutRoundWalls()
        {
            using World world = Yard();
            world.SetThreads(2);
            UnitId leader = world.Spawn(new Vec2(2, 2), Footman), other = world.Spawn(new Vec2(2, 5), Footman);
            (UnitId[] leaders, UnitId[] others, List<Vec2> goals) =
                (new[] { leader }, new[] { other }, new List<Vec2>());
            world.OrderMove(leaders, new Vec2(14, 2));
            world.QueueMove(leaders, new Vec2(14, 6));
            world.Goals(leader, goals);
            Assert.Items(goals, new Vec2(14, 2), new Vec2(14, 6));
            var seen = new List<Activity>();
            Action[] orders =
            {
                () => world.OrderHold(others), () => world.OrderStop(others), () => world.OrderFollow(others, leader),
                () => world.Pause(other), () =>
                    world.Chase(other, leader), () => world.Resume(other), () => world.Teleport(other, new Vec2(3, 3)),
            };
            foreach (Action order in orders)
            {
                order();
                seen.Add(world.Activity(other));
            }
            Assert.Items(seen, Activity.Holding, Activity.Idle, Activity.Following, Activity.Paused, Activity.Chasing,
                Activity.Following, Activity.Idle);
            world.Teleport(other, new Vec2(2, 14));
            world.Impulse(other, new Vec2(5, 0));
            Enumerable.Range(0, 240).ToList().ForEach(tick => world.Step(new TickSpan(tick, 20)));
            Assert.That(world.IsResting(leader) && world.Position(leader)!.Value.IsWithin(new Vec2(14, 6), Fx.Half)
                && world.Position(other)!.Value.X > 2, "they have moved");
        }

        [Test]
        private static void ARadiusOrSpeedOutOfRangeThrowsWithTheRange()
        {
            using World world = Yard();
            UnitId unit = world.Spawn(new Vec2(1, 1), Footman);
            Assert.Throws<LockstrideException>("0.125 to 4", () => world.Spawn(Vec2.Zero, new UnitSpec(5, 1)));
            Assert.Throws<LockstrideException>("0 to 30", () => world.Spawn(Vec2.Zero, new UnitSpec(1, -1)));
            LockstrideException error = Assert.Throws<LockstrideException>("0 to 30", () => world.SetSpeed(unit, 31));
            Assert.Equal((ErrorKind.Invalid, 1, 4), (error.Kind, world.Count, world.Speed(unit)));
        }

        [Test]
        private static void UnitsApproachAUnitAndAnAreaAndAreReported()
        {
            using World world = Yard();
            UnitId hunter = world.Spawn(new Vec2(2, 2), Footman), worker = world.Spawn(new Vec2(1, 14), Footman);
            UnitId prey = world.Spawn(new Vec2(14, 2), Footman.WithTeam(1));
            world.Approach(new[] { hunter }, prey, 2);
            world.Approach(new[] { worker }, 6, 13, 7, 16, 1);
            Assert.Items(Reports(world, 200), (worker, UnitReportKind.Arrived), (hunter, UnitReportKind.Arrived));
            (Vec2 at, Fx x) = (world.Position(hunter)!.Value, world.Position(worker)!.Value.X);
            Assert.That(at.IsWithin(new Vec2(14, 2), (Fx)3.01) && !at.IsWithin(new Vec2(14, 2), (Fx)2.5)
                && x > (Fx)4.49 && x < 5, "they have stopped at their ranges");
        }

        [Test]
        private static void AWaypointAndAShutWayAreReported()
        {
            using World world = Yard();
            UnitId[] units = { world.Spawn(new Vec2(2, 2), Footman) };
            world.OrderMove(units, new Vec2(4, 13));
            world.QueueMove(units, new Vec2(14, 13));
            world.Block(8, 11, 9, 16);
            Assert.Items(Reports(world, 300),
                (units[0], UnitReportKind.PassedWaypoint), (units[0], UnitReportKind.Blocked));
            Assert.That(world.IsBlocked(units[0]), "it is blocked");
            world.Open(8, 11, 9, 16);
            Assert.Items(Reports(world, 150), (units[0], UnitReportKind.Arrived));
            Assert.That(!world.IsBlocked(units[0]), "it is blocked no longer");
        }

        [Test]
        private static void HundredsOfReportsAreReadWithNoGarbage()
        {
            using World world = Yard();
            (UnitId[] all, List<UnitReport> reports) = (new UnitId[200], new List<UnitReport>());
            world.Spawn(new Vec2[all.Length], Footman.WithLayers(Layers.None, Layers.None), all);
            long before = 0;
            for (int tick = 0; tick < 5; tick++)
            {
                before = tick == 2 ? GC.GetAllocatedBytesForCurrentThread() : before;
                world.Approach(all, 0, 0, 1, 1, 3);
                world.Step(new TickSpan(tick, 20));
                world.Reports(reports);
                _ = world.IsBlocked(all[0]);
            }
            Assert.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before, "the garbage");
            Assert.Items(reports.Select(report => report.Unit), all);
        }

        [Test]
        private static void QueriesFindWhatTheirFiltersPass()
        {
            using World world = Yard();
            UnitId scout = world.Spawn(new Vec2(2, 2), Footman.WithSight(3)), near =
                world.Spawn(new Vec2(4, 2), Footman.WithTeam(1));
            UnitId far = world.Spawn(new Vec2(12, 2), Footman.WithTeam(2).WithLayers(Layers.Air, Layers.None));
            var found = new List<UnitId>();
            world.UnitsInCircle(new Vec2(2, 2), (Fx)1.75, Filter.Any.Touching().Except(scout), found);
            Assert.Items(found, near);
            world.SetAllied(0, 1, true);
            world.UnitsInBox(new Vec2(16, 16), Vec2.Zero, Filter.AlliesOf(0), found);
            Assert.Items(found, scout, near);
            Assert.Equal((true, far, null), (world.AreAllied(1, 0), world.Nearest(Vec2.Zero, 20, Filter.EnemiesOf(0)),
                world.Nearest(Vec2.Zero, 20, Filter.OfTeam(2).InLayers(Layers.Ground))));
            var enemies = new UnitId[3];
            world.NearestEnemies(enemies, 20, ranges: new Fx[] { 5 });
            Assert.Items(enemies, default, far, near);

            Hit wall = world.Ray(new Vec2(6, 2), new Vec2(14, 2))!.Value;
            Assert.Equal((true, new Vec2(8, 2), (Fx)0.25), (wall.Unit.IsNone, wall.Point, wall.Fraction));
            Assert.Equal((far, true, false), (world.Ray(new Vec2(6, 2), new Vec2(14, 2), overWalls: true)?.Unit,
                world.LineOfSight(scout, near, Filter.None), world.LineOfSight(scout, far, Filter.None)));

            using var sight = new Visibility(world, 0, square: 2);
            world.SetSight(near, 0);
            sight.Update(world);
            world.Teleport(scout, new Vec2(2, 14));
            sight.Update(world);
            byte[] texels = new byte[sight.Columns * sight.Rows];
            sight.ReadTexels(texels);
            Assert.Equal((false, true, 64, 128, 255, 0), (sight.IsVisible(new Vec2(2, 2)),
                sight.IsExplored(new Vec2(2, 2)), texels.Length, texels[9], texels[57], texels[7]));
        }

        [Test]
        private static void WallsChangeTheWays()
        {
            using World world = Yard();
            (Vec2 from, Vec2 to, List<Vec2> path) = (new Vec2(2, 2), new Vec2(14, 2), new List<Vec2>());
            Assert.Equal((false, true, true), (world.CanWalk(from, to, Fx.Half), world.AreConnected(from, to, Fx.Half),
                world.FindPath(from, to, Fx.Half, path)));
            Assert.That(path.Count > 2 && path[0] == from && path[path.Count - 1] == to, "the path goes round");
            Assert.Equal((true, true, false),
                (world.Block(8, 11, 9, 16), world.IsWall(8, 15), world.FindPath(from, to, Fx.Half, path)));
            Assert.Equal((true, true), (world.Open(8, 0, 9, 16), world.CanWalk(from, to, Fx.Half)));
            byte[] cells = new byte[256];
            world.ReadCells(cells);
            Assert.Equal(256, cells.Count(cell => cell == 1));
            Assert.Items(Map.Parse("type octile\r\nheight 1\r\nwidth 2\r\nmap\r\n.@\r\n").ToCells(), (byte)1, (byte)0);
            Assert.Throws<LockstrideException>("line 2", () => Map.Parse("type octile\nheight x\n"));
            Assert.Throws<LockstrideException>("4096", () => Map.FromCells(1 << 20, 1 << 20, (x, y) => true));
        }

        [Test]
        private static void ThousandsOfUnitsArePackedAndUnpacked()
        {
            using World world = Yard();
            (UnitId[] all, List<UnitId> found) = (new UnitId[3000], new List<UnitId>());
            world.Spawn(new Vec2[all.Length], Footman, all);
            UnitSet odd = world.Pack(all.Where(unit => unit.Index % 2 == 1).ToList());
            world.Remove(all[1]);
            world.Spawn(Vec2.Zero, Footman);
            world.Unpack(odd, found);
            Assert.Items(found, all.Where(unit => unit.Index % 2 == 1).Skip(1).ToArray());
            world.Unpack(new UnitSet(), found);
            Assert.Equal(0, found.Count);
        }

        [Test]
        private static void ASessionsCrowdIsDrawnBetweenItsLastTwoTicks()
        {
            using var table = new Table();
            Session<Toy> session = table.Solo(new SessionOptions { Seed = 1 });
            (List<Vec2> seen, List<UnitId> units, float[] drawn) = (new List<Vec2>(), new List<UnitId>(), new float[2]);
            session.Sampled += game =>
            {
                game.World.Units(units);
                seen.Add(game.World.Position(units[0])!.Value);
            };
            table.Play(session, 1);
            session.Send(new Toy.Add());
            table.Play(session, 4);
            session.Current!.World.BlendPositions(0.25f, drawn);
            Vec2 expected = seen[4].Lerp(seen[5], (Fx)0.25);
            Assert.That(!seen[4].IsWithin(seen[5], (Fx)0.01)
                && expected.IsWithin(new Vec2((Fx)drawn[0], (Fx)drawn[1]), (Fx)0.001), "it is a quarter of the way");
        }

        /// <summary>Every report of so many steps.</summary>
        private static List<(UnitId, UnitReportKind)> Reports(World world, int steps)
        {
            (List<(UnitId, UnitReportKind)> all, List<UnitReport> last) =
                (new List<(UnitId, UnitReportKind)>(), new List<UnitReport>());
            for (int tick = 0; tick < steps; tick++)
            {
                world.Step(new TickSpan(tick, 20));
                world.Reports(last);
                all.AddRange(last.Select(report => (report.Unit, report.Kind)));
            }
            return all;
        }

        private static World Yard() => new World(new Toy.Yard().Map);
    }
}
