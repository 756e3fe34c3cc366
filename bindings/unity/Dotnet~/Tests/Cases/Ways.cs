// The path budget, a game's own paths and fields, and finding targets.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Ways
    {
        private static readonly UnitSpec Walker = new UnitSpec((Fx)0.4, 4);
        private static readonly Vec2 Left = new Vec2((Fx)2.5, (Fx)2.5), Right = new Vec2((Fx)61.5, (Fx)2.5);

        /// <summary>A wall with a gap at its foot.</summary>
        private static Map Field() => Map.FromCells(64, 48, (x, y) => x != 32 || y > 44);

        [Test]
        private static void APathBudgetSpreadsTheWorkOverTicks()
        {
            static long[] Work(PathBudget budget)
            {
                using var world = new World(Field(), budget);
                world.OrderMove(Enumerable.Range(0, 40).Select(y => world.Spawn(new Vec2(3, y + 1), Walker)).ToArray(), Right);
                return Enumerable.Range(0, 20).Select(tick =>
                {
                    world.Step(new TickSpan(tick, 20));
                    return world.PathWork;
                }).ToArray();
            }
            PathBudget small = new PathBudget().WithNodesPerTick(1);
            Assert.Equal((256, 128L << 20, 1L << 30), (small.NodesPerTick, small.FieldBytes, small.WithFieldBytes(long.MaxValue).FieldBytes));
            (long[] plain, long[] spread) = (Work(default), Work(small));
            Assert.That(spread.Max() < plain.Max() / 2 && spread.Count(it => it > 0) > plain.Count(it => it > 0),
                $"[{string.Join(", ", spread)}] is flatter than [{string.Join(", ", plain)}]");
        }

        [Test]
        private static void APathfinderHasATerrainOfItsOwn()
        {
            using var world = new World(Field());
            using var finder = new Pathfinder(world, Walker, landmarks: 2);
            var points = new List<Vec2>();
            PathInfo walk = finder.Walk(Left, Right, points), exact = finder.Shortest(Left, Right, points);
            Assert.That(walk.ReachesGoal && walk.Length > 100 && exact.Length > walk.Length, "steps are longer than straight lines");
            Assert.Equal((Left, Right), (points[0], points[^1]));
            using var field = new FlowField(finder, Right);
            Assert.That(field.Target == Right && field.Direction(Left)!.Value.Y > 0 && field.Distance(Left) > 100, "it leads down");

            Assert.That(finder.Block(32, 0, 33, 48) && !finder.Shortest(Left, Right, points).ReachesGoal && points.Count == 0, "it is shut");
            using var shut = new FlowField(finder, Right);
            Assert.Equal((null, true), (shut.Direction(Left), world.AreConnected(Left, Right, Fx.Half)));
            Assert.That(finder.Open(32, 0, 33, 48) && finder.Walk(Left, Right, points).Length == 59, "the way is straight");
            Assert.Equal((64, 48, true), (world.Width, world.Height, Field().Digest != Map.FromCells(64, 48, (x, y) => true).Digest));
        }

        [Test]
        private static void TargetsAreFoundInTheSquaresThatAreDue()
        {
            using var world = new World(Field());
            UnitId ours = world.Spawn(new Vec2(7, 20), Walker), theirs = world.Spawn(new Vec2(10, 20), Walker.WithTeam(1));
            UnitId far = world.SpawnLike(theirs, Right);
            var found = new List<Encounter>();
            world.FindTargets(found, 5);
            Assert.Items(found.Select(it => (it.Unit, it.Enemy)), (ours, theirs), (theirs, ours));
            world.FindTargets(found, 5, isDue: (x, y) => (x, y) == (8, 16));
            Assert.Items(found.Select(it => it.Unit), theirs);
            world.FindTargets(found, 5, ranges: new Fx[] { 4, 2 });
            Assert.Items(found.Select(it => it.Unit), ours);
            Assert.Equal((theirs, null, 1), (world.NearestEnemy(ours, 5), world.NearestEnemy(far, 5), world.Team(far)));

            var units = new List<UnitId>();
            world.Chase(theirs, ours);
            world.Interrupted(units);
            Assert.Items(units, theirs);
            Assert.Items(new SortedSet<UnitId> { far, ours, theirs }, ours, theirs, far);
        }

        [Test]
        private static void AUnitIsSpawnedWithItsFacingAndItsTurningRate()
        {
            using var world = new World(Field());
            UnitId unit = world.Spawn(Left, Walker.WithFacing(Angle.QuarterTurn).WithTurnRate(20));
            Assert.Equal(Angle.QuarterTurn, world.Facing(unit));
            world.Face(unit, Angle.Zero);
            world.Step(new TickSpan(0, 20));
            Assert.Equal(89, world.Facing(unit)!.Value.ToDegrees().Round());
        }

        [Test]
        private static void ACooldownAndAWeightedDrawAreAsInRust()
        {
            (GameTime one, GameTime two) = (GameTime.FromSeconds(1), GameTime.FromSeconds(2));
            Timer timer = Timer.Once(one, one);
            Assert.Equal((true, one, false, true), (timer.IsRunning, timer.Remaining(one), timer.IsReady(one), timer.IsReady(two)));
            Assert.Equal((null, true), (default(Timer).Remaining(one), default(Timer).IsReady(one)));

            // Rust draws one number below the sum, and gives the item in whose share that falls.
            (Rng rng, Rng twin, char[] items) = (new Rng(4), new Rng(4), "abcd".ToCharArray());
            for (int draw = 0; draw < 20; draw++)
            {
                Assert.Equal("aaccddddd"[twin.Range(0, 9)], rng.ChooseWeighted(items, item => "2025"[item - 'a'] - '0'));
            }
            Assert.Throws<ArgumentException>("nothing", () => rng.ChooseWeighted(items, item => -1));
        }
    }
}
