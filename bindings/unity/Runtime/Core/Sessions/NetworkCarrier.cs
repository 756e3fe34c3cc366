// What a connection to a relay runs over.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>What a connection to a relay runs over.</summary>
    public enum NetworkCarrier
    {
        /// <summary>HTTP/3 over UDP, which has datagrams.</summary>
        WebTransport = (int)LS_CARRIER_WEB_TRANSPORT,
        /// <summary>TCP, for networks that let no UDP through.</summary>
        WebSocket = (int)LS_CARRIER_WEB_SOCKET,
    }
}
