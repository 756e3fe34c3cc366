// What a relay in this process takes.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>The limits of the relay that a session hosts, or of a rig's; null is the default.</summary>
    public sealed class RelayLimits
    {
        /// <summary>Seats in a room; 64 by default, and at most.</summary>
        public int? PlayersPerRoom { get; set; }

        /// <summary>Spectators in a room; 256 by default.</summary>
        public int? SpectatorsPerRoom { get; set; }

        /// <summary>One command; 64 KiB by default, and at most.</summary>
        public int? CommandBytes { get; set; }

        /// <summary>A player's commands in a second; 64 KiB by default. More waits.</summary>
        public int? CommandBytesPerSecond { get; set; }

        /// <summary>A snapshot or a setup; 256 MiB by default, and at most.</summary>
        public int? SnapshotBytes { get; set; }

        /// <summary>The recent turns that a room keeps; 1 MiB by default. A peer behind them takes a snapshot.</summary>
        public int? TurnWindowBytes { get; set; }

        /// <summary>Rooms on a rig's relay; 1,024 by default. A host's has one.</summary>
        public int? Rooms { get; set; }

        /// <summary>Open rooms that were made from one address; 16 by default.</summary>
        public int? RoomsPerAddress { get; set; }

        /// <summary>Connections; 4,096 by default.</summary>
        public int? Connections { get; set; }

        /// <summary>Connections from one address; 128 by default.</summary>
        public int? ConnectionsPerAddress { get; set; }

        /// <summary>Wrong passwords from one address in a minute; 10 by default.</summary>
        public int? PasswordTriesPerAddress { get; set; }

        /// <summary>How long a silent connection, or a room with nobody in it, is kept; 60 s by default.</summary>
        public TimeSpan? IdleTime { get; set; }
    }
}
