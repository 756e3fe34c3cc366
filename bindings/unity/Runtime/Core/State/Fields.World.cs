// The fields that the native library stores and checks: maps, worlds, what teams see, and groups.
#nullable enable
using System;

namespace Lockstride
{
    public sealed partial class Fields
    {
        /// <summary>A map. It never changes, so it belongs in the setup.</summary>
        public void Field(string name, ref Map value)
        {
            if (Passes(name, ref value))
            {
                return;
            }
            byte[] stored = IsReading || Outline != null
                ? Array.Empty<byte>()
                : (value ?? throw Malformed(name, "it is null")).Stored;
            Field(name, ref stored);
            try
            {
                value = IsReading ? Map.Load(stored) : value;
            }
            catch (LockstrideException error)
            {
                throw Malformed(name, error.Message);
            }
        }

        /// <summary>
        /// A world, which is stored without the map that it was made with. Reading makes a new one, and checks all of
        /// it.
        /// </summary>
        public void Field(string name, ref World value, Map map)
        {
            if (OutlinesBlock(name) || CopiesNative(name, ref value))
            {
                return;
            }
            if (!IsReading)
            {
                WriteBlock((value ?? throw Malformed(name, "it is null")).Save());
                GC.KeepAlive(value);
                return;
            }
            Span<byte> saved = ReadBlock(name);
            listing?.AddWorld(name, saved);
            try
            {
                value = World.Load(map, saved);
            }
            catch (LockstrideException error)
            {
                throw Malformed(name, error.Message);
            }
        }

        /// <summary>What a team sees. Reading makes a new one.</summary>
        public void Field(string name, ref Visibility value)
        {
            if (OutlinesBlock(name) || CopiesNative(name, ref value))
            {
                return;
            }
            if (!IsReading)
            {
                WriteBlock((value ?? throw Malformed(name, "it is null")).Save());
                GC.KeepAlive(value);
                return;
            }
            Span<byte> saved = ReadBlock(name);
            listing?.AddVisibility(name, saved);
            try
            {
                value = Visibility.Load(saved);
            }
            catch (LockstrideException error)
            {
                throw Malformed(name, error.Message);
            }
        }

        /// <summary>A seat's latest selections. Reading makes a new one.</summary>
        public void Field(string name, ref Groups value)
        {
            if (OutlinesBlock(name) || CopiesNative(name, ref value))
            {
                return;
            }
            if (!IsReading)
            {
                WriteBlock((value ?? throw Malformed(name, "it is null")).Save());
                GC.KeepAlive(value);
                return;
            }
            Span<byte> saved = ReadBlock(name);
            listing?.AddGroups(name, saved);
            try
            {
                value = Groups.Load(saved);
            }
            catch (LockstrideException error)
            {
                throw Malformed(name, error.Message);
            }
        }
    }
}
