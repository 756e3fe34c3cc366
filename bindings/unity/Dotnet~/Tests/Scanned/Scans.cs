// The sync test's scan: what it names, what it leaves alone, and what can be allowed.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Text.RegularExpressions;

namespace Lockstride.Tests.Scanned
{
    internal static class Scans
    {
        private const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic
            | BindingFlags.Instance | BindingFlags.Static;

        [Test]
        private static void EachHazardIsNamedHoweverItIsReached()
        {
            string message = Failure(new SyncTest<Hazardous>(Hazardous.NewRules()) { Ticks = 2 });
            AreSame(Marked(typeof(Hazardous)), Named(message).Select(line => $"{line.Hazard} {line.Method}"), message);
            Assert.Holds(message, "Hazardous.Floats.Rooted: Math.Sqrt (from Hazardous.Floats.All, from Hazardous.Step)");
            Assert.Holds(message, "Hazardous.Statics.Clicks, which Hazardous.Statics.OnInput changes");
            Assert.Holds(message, "Hazardous.Tables.Pairs: foreach over a Dictionary");
        }

        [Test]
        private static void WhatOnlyLooksLikeAHazardPasses()
        {
            var test = new SyncTest<Harmless>(Harmless.Rules) { Ticks = 20 };
            test.Run();
            Assert.That(test.WasScanned, "it was scanned");
        }

        [Test]
        private static void EachForgottenFieldIsNamed()
        {
            string message = Failure(new SyncTest<Forgetful>(Forgetful.Rules, new Forgetful.Level()) { Ticks = 0 });
            AreSame(Marked(typeof(Forgetful)),
                Named(message).SelectMany(line => line.Details.Select(field => $"{line.Hazard} {field}")), message);
        }

        [Test]
        private static void ASubclassThatLeavesOutItsBaseIsNamed()
        {
            string message = Failure(new SyncTest<Army>(Army.Rules) { Ticks = 0 });
            Assert.Items(Named(message).SelectMany(line => line.Details), "Scans.Army.Unit.Health in Scans.Army.Knight");
        }

        [Test]
        private static void TwinsThatPartAreToldOfWithTheCause()
        {
            string message = Failure(new SyncTest<Forgetful>(Forgetful.Rules, new Forgetful.Level()));
            Assert.Holds(message, "the twins differ after tick 0");
            Assert.Holds(message, "Forgetful.seats");
        }

        [Test]
        private static void AnAttributeAllowsOnlyItsOwnHazardInItsOwnPlace()
        {
            string message = Failure(new SyncTest<Excused>(Excused.Rules) { Ticks = 0 });
            AreSame(Marked(typeof(Excused)), Named(message).Select(line => $"{line.Hazard} {line.Method}"), message);
        }

        [Test]
        private static void CodeIsAllowedByItsName()
        {
            SyncTest<Excused> Test() => new SyncTest<Excused>(Excused.Rules) { Ticks = 0 }
                .Allow(SyncHazard.Clock, "Scans.Excused.Callee", "a test")
                .Allow(SyncHazard.Randomness, "System.Random", "a test");
            Assert.Holds(Failure(Test().Allow(SyncHazard.Floats, "Lockstride.Tests.Scan", "no such namespace")), "Excused.Blank");
            Assert.Holds(Failure(Test().Allow(SyncHazard.Clock, "Lockstride.Tests.Scanned", "another hazard")), "Excused.Blank");
            Test().Allow(SyncHazard.Floats, "Lockstride.Tests.Scanned", "a test").Run();
            Assert.Throws<ArgumentException>("a reason", () => Test().Allow(SyncHazard.Floats, "Excused", " "));
        }

        private static string Failure<T>(SyncTest<T> test) where T : Game =>
            Assert.Throws<LockstrideException>("fails its sync test", () => test.Run()).Message;

        private static void AreSame(IEnumerable<string> marked, IEnumerable<string> named, string message)
        {
            string[] wrong = marked.Except(named).Select(line => "missed: " + line)
                .Concat(named.Except(marked).Select(line => "false: " + line)).ToArray();
            Assert.That(wrong.Length == 0, $"just what is marked is named:\n{string.Join("\n", wrong)}\n{message}");
        }

        private static IEnumerable<(string Hazard, string Method, string[] Details)> Named(string message) =>
            from Match section in Regex.Matches(message, @"\n  SyncHazard\.(\w+).*(?:\n    (.+?): (.+?)(?: \(from .*)?(?=\n))+")
            from line in Enumerable.Range(0, section.Groups[2].Captures.Count)
            select (section.Groups[1].Value, section.Groups[2].Captures[line].Value,
                section.Groups[3].Captures[line].Value.Split(", "));

        private static IEnumerable<string> Marked(Type type)
        {
            string holder = type.FullName!.Split('.')[^1].Replace('+', '.').Split('`')[0];
            return type.GetMembers(Declared)
                .SelectMany(member => member.GetCustomAttributes<HasAttribute>().Select(has =>
                    $"{has.Hazard} {(member.Name == ".cctor" ? "static " + holder : $"{holder}.{member.Name}")}"))
                .Concat(type.GetNestedTypes(Declared).SelectMany(Marked));
        }

        private sealed class Army : Game
        {
            internal static readonly Rules<Army> Rules = new Rules<Army>("army", 1, () => new Army())
                .Register(1, () => new Archer()).Register(2, () => new Knight()).Register(3, () => new Peasant());

            private readonly List<Unit> units = new List<Unit>();

            public override void Describe(Fields fields) => fields.Objects("units", units);

            public override void Start(Start start) => units.Add(new Archer());

            public override void Step(Tick tick) => units[0].Health--;

            private abstract class Unit : IState
            {
                internal int Health;

                public virtual void Describe(Fields fields) => fields.Field("health", ref Health);
            }

            private sealed class Archer : Unit
            {
                public override void Describe(Fields fields) => base.Describe(fields);
            }

            private sealed class Knight : Unit
            {
                public override void Describe(Fields fields) { }
            }

            private sealed class Peasant : Unit
            {
            }
        }

        private sealed class Excused : Game
        {
            internal static readonly Rules<Excused> Rules = new Rules<Excused>("excused", 1, Create);

            [AllowHazard(SyncHazard.MutableStatic, "a test")]
            private static int calls;

            [AllowHazard(SyncHazard.UndescribedField, "a test")]
            private int total;

            [AllowHazard(SyncHazard.MutableStatic, "a test")]
            private static int Level { get; set; }

            [AllowHazard(SyncHazard.Clock, "a test")]
            private static int Now => Environment.TickCount;

            internal static Excused Create() => new Excused();

            public override void Describe(Fields fields) { }

            public override void Start(Start start) { }

            public override void Step(Tick tick) =>
                total += calls++ + Level++ + Now + Timed().Sum() + Blank(total) + Profiler.Inner.Time();

            [AllowHazard(SyncHazard.Clock | SyncHazard.Floats, "a test")]
            [Has(SyncHazard.Randomness)]
            private static IEnumerable<int> Timed()
            {
                yield return Enumerable.Range(0, 2).Sum(item => (int)(Environment.TickCount * 0.5));
                yield return new Random().Next() + Callee();
            }

            [Has(SyncHazard.Clock)]
            private static int Callee() => Environment.TickCount;

            [AllowHazard(SyncHazard.Floats, "")]
            [Has(SyncHazard.Floats)]
            private static int Blank(int value) => (int)(value * 0.5);

            [AllowHazard(SyncHazard.Clock, "a test")]
            private static class Profiler
            {
                internal static class Inner
                {
                    internal static int Time() => Environment.TickCount;
                }
            }
        }
    }
}
