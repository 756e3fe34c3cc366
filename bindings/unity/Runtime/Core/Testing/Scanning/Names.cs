// The names that members have in the source, which the compiler has changed for lambdas, iterators and properties.
#nullable enable
using System;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal static class Names
    {
        /// <summary>Without the namespace, as in <c>Army.Step</c>.</summary>
        internal static string Of(MemberInfo member)
        {
            if (member is Type type)
            {
                return (type.IsNested && !type.IsGenericParameter ? Of(type.DeclaringType!) + "." : "") + Plain(type);
            }
            (Type holder, string name) = InSource(member);
            return name switch
            {
                ".ctor" => "new " + Of(holder),
                ".cctor" => "static " + Of(holder),
                _ => $"{Of(holder)}.{WithoutAccessor(name)}",
            };
        }

        internal static string Plain(Type type) => type.Name.Split('`')[0];

        /// <summary>The class and the member in whose text it stands.</summary>
        internal static (Type Holder, string Name) InSource(MemberInfo member)
        {
            Type holder = member.DeclaringType!;
            string? name = Bracketed(member.Name);
            for (; Origins.IsGenerated(holder) && holder.IsNested; holder = holder.DeclaringType!)
            {
                name ??= Bracketed(holder.Name);
            }
            return (holder, name ?? member.Name);
        }

        internal static string WithoutAccessor(string name) =>
            name.StartsWith("get_", StringComparison.Ordinal) || name.StartsWith("set_", StringComparison.Ordinal)
                ? name[4..]
                : name;

        internal static bool IsWithin(string name, string scope) =>
            name.StartsWith(scope, StringComparison.Ordinal) && (name.Length == scope.Length || name[scope.Length] == '.');

        /// <summary>The <c>Step</c> of <c>&lt;Step&gt;b__3_0</c>. In a class's name, dots have become dashes.</summary>
        private static string? Bracketed(string name)
        {
            string inside = name[0] == '<' ? name.TrimStart('<').Split('>')[0] : "";
            return inside.Length == 0 ? null : inside.Replace('-', '.');
        }
    }
}
