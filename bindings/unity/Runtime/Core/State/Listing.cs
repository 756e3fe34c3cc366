// A state's fields with their names and values, for finding where two states differ.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    internal sealed unsafe class Listing : IDisposable
    {
        private readonly Stack<uint> groups = new Stack<uint>();

        internal Listing()
        {
            ulong made;
            Interop.Check(ls_listing_create(&made));
            Handle = new Handle(nameof(Listing), made);
        }

        internal Handle Handle { get; }

        /// <summary>How many groups are open.</summary>
        internal int Depth => groups.Count;

        /// <summary>Whether the next value is a list's item or a variant's content, which have no names.</summary>
        private bool IsUnnamed => groups.Count > 0 && groups.Peek() != LS_GROUP_STRUCT;

        public void Dispose() => Handle.Dispose();

        /// <summary>Adds a value whose layout is that of one of LS_TYPE_*.</summary>
        internal void Add<T>(string name, uint type, T value) where T : unmanaged
        {
            fixed (byte* label = Label(name))
            {
                Handle.Check(ls_listing_value(Handle.Value, label, type, &value));
            }
        }

        internal void Add(string name, string value)
        {
            fixed (byte* label = Label(name), text = Interop.ShownText(value))
            {
                Handle.Check(ls_listing_text(Handle.Value, label, text));
            }
        }

        internal void Add(string name, Span<byte> value)
        {
            fixed (byte* label = Label(name), bytes = value)
            {
                Handle.Check(ls_listing_column(Handle.Value, label, LS_TYPE_U8, bytes, (nuint)value.Length));
            }
        }

        internal void AddWorld(string name, Span<byte> saved)
        {
            fixed (byte* label = Label(name), bytes = saved)
            {
                Handle.Check(ls_listing_world(Handle.Value, label, bytes, (nuint)saved.Length));
            }
        }

        internal void AddVisibility(string name, Span<byte> saved)
        {
            fixed (byte* label = Label(name), bytes = saved)
            {
                Handle.Check(ls_listing_visibility(Handle.Value, label, bytes, (nuint)saved.Length));
            }
        }

        internal void AddGroups(string name, Span<byte> saved)
        {
            fixed (byte* label = Label(name), bytes = saved)
            {
                Handle.Check(ls_listing_groups(Handle.Value, label, bytes, (nuint)saved.Length));
            }
        }

        internal void BeginStruct(string name) => Begin(name, LS_GROUP_STRUCT);

        internal void BeginList(string name) => Begin(name, LS_GROUP_LIST);

        internal void BeginMap(string name) => Begin(name, LS_GROUP_MAP);

        internal Listing BeginVariant(string name, string variant)
        {
            fixed (byte* label = Label(name), text = Interop.ShownText(variant))
            {
                Handle.Check(ls_listing_begin_variant(Handle.Value, label, text));
            }
            groups.Push(LS_GROUP_LIST);
            return this;
        }

        internal void End()
        {
            groups.Pop();
            Handle.Check(ls_listing_end(Handle.Value));
        }

        internal void EndTo(int depth)
        {
            while (Depth > depth)
            {
                End();
            }
        }

        internal List<Difference> Differences(Listing other, uint limit)
        {
            uint count;
            other.Handle.Check(ls_listing_diff(Handle.Value, other.Handle.Value, limit, &count));
            var differences = new List<Difference>();
            for (uint index = 0; index < count; index++)
            {
                var found = new LsDifference { size = (uint)sizeof(LsDifference) };
                Handle.Check(ls_listing_difference(Handle.Value, index, &found));
                differences.Add(new Difference(found));
            }
            return differences;
        }

        private void Begin(string name, uint group)
        {
            fixed (byte* label = Label(name))
            {
                Handle.Check(ls_listing_begin(Handle.Value, label, group));
            }
            groups.Push(group);
        }

        private byte[]? Label(string name) =>
            IsUnnamed ? null : Interop.ShownText(string.IsNullOrEmpty(name) ? "?" : name);
    }
}
