// The ground that a world is made on.
#nullable enable
using System;
using System.Text;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// A grid of open cells and walls, up to 4,096 a side. Outside it is wall. It never changes, so it belongs in a
    /// setup.
    /// </summary>
    public sealed unsafe class Map
    {
        private const int MostCellsASide = 4096;

        // It keeps only the stored form, and so needs no disposing.
        internal Map(ulong made)
        {
            using var map = new Handle(nameof(Map), made);
            uint width, height;
            LsBytes stored;
            map.Check(ls_map_size(made, &width, &height));
            ulong digest;
            map.Check(ls_map_digest(made, &digest));
            Digest = digest;
            map.Check(ls_map_save(made, &stored));
            (Width, Height, Stored) = ((int)width, (int)height, Interop.Bytes(stored).ToArray());
        }

        private delegate int ByteReader(ulong map, byte* bytes, nuint capacity, nuint* count);

        /// <summary>Its columns.</summary>
        public int Width { get; }

        /// <summary>Its rows.</summary>
        public int Height { get; }

        /// <summary>A hash of its size and cells, the same on every platform. It is no proof against forgery.</summary>
        public ulong Digest { get; }

        internal byte[] Stored { get; }

        /// <summary>A map from a function that says whether the cell (x, y) is open.</summary>
        public static Map FromCells(int width, int height, Func<int, int, bool> isOpen) =>
            FromCells(width, height, isOpen, (x, y) => 0, (x, y) => 0);

        /// <summary>
        /// The same with a kind and a height for each cell. Water is open ground of a kind that some
        /// <see cref="MoveClass"/> forbids.
        /// </summary>
        public static Map FromCells(int width, int height, Func<int, int, bool> isOpen, Func<int, int, byte> kind,
            Func<int, int, byte> elevation)
        {
            Interop.RequireLibrary();
            if (Math.Min(width, height) < 1 || Math.Max(width, height) > MostCellsASide)
            {
                throw new LockstrideException(ErrorKind.Invalid,
                    $"a map of {width} by {height} cells: each side must be from 1 to {MostCellsASide}");
            }
            byte[] cells = new byte[width * height], kinds = new byte[cells.Length], heights = new byte[cells.Length];
            for (int cell = 0; cell < cells.Length; cell++)
            {
                (int x, int y) = (cell % width, cell / width);
                (cells[cell], kinds[cell], heights[cell]) =
                    ((byte)Interop.Flag(isOpen(x, y)), kind(x, y), elevation(x, y));
            }
            ulong made;
            fixed (byte* data = cells, kindData = kinds, heightData = heights)
            {
                Interop.Check(ls_map_create_with_kinds((uint)width, (uint)height, data, kindData, heightData, &made));
            }
            return new Map(made);
        }

        /// <summary>A map from the text of a Moving AI <c>.map</c> file. An error names the line.</summary>
        public static Map Parse(string text)
        {
            Interop.RequireLibrary();
            byte[] bytes = Encoding.UTF8.GetBytes(text);
            ulong made;
            fixed (byte* data = bytes)
            {
                Interop.Check(ls_map_parse(data, (nuint)bytes.Length, &made));
            }
            return new Map(made);
        }

        /// <summary>
        /// The same, but each cell's kind is its letter in upper case. The letters in <paramref name="open"/> are
        /// ground, and the format's other letters are walls.
        /// </summary>
        public static Map ParseKinds(string text, string open)
        {
            Interop.RequireLibrary();
            (byte[] bytes, byte[] letters) = (Encoding.UTF8.GetBytes(text), Encoding.UTF8.GetBytes(open + '\0'));
            ulong made;
            fixed (byte* data = bytes, openData = letters)
            {
                Interop.Check(ls_map_parse_kinds(data, (nuint)bytes.Length, openData, &made));
            }
            return new Map(made);
        }

        /// <summary>Its cells, row by row: 0 for a wall and 1 for ground.</summary>
        public byte[] ToCells() => ToBytes(ls_map_cells);

        /// <summary>The kinds of its cells, row by row.</summary>
        public byte[] ToKinds() => ToBytes(ls_map_kinds);

        /// <summary>The heights of its cells, row by row.</summary>
        public byte[] ToElevations() => ToBytes(ls_map_elevations);

        internal static Map Load(byte[] stored) => new Map(Read(stored));

        internal Handle Open() => new Handle(nameof(Map), Read(Stored));

        private byte[] ToBytes(ByteReader read)
        {
            using Handle map = Open();
            byte[] cells = new byte[Width * Height];
            nuint count;
            fixed (byte* data = cells)
            {
                map.Check(read(map.Value, data, (nuint)cells.Length, &count));
            }
            return cells;
        }

        private static ulong Read(byte[] stored)
        {
            ulong made;
            fixed (byte* data = stored)
            {
                Interop.Check(ls_map_load(data, (nuint)stored.Length, &made));
            }
            return made;
        }
    }
}
