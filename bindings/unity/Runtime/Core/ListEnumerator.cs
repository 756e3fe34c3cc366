// What foreach goes through the engine's lists with.
#nullable enable
using System.Collections;
using System.Collections.Generic;

namespace Lockstride
{
    /// <summary>Goes through the items that a list had when it began, without garbage. Items may be added meanwhile.</summary>
    public struct ListEnumerator<T> : IEnumerator<T>
    {
        private readonly IReadOnlyList<T> list;
        private readonly int count;
        private int index;

        internal ListEnumerator(IReadOnlyList<T> list) => (this.list, count, index) = (list, list.Count, -1);

        /// <inheritdoc/>
        public readonly T Current => list[index];

        readonly object? IEnumerator.Current => Current;

        /// <inheritdoc/>
        public bool MoveNext() => ++index < count && index < list.Count;

        /// <inheritdoc/>
        public readonly void Dispose() { }

        void IEnumerator.Reset() => index = -1;
    }
}
