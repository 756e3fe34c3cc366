// The name of one game object.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>Names one game object of a collection, and never another. The default names none.</summary>
    public readonly struct ObjectId : IEquatable<ObjectId>, IComparable<ObjectId>
    {
        internal ObjectId(ulong number) => Number = number;

        internal ulong Number { get; }

        /// <summary>Whether they are equal.</summary>
        public static bool operator ==(ObjectId a, ObjectId b) => a.Number == b.Number;

        /// <summary>Whether they differ.</summary>
        public static bool operator !=(ObjectId a, ObjectId b) => a.Number != b.Number;

        /// <summary>Whether the first comes earlier.</summary>
        public static bool operator <(ObjectId a, ObjectId b) => a.CompareTo(b) < 0;

        /// <summary>Whether the first comes later.</summary>
        public static bool operator >(ObjectId a, ObjectId b) => a.CompareTo(b) > 0;

        /// <summary>Whether the first comes no later.</summary>
        public static bool operator <=(ObjectId a, ObjectId b) => a.CompareTo(b) <= 0;

        /// <summary>Whether the first comes no earlier.</summary>
        public static bool operator >=(ObjectId a, ObjectId b) => a.CompareTo(b) >= 0;

        /// <summary>By age, so that it can be the key of a sorted dictionary.</summary>
        public int CompareTo(ObjectId other) => Number.CompareTo(other.Number);

        /// <inheritdoc/>
        public bool Equals(ObjectId other) => this == other;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is ObjectId other && this == other;

        /// <inheritdoc/>
        public override int GetHashCode() => Number.GetHashCode();

        /// <summary>As in <c>#17</c>.</summary>
        public override string ToString() => "#" + Number;
    }
}
