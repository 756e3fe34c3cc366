// One hazard in one method.
#nullable enable
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Finding
    {
        internal Finding(SyncHazard hazard, Routine routine, string detail, MemberInfo? subject = null) =>
            (Hazard, Routine, Detail, Subject) = (hazard, routine, detail, subject);

        internal SyncHazard Hazard { get; }

        internal Routine Routine { get; }

        internal string Detail { get; }

        /// <summary>The field or the method that is used, if it is one.</summary>
        internal MemberInfo? Subject { get; }
    }
}
