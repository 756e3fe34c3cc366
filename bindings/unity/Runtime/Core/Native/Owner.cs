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

        /// <summary>Each copy into the state begins one. What a blank state was made with is of era 0, and stays.</summary>
        private long era;

        /// <summary>A new handle, which is the running state's if there is one.</summary>
        internal static Handle Adopt(string kind, ulong value)
        {
            var handle = new Handle(kind, value) { Era = current?.era ?? 0 };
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

        internal void BeginEra() => era++;

        internal void Renew(Handle handle) => handle.Era = era;

        /// <summary>Frees what the state that has been overwritten had made.</summary>
        internal void FreeEarlierEras()
        {
            foreach (Handle handle in handles)
            {
                if (handle.Era > 0 && handle.Era < era && !handle.IsDisposed)
                {
                    handle.Dispose();
                }
            }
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
