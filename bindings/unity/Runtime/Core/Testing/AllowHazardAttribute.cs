// How a game tells the sync test that a hazard is harmless.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>
    /// Has the <see cref="SyncTest{TGame}"/> pass over these hazards: in a method with its lambdas, but not in what it
    /// calls; in a whole class; or wherever a field or a property is used.
    /// </summary>
    [AttributeUsage(
        AttributeTargets.Class | AttributeTargets.Struct | AttributeTargets.Method | AttributeTargets.Constructor
        | AttributeTargets.Property | AttributeTargets.Field, AllowMultiple = true, Inherited = false)]
    public sealed class AllowHazardAttribute : Attribute
    {
        /// <summary>Allows them, for a reason that the next reader can check.</summary>
        public AllowHazardAttribute(SyncHazard hazards, string reason) => (Hazards, Reason) = (hazards, reason);

        /// <summary>What is allowed.</summary>
        public SyncHazard Hazards { get; }

        /// <summary>Why it can't change a result. With a blank reason, nothing is allowed.</summary>
        public string Reason { get; }
    }
}
