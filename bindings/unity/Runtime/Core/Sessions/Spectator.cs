// Someone who watches a match.
#nullable enable
using System.Collections.Generic;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>Someone who watches, without a seat. It is the same object for as long as it does.</summary>
    public sealed class Spectator
    {
        private Spectator(long id, string name) => (Id, Name) = (id, name);

        /// <summary>Its name, which may be empty. It holds no control characters.</summary>
        public string Name { get; }

        internal long Id { get; }

        internal static unsafe void Refresh(List<Spectator> spectators, Handle session)
        {
            uint count;
            session.Check(NativeMethods.ls_session_spectator_count(session.Value, &count));
            for (int index = 0; index < count; index++)
            {
                var raw = new LsSpectator { size = (uint)sizeof(LsSpectator) };
                session.Check(NativeMethods.ls_session_spectator(session.Value, (uint)index, &raw));
                int known = index;
                while (known < spectators.Count && spectators[known].Id != (long)raw.id)
                {
                    known++;
                }
                if (known == spectators.Count)
                {
                    spectators.Add(new Spectator((long)raw.id, Interop.Text(raw.name)));
                }
                if (known != index)
                {
                    (spectators[index], spectators[known]) = (spectators[known], spectators[index]);
                }
            }
            if (spectators.Count > count)
            {
                spectators.RemoveRange((int)count, spectators.Count - (int)count);
            }
        }
    }
}
