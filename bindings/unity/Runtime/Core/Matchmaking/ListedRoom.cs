// A room on a relay's list.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// A listed room that has a free seat. Its texts are a stranger's: they hold no control characters, but may hold
    /// rich-text tags.
    /// </summary>
    public sealed unsafe class ListedRoom
    {
        internal ListedRoom(Handle rooms, uint index)
        {
            var raw = new LsListedRoom { size = (uint)sizeof(LsListedRoom) };
            rooms.Check(ls_rooms_room(rooms.Value, index, &raw));
            (Name, Invite, Seats, Players) = (Interop.Text(raw.name), Interop.Text(raw.invite), (int)raw.seats, (int)raw.players);
            (HasPassword, HasStarted) = (raw.has_password != 0, raw.has_started != 0);
            var properties = new Dictionary<string, string>(StringComparer.Ordinal);
            for (uint property = 0; property < raw.property_count; property++)
            {
                byte* key, value;
                rooms.Check(ls_rooms_property(rooms.Value, index, property, &key, &value));
                properties[Interop.Text(key)] = Interop.Text(value);
            }
            Properties = properties;
        }

        /// <summary>Its name on the relay.</summary>
        public string Name { get; }

        /// <summary>What to join or watch it by.</summary>
        public string Invite { get; }

        /// <summary>What its maker says of it.</summary>
        public IReadOnlyDictionary<string, string> Properties { get; }

        /// <summary>How many seats it has.</summary>
        public int Seats { get; }

        /// <summary>How many of them are taken.</summary>
        public int Players { get; }

        /// <summary>Whether it takes a password to enter.</summary>
        public bool HasPassword { get; }

        /// <summary>Whether its match runs, and takes late players.</summary>
        public bool HasStarted { get; }
    }
}
