// A game's objects as bytes, outside a session.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Lockstride.Native;

namespace Lockstride
{
    public sealed partial class Rules<TGame>
    {
        /// <summary>An object of a registered class as bytes: for a message, or to keep a setup in a file.</summary>
        public byte[] ToBytes(IState value) =>
            NewFields(Version).Checked(value ?? throw new ArgumentNullException(nameof(value)), isForAll: false);

        /// <summary>Reads what <see cref="ToBytes"/> has written. The bytes may come from anyone.</summary>
        /// <exception cref="LockstrideException">They are no such object, as the message says.</exception>
        public T FromBytes<T>(ReadOnlySpan<byte> bytes) where T : class, IState
        {
            try
            {
                return NewFields(Version).Read<T>(bytes) ?? throw new InvalidDataException("the bytes hold no object");
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                throw LockstrideException.Of(ErrorKind.Data, $"can't read the {typeof(T).Name}", error);
            }
        }

        /// <summary>A hash of a state's fields, the same on every machine: to pin a result in a test.</summary>
        public ulong Hash(TGame state)
        {
            Interop.RequireLibrary();
            return Interop.Hash(NewFields(state.Version).WriteState(state));
        }

        /// <summary>The first fields in which two states differ, with the left one's value as the kept one.</summary>
        public IReadOnlyList<Difference> Diff(TGame left, TGame right, int limit = 20)
        {
            Interop.RequireLibrary();
            using Listing one = new Listing(), other = new Listing();
            List(left, one);
            List(right, other);
            return one.Differences(other, (uint)Math.Max(limit, 0));
        }

        private void List(TGame state, Listing listing)
        {
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            Fields fields = NewFields(state.Version);
            fields.ReadState(fields.WriteState(state).ToArray(), NewGame(state.PreparedSetup, state.Version), listing);
        }
    }
}
