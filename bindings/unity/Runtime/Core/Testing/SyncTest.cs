// The sync test: finds nondeterminism on one machine, before any player does.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using Lockstride.Native;
using Lockstride.Scanning;

namespace Lockstride
{
    /// <summary>
    /// Runs twin simulations on the same commands, and before every tick restores one from its snapshot, and has it predict
    /// and roll back. They part if a tick depends on anything but the described state: a field that is left out, a static,
    /// a clock or a hash order. It also reads the rules' IL, and names each method that has a <see cref="SyncHazard"/>, whether
    /// or not the twins run it.
    /// </summary>
    public sealed class SyncTest<TGame> where TGame : Game
    {
        private const int MostDifferences = 20;

        private readonly Rules<TGame> rules;
        private readonly IState? setup;
        private readonly Allowances allowances = new Allowances();

        /// <summary>A test of these rules on this setup.</summary>
        public SyncTest(Rules<TGame> rules, IState? setup = null) => (this.rules, this.setup) = (rules, setup);

        /// <summary>How many ticks to run, unless the match ends sooner; 300 by default.</summary>
        public int Ticks { get; set; } = 300;

        /// <summary>How many seats there are, all of them played; 2 by default.</summary>
        public int Seats { get; set; } = 2;

        /// <summary>The match's seed; 0 by default.</summary>
        public ulong Seed { get; set; }

        /// <summary>Ticks a second; 20 by default.</summary>
        public int TickRate { get; set; } = 20;

        /// <summary>Gives the commands for each tick, from its number and the state before it.</summary>
        public Func<long, TGame, IEnumerable<(int Seat, Command<TGame> Command)>>? Script { get; set; }

        /// <summary>
        /// Whether the last run could read all of the rules' IL. Under IL2CPP there is none, so only the twins run. It then
        /// says so on the standard error too.
        /// </summary>
        public bool WasScanned { get; private set; }

        /// <summary>Does what an <see cref="AllowHazardAttribute"/> does, for code that you can't change.</summary>
        /// <param name="hazards">What to pass over.</param>
        /// <param name="name">A namespace, a class, or a member as the test names it: in it, and wherever it is used.</param>
        /// <param name="reason">Why it can't change a result.</param>
        public SyncTest<TGame> Allow(SyncHazard hazards, string name, string reason)
        {
            if (string.IsNullOrWhiteSpace(name) || string.IsNullOrWhiteSpace(reason))
            {
                throw new ArgumentException("to allow a hazard, give the name of the code that has it, and a reason");
            }
            allowances.Add(hazards, name.Trim());
            return this;
        }

        /// <summary>Runs the twins and scans the rules, and gives the twins' final hash.</summary>
        /// <exception cref="LockstrideException">
        /// With the first tick, phase and fields that differ, and with each hazard that hasn't been allowed.
        /// </exception>
        public ulong Run()
        {
            (ulong hash, string? parting) = RunTwins();
            string[] failures = new[] { parting, FindHazards() }.OfType<string>().ToArray();
            return failures.Length == 0
                ? hash
                : throw new LockstrideException(ErrorKind.Mismatch,
                    $"{rules.Name} fails its sync test: {string.Join("\nAnd ", failures)}");
        }

        private string? FindHazards()
        {
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            var scan = new Scan(rules.NewGame(setup, rules.Version), rules.Factory, rules.Registered);
            WasScanned = scan.Gaps.Count == 0;
            foreach (string gap in scan.Gaps)
            {
                Console.Error.WriteLine($"The sync test of {rules.Name} has not scanned all of its rules: {gap}");
            }
            scan.Findings.RemoveAll(allowances.Cover);
            return scan.Findings.Count == 0 ? null : "its code may differ between machines:\n" + Report.Of(scan.Findings);
        }

        private (ulong Hash, string? Parting) RunTwins()
        {
            using Twin straight = new Twin(this), restored = new Twin(this);
            restored.Session.Simulation.RollsBackEveryTick = true;
            straight.Session.Update(0);
            restored.Session.Update(0);
            string? parting = Compare(straight, restored, "from the start");
            for (long tick = 0; parting == null && tick < Ticks && !straight.Session.Status.IsOver; tick++)
            {
                var commands = Script?.Invoke(tick, straight.Session.Current!) ?? Array.Empty<(int, Command<TGame>)>();
                foreach ((int seat, Command<TGame> command) in commands)
                {
                    straight.Session.Send(command, seat);
                    restored.Session.Send(command, seat);
                }
                restored.Restore();
                straight.Step();
                restored.Step();
                parting = Compare(straight, restored, $"after tick {tick}");
            }
            return (straight.Session.Hash, parting);
        }

        private static string? Compare(Twin straight, Twin restored, string when)
        {
            if (straight.Session.Hash == restored.Session.Hash)
            {
                return null;
            }
            int phase = 0;
            while (phase < straight.Phases.Count && phase < restored.Phases.Count
                && straight.Phases[phase] == restored.Phases[phase])
            {
                phase++;
            }
            string where = phase < straight.Phases.Count
                ? $", first in its phase \"{straight.Phases[phase].Name}\""
                : "";
            using Listing left = new Listing(), right = new Listing();
            straight.List(left);
            restored.List(right);
            List<Difference> differences = left.Differences(right, MostDifferences);
            string what = differences.Count > 0
                ? string.Join("\n  ", differences)
                : "the random numbers that were drawn, or the outcome";
            return $"the twins differ {when}{where}:\n  {what}";
        }

        private sealed class Twin : IDisposable
        {
            private readonly byte[] setup;

            internal Twin(SyncTest<TGame> test)
            {
                var options = new SessionOptions { Seats = test.Seats, Seed = test.Seed, TickRate = test.TickRate };
                for (int seat = 1; seat < Math.Min(test.Seats, SeatSet.MostSeats); seat++)
                {
                    options.MoreSeats.Add(new SeatClaim(""));
                }
                Session = Lockstride.Session.Solo(test.rules, test.setup, options);
                setup = Simulation.Fields.Write(test.setup).ToArray();
                Simulation.Tick.PhaseEnded = name =>
                    Phases.Add((name, Hash(Simulation.Save()), Simulation.Tick.Rng.Words));
            }

            internal Session<TGame> Session { get; }

            internal List<(string Name, ulong Hash, (ulong, ulong, ulong, ulong) Rng)> Phases { get; } = new();

            private Simulation<TGame> Simulation => Session.Simulation;

            public void Dispose() => Session.Dispose();

            /// <summary>Reads the setup anew too, as a peer that joins late does.</summary>
            internal void Restore()
            {
                try
                {
                    byte[] state = Simulation.Save().ToArray();
                    Simulation.Prepare(setup);
                    Simulation.Load(state, isSpare: false);
                }
                catch (Exception error)
                {
                    throw LockstrideException.Of(ErrorKind.State, $"can't load the state of tick {Session.Tick}",
                        error);
                }
            }

            internal void Step()
            {
                Phases.Clear();
                Session.SingleStep();
                Session.Update(0);
            }

            internal void List(Listing listing) => Simulation.List(Simulation.Save().ToArray(), listing);

            private static unsafe ulong Hash(Span<byte> bytes)
            {
                ulong hash;
                fixed (byte* data = bytes)
                {
                    Interop.Check(NativeMethods.ls_hash(data, (nuint)bytes.Length, &hash));
                }
                return hash;
            }
        }
    }
}
