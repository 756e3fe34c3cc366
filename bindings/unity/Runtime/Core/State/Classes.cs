// The classes that a game has registered, by id and by type.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride
{
    internal sealed class Classes
    {
        private readonly Dictionary<ulong, Entry> byId = new Dictionary<ulong, Entry>();
        private readonly Dictionary<Type, int> ids = new Dictionary<Type, int>();

        internal IEnumerable<Entry> InOrder => byId.Values.OrderBy(entry => entry.Id);

        internal void Add(int id, Type type, Func<IState> create)
        {
            if (id < 1)
            {
                throw new ArgumentException($"{type.Name} has the id {id}, and ids start at 1", nameof(id));
            }
            if (byId.TryGetValue((ulong)id, out Entry? holder))
            {
                throw new ArgumentException($"{type.Name} and {holder.Type.Name} both have the id {id}", nameof(id));
            }
            if (!ids.TryAdd(type, id))
            {
                throw new ArgumentException($"{type.Name} is registered twice, as {ids[type]} and as {id}", nameof(id));
            }
            byId.Add((ulong)id, new Entry(id, type, create));
        }

        internal bool TryGetId(IState value, out int id) => ids.TryGetValue(value.GetType(), out id);

        /// <summary>A new object of that class, or null if there is none or it is no T.</summary>
        internal T? Create<T>(ulong id, Parts? reused) where T : class =>
            byId.TryGetValue(id, out Entry? entry) && typeof(T).IsAssignableFrom(entry.Type)
                ? (T)(reused?.Object(entry) ?? entry.Create())
                : null;

        internal sealed class Entry
        {
            internal Entry(int id, Type type, Func<IState> create) => (Id, Type, Create) = (id, type, create);

            internal int Id { get; }

            internal Type Type { get; }

            internal Func<IState> Create { get; }
        }
    }
}
