// The pass that copies a state, for prediction. It writes and reads as a save and a load do, but arrays go as blocks of
// memory, and native parts, maps and texts go beside the bytes.
#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstride
{
    public sealed partial class Fields
    {
        private readonly List<object> passed = new List<object>();
        private int passedOn;

        /// <summary>Those of the state that is being copied into, if one is.</summary>
        private Parts? parts;

        internal void Copy(IState source, Parts target)
        {
            (parts, passedOn) = (target, 0);
            try
            {
                Span<byte> bytes = WriteState(source);
                ReadState(bytes, target.BeginCopy());
                target.EndCopy();
            }
            finally
            {
                parts = null;
                passed.Clear();
            }
        }

        /// <summary>In a copy, hands over a value that never changes.</summary>
        private bool Passes<T>(string name, ref T value) where T : class
        {
            if (parts != null && IsReading)
            {
                value = (T)passed[passedOn++];
            }
            else if (parts != null)
            {
                passed.Add(value ?? throw Malformed(name, "it is null"));
            }
            return parts != null;
        }

        private bool CopiesNative<T>(string name, ref T value) where T : class, INativePart<T>
        {
            if (Passes(name, ref value) && IsReading)
            {
                value = parts!.CopyOf(value);
            }
            return parts != null;
        }

        private unsafe bool CopiesArray<T>(string name, ref T[] array) where T : unmanaged
        {
            if (parts == null)
            {
                return false;
            }
            Span<byte> block = IsReading
                ? ReadBlock(name)
                : tape.WriteBlock(checked((array ?? throw Malformed(name, "it is null")).Length * sizeof(T)));
            array = IsReading ? parts.Array<T>(block.Length / sizeof(T)) : array;
            fixed (T* items = array)
            {
                var memory = new Span<byte>(items, block.Length);
                (IsReading ? block : memory).CopyTo(IsReading ? memory : block);
            }
            return true;
        }
    }
}
