// The name of one structure.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>Names one structure of a world, and never another. The default names none.</summary>
    public readonly struct StructureId : IEquatable<StructureId>, IComparable<StructureId>
    {
        internal StructureId(ulong bits) => Bits = bits;

        /// <summary>Its slot: its place in a game's own arrays. A later structure may reuse it.</summary>
        public int Index => (int)Bits;

        /// <summary>Whether it is the id of no structure.</summary>
        public bool IsNone => Bits >> 32 == 0;

        /// <summary>The only field, so that an array of ids is one of the library's.</summary>
        internal ulong Bits { get; }

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(StructureId a, StructureId b) => a.Bits == b.Bits;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(StructureId a, StructureId b) => a.Bits != b.Bits;

        /// <summary>Whether the first comes earlier.</summary>
        public static bool operator <(StructureId a, StructureId b) => a.CompareTo(b) < 0;

        /// <summary>Whether the first comes later.</summary>
        public static bool operator >(StructureId a, StructureId b) => a.CompareTo(b) > 0;

        /// <summary>Whether the first comes no later.</summary>
        public static bool operator <=(StructureId a, StructureId b) => a.CompareTo(b) <= 0;

        /// <summary>Whether the first comes no earlier.</summary>
        public static bool operator >=(StructureId a, StructureId b) => a.CompareTo(b) >= 0;

        /// <summary>By slot, so that it can be the key of a sorted dictionary.</summary>
        public int CompareTo(StructureId other) => Index != other.Index ? Index.CompareTo(other.Index) : Bits.CompareTo(other.Bits);

        /// <inheritdoc/>
        public bool Equals(StructureId other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is StructureId other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Index;

        /// <summary>As in <c>17v2</c>: its index, then its generation.</summary>
        public override string ToString() => IsNone ? "none" : $"{Index}v{Bits >> 32}";
    }
}
