// The entry point: the tests, and the programs that xtask and the benchmark start.
using System;
using System.IO;
using System.Linq;

namespace Lockstride.Tests
{
    internal static class Program
    {
        private static int Main(string[] args)
        {
            switch (args.FirstOrDefault())
            {
                case "test":
                    return Runner.Run(args.ElementAtOrDefault(1) ?? "") ? 0 : 1;
                case "peer" when args.Length == 4:
                    new Peer(args[1], args[2], args[3]).Play();
                    return 0;
                case "bench":
                    Bench.Serve();
                    return 0;
                case "refresh":
                    File.WriteAllText(Surface.ListingFile,
                        string.Concat(Surface.Listing().Select(line => line + "\n")));
                    return 0;
                default:
                    Console.Error.WriteLine(
                        "usage: test [FILTER] | peer steady|doomed|returning INVITE FOLDER | bench | refresh");
                    return 2;
            }
        }
    }
}
