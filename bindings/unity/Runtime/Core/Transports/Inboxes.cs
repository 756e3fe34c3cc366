// Where a game's transport reports what has happened.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>Is told, during <see cref="ITransport.Poll"/>, what has happened to a guest's connection.</summary>
    public sealed class TransportInbox
    {
        private readonly Carrier carrier;

        internal TransportInbox(Carrier carrier, ITransport transport) => (this.carrier, Transport) = (carrier, transport);

        internal ITransport Transport { get; }

        /// <summary>The library's number for its latest connection.</summary>
        internal ulong Connection { get; set; }

        internal bool IsForOneConnection { get; set; }

        internal bool HasEnded { get; set; }

        /// <summary>Messages can now be sent.</summary>
        public void Connected() => Connected(int.MaxValue);

        /// <summary>
        /// The same, on a connection that carries less than 1,024 bytes in a datagram. Neither end then sends more than
        /// this, which is from 256 up.
        /// </summary>
        public void Connected(int maxDatagramBytes)
        {
            carrier.LimitDatagrams(maxDatagramBytes);
            carrier.Opened(Connection, 0);
        }

        /// <summary>
        /// A message has come. If it is too long for its channel, or 32 MiB wait already, the connection is closed.
        /// </summary>
        public void Received(Channel channel, ReadOnlySpan<byte> message) =>
            carrier.Received(Connection, channel, message);

        /// <summary>
        /// The connection could not be made, or has ended. A session in a match tries again, unless the reason is
        /// permanent.
        /// </summary>
        public void Closed(string reason, bool isPermanent = false)
        {
            HasEnded = true;
            carrier.Closed(Connection, reason, isPermanent);
        }

        /// <summary>
        /// The other machine has answered that nothing listens there. With migration, a small group then plays on sooner.
        /// </summary>
        public void Refused(string reason)
        {
            HasEnded = true;
            carrier.Refused(Connection, reason);
        }
    }

    /// <summary>Is told, during <see cref="IListener.Poll"/>, what has happened to a host's connections.</summary>
    public sealed class ListenerInbox
    {
        private readonly Carrier carrier;

        internal ListenerInbox(Carrier carrier) => this.carrier = carrier;

        /// <summary>A guest has connected.</summary>
        /// <param name="connection">A number below 2^63 that no earlier connection had.</param>
        /// <param name="address">
        /// For the limits per address: any number that a stranger can't change at will, such as a Steam id.
        /// </param>
        public void Connected(ulong connection, ulong address) => carrier.Opened(connection, address);

        /// <inheritdoc cref="TransportInbox.Received"/>
        public void Received(ulong connection, Channel channel, ReadOnlySpan<byte> message) =>
            carrier.Received(connection, channel, message);

        /// <summary>A connection has ended.</summary>
        public void Closed(ulong connection) => carrier.Closed(connection, "the guest has gone", isPermanent: false);
    }
}
