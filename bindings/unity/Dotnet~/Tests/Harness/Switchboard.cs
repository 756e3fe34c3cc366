// A game's own transport, in memory: a complete IListener for a host, and an ITransport for each guest.
using System;
using System.Collections.Generic;

namespace Lockstride.Tests
{
    internal sealed class Switchboard : IListener
    {
        private readonly Queue<Action<ListenerInbox>> arrivals = new Queue<Action<ListenerInbox>>();
        private readonly Dictionary<ulong, Line> lines = new Dictionary<ulong, Line>();
        private ulong lastConnection;

        internal int Connections => lines.Count;

        public void Poll(ListenerInbox inbox) => Deliver(arrivals, inbox);

        public void Send(ulong connection, Channel channel, ReadOnlySpan<byte> message)
        {
            byte[] copy = message.ToArray();
            lines.GetValueOrDefault(connection)?.Arrivals.Enqueue(inbox => inbox.Received(channel, copy));
        }

        public void Close(ulong connection)
        {
            if (lines.Remove(connection, out Line? line))
            {
                line.Arrivals.Enqueue(inbox => inbox.Closed("the host has hung up"));
            }
        }

        internal ITransport NewLine() => new Line(this);

        private static void Deliver<T>(Queue<Action<T>> waiting, T inbox)
        {
            while (waiting.Count > 0)
            {
                waiting.Dequeue()(inbox);
            }
        }

        private sealed class Line : ITransport
        {
            private readonly Switchboard board;
            private ulong connection;

            internal Line(Switchboard board) => this.board = board;

            internal Queue<Action<TransportInbox>> Arrivals { get; } = new Queue<Action<TransportInbox>>();

            public void Connect()
            {
                Close();
                ulong opened = connection = ++board.lastConnection;
                board.lines[opened] = this;
                board.arrivals.Enqueue(inbox => inbox.Connected(opened, address: opened));
                Arrivals.Clear();
                Arrivals.Enqueue(inbox => inbox.Connected());
            }

            public void Poll(TransportInbox inbox) => Deliver(Arrivals, inbox);

            public void Send(Channel channel, ReadOnlySpan<byte> message)
            {
                (ulong from, byte[] copy) = (connection, message.ToArray());
                if (board.lines.ContainsKey(from))
                {
                    board.arrivals.Enqueue(inbox => inbox.Received(from, channel, copy));
                }
            }

            public void Close()
            {
                ulong closed = connection;
                if (board.lines.Remove(closed))
                {
                    board.arrivals.Enqueue(inbox => inbox.Closed(closed));
                }
            }
        }
    }
}
