// Maps from designers' files, through C#.
using System;
using System.Linq;
using System.Text;

namespace Lockstride.Tests
{
    internal static class Imports
    {
        private const string Tmx = @"<map orientation='orthogonal' width='3' height='1' tilewidth='8' tileheight='8'>
            <properties><property name='author' value='Ada'/></properties>
            <tileset firstgid='1' tilewidth='8' tileheight='8'><tile id='1' type='rock'/></tileset>
            <layer width='3' height='1'><data encoding='csv'>1,2,1</data></layer>
            <objectgroup name='things'><object id='7' name='home' type='start' x='16' y='0' width='8' height='8'>
            <properties><property name='seat' type='int' value='1'/></properties></object></objectgroup></map>";

        /// <summary>Three grey pixels: 0, 3 and 9.</summary>
        private const string Png =
            "iVBORw0KGgoAAAANSUhEUgAAAAMAAAABCAAAAAA+i0toAAAADElEQVR4nGNkYGYDAAAUAAuyTGSjAAAAAElFTkSuQmCC";

        [Test]
        private static void ATiledMapGivesItsCellsAndItsObjects()
        {
            MapImporter importer = new MapImporter().Wall("Rock", 3).File("a.tmx", Encoding.UTF8.GetBytes(Tmx));
            Level level = importer.Tiled("a.tmx");
            Assert.Items<byte>(level.Map.ToCells(), 1, 0, 1);
            Assert.Equal("Ada", level.Properties["author"]);
            LevelObject home = level.Objects.Single();
            Assert.Equal((7, "things", "home", "start", LevelShape.Rectangle),
                (home.Id, home.Layer, home.Name, home.Class, home.Shape));
            Assert.Equal(((2, 0, 3, 1), new Vec2(3, 1), "1"), (home.Area, home.Points[2], home.Properties["seat"]));
            Assert.Throws<LockstrideException>("b.tmx: is not among", () => importer.Tiled("b.tmx"));
        }

        [Test]
        private static void APictureGivesKindsAndHeights()
        {
            MapImporter importer = new MapImporter().Wall("rock", 3).File("a.png", Convert.FromBase64String(Png));
            Assert.Items<byte>(importer.PngHeights("a.png", importer.Png("a.png")).ToCells(), 1, 0, 1);
            Assert.Throws<LockstrideException>("and the map 2 x 2",
                () => importer.PngHeights("a.png", Map.FromCells(2, 2, (x, y) => true)));
        }
    }
}
