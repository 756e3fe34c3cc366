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

        [Test]
        private static void AGuestKeepsToTheCarrierThatItWasGiven()
        {
            using var table = new Table();
            var limits = new RelayLimits { SpectatorsPerRoom = 0 };
            Session<Toy> host = table.Add(Session.Host(Toy.Rules, "127.0.0.1:0", new Toy.Yard(), new SessionOptions { RelayLimits = limits }));
            Until(table, () => host.Status.Kind == StatusKind.Lobby);
            var url = new RelayUrl(host.Invite!);
            Assert.Equal(("127.0.0.1", "other", host.Invite), (url.Host, new RelayUrl(url.WithRoom("other")).Room, url.WithRoom(url.Room!)));
            Assert.Throws<LockstrideException>("port", () => _ = new RelayUrl("https://127.0.0.1:99999"));
            Assert.Throws<LockstrideException>("certificate", () =>
                Session.Join(Toy.Rules, host.Invite!, new SessionOptions { TrustedCas = "nonsense" }));
            Session<Toy> guest = table.Add(Session.Join(Toy.Rules, host.Invite!, new SessionOptions { OnlyCarrier = NetworkCarrier.WebSocket }));
            Until(table, () => guest.Tick > 0);
            Assert.Equal(("WebSocket", host.Invite), (guest.CarrierName, guest.Invite));
            table.Add(Session.Watch(Toy.Rules, host.Invite!));
            Assert.Equal(Refusal.Limit, Assert.Throws<LockstrideException>("", () => Until(table, () => false)).Refusal);
        }

        [Test]
        private static void AGamesOwnTransportListsRoomsProbesAndFallsBack()
        {
            using var table = new Table();
            Session<Toy> host = table.Host(new SessionOptions { IsListed = true });
            table.Until(() => host.Status.Kind == StatusKind.Lobby);
            using RoomList list = RoomList.OpenWith(Toy.Rules, "", table.Connected());
            table.Until(() => list.Update(table.Now));
            Assert.Equal(1, list.Rooms.Single().Players);
            using var probe = new RelayProbe(new[] { ("the host", table.Connected()) });
            Assert.Throws<LockstrideException>("limit on rooms is 1", () => table.Until(() => probe.Update(table.Now) != null));

            var options = new SessionOptions { Transport = new DeadLine(), FallbackTransports = { table.Board.NewLine() } };
            table.Play(table.Add(Session.Join(Toy.Rules, "", options)), 5);
        }

        private sealed class DeadLine : ITransport
        {
            private bool isAsked;

            public void Connect() => isAsked = true;

            public void Send(Channel channel, ReadOnlySpan<byte> message) { }

            public void Close() => isAsked = false;

            public void Poll(TransportInbox inbox)
            {
                if (isAsked)
                {
                    isAsked = false;
                    inbox.Refused("nothing listens there");
                }
            }
        }

        /// <summary>Sockets need real time.</summary>
        private static void Until(Table table, Func<bool> condition) => table.Until(() =>
        {
            Thread.Sleep(20);
            return condition();
        });
    }
}
