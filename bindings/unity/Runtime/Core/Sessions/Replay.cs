// A replay, a save or a desync report, in memory.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// A replay, a save or a desync report, which share one format. One that was cut off plays up to its last whole
    /// chunk, and one that is damaged is refused.
    /// </summary>
    public sealed unsafe class Replay
    {
        private readonly byte[] bytes;

        private Replay(Handle file)
        {
            var info = new LsFileInfo { size = (uint)sizeof(LsFileInfo) };
            file.Check(ls_file_info(file.Value, &info));
            (bytes, Game, Version, TickRate) =
                (Interop.Bytes(info.bytes).ToArray(), Interop.Text(info.game), (int)info.version, (int)info.tick_rate);
            (FirstTick, LastTick, IsComplete, IsSave) =
                ((long)info.first_tick, (long)info.last_tick, info.is_complete != 0, info.kind == LS_FILE_SAVE);
            (IsDisputed, IsFork) = (info.is_disputed != 0, info.is_fork != 0);
            string[] names = new string[info.seat_count];
            string?[] identities = new string?[info.seat_count];
            for (int seat = 0; seat < names.Length; seat++)
            {
                byte* name;
                file.Check(ls_file_name(file.Value, seat, &name));
                names[seat] = Interop.Text(name);
                file.Check(ls_file_identity(file.Value, seat, &name));
                identities[seat] = Interop.TextOrNull(name);
            }
            Identities = identities;
            (Names, IsReport, Gaps, Chat) = (names, info.kind == LS_FILE_REPORT, ReadGaps(file), ReadChat(file, info.chat_count));
            var desync = new LsDesync { size = (uint)sizeof(LsDesync) };
            // A report that was cut off may lack its findings.
            Desync = IsReport && ls_file_desync(file.Value, &desync) == LS_OK ? new Desync(desync) : null;
            Differences = ReadDifferences(file, desync.difference_count);
        }

        /// <summary>The name of the game that wrote it.</summary>
        public string Game { get; }

        /// <summary>That game's version.</summary>
        public int Version { get; }

        /// <summary>The match's ticks a second.</summary>
        public int TickRate { get; }

        /// <summary>
        /// How many ticks its first state has run: more than 0 if its writer joined late or loaded a save.
        /// </summary>
        public long FirstTick { get; }

        /// <summary>How many ticks its last state has run.</summary>
        public long LastTick { get; }

        /// <summary>Whether it was closed properly, and not cut off.</summary>
        public bool IsComplete { get; }

        /// <summary>Whether its match was disputed, so that <see cref="Session.PlayTo"/> fails.</summary>
        public bool IsDisputed { get; }

        /// <summary>Whether it ends in a fork, so that other players may have another end.</summary>
        public bool IsFork { get; }

        /// <summary>Whether it is a save, for <see cref="SessionOptions.Load"/>.</summary>
        public bool IsSave { get; }

        /// <summary>Whether it is a desync report, which plays as a replay does.</summary>
        public bool IsReport { get; }

        /// <summary>The name of each seat's player.</summary>
        public IReadOnlyList<string> Names { get; }

        /// <summary>The <see cref="Player.Identity"/> of each seat's player.</summary>
        public IReadOnlyList<string?> Identities { get; }

        /// <summary>
        /// Where its writer missed ticks, and loaded another peer's state: from how many ticks the state before had run, to how
        /// many that one had. Playback takes such a state on trust, and <see cref="Session.PlayTo"/> fails there.
        /// </summary>
        public IReadOnlyList<(long From, long To)> Gaps { get; }

        /// <summary>The chat that its writer heard; whispers only if the game had them recorded.</summary>
        public IReadOnlyList<ChatLine> Chat { get; }

        /// <summary>What it says, if it is a desync report.</summary>
        public Desync? Desync { get; }

        /// <summary>For a desync report: the first 200 fields that differ, in the order of the state.</summary>
        public IReadOnlyList<Difference> Differences { get; }

        /// <summary>Reads a file of up to 2,000 MiB.</summary>
        public static Replay Read(string path)
        {
            Interop.RequireLibrary();
            ulong file;
            fixed (byte* text = Interop.CText(path))
            {
                Interop.Check(ls_file_read(text, &file));
            }
            return Take(file);
        }

        /// <summary>Reads one from its bytes, which may come from anyone.</summary>
        public static Replay FromBytes(ReadOnlySpan<byte> bytes) => Take(Parse(bytes));

        /// <summary>
        /// Checks that the relay with this key has signed this very match, in the room of this name if one is given:
        /// its game, setup, seed, players and commands, and its last hash and outcome.
        /// </summary>
        /// <exception cref="LockstrideException">It has not, as the message says.</exception>
        public Signature CheckSignature(string relayKey, string? room = null)
        {
            using Handle file = Open();
            var raw = new LsSignature { size = (uint)sizeof(LsSignature) };
            fixed (byte* key = Interop.CText(relayKey), name = room == null ? null : Interop.CText(room))
            {
                file.Check(ls_file_check_signature(file.Value, key, name, &raw));
            }
            return new Signature(raw);
        }

        /// <summary>Its bytes, for storing it elsewhere than on a disk.</summary>
        public byte[] ToBytes() => (byte[])bytes.Clone();

        /// <summary>
        /// Writes it to a new file. If there is one already, that is an error, and it stays as it is.
        /// </summary>
        public void WriteNew(string path)
        {
            using Handle file = Open();
            fixed (byte* text = Interop.CText(path))
            {
                file.Check(ls_file_write_new(file.Value, text));
            }
        }

        /// <summary>
        /// Copies a file out of the library and destroys it there, so that a Replay needs no disposing.
        /// </summary>
        internal static Replay Take(ulong made)
        {
            using var file = new Handle(nameof(Replay), made);
            return new Replay(file);
        }

        internal Handle Open() => new Handle(nameof(Replay), Parse(bytes));

        internal (byte[] Setup, byte[] State) Contents()
        {
            using Handle file = Open();
            LsBytes setup, state;
            file.Check(ls_file_contents(file.Value, &setup, &state));
            return (Interop.Bytes(setup).ToArray(), Interop.Bytes(state).ToArray());
        }

        private static ulong Parse(ReadOnlySpan<byte> bytes)
        {
            Interop.RequireLibrary();
            ulong file;
            fixed (byte* data = &MemoryMarshal.GetReference(bytes))
            {
                Interop.Check(ls_file_from_bytes(data, (nuint)bytes.Length, &file));
            }
            return file;
        }

        private static List<(long, long)> ReadGaps(Handle file)
        {
            (LsGap[] buffer, var gaps) = (Array.Empty<LsGap>(), new List<LsGap>());
            nuint count;
            for (bool isDone = false; !isDone;)
            {
                fixed (LsGap* first = buffer)
                {
                    isDone = file.Took(ls_file_gaps(file.Value, first, (nuint)buffer.Length, &count), count, ref buffer, gaps);
                }
            }
            return gaps.ConvertAll(gap => ((long)gap.from, (long)gap.to));
        }

        private static ChatLine[] ReadChat(Handle file, uint count)
        {
            var lines = new ChatLine[count];
            for (uint index = 0; index < count; index++)
            {
                var line = new LsChatLine { size = (uint)sizeof(LsChatLine) };
                file.Check(ls_file_chat(file.Value, index, &line));
                lines[index] = new ChatLine(line);
            }
            return lines;
        }

        private static Difference[] ReadDifferences(Handle file, uint count)
        {
            var differences = new Difference[count];
            for (uint index = 0; index < differences.Length; index++)
            {
                var found = new LsDifference { size = (uint)sizeof(LsDifference) };
                file.Check(ls_file_difference(file.Value, index, &found));
                differences[index] = new Difference(found);
            }
            return differences;
        }
    }
}
