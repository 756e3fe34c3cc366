// Something that acts on every tick until it is finished.
// Unity warns of a file that has the name of one of its own classes.
#nullable enable

namespace Lockstride
{
    /// <summary>
    /// Something that acts on every tick until it is finished, such as an arrow in flight. It lives in a
    /// <see cref="GameObjects{TGame}"/>. Register each class with the game's <see cref="Rules{TGame}"/>.
    /// </summary>
    public abstract class GameObject<TGame> : IState, IResetsItself where TGame : Game
    {
        /// <summary>
        /// What names it once it has been added, on every peer and across snapshots. Keep this, never the object.
        /// </summary>
        public ObjectId Id { get; internal set; }

        /// <summary>
        /// Whether it is finished: it gets no more calls, and leaves at the end of its collection's next step.
        /// </summary>
        public bool IsFinished { get; internal set; }

        /// <summary>Finishes it.</summary>
        public void Finish() => IsFinished = true;

        /// <inheritdoc/>
        public abstract void Describe(Fields fields);

        /// <summary>Acts for one tick.</summary>
        public abstract void Step(TGame game, Tick tick);

        void IResetsItself.Reset() => (Id, IsFinished) = (default, false);
    }
}
