// A field in which two states differ.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A field that differs between the two sides of a desync.</summary>
    public sealed class Difference
    {
        internal unsafe Difference(LsDifference found) =>
            (Path, Kept, Repaired) = (Interop.Text(found.path), Interop.Text(found.left), Interop.Text(found.right));

        /// <summary>The field, by the names that its description gives: <c>armies[1].morale</c>.</summary>
        public string Path { get; }

        /// <summary>Its value on the side that the match went on with.</summary>
        public string Kept { get; }

        /// <summary>Its value on the side that was repaired.</summary>
        public string Repaired { get; }

        /// <summary>The path and both values.</summary>
        public override string ToString() => $"{Path}  {Kept}  {Repaired}";
    }
}
