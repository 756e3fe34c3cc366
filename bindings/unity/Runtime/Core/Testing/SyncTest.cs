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
        /// Whether the last run could read the rules' IL. Under IL2CPP there is none, so only the twins run. It then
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
            WasScanned = Scan.HasCode(rules.Factory.Method);
            if (!WasScanned)
            {
                Console.Error.WriteLine($"The sync test of {rules.Name} has not scanned its rules: this build has no IL "
                    + "to read, as under IL2CPP; run the test in the editor or on .NET too");
                return null;
            }
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            var scan = new Scan(rules.NewGame(setup, rules.Version), rules.Factory, rules.Registered);
            scan.Findings.RemoveAll(allowances.Cover);
            return scan.Findings.Count == 0 ? null : "its code may differ between machines:\n" + Report.Of(scan.Findings);
        }

        private (ulong Hash, string? Parting) RunTwins()
        {
            var options = new SessionOptions { Seats = Seats, Seed = Seed, TickRate = TickRate };
            for (int seat = 1; seat < Math.Min(Seats, SeatSet.MostSeats); seat++)
            {
                options.MoreSeats.Add(new SeatClaim(""));
            }
            using var twins = new Twins<TGame>(() => Session.Solo(rules, setup, options));
            twins.Restored.Simulation.RollsBackEveryTick = true;
            string? parting = twins.Compare("from the start");
            for (long tick = 0; parting == null && tick < Ticks && !twins.Straight.Status.IsOver; tick++)
            {
                var commands = Script?.Invoke(tick, twins.Straight.Current!) ?? Array.Empty<(int, Command<TGame>)>();
                foreach ((int seat, Command<TGame> command) in commands)
                {
                    twins.Straight.Send(command, seat);
                    twins.Restored.Send(command, seat);
                }
                twins.Step();
                parting = twins.Compare($"after tick {tick}");
            }
            return (twins.Straight.Hash, parting);
        }
    }
}
