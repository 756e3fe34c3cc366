// Keeps events while the library sorts them into cues. It knows each by a key and a ticket.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    internal sealed unsafe class CueDesk
    {
        /// <summary>An event's last cue comes within a few ticks of its tick's confirmation.</summary>
        private const int KeptTicks = 16;
        private const int KeyDepth = 3;

        private readonly List<(long Tick, object Event)> kept = new();
        private readonly Dictionary<Type, FieldInfo[]> fields = new Dictionary<Type, FieldInfo[]>();
        private long firstTicket;

        internal void Emit(Handle session, Tick tick)
        {
            foreach (object happening in tick.Events)
            {
                long ticket = firstTicket + kept.Count;
                session.Check(ls_session_emit(session.Value, Key(happening, KeyDepth), (byte*)&ticket, sizeof(long)));
                kept.Add((tick.Number, happening));
            }
        }

        internal void Read(Handle session, nuint count, long confirmedTick, List<Cue> cues)
        {
            for (nuint index = 0; index < count; index++)
            {
                var raw = new LsCue { size = (uint)sizeof(LsCue) };
                session.Check(ls_session_cue(session.Value, index, &raw));
                long ticket;
                Interop.Bytes(raw.@event).CopyTo(new Span<byte>(&ticket, sizeof(long)));
                cues.Add(new Cue(raw, kept[(int)(ticket - firstTicket)].Event));
            }
            int old = 0;
            while (old < kept.Count && kept[old].Tick + KeptTicks < confirmedTick)
            {
                old++;
            }
            kept.RemoveRange(0, old);
            firstTicket += old;
        }

        /// <summary>A tick that runs again makes new objects, so a hash of an object's identity won't do.</summary>
        private ulong Key(object? value, int depth)
        {
            if (value == null)
            {
                return 0;
            }
            ulong key = Mixed(0, (uint)value.GetType().GetHashCode());
            int own = value.GetHashCode();
            if (own != RuntimeHelpers.GetHashCode(value))
            {
                return Mixed(key, (uint)own);
            }
            if (depth == 0)
            {
                return key;
            }
            if (value is System.Collections.IList items)
            {
                foreach (object? item in items)
                {
                    key = Mixed(key, Key(item, depth - 1));
                }
                return key;
            }
            if (!fields.TryGetValue(value.GetType(), out FieldInfo[]? all))
            {
                fields.Add(value.GetType(), all = Blank.FieldsOf(value.GetType()).ToArray());
            }
            foreach (FieldInfo field in all)
            {
                key = Mixed(key, Key(field.GetValue(value), depth - 1));
            }
            return key;
        }

        private static ulong Mixed(ulong key, ulong part) => unchecked((key ^ (key >> 29) ^ part) * 0x9e3779b97f4a7c15);
    }
}
