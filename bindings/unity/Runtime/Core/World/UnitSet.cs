// Units, packed for a command.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// Units, packed by <see cref="World.Pack"/> for a command. Neighbouring slots take a few bytes however many they
    /// are, and scattered ones about a bit for each slot that they span.
    /// </summary>
    public sealed class UnitSet : IState
    {
        private byte[] packed;

        /// <summary>No units.</summary>
        public UnitSet() => packed = Array.Empty<byte>();

        internal UnitSet(byte[] packed) => this.packed = packed;

        internal byte[] Packed => packed;

        void IState.Describe(Fields fields) => fields.Field("packed", ref packed);
    }
}
