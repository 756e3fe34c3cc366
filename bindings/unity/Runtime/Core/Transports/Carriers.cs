// All the transports of a game's own that one session, list or probe uses.
#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstride
{
    internal sealed class Carriers : IDisposable
    {
        private readonly List<Carrier> all = new List<Carrier>();

        /// <summary>Null without a transport or a listener.</summary>
        internal Carrier? Add(ITransport? transport, IListener? listener = null, IMigration? migration = null)
        {
            if (transport == null && listener == null)
            {
                return null;
            }
            all.Add(new Carrier(transport, listener, migration));
            return all[^1];
        }

        internal void Collect() => all.ForEach(carrier => carrier.Collect());

        internal void Dispatch() => all.ForEach(carrier => carrier.Dispatch());

        public void Dispose()
        {
            all.ForEach(carrier => carrier.Dispose());
            all.Clear();
        }
    }
}
