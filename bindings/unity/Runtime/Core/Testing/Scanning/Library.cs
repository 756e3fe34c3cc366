// What is known of the methods whose code isn't read: those of .NET, of Unity and of the engine.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal static class Library
    {
        /// <summary>Null if it has none.</summary>
        internal static SyncHazard? HazardOf(MemberInfo member)
        {
            Type type = member.DeclaringType!;
            if (Origins.IsUnity(type))
            {
                bool isLog = type.FullName == "UnityEngine.Debug" && (member as MethodInfo)?.ReturnType == typeof(void);
                return isLog ? null : SyncHazard.UnityEngine;
            }
            return (type.Namespace, type.Name, member.Name) switch
            {
                ("System", "DateTime" or "DateTimeOffset", "get_Now" or "get_UtcNow" or "get_Today") => SyncHazard.Clock,
                ("System", "Environment", "get_TickCount" or "get_TickCount64") => SyncHazard.Clock,
                ("System", "TimeProvider", _) or ("System.Diagnostics", "Stopwatch", _) => SyncHazard.Clock,
                ("System.Threading" or "System.Timers", "Timer", _) => SyncHazard.Clock,
                ("System", "Random", _) or ("System", "Guid", "NewGuid" or "CreateVersion7") => SyncHazard.Randomness,
                ("System.IO", "Path", "GetRandomFileName") => SyncHazard.Randomness,
                ("System.Security.Cryptography", "RandomNumberGenerator" or "RNGCryptoServiceProvider", _) =>
                    SyncHazard.Randomness,
                ("System.Numerics", "Vector2" or "Vector3" or "Vector4" or "Quaternion" or "Plane", _) => SyncHazard.Floats,
                ("System.Numerics", "Matrix3x2" or "Matrix4x4" or "Complex", _) => SyncHazard.Floats,
                ("System", "HashCode", _) => SyncHazard.HashCode,
                (_, _, "GetHashCode") when !HasStableHash((MethodBase)member) => SyncHazard.HashCode,
                _ => GivesFloat(member) ? SyncHazard.Floats : (SyncHazard?)null,
            };
        }

        /// <summary>Whether it is a struct that looks into something else.</summary>
        internal static bool IsWindow(Type type) => Origins.IsIn(type, "System")
            && Names.Plain(type) is "Enumerator" or "KeyValuePair" or "Span" or "ReadOnlySpan" or "Memory";

        /// <summary>Whether its result is a part of its first argument.</summary>
        internal static bool GivesPart(MethodBase method) => method.Name is "get_Item" or "Get" or "Address" or "get_Current"
            or "GetEnumerator" or "get_Key" or "get_Value" or "get_Values" or "GetValueOrDefault" or "Peek" or "Find"
            or "First" or "Last" or "ElementAt" or "AsSpan" or "Slice" or "op_Implicit" or "get_Span";

        /// <summary>What it does to an argument, which is its object if there is no parameter.</summary>
        internal static Access AccessTo(MethodBase method, ParameterInfo? parameter)
        {
            Type holder = method.DeclaringType!;
            if (parameter == null)
            {
                return Origins.IsEngine(holder) ? AccessToEngineObject(method) : AccessToContainer(method);
            }
            Type type = parameter.ParameterType;
            if (type.IsByRef)
            {
                return parameter.IsOut ? Access.Overwrite : parameter.IsIn ? Access.Read : Access.Change;
            }
            if (Origins.IsEngine(holder))
            {
                bool isFilled = holder == typeof(Fields) || Origins.Is(type, typeof(List<>)) || Origins.Is(type, typeof(Span<>));
                return isFilled ? Access.Overwrite : Origins.Is(type, typeof(IList<>)) ? Access.Change : Access.Read;
            }
            return (method.Name, parameter.Name) switch
            {
                ("Clear", "array") => Access.Empty,
                ("Fill", "array") => Access.Overwrite,
                ("Copy" or "BlockCopy", "destinationArray" or "dst") or ("CopyTo", "array" or "destination") => Access.Overwrite,
                ("Sort" or "Reverse", "array" or "keys" or "items" or "span") => Access.Change,
                ("TryAdd" or "Remove", "dictionary") => Access.Change,
                _ => Access.Read,
            };
        }

        private static Access AccessToEngineObject(MethodBase method)
        {
            Type type = method.DeclaringType!;
            bool changes = type == typeof(Rng) || type == typeof(World) || type == typeof(Visibility) || type == typeof(Groups)
                || (type == typeof(Timer) && method.Name is nameof(Timer.Poll) or nameof(Timer.Postpone))
                || (Origins.Is(type, typeof(GameObjects<>)) && method.Name is "Add" or "Step");
            return changes ? Access.Change : Access.Read;
        }

        private static Access AccessToContainer(MethodBase method)
        {
            Type type = method.DeclaringType!;
            bool isContainer = type.IsArray || type == typeof(System.Text.StringBuilder) || Origins.Is(type, typeof(Span<>))
                || (Origins.IsIn(type, "System.Collections") && !Origins.IsIn(type, "System.Collections.Immutable"));
            bool StartsWith(string verb) => method.Name.StartsWith(verb, StringComparison.Ordinal);
            return method.Name switch
            {
                _ when !isContainer => Access.Read,
                "Clear" => Access.Empty,
                "Fill" or "SetAll" => Access.Overwrite,
                "Set" or "Sort" or "Reverse" or "Push" or "Pop" or "Enqueue" or "Dequeue" or "GetOrAdd" => Access.Change,
                "TryAdd" or "TryRemove" or "TryUpdate" or "TryPop" or "TryDequeue" or "TryTake" => Access.Change,
                "UnionWith" or "ExceptWith" or "IntersectWith" or "SymmetricExceptWith" => Access.Change,
                _ when StartsWith("set_") || StartsWith("Add") || StartsWith("Append") || StartsWith("Insert")
                    || StartsWith("Remove") => Access.Change,
                _ => Access.Read,
            };
        }

        /// <summary>A comparer hashes its argument, and anything else itself.</summary>
        private static bool HasStableHash(MethodBase method)
        {
            Type hashed = method.GetParameters().Length == 1 && method.DeclaringType != typeof(string)
                ? method.GetParameters()[0].ParameterType
                : method.DeclaringType!;
            return hashed.IsPrimitive || hashed.IsEnum || hashed == typeof(Enum)
                || (hashed.IsValueType && Origins.IsEngine(hashed));
        }

        private static bool GivesFloat(MemberInfo member) => member is MethodInfo method
            && method.GetParameters().Select(parameter => parameter.ParameterType).Where(type => type.IsByRef)
                .Append(method.ReturnType).Any(type => Value.IsFloat(type.IsByRef ? type.GetElementType() : type));
    }
}
