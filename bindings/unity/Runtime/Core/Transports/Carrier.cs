// Passes messages between the library and a game's transport or listener, before and after each frame.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    internal sealed unsafe class Carrier : IDisposable
    {
        /// <summary>That of the transport that the game has given, which lasts from connection to connection.</summary>
        private readonly TransportInbox? toHost;
        /// <summary>That one, and one for each open connection to another player.</summary>
        private readonly List<TransportInbox> lines = new List<TransportInbox>();
        private readonly IMigration? migration;
        private readonly ListenerInbox listenerInbox;
        /// <summary>The connections that have lost a message in this frame, and so must end.</summary>
        private readonly List<ulong> broken = new List<ulong>();
        private IListener? listener;
        private string? address;

        internal Carrier(ITransport? transport, IListener? listener, IMigration? migration)
        {
            ulong made;
            Interop.Check(ls_transport_create(&made));
            (this.listener, this.migration, Handle) = (listener, migration, new Handle("transport", made));
            listenerInbox = new ListenerInbox(this);
            if (transport != null)
            {
                // No listener gives this number, and the library has yet to give one.
                toHost = new TransportInbox(this, transport) { Connection = ulong.MaxValue };
                lines.Add(toHost);
            }
            if (migration != null)
            {
                Handle.Check(ls_transport_enable_migration(Handle.Value));
            }
        }

        internal Handle Handle { get; }

        /// <summary>Sends the last words of a session that has been destroyed.</summary>
        public void Dispose()
        {
            using (Handle)
            {
                Dispatch();
            }
        }

        internal void Collect()
        {
            lines.RemoveAll(line => line.HasEnded && line.IsForOneConnection);
            foreach (TransportInbox line in lines)
            {
                line.Transport.Poll(line);
            }
            listener?.Poll(listenerInbox);
            TellAddress();
        }

        internal void Dispatch()
        {
            foreach (ulong connection in broken)
            {
                Close(connection);
                Closed(connection, "the other side sent too much", isPermanent: false);
            }
            broken.Clear();
            for (LsTask task = NextTask(); task.kind != LS_TASK_NONE; task = NextTask())
            {
                switch (task.kind)
                {
                    case LS_TASK_CONNECT:
                        Connect(task.connection, Interop.TextOrNull(task.message.data));
                        break;
                    case LS_TASK_LISTEN:
                        listener = migration?.Listen();
                        break;
                    case LS_TASK_SEND:
                        Send(task.connection, (Channel)task.channel, Interop.Bytes(task.message));
                        break;
                    case LS_TASK_CLOSE:
                        Close(task.connection);
                        break;
                }
            }
        }

        internal void LimitDatagrams(int bytes) =>
            Handle.Check(ls_transport_set_max_datagram_bytes(Handle.Value, (nuint)Math.Max(bytes, 0)));

        internal void Opened(ulong connection, ulong address)
        {
            int result = ls_transport_opened(Handle.Value, connection, address);
            if (result == LS_ERROR_FULL)
            {
                broken.Add(connection);
                return;
            }
            Handle.Check(result);
        }

        // What a stranger sends must not throw out of the game's frame.
        internal void Received(ulong connection, Channel channel, ReadOnlySpan<byte> message)
        {
            var length = (nuint)message.Length;
            fixed (byte* data = &MemoryMarshal.GetReference(message))
            {
                if (!broken.Contains(connection)
                    && ls_transport_received(Handle.Value, connection, (uint)channel, data, length) != LS_OK)
                {
                    broken.Add(connection);
                }
            }
        }

        internal void Closed(ulong connection, string reason, bool isPermanent)
        {
            fixed (byte* text = Interop.ShownText(reason))
            {
                // If there is no room to say so, the silence will.
                int result = ls_transport_closed(Handle.Value, connection, text, Interop.Flag(isPermanent));
                Handle.Check(result == LS_ERROR_FULL ? LS_OK : result);
            }
        }

        internal void Refused(ulong connection, string reason)
        {
            fixed (byte* text = Interop.ShownText(reason))
            {
                int result = ls_transport_refused(Handle.Value, connection, text);
                Handle.Check(result == LS_ERROR_FULL ? LS_OK : result);
            }
        }

        private LsTask NextTask()
        {
            var task = new LsTask { size = (uint)sizeof(LsTask) };
            Handle.Check(ls_transport_poll(Handle.Value, &task));
            return task;
        }

        /// <summary>Only a machine that listens is offered as a successor.</summary>
        private void TellAddress()
        {
            string? now = listener == null ? null : migration?.Address;
            if (now != address)
            {
                address = now;
                fixed (byte* text = Interop.CText(now ?? ""))
                {
                    Handle.Check(ls_transport_set_address(Handle.Value, text));
                }
            }
        }

        private void Connect(ulong connection, string? to)
        {
            TransportInbox? line = to == null ? toHost : NewLine(to);
            if (line == null)
            {
                Closed(connection, "another player's address is no address", isPermanent: false);
                return;
            }
            line.Connection = connection;
            line.Transport.Connect();
        }

        private TransportInbox? NewLine(string to)
        {
            if (migration?.Transport(to) is not ITransport transport)
            {
                return null;
            }
            var line = new TransportInbox(this, transport) { IsForOneConnection = true };
            lines.Add(line);
            return line;
        }

        private void Send(ulong connection, Channel channel, ReadOnlySpan<byte> message)
        {
            LineOf(connection)?.Transport.Send(channel, message);
            ListenerOf(connection)?.Send(connection, channel, message);
        }

        private void Close(ulong connection)
        {
            if (LineOf(connection) is TransportInbox line)
            {
                line.HasEnded = true;
                line.Transport.Close();
            }
            ListenerOf(connection)?.Close(connection);
        }

        private TransportInbox? LineOf(ulong connection)
        {
            foreach (TransportInbox line in lines)
            {
                if (line.Connection == connection)
                {
                    return line;
                }
            }
            return null;
        }

        /// <summary>Beside a listener, the library's own numbers begin at 2^63.</summary>
        private IListener? ListenerOf(ulong connection) => connection <= long.MaxValue ? listener : null;
    }
}
