// What a Tiled map holds for a game.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a <see cref="LevelObject"/>'s points are.</summary>
    public enum LevelShape
    {
        /// <summary>One point.</summary>
        Point = (int)LS_OBJECT_POINT,

        /// <summary>The four corners of a rectangle or a tile, clockwise from its top left.</summary>
        Rectangle = (int)LS_OBJECT_RECTANGLE,

        /// <summary>The same corners of the box round an ellipse.</summary>
        Ellipse = (int)LS_OBJECT_ELLIPSE,

        /// <summary>The corners of an area.</summary>
        Polygon = (int)LS_OBJECT_POLYGON,

        /// <summary>The points along a line.</summary>
        Polyline = (int)LS_OBJECT_POLYLINE,
    }

    /// <summary>A Tiled map: its cells, and what the designer has put on them.</summary>
    public sealed unsafe class Level
    {
        internal Level(ulong made)
        {
            using var level = new Handle(nameof(Level), made);
            ulong map;
            level.Check(ls_level_map(made, &map));
            Map = new Map(map);
            var info = new LsLevelInfo { size = (uint)sizeof(LsLevelInfo) };
            level.Check(ls_level_info(made, &info));
            (Origin, Properties) = ((info.origin_x, info.origin_y), Copy(info.properties, info.property_count));
            var objects = new LevelObject[info.object_count];
            for (uint index = 0; index < objects.Length; index++)
            {
                var found = new LsObject { size = (uint)sizeof(LsObject) };
                level.Check(ls_level_object(made, index, &found));
                objects[index] = new LevelObject(found);
            }
            Objects = objects;
        }

        /// <summary>Its cells.</summary>
        public Map Map { get; }

        /// <summary>The objects of all its layers, from the lowest layer up.</summary>
        public IReadOnlyList<LevelObject> Objects { get; }

        /// <summary>The map's own properties, as those of an object.</summary>
        public IReadOnlyDictionary<string, string> Properties { get; }

        /// <summary>
        /// Tiled's column and row of the tile at the map's top left: (0, 0), unless an infinite map was cut to its
        /// tiles.
        /// </summary>
        public (int X, int Y) Origin { get; }

        internal static IReadOnlyDictionary<string, string> Copy(LsNamedText* properties, nuint count)
        {
            var copy = new SortedDictionary<string, string>(StringComparer.Ordinal);
            for (nuint index = 0; index < count; index++)
            {
                copy[Interop.Text(properties[index].name)] = Interop.Text(properties[index].text);
            }
            return copy;
        }
    }

    /// <summary>Something from an object layer. Places are in the map's cells, on an isometric map too.</summary>
    public sealed unsafe class LevelObject
    {
        internal LevelObject(in LsObject raw)
        {
            (Id, Shape, Rotation) = ((int)raw.id, (LevelShape)raw.shape, Angle.FromRaw(raw.rotation));
            (Layer, Name, Class) = (Interop.Text(raw.layer), Interop.Text(raw.name), Interop.Text(raw.class_name));
            (Centre, Area) = (Point(raw.centre), (raw.x0, raw.y0, raw.x1, raw.y1));
            var points = new Vec2[(int)raw.point_count];
            for (int index = 0; index < points.Length; index++)
            {
                points[index] = Point(raw.points[index]);
            }
            (Points, Properties) = (points, Level.Copy(raw.properties, raw.property_count));
        }

        /// <summary>Tiled's number for it.</summary>
        public int Id { get; }

        /// <summary>The name of its layer.</summary>
        public string Layer { get; }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Its class, or else that of its template or its tile.</summary>
        public string Class { get; }

        /// <summary>What its points are.</summary>
        public LevelShape Shape { get; }

        /// <summary>At least one, with its rotation applied.</summary>
        public IReadOnlyList<Vec2> Points { get; }

        /// <summary>The middle of the box round its points.</summary>
        public Vec2 Centre { get; }

        /// <summary>That box as at least one whole cell, without the column X1 and the row Y1.</summary>
        public (int X0, int Y0, int X1, int Y1) Area { get; }

        /// <summary>How far it has been turned, clockwise.</summary>
        public Angle Rotation { get; }

        /// <summary>
        /// Its properties, and those of its template and its tile, as text. The members of a class are named like
        /// <c>loot.gold</c>.
        /// </summary>
        public IReadOnlyDictionary<string, string> Properties { get; }

        private static Vec2 Point(LsVec2 raw) => new Vec2(Fx.FromRaw(raw.x), Fx.FromRaw(raw.y));
    }
}
