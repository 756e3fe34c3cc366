// A desync report as a regression test.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>Runs the ticks that led to a desync again, on this machine.</summary>
    public static class DesyncTest
    {
        /// <summary>Hash order and the like give the same result by chance now and then, so there are several tries.</summary>
        private const int Tries = 8;

        /// <summary>Runs the report at this path, and gives the side whose state that gives, if it is just one.</summary>
        /// <exception cref="LockstrideException">
        /// It can't be played, or two runs of it differ from each other: then with the tick, the phase and the fields.
        /// </exception>
        public static Side? Run<TGame>(Rules<TGame> rules, string reportPath) where TGame : Game
        {
            Reproduction found = Reproduce(rules, Replay.Read(reportPath));
            return found.Divergence == null
                ? found.Side
                : throw new LockstrideException(ErrorKind.Mismatch, $"{rules.Name} still desyncs: {found}");
        }

        /// <summary>
        /// Runs a report's ticks from its last agreed state, several times, both straight and with the state restored from
        /// its snapshot before every tick. It doesn't fail if they differ.
        /// </summary>
        public static Reproduction Reproduce<TGame>(Rules<TGame> rules, Replay report) where TGame : Game
        {
            if (report.Desync == null)
            {
                throw new LockstrideException(ErrorKind.Invalid, "the file is no desync report, or has been cut off");
            }
            using Handle file = report.Open();
            (uint sides, string? divergence) = (0, null);
            for (int attempt = 0; attempt < Tries; attempt++)
            {
                using var twins = new Twins<TGame>(() => Session.Replay(rules, report));
                divergence ??= twins.Compare("from the start");
                for (long tick = report.FirstTick; tick < report.LastTick; tick++)
                {
                    twins.Step();
                    divergence ??= twins.Compare($"after tick {tick}");
                    if ((twins.Straight.Error ?? twins.Restored.Error) is { } mismatch)
                    {
                        // Even a tick that the peers agreed on gives another state here.
                        return divergence != null ? new Reproduction(sides, divergence) : throw mismatch;
                    }
                }
                sides |= SideOf(twins.Straight, file) | SideOf(twins.Restored, file);
            }
            return new Reproduction(sides, divergence);
        }

        private static unsafe uint SideOf<TGame>(Session<TGame> session, Handle report) where TGame : Game
        {
            Span<byte> state = session.Simulation.Save();
            uint side;
            fixed (byte* data = state)
            {
                report.Check(ls_session_reproduces(session.Idle(), report.Value, data, (nuint)state.Length, &side));
            }
            return side;
        }
    }

    /// <summary>What became of a desync report's ticks on this machine.</summary>
    public sealed class Reproduction
    {
        private readonly uint sides;

        internal Reproduction(uint sides, string? divergence) => (this.sides, Divergence) = (sides, divergence);

        /// <summary>The side whose state this machine gives, if it gives one and not the other.</summary>
        public Side? Side => sides is LS_SIDE_KEPT or LS_SIDE_REPAIRED ? (Side)sides : null;

        /// <summary>The tick, the phase and the fields where two runs on this machine have parted, if any have.</summary>
        public string? Divergence { get; }

        /// <summary>Whether some run has given this side's state.</summary>
        public bool Gives(Side side) => (sides & (uint)side) != 0;

        /// <summary>The findings, as a few sentences.</summary>
        public override string ToString() => sides switch
        {
            0 => "this machine reproduces neither side",
            LS_SIDE_KEPT => "this machine reproduces the side that was kept",
            LS_SIDE_REPAIRED => "this machine reproduces the side that was repaired",
            LS_SIDE_KEPT | LS_SIDE_REPAIRED => "this machine reproduces both sides",
            _ => "the report holds no states to compare with",
        } + ", and " + (Divergence ?? "all its runs agree");
    }
}
