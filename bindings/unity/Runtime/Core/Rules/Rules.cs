// What names a game, and how each of its classes is made.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// A game's name and version, and its classes under ids that never change. Make one, and keep it in a static field.
    /// </summary>
    public sealed partial class Rules<TGame> where TGame : Game
    {
        private readonly Func<TGame> create;
        private readonly HashSet<int> accepted = new HashSet<int>();
        private readonly HashSet<int> migrated = new HashSet<int>();
        private readonly Classes classes = new Classes();
        private bool isInUse, hasFingerprint = true;

        /// <summary>Names a game.</summary>
        /// <param name="name">Up to 64 bytes. Peers and saves of another name are refused.</param>
        /// <param name="version">Raise it whenever the rules, an id or any description changes.</param>
        /// <param name="create">Makes a blank state, which is then started or read from a snapshot.</param>
        public Rules(string name, int version, Func<TGame> create)
        {
            Name = name ?? throw new ArgumentNullException(nameof(name));
            Version = version >= 0
                ? version
                : throw new ArgumentOutOfRangeException(nameof(version), "a version can't be negative");
            this.create = create ?? throw new ArgumentNullException(nameof(create));
        }

        /// <summary>The game's name.</summary>
        public string Name { get; }

        /// <summary>The game's version.</summary>
        public int Version { get; }

        internal Command<TGame>? Neutral { get; private set; }

        internal Delegate Factory => create;

        internal IReadOnlyList<Classes.Entry> Registered => new List<Classes.Entry>(classes.InOrder);

        /// <summary>
        /// Registers a class: a command, a game object, the setup, a seat's settings, an outcome, or any other that
        /// <see cref="Fields.Object"/> is given. Its id, from 1 up, is stored in place of its name.
        /// </summary>
        public Rules<TGame> Register<T>(int id, Func<T> create) where T : class, IState
        {
            RequireUnused();
            classes.Add(id, typeof(T), create ?? throw new ArgumentNullException(nameof(create)));
            return this;
        }

        /// <summary>
        /// Plays the replays of an older version. Its matches must give the same results as they did, so branch on
        /// <see cref="Fields.Version"/> and <see cref="Game.Version"/> wherever something has changed. Its saves are
        /// migrated.
        /// </summary>
        public Rules<TGame> Accept(int version)
        {
            Migrate(version);
            accepted.Add(version);
            return this;
        }

        /// <summary>
        /// Resumes the saves of an older version: they are read with that <see cref="Fields.Version"/>, and played on
        /// by today's rules.
        /// </summary>
        public Rules<TGame> Migrate(int version)
        {
            RequireUnused();
            migrated.Add(version >= 0 && version < Version
                ? version
                : throw new ArgumentOutOfRangeException(nameof(version), $"it must be older than {Version}"));
            return this;
        }

        /// <summary>
        /// Leaves the fingerprint of the game's layout out of rooms, journals and replays. It holds the names of the
        /// registered classes and of enums' members, so builds that an obfuscator has renamed need this to play together.
        /// </summary>
        public Rules<TGame> WithoutFingerprint()
        {
            RequireUnused();
            hasFingerprint = false;
            return this;
        }

        /// <summary>
        /// Gives the command that runs for a seat whose player goes, to let go of what <see cref="Session{TGame}.Hold"/> has
        /// set. Its class must be registered.
        /// </summary>
        public Rules<TGame> WithNeutral(Command<TGame> command)
        {
            RequireUnused();
            Neutral = command ?? throw new ArgumentNullException(nameof(command));
            return this;
        }

        /// <summary>
        /// The library's options for this version. An older one gets no layout, as today's classes are not all its own.
        /// </summary>
        internal NativeOptions NewOptions(int version)
        {
            using Listing? outline = hasFingerprint && version == Version ? new Listing() : null;
            if (outline != null)
            {
                NewFields(version).WriteOutline(outline, blanks =>
                {
                    TGame game = create();
                    game.Prepare(blanks.Find(game.TakesAsSetup), version);
                    return game;
                });
            }
            return new NativeOptions(Name, version, outline);
        }

        internal bool Accepts(int version) => accepted.Contains(version);

        internal bool Migrates(int version) => migrated.Contains(version);

        internal Fields NewFields(int version)
        {
            isInUse = true;
            return new Fields(classes, version);
        }

        internal TGame NewGame(IState? setup, int version)
        {
            TGame game = create();
            game.Prepare(setup, version);
            return game;
        }

        private void RequireUnused()
        {
            if (isInUse)
            {
                throw new InvalidOperationException("the rules can't change once a session has used them");
            }
        }
    }
}
