// Coming back into a match by its journal.
using System.IO;
using System.Linq;
using System.Threading;

namespace Lockstride.Tests
{
    internal static class Journals
    {
        [Test]
        private static void AHostAndItsGuestAreDisposedOfAndBothComeBack()
        {
            using var table = new Table();
            SessionOptions.DefaultJournalFolder = Runner.Scratch;
            Session<Toy> host = table.Host(new SessionOptions { Name = "Ann" });
            Session<Toy> guest = table.Join(new SessionOptions { Name = "Bo" });
            table.Play(guest, 5);
            guest.Send(new Toy.Add { Amount = 3 });
            table.Play(guest, 20);
            foreach (Session session in new[] { host, guest })
            {
                table.Freeze(session);
                session.Dispose();
            }

            Resumable[] found = Resumable.List(Toy.Rules).OrderBy(match => !match.IsHosted).ToArray();
            Assert.Items(found.Select(match => (match.IsHosted, match.Invite)), (true, null), (false, null));
            Assert.Items(found[1].Names, "Ann", "Bo");
            Assert.Equal(0, Resumable.List(Toy.NewRules(1).Register(9, () => new Rng(1))).Count);
            Assert.Throws<LockstrideException>("own transport", () => Session.Resume(Toy.Rules, found[1]));
            host = table.Host(new SessionOptions { SeatToken = found[0].SeatToken });
            guest = table.Join(new SessionOptions { SeatToken = found[1].SeatToken });
            table.Until(() => guest.Tick > 50 && host.Tick > 50);
            Assert.Equal((3, 0), (host.Current!.Total, Resumable.List(Toy.Rules).Count));
            table.Finish(host, guest);
        }

        [Test]
        private static void LeavingOrDiscardingRemovesAJournal()
        {
            using var table = new Table();
            SessionOptions Journaled() => new SessionOptions { JournalFolder = Runner.Scratch };
            table.Host(new SessionOptions { Seats = 3 });
            (Session<Toy> leaver, Session<Toy> keeper) = (table.Join(Journaled()), table.Join(Journaled()));
            table.Play(keeper, 5);
            leaver.Leave();
            foreach (Session session in new[] { leaver, keeper })
            {
                table.Freeze(session);
                session.Dispose();
            }
            Resumable kept = Resumable.List(Toy.Rules, Runner.Scratch).Single();
            Assert.Equal(keeper.SeatToken, kept.SeatToken);
            kept.Discard();
            Assert.Equal(0, Resumable.List(Toy.Rules, Runner.Scratch).Count);
        }

        [Test]
        private static void AJournalThatCannotBeWrittenIsToldOfAndTheMatchGoesOn()
        {
            using var table = new Table();
            string inTheWay = Path.Combine(Runner.Scratch, "file");
            File.WriteAllText(inTheWay, "");
            (Session<Toy> host, Session<Toy> guest) =
                (table.Host(), table.Join(new SessionOptions { JournalFolder = inTheWay }));
            table.Until(() =>
            {
                Thread.Sleep(1); // The journal's thread fails in real time.
                return guest.Tick > 0 && table.Notices<Notice.JournalFailed>(guest).Any();
            });
            Assert.Holds(table.Notices<Notice.JournalFailed>(guest).Single().Reason, ".journal");
            table.Finish(guest, host);
        }
    }
}
