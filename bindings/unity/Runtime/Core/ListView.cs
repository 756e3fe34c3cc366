// A list that can only be read.
#nullable enable
using System.Collections;
using System.Collections.Generic;

namespace Lockstride
{
    /// <summary>
    /// A list that belongs to the engine, which reuses it. Reading it, with <c>foreach</c> too, makes no garbage.
    /// </summary>
    public sealed class ListView<T> : IReadOnlyList<T>
    {
        internal ListView() { }

        /// <inheritdoc/>
        public int Count => Items.Count;

        internal List<T> Items { get; } = new List<T>();

        /// <inheritdoc/>
        public T this[int index] => Items[index];

        /// <summary>For <c>foreach</c>.</summary>
        public ListEnumerator<T> GetEnumerator() => new ListEnumerator<T>(Items);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
