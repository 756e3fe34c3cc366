// What a desync report has found.
#nullable enable
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>One of the two states of a desync.</summary>
    public enum Side
    {
        /// <summary>The one that the match went on with.</summary>
        Kept = (int)LS_SIDE_KEPT,
        /// <summary>The one that was repaired, and wrote the report.</summary>
        Repaired = (int)LS_SIDE_REPAIRED,
    }

    /// <summary>How the relay decided which side to keep. More may come.</summary>
    public enum Verdict
    {
        /// <summary>Nothing told them apart, so that of the lowest seat was kept, and the match is disputed.</summary>
        Undecided = (int)LS_VERDICT_UNDECIDED,
        /// <summary>More of the players' peers were on the kept side than on any other.</summary>
        Majority = (int)LS_VERDICT_MAJORITY,
        /// <summary>The vote was tied, and only the kept side's result repeated when each ran its ticks again.</summary>
        Repeated = (int)LS_VERDICT_REPEATED,
        /// <summary>The room's referee was on the kept side.</summary>
        Referee = (int)LS_VERDICT_REFEREE,
    }

    /// <summary>What the peers found out about a desync. The fields are in <see cref="Replay.Differences"/>.</summary>
    public sealed unsafe class Desync
    {
        private readonly string words;

        internal Desync(in LsDesync raw)
        {
            (Tick, IsFromStart, Verdict) = ((long)raw.tick, raw.is_from_start != 0, (Verdict)raw.verdict);
            ComparedTick = raw.compared_tick < 0 ? null : raw.compared_tick;
            Range = ((long)raw.first_tick, (long)raw.last_tick);
            Kept = new DesyncSide(raw.kept_seats, raw.kept_platform, raw.kept_build);
            Repaired = new DesyncSide(raw.repaired_seats, raw.repaired_platform, raw.repaired_build);
            words = Interop.Text(raw.text);
        }

        /// <summary>The first tick after which the states are known to differ; 0 too if the first states do.</summary>
        public long Tick { get; }

        /// <summary>Whether the first states differed, before any tick.</summary>
        public bool IsFromStart { get; }

        /// <summary>The tick after which the report has both states, if it has them.</summary>
        public long? ComparedTick { get; }

        /// <summary>
        /// The ticks within which the differences arose. It is one, unless a state was no longer held or not every tick is
        /// hashed.
        /// </summary>
        public (long First, long Last) Range { get; }

        /// <summary>How the relay decided.</summary>
        public Verdict Verdict { get; }

        /// <summary>The side that the match went on with.</summary>
        public DesyncSide Kept { get; }

        /// <summary>The side that was repaired.</summary>
        public DesyncSide Repaired { get; }

        /// <summary>The findings in words, with a line for each field that differs, and any remarks.</summary>
        public override string ToString() => words;
    }

    /// <summary>Who was on one side of a desync.</summary>
    public sealed unsafe class DesyncSide
    {
        internal DesyncSide(ulong seats, byte* platform, byte* build) =>
            (Seats, Platform, Build) = (new SeatSet(seats), Interop.Text(platform), Interop.Text(build));

        /// <summary>Its peers' seats; none for a spectator or a referee.</summary>
        public SeatSet Seats { get; }

        /// <summary>The target that it ran on; empty if it never answered.</summary>
        public string Platform { get; }

        /// <summary>Its <see cref="SessionOptions.BuildName"/> and the engine's build; empty if it never answered.</summary>
        public string Build { get; }
    }
}
