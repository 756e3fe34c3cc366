// Structures, garrisons, formations and sight through C#: that each call reaches the right place.
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Things
    {
        private static readonly UnitSpec Footman = new UnitSpec(Fx.Half, 4);

        [Test]
        private static void AStructureIsAskedAboutPlacedFoundAndDemolished()
        {
            using World world = Yard();
            UnitId east = world.Spawn(new Vec2(12, 2), Footman);
            StructureId tower = world.Place(new StructureSpec(10, 6, 12, 9).WithTeam(1).WithSight(7, 3));
            StructureSpec plug = new StructureSpec(8, 11, 9, 16);
            Assert.Items(new[] { plug, new StructureSpec(15, 0, 17, 1), new StructureSpec(11, 8, 13, 9),
                new StructureSpec(7, 0, 9, 1) }.Select(world.CheckSite),
                Site.Free, Site.OffMap, Site.Structure, Site.Wall);
            Assert.Throws<LockstrideException>("is a wall", () => world.Place(new StructureSpec(7, 0, 9, 1)));
            Assert.Throws<LockstrideException>("class", () => world.CheckSite(plug.OnGroundOf(9)));

            var units = new List<UnitId>();
            var found = new List<StructureId>();
            Assert.That(!world.WouldSeal(plug.AsGate(), Footman, units, found), "a gate seals nothing");
            Assert.That(world.WouldSeal(plug, Footman, units, found), "a wall does");
            Assert.Equal((east, tower), (units.Single(), found.Single()));

            world.SetStructureTeam(tower, 2);
            world.SetStructureSight(tower, 9);
            var all = new List<Structure>();
            world.Structures(all);
            Structure only = all.Single();
            Assert.Equal((tower, (10, 6, 12, 9), 2, 9, 3, false, new Vec2(11, Fx.Half * 15)),
                (only.Id, only.Area, only.Team, only.Sight, only.Height, only.IsGate, only.Centre));
            Assert.Equal((tower, tower, null), (world.StructureAt(new Vec2(11, 7)),
                world.NearestStructure(new Vec2(14, 7), 2),
                world.NearestStructure(new Vec2(14, 7), 2, Filter.OfTeam(0))));
            world.StructuresInCircle(new Vec2(14, 7), 2, Filter.Any, found);
            Assert.Items(found, tower);
            world.StructuresInBox(new Vec2(13, 0), new Vec2(15, 15), Filter.Any, found);
            Assert.Items(found);
            var west = new Cone(new Vec2(15, 7), Angle.HalfTurn, Angle.FromDegrees(70), 6);
            world.StructuresInCone(west, Filter.Any, found);
            world.UnitsInCone(west, Filter.Any, units);
            Assert.Equal((east, tower), (units.Single(), found.Single()));
            Assert.Equal(tower, world.Ray(new Vec2(15, 7), new Vec2(9, 7))!.Value.Structure);
            Assert.Equal(east, world.Sweep(new Vec2(11, 7), new Vec2(11, 1), 1, except: tower)!.Value.Unit);
            world.Demolish(tower);
            Assert.Equal((false, null), (world.Structure(tower).HasValue, world.StructureAt(new Vec2(11, 7))));
        }

        [Test]
        private static void AUnitGoesIntoATowerAndComesOutWithItsId()
        {
            using World world = Yard();
            StructureId tower = world.Place(new StructureSpec(2, 2, 4, 4));
            UnitId archer = world.Spawn(new Vec2(3, 9), Footman);
            world.Approach(new[] { archer }, tower, 0);
            Run(world, 40);
            Assert.That(world.Position(archer)!.Value.Y < 5, "it has walked up");
            world.LeaveMap(archer);
            Assert.Equal((true, false, null, Activity.OffMap),
                (world.Contains(archer), world.IsOnMap(archer), world.Position(archer), world.Activity(archer)));
            Vec2 spot = world.FreeSpotBeside(Target.Of(tower), new Vec2(7, 3), 1, archer)!.Value;
            Assert.That(spot.IsWithin(new Vec2(Fx.Half * 9, 3), Fx.Half / 8), "it comes out on the east side");
            Assert.Equal(spot, world.FreeSpotBeside(Target.Of(2, 2, 4, 4), new Vec2(7, 3), 1, Footman));
            Assert.Equal(null, world.FreeSpotBeside(Target.Of(default(StructureId)), spot, 9, Footman));
            world.EnterMap(archer, spot);
            Assert.Equal(spot, world.Position(archer));
        }

        [Test]
        private static void UnitsFormUpPatrolTurnAndFollowAStick()
        {
            using World world = Yard();
            UnitId[] pair = { world.Spawn(new Vec2(2, 2), Footman), world.Spawn(new Vec2(4, 2), Footman) };
            var places = new List<Vec2>();
            world.FormationPlaces(pair, new Vec2(4, 9),
                Formation.Line.Facing(Angle.Zero).WithFiles(1).WithSpacing(4), places);
            Assert.Items(places, new Vec2(6, 9), new Vec2(2, 9));
            world.OrderFormation(pair, new Vec2(4, 9),
                Formation.OfSlots(new[] { new Vec2(0, 2), new Vec2(0, -1) }).Facing(Angle.QuarterTurn));
            Run(world, 60);
            Assert.That(world.Position(pair[0])!.Value.IsWithin(new Vec2(2, 9), Fx.Half / 8)
                && world.Position(pair[1])!.Value.IsWithin(new Vec2(5, 9), Fx.Half / 8), "they are in their slots");
            Assert.Equal(Angle.QuarterTurn, world.Facing(pair[0]));

            world.SetTurnRate(pair[0], 45);
            world.Face(pair[0], Angle.Zero);
            world.Drive(pair[1], -Angle.QuarterTurn, 2);
            Run(world, 20);
            Assert.Equal(Angle.FromDegrees(45), world.Facing(pair[0]));
            Assert.That(world.Position(pair[1])!.Value.IsWithin(new Vec2(5, 7), Fx.Half / 8), "it has driven");
            world.OrderPatrol(new[] { pair[0] }, new[] { new Vec2(2, 2) });
            Assert.Items(pair.Select(world.Activity), Activity.Patrolling, Activity.Driving);
        }

        [Test]
        private static void CoverHidesAndFogRemembers()
        {
            using World world = Yard();
            UnitId foe = world.Spawn(new Vec2(6, 2), Footman.WithTeam(1));
            StructureId hut = world.Place(new StructureSpec(2, 5, 3, 6).WithTeam(1));
            using var fog = new Visibility(world, 0, 1, SightRules.TerrainBlocks | SightRules.Remembers);
            world.SetCover(0, 2);
            world.SetEyeHeight(1);
            fog.Update(world, new[] { new Lookout(new Vec2(2, 2), 5) });
            Assert.Equal((true, false), (fog.IsVisible(new Vec2(3, 2)), fog.IsVisible(new Vec2(6, 2))));
            fog.Update(world, new[] { new Lookout(new Vec2(2, 2), 5, height: 1) });
            world.Demolish(hut);
            fog.Update(world);

            var units = new List<Sighting>();
            var structures = new List<Structure>();
            fog.LastSeenUnits(units);
            fog.LastSeenStructures(structures);
            Assert.Items(units.Select(it => (it.Unit, it.Position, it.Team, it.Age)), (foe, new Vec2(6, 2), 1, 1));
            Assert.Equal((hut, ((byte)0, false), null),
                (structures.Single().Id, fog.LastSeenCell(world, 2, 5), fog.LastSeenCell(world, 14, 14)));
        }

        private static void Run(World world, int ticks)
        {
            for (int tick = 0; tick < ticks; tick++)
            {
                world.Step(new TickSpan(tick, 20));
            }
        }

        private static World Yard() => new World(new Toy.Yard().Map);
    }
}
