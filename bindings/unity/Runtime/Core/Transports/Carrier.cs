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
        private readonly ITransport? transport;
        private readonly IListener? listener;
        private readonly TransportInbox transportInbox;
        private readonly ListenerInbox listenerInbox;

        /// <summary>The connections that have lost a message in this frame, and so must end.</summary>
        private readonly List<ulong> broken = new List<ulong>();

        private Carrier(ITransport? transport, IListener? listener)
        {
            ulong made;
            Interop.Check(ls_transport_create(&made));
            (this.transport, this.listener, Handle) = (transport, listener, new Handle("transport", made));
            (transportInbox, listenerInbox) = (new TransportInbox(this), new ListenerInbox(this));
        }

        internal Handle Handle { get; }

        internal ulong GuestConnection { get; private set; }

        internal static Carrier? For(ITransport? transport, IListener? listener) =>
            transport == null && listener == null ? null : new Carrier(transport, listener);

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
            transport?.Poll(transportInbox);
            listener?.Poll(listenerInbox);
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
                        GuestConnection = task.connection;
                        transport?.Connect();
                        break;
                    case LS_TASK_SEND:
                        transport?.Send((Channel)task.channel, Interop.Bytes(task.message));
                        listener?.Send(task.connection, (Channel)task.channel, Interop.Bytes(task.message));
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

        private LsTask NextTask()
        {
            var task = new LsTask { size = (uint)sizeof(LsTask) };
            Handle.Check(ls_transport_poll(Handle.Value, &task));
            return task;
        }

        private void Close(ulong connection)
        {
            transport?.Close();
            listener?.Close(connection);
        }
    }
}
