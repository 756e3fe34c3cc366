// The name of one unit.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>Names one unit of a world, and never another. The default names none.</summary>
    public readonly struct UnitId : IEquatable<UnitId>, IComparable<UnitId>
    {
        internal UnitId(uint index, uint generation) => Bits = (ulong)generation << 32 | index;

        /// <summary>
        /// Its slot: its place in a game's own arrays, and in whatever comes by slot. A later unit may reuse it.
        /// </summary>
        public int Index => (int)Bits;

        /// <summary>Whether it is the id of no unit, as in a vacant slot.</summary>
        public bool IsNone => Generation == 0;

        internal uint Generation => (uint)(Bits >> 32);

        /// <summary>The only field, so that an array of ids is one of the library's.</summary>
        internal ulong Bits { get; }

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(UnitId a, UnitId b) => a.Bits == b.Bits;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(UnitId a, UnitId b) => a.Bits != b.Bits;

        /// <summary>Whether the first comes earlier.</summary>
        public static bool operator <(UnitId a, UnitId b) => a.CompareTo(b) < 0;

        /// <summary>Whether the first comes later.</summary>
        public static bool operator >(UnitId a, UnitId b) => a.CompareTo(b) > 0;

        /// <summary>Whether the first comes no later.</summary>
        public static bool operator <=(UnitId a, UnitId b) => a.CompareTo(b) <= 0;

        /// <summary>Whether the first comes no earlier.</summary>
        public static bool operator >=(UnitId a, UnitId b) => a.CompareTo(b) >= 0;

        /// <summary>By slot, so that it can be the key of a sorted dictionary.</summary>
        public int CompareTo(UnitId other) => Index != other.Index ? Index.CompareTo(other.Index) : Bits.CompareTo(other.Bits);

        /// <inheritdoc/>
        public bool Equals(UnitId other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is UnitId other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Index;

        /// <summary>As in <c>17v2</c>: its index, then its generation.</summary>
        public override string ToString() => IsNone ? "none" : $"{Index}v{Generation}";
    }
}
