// Listed rooms, quick match, the nearest relay and tickets.
using System;
using System.Linq;
using System.Threading;

namespace Lockstride.Tests
{
    internal static class Finding
    {
        [Test]
        private static void AQuickMatchJoinsAListedRoom()
        {
            using var table = new Table();
            var options = new SessionOptions { IsListed = true, Properties = { ["map"] = "Fjörd" } };
            Session<Toy> host = table.Add(Session.Host(Toy.Rules, "127.0.0.1:0", new Toy.Yard(), options));
            Until(table, () => host.Status.Kind == StatusKind.Lobby);

            // A host's relay makes no second room.
            using var probe = new RelayProbe(new[] { host.Invite!, host.Invite! });
            Assert.Throws<LockstrideException>("limit on rooms is 1", () => Until(table, () => probe.Update(table.Now) != null));
            Assert.Equal(null, probe.RoundTrip(1));

            using RoomList list = RoomList.Open(Toy.Rules, host.Invite!, options.Properties);
            Until(table, () => list.Update(table.Now));
            ListedRoom room = list.Rooms.Single();
            Assert.Equal((host.Invite, 1, 2, "Fjörd"), (room.Invite, room.Players, room.Seats, room.Properties["map"]));

            Session<Toy> guest = table.Add(Session.QuickMatch(Toy.Rules, host.Invite!, new Toy.Yard(), options));
            Until(table, () => guest.Tick > 0);
            list.Refresh();
            Until(table, () => list.Update(table.Now));
            Assert.Equal((0, host.Invite), (list.Rooms.Count, guest.Invite));
        }

        [Test]
        private static void ARelayWithoutTicketsBelievesNoIdentity()
        {
            using var table = new Table();
            Session<Toy> host = table.Host();
            table.Play(table.Join(new SessionOptions { Ticket = "a.b.c" }), 5);
            Assert.That(host.Seats.All(seat => seat.IsTaken && seat.Identity == null), "no seat has an identity");
            Assert.Throws<LockstrideException>("the ticket takes 4097 bytes", () =>
                table.Join(new SessionOptions { Ticket = new string('a', 4097) }));
        }

        /// <summary>Sockets need real time.</summary>
        private static void Until(Table table, Func<bool> condition) => table.Until(() =>
        {
            Thread.Sleep(20);
            return condition();
        });
    }
}
