// Where on a rig a session opens.
#nullable enable

namespace Lockstride.Native
{
    internal sealed class RigPlace
    {
        internal RigPlace(Handle rig, uint peer, string? room) => (Rig, Peer, Room) = (rig, peer, room);

        internal Handle Rig { get; }
        internal uint Peer { get; }
        internal string? Room { get; }
    }
}
