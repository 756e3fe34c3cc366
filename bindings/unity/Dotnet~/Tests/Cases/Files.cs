// Replays and saves, the golden one among them.
using System.Collections.Generic;
using System.IO;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Files
    {
        private const string Golden = "bindings/unity/Dotnet~/Tests/Games/toy-format-1.lockstride";
        private const int GoldenTicks = 60;
        private const ulong GoldenHash = 13356610731267830792;

        [Test]
        private static void TheGoldenReplayAndTodaysEachPlayByTheirOwnRules()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "today.lockstride");
            Session<Toy> solo = table.Solo(new SessionOptions
            {
                Seats = 2,
                Seed = 11,
                Name = "Åsa",
                Settings = new Toy.Paint { Colour = 5 },
                RecordTo = path,
            });
            for (int tick = 0; tick < GoldenTicks; tick++)
            {
                table.Until(() => solo.Tick == tick && solo.Current != null);
                if (tick % 7 == 3 || tick == GoldenTicks - 1)
                {
                    solo.Send(tick == GoldenTicks - 1 ? new Toy.End() : new Toy.Add { Amount = 30 - tick });
                }
            }
            table.Until(() => solo.Status.IsOver);
            solo.Leave();
            Assert.That(solo.Hash != GoldenHash, "the same match has newer rules today");
            foreach ((string file, ulong hash) in new[] { (path, solo.Hash), (Golden, GoldenHash) })
            {
                Session<Toy> replay = table.Add(Session.Replay(Toy.Rules, Replay.Read(file)));
                table.Until(() => replay.Status.Kind == StatusKind.ReplayEnded);
                Assert.Equal((hash, GoldenTicks, true, 5u),
                    (replay.Hash, replay.Tick, replay.Status.IsComplete, ((Toy.Paint)replay.Outcome!).Colour));
            }
        }

        [Test]
        private static void AReplaySeeksAndEmitsAgain()
        {
            using var table = new Table();
            Replay file = Replay.FromBytes(File.ReadAllBytes(Golden));
            Assert.Equal(("toy", 1, 0, GoldenTicks, true),
                (file.Game, file.Version, file.FirstTick, file.LastTick, file.IsComplete));
            Session<Toy> replay = table.Add(Session.Replay(Toy.Rules, file));
            var events = new List<Emitted>();
            bool HasEnded()
            {
                events.AddRange(replay.Events);
                return replay.Status.Kind == StatusKind.ReplayEnded;
            }
            table.Until(HasEnded);
            Assert.Equal((8, "bang #1", 5, Playback.Live),
                (events.Count, events[0].Event, events[0].Tick, events[0].Playback));
            replay.Seek(50);
            table.Frame();
            table.Until(HasEnded);
            Assert.Items(events.Skip(8).Where(emitted => emitted.Playback == Playback.Live)
                .Select(emitted => emitted.Event), "bang #8");
            Assert.Equal(GoldenHash, replay.Hash);
            replay.Pause();
            replay.PlayTo(7);
            table.Until(() => replay.Tick == 7);
            Assert.Equal(27, replay.Current!.Total);
        }

        [Test]
        private static void ARepairedPeersReplayVerifies()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "repaired.lockstride");
            (Session<Toy> host, Session<Toy> guest) =
                (table.Host(), table.Join(new SessionOptions { RecordTo = path }));
            table.Play(guest, 25);
            guest.Current!.Total = 42;
            table.Until(() => guest.Stats.Repairs == 1);
            table.Finish(host, guest);
            Session<Toy> replay = table.Add(Session.Replay(Toy.Rules, Replay.Read(path)));
            table.Until(() => replay.Status.IsOver);
            Assert.Equal(host.Hash, replay.Hash);
            replay.Seek(0);
            table.Until(() => replay.Tick == 0);
            replay.PlayTo(long.MaxValue);
            table.Until(() => replay.Status.IsOver);
            Assert.Equal((host.Hash, false), (replay.Hash, replay.IsDisputed));
        }

        [Test]
        private static void AReplayWithAGapPlaysAndDoesNotVerify()
        {
            using var table = new Table();
            string path = Path.Combine(Runner.Scratch, "gap.lockstride");
            Session<Toy> forger = table.Solo();
            table.Until(() => forger.Current != null);
            forger.Current!.Total = 42;
            Session<Toy> played = table.Solo(new SessionOptions { Load = forger.Save(), RecordTo = path });
            table.Play(played, 5);
            played.Leave();
            Session<Toy> replay = table.Add(Session.Replay(Toy.Rules, Replay.Read(path)));
            table.Until(() => replay.Status.IsOver);
            Assert.Equal((played.Hash, 42), (replay.Hash, replay.Current!.Total));
            replay.PlayTo(played.Tick);
            LockstrideException error = Assert.Throws<LockstrideException>("a gap", () => table.Until(() => false));
            Assert.Equal((ErrorKind.Gap, 0), (error.Kind, error.Tick));
        }

        [Test]
        private static void AResumedSaveShowsWhoSatWhereAndGivesEachTheirSeat()
        {
            using var table = new Table();
            Session<Toy> first = table.Solo(new SessionOptions { Name = "Ann", MoreSeats = { new SeatClaim("Bo") } });
            table.Play(first, 3);
            Session<Toy> host = table.Host(new SessionOptions { Name = "Bo", Load = first.Save() });
            table.Until(() => host.Status.Kind == StatusKind.Lobby);
            Assert.Items(host.Seats.Select(seat => seat.SavedName), "Ann", "Bo");
            Session<Toy> guest = table.Join(new SessionOptions { Name = "Ann" });
            table.Until(() => guest.Tick > 5);
            Assert.Equal((1, 0), (host.Seat, guest.Seat));
        }

        [Test]
        private static void ASaveIsPlayedOnAloneOrHosted()
        {
            using var table = new Table();
            Session<Toy> first = table.Solo(new SessionOptions { MoreSeats = { new SeatClaim("bot") } });
            table.Play(first, 1);
            first.Send(new Toy.Add { Amount = 4 }, seat: 1);
            table.Play(first, 1);
            string path = Path.Combine(Runner.Scratch, "sävé.lockstride");
            first.Save().WriteNew(path);
            Assert.Throws<LockstrideException>("", () => first.Save().WriteNew(path));

            Session<Toy> second =
                table.Add(Session.Solo(Toy.Rules, null, new SessionOptions { Load = Replay.Read(path) }));
            Session<Toy> host = table.Host(new SessionOptions { Load = Replay.FromBytes(first.Save().ToBytes()) });
            Session<Toy> guest = table.Join();
            table.Until(() => second.Tick > 10 && guest.Tick > 10);
            Assert.Items(second.Current!.Scores.Concat(guest.Current!.Scores), 0, 4, 0, 4);
            Assert.Equal(0, guest.Current.Objects.Count);
            table.Finish(guest, host);
        }

        [Test]
        private static void AnOlderVersionIsRefusedUnlessItIsAcceptedOrMigrated()
        {
            using var table = new Table();
            Replay old = Replay.Read(Golden);
            Assert.Throws<LockstrideException>("version", () => Session.Replay(Toy.NewRules(2), old));
            Assert.Throws<LockstrideException>("version", () => Session.Replay(Toy.NewRules(2).Migrate(1), old));
            Assert.Throws<LockstrideException>("march", () => Session.Replay(March.Rules, old));
            Session<Toy> replay = table.Add(Session.Replay(Toy.NewRules(2).Accept(1), old));
            table.Play(replay, 20);
            Replay save = replay.Save();
            long total = replay.Current!.Total;
            table.Until(() => replay.Status.IsOver);
            Assert.Equal((GoldenHash, 0, 1), (replay.Hash, replay.Current!.Bonus, save.Version));

            Assert.Throws<LockstrideException>("version", () =>
                Session.Solo(Toy.NewRules(2), null, new SessionOptions { Load = save }));
            Session<Toy> migrated =
                table.Add(Session.Solo(Toy.NewRules(2).Migrate(1), null, new SessionOptions { Load = save }));
            table.Until(() => migrated.Tick == 30);
            Assert.Equal((total, 10, 2), (migrated.Current!.Total, migrated.Current.Bonus, migrated.Save().Version));
        }

        [Test]
        private static void ASaveWhoseFieldsAreSwappedIsRefusedAndOneWhoseFieldIsRenamedLoads()
        {
            using var table = new Table();
            Rules<Town> Build(string first, string second) =>
                new Rules<Town>("town", 1, () => new Town()).Register(1, () => new Store(first, second));
            Session<Town> played = table.Add(Session.Solo(Build("gold", "wood")));
            table.Play(played, 1);
            var options = new SessionOptions { Load = played.Save() };
            Assert.Equal(ErrorKind.Incompatible, Assert.Throws<LockstrideException>(
                "(`wood` has moved, in state.stores[..].Store): raise VERSION",
                () => Session.Solo(Build("wood", "gold"), null, options)).Kind);
            Session<Town> renamed = table.Add(Session.Solo(Build("coins", "wood"), null, options));
            table.Until(() => renamed.Current != null);
            Assert.Equal(5, renamed.Current!.Stores[0].First);
        }

        [Test]
        private static void AFileThatIsMissingOrDamagedIsNamed()
        {
            Assert.Equal(ErrorKind.File,
                Assert.Throws<LockstrideException>("nowhere.lockstride", () => Replay.Read("nowhere.lockstride")).Kind);
            byte[] bytes = File.ReadAllBytes(Golden);
            bytes[40] ^= 1;
            Assert.Throws<LockstrideException>("damaged", () => Replay.FromBytes(bytes));
        }

        private sealed class Town : Game
        {
            internal readonly List<Store> Stores = new List<Store>();

            public override void Describe(Fields fields) => fields.Objects("stores", Stores);

            public override void Start(Start start) => Stores.Add(new Store("gold", "wood") { First = 5 });

            public override void Step(Tick tick) { }
        }

        /// <summary>Each build gives its two fields their names.</summary>
        private sealed class Store : IState
        {
            private readonly string firstName, secondName;
            internal int First;
            private int second;

            internal Store(string first, string second) => (firstName, secondName) = (first, second);

            public void Describe(Fields fields)
            {
                fields.Field(firstName, ref First);
                fields.Field(secondName, ref second);
            }
        }
    }
}
