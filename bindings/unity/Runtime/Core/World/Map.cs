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
            map.Check(ls_map_save(made, &stored));
            (Width, Height, Stored) = ((int)width, (int)height, Interop.Bytes(stored).ToArray());
        }

        /// <summary>Its columns.</summary>
        public int Width { get; }

        /// <summary>Its rows.</summary>
        public int Height { get; }

        internal byte[] Stored { get; }

        /// <summary>A map from a function that says whether the cell (x, y) is open.</summary>
        public static Map FromCells(int width, int height, Func<int, int, bool> isOpen)
        {
            Interop.RequireLibrary();
            if (Math.Min(width, height) < 1 || Math.Max(width, height) > MostCellsASide)
            {
                throw new LockstrideException(ErrorKind.Invalid,
                    $"a map of {width} by {height} cells: each side must be from 1 to {MostCellsASide}");
            }
            byte[] cells = new byte[width * height];
            for (int cell = 0; cell < cells.Length; cell++)
            {
                cells[cell] = (byte)Interop.Flag(isOpen(cell % width, cell / width));
            }
            ulong made;
            fixed (byte* data = cells)
            {
                Interop.Check(ls_map_create((uint)width, (uint)height, data, &made));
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

        /// <summary>Its cells, row by row: 0 for a wall and 1 for ground.</summary>
        public byte[] ToCells()
        {
            using Handle map = Open();
            byte[] cells = new byte[Width * Height];
            nuint count;
            fixed (byte* data = cells)
            {
                map.Check(ls_map_cells(map.Value, data, (nuint)cells.Length, &count));
            }
            return cells;
        }

        internal static Map Load(byte[] stored) => new Map(Read(stored));

        internal Handle Open() => new Handle(nameof(Map), Read(Stored));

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
