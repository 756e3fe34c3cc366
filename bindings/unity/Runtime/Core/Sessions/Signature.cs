// A relay's signature on a finished match.
#nullable enable
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A relay's signature on a finished match.</summary>
    public sealed unsafe class Signature
    {
        internal Signature(in LsSignature raw)
        {
            (Text, RelayKey) = (Interop.Text(raw.text), Interop.Text(raw.relay_key));
            (IsRefereed, Witnesses) = (raw.is_refereed != 0, new SeatSet(raw.witnesses));
        }

        /// <summary>128 hexadecimal digits, which are the same for every peer and every replay of the match.</summary>
        public string Text { get; }

        /// <summary>The key of the relay that has made it.</summary>
        public string RelayKey { get; }

        /// <summary>Whether the final hash and the outcome are a referee's. The relay itself runs no ticks.</summary>
        public bool IsRefereed { get; }

        /// <summary>Otherwise, the seats whose word they are.</summary>
        public SeatSet Witnesses { get; }
    }
}
