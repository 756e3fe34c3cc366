// How a session is to play.
#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// How a session is to play; null is the default. Those from <see cref="Seats"/> to <see cref="SnapshotInterval"/>
    /// are the match's, and count only for the session that makes the room. One that is out of range is refused by name
    /// when it opens.
    /// </summary>
    public sealed class SessionOptions
    {
        private const int MostKeyBytes = 512;

        /// <summary>
        /// A folder that the game may write to, in place of the user's; empty for none. Every session keeps its journal
        /// and its reports in <c>lockstride</c> there. In Unity it is <c>persistentDataPath</c> from the first scene on.
        /// </summary>
        public static string? DefaultFolder { get; set; }

        /// <summary>
        /// The <see cref="JournalFolder"/> of every session that names none. With null it is in the
        /// <see cref="DefaultFolder"/>, or else <c>LOCKSTRIDE_JOURNALS</c>, or else in the user's folder for such files.
        /// </summary>
        public static string? DefaultJournalFolder { get; set; }

        /// <summary>
        /// How many seats the match has, from 1 to 64. By default it has 2, and a solo match those that the session
        /// takes.
        /// </summary>
        public int? Seats { get; set; }

        /// <summary>
        /// The match starts by itself once this many seats are taken and ready; all of them by default. With 0 it waits
        /// for the owner.
        /// </summary>
        public int? StartAt { get; set; }

        /// <summary>The seed of all the match's randomness; random by default.</summary>
        public ulong? Seed { get; set; }

        /// <summary>When a turn is sealed; realtime by default.</summary>
        public Pacing? Pacing { get; set; }

        /// <summary>Ticks a second, from 1 to 240; 20 by default.</summary>
        public int? TickRate { get; set; }

        /// <summary>
        /// Fixes the length of a turn, from 1 to 240 ticks. By default a strict turn follows the worst round trip.
        /// </summary>
        public int? TicksPerTurn { get; set; }

        /// <summary>
        /// By default a slow machine falls behind in realtime pacing, and lowers the tick rate to as little as a half
        /// in strict pacing.
        /// </summary>
        public SlowMachine? SlowMachine { get; set; }

        /// <summary>
        /// Has a slow machine lower the tick rate instead, no further than this, at the same game speed.
        /// </summary>
        public int? LowestTickRate { get; set; }

        /// <summary>
        /// How long a player may be silent, or hold up a strict turn: from 1 s to 10 minutes; 30 s by default.
        /// </summary>
        public TimeSpan? DropTimeout { get; set; }

        /// <summary>Whether a newcomer may take a free seat after the start; not by default.</summary>
        public bool? LateJoin { get; set; }

        /// <summary>Whether spectators may watch; they may by default.</summary>
        public bool? Spectators { get; set; }

        /// <summary>Keeps spectators this far behind the players, up to 5 minutes.</summary>
        public TimeSpan? SpectatorDelay { get; set; }

        /// <summary>
        /// Whether, in realtime pacing, near players' commands are held back to be as late as the farthest player's;
        /// not by default.
        /// </summary>
        public bool? EvenLatency { get; set; }

        /// <summary>Whether players other than the owner may pause and resume; they may by default.</summary>
        public bool? PlayersMayPause { get; set; }

        /// <summary>How often each player may pause; 3 times by default. A match on one peer has no limit.</summary>
        public int? Pauses { get; set; }

        /// <summary>
        /// How long each player's pauses may last together; 5 minutes by default. A pause then ends by itself.
        /// </summary>
        public TimeSpan? PauseTime { get; set; }

        /// <summary>
        /// Whether the owner can start, kick, adopt, and change the setup and the speed; it can by default.
        /// </summary>
        public bool? OwnerPowers { get; set; }

        /// <summary>
        /// Whether the defaults are those for ranked play: no owner's powers, pauses, spectators or late joiners, and
        /// realtime pacing in which nobody's link or machine slows anyone else.
        /// </summary>
        public bool? IsRanked { get; set; }

        /// <summary>Whether anyone who asks the relay learns of the room while it has a free seat; not by default.</summary>
        public bool? IsListed { get; set; }

        /// <summary>
        /// The game's own words for a listed room, such as its map: up to 8, with up to 64 bytes of key and of value. A
        /// quick match finds the rooms that have all of them.
        /// </summary>
        public IDictionary<string, string> Properties { get; } = new Dictionary<string, string>(StringComparer.Ordinal);

        /// <summary>Saves and hashes the state only on every so many ticks, from 1 (the default) to 600.</summary>
        public int? SnapshotInterval { get; set; }

        /// <summary>
        /// The player's or spectator's name: up to 64 bytes, without control characters. If another in the room has it,
        /// a number is added.
        /// </summary>
        public string? Name { get; set; }

        /// <summary>
        /// The seat to take. By default it is the lowest free one, or in a resumed save the one that the player of this
        /// name had.
        /// </summary>
        public int? Seat { get; set; }

        /// <summary>
        /// The JWT that the game's backend has signed for this player, for a relay that requires tickets: up to 4 KiB. It
        /// names the room if the invite doesn't, and its seat, name and role count in place of these options.
        /// </summary>
        public string? Ticket { get; set; }

        /// <summary>The room's password, up to 64 bytes: to set when making it, or to give when entering.</summary>
        public string? Password { get; set; }

        /// <summary>
        /// Takes the place of an earlier session, by its <see cref="Session.SeatToken"/>, and goes on from that one's
        /// journal if it is here.
        /// </summary>
        public string? SeatToken { get; set; }

        /// <summary>Whether it agrees to start without <see cref="Session.SetReady"/>; it does by default.</summary>
        public bool? IsReady { get; set; }

        /// <summary>
        /// How long it tries to get back to a relay that it has lost, or has a seat token for; 10 minutes by default.
        /// Its journal can be resumed after that.
        /// </summary>
        public TimeSpan? ReconnectTimeout { get; set; }

        /// <summary>
        /// Whether its own commands show in the next tick, in a predicted <see cref="Session{TGame}.Drawn"/> state; not by
        /// default. The other peers needn't predict. With false too, there are <see cref="Session.Cues"/>.
        /// </summary>
        public bool? Predict { get; set; }

        /// <summary>
        /// While it predicts, its commands show so many ticks later, and rollbacks are so much shorter: up to 64; 0 by default.
        /// </summary>
        public int? InputDelay { get; set; }

        /// <summary>
        /// The most ticks to run ahead, up to 64; those of half a second by default. If the link needs more, commands are
        /// delayed by the rest.
        /// </summary>
        public int? MaxPrediction { get; set; }

        /// <summary>The path of a new file to record the match into. A crash loses two seconds of it at most.</summary>
        public string? RecordTo { get; set; }

        /// <summary>
        /// A stream to record into instead, which is written to within the session's updates. It is whole once the session has
        /// been disposed of, and stays the game's to close.
        /// </summary>
        public Stream? RecordToStream { get; set; }

        /// <summary>
        /// Whether a recording holds the whole state every 600 ticks, to seek by; it does by default.
        /// </summary>
        public bool? Keyframes { get; set; }

        /// <summary>
        /// Whether a recording holds the chat and the messages that were for only some seats; not by default.
        /// </summary>
        public bool? RecordWhispers { get; set; }

        /// <summary>
        /// Whether the session is its room's referee: it takes no seat, runs every tick, and its state outranks any
        /// number of players'. On a relay that takes tickets it needs a referee's, and on any other it has to make the
        /// room.
        /// </summary>
        public bool? IsReferee { get; set; }

        /// <summary>How many bytes the snapshots since the last agreed one may take; 64 MiB by default.</summary>
        public long? SnapshotMemory { get; set; }

        /// <summary>
        /// The folder for desync reports; empty for none. By default it is in the user's folder for such files.
        /// </summary>
        public string? ReportFolder { get; set; }

        /// <summary>
        /// The folder for journals; empty for none. The game's newest 8 are kept there, for 7 days.
        /// </summary>
        public string? JournalFolder { get; set; }

        /// <summary>The game's own name for this build, for its replays and desync reports: up to 128 bytes.</summary>
        public string? BuildName { get; set; }

        /// <summary>
        /// For a host: the <c>host</c> or <c>host:port</c> to put in the invite, where guests can't use the listening
        /// address.
        /// </summary>
        public string? Advertise { get; set; }

        /// <summary>
        /// What the player has chosen, such as a colour or a faction: of any registered class, up to 256 bytes.
        /// </summary>
        public IState? Settings { get; set; }

        /// <summary>More seats to take, for bots or other players at this machine.</summary>
        public IList<SeatClaim> MoreSeats { get; } = new List<SeatClaim>();

        /// <summary>
        /// A save for a new match to go on from, with its own setup, seats and tick rate. Each player gets the seat that
        /// had their <see cref="Name"/>, unless they ask for a <see cref="Seat"/>.
        /// </summary>
        public Replay? Load { get; set; }

        /// <summary>
        /// A game's own way to the relay, in place of the network. The invite is then the room's name.
        /// </summary>
        public ITransport? Transport { get; set; }

        /// <summary>
        /// Host migration on a game's own network, with a <see cref="Transport"/> or <c>HostOn</c>. Every session of the
        /// match needs it to follow a successor.
        /// </summary>
        public IMigration? Migration { get; set; }

        /// <summary>
        /// Whether this machine takes part in host migration; it does by default. Without it, a guest listens on no port
        /// and is never the successor, though it follows one, and a host's match ends when it leaves.
        /// </summary>
        public bool? HostMigration { get; set; }

        /// <summary>
        /// The URLs of relays to go on with if the match's own is out of reach, gone for good or draining. Give all
        /// players the same ones in the same order, up to 8.
        /// </summary>
        public IList<string> Fallbacks { get; } = new List<string>();

        /// <summary>The same for relays that a game's own transports lead to. They come after those.</summary>
        public IList<ITransport> FallbackTransports { get; } = new List<ITransport>();

        /// <summary>
        /// Whether a host asks its router for a port, so that guests on the internet reach it; not by default. A guest
        /// does the same to be a successor, if its host is on the internet. See <see cref="Session.ReachText"/>.
        /// </summary>
        public bool? MapPort { get; set; }

        /// <summary>Has it reach a relay by this and nothing else; by default it takes whichever gets through.</summary>
        public NetworkCarrier? OnlyCarrier { get; set; }

        /// <summary>CAs to trust beside the system's, as PEM text, for a relay whose URL pins no key.</summary>
        public string? TrustedCas { get; set; }

        /// <summary>For a host or a successor: the limits of its relay.</summary>
        public RelayLimits? RelayLimits { get; set; }

        /// <summary>
        /// For a host: one that comes back at the same address with its seat token gets its match back, with these keys
        /// or its journal's.
        /// </summary>
        public byte[]? RelayKeys { get; set; }

        /// <summary>The <see cref="RelayKeys"/> that a folder keeps, in a file that only this user can read.</summary>
        public static unsafe byte[] LoadOrCreateRelayKeys(string folder)
        {
            Interop.RequireLibrary();
            byte* keys = stackalloc byte[MostKeyBytes];
            nuint count;
            fixed (byte* path = Interop.CText(folder))
            {
                Interop.Check(NativeMethods.ls_relay_keys_load_or_create(path, keys, MostKeyBytes, &count));
            }
            return new Span<byte>(keys, (int)count).ToArray();
        }

        /// <summary>Makes keys for <see cref="RelayKeys"/>, to store where guests can't get them.</summary>
        public static unsafe byte[] NewRelayKeys()
        {
            Interop.RequireLibrary();
            byte* keys = stackalloc byte[MostKeyBytes];
            nuint count;
            Interop.Check(NativeMethods.ls_relay_keys_generate(keys, MostKeyBytes, &count));
            return new Span<byte>(keys, (int)count).ToArray();
        }
    }
}
