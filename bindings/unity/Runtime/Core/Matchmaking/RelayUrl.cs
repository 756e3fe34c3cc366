// An invite, taken apart.
#nullable enable
using System.Globalization;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>A relay's URL, or an invite to one of its rooms.</summary>
    public sealed unsafe class RelayUrl
    {
        /// <summary>A name may be written in three times its bytes, and a URL gains a scheme and a port.</summary>
        private const int Growth = 3, Slack = 64;

        private readonly string text;

        /// <summary>Reads one as a player has typed or pasted it.</summary>
        /// <exception cref="LockstrideException">It is malformed, as the message tells that player.</exception>
        public RelayUrl(string text)
        {
            Interop.RequireLibrary();
            this.text = text;
            (Host, Port) = (Part(LS_INVITE_HOST)!, int.Parse(Part(LS_INVITE_PORT)!, CultureInfo.InvariantCulture));
            Room = Part(LS_INVITE_ROOM);
        }

        /// <summary>The relay's name or address.</summary>
        public string Host { get; }

        /// <summary>Its port.</summary>
        public int Port { get; }

        /// <summary>The room's name, if it has one.</summary>
        public string? Room { get; }

        /// <summary>The invite to the room of this name on the same relay.</summary>
        public string WithRoom(string room)
        {
            byte[] url = Interop.CText(text), name = Interop.CText(room);
            byte[] invite = new byte[Growth * (url.Length + name.Length) + Slack];
            fixed (byte* relay = url, wanted = name, made = invite)
            {
                nuint count;
                Interop.Check(ls_invite_with_room(relay, wanted, made, (nuint)invite.Length, &count));
                return Interop.Text(made);
            }
        }

        /// <summary>The text that it was read from.</summary>
        public override string ToString() => text;

        private string? Part(uint part)
        {
            byte[] url = Interop.CText(text), value = new byte[url.Length + Slack];
            fixed (byte* whole = url, made = value)
            {
                nuint count;
                Interop.Check(ls_invite_part(whole, part, made, (nuint)value.Length, &count));
                return Interop.TextOrNull(made);
            }
        }
    }
}
