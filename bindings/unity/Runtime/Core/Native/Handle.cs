// Something that the library has made, and that must be destroyed once.
#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstride.Native
{
    /// <summary>
    /// The finalizer is the last resort, for what a game forgets and for the editor's unloading of scripts.
    /// </summary>
    internal sealed class Handle : IDisposable
    {
        private readonly string kind;
        private ulong value;

        internal Handle(string kind, ulong value) => (this.kind, this.value) = (kind, value);

        ~Handle() => Destroy();

        internal bool IsDisposed => value == 0;

        /// <summary>When its <see cref="Owner"/> last made or used it.</summary>
        internal long Era { get; set; }

        internal bool IsWorld => kind == nameof(World);

        internal ulong Value =>
            value != 0 ? value : throw new ObjectDisposedException(kind, $"this {kind} has been disposed of");

        public void Dispose()
        {
            Destroy();
            GC.SuppressFinalize(this);
        }

        /// <summary>Checks a call on this handle, and keeps the finalizer away until that has returned.</summary>
        internal void Check(int result)
        {
            Interop.Check(result);
            GC.KeepAlive(this);
        }

        /// <summary>
        /// Moves a call's results from the buffer to the list. If they didn't fit, it grows the buffer and asks for
        /// another call.
        /// </summary>
        internal bool Took<T>(int result, nuint count, ref T[] buffer, List<T> results)
        {
            if (result == NativeMethods.LS_ERROR_TOO_SMALL)
            {
                buffer = new T[2 * count];
                return false;
            }
            Check(result);
            results.Clear();
            for (nuint index = 0; index < count; index++)
            {
                results.Add(buffer[index]);
            }
            return true;
        }

        private void Destroy()
        {
            if (value != 0)
            {
                // It fails only for a handle that is gone already.
                _ = NativeMethods.ls_destroy(value);
                value = 0;
            }
        }
    }
}
