// The fields that hold dictionaries and sets. They are stored in the order of their keys' bytes, so neither a hash table's
// order nor the order of adding to it reaches a snapshot.
#nullable enable
using System;
using System.Collections.Generic;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed partial class Fields
    {
        /// <summary>The most keys that one is compared with, on average, as a table is read.</summary>
        internal const int LongestChain = 1024;

        private const string Collides = "its keys' hash codes are too much alike: use a SortedDictionary or a SortedSet";

        /// <summary>The buffers that aren't in use, by their types, so that a save makes no garbage.</summary>
        private readonly Dictionary<Type, Stack<object>> spare = new Dictionary<Type, Stack<object>>();
        private Comparison<Tape.Mark>? byBytes;

        /// <summary>Whether every peer has to take or refuse these bytes alike, whatever its hash codes.</summary>
        private bool isJudgedByAll;

        /// <summary>
        /// A dictionary of flags, numbers, vectors, angles, times, ids or enums. Its keys are any of those, texts, or structs
        /// that have no more than such fields. The rules may look things up in any kind, but must go through only one that is
        /// sorted, as the order of a hash table changes when it is loaded.
        /// </summary>
        public void Values<TKey, TValue>(string name, IDictionary<TKey, TValue> dictionary)
            where TKey : unmanaged where TValue : unmanaged =>
            Pairs(name, dictionary, KeyOf<TKey>(name), DescriberOf<TValue>(name));

        /// <summary>The same by texts. One that is sorted needs <see cref="StringComparer.Ordinal"/>.</summary>
        public void Values<TValue>(string name, IDictionary<string, TValue> dictionary) where TValue : unmanaged =>
            Pairs(name, dictionary, Describers.Text, DescriberOf<TValue>(name));

        /// <summary>A dictionary of texts.</summary>
        public void Values<TKey>(string name, IDictionary<TKey, string> dictionary) where TKey : unmanaged =>
            Pairs(name, dictionary, KeyOf<TKey>(name), Describers.Text);

        /// <summary>The same by texts.</summary>
        public void Values(string name, IDictionary<string, string> dictionary) =>
            Pairs(name, dictionary, Describers.Text, Describers.Text);

        /// <summary>A dictionary of structs with fields of their own, each of which is read into its default value.</summary>
        public void Structs<TKey, TValue>(string name, IDictionary<TKey, TValue> dictionary)
            where TKey : unmanaged where TValue : struct, IState =>
            Pairs(name, dictionary, KeyOf<TKey>(name), StructOf<TValue>());

        /// <summary>The same by texts.</summary>
        public void Structs<TValue>(string name, IDictionary<string, TValue> dictionary) where TValue : struct, IState =>
            Pairs(name, dictionary, Describers.Text, StructOf<TValue>());

        /// <summary>A dictionary of objects of any registered classes, none of them null.</summary>
        public void Objects<TKey, TValue>(string name, IDictionary<TKey, TValue> dictionary)
            where TKey : unmanaged where TValue : class, IState =>
            Pairs(name, dictionary, KeyOf<TKey>(name), ObjectOf<TValue>());

        /// <summary>The same by texts.</summary>
        public void Objects<TValue>(string name, IDictionary<string, TValue> dictionary) where TValue : class, IState =>
            Pairs(name, dictionary, Describers.Text, ObjectOf<TValue>());

        /// <summary>A set of anything that can be a dictionary's key. The rules must go through only one that is sorted.</summary>
        public void Values<T>(string name, ISet<T> set) where T : unmanaged => Members(name, set, KeyOf<T>(name));

        /// <summary>A set of texts. One that is sorted needs <see cref="StringComparer.Ordinal"/>.</summary>
        public void Values(string name, ISet<string> set) => Members(name, set, Describers.Text);

        private Describer<T> KeyOf<T>(string name) where T : unmanaged =>
            Key<T>.Describe ??= default(T) is IState ? new Describer<T>(DescribeBoxed) : DescriberOf<T>(name);

        // A method can't have a second overload that differs only in a constraint.
        private static void DescribeBoxed<T>(Fields fields, ref T key) where T : unmanaged
        {
            var boxed = (IState)key;
            fields.Field(Item, boxed);
            key = (T)boxed;
        }

        private void Pairs<TKey, TValue>(string name, IDictionary<TKey, TValue> dictionary, Describer<TKey> key,
            Describer<TValue> value) where TKey : notnull
        {
            RequireOneOrder(name, (dictionary as SortedDictionary<TKey, TValue>)?.Comparer
                ?? (dictionary as SortedList<TKey, TValue>)?.Comparer);
            if (OutlinesMap(name, key, value))
            {
                return;
            }
            int count = BeginMap(name, (dictionary ?? throw Missing(name)).Count);
            if (IsReading)
            {
                ReadPairs(dictionary, count, key, value);
            }
            else
            {
                KeyValuePair<TKey, TValue>[] pairs = TakeCopy(dictionary);
                List<Tape.Mark> order = Sorted(pairs, count, pair => pair.Key, key);
                foreach (Tape.Mark mark in order)
                {
                    TValue item = pairs[mark.Index].Value;
                    DescribeKey(key, pairs[mark.Index].Key);
                    value(this, ref item);
                }
                GiveBack(pairs, count, order);
            }
            Leave();
        }

        private void ReadPairs<TKey, TValue>(IDictionary<TKey, TValue> dictionary, int count, Describer<TKey> key,
            Describer<TValue> value) where TKey : notnull
        {
            dictionary.Clear();
            bool isLarge = IsLarge(count, dictionary is SortedDictionary<TKey, TValue> or SortedList<TKey, TValue>);
            if (isLarge && dictionary is SortedList<TKey, TValue> list)
            {
                ReadInOrderOf(list.Comparer, dictionary, count, key, value);
                return;
            }
            Chains<TKey>? chains = isLarge ? Chains<TKey>.Of(dictionary, count) : null;
            for (Tape.Mark last = default; dictionary.Count < count;)
            {
                (TKey read, TValue item) = (ReadKey(key, ref last), default!);
                value(this, ref item);
                Require(chains?.Add(read) != false, Collides);
                Require(dictionary.TryAdd(read, item), "a key comes twice");
            }
        }

        /// <summary>For a sorted list, which moves its items for each key that isn't its greatest.</summary>
        private void ReadInOrderOf<TKey, TValue>(IComparer<TKey> comparer, IDictionary<TKey, TValue> list, int count,
            Describer<TKey> key, Describer<TValue> value) where TKey : notnull
        {
            (var keys, var items, var order) = (new List<TKey>(), new List<TValue>(), new List<int>());
            for (Tape.Mark last = default; order.Count < count; order.Add(order.Count))
            {
                keys.Add(ReadKey(key, ref last));
                TValue item = default!;
                value(this, ref item);
                items.Add(item);
            }
            order.Sort((one, other) => comparer.Compare(keys[one], keys[other]));
            foreach (int index in order)
            {
                Require(list.TryAdd(keys[index], items[index]), "a key comes twice");
            }
        }

        /// <summary>Whether the wrong keys could make it slow to read. A copy's keys are the game's own.</summary>
        private bool IsLarge(int count, bool isSorted)
        {
            bool isLarge = count > LongestChain && parts == null;
            Require(!isLarge || isSorted || !isJudgedByAll,
                "a hash table in a command has at most 1,024 keys: use a list, or a sorted collection");
            return isLarge;
        }

        private void Members<T>(string name, ISet<T> set, Describer<T> key) where T : notnull
        {
            RequireOneOrder(name, (set as SortedSet<T>)?.Comparer);
            if (OutlinesMap(name, key, Describers.Member))
            {
                return;
            }
            int count = BeginMap(name, (set ?? throw Missing(name)).Count);
            if (IsReading)
            {
                set.Clear();
                Chains<T>? chains = IsLarge(count, set is SortedSet<T>) ? Chains<T>.Of(set, count) : null;
                for (Tape.Mark last = default; set.Count < count;)
                {
                    T read = ReadKey(key, ref last);
                    Require(chains?.Add(read) != false, Collides);
                    Require(set.Add(read), "a key comes twice");
                    listing?.Add(Item, LS_TYPE_BOOL, true);
                }
            }
            else
            {
                T[] members = TakeCopy(set);
                List<Tape.Mark> order = Sorted(members, count, member => member, key);
                foreach (Tape.Mark mark in order)
                {
                    DescribeKey(key, members[mark.Index]);
                }
                GiveBack(members, count, order);
            }
            Leave();
        }

        private void RequireOneOrder(string name, object? comparer)
        {
            bool isOrdinal = comparer == StringComparer.Ordinal || comparer == StringComparer.OrdinalIgnoreCase;
            if (comparer == Comparer<string>.Default || (comparer is StringComparer && !isOrdinal))
            {
                throw Malformed(name, "its order follows each machine's language: make it with StringComparer.Ordinal");
            }
        }

        private int BeginMap(string name, int count)
        {
            count = Count(name, count);
            Enter(name);
            listing?.BeginMap(name);
            return count;
        }

        /// <summary>A map shows one blank entry, unless it is within an entry of the same type.</summary>
        private bool OutlinesMap<TKey, TValue>(string name, Describer<TKey> key, Describer<TValue> value)
        {
            if (Outline == null)
            {
                return false;
            }
            BeginMap(name, 0);
            if (outlinedItems.Add(typeof(KeyValuePair<TKey, TValue>)))
            {
                (TKey blankKey, TValue blankValue) = (default!, default!);
                key(this, ref blankKey);
                value(this, ref blankValue);
                outlinedItems.Remove(typeof(KeyValuePair<TKey, TValue>));
            }
            Leave();
            return true;
        }

        /// <summary>Only one order is read, so that what was read is written back as the same bytes.</summary>
        private T ReadKey<T>(Describer<T> describe, ref Tape.Mark last)
        {
            int start = tape.Position;
            T key = DescribeKey(describe, default!);
            var mark = new Tape.Mark(start, tape.Position - start, 0);
            Require(parts != null || tape.Compare(last, mark) < 0, "its keys are out of order");
            last = mark;
            return key;
        }

        private T DescribeKey<T>(Describer<T> describe, T key)
        {
            DescribeItem(describe, ref key);
            return key;
        }

        /// <summary>Writes the keys only to compare them. A copy is never hashed, and keeps the order that they have.</summary>
        private List<Tape.Mark> Sorted<TEntry, TKey>(TEntry[] entries, int count, Func<TEntry, TKey> keyOf,
            Describer<TKey> describe)
        {
            List<Tape.Mark> order = Take<List<Tape.Mark>>() ?? new List<Tape.Mark>();
            int origin = tape.Position;
            for (int index = 0; index < count; index++)
            {
                int start = tape.Position;
                if (parts == null)
                {
                    DescribeKey(describe, keyOf(entries[index]));
                }
                order.Add(new Tape.Mark(start, tape.Position - start, index));
            }
            if (parts == null)
            {
                order.Sort(byBytes ??= tape.Compare);
                for (int index = 1; index < count; index++)
                {
                    if (tape.Compare(order[index - 1], order[index]) == 0)
                    {
                        throw Malformed(null, "two of its keys differ only in a field that isn't described");
                    }
                }
            }
            tape.Rewind(origin);
            return order;
        }

        private T[] TakeCopy<T>(ICollection<T> entries)
        {
            T[] copy = Take<T[]>() is { } old && old.Length >= entries.Count ? old : new T[2 * entries.Count];
            entries.CopyTo(copy, 0);
            return copy;
        }

        private T? Take<T>() where T : class
        {
            if (!spare.TryGetValue(typeof(T), out Stack<object>? buffers))
            {
                spare.Add(typeof(T), buffers = new Stack<object>());
            }
            return buffers.Count > 0 ? (T)buffers.Pop() : null;
        }

        private void GiveBack<T>(T[] copy, int count, List<Tape.Mark> order)
        {
            Array.Clear(copy, 0, count);
            order.Clear();
            spare[typeof(T[])].Push(copy);
            spare[typeof(List<Tape.Mark>)].Push(order);
        }

        private static class Key<T>
        {
            internal static Describer<T>? Describe;
        }

        private static class Describers
        {
            internal static readonly Describer<string> Text = (Fields fields, ref string text) => fields.Field(Item, ref text);

            /// <summary>A set is listed as a map, so that a report names the members that one side lacks.</summary>
            internal static readonly Describer<bool> Member =
                (Fields fields, ref bool isMember) => fields.listing?.Add(Item, LS_TYPE_BOOL, isMember);
        }
    }
}
