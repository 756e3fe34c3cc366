// A value that is made anew only when its bytes change, so that asking for it in every frame makes no garbage.
#nullable enable
using System;

namespace Lockstride
{
    internal sealed class Remembered<T> where T : class
    {
        private byte[] source = Array.Empty<byte>();

        internal T? Value { get; set; }

        /// <summary>Whether these bytes differ from the last, in which case the caller sets the value.</summary>
        internal bool Changes(Span<byte> bytes)
        {
            bool changes = !bytes.SequenceEqual(source);
            source = changes ? bytes.ToArray() : source;
            return changes;
        }
    }
}
