// A desync report's details, and the test that it makes.
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Reports
    {
        [Test]
        private static void AReportSaysWhoWasWrongAndWhichSideThisMachineGives()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            foreach (string build in new[] { "good", "good", "bad" })
            {
                rig.Add("rtt=60", new Toy.Yard(), new SessionOptions { Seats = 3, Seat = rig.Peers, BuildName = build, Predict = true });
            }
            List<Notice> notices = rig.Notices(2);
            rig.Corrupt(2, 30, game => game.Total += 5);
            rig.Until(() => notices.OfType<Notice.DesyncReport>().Any());
            Notice.DesyncReport notice = notices.OfType<Notice.DesyncReport>().Single();
            Desync found = notice.Report.Desync!;
            Assert.Equal((30, (30, 30), 30, false, Verdict.Majority, true, null),
                (found.Tick, found.Range, found.ComparedTick, found.IsFromStart, found.Verdict, notice.Report.IsReport, notice.File));
            Assert.Equal(("0, 1", "2", found.Kept.Platform), ($"{found.Kept.Seats}", $"{found.Repaired.Seats}", found.Repaired.Platform));
            Assert.Holds(found.Repaired.Build, "bad");
            Assert.Holds(found.ToString(), "total");
            rig.Finish(0);

            string path = Path.Combine(Runner.Scratch, "report.lockstride");
            notice.Report.WriteNew(path);
            Assert.Equal(Side.Kept, DesyncTest.Run(Toy.Rules, path));
            Assert.Throws<LockstrideException>("no desync report", () => DesyncTest.Reproduce(Toy.Rules, rig[0].Save()));

            ulong before = StateAt(notice.Report, 30);
            Toy.Hook = (at, game) => game.Total += at == "step" && Toy.Rules.Hash(game) == before ? 5 : 0;
            Reproduction again = DesyncTest.Reproduce(Toy.Rules, notice.Report);
            Assert.Equal((Side.Repaired, false, null), (again.Side, again.Gives(Side.Kept), again.Divergence));

            int runs = 0;
            Toy.Hook = (at, game) => game.Total += at == "step" && Toy.Rules.Hash(game) == before ? ++runs * 9 : 0;
            string message = Assert.Throws<LockstrideException>(
                "toy still desyncs: this machine reproduces neither side, and the twins differ after tick 30, first in its phase \"mischief\"",
                () => DesyncTest.Run(Toy.Rules, path)).Message;
            Assert.Holds(message, "total  9  18");

            Toy.Hook = (at, game) => game.Total += at == "step" ? 1 : 0;
            Assert.Equal(null, DesyncTest.Run(Toy.Rules, path), "the side of rules that have changed");
        }

        /// <summary>A hash by which a hook, which is given no tick, knows that one.</summary>
        private static ulong StateAt(Replay report, long tick)
        {
            using Session<Toy> session = Session.Replay(Toy.Rules, report);
            session.Update(0);
            while (session.Tick < tick)
            {
                session.SingleStep();
                session.Update(0);
            }
            return Toy.Rules.Hash(session.Current!);
        }

        /// <summary>It is only compiled, for the manual.</summary>
        internal static void TheRunnersAgree()
        {
            Side? side = DesyncTest.Run(Race.Rules, "reports/runners.lockstride");
            Assert.Equal(Side.Kept, side);
        }
    }
}
