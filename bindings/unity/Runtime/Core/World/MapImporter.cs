// Maps from Tiled and from PNG pictures.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// Reads designers' files as maps. Do that on one machine, and put the map in the setup. A file that it refuses
    /// gives a <see cref="LockstrideException"/> that names the file and the cause.
    /// </summary>
    public sealed unsafe class MapImporter
    {
        // It makes a native importer for each import, and so needs no disposing.
        private readonly List<(byte[] Name, byte Kind, bool IsWall)> kinds = new List<(byte[], byte, bool)>();
        private readonly List<(byte[] Path, byte[] Bytes)> files = new List<(byte[], byte[])>();
        private bool skipsUnknownKinds;

        /// <summary>
        /// Names a kind of open ground, in any letter case. For a picture, the name is a colour such as
        /// <c>#c8a060</c>.
        /// </summary>
        public MapImporter Ground(string name, byte kind)
        {
            kinds.Add((Interop.CText(name), kind, false));
            return this;
        }

        /// <summary>The same for a kind of wall.</summary>
        public MapImporter Wall(string name, byte kind)
        {
            kinds.Add((Interop.CText(name), kind, true));
            return this;
        }

        /// <summary>Passes over a <c>kind</c> property whose value has not been named, and doesn't refuse it.</summary>
        public MapImporter SkipUnknownKinds()
        {
            skipsUnknownKinds = true;
            return this;
        }

        /// <summary>
        /// Gives a file's bytes, as from a <c>TextAsset</c>. Once it has been given any, it never reads the disk.
        /// </summary>
        public MapImporter File(string path, ReadOnlySpan<byte> bytes)
        {
            files.Add((Interop.CText(path), bytes.ToArray()));
            return this;
        }

        /// <summary>
        /// Reads an orthogonal or isometric Tiled map, <c>.tmx</c> or <c>.tmj</c>, with the tilesets and templates that
        /// it names.
        /// </summary>
        public Level Tiled(string path)
        {
            using Handle importer = Open();
            ulong made;
            fixed (byte* text = Interop.CText(path))
            {
                importer.Check(ls_importer_tiled(importer.Value, text, &made));
            }
            return new Level(made);
        }

        /// <summary>
        /// A map with a cell for each pixel, whose colour must have been named. If no colour has, the picture must be
        /// grey, and its level is the kind.
        /// </summary>
        public Map Png(string path)
        {
            using Handle importer = Open();
            ulong made;
            fixed (byte* text = Interop.CText(path))
            {
                importer.Check(ls_importer_png(importer.Value, text, &made));
            }
            return new Map(made);
        }

        /// <summary>A map with the heights of a grey picture of its size, from black for 0 to white for 255.</summary>
        public Map PngHeights(string path, Map map)
        {
            using Handle importer = Open(), flat = (map ?? throw new ArgumentNullException(nameof(map))).Open();
            ulong made;
            fixed (byte* text = Interop.CText(path))
            {
                importer.Check(ls_importer_png_heights(importer.Value, text, flat.Value, &made));
            }
            return new Map(made);
        }

        private Handle Open()
        {
            Interop.RequireLibrary();
            ulong made;
            Interop.Check(ls_importer_create(&made));
            var importer = new Handle(nameof(MapImporter), made);
            foreach ((byte[] name, byte kind, bool isWall) in kinds)
            {
                fixed (byte* text = name)
                {
                    importer.Check(ls_importer_name_kind(made, text, kind, Interop.Flag(isWall)));
                }
            }
            foreach ((byte[] path, byte[] bytes) in files)
            {
                fixed (byte* text = path, data = bytes)
                {
                    importer.Check(ls_importer_add_file(made, text, data, (nuint)bytes.Length));
                }
            }
            if (skipsUnknownKinds)
            {
                importer.Check(ls_importer_skip_unknown_kinds(made));
            }
            return importer;
        }
    }
}
