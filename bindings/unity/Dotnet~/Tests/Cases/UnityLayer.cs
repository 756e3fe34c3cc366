// The Unity layer, driven frame by frame on the stand-in for Unity.
using System;
using System.IO;
using System.Linq;
using Lockstride.Unity;
using UnityEngine;

namespace Lockstride.Tests
{
    internal static class UnityLayer
    {
        [Test]
        private static void TheDriverEndsItsSessionWithItsObject()
        {
            using var unity = new HeadlessUnity();
            Action<SessionDriver>[] ends =
            {
                driver => UnityEngine.Object.Destroy(driver.gameObject),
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
                Assert.Equal(null, driver.Session);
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
            Assert.Equal(Application.persistentDataPath, SessionOptions.DefaultFolder);

            string own = SessionOptions.DefaultJournalFolder = Path.Combine(Runner.Scratch, "private");
            using (var table = new Table())
            {
                Session<Toy> host = table.Host();
                table.Until(() => host.Status.Kind == StatusKind.Lobby);
                table.Play(table.Join(), 5);
            }
            Assert.Equal(2, Resumable.List(Toy.Rules, own).Count);
            Assert.That(!Directory.Exists(Path.Combine(Application.persistentDataPath, "lockstride")), "nothing is shared");
        }

        [Test]
        private static void ARigLeavesThePlayersDiskAlone()
        {
            using var unity = new HeadlessUnity();
            using Rig<Toy> rig = Rigs.Playing(isHosted: false, "", "");
            rig.Play(1, 240);
            rig.Restart(1, new SessionOptions { SeatToken = rig.Wipe(1) });
            rig.Until(() => rig[1].Status.Kind == StatusKind.Playing);
            Assert.Equal(1, rig[1].Stats.Loads);
            Assert.That(!Directory.Exists(Path.Combine(Application.persistentDataPath, "lockstride")), "nothing is written");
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
    }
}
