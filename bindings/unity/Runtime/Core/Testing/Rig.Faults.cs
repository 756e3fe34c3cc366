// What can go wrong with a rig's peers and links.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed unsafe partial class Rig<TGame>
    {
        /// <summary>Ends a peer's session without a word, as SIGKILL would, and gives its seat token. Its journal stays.</summary>
        public string? Kill(int peer) => Forget(peer, ls_rig_kill(handle.Value, Number(peer)));

        /// <summary>The same, as a power cut would: what its journal was writing is torn or lost.</summary>
        public string? CutPower(int peer) => Forget(peer, ls_rig_cut_power(handle.Value, Number(peer)));

        /// <summary>The same, and its journals are lost, so that it has to come back with its token alone.</summary>
        public string? Wipe(int peer) => Forget(peer, ls_rig_wipe(handle.Value, Number(peer)));

        /// <summary>Stops a peer's updates for this long, as when its app is suspended.</summary>
        public void Freeze(int peer, TimeSpan time) =>
            handle.Check(ls_rig_freeze(handle.Value, Number(peer), Interop.Micros(time)));

        /// <summary>How much virtual time each of a peer's ticks takes, each time that it runs; none by default.</summary>
        public void SetTickCost(int peer, TimeSpan cost) =>
            handle.Check(ls_rig_set_tick_cost(handle.Value, Number(peer), Interop.Micros(cost)));

        /// <summary>Makes a peer's clock run fast or slow by so many parts per million. Set it before it plays.</summary>
        public void SetClockDrift(int peer, int ppm) => handle.Check(ls_rig_set_clock_drift(handle.Value, Number(peer), ppm));

        /// <summary>Changes a peer's state behind the engine's back, once, between the step of this tick and its hash.</summary>
        public void Corrupt(int peer, long tick, Action<TGame> change) =>
            this[peer].Tampering.Add((tick, change ?? throw new ArgumentNullException(nameof(change))));

        /// <summary>Changes a peer's link.</summary>
        public void SetLink(int peer, string link)
        {
            fixed (byte* text = Interop.CText(link))
            {
                handle.Check(ls_rig_set_link(handle.Value, Number(peer), text));
            }
        }

        /// <summary>Cuts these peers off from all the others, until it is called again. With none, the network is whole.</summary>
        public void Partition(params int[] peers) => Partition(peers, Array.Empty<int>());

        /// <summary>The same, with some relays on their side.</summary>
        public void Partition(int[] peers, int[] relays)
        {
            fixed (int* firstPeer = peers, firstRelay = relays)
            {
                handle.Check(ls_rig_partition(handle.Value, (uint*)firstPeer, (nuint)peers.Length,
                    (uint*)firstRelay, (nuint)relays.Length));
            }
        }

        private string? Forget(int peer, int result)
        {
            handle.Check(result);
            using Session<TGame>? session = sessions[peer];
            sessions[peer] = null;
            return session?.SeatToken;
        }
    }
}
