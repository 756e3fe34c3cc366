// What a game implements to carry a match over a network of its own, such as Steam's.
#nullable enable
using System;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>The two ways in which a message travels. Both keep a message whole.</summary>
    public enum Channel
    {
        /// <summary>
        /// Up to 1,024 bytes that may be lost, repeated or reordered. A network with only reliable delivery may use
        /// that.
        /// </summary>
        Datagram = (int)NativeMethods.LS_CHANNEL_DATAGRAM,
        /// <summary>Up to 128 KiB that arrive once and in order, for as long as the connection lasts.</summary>
        Stream = (int)NativeMethods.LS_CHANNEL_STREAM,
    }

    /// <summary>
    /// A guest's connection to a relay, which has to authenticate and encrypt. The session calls it, on its own thread.
    /// No method may block.
    /// </summary>
    public interface ITransport
    {
        /// <summary>
        /// Starts a new connection, and forgets any earlier one with its unread events. A later poll says what came of
        /// it.
        /// </summary>
        void Connect();

        /// <summary>
        /// Sends a message, or drops it if there is no connection. The bytes last only for this call.
        /// </summary>
        void Send(Channel channel, ReadOnlySpan<byte> message);

        /// <summary>Tells the inbox, in order, all that has happened since the last poll.</summary>
        void Poll(TransportInbox inbox);

        /// <summary>Ends the connection, after trying to deliver the stream messages already sent.</summary>
        void Close();
    }

    /// <summary>A host's side of an <see cref="ITransport"/>: the connections that guests make to it.</summary>
    public interface IListener
    {
        /// <summary>
        /// Sends a message, or drops it if that connection has ended. The bytes last only for this call.
        /// </summary>
        void Send(ulong connection, Channel channel, ReadOnlySpan<byte> message);

        /// <summary>Tells the inbox, in order, all that has happened since the last poll.</summary>
        void Poll(ListenerInbox inbox);

        /// <summary>Ends a connection, after trying to deliver the stream messages already sent.</summary>
        void Close(ulong connection);
    }

    /// <summary>
    /// What host migration needs of a game's own network: that players can reach each other. No member may block.
    /// </summary>
    public interface IMigration
    {
        /// <summary>
        /// The text by which the other players reach this machine, such as its Steam id: up to 1,024 bytes, without
        /// control characters. Null while that is unknown. It is asked in every update, and may change.
        /// </summary>
        string? Address { get; }

        /// <summary>
        /// Starts to listen at that address; null if this machine can't. A guest is asked once, when it has entered a
        /// room. A host has its listener already.
        /// </summary>
        IListener? Listen();

        /// <summary>
        /// A new transport, for one connection to the address that another player has given; null if the text is no
        /// address.
        /// </summary>
        ITransport? Transport(string address);
    }
}
