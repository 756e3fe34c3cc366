// What the copies into one state have made, for the next copy to use again.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A part of a state that the library holds, and can copy without saving it.</summary>
    internal interface INativePart<T>
    {
        Handle Handle { get; }

        /// <summary>The bytes last until the next save, while this is kept alive.</summary>
        Span<byte> Save();

        T Clone();

        void CopyFrom(T source);
    }

    /// <summary>
    /// Only these are ever overwritten. What a field happens to hold may be shared, as with the setup or another field.
    /// </summary>
    internal sealed class Parts
    {
        private readonly Dictionary<Type, Bin> bins = new Dictionary<Type, Bin>();
        private readonly IState state;
        private readonly Blank blankState;
        private readonly Owner owner;

        /// <summary>For a state that has just been made.</summary>
        internal Parts(IState state, Owner owner, Func<IState> create) =>
            (this.state, this.owner, blankState) = (state, owner, new Blank(state, create));

        /// <summary>Otherwise it takes only one copy.</summary>
        internal bool IsReusable => blankState.IsWhole;

        internal IState BeginCopy()
        {
            foreach (Bin bin in bins.Values)
            {
                bin.Used = 0;
            }
            owner.BeginEra();
            blankState.Restore();
            return state;
        }

        internal void EndCopy() => owner.FreeEarlierEras();

        internal T[] Array<T>(int length)
        {
            ref object? place = ref Next(typeof(T[]));
            return (T[])(place is T[] array && array.Length == length ? place : place = new T[length]);
        }

        /// <summary>A blank object of a registered class.</summary>
        internal IState Object(Classes.Entry entry)
        {
            if (!IsReusable)
            {
                return entry.Create();
            }
            ref object? place = ref Next(entry.Type);
            var blank = (Blank?)place;
            if (blank is { IsWhole: false })
            {
                return entry.Create();
            }
            blank?.Restore();
            return ((Blank)(place ??= new Blank(entry.Create(), entry.Create))).Object;
        }

        internal T CopyOf<T>(T source) where T : class, INativePart<T>
        {
            ref object? place = ref Next(typeof(T));
            if (place is not T { Handle: { IsDisposed: false } } part)
            {
                return (T)(place = source.Clone());
            }
            part.CopyFrom(source);
            owner.Renew(part.Handle);
            return part;
        }

        private ref object? Next(Type type)
        {
            if (!bins.TryGetValue(type, out Bin? bin))
            {
                bins.Add(type, bin = new Bin());
            }
            if (bin.Used == bin.Items.Length)
            {
                System.Array.Resize(ref bin.Items, 2 * bin.Used);
            }
            return ref bin.Items[bin.Used++];
        }

        private sealed class Bin
        {
            internal object?[] Items = new object?[4];
            internal int Used;
        }
    }
}
