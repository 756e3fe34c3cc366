// A game's own transport, in memory: a complete IListener for a host, and an ITransport for each guest.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Tests
{
    internal sealed class Switchboard : IListener
    {
        private readonly Mailbox arrivals = new Mailbox();
        private readonly Dictionary<ulong, Line> lines = new Dictionary<ulong, Line>();
        private ulong lastConnection;

        private enum News { Connected, Message, Closed }

        internal int Connections => lines.Count;

        /// <summary>What a datagram may hold on this network.</summary>
        internal int MaxDatagramBytes { get; set; } = 1024;

        internal int LargestDatagram { get; private set; }

        public void Poll(ListenerInbox inbox)
        {
            while (arrivals.Take(out News news, out ulong connection, out Channel channel,
                out Span<byte> message))
            {
                switch (news)
                {
                    case News.Connected:
                        inbox.Connected(connection, address: connection);
                        break;
                    case News.Message:
                        LargestDatagram = Math.Max(LargestDatagram, channel == Channel.Datagram ? message.Length : 0);
                        inbox.Received(connection, channel, message);
                        break;
                    case News.Closed:
                        inbox.Closed(connection);
                        break;
                }
            }
        }

        public void Send(ulong connection, Channel channel, ReadOnlySpan<byte> message) =>
            lines.GetValueOrDefault(connection)?.Arrivals.Put(News.Message, connection, channel, message);

        public void Close(ulong connection)
        {
            if (lines.Remove(connection, out Line? line))
            {
                line.Arrivals.Put(News.Closed, connection);
            }
        }

        internal ITransport NewLine() => new Line(this);

        private sealed class Line : ITransport
        {
            private readonly Switchboard board;
            private ulong connection;

            internal Line(Switchboard board) => this.board = board;

            internal Mailbox Arrivals { get; private set; } = new Mailbox();

            public void Connect()
            {
                Close();
                (connection, Arrivals) = (++board.lastConnection, new Mailbox());
                board.lines[connection] = this;
                board.arrivals.Put(News.Connected, connection);
                Arrivals.Put(News.Connected, connection);
            }

            public void Poll(TransportInbox inbox)
            {
                while (Arrivals.Take(out News news, out _, out Channel channel,
                    out Span<byte> message))
                {
                    switch (news)
                    {
                        case News.Connected:
                            inbox.Connected(board.MaxDatagramBytes);
                            break;
                        case News.Message:
                            inbox.Received(channel, message);
                            break;
                        case News.Closed:
                            inbox.Closed("the host has hung up");
                            break;
                    }
                }
            }

            public void Send(Channel channel, ReadOnlySpan<byte> message)
            {
                if (board.lines.ContainsKey(connection))
                {
                    board.arrivals.Put(News.Message, connection, channel, message);
                }
            }

            public void Close()
            {
                if (board.lines.Remove(connection))
                {
                    board.arrivals.Put(News.Closed, connection);
                }
            }
        }

        /// <summary>A queue that reuses its memory, so that a session's own garbage can be measured.</summary>
        private sealed class Mailbox
        {
            private readonly Queue<(News, ulong, Channel, byte[] Bytes, int Length)> items = new(256);
            private readonly Stack<byte[]> unused = new(Enumerable.Range(0, 64).Select(_ => new byte[2048]));

            internal void Put(News news, ulong connection, Channel channel = default,
                ReadOnlySpan<byte> body = default)
            {
                byte[] bytes = unused.TryPop(out byte[]? old) && old.Length >= body.Length
                    ? old
                    : new byte[Math.Max(body.Length, 2048)];
                body.CopyTo(bytes);
                items.Enqueue((news, connection, channel, bytes, body.Length));
            }

            /// <summary>The body lasts until the next Put.</summary>
            internal bool Take(out News news, out ulong connection, out Channel channel, out Span<byte> body)
            {
                bool isDue = items.TryPeek(out var item);
                (news, connection, channel, _, _) = item;
                body = item.Bytes.AsSpan(0, item.Length);
                if (isDue)
                {
                    unused.Push(items.Dequeue().Bytes);
                }
                return isDue;
            }
        }
    }
}
