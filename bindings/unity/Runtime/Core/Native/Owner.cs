// Frees the native parts of a state along with it, even if the game's code threw before it had stored them anywhere.
#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstride.Native
{
    /// <summary>Owns the handles that are made on this thread while a state's code runs.</summary>
    internal sealed class Owner : IDisposable
    {
        [ThreadStatic]
        private static Owner? current;

        private readonly List<Handle> handles = new List<Handle>();

        /// <summary>A new handle, which is the running state's if there is one.</summary>
        internal static Handle Adopt(string kind, ulong value)
        {
            var handle = new Handle(kind, value);
            current?.handles.RemoveAll(old => old.IsDisposed);
            current?.handles.Add(handle);
            return handle;
        }

        internal Scope Enter()
        {
            var scope = new Scope(current);
            current = this;
            return scope;
        }

        /// <summary>Has each world keep its positions, to be drawn from.</summary>
        internal void KeepPositions()
        {
            foreach (Handle handle in handles)
            {
                if (handle.IsWorld && !handle.IsDisposed)
                {
                    handle.Check(NativeMethods.ls_world_keep_positions(handle.Value));
                }
            }
        }

        public void Dispose() => handles.ForEach(handle => handle.Dispose());

        internal readonly ref struct Scope
        {
            private readonly Owner? outer;

            internal Scope(Owner? outer) => this.outer = outer;

            public void Dispose() => current = outer;
        }
    }
}
