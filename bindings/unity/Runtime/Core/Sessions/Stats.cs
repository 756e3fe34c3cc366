// A session's own figures.
#nullable enable
using System;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>A session's own figures. Totals count from its opening.</summary>
    public readonly struct Stats
    {
        private readonly LsStats raw;

        internal Stats(LsStats raw) => this.raw = raw;

        /// <summary>Ticks a second now.</summary>
        public int TickRate => (int)raw.tick_rate;

        /// <summary>The length of the newest turn.</summary>
        public int TicksPerTurn => (int)raw.ticks_per_turn;

        /// <summary>The speed now, with any slowing down for a slow machine.</summary>
        public int SpeedPercent => (int)raw.speed_percent;

        /// <summary>The round trip to the relay.</summary>
        public TimeSpan RoundTrip => Interop.Micros(raw.round_trip_us);

        /// <summary>How long the jitter buffer holds a turn that comes on time.</summary>
        public TimeSpan JitterBuffer => Interop.Micros(raw.jitter_buffer_us);

        /// <summary>What a whole tick costs lately: the step, the snapshot and its hash.</summary>
        public TimeSpan TickCost => Interop.Micros(raw.tick_cost_us);

        /// <summary>The total time after the start in which a tick was due and its turn had not come.</summary>
        public TimeSpan Stalled => Interop.Micros(raw.stalled_us);

        /// <summary>The size of the newest snapshot.</summary>
        public long SnapshotBytes => (long)raw.snapshot_bytes;

        /// <summary>The total protocol bytes sent.</summary>
        public long BytesUp => (long)raw.bytes_up;

        /// <summary>The total protocol bytes received.</summary>
        public long BytesDown => (long)raw.bytes_down;

        /// <summary>How many ticks it has run, whatever it has loaded or sought between them.</summary>
        public long TicksRun => (long)raw.ticks_run;

        /// <summary>How often another player's state or a keyframe was loaded, for any reason.</summary>
        public int Loads => (int)raw.loads;

        /// <summary>How often that was to repair a desync.</summary>
        public int Repairs => (int)raw.repairs;

        /// <summary>How long its commands have lately taken to show, once prediction has been on.</summary>
        public TimeSpan FeltLatency => Interop.Micros(raw.felt_latency_us);

        /// <summary>How many ticks the drawn state is ahead of the confirmed one.</summary>
        public int PredictionDepth => (int)raw.prediction_depth;

        /// <summary>How many ticks a command waits before it is predicted.</summary>
        public int InputDelay => (int)raw.input_delay;

        /// <summary>How often a prediction was wrong.</summary>
        public long Rollbacks => (long)raw.rollbacks;

        /// <summary>How many predicted ticks that has thrown away.</summary>
        public long TicksRerun => (long)raw.ticks_rerun;

        /// <summary>How many of its commands were predicted.</summary>
        public long CommandsPredicted => (long)raw.commands_predicted;

        /// <summary>How many of those ran on another tick.</summary>
        public long CommandsDisplaced => (long)raw.commands_displaced;
    }
}
