// What a routine does to places, with all that it calls. It takes the uses in the order of the code, which for what a
// compiler makes of if, while and return is near enough to the order in which they run.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Scanning
{
    internal sealed class Summary
    {
        /// <summary>The offset up to which each place is certain to have been overwritten.</summary>
        private readonly Dictionary<object, int> overwritten = new Dictionary<object, int>();

        /// <summary>The places whose earlier value it may read, and where it does.</summary>
        internal Dictionary<object, Routine> Exposed { get; } = new Dictionary<object, Routine>();

        /// <summary>The places that it may leave something in, and the offset at which it first does.</summary>
        internal Dictionary<object, int> Left { get; } = new Dictionary<object, int>();

        /// <summary>The collections that it is certain to leave empty.</summary>
        internal HashSet<object> Emptied { get; } = new HashSet<object>();

        internal void Take(Access access, object? place, Use use, Routine user)
        {
            if (place == null)
            {
                return;
            }
            if (access == Access.Read && use.Offset >= overwritten.GetValueOrDefault(place))
            {
                Exposed.TryAdd(place, user);
            }
            if (access is Access.Overwrite or Access.Empty)
            {
                Overwrite(place, use);
            }
            if (access is Access.Change or Access.Overwrite)
            {
                Left.TryAdd(place, use.Offset);
                Emptied.Remove(place);
            }
            if (access == Access.Empty && use.Since <= Left.GetValueOrDefault(place, int.MaxValue))
            {
                Left.Remove(place);
            }
            if (access == Access.Empty && use.Until == Use.Always)
            {
                Emptied.Add(place);
            }
        }

        internal void TakeCall(Summary callee, Use call, Routine caller)
        {
            object? Here(object place) => place is int index ? call.Arguments.ElementAtOrDefault(index).Place : place;
            foreach ((object place, Routine reader) in callee.Exposed)
            {
                Take(Access.Read, Here(place), call, place is int ? caller : reader);
            }
            foreach (object place in callee.Emptied)
            {
                Take(Access.Empty, Here(place), call, caller);
            }
            foreach (object place in callee.Left.Keys)
            {
                Take(Access.Change, Here(place), call, caller);
            }
            foreach ((object place, int until) in callee.overwritten)
            {
                if (until == Use.Always && Here(place) is { } here)
                {
                    Overwrite(here, call);
                }
            }
        }

        private void Overwrite(object place, Use use) =>
            overwritten[place] = Math.Max(overwritten.GetValueOrDefault(place), use.Until);
    }
}
