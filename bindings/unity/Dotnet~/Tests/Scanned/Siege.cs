// The game whose faults docs/unity-testing.md shows, with that page's code.
using System.Collections.Generic;
using System.IO;

namespace Vendor.Profiling
{
    internal static class Probe
    {
        internal static long Now() => System.Diagnostics.Stopwatch.GetTimestamp();
    }
}

namespace Lockstride.Tests.Scanned
{
    internal sealed class Siege : Game
    {
        private readonly Dictionary<int, int> soldiers = new Dictionary<int, int>();
        private int wall, breaches;

        public override void Describe(Fields fields)
        {
            fields.Values(nameof(soldiers), soldiers);
            fields.Field(nameof(wall), ref wall);
        }

        public override void Start(Start start) { }

        public override void Step(Tick tick)
        {
            Vendor.Profiling.Probe.Now();
            wall -= Damage(Upkeep());
            if (wall < 0)
            {
                wall = 100 * ++breaches;
            }
        }

        private static int Damage(int strength) => (int)(strength * 1.1f);

        [Test]
        private static void TheManualShowsWhatTheScanSays()
        {
            var test = new SyncTest<Siege>(new Rules<Siege>("siege", 1, () => new Siege())) { Ticks = 1 };
            test.Allow(SyncHazard.Clock, "Vendor.Profiling", "it only measures");
            string message = Assert.Throws<LockstrideException>("siege", () => test.Run()).Message;
            string page = File.ReadAllText("docs/unity-testing.md");
            Assert.That(page.Contains($"```text\n{message}\n```", System.StringComparison.Ordinal),
                "the manual has:\n" + message);
        }

        [AllowHazard(SyncHazard.HashOrder, "a sum has no order")]
        private int Upkeep()
        {
            int total = 0;
            foreach (KeyValuePair<int, int> army in soldiers)
            {
                total += army.Value;
            }
            return total;
        }
    }
}
