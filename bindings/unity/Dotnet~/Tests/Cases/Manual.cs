// The code of docs/unity.md and docs/unity-testing.md, word for word, and a test that plays it.
using System;
using Lockstride.Unity;
using UnityEngine;

namespace Lockstride.Tests
{
    public sealed class Race : Game
    {
        public static readonly Rules<Race> Rules = new Rules<Race>("race", version: 1, () => new Race())
            .Register(1, () => new RunTo());

        public Vec2[] Runners = new Vec2[2];
        public Vec2[] Goals = new Vec2[2];

        public override void Describe(Fields fields)
        {
            fields.Values(nameof(Runners), ref Runners);
            fields.Values(nameof(Goals), ref Goals);
            fields.Require(Runners.Length == 2 && Goals.Length == 2, "a race has two runners");
        }

        public override void Start(Start start) => Runners[1] = Goals[1] = new Vec2(0, start.Rng.Range(1, 4));

        public override void Step(Tick tick)
        {
            for (int seat = 0; seat < Runners.Length; seat++)
            {
                Runners[seat] = Runners[seat].MoveTowards(Goals[seat], tick.PerSecond((Fx)2.5));
            }
        }
    }

    public sealed class RunTo : Command<Race>
    {
        public Vec2 Goal;

        public override void Describe(Fields fields) => fields.Field(nameof(Goal), ref Goal);

        public override void Process(Race game, int seat, Tick tick) => game.Goals[seat] = Goal;
    }

    [RequireComponent(typeof(SessionDriver))]
    public sealed class RaceView : MonoBehaviour
    {
        public InterpolatedTransform[] Runners = new InterpolatedTransform[2];
        private Session<Race> session = null!;

        public void Host() => Play(Session.Host(Race.Rules, "127.0.0.1:7451")); // Guests need session.Invite.

        public void Join(string invite) => Play(Session.Join(Race.Rules, invite));

        public void Continue()
        {
            var interrupted = Resumable.List(Race.Rules);
            if (interrupted.Count > 0)
            {
                Play(Session.Resume(Race.Rules, interrupted[0]));
            }
        }

        public void Quit() => GetComponent<SessionDriver>().Leave();

        public void OnClick(Vector3 point) => session.Send(new RunTo { Goal = new Vec2((Fx)point.x, (Fx)point.z) });

        public void Play(Session<Race> opened)
        {
            session = opened;
            session.Sampled += game =>
            {
                Runners[0].Sample(opened, game.Runners[0]);
                Runners[1].Sample(opened, game.Runners[1]);
            };
            GetComponent<SessionDriver>().Drive(session);
        }
    }

    internal static class Manual
    {
        [Test]
        private static void TheRunnerRunsToWhereThePlayerClicks()
        {
            using var unity = new HeadlessUnity();
            RaceView view = HeadlessUnity.Add<RaceView>();
            view.Runners = Array.ConvertAll(view.Runners, _ => HeadlessUnity.Add<InterpolatedTransform>());
            view.Play(Session.Solo(Race.Rules));
            HeadlessUnity.Frame(0);
            view.OnClick(new Vector3(3, 0, 4));
            for (int frame = 0; frame < 25; frame++)
            {
                HeadlessUnity.Frame(0.1);
            }
            Assert.Equal(new Vector3(3, 0, 4), view.Runners[0].transform.localPosition);
        }

        [Test]
        private static void TheRacePassesItsSyncTest()
        {
            var test = new SyncTest<Race>(Race.Rules)
            {
                Script = (tick, game) => new (int, Command<Race>)[] { (0, new RunTo { Goal = new Vec2((int)tick, 5) }) },
            };
            ulong hash = test.Run();
            Assert.That(hash != new SyncTest<Race>(Race.Rules).Run(), "the script's commands ran");
        }
    }
}
