// A simulation's predicted states, and the one before the newest.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    internal sealed unsafe partial class Simulation<TGame>
    {
        /// <summary>By their numbers, of which the first is the live state's.</summary>
        private readonly Held?[] predicted = new Held?[LS_STATE_COUNT];

        /// <summary>It stays while it is stale, so that its memory is used again.</summary>
        private Held? previous;
        private bool isPreviousStale = true;

        /// <summary>For the sync test: each tick is first predicted and rolled back.</summary>
        internal bool RollsBackEveryTick { get; set; }

        /// <summary>The state before the live one if that has been kept, or else the live one.</summary>
        internal TGame? Previous => isPreviousStale ? Current : previous?.Game;

        internal TGame? State(uint state) => Place(state)?.Game;

        internal void Copy(uint from, uint to) => Copy(Existing(Place(from)), ref Place(to));

        /// <summary>Makes a predicted state the live one, and gives the events of its tick.</summary>
        internal List<object> Confirm(uint state, bool isDrawn)
        {
            (live, predicted[state]) = (Existing(predicted[state]), live);
            isPreviousStale = !isDrawn;
            if (isDrawn)
            {
                (previous, predicted[state]) = (predicted[state], previous);
            }
            return live.Events;
        }

        /// <summary>Comes before a step of the live state.</summary>
        internal void KeepPrevious(bool isDrawn)
        {
            isPreviousStale = true;
            if (isDrawn)
            {
                Copy(Existing(live), ref previous);
                isPreviousStale = false;
            }
        }

        internal void DropPredicted(uint first, uint end = LS_STATE_COUNT)
        {
            for (uint state = first; state < end; state++)
            {
                Replace(ref predicted[state], null);
            }
        }

        private TGame NewGame() => Rules.NewGame(Setup, Fields.Version);

        private void DropCopies()
        {
            DropPredicted(1);
            Replace(ref previous, null);
            isPreviousStale = true;
        }

        private ref Held? Place(uint state) => ref state == LS_STATE_MAIN ? ref live : ref predicted[state];

        private void Copy(Held source, ref Held? place)
        {
            // One that was started or loaded can't be taken back to a blank.
            if (place?.Parts is not { IsReusable: true })
            {
                Replace(ref place, Blank(Setup));
                place!.Parts = new Parts(place.Game, place.Owner, NewGame);
            }
            using Owner.Scope scope = place.Owner.Enter();
            Fields.Copy(source.Game, place.Parts);
        }

        /// <summary>As in play, the tick that counts then runs on a copy that was made over a wrong state.</summary>
        private void RollBack(LsRequest request)
        {
            const uint Wrong = 1;
            (LsRng rng, nuint commands, Action<string>? phaseEnded) = (*request.rng, request.command_count, Tick.PhaseEnded);
            Tick.PhaseEnded = null;
            foreach (nuint guessed in new[] { (nuint)0, commands })
            {
                (request.state, request.command_count) = (Wrong, guessed);
                Copy(LS_STATE_MAIN, Wrong);
                Step(request);
                *request.rng = rng;
            }
            Copy(LS_STATE_MAIN, Wrong);
            Confirm(Wrong, isDrawn: false);
            Tick.PhaseEnded = phaseEnded;
        }
    }
}
