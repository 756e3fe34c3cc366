// Whose word a match's result is.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public abstract unsafe partial class Session
    {
        /// <summary>Whether the room has a referee, whose state outranks the players'. It may be away.</summary>
        public bool HasReferee
        {
            get
            {
                uint hasReferee;
                Check(ls_session_has_referee(Idle(), &hasReferee));
                return hasReferee != 0;
            }
        }

        /// <summary>
        /// The relay's signature on the match, once that is finished and agreed or disputed. The recording has it too:
        /// see <see cref="Replay.CheckSignature"/>.
        /// </summary>
        public Signature? Signature
        {
            get
            {
                var raw = new LsSignature { size = (uint)sizeof(LsSignature) };
                Check(ls_session_signature(Idle(), &raw));
                Signature? signature = Interop.Bytes(raw.text).IsEmpty ? null : new Signature(raw);
                System.GC.KeepAlive(Handle);
                return signature;
            }
        }
    }
}
