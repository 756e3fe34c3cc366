// The entry point of the editor's tests.
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Program
    {
        /// <summary>Takes <c>test [FILTER]</c>, as the other program does.</summary>
        private static int Main(string[] args) => Runner.Run(args.ElementAtOrDefault(1) ?? "") ? 0 : 1;
    }
}
