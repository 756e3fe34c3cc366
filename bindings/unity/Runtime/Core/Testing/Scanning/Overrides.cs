// Finds the method that a virtual call comes to.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal static class Overrides
    {
        /// <summary>What the call comes to on an object of just that type; the method itself if there is no other.</summary>
        internal static MethodInfo In(Type type, MethodInfo method)
        {
            MethodInfo? found = method.DeclaringType!.IsInterface ? Implementation(type, method) : Override(type, method);
            return found is { IsGenericMethod: true }
                ? found.GetGenericMethodDefinition().MakeGenericMethod(method.GetGenericArguments())
                : found ?? method;
        }

        /// <summary>
        /// The methods of a type that the engine or .NET may call once they have an object of it. A text is only shown,
        /// and a hash code only finds a key, so those count only where the rules ask for them.
        /// </summary>
        internal static IEnumerable<MethodInfo> Callbacks(Type type)
        {
            var foreign = new List<Type>(type.GetInterfaces());
            for (Type? parent = type.BaseType; parent != null; parent = parent.BaseType)
            {
                foreign.Add(parent);
            }
            return foreign.Where(other => !Origins.IsOwn(other) && !Origins.IsUnity(other))
                .SelectMany(other => other.GetMethods(Origins.Declared))
                .Where(method => method is { IsVirtual: true, IsGenericMethod: false, IsStatic: false }
                    && method.Name is not ("ToString" or "TryFormat" or "GetHashCode" or "Finalize"))
                .Select(method => In(type, method))
                .Where(method => Origins.IsOwn(method.DeclaringType));
        }

        private static MethodInfo? Override(Type? type, MethodInfo method)
        {
            MethodInfo first = Definition(method).GetBaseDefinition();
            for (; type != null; type = type.BaseType)
            {
                foreach (MethodInfo candidate in type.GetMethods(Origins.Declared))
                {
                    if (candidate.IsVirtual && candidate.Name == method.Name && AreSame(candidate.GetBaseDefinition(), first))
                    {
                        return candidate;
                    }
                }
            }
            return null;
        }

        private static MethodInfo? Implementation(Type type, MethodInfo method)
        {
            if (type.IsInterface || type.IsArray || type.ContainsGenericParameters)
            {
                return null;
            }
            return type.GetInterfaces().Where(method.DeclaringType!.IsAssignableFrom).Select(type.GetInterfaceMap)
                .SelectMany(map => map.TargetMethods.Where((_, index) => AreSame(map.InterfaceMethods[index], method)))
                .FirstOrDefault();
        }

        private static MethodInfo Definition(MethodInfo method) =>
            method.IsGenericMethod ? method.GetGenericMethodDefinition() : method;

        private static bool AreSame(MethodInfo one, MethodInfo other) =>
            one.MetadataToken == other.MetadataToken && one.Module == other.Module;
    }
}
