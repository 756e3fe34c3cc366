// What every stored thing implements.
#nullable enable

namespace Lockstride
{
    /// <summary>
    /// Something that is stored or sent: a game's state or a part of it, a command, a setup, settings or an outcome.
    /// </summary>
    public interface IState
    {
        /// <summary>
        /// Gives every field that matters to <paramref name="fields"/>, always in the same order. This one method
        /// writes, reads and names them. It may branch on fields that it has already given, and on nothing else.
        /// </summary>
        void Describe(Fields fields);
    }
}
