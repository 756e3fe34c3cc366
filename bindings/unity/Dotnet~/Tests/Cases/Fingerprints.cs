// What keeps bytes from being misread: the fingerprint of a game's layout, and reading back what was written.
using System;
using System.Collections.Generic;
using System.IO;

namespace Lockstride.Tests
{
    internal static class Fingerprints
    {
        private const string Golden = "bindings/unity/Dotnet~/Tests/Games/toy-outline-1.lockstride";

        private enum Before { Calm, Cross }

        private enum Swapped { Cross, Calm }

        private enum Longer { Calm, Cross, Sad }

        [Test]
        private static void AReplayIsRefusedByABuildThatWouldMisreadIt()
        {
            (int number, uint unsigned) = (0, 0);
            Action<Fields> Pair(string first, string second) => fields =>
            {
                fields.Field(first, ref number);
                fields.Field(second, ref number);
            };
            Action<Fields> Moods<T>() where T : unmanaged => fields => fields.Values("moods", new List<T>());
            (Action<Fields> Then, Action<Fields> Now, string? Words)[] changes =
            {
                (Pair("gold", "wood"), Pair("wood", "gold"), "`wood` has moved"),
                (Pair("gold", "wood"), Pair("coins", "wood"), null),
                (Pair("gold", "wood"), fields => fields.Field("gold", ref number), "2 fields have become 1"),
                (fields => fields.Field("gold", ref number), fields => fields.Field("gold", ref unsigned), "the type"),
                (Moods<Before>(), Moods<Swapped>(), "`Cross` has moved"),
                (Moods<Before>(), Moods<Longer>(), null),
                (Moods<Fx>(), Moods<Angle>(), "the type"),
            };
            foreach ((Action<Fields> then, Action<Fields> now, string? words) in changes)
            {
                foreach (Func<Action<Fields>, Rules<Any>> build in new Func<Action<Fields>, Rules<Any>>[]
                    { OfState, OfCommand })
                {
                    Replay file = Record(build(then));
                    if (words == null)
                    {
                        Session.Replay(build(now), file).Dispose();
                        continue;
                    }
                    Assert.Holds(Assert.Throws<LockstrideException>(words, () => Session.Replay(build(now), file)).Message,
                        "raise VERSION");
                }
            }
        }

        [Test]
        private static void TwoCommandsThatSwapTheirIdsAreRefusedInAReplayAndInTheLobby()
        {
            using var table = new Table();
            Rules<Any> Build(int move, int attack) =>
                OfState(fields => { }).Register(move, () => new Move()).Register(attack, () => new Attack());
            Assert.Throws<LockstrideException>("`Attack` has moved", () =>
                Session.Replay(Build(2, 1), Record(Build(1, 2))));
            table.Add(Session.HostOn(Build(1, 2), table.Board));
            foreach (Rules<Any> other in new[] { Build(2, 1), Build(1, 3) })
            {
                table.Add(Session.Join(other, "", table.Connected()));
                Assert.Equal(Refusal.Layout,
                    Assert.Throws<LockstrideException>("raise VERSION", () => table.Until(() => false)).Refusal);
            }
            table.Play(table.Add(Session.Join(Build(1, 3).WithoutFingerprint(), "", table.Connected())), 1);
        }

        [Test]
        private static void TheGoldenOutlineIsTodaysUpToTheStatesLastField()
        {
            Replay file = Replay.Read(Golden);
            Session.Replay(Toy.Rules, file).Dispose();
            using var table = new Table();
            Toy.Hook = (at, game) => throw new InvalidOperationException("the outline ends here");
            Assert.Throws<LockstrideException>("14 fields have become 1", () => Session.Replay(Toy.Rules, file));
        }

        [Test]
        private static void AnOutlineChangesNoObjectAndEndsAtAStructThatHoldsItsOwnKind()
        {
            var shared = new List<int> { 1, 2 };
            Resumable.List(OfState(fields =>
            {
                fields.Structs("trees", new List<Tree>());
                fields.Values("shared", shared);
                shared.Add(3);
            }));
            Assert.Items(shared, 1, 2, 3);
        }

        [Test]
        private static void AListThatTwoHoldersWouldShareIsRefusedInTheFirstState()
        {
            using Session<Pantry> session = Session.Solo(new Rules<Pantry>("pantry", 1, () => new Pantry()));
            Assert.Throws<LockstrideException>("mine[0]: 1 would be read back as 2", () => session.Update(0));
        }

        [Test]
        private static void ACommandThatWouldRunAsAnotherIsNotSent()
        {
            using Session<Any> session = Session.Solo(OfState(fields => { }).Register<Order>(1, () => new Order(null)));
            session.Update(0);
            int amount = 3;
            Assert.Throws<LockstrideException>("amount: 3 would be read back as 0", () =>
                session.Send(new Order(fields => fields.Field("amount", ref amount))));
        }

        private static Rules<Any> OfState(Action<Fields> describe) => new Rules<Any>("any", 1, () => new Any(describe));

        private static Rules<Any> OfCommand(Action<Fields> describe) =>
            OfState(fields => { }).Register(1, () => new Order(describe));

        private static Replay Record(Rules<Any> rules)
        {
            string path = Path.Combine(Runner.Scratch, Guid.NewGuid().ToString());
            using (Session<Any> session = Session.Solo(rules, null, new SessionOptions { RecordTo = path }))
            {
                session.Update(0);
            }
            return Replay.Read(path);
        }

        private struct Tree : IState
        {
            private List<Tree>? left, right;

            public void Describe(Fields fields)
            {
                fields.Structs("left", left ??= new List<Tree>());
                fields.Structs("right", right ??= new List<Tree>());
            }
        }

        private sealed class Any : Game
        {
            private readonly Action<Fields> describe;

            internal Any(Action<Fields> describe) => this.describe = describe;

            public override void Describe(Fields fields) => describe(fields);

            public override void Start(Start start) { }

            public override void Step(Tick tick) { }
        }

        private class Order : Command<Any>
        {
            private readonly Action<Fields>? describe;

            /// <summary>Without a description, it reads an amount into a copy that is then lost.</summary>
            internal Order(Action<Fields>? describe) => this.describe = describe;

            public override void Describe(Fields fields)
            {
                int lost = 0;
                (describe ?? (it => it.Field("amount", ref lost)))(fields);
            }

            public override void Process(Any game, int seat, Tick tick) { }
        }

        private sealed class Move : Order
        {
            internal Move() : base(null) { }
        }

        private sealed class Attack : Order
        {
            internal Attack() : base(null) { }
        }

        /// <summary>A blank one has one list for both its fields.</summary>
        private sealed class Pantry : Game
        {
            private List<int> mine, yours;

            internal Pantry() => mine = yours = new List<int>();

            public override void Describe(Fields fields)
            {
                fields.Values("mine", mine);
                fields.Values("yours", yours);
            }

            public override void Start(Start start) => (mine, yours) = (new List<int> { 1 }, new List<int> { 2 });

            public override void Step(Tick tick) { }
        }
    }
}
