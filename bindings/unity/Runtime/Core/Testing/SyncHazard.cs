// What the sync test looks for in the rules' code.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>What can make the rules differ between machines, though one machine rarely shows it.</summary>
    [Flags]
    public enum SyncHazard
    {
        /// <summary>A float or a double, other than a literal such as <c>(Fx)2.5</c>.</summary>
        Floats = 1,
        /// <summary>The real time: <c>DateTime.Now</c>, a <c>Stopwatch</c> or <c>Environment.TickCount</c>.</summary>
        Clock = 2,
        /// <summary><c>System.Random</c>, <c>Guid.NewGuid</c> or a cryptographic generator.</summary>
        Randomness = 4,
        /// <summary>Anything of Unity's but its log.</summary>
        UnityEngine = 8,
        /// <summary>A static field that isn't readonly, or whose contents are changed.</summary>
        MutableStatic = 16,
        /// <summary>The order of a <c>Dictionary</c>, a <c>HashSet</c> or another hash table.</summary>
        HashOrder = 32,
        /// <summary>The hash code of a text, a tuple or an object, which changes from run to run.</summary>
        HashCode = 64,
        /// <summary>A field that the rules depend on, and that no <see cref="IState.Describe"/> gives.</summary>
        UndescribedField = 128,
        /// <summary>A method that can't be read, as when an assembly that it uses is missing. It may have any hazard.</summary>
        Unreadable = 256,
    }
}
