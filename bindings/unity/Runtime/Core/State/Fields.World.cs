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
        public void Field(string name, ref World value, Map map) => NativePart(name, ref value, map,
            (ground, saved) => World.Load(ground, saved), (into, label, saved) => into.AddWorld(label, saved));

        /// <summary>What a team sees. Reading makes a new one.</summary>
        public void Field(string name, ref Visibility value) => NativePart(name, ref value, null!,
            (_, saved) => Visibility.Load(saved), (into, label, saved) => into.AddVisibility(label, saved));

        /// <summary>A seat's latest selections. Reading makes a new one.</summary>
        public void Field(string name, ref Groups value) => NativePart(name, ref value, null!,
            (_, saved) => Groups.Load(saved), (into, label, saved) => into.AddGroups(label, saved));

        private delegate T Loader<T>(Map map, Span<byte> saved);

        private delegate void Lister(Listing into, string label, Span<byte> saved);

        private void NativePart<T>(string name, ref T value, Map map, Loader<T> load, Lister list) where T : class, INativePart<T>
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
            if (listing != null)
            {
                list(listing, name, saved);
            }
            try
            {
                value = load(map, saved);
            }
            catch (LockstrideException error)
            {
                throw Malformed(name, error.Message);
            }
        }
    }
}
