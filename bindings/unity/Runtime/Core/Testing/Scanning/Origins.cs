// Whose code a type is. The game's own is read, with the libraries that it brings; the rest is judged by name.
#nullable enable
using System;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal static class Origins
    {
        internal const BindingFlags Declared = BindingFlags.DeclaredOnly | BindingFlags.Public | BindingFlags.NonPublic
            | BindingFlags.Instance | BindingFlags.Static;

        internal static bool IsOwn(Type? type) => type is { HasElementType: false, IsGenericParameter: false }
            && !IsIn(type, "System") && !IsEngine(type) && !IsUnity(type);

        internal static bool IsEngine(Type type) =>
            type.Assembly == typeof(Game).Assembly && type.Namespace == typeof(Game).Namespace && !type.IsArray;

        internal static bool IsUnity(Type type) => !type.IsArray && (IsIn(type, "UnityEngine") || IsIn(type, "UnityEditor"));

        /// <summary>Whether the compiler has made it: for a lambda's variables, an iterator or a cache.</summary>
        internal static bool IsGenerated(Type type) => type.Name[0] == '<';

        internal static bool IsIn(Type type, string space) => Names.IsWithin(type.Namespace ?? "", space);

        internal static bool Is(Type? type, Type generic) =>
            type is { IsGenericType: true } && type.GetGenericTypeDefinition() == generic;

        /// <summary>Whether reflection has failed for want of an assembly, or of support for what it was asked.</summary>
        internal static bool IsLoadFailure(Exception error) => error is TypeLoadException or System.IO.IOException
            or BadImageFormatException or MissingMemberException or ArgumentException or NotSupportedException;
    }
}
