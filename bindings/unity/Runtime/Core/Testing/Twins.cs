// Twin sessions on the same ticks, one of which is restored from its snapshot before each.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using Phases = System.Collections.Generic.List<(string Name, ulong Hash, (ulong, ulong, ulong, ulong) Rng)>;

namespace Lockstride
{
    internal sealed class Twins<TGame> : IDisposable where TGame : Game
    {
        private const int MostDifferences = 20;

        private readonly Phases straightPhases = new Phases(), restoredPhases = new Phases();

        /// <summary>Makes both first states.</summary>
        internal Twins(Func<Session<TGame>> open)
        {
            try
            {
                Watch(Straight = open(), straightPhases);
                Watch(Restored = open(), restoredPhases);
            }
            catch
            {
                Dispose();
                throw;
            }
        }

        internal Session<TGame> Straight { get; }

        internal Session<TGame> Restored { get; }

        public void Dispose()
        {
            Straight?.Dispose();
            Restored?.Dispose();
        }

        internal void Step()
        {
            try
            {
                Restored.Simulation.Reload();
            }
            catch (Exception error)
            {
                throw LockstrideException.Of(ErrorKind.State, $"can't load the state of tick {Restored.Tick}", error);
            }
            Step(Straight, straightPhases);
            Step(Restored, restoredPhases);
        }

        /// <summary>Names what differs; null if nothing does.</summary>
        internal string? Compare(string when)
        {
            // A replay doesn't hash every tick.
            byte[] one = Straight.Simulation.Save().ToArray(), other = Restored.Simulation.Save().ToArray();
            if (Straight.Hash == Restored.Hash && one.AsSpan().SequenceEqual(other))
            {
                return null;
            }
            int phase = 0;
            while (phase < straightPhases.Count && phase < restoredPhases.Count && straightPhases[phase] == restoredPhases[phase])
            {
                phase++;
            }
            string where = phase < straightPhases.Count ? $", first in its phase \"{straightPhases[phase].Name}\"" : "";
            using Listing left = new Listing(), right = new Listing();
            Straight.Simulation.List(one, left);
            Restored.Simulation.List(other, right);
            List<Difference> differences = left.Differences(right, MostDifferences);
            string what = differences.Count > 0
                ? string.Join("\n  ", differences)
                : "the random numbers that were drawn, or the outcome";
            return $"the twins differ {when}{where}:\n  {what}";
        }

        private static void Watch(Session<TGame> twin, Phases phases)
        {
            Simulation<TGame> simulation = twin.Simulation;
            simulation.Tick.PhaseEnded = name => phases.Add((name, Interop.Hash(simulation.Save()), simulation.Tick.Rng.Words));
            twin.Update(0);
        }

        private static void Step(Session<TGame> twin, Phases phases)
        {
            phases.Clear();
            twin.SingleStep();
            try
            {
                twin.Update(0);
            }
            catch (LockstrideException error) when (error.Kind == ErrorKind.Mismatch)
            {
                // Twins that differ from a replay may well differ from each other, which says more.
            }
        }
    }
}
