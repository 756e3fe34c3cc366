// Counts what it costs to fill a hash table. Keys that were chosen to collide would make that quadratic.
#nullable enable
using System.Collections.Generic;

namespace Lockstride
{
    internal sealed class Chains<T> where T : notnull
    {
        private readonly IEqualityComparer<T> comparer;

        /// <summary>Of each bucket: as .NET chooses one, and as Mono does, which drops a hash code's sign.</summary>
        private readonly int[] onDotNet, onMono;

        private long stepsLeft;

        private Chains(IEqualityComparer<T> comparer, int buckets, int count) =>
            (this.comparer, onDotNet, onMono, stepsLeft) =
            (comparer, new int[buckets], new int[buckets], (long)count * Fields.LongestChain);

        /// <summary>Gives an empty table room for so many keys, and so its final buckets. Null if it is no hash table.</summary>
        internal static Chains<T>? Of<TValue>(IDictionary<T, TValue> table, int count) =>
            table is Dictionary<T, TValue> hashed ? new Chains<T>(hashed.Comparer, hashed.EnsureCapacity(count), count) : null;

        internal static Chains<T>? Of(ISet<T> table, int count) =>
            table is HashSet<T> hashed ? new Chains<T>(hashed.Comparer, hashed.EnsureCapacity(count), count) : null;

        /// <summary>False once the keys have cost too much.</summary>
        internal bool Add(T key)
        {
            int code = comparer.GetHashCode(key);
            stepsLeft -= System.Math.Max(onDotNet[(uint)code % onDotNet.Length]++, onMono[(code & int.MaxValue) % onMono.Length]++);
            return stepsLeft >= 0;
        }
    }
}
