// A relay's list of rooms.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// The <see cref="SessionOptions.IsListed">listed</see> rooms of one relay that have a free seat, a page at a time. It
    /// has a connection only while it fetches a page.
    /// </summary>
    public sealed unsafe class RoomList : IDisposable
    {
        private readonly Handle handle;
        private readonly Carriers carriers;

        internal RoomList(Handle handle, Carriers carriers) => (this.handle, this.carriers) = (handle, carriers);

        /// <summary>The last page that has come: up to 32 rooms, in the order of their names.</summary>
        public IReadOnlyList<ListedRoom> Rooms { get; private set; } = Array.Empty<ListedRoom>();

        /// <summary>Whether another page follows it.</summary>
        public bool HasMore { get; private set; }

        /// <summary>Whether a page is on its way.</summary>
        public bool IsFetching { get; private set; } = true;

        /// <summary>Starts to fetch the first page of the rooms of this version of the game.</summary>
        /// <param name="rules">The game.</param>
        /// <param name="relayUrl">The relay.</param>
        /// <param name="properties">The <see cref="SessionOptions.Properties"/> that a room must have.</param>
        public static RoomList Open<TGame>(Rules<TGame> rules, string relayUrl,
            IEnumerable<KeyValuePair<string, string>>? properties = null) where TGame : Game
        {
            Interop.RequireLibrary();
            using NativeOptions native = rules.NewOptions(rules.Version);
            native.SetProperties(properties ?? Array.Empty<KeyValuePair<string, string>>());
            return new RoomList(native.ListRooms(relayUrl), new Carriers());
        }

        /// <summary>
        /// The same for the relay that these options would reach: with their properties, their carrier and CAs, or their
        /// <see cref="SessionOptions.Transport"/> in place of the URL.
        /// </summary>
        public static RoomList OpenWith<TGame>(Rules<TGame> rules, string relayUrl, SessionOptions options) where TGame : Game
        {
            Interop.RequireLibrary();
            using NativeOptions native = rules.NewOptions(rules.Version);
            native.Apply(options, rules.NewFields(rules.Version));
            var carriers = new Carriers();
            try
            {
                native.SetCarrier(carriers.Add(options.Transport));
                return new RoomList(native.ListRooms(relayUrl), carriers);
            }
            catch
            {
                carriers.Dispose();
                throw;
            }
        }

        /// <summary>Works on the page without waiting. True in the one call in which it comes.</summary>
        /// <param name="now">The time that <see cref="Session.Update"/> would get.</param>
        /// <exception cref="LockstrideException">
        /// The relay can't be reached, or was silent for 10 s. That is thrown once for each page.
        /// </exception>
        public bool Update(double now)
        {
            if (!IsFetching)
            {
                return false;
            }
            var page = new LsRoomPage { size = (uint)sizeof(LsRoomPage) };
            carriers.Collect();
            int result = ls_rooms_poll(handle.Value, Interop.Clock(now), &page);
            IsFetching = result == LS_OK && page.is_ready == 0;
            handle.Check(result);
            carriers.Dispatch();
            if (IsFetching)
            {
                return false;
            }
            var rooms = new ListedRoom[page.room_count];
            for (uint index = 0; index < rooms.Length; index++)
            {
                rooms[index] = new ListedRoom(handle, index);
            }
            (Rooms, HasMore) = (rooms, page.has_more != 0);
            return true;
        }

        /// <summary>Asks for the first page anew.</summary>
        public void Refresh() => Fetch(isNext: false);

        /// <summary>Asks for the next page, if <see cref="HasMore"/>.</summary>
        public void NextPage() => Fetch(isNext: true);

        /// <summary>Ends its connection.</summary>
        public void Dispose()
        {
            handle.Dispose();
            carriers.Dispose();
        }

        private void Fetch(bool isNext)
        {
            if (!isNext || HasMore)
            {
                handle.Check(ls_rooms_fetch(handle.Value, Interop.Flag(isNext)));
                (IsFetching, HasMore) = (true, false);
            }
        }
    }
}
