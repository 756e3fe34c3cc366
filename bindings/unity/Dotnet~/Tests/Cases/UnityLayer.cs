// The Unity layer and the sample, driven frame by frame on the stand-in for Unity.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Threading;
using Lockstride.Samples;
using Lockstride.Unity;
using UnityEditor;
using UnityEngine;

namespace Lockstride.Tests
{
    internal static class UnityLayer
    {
        [Test]
        private static void TheDriverEndsItsSessionWithItsObjectOrBeforeAReload()
        {
            using var unity = new HeadlessUnity();
            Action<SessionDriver>[] ends =
            {
                driver => UnityEngine.Object.Destroy(driver.gameObject),
                driver => AssemblyReloadEvents.Reload(),
                driver =>
                {
                    driver.Session!.Disconnect();
                    HeadlessUnity.Frame(0);
                },
            };
            foreach (Action<SessionDriver> end in ends)
            {
                SessionDriver driver = HeadlessUnity.Add<SessionDriver>();
                Session<Toy> replaced =
                    Session.Solo(Toy.Rules, new Toy.Yard()), session = Session.Solo(Toy.Rules, new Toy.Yard());
                driver.Drive(replaced);
                driver.Drive(session);
                Array.ForEach(new[] { 0, 0.06, 0.05 }, HeadlessUnity.Frame);
                Assert.Equal((2, true), (session.Tick, Application.runInBackground));
                end(driver);
                Assert.Equal((null, 0), (driver.Session, AssemblyReloadEvents.Listeners));
                Assert.Throws<ObjectDisposedException>("Session", replaced.Pause);
                Assert.Throws<ObjectDisposedException>("Session", session.Pause);
            }
        }

        [Test]
        private static void TheDriverKeepsItsSeatWhenItIsDestroyedAndGivesItUpOnlyByLeaving()
        {
            using var unity = new HeadlessUnity();
            using var table = new Table();
            Session<Toy> host = table.Host(new SessionOptions { JournalFolder = "" });
            table.Until(() => host.Status.Kind == StatusKind.Lobby);
            SessionDriver Play(string? token)
            {
                SessionDriver driver = HeadlessUnity.Add<SessionDriver>();
                driver.Drive(Session.Join(Toy.Rules, "", table.Connected(new SessionOptions { SeatToken = token })));
                table.Until(() =>
                {
                    HeadlessUnity.Frame(0.02);
                    return driver.Session!.Tick > 5 && host.Seats[1].Status == SeatStatus.Playing;
                });
                return driver;
            }
            UnityEngine.Object.Destroy(Play(null).gameObject);
            table.Play(host, 40);
            string folder = Path.Combine(Application.persistentDataPath, "lockstride", "journals");
            Play(Resumable.List(Toy.Rules, folder).Single().SeatToken).Leave();
            table.Until(() => host.Seats[1].Status == SeatStatus.Left);
            Assert.Equal(0, Resumable.List(Toy.Rules).Count);
        }

        [Test]
        private static void OnAndroidJournalsAreInTheAppsPrivateFolder()
        {
            using var unity = new HeadlessUnity(RuntimePlatform.Android);
            Assert.Holds(SessionOptions.DefaultJournalFolder!, "UnityPlayer.currentActivity.getNoBackupFilesDir");
        }

        [Test]
        private static void TheDriverTellsOfAFailureOnce()
        {
            using var unity = new HeadlessUnity();
            SessionDriver driver = HeadlessUnity.Add<SessionDriver>();
            int failures = 0;
            driver.Failed += error => failures++;
            driver.Drive(Session.Solo(new Rules<Toy>("toy", 1, () => new Toy())
                .Register(1, () => new Toy.Yard()), new Toy.Yard()));
            Array.ForEach(new[] { 0, 0.05, 0.05 }, HeadlessUnity.Frame);
            Assert.Equal(1, failures);
            Assert.Holds(driver.Session!.Error!.Message, "paints: the class Paint is not registered");
        }

        [Test]
        private static void ATransformIsDrawnBetweenItsLastTwoPlaces()
        {
            using var unity = new HeadlessUnity();
            Session<Toy> session = Session.Solo(Toy.NewRules(2), new Toy.Yard());
            HeadlessUnity.Add<SessionDriver>().Drive(session);
            (InterpolatedTransform solid, InterpolatedTransform flat) =
                (HeadlessUnity.Add<InterpolatedTransform>(), HeadlessUnity.Add<InterpolatedTransform>());
            (solid.transform.localPosition, flat.Is2D) = (new Vector3(0, 7, 0), true);
            session.Sampled += game =>
            {
                solid.Sample(session, new Vec2(4 * game.Bonus, 1), Angle.FromDegrees(40 * game.Bonus));
                flat.Sample(session, new Vec2(4 * game.Bonus, 1), Angle.FromDegrees(40 * game.Bonus), snap: true);
            };
            Array.ForEach(new[] { 0, 0.0625, 0.05 }, HeadlessUnity.Frame);
            static (double, double, double) Rounded(Vector3 at) =>
                (Math.Round(at.x, 1), Math.Round(at.y, 1), Math.Round(at.z, 1));
            Assert.Equal(((5, 7, 1), (0, 40, 0)),
                (Rounded(solid.transform.localPosition), Rounded(solid.transform.localRotation.eulerAngles)));
            Assert.Equal(((8, 1, 0), (0, 0, 80)),
                (Rounded(flat.transform.localPosition), Rounded(flat.transform.localRotation.eulerAngles)));
        }

        [Test]
        private static void TwoPlayersOfTheSampleCreateUnitsAndOrderThemAbout()
        {
            using var unity = new HeadlessUnity();
            (SkirmishView host, SkirmishView guest) =
                (HeadlessUnity.Add<SkirmishView>(), HeadlessUnity.Add<SkirmishView>());
            Assert.Holds(HeadlessUnity.Gui(guest, pressed: "Join with this invite", typed: "hello"), "hello");
            host.Address = "127.0.0.1:0";
            HeadlessUnity.Gui(host, pressed: "Host for two");
            HeadlessUnity.Gui(host, pressed: "Copy the invite");
            HeadlessUnity.Gui(guest, pressed: "Join with this invite", typed: GUIUtility.systemCopyBuffer);
            Session session = guest.GetComponent<SessionDriver>().Session!;
            Until(() => session.Tick > 0);
            Assert.That(session.Stats.TicksPerTurn > 1, "the pacing is strict");
            host.GetComponent<SessionDriver>().Session!.SetSpeed(400);

            // The screen has ten pixels to a cell, and its y runs down.
            void Input(SkirmishView view, EventType type, int button, int x, int y) => HeadlessUnity.Gui(
                view, new Event
                {
                    type = type,
                    button = button,
                    keyCode = KeyCode.C,
                    mousePosition = new Vector2(10 * x, 480 - 10 * y),
                });
            int PiecesNear(int x, int y) => HeadlessUnity.Components.OfType<InterpolatedTransform>()
                .Count(piece => Math.Abs(piece.transform.localPosition.x - x) + Math.Abs(
                    piece.transform.localPosition.z - y) < 0.6);
            Input(host, EventType.KeyDown, 0, 10, 10);
            Input(guest, EventType.KeyDown, 0, 14, 10);
            Until(() => PiecesNear(10, 10) == 2 && PiecesNear(14, 10) == 2);
            Input(guest, EventType.MouseDown, 0, 20, 20);
            Input(guest, EventType.MouseUp, 0, 0, 0);
            Input(guest, EventType.MouseDown, 1, 14, 15);
            Until(() => PiecesNear(14, 15) == 2);
            Assert.That(PiecesNear(10, 10) == 2 && session.Stats.Repairs == 0,
                "the other player's unit stays, on both screens");

            UnityEngine.Object.Destroy(guest.gameObject);
            guest = HeadlessUnity.Add<SkirmishView>();
            HeadlessUnity.Gui(guest, pressed: "Resume the last match");
            session = guest.GetComponent<SessionDriver>().Session!;
            Until(() => session.Status.Kind == StatusKind.Playing && PiecesNear(10, 10) == 2);

            HeadlessUnity.Gui(host, pressed: "Leave");
            Until(() => session.Reach == Reach.ThisMachine && session.Status.Kind == StatusKind.Playing);
            Assert.Equal(1, PiecesNear(10, 10));
        }

        /// <summary>The sample's host runs a real relay on loopback, so these frames keep real time.</summary>
        private static void Until(Func<bool> condition)
        {
            Stopwatch clock = Stopwatch.StartNew();
            for (double before = 0; !condition(); Thread.Sleep(5))
            {
                double now = clock.Elapsed.TotalSeconds;
                Assert.That(now < 60, "it happened within a minute");
                HeadlessUnity.Frame(now - before);
                before = now;
            }
        }
    }
}
