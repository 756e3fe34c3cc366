// Puts findings into words.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;

namespace Lockstride.Scanning
{
    internal static class Report
    {
        private const int MostCallers = 3;

        /// <summary>A line for each method under each hazard, in an order that is the same on every runtime.</summary>
        internal static string Of(IEnumerable<Finding> findings)
        {
            var lines = new List<string>();
            foreach (IGrouping<SyncHazard, Finding> kind in findings.GroupBy(finding => finding.Hazard).OrderBy(kind => kind.Key))
            {
                lines.Add($"  SyncHazard.{kind.Key}. {Remedy(kind.Key)}");
                lines.AddRange(kind.GroupBy(finding => Names.Of(finding.Routine.Member))
                    .Select(method => $"    {method.Key}: {string.Join(", ", method.Select(it => it.Detail).Distinct())}"
                        + Callers(method.First().Routine))
                    .OrderBy(line => line, StringComparer.Ordinal));
            }
            lines.Add("  Where one can't change a result, say why with [AllowHazard] or SyncTest.Allow.");
            return string.Join("\n", lines);
        }

        private static string Callers(Routine routine)
        {
            var names = new List<string>();
            for (Routine? next = routine; next != null; next = next.Caller)
            {
                names.Add(Names.Of(next.Member));
            }
            string[] callers = names.Distinct().Skip(1).Take(MostCallers).ToArray();
            return callers.Length == 0 ? "" : $" (from {string.Join(", from ", callers)})";
        }

        private static string Remedy(SyncHazard hazard) => hazard switch
        {
            SyncHazard.Floats => "Floats round differently on other machines: use Fx, Vec2 and Angle.",
            SyncHazard.Clock => "Each machine has its own clock: use tick.Now or a Timer.",
            SyncHazard.Randomness => "Each machine draws other numbers: use tick.Rng.",
            SyncHazard.UnityEngine => "Unity is no part of the state: send what the rules need in the setup or in a command.",
            SyncHazard.MutableStatic =>
                "A static isn't saved or rolled back: put it into the state, or make it readonly and leave it alone.",
            SyncHazard.HashOrder => "A hash table has another order after a load: sort by its keys, or use a sorted collection.",
            SyncHazard.HashCode => "These hash codes change from run to run: compute a number of your own.",
            SyncHazard.Unreadable => "These methods could not be scanned: give the test the assemblies that they use.",
            _ => "These fields are lost in a load, or on the way to other players: add them to Describe.",
        };
    }
}
