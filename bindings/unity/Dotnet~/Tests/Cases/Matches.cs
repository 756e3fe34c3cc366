// Matches between sessions: the lobby, commands, controls, rejoining and desyncs.
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Matches
    {
        [Test]
        private static void ALobbyLeadsToAMatchThatEndsAlike()
        {
            foreach (Pacing pacing in new[] { Pacing.Realtime, Pacing.Strict })
            {
                using var table = new Table();
                Session<Toy> host = table.Host(new SessionOptions
                {
                    Name = "Åsa",
                    Pacing = pacing,
                    StartAt = 0,
                    Settings = new Toy.Paint { Colour = 7 },
                });
                Session<Toy> guest = table.Join(new SessionOptions { Name = "Bo", IsReady = false });
                table.Until(() => guest.Setup is Toy.Yard && host.Seats.Count(seat => seat.IsTaken) == 2);
                Assert.Equal((StatusKind.Lobby, 1, true, false),
                    (guest.Status.Kind, guest.Seat, guest.Seats[0].IsOwner, host.Seats[1].IsReady));
                Assert.Equal(("Åsa", 7u), (guest.Seats[0].Name, ((Toy.Paint)guest.Seats[0].Settings!).Colour));

                guest.Start();
                guest.SetPlayer(1, "弓", new Toy.Paint { Colour = 9 });
                host.SetSetup(new Toy.Yard { Map = Map.FromCells(20, 16, (x, y) => true) });
                table.Until(() =>
                    table.Notices<Notice.Denied>(guest).Any() && ((Toy.Yard)guest.Setup!).Map.Width == 20);
                guest.SetReady(true);
                table.Until(() => host.Seats[1].IsReady);
                host.Start();
                table.Play(guest, 1);

                long id = guest.Send(new Toy.Add { Amount = 5 });
                host.Send(new Toy.Add { Amount = -2 });
                table.Play(host, 40);
                Assert.Items(host.Current!.Scores, -2, 5);
                Assert.Items(host.Current.Log, "Åsa", "弓");
                Assert.Items(table.Notices<Notice.CommandRan>(guest).Select(ran => ran.Id), id);
                Assert.That(host.Seats[1].Stats?.IsPresent == true && guest.Stats.BytesUp > 0
                    && guest.Stats.SnapshotBytes > 0, "there are statistics");
                Assert.Equal(pacing == Pacing.Strict, guest.Stats.TicksPerTurn > 1);
                table.Finish(guest, host);
                Assert.Equal(9u, ((Toy.Paint)host.Outcome!).Colour);
            }
        }

        [Test]
        private static void SpectatorsAreListedAndRemoved()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            (Session<Toy> host, Session<Toy> guest) = (rig.Host(), rig.Join());
            rig.Play(1, 5);
            Session<Toy> Watch() => rig.Join(new SessionOptions { Name = "Sue" }, Opening.Watch);
            Watch();
            rig.Until(() => host.Spectators.Count == 1);
            Watch();
            rig.Until(() => guest.Spectators.Count == 2);
            Assert.Items(guest.Spectators.Select(spectator => spectator.Name), "Sue", "Sue (2)");
            Spectator second = guest.Spectators[1];

            host.KickSpectator(host.Spectators[0]);
            rig.Until(() => guest.Spectators.Count == 1);
            Assert.That(guest.Spectators[0] == second, "the other is the same object");
        }

        [Test]
        private static void ARankedRoomHasNoOwnerAndTakesAPauseBudget()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            Session<Toy> host = rig.Host(new SessionOptions { IsRanked = true, PlayersMayPause = true, Pauses = 0 });
            rig.Join();
            List<Notice> hostHeard = rig.Notices(0);
            rig.Play(1, 5);
            host.Ban(1);
            host.Pause();
            rig.Until(() => hostHeard.OfType<Notice.Denied>().Count() == 2);
            Assert.That(!host.Seats[0].IsOwner && host.Status.Kind == StatusKind.Playing, "nothing has changed");
        }

        [Test]
        private static void ChatPauseAndSpeedReachEveryone()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            (Session<Toy> host, Session<Toy> guest) = (rig.Host(), rig.Join());
            List<Notice> guestHeard = rig.Notices(1);
            List<Notice> hostHeard = rig.Notices(0);
            rig.Play(1, 5);
            guest.Chat("gl <hf>");
            guest.Chat("to myself", SeatSet.Of(1));
            host.SendMessage(new byte[] { 1, 2 }, SeatSet.Of(1));
            guest.Pause();
            rig.Until(() => host.Status.Kind == StatusKind.Paused && guestHeard.OfType<Notice.Message>().Any());
            Assert.Equal(1, host.Status.PausedBy);
            Assert.Items(hostHeard.OfType<Notice.Chat>().Select(chat => (chat.From, chat.Text)), (1, "gl <hf>"));
            Assert.Items(guestHeard.OfType<Notice.Message>().Single().Bytes, (byte)1, (byte)2);
            host.SetSpeed(200);
            host.Resume();
            rig.Play(1, 20);
            Assert.Equal(200, guest.Stats.SpeedPercent);
            Assert.Throws<LockstrideException>("speed", () => host.SetSpeed(1));
            guest.Resign(1);
            rig.Until(() =>
                host.Current!.Log.Contains("1 is Resigned") && hostHeard.OfType<Notice.SeatChanged>().Any());
        }

        [Test]
        private static void AStrictMatchNamesWhomItWaitsFor()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            Session<Toy> host = rig.Host(new SessionOptions { Pacing = Pacing.Strict });
            rig.Join();
            rig.Play(1, 5);
            rig.Freeze(1, Rigs.Seconds(60));
            rig.Until(() => host.Status.WaitingFor.Contains(1));
            Assert.Items(host.Status.WaitingFor, 1);
        }

        [Test]
        private static void ACrashedPlayerRejoinsAndASpectatorWatches()
        {
            using var rig = new Rig<Toy>(Toy.Rules);
            rig.Host(new SessionOptions { Password = "sesame" });
            Session<Toy> crashed = rig.Join(new SessionOptions { Password = "sesame" });
            rig.Play(1, 5);
            crashed.Send(new Toy.Add { Amount = 3 });
            rig.Play(1, 5);
            rig.Kill(1);
            rig.Play(0, 20);
            Session<Toy> guest = rig.Join(new SessionOptions { SeatToken = crashed.SeatToken });
            Session<Toy> watcher = rig.Join(new SessionOptions { Password = "sesame" }, Opening.Watch);
            rig.Until(() => guest.Status.Kind == StatusKind.Playing && watcher.Status.Kind == StatusKind.Playing);
            Assert.Equal((3, false, null), (guest.Current!.Total, guest.IsDisputed, watcher.Seat));
            Assert.Throws<LockstrideException>("seat", () => watcher.Send(new Toy.End()));
            rig.Finish(0);
        }

        [Test]
        private static void TheOwnerKicksOnePlayerAndAdoptsItsSeat()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(guest, 5);
            host.Kick(1);
            Assert.Equal(Refusal.Kicked, Assert.Throws<LockstrideException>("", () => table.Until(() => false))
                .Refusal);
            host.Adopt(1);
            table.Until(() => host.LocalSeats.Contains(1) && host.Seats[1].Status == SeatStatus.Playing);
            host.Send(new Toy.Add { Amount = 6 }, seat: 1);
            table.Until(() => host.Current!.Scores[1] == 6);
            Assert.Holds(table.Notices<Notice.SeatChanged>(host).First().ToString(), "kicked");
        }

        [Test]
        private static void AHostThatDisconnectsGetsItsMatchBackWithItsKeys()
        {
            using var table = new Table();
            byte[] keys = SessionOptions.NewRelayKeys();
            (Session<Toy> host, Session<Toy> guest) =
                (table.Host(new SessionOptions { RelayKeys = keys }), table.Join());
            table.Play(host, 5);
            host.Send(new Toy.Add { Amount = 8 });
            table.Play(host, 20);
            table.Freeze(host);
            host.Disconnect();
            table.Until(() => guest.Status.Kind == StatusKind.Reconnecting);
            Session<Toy> back = table.Host(new SessionOptions { RelayKeys = keys, SeatToken = host.SeatToken });
            table.Play(guest, 20);
            table.Finish(guest, back);
            Assert.Equal(8, back.Current!.Total);
        }

        [Test]
        private static void AMessageThatIsTooLongEndsOnlyItsConnection()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(guest, 5);
            ITransport rude = table.Connected().Transport!;
            rude.Connect();
            rude.Send(Channel.Datagram, new byte[1101]);
            table.Frame();
            Assert.Equal(1, table.Board.Connections);
            table.Finish(guest, host);
        }

        [Test]
        private static void NoDatagramIsLargerThanTheTransportCarries()
        {
            using var table = new Table();
            table.Board.MaxDatagramBytes = 300;
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(guest, 5);
            for (int command = 0; command < 200; command++)
            {
                guest.Send(new Toy.Add { Amount = 1 });
            }
            table.Until(() => host.Current!.Total == 200);
            Assert.That(table.Board.LargestDatagram is > 200 and <= 300, $"{table.Board.LargestDatagram} bytes fit");
        }

        [Test]
        private static void ASecretInviteIsNewEachTime()
        {
            const string Relay = "https://127.0.0.1:7450";
            string invite = Session.SecretInvite(Relay);
            Assert.Equal((Relay + "/room/", 32), (invite[..^32], invite[^32..].Count(System.Uri.IsHexDigit)));
            Assert.That(invite != Session.SecretInvite(Relay), "the next one differs");
            Assert.Throws<LockstrideException>("", () => Session.SecretInvite("ftp://"));
        }

        [Test]
        private static void ABuildThatGrantsItselfGoldEndsDisputedAndHonestRulesNameIt()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "disputed.lockstride");
            Rules<Mint> Build(long grant) =>
                new Rules<Mint>("mint", 1, () => new Mint(grant)).Register(1, () => new Mint.Close());
            Session<Mint> host =
                table.Add(Session.HostOn(Build(1000), table.Board, null, new SessionOptions { ReportFolder = "" }));
            Session<Mint> guest =
                table.Add(Session.Join(Build(0), "", table.Connected(new SessionOptions { RecordTo = path })));
            table.Until(() => host.IsDisputed && guest.IsDisputed && guest.Tick > 100);
            host.Send(new Mint.Close());
            table.Until(() => host.Status.IsOver && guest.Status.IsOver);
            Assert.Equal((StatusKind.Finished, false, true, true),
                (guest.Status.Kind, guest.Status.IsAgreed, guest.Status.IsDisputed,
                    table.Notices<Notice.Disputed>(guest).Single().Tick is > 20 and <= 40));

            Replay file = Replay.Read(path);
            Session<Mint> replay = table.Add(Session.Replay(Build(0), file));
            replay.PlayTo(long.MaxValue);
            LockstrideException error = Assert.Throws<LockstrideException>("disputed", () => table.Until(() => false));
            Assert.Equal((true, ErrorKind.Disputed, 20), (file.IsDisputed, error.Kind, error.Tick));
            Assert.Items(error.WrongSeats, 0);
        }

        [Test]
        private static void TheTicksThatARepairRunsAgainEmitNoEvents()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(guest, 25);
            guest.Current!.Total = 42;
            for (long end = guest.Tick + 40; guest.Tick < end; table.Play(guest, 1))
            {
                host.Send(new Toy.Add());
            }
            table.Play(guest, 20);
            Assert.That(guest.Stats.Repairs == 1 && guest.Stats.TicksRun > guest.Tick, "some ticks have run twice");
            Assert.Items(table.Events(guest).Select(it => it.Event), table.Events(host).Select(it => it.Event).ToArray());
        }

        [Test]
        private static void AHostWhoseRulesThrowServesItsGuestsUntilItLeaves()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(guest, 5);
            Toy.Hook = (at, game) => _ = at == "step" && game == host.Current ? throw new IOException("oops") : 0;
            Assert.Throws<LockstrideException>("oops", () => table.Until(() => false));
            guest.Send(new Toy.Add { Amount = 4 });
            table.Play(guest, 100);
            Assert.Equal(4, guest.Current!.Total);
            host.Leave();
            Assert.Equal(Refusal.HostQuit, Assert.Throws<LockstrideException>("", () => table.Until(() => false))
                .Refusal);
        }

        [Test]
        private static void RefusalsAreThrownOnceAndNamed()
        {
            using var table = new Table();
            table.Host(new SessionOptions { Password = "sesame" });
            Session<Toy> guest = table.Join();
            LockstrideException error = Assert.Throws<LockstrideException>("password", () => table.Until(() => false));
            table.Frame();
            Assert.Equal((error, ErrorKind.Refused, StatusKind.Ended), (guest.Error, error.Kind, guest.Status.Kind));
            table.Add(Session.Join(Toy.NewRules(2), "", table.Connected(new SessionOptions { Password = "sesame" })));
            Assert.Throws<LockstrideException>("version", () => table.Until(() => false));
            Assert.Throws<LockstrideException>("seats", () => table.Solo(new SessionOptions { Seats = 300 }));
            Assert.Throws<LockstrideException>("", () => table.Solo(new SessionOptions { Name = "a\0b" }));
            Assert.Throws<LockstrideException>("", () => Session.Join(Toy.Rules, "not an invite"));
        }

        [Test]
        private static void BadCommandsAndSettingsAreDroppedAlikeEverywhere()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(new SessionOptions { Seats = 3 }), table.Join());
            // The same game, but for what its ids mean: no class, one that is no command, and Add.
            Rules<Toy> forged = new Rules<Toy>("toy", 1, () => new Toy()).Register(1, () => new Toy.Yard())
                .Register(2, () => new Toy.Paint())
                .Register(99, () => new Forgery<bool>()).Register(300, () => new Forgery<byte>())
                    .Register(3, () => new Forgery<int>()).WithoutFingerprint();
            Session<Toy> forger = table.Add(
                Session.Join(forged, "", table.Connected(new SessionOptions { Settings = new Forgery<bool>() })));
            table.Play(forger, 1);
            forger.Send(new Forgery<bool>());
            forger.Send(new Forgery<byte> { First = 1 });
            forger.Send(new Forgery<int> { First = 2002 });
            forger.Send(new Forgery<int> { First = ulong.MaxValue });
            forger.Send(new Forgery<int> { First = 2, Excess = true });
            forger.Send(new Forgery<int> { First = 8 });
            table.Frame();
            forger.Leave();
            table.Play(host, 20);
            Assert.Equal((4, null), (host.Current!.Total, host.Seats[2].Settings));
            table.Finish(host, guest);
        }

        [Test]
        private static void ADesyncIsReportedByFieldAndRepaired()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(host, 25);
            // The lowest seat would win a tie, if its ticks gave the same state when they are run again.
            host.Current!.Scores[1] = 42;
            host.Current.Mood = Mood.Cross;
            host.Current.Paints[1].Colour = 3;
            World corrupt = host.Current.World;
            var units = new List<UnitId>();
            corrupt.Units(units);
            corrupt.Teleport(units[1], new Vec2(12, 12));
            table.Until(() => table.Notices<Notice.DesyncReport>(host).Any() && host.Stats.Repairs == 1);
            Notice.DesyncReport report = table.Notices<Notice.DesyncReport>(host).Single();
            string found = string.Join("\n", report.Report.Differences);
            Assert.Holds(found, "scores[1]  0  42");
            Assert.Holds(found, "mood  Calm  Cross");
            Assert.Holds(found, "paints[1].Paint.colour  0  3");
            Assert.Holds(found, "world.units.x[1]");
            Assert.That(File.Exists(report.File) && Replay.Read(report.File!)
                .Differences.Count == report.Report.Differences.Count, "the report is stored");
            Assert.Items(table.Notices<Notice.Desync>(guest).Single().Seats, 0);
            Assert.Throws<System.ObjectDisposedException>("World", () => corrupt.Units(units));
            table.Finish(host, guest);
        }

        [Test]
        private static void AStateThatIsRefusedIsListedOnlyThatFarAndIsNeverSaved()
        {
            using var table = new Table();
            (Session<Toy> host, Session<Toy> guest) = (table.Host(), table.Join());
            table.Play(guest, 25);
            guest.Current!.Total = Toy.RefusedTotal;
            Assert.Throws<LockstrideException>("would load: the total is absurd", () => guest.Save());
            table.Until(() => table.Notices<Notice.DesyncReport>(guest).Any());
            IReadOnlyList<Difference> found = table.Notices<Notice.DesyncReport>(guest).Single().Report.Differences;
            Assert.Equal($"total  0  {Toy.RefusedTotal}", found[0].ToString());
            Assert.That(found.Any(difference => difference.Path == "mood"), "what follows the refusal was not read");
            table.Finish(host, guest);
        }

        /// <summary>In tick 20 its build adds its grant, however often that runs.</summary>
        private sealed class Mint : Game
        {
            private readonly long grant;
            private long gold;

            internal Mint(long grant) => this.grant = grant;

            public override void Describe(Fields fields) => fields.Field("gold", ref gold);

            public override void Start(Start start) { }

            public override void Step(Tick tick) => gold += tick.Number == 20 ? grant : 1;

            internal sealed class Close : Command<Mint>
            {
                public override void Describe(Fields fields) { }

                public override void Process(Mint game, int seat, Tick tick) => tick.Finish();
            }
        }

        private sealed class Forgery<TKind> : Command<Toy>
        {
            internal ulong First;
            internal bool Excess;

            public override void Describe(Fields fields)
            {
                fields.Field("first", ref First);
                if (First == 2)
                {
                    fields.Field("excess", ref Excess);
                }
            }

            public override void Process(Toy game, int seat, Tick tick) { }
        }
    }
}
