// Host migration on a game's own network, in memory: each player has an address, and a switchboard once it listens.
using System.Collections.Generic;

namespace Lockstride.Tests
{
    internal sealed class Neighbourhood
    {
        internal Dictionary<string, Switchboard> Listening { get; } = new Dictionary<string, Switchboard>();

        internal IMigration At(string address) => new House(this, address);

        private sealed class House : IMigration
        {
            private readonly Neighbourhood neighbours;

            internal House(Neighbourhood neighbours, string address) => (this.neighbours, Address) = (neighbours, address);

            public string Address { get; }

            public IListener Listen() => neighbours.Listening[Address] = new Switchboard();

            public ITransport? Transport(string address) => neighbours.Listening.GetValueOrDefault(address)?.NewLine();
        }
    }
}
