// Which calls of .NET's depend on the order of a hash table, which hand it on, and which are rid of it.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal enum OrderUse
    {
        None,
        /// <summary>Its result has that order.</summary>
        HandsOn,
        /// <summary>It makes a list in that order, which sorting would mend.</summary>
        Copies,
        Depends,
    }

    internal static class HashOrder
    {
        /// <summary>The hash table that a type is, is derived from, or gives the keys or values of; or null.</summary>
        internal static Type? TableOf(Type? type)
        {
            if (type is { IsNested: true, Name: "KeyCollection" or "ValueCollection" })
            {
                return TableOf(type.DeclaringType);
            }
            for (; type is { HasElementType: false }; type = type.BaseType)
            {
                if (IsTable(type))
                {
                    return type;
                }
            }
            return null;
        }

        /// <summary>What a method does with the order of an argument, which is its object if there is no parameter.</summary>
        internal static OrderUse UseBy(MethodBase method, ParameterInfo? parameter, Value[] arguments)
        {
            if (parameter == null)
            {
                return method.Name switch
                {
                    "GetEnumerator" or "TryTake" or "TryPeek" => OrderUse.Depends,
                    "CopyTo" or "ToArray" => OrderUse.Copies,
                    "get_Keys" or "get_Values" => OrderUse.HandsOn,
                    _ => OrderUse.None,
                };
            }
            Type holder = method.DeclaringType!, type = parameter.ParameterType;
            if (Names.Plain(holder) == "ReadOnlyDictionary")
            {
                return method.IsConstructor ? OrderUse.HandsOn : OrderUse.None;
            }
            bool isSequence = type == typeof(IEnumerable) || type == typeof(ICollection)
                || Origins.Is(type, typeof(IEnumerable<>)) || Origins.Is(type, typeof(IOrderedEnumerable<>));
            if (!isSequence || holder == typeof(Fields) || IsTable(holder)
                || Names.Plain(holder) is "ISet" or "SortedSet" or "SortedDictionary" or "SortedList")
            {
                return OrderUse.None;
            }
            return Origins.Is(holder, typeof(List<>)) ? OrderUse.Copies : UseByLinq(method.Name, parameter, arguments);
        }

        /// <summary>The type of the items that it puts into their natural order, or null.</summary>
        internal static Type? SortedBy(MethodBase method) => method.Name != "Sort" ? null
            : Origins.Is(method.DeclaringType, typeof(List<>)) && method.GetParameters().Length == 0 ? ItemOf(method)
            : method.IsGenericMethod && method.GetParameters().Length == 1 ? ItemOf(method)
            : null;

        /// <summary>The type of the items that it copies or sorts.</summary>
        internal static Type? ItemOf(MethodBase method) => method.IsGenericMethod
            ? method.GetGenericArguments()[0]
            : method.Name == "CopyTo"
                ? method.GetParameters()[0].ParameterType.GetElementType()
                : method.DeclaringType!.GetGenericArguments().FirstOrDefault();

        /// <summary>
        /// If a foreach begins at that offset and does no more than add to a list, the type of that list's items.
        /// </summary>
        internal static Type? ListFilledByLoop(List<Instruction> code, int offset)
        {
            // The compiler puts a loop's condition after its body.
            Instruction[] loop = code.SkipWhile(step => step.Offset < offset).TakeWhile(step => step.Member?.Name != "MoveNext")
                .Where(step => step.Verb is not ("nop" or "br" or "pop" or "ldarg" or "ldfld" or "ldloc" or "ldloca" or "stloc"))
                .Where(step => step.Member?.Name is not ("get_Current" or "get_Key" or "get_Value" or "Deconstruct")).ToArray();
            return loop.Length == 2 && loop[0].Member?.Name == "GetEnumerator" && loop[1].Member is MethodBase { Name: "Add" } add
                && Origins.Is(add.DeclaringType, typeof(List<>)) ? ItemOf(add) : null;
        }

        private static bool IsTable(Type type) => Origins.IsIn(type, "System.Collections")
            && Names.Plain(type) is "Dictionary" or "HashSet" or "Hashtable" or "StringDictionary" or "ConcurrentDictionary"
                or "ConcurrentBag" or "ImmutableDictionary" or "ImmutableHashSet" or "FrozenDictionary" or "FrozenSet";

        private static OrderUse UseByLinq(string name, ParameterInfo parameter, Value[] arguments) => name switch
        {
            "Count" or "LongCount" or "Any" or "All" or "Contains" or "Sum" or "Average" or "Min" or "Max" => OrderUse.None,
            "Single" or "SingleOrDefault" or "ToHashSet" or "ToDictionary" or "Order" or "OrderDescending" => OrderUse.None,
            "Except" or "Intersect" when parameter.Position == 1 => OrderUse.None,
            // These sorts are stable, so items that tie keep the table's order.
            "OrderBy" or "OrderByDescending" or "ThenBy" or "ThenByDescending" =>
                GivesUniqueKey(arguments[1].Function) ? OrderUse.None : OrderUse.HandsOn,
            "Where" or "Select" or "SelectMany" or "Cast" or "OfType" or "AsEnumerable" or "Distinct" or "Reverse" =>
                OrderUse.HandsOn,
            "Concat" or "Union" or "Except" or "Intersect" or "Append" or "Prepend" or "DefaultIfEmpty"
                when parameter.Member.DeclaringType == typeof(Enumerable) => OrderUse.HandsOn,
            "ToList" or "ToArray" => OrderUse.Copies,
            _ => OrderUse.Depends,
        };

        /// <summary>Whether a lambda gives its argument itself, or that one's <c>Key</c> or <c>Id</c>.</summary>
        private static bool GivesUniqueKey(MethodBase? lambda)
        {
            if (lambda == null || !Origins.IsOwn(lambda.DeclaringType))
            {
                return false;
            }
            List<Instruction> code = Instruction.Read(lambda);
            code.RemoveAll(step => step.Verb is "nop" or "stloc" or "ldloc" or "ldloca" or "br" or "ret");
            return code.Count > 0 && code[0].Verb is "ldarg" or "ldarga" && code[0].Index == (lambda.IsStatic ? 0 : 1)
                && code.Skip(1).All(step => step.Member != null
                    && Names.WithoutAccessor(Names.InSource(step.Member).Name) is "Key" or "Id" or "id");
        }
    }
}
