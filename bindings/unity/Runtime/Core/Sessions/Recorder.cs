// Passes a session's recording on to a game's own stream.
#nullable enable
using System;
using System.IO;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    internal sealed unsafe class Recorder
    {
        /// <summary>Null once it has failed.</summary>
        private Stream? stream;

        internal Recorder(Stream stream)
        {
            this.stream = stream.CanWrite ? stream : throw new ArgumentException("the recording's stream can't be written to");
            ulong made;
            Interop.Check(ls_recording_create(&made));
            Handle = new Handle(nameof(Recorder), made);
        }

        internal Handle Handle { get; }

        /// <summary>Writes what has come. It gives a notice if the stream fails, and drops the bytes from then on.</summary>
        internal Notice? Drain()
        {
            LsBytes bytes;
            Handle.Check(ls_recording_take(Handle.Value, &bytes));
            try
            {
                if (bytes.len > 0 && stream != null)
                {
                    stream.Write(Interop.Bytes(bytes).ToArray(), 0, (int)bytes.len);
                    stream.Flush();
                }
                GC.KeepAlive(Handle);
                return null;
            }
            catch (Exception error) when (error is IOException or ObjectDisposedException or NotSupportedException)
            {
                stream = null;
                return new Notice.RecordingStopped(error.Message);
            }
        }
    }
}
