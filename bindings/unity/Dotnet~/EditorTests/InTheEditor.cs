// What the package does only in Unity's editor, on the stand-in for that.
using System;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Xml.Linq;
using Lockstride.Editing;
using Lockstride.Unity;
using TowerDefence;
using UnityEditor;
using UnityEditor.Build.Reporting;
using UnityEngine;

namespace Lockstride.Tests
{
    internal static class InTheEditor
    {
        [Test]
        private static void ANumberIsEditedAsTheShortestDecimalThatIsExact()
        {
            var unit = new Unit();
            foreach ((string typed, string shown, long raw) in new[]
            {
                ("0.4", "0.4", 26_214L), (" -1,5 ", "-1.5", -98_304), ("+12", "12", 12 << 16), ("0.00001", "0.00002", 1),
                ("0.399993896484375", "0.4", 26_214), ("140737488355327.99998", "140737488355327.99998", long.MaxValue),
            })
            {
                EditorGUI.Inspect(unit, "Speed", typed);
                Assert.Equal((shown, raw), (EditorGUI.Inspect(unit)["Speed"], unit.Speed.Raw));
            }
            EditorGUI.Inspect(unit, "Y", "-0.25");
            Assert.Equal((new Vec2(3, -Fx.One / 4), "3"), (unit.Home, EditorGUI.Inspect(unit)["X"]));
        }

        [Test]
        private static void WhatIsNoNumberChangesNothingAndSaysSo()
        {
            var unit = new Unit();
            foreach (string typed in new[] { "fast", "", "1e400", "1,000.5", "140737488355328" })
            {
                EditorGUI.Inspect(unit, "Speed", typed);
                Assert.Equal(2, unit.Speed);
                Assert.Holds(Debug.Last, $"Speed is unchanged: \"{typed.Replace(',', '.')}\" is not a decimal number");
            }
        }

        /// <summary>Users' scenes and assets hold the values under these names.</summary>
        [Test]
        private static void TheStoredNamesStay()
        {
            static string Names(SerializedProperty holder) => string.Concat(holder.Children.Select(it =>
                it.Value is long steps ? $"{it.displayName}: {steps}" : $"{it.displayName}: {{{Names(it)}}} "));
            Assert.Equal("Speed: {raw: 131072} Home: {x: {raw: 196608} y: {raw: 262144} } ",
                Names(new SerializedProperty(new Unit())));
        }

        [Test]
        private static void OnlyAnAndroidBuildAsksForTheInternet()
        {
            foreach (BuildTarget target in new[] { BuildTarget.iOS, BuildTarget.StandaloneLinux64, BuildTarget.Android })
            {
                new PlayerBuild().OnPreprocessBuild(Report(target));
                Assert.Equal(target == BuildTarget.Android, PlayerSettings.Android.forceInternetPermission);
            }
        }

        [Test]
        private static void AnIOSBuildLinksWhatItNeedsAndSaysWhyItUsesTheLocalNetworkUnlessTheGameHas()
        {
            string plist = Path.Combine(Runner.Scratch, "Info.plist"), project = Path.Combine(Runner.Scratch, "project.pbxproj");
            new PlayerBuild().OnPostprocessBuild(Report(BuildTarget.Android)); // It has no such file.
            foreach ((string before, string after) in new[]
            {
                ("Name=game", "NSLocalNetworkUsageDescription=This lets you play"),
                ("NSLocalNetworkUsageDescription=Ours", "NSLocalNetworkUsageDescription=Ours"),
            })
            {
                File.WriteAllText(plist, before);
                File.WriteAllText(project, "Unity's own");
                new PlayerBuild().OnPostprocessBuild(Report(BuildTarget.iOS));
                Assert.Holds(File.ReadAllText(plist), before);
                Assert.Holds(File.ReadAllText(plist), after);
                Assert.Items(File.ReadAllLines(project),
                    "Unity's own", "UnityFramework Network.framework", "UnityFramework OTHER_LDFLAGS -lresolv");
            }
        }

        [Test]
        private static void TheLinkerIsGivenAFileThatKeepsEachOfThePlayersAssemblies()
        {
            string path = new PlayerBuild().GenerateAdditionalLinkXmlFile(Report(BuildTarget.iOS), new());
            Assert.That(Path.IsPathRooted(path), "the path is whole, as the linker runs elsewhere");
            XElement linker = XDocument.Load(path).Root!;
            Assert.Items(
                linker.Elements().Where(it => it.Attribute("preserve")?.Value == "all")
                    .Select(it => it.Attribute("fullname")!.Value),
                Directory.GetFiles("bindings/unity/Runtime", "*.asmdef", SearchOption.AllDirectories)
                    .Select(file => Path.GetFileNameWithoutExtension(file)).OrderBy(name => name, StringComparer.Ordinal)
                        .ToArray());
        }

        [Test]
        private static void TheDriverEndsItsSessionBeforeScriptsAreReloaded()
        {
            using var unity = new HeadlessUnity();
            foreach (bool isReloaded in new[] { true, false })
            {
                SessionDriver driver = HeadlessUnity.Add<SessionDriver>();
                driver.Drive(Session.Solo(Towers.Rules, new Stage()));
                Session session = Session.Solo(Towers.Rules, new Stage());
                driver.Drive(session);
                (isReloaded ? (Action)AssemblyReloadEvents.Reload : () => UnityEngine.Object.Destroy(driver.gameObject))();
                Assert.Equal((true, null, 0), (session.IsDisposed, driver.Session, AssemblyReloadEvents.Listeners));
            }
        }

        /// <summary>Reflection won't give the IL of a method that was made at run time, as IL2CPP gives none at all.</summary>
        [Test]
        private static void WithoutILTheSyncTestSaysThatItHasNotScanned()
        {
            Func<Idle> create = Expression.Lambda<Func<Idle>>(Expression.New(typeof(Idle))).Compile();
            var test = new SyncTest<Idle>(new Rules<Idle>("idle", 1, create)) { Ticks = 2 };
            using var said = new StringWriter();
            TextWriter error = Console.Error;
            Console.SetError(said);
            try
            {
                test.Run();
            }
            finally
            {
                Console.SetError(error);
            }
            Assert.That(!test.WasScanned, "it wasn't scanned");
            Assert.Holds(said.ToString(), "The sync test of idle has not scanned its rules: this build has no IL");
        }

        private static BuildReport Report(BuildTarget target) =>
            new BuildReport { summary = new BuildSummary { platform = target, outputPath = Runner.Scratch } };

        private sealed class Unit
        {
            public Fx Speed = 2;
            public Vec2 Home = new Vec2(3, 4);
        }

        private sealed class Idle : Game
        {
            public override void Describe(Fields fields) { }

            public override void Start(Start start) { }

            public override void Step(Tick tick) { }
        }
    }
}
