// What a player orders.
#nullable enable

namespace Lockstride
{
    /// <summary>
    /// What a player orders; up to 64 KiB. Register each class with the game's <see cref="Rules{TGame}"/>.
    /// </summary>
    public abstract class Command<TGame> : IState where TGame : Game
    {
        /// <inheritdoc/>
        public abstract void Describe(Fields fields);

        /// <summary>
        /// Carries out the command, on the same tick on every peer. Any peer may send any values, so check that this
        /// seat may do this, and return if not: an exception ends the match.
        /// </summary>
        public abstract void Process(TGame game, int seat, Tick tick);
    }
}
