// A rig's relays. Relay 0 is its own, and the fallbacks follow.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a ticket's holder enters a room as.</summary>
    public enum Role
    {
        /// <summary>It has a seat.</summary>
        Player = (int)LS_ROLE_PLAYER,
        /// <summary>It watches.</summary>
        Spectator = (int)LS_ROLE_SPECTATOR,
        /// <summary>It runs the match without a seat, and its word outranks any vote.</summary>
        Referee = (int)LS_ROLE_REFEREE,
    }

    public sealed unsafe partial class Rig<TGame>
    {
        /// <summary>The key of relay 0, for <see cref="Replay.CheckSignature"/>.</summary>
        public string RelayKey
        {
            get
            {
                byte* key;
                handle.Check(ls_rig_relay_key(handle.Value, &key));
                string text = Interop.Text(key);
                GC.KeepAlive(handle);
                return text;
            }
        }

        /// <summary>
        /// Starts another relay, with keys of its own, and gives its number, from 1. The sessions that are made from now on
        /// have it among their <see cref="SessionOptions.Fallbacks"/>.
        /// </summary>
        public int AddFallback()
        {
            uint relay;
            handle.Check(ls_rig_add_fallback(handle.Value, &relay));
            return (int)relay;
        }

        /// <summary>Ends a relay without a word, as SIGKILL would.</summary>
        public void StopRelay(int relay = 0) => handle.Check(ls_rig_stop_relay(handle.Value, (uint)relay));

        /// <summary>Starts a relay that has the last one's keys and nothing else, in place of any that runs there.</summary>
        public void StartRelay(int relay = 0) => handle.Check(ls_rig_start_relay(handle.Value, (uint)relay));

        /// <summary>The same with other keys, as when its key file was left behind. The next has the right ones again.</summary>
        public void StartRelayWithWrongKeys(int relay = 0) =>
            handle.Check(ls_rig_start_relay_with_wrong_keys(handle.Value, (uint)relay));

        /// <summary>Has a relay drain, as SIGTERM would: it takes no new match, and hands on those that have a fallback.</summary>
        public void DrainRelay(int relay = 0) => handle.Check(ls_rig_drain_relay(handle.Value, (uint)relay));

        /// <summary>
        /// Stands in for the game's backend, and gives a <see cref="SessionOptions.Ticket"/>. The first call starts the relays
        /// anew, and from then on they admit nobody without one. Another call for the same identity changes what its ticket
        /// says, as to let it expire.
        /// </summary>
        public string IssueTicket(string identity, Role role = Role.Player, int? seat = null, string? name = null,
            string? room = null, bool isExpired = false)
        {
            string ticket = $"ticket of {identity}.";
            fixed (byte* text = Interop.CText(ticket), holder = Interop.CText(identity),
                shown = Interop.CTextOrNull(name), place = Interop.CTextOrNull(room))
            {
                var raw = new LsTicket { size = (uint)sizeof(LsTicket), identity = holder, room = place, name = shown };
                (raw.role, raw.seat, raw.is_expired) = ((uint)role, Interop.Seat(seat), Interop.Flag(isExpired));
                handle.Check(ls_rig_issue_ticket(handle.Value, text, &raw));
            }
            return ticket;
        }

        /// <summary>As <c>RoomList.Open</c>, from a machine with this link. Update it with the seconds of <see cref="Now"/>.</summary>
        public RoomList ListRooms(string link = "", IEnumerable<KeyValuePair<string, string>>? properties = null, int relay = 0)
        {
            using NativeOptions options = rules.NewOptions(rules.Version);
            options.SetProperties(properties ?? Array.Empty<KeyValuePair<string, string>>());
            ulong made;
            fixed (byte* text = Interop.CText(link))
            {
                handle.Check(ls_rig_list_rooms(handle.Value, (uint)relay, text, options.Id, &made));
            }
            return new RoomList(new Handle(nameof(RoomList), made), new Carriers());
        }

        /// <summary>
        /// A probe of the first relays, each over its own link, which names the nearest by that link. Update it with the
        /// seconds of <see cref="Now"/>.
        /// </summary>
        public RelayProbe Probe(params string[] links) =>
            new RelayProbe(links, (texts, count, made) => ls_rig_probe(handle.Value, texts, count, made));
    }
}
