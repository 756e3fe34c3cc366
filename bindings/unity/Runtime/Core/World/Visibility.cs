// What a team sees, for fog of war.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// The squares of a map that one team and its allies see now, and those that they have ever seen. It belongs in the
    /// state if the rules use it. One that the rules make is disposed of with that state; dispose of any other
    /// yourself.
    /// </summary>
    public sealed unsafe partial class Visibility : IDisposable, INativePart<Visibility>
    {
        private readonly Handle handle;

        /// <summary>Nothing is seen yet.</summary>
        /// <param name="world">The world, for its size.</param>
        /// <param name="team">Whose eyes count, with its allies'.</param>
        /// <param name="square">The cells along a square's side, from 1 to 255. Larger ones cost less.</param>
        /// <param name="wallsBlock">
        /// Whether walls hide what is behind them from units that don't fly, at several times the cost.
        /// </param>
        public Visibility(World world, int team, int square = 1, bool wallsBlock = false)
            : this(Create(world, team, square, wallsBlock ? SightRules.WallsBlock : SightRules.None)) { }

        private Visibility(ulong made)
        {
            handle = Owner.Adopt(nameof(Visibility), made);
            uint columns, rows;
            handle.Check(ls_visibility_size(made, &columns, &rows));
            (Columns, Rows) = ((int)columns, (int)rows);
        }

        /// <summary>The squares across.</summary>
        public int Columns { get; }

        /// <summary>The squares down.</summary>
        public int Rows { get; }

        /// <summary>Works out what is visible now, and adds it to what has been explored.</summary>
        public void Update(World world)
        {
            handle.Check(ls_visibility_update(handle.Value, world.Id));
            GC.KeepAlive(world);
        }

        /// <summary>Whether a point was in sight at the last update.</summary>
        public bool IsVisible(Vec2 point) => At(point) == LS_VISIBILITY_VISIBLE;

        /// <summary>Whether a point has been in sight at any update.</summary>
        public bool IsExplored(Vec2 point) => At(point) != LS_VISIBILITY_HIDDEN;

        /// <summary>
        /// Gives a byte for each square, row by row, as for a texture: 0 if never seen, 128 if explored, 255 if
        /// visible.
        /// </summary>
        public void ReadTexels(Span<byte> texels)
        {
            nuint count;
            fixed (byte* data = texels)
            {
                handle.Check(ls_visibility_texels(handle.Value, data, (nuint)texels.Length, &count));
            }
        }

        /// <summary>Frees its memory.</summary>
        public void Dispose() => handle.Dispose();

        Handle INativePart<Visibility>.Handle => handle;

        Visibility INativePart<Visibility>.Clone()
        {
            ulong made;
            handle.Check(ls_visibility_clone(handle.Value, &made));
            return new Visibility(made);
        }

        void INativePart<Visibility>.CopyFrom(Visibility source) =>
            handle.Check(ls_visibility_copy(handle.Value, source.handle.Value));

        internal static Visibility Load(Span<byte> saved)
        {
            ulong made;
            fixed (byte* data = saved)
            {
                Interop.Check(ls_visibility_load(data, (nuint)saved.Length, &made));
            }
            return new Visibility(made);
        }

        Span<byte> INativePart<Visibility>.Save()
        {
            LsBytes saved;
            handle.Check(ls_visibility_save(handle.Value, &saved));
            return Interop.Bytes(saved);
        }

        private static ulong Create(World world, int team, int square, SightRules rules)
        {
            ulong made;
            Interop.Check(ls_visibility_create_with(world.Id, World.TeamNumber(team),
                (uint)Math.Clamp(square, 1, byte.MaxValue), (uint)rules, &made));
            GC.KeepAlive(world);
            return made;
        }

        private byte At(Vec2 point)
        {
            byte value;
            handle.Check(ls_visibility_at(handle.Value, (LsVec2*)&point, 1, &value));
            return value;
        }
    }
}
