// Who can reach a host.
#nullable enable
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// Who can reach a session's relay, as far as it knows: a firewall may still be in the way. More may come.
    /// </summary>
    public enum Reach
    {
        /// <summary>It doesn't host on the network.</summary>
        None = (int)LS_REACH_NONE,
        /// <summary>Players on this machine: it listens on loopback.</summary>
        ThisMachine = (int)LS_REACH_THIS_MACHINE,
        /// <summary>Players on the local network. It hasn't asked the router for a port.</summary>
        LocalNetwork = (int)LS_REACH_LOCAL_NETWORK,
        /// <summary>It has asked the router for a port, and waits for the answer.</summary>
        Asking = (int)LS_REACH_ASKING,
        /// <summary>Players on the internet, by a mapped port or a public address or name.</summary>
        Internet = (int)LS_REACH_INTERNET,
        /// <summary>Players on the local network, as it got no port. It asks again every minute.</summary>
        NoPort = (int)LS_REACH_NO_PORT,
    }
}
