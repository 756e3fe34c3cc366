// What a game derives from.
#nullable enable
using System;
using System.IO;

namespace Lockstride
{
    /// <summary>
    /// A game's rules and its whole state. The state is what <see cref="Describe"/> gives. It is saved and hashed every
    /// tick, so whatever affects a later tick must be in it, and nothing that differs between machines may be. Check
    /// that with a <see cref="SyncTest{TGame}"/>.
    /// </summary>
    public abstract class Game : IState
    {
        private bool isPrepared;

        /// <summary>
        /// The version by whose rules this match is played: today's, except in an older replay that is accepted.
        /// </summary>
        public int Version { get; private set; }

        internal IState? PreparedSetup { get; private set; }

        /// <inheritdoc/>
        public abstract void Describe(Fields fields);

        /// <summary>
        /// Makes the first state. The setup and the settings come from other players: throw to refuse them.
        /// </summary>
        public abstract void Start(Start start);

        /// <summary>Runs one tick, after its commands have been processed.</summary>
        public abstract void Step(Tick tick);

        internal virtual bool TakesAsSetup(IState candidate) => false;

        internal virtual void Prepare(IState? setup, int version)
        {
            if (isPrepared)
            {
                throw new InvalidOperationException(
                    "the Rules must make a new state each time, and gave the same one twice");
            }
            (isPrepared, PreparedSetup, Version) = (true, setup, version);
        }
    }

    /// <summary>
    /// A game with a setup: the map, tables and settings that are fixed for a match, and sent and stored once.
    /// </summary>
    public abstract class Game<TSetup> : Game where TSetup : class, IState
    {
        /// <summary>
        /// The setup, from before <see cref="Game.Start"/> or <see cref="Game.Describe"/> is called. Never change it.
        /// </summary>
        public TSetup Setup { get; private set; } = null!;

        internal sealed override bool TakesAsSetup(IState candidate) => candidate is TSetup;

        internal sealed override void Prepare(IState? setup, int version)
        {
            base.Prepare(setup, version);
            Setup = setup as TSetup ?? throw new InvalidDataException(
                $"the setup must be a {typeof(TSetup).Name}, and is {setup?.GetType().Name ?? "missing"}");
        }
    }
}
