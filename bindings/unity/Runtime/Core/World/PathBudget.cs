// Bounds on finding the way.
#nullable enable
using System;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// Bounds on the work and the memory that a world puts into finding the way. They decide on which tick a way is known,
    /// so they are part of its state.
    /// </summary>
    public readonly struct PathBudget
    {
        private readonly int nodes;
        private readonly long bytes;

        private PathBudget(int nodes, long bytes) => (this.nodes, this.bytes) = (nodes, bytes);

        /// <summary>The work of one tick, in cells added to flow fields; 16,384 by default.</summary>
        public int NodesPerTick => nodes == 0 ? 16_384 : nodes;

        /// <summary>The memory for all flow fields; 128 MiB by default.</summary>
        public long FieldBytes => bytes == 0 ? 128L << 20 : bytes;

        /// <summary>The same with another bound on a tick's work, of at least 256.</summary>
        public PathBudget WithNodesPerTick(int count) => new PathBudget(Math.Max(count, 256), bytes);

        /// <summary>The same with another bound on the memory, of at most 1 GiB.</summary>
        public PathBudget WithFieldBytes(long count) => new PathBudget(nodes, Math.Clamp(count, 1, 1L << 30));

        internal unsafe LsPathBudget ToNative() =>
            new LsPathBudget { size = (uint)sizeof(LsPathBudget), nodes_per_tick = (uint)nodes, field_bytes = (ulong)bytes };
    }
}
