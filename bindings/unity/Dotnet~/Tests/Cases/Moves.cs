// A match that outlives its host.
using System;
using System.IO;
using System.Linq;
using System.Threading;

namespace Lockstride.Tests
{
    internal static class Moves
    {
        [Test]
        private static void OnAGamesOwnNetworkTheWillingGuestTakesOver()
        {
            using var table = new Table();
            var street = new Neighbourhood();
            Session<Toy> host = table.Host(new SessionOptions { Seats = 3, Migration = street.At("Ann") });
            Session<Toy> follower = table.Join(new SessionOptions { Migration = street.At("Bo"), HostMigration = false });
            Session<Toy> heir = table.Join(new SessionOptions { Migration = street.At("Cy") });
            table.Play(heir, 60);
            Assert.Items(street.Listening.Keys, "Cy");
            host.Leave();
            follower.Send(new Toy.Add { Amount = 4 });
            table.Until(() => follower.Status.Kind == StatusKind.Migrating);
            table.Until(() => follower.Current!.Total == 4);
            Notice.Moved moved = table.Notices<Notice.Moved>(follower).Single();
            Assert.Equal(("Cy", false), (moved.Invite, moved.IsHost));
            Assert.That(table.Notices<Notice.Moved>(heir).Single().IsHost, "the heir knows that it hosts");
            table.Finish(heir, follower);
            Assert.Equal((4L, false), (heir.Current!.Total, heir.IsFork));
        }

        [Test]
        private static void AGuestWhoseCompanyFallsSilentPlaysAFork()
        {
            using var table = new Table();
            var street = new Neighbourhood();
            string path = Path.Combine(Runner.Scratch, "fork");
            Session<Toy> host = table.Host(new SessionOptions { Seats = 3, Migration = street.At("Ann") });
            Session<Toy> other = table.Join(new SessionOptions { Migration = street.At("Bo") });
            Session<Toy> alone = table.Join(new SessionOptions { Migration = street.At("Cy"), RecordTo = path });
            table.Play(alone, 60);
            using (host)
            using (other)
            {
                table.Freeze(host);
                table.Freeze(other);
                table.Until(() => alone.IsFork);
                Assert.That(table.Notices<Notice.Forked>(alone).Any(), "it is told");
                alone.Send(new Toy.End());
                table.Until(() => alone.Status.IsOver);
                Assert.That(alone.Status.IsFork && Replay.Read(path).IsFork, "its end and its replay are marked");
            }
        }

        [Test]
        private static void OnLoopbackTheInviteAndTheReachFollowTheMatch()
        {
            using var table = new Table();
            Session<Toy> host = table.Add(Session.Host(Toy.Rules, "127.0.0.1:0", new Toy.Yard()));
            Wait(table, () => host.Status.Kind == StatusKind.Lobby);
            Session<Toy> guest = table.Add(Session.Join(Toy.Rules, host.Invite!));
            Wait(table, () => guest.Tick > 20);
            Assert.Equal((Reach.ThisMachine, Reach.None, ""), (host.Reach, guest.Reach, guest.ReachText));
            host.Leave();
            Wait(table, () => table.Notices<Notice.Moved>(guest).Any());
            Assert.Equal(table.Notices<Notice.Moved>(guest).Single().Invite, guest.Invite);
            Assert.That(guest.Invite != host.Invite && guest.Reach == Reach.ThisMachine, "the guest hosts");
            Assert.Holds(guest.ReachText, "this computer");
        }

        [Test]
        private static void ABadFallbackOrAMigrationWithoutATransportIsRefused()
        {
            var options = new SessionOptions { Fallbacks = { "nonsense" } };
            Assert.Throws<LockstrideException>("nonsense", () => Session.Join(Toy.Rules, "", options));
            options = new SessionOptions { Migration = new Neighbourhood().At("Ann") };
            Assert.Throws<ArgumentException>("own network", () => Session.Join(Toy.Rules, "", options));
        }

        /// <summary>A network relay runs in real time.</summary>
        private static void Wait(Table table, Func<bool> condition) => table.Until(() =>
        {
            Thread.Sleep(20);
            return condition();
        });
    }
}
