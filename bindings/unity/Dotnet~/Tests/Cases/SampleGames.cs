// The samples, played with clicks and keys on the stand-in for Unity, under the input system that is compiled in.
using System;
using System.Linq;
using System.Text.RegularExpressions;
using Lockstride.Samples;
using Lockstride.Unity;
using TowerDefence;
using UnityEngine;
using static UnityEngine.HeadlessUnity;

namespace Lockstride.Tests
{
    internal static class SampleGames
    {
        [Test]
        private static void TwoPlayersOfSkirmishCreateUnitsAndOrderThemAbout()
        {
            using var unity = new HeadlessUnity();
            (SkirmishView host, SkirmishView guest) = (Add<SkirmishView>(), Add<SkirmishView>());
            GUIUtility.systemCopyBuffer = "hello";
            Click(guest, "Join by the copied invite");
            Assert.Holds(Gui(guest), "hello");
            host.Address = "127.0.0.1:0";
            Click(host, "Host for two");
            Click(host, "Copy the invite");
            Click(guest, "Join by the copied invite");
            Session session = SessionOf(guest);
            Until(() => session.Tick > 0 && SessionOf(host).Tick > 0);
            SessionOf(host).SetSpeed(400);

            Drag(host, (10, 10), (10, 10));
            Drag(guest, (14, 10), (14, 10));
            Until(() => PiecesNear(10, 10) == 2 && PiecesNear(14, 10) == 2
                && ((Session<Skirmish>)session).Current!.World.Count == 4);
            Drag(guest, (20, 20), (0, 0));
            Drag(guest, (14, 15), (14, 15));
            Until(() => PiecesNear(14, 15) == 2);
            Assert.That(PiecesNear(10, 10) == 2 && session.Stats.Repairs == 0, "the other player's unit stays, on both screens");

            UnityEngine.Object.Destroy(guest.gameObject);
            guest = Add<SkirmishView>();
            Click(guest, "Resume the last match");
            session = SessionOf(guest);
            Until(() => session.Status.Kind == StatusKind.Playing && PiecesNear(10, 10) == 2);

            Click(host, "Leave");
            Until(() => session.Reach == Reach.ThisMachine && session.Status.Kind == StatusKind.Playing);
            Assert.Equal(1, PiecesNear(10, 10));
        }

        [Test]
        private static void OnASlowLinkSkirmishsHeroObeysAtOnceOnlyWithPrediction()
        {
            using var unity = new HeadlessUnity();
            SkirmishView view = Add<SkirmishView>();
            view.SlowLink = "rtt=300";
            Click(view, "Play alone on a slow link");
            (float Hero, float Shadow) Hold(string keys, int frames)
            {
                float Height(string name) => Components.First(it => it.gameObject.Name == name).transform.localPosition.y;
                (float hero, float shadow) = keys == "" ? (0, 0) : (Height("Unit"), Height("Confirmed hero"));
                Devices.Current = new Devices { Keys = keys };
                Array.ForEach(Enumerable.Repeat(0.02, frames).ToArray(), Frame);
                Devices.Current = new Devices();
                return (Height("Unit") - hero, Height("Confirmed hero") - shadow);
            }
            Hold("", 250);
            Assert.That(Hold("w", 12) is ( > 0.5f, 0), "the hero runs ahead of its shadow");
            Assert.That(Regex.IsMatch(Gui(view), @"showed after \d\d? ms"), "it says so: " + Gui(view));
            Click(view, "Turn prediction off");
            Hold("", 250);
            Assert.Equal((0, 0), Hold("s", 12));
            Assert.That(Hold("s", 25) is ( < -0.5f, < -0.5f), "it obeys later");
            Assert.That(Regex.IsMatch(Gui(view), @"showed after [3-5]\d\d ms"), "it says so: " + Gui(view));
            Click(view, "Leave");
            Assert.Holds(Gui(view), "Play alone");
        }

        [Test]
        private static void SkirmishPassesItsSyncTest() => new SyncTest<Skirmish>(Skirmish.Rules, new Field())
        {
            Ticks = 30,
            Script = (tick, game) => new (int, Command<Skirmish>)[]
            {
                (0, new CreateUnit { At = new Vec2(5, (int)tick) }),
                (1, new Steer { Stick = new Vec2(Fx.MaxValue, (int)tick) }),
                (1, new MoveUnits { Units = game.World.Pack(game.Heroes), Goal = new Vec2(3, 3) }),
            },
        }.Run();

        [Test]
        private static void TheTutorialsTestsPass()
        {
            using var unity = new HeadlessUnity();
            Call(Add<TowersView>(), "RunTests");
            Assert.Holds(Debug.Last, "The tests of Towers have passed");
        }

        [Test]
        private static void TheTutorialsHostGuestAndReplayEndWithOneHash()
        {
            using var unity = new HeadlessUnity();
            (TowersView host, TowersView guest) = (Add<TowersView>(), Add<TowersView>());
            (host.Mode, host.Address, host.Recording, host.Stage.Creeps) = (Mode.Host, "127.0.0.1:0", "match.lockstride", 2);
            guest.Mode = Mode.Join;
            Until(() => SessionOf(guest)?.Tick > 0 && SessionOf(host).Tick > 0);
            Drag(guest, (5, 2), (5, 2));
            Until(() => Gui(guest).Contains("no free grass", StringComparison.Ordinal));
            Assert.That(!Gui(host).Contains("grass", StringComparison.Ordinal), "only the guest is told");
            Enumerable.Range(4, 3).ToList().ForEach(x => Drag(host, (x, 3), (x, 3)));
            Drag(guest, (7, 1), (7, 1));
            SessionOf(host).SetSpeed(800);
            Until(() => SessionOf(host).Status.IsOver && SessionOf(guest).Status.IsOver);
            string end = $"5 lives; gold: 4, 20\nWon, with the hash {SessionOf(host).Hash:x16}";
            Assert.Holds(Gui(guest), end);

            UnityEngine.Object.Destroy(host.gameObject);
            TowersView watcher = Add<TowersView>();
            (watcher.Mode, watcher.Recording) = (Mode.Replay, host.Recording);
            int mostCreeps = 0;
            for (int frame = 0; frame < 200; frame++)
            {
                Frame(0.1);
                mostCreeps = Math.Max(mostCreeps, Components.OfType<InterpolatedTransform>().Count());
            }
            Assert.Holds(Gui(watcher), end);
            Assert.That(mostCreeps > 0 && !Components.OfType<InterpolatedTransform>().Any(), "creeps were drawn, and are gone");
        }

        [Test]
        private static void InTheTutorialASecondClickSellsTheTower()
        {
            using var unity = new HeadlessUnity();
            TowersView view = Add<TowersView>();
            foreach (string gold in new[] { "gold: 20", "gold: 25" })
            {
                Frame(0.1);
                Drag(view, (3, 4), (3, 4));
                Frame(0.1);
                Assert.Holds(Gui(view), gold);
            }
        }

        private static Session SessionOf(Component view) => view.GetComponent<SessionDriver>().Session!;

        private static int PiecesNear(int x, int y) => Components.OfType<InterpolatedTransform>()
            .Count(piece => Math.Abs(piece.transform.localPosition.x - x) + Math.Abs(piece.transform.localPosition.y - y) < 0.6);
    }
}
