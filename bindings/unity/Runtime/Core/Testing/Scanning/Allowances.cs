// What a game has allowed, by attributes and by name.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Allowances
    {
        private readonly List<(SyncHazard Hazards, string Name)> named = new();

        internal void Add(SyncHazard hazards, string name) => named.Add((hazards, name));

        internal bool Cover(Finding finding) => Cover(finding.Hazard, finding.Routine.Member)
            || (finding.Subject != null && Cover(finding.Hazard, finding.Subject));

        /// <summary>Itself, the member in whose text it stands, and the classes round that.</summary>
        private static List<MemberInfo> Surroundings(MemberInfo member)
        {
            (Type holder, string name) = Names.InSource(member);
            var all = new List<MemberInfo> { member };
            all.AddRange(holder.GetMember(Names.WithoutAccessor(name), MemberTypes.Property, Origins.Declared));
            if (holder != member.DeclaringType || name != member.Name)
            {
                all.AddRange(holder.GetMember(name, Origins.Declared));
            }
            for (Type? type = holder; type != null; type = type.DeclaringType)
            {
                all.Add(type);
            }
            return all;
        }

        private bool Cover(SyncHazard hazard, MemberInfo member)
        {
            Type holder = Names.InSource(member).Holder;
            IEnumerable<string> names = new[] { Names.Of(member), Names.Of(holder) }
                .SelectMany(name => new[] { name, $"{holder.Namespace}.{name}" });
            return named.Any(it => it.Hazards.HasFlag(hazard) && names.Any(name => Names.IsWithin(name, it.Name)))
                || Surroundings(member).SelectMany(it => it.GetCustomAttributes<AllowHazardAttribute>(inherit: false))
                    .Any(it => it.Hazards.HasFlag(hazard) && !string.IsNullOrWhiteSpace(it.Reason));
        }
    }
}
