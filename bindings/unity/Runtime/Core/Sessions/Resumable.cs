// A match that a journal leads back into.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// A match that this user's game has neither finished nor left. A player's session keeps a journal of every match
    /// over a relay, so everyone may crash at once, and lose two seconds at most.
    /// </summary>
    public sealed unsafe class Resumable
    {
        private readonly string game;
        private readonly int version;

        private Resumable(string game, int version, string? folder, Handle journals, uint index)
        {
            (this.game, this.version, Folder) = (game, version, folder);
            var raw = new LsResumable { size = (uint)sizeof(LsResumable) };
            journals.Check(ls_journals_match(journals.Value, index, &raw));
            (TimePlayed, Age) = (TimeSpan.FromSeconds(Math.Min(raw.time_played_s, int.MaxValue)),
                TimeSpan.FromSeconds(raw.age_s));
            (SeatToken, Invite, Room, IsHosted) = (Interop.Text(raw.seat_token), Interop.TextOrNull(raw.invite),
                Interop.Text(raw.room), raw.is_hosted != 0);
            string[] names = new string[raw.seat_count];
            for (int seat = 0; seat < names.Length; seat++)
            {
                byte* name;
                journals.Check(ls_journals_name(journals.Value, index, seat, &name));
                names[seat] = Interop.Text(name);
            }
            Names = names;
        }

        /// <summary>The players' names, by seat. That of a free seat is empty.</summary>
        public IReadOnlyList<string> Names { get; }

        /// <summary>How long it had been played, to within about ten seconds.</summary>
        public TimeSpan TimePlayed { get; }

        /// <summary>How long ago it was last played here.</summary>
        public TimeSpan Age { get; }

        /// <summary>The room's invite; null on a game's own transport.</summary>
        public string? Invite { get; }

        /// <summary>The room's name, to join by on a game's own transport.</summary>
        public string Room { get; }

        /// <summary>Whether its relay ran in this game.</summary>
        public bool IsHosted { get; }

        /// <summary>The token of its seats, for <see cref="SessionOptions.SeatToken"/>.</summary>
        public string SeatToken { get; }

        internal string? Folder { get; }

        /// <summary>
        /// The matches that can be resumed, the last played first. Those that another session is playing are left out,
        /// and so are those of another version. It reads the disk, so don't call it in every frame.
        /// </summary>
        /// <param name="rules">The game.</param>
        /// <param name="folder">The <see cref="SessionOptions.JournalFolder"/>, unless that is the default.</param>
        public static IReadOnlyList<Resumable> List<TGame>(Rules<TGame> rules, string? folder = null) where TGame : Game
        {
            Interop.RequireLibrary();
            folder ??= SessionOptions.DefaultJournalFolder;
            using NativeOptions native = rules.NewOptions(rules.Version);
            native.UseFolders(folder);
            using Handle journals = native.ListJournals();
            uint count;
            journals.Check(ls_journals_count(journals.Value, &count));
            var matches = new Resumable[count];
            for (uint index = 0; index < count; index++)
            {
                matches[index] = new Resumable(rules.Name, rules.Version, folder, journals, index);
            }
            return matches;
        }

        /// <summary>Removes its journal, if the player doesn't want to go back.</summary>
        public void Discard()
        {
            using var native = new NativeOptions(game, version);
            native.UseFolders(Folder);
            native.DiscardJournal(SeatToken);
        }
    }
}
