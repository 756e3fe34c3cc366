// The selections that one seat has lately ordered about.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// One seat's latest selections. Keep one for each seat in the state, so that an order for thousands takes a few bytes.
    /// One that the rules make is disposed of with that state; dispose of any other yourself.
    /// </summary>
    public sealed unsafe class Groups : IDisposable, INativePart<Groups>
    {
        private readonly Handle handle;
        private LsCandidate[] candidates = Array.Empty<LsCandidate>();

        /// <summary>No group yet.</summary>
        public Groups() : this(Create()) { }

        private Groups(ulong made) => handle = Owner.Adopt(nameof(Groups), made);

        Handle INativePart<Groups>.Handle => handle;

        /// <summary>
        /// The shortest pick of exactly these units. It holds however late it runs, if this and the world are those of the
        /// sender's <see cref="Session{TGame}.Current"/> state, and the seat's picks are sent in the order that they were made.
        /// </summary>
        public Pick Pick(World world, IReadOnlyList<UnitId> units)
        {
            LsBytes pick;
            fixed (UnitId* ids = world.Gathered(units))
            {
                handle.Check(ls_groups_pick(handle.Value, world.Id, (ulong*)ids, (nuint)units.Count, &pick));
            }
            GC.KeepAlive(world);
            return new Pick(pick, handle);
        }

        /// <summary>
        /// A pick of whoever is in any of these regions when the command runs. Those units become a group, for later picks
        /// to start from.
        /// </summary>
        public Pick Gather(params Region[] regions)
        {
            LsBytes pick;
            fixed (Region* first = regions)
            {
                handle.Check(ls_groups_gather(handle.Value, (LsRegion*)first, (nuint)regions.Length, &pick));
            }
            return new Pick(pick, handle);
        }

        /// <summary>
        /// Fills the list with the units of a pick that still exist, by ascending slot. Call it in the rules, once for each of
        /// the seat's picks, and then check that the units are the seat's to command.
        /// </summary>
        /// <param name="world">The world that the units are in.</param>
        /// <param name="pick">A malformed one has no units.</param>
        /// <param name="results">Is cleared first.</param>
        /// <param name="isMeant">
        /// Is asked about each unit in a region, with that region's number; by default all are meant. Regions take a look at
        /// every unit of the world, so limit how many picks a seat may send.
        /// </param>
        public void Resolve(World world, Pick pick, List<UnitId> results, Func<UnitId, uint, bool>? isMeant = null)
        {
            results.Clear();
            if (!FindCandidates(world, pick, out nuint asked))
            {
                return;
            }
            for (nuint index = 0; isMeant != null && index < asked; index++)
            {
                LsCandidate candidate = candidates[index];
                candidates[index].is_meant = Interop.Flag(isMeant(*(UnitId*)&candidate.unit, candidate.number));
            }
            ulong* units;
            nuint count;
            fixed (byte* data = pick.Packed)
            fixed (LsCandidate* answers = candidates)
            {
                handle.Check(ls_groups_resolve(handle.Value, world.Id, data, (nuint)pick.Packed.Length, answers, asked,
                    &units, &count));
            }
            for (nuint index = 0; index < count; index++)
            {
                results.Add(((UnitId*)units)[index]);
            }
            GC.KeepAlive(world);
            GC.KeepAlive(handle);
        }

        /// <summary>Frees its memory.</summary>
        public void Dispose() => handle.Dispose();

        Groups INativePart<Groups>.Clone()
        {
            INativePart<Groups> copy = new Groups();
            copy.CopyFrom(this);
            return (Groups)copy;
        }

        void INativePart<Groups>.CopyFrom(Groups source) => handle.Check(ls_groups_copy(handle.Value, source.handle.Value));

        internal static Groups Load(Span<byte> saved)
        {
            ulong made;
            fixed (byte* data = saved)
            {
                Interop.Check(ls_groups_load(data, (nuint)saved.Length, &made));
            }
            return new Groups(made);
        }

        Span<byte> INativePart<Groups>.Save()
        {
            LsBytes saved;
            handle.Check(ls_groups_save(handle.Value, &saved));
            return Interop.Bytes(saved);
        }

        private static ulong Create()
        {
            Interop.RequireLibrary();
            ulong made;
            Interop.Check(ls_groups_create(&made));
            return made;
        }

        /// <summary>False for a malformed pick.</summary>
        private bool FindCandidates(World world, Pick pick, out nuint count)
        {
            while (true)
            {
                int result;
                nuint found = 0;
                fixed (byte* data = pick.Packed)
                fixed (LsCandidate* first = candidates)
                {
                    result = ls_world_pick_candidates(world.Id, data, (nuint)pick.Packed.Length, first,
                        (nuint)candidates.Length, &found);
                }
                count = found;
                if (result != LS_ERROR_TOO_SMALL)
                {
                    Interop.Check(result == LS_ERROR_DATA ? LS_OK : result);
                    return result == LS_OK;
                }
                candidates = new LsCandidate[2 * found];
            }
        }
    }
}
