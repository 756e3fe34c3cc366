// Finding the nearest of several relays.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// Measures the round trip to several relays at once, and finds the nearest that takes new rooms. A round trip is the
    /// shortest of four, and is as exact as the updates are frequent.
    /// </summary>
    public sealed unsafe class RelayProbe : IDisposable
    {
        private readonly Handle handle;
        private readonly string[] urls;
        private readonly Carriers carriers = new Carriers();

        /// <summary>For the URLs of 1 to 32 relays. It connects when it is first updated.</summary>
        public RelayProbe(IEnumerable<string> relayUrls) : this(relayUrls, ls_probe_create) { }

        /// <summary>
        /// The same, reaching each as a session with its options would: with their carrier and CAs, or by their
        /// <see cref="SessionOptions.Transport"/>, in which case the URL only names it.
        /// </summary>
        public RelayProbe(IEnumerable<(string Url, SessionOptions Options)> relays)
        {
            Interop.RequireLibrary();
            (string Url, SessionOptions Options)[] all = relays.ToArray();
            urls = Array.ConvertAll(all, relay => relay.Url);
            var options = new List<NativeOptions>();
            try
            {
                foreach ((_, SessionOptions way) in all)
                {
                    options.Add(new NativeOptions("", 0));
                    options[^1].SetWay(way);
                    options[^1].SetCarrier(carriers.Add(way.Transport));
                }
                handle = Create(urls, (texts, count, made) =>
                {
                    fixed (ulong* first = options.ConvertAll(it => it.Id).ToArray())
                    {
                        return ls_probe_create_with(first, texts, count, made);
                    }
                });
            }
            catch
            {
                carriers.Dispose();
                throw;
            }
            finally
            {
                options.ForEach(it => it.Dispose());
            }
        }

        internal RelayProbe(IEnumerable<string> relayUrls, Creator create)
        {
            Interop.RequireLibrary();
            urls = relayUrls.ToArray();
            handle = Create(urls, create);
        }

        private static Handle Create(string[] urls, Creator create)
        {
            byte[][] texts = Array.ConvertAll(urls, Interop.CText);
            byte*[] starts = new byte*[texts.Length];
            ulong made;
            fixed (byte* joined = texts.SelectMany(text => text).ToArray())
            fixed (byte** first = starts)
            {
                for (int index = 0, offset = 0; index < texts.Length; offset += texts[index++].Length)
                {
                    starts[index] = joined + offset;
                }
                Interop.Check(create(first, (nuint)starts.Length, &made));
            }
            return new Handle(nameof(RelayProbe), made);
        }

        internal delegate int Creator(byte** texts, nuint count, ulong* made);

        /// <summary>Measures without waiting. It gives null, and in the end the nearest relay's URL.</summary>
        /// <param name="now">The time that <see cref="Session.Update"/> would get.</param>
        /// <exception cref="LockstrideException">No relay will do. It is the first one's error.</exception>
        public string? Update(double now)
        {
            int nearest;
            carriers.Collect();
            handle.Check(ls_probe_poll(handle.Value, Interop.Clock(now), &nearest));
            carriers.Dispatch();
            return nearest < 0 ? null : urls[nearest];
        }

        /// <summary>The round trip so far to the relay at this index; null if it hasn't answered, or won't do.</summary>
        public TimeSpan? RoundTrip(int index)
        {
            long micros;
            handle.Check(ls_probe_round_trip(handle.Value, (uint)index, &micros));
            return micros < 0 ? null : Interop.Micros((ulong)micros);
        }

        /// <summary>Ends its connections.</summary>
        public void Dispose()
        {
            handle.Dispose();
            carriers.Dispose();
        }
    }
}
