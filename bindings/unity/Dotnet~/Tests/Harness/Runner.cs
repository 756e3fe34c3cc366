// Finds and runs the tests. No test framework runs on both .NET and Mono without packages.
using System;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;

namespace Lockstride.Tests
{
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class TestAttribute : Attribute { }

    internal static class Runner
    {
        /// <summary>An empty folder for the test that is running.</summary>
        internal static string Scratch { get; } = Path.Combine(Path.GetTempPath(), "lockstride-" + Guid.NewGuid());

        /// <summary>Runs the tests whose names hold the filter, from the top of the checkout.</summary>
        internal static bool Run(string filter)
        {
            MethodInfo[] tests = typeof(Runner).Assembly.GetTypes()
                .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.NonPublic))
                .Where(method =>
                    method.IsDefined(typeof(TestAttribute)) && Name(method).Contains(filter, StringComparison.Ordinal))
                .OrderBy(Name, StringComparer.Ordinal)
                .ToArray();
            int passed = tests.Count(Passes);
            Console.Error.WriteLine($"{passed} of {tests.Length} tests passed");
            return passed == tests.Length && passed > 0;
        }

        [DllImport("lockstride_ffi", EntryPoint = "ls_handle_count")]
        internal static extern ulong HandleCount();

        private static string Name(MethodInfo test) => $"{test.DeclaringType!.Name}.{test.Name}";

        private static bool Passes(MethodInfo test)
        {
            Directory.CreateDirectory(Scratch);
            Toy.Hook = null;
            (SessionOptions.DefaultFolder, SessionOptions.DefaultJournalFolder) = (null, "");
            Stopwatch clock = Stopwatch.StartNew();
            try
            {
                ulong handles = HandleCount();
                test.Invoke(null, null);
                Assert.That(HandleCount() <= handles, "the test has left no native handle behind");
                Console.Error.WriteLine($"ok    {Name(test)} ({clock.ElapsedMilliseconds} ms)");
                return true;
            }
            catch (Exception error)
            {
                Console.Error.WriteLine(
                    $"FAIL  {Name(test)}\n{(error is TargetInvocationException ? error.InnerException : error)}");
                return false;
            }
            finally
            {
                Directory.Delete(Scratch, recursive: true);
            }
        }
    }
}
