// Follows a routine's calls into the game's own code, and judges those that leave it.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Calls
    {
        private readonly Reached reached;
        private readonly Routine routine;
        private readonly Effects effects;

        /// <summary>The lists that have been made in a hash table's order, and not sorted since.</summary>
        private readonly List<(Type? Item, string Detail)> unsorted = new();

        internal Calls(Reached reached, Routine routine, Effects effects) =>
            (this.reached, this.routine, this.effects) = (reached, routine, effects);

        internal void Finish() => unsorted.ForEach(copy => effects.Report(SyncHazard.HashOrder, copy.Detail));

        internal Value New(MethodBase constructor, Value[] arguments)
        {
            Type type = constructor.DeclaringType!;
            if (typeof(Delegate).IsAssignableFrom(type))
            {
                return new Value { Type = type, Function = arguments[1].Function };
            }
            foreach (MethodInfo method in reached.Make(type, routine).Where(_ => Origins.IsGenerated(type)))
            {
                Follow(method, Array.Empty<Value>(), isCertain: false);
            }
            return Call(constructor, arguments.Prepend(new Value { Type = type }).ToArray(), isVirtual: false, null).As(type);
        }

        /// <summary>A method that is made into a delegate counts as called there.</summary>
        internal Value Mention(MethodBase method, bool isVirtual)
        {
            foreach (MethodBase target in Targets(method, isVirtual, method.DeclaringType!))
            {
                if (routine.Occasion is Occasion.Statics or Occasion.Blank)
                {
                    reached.AddEntry(target, routine); // It is kept for later.
                }
                else
                {
                    Follow(target, Array.Empty<Value>(), isCertain: false);
                }
            }
            if (!Origins.IsOwn(method.DeclaringType) && Library.HazardOf(method) is SyncHazard hazard)
            {
                effects.Report(hazard, method);
            }
            return new Value { Function = method };
        }

        internal Value Call(MethodBase method, Value[] arguments, bool isVirtual, Type? constraint)
        {
            Type receiver = method.DeclaringType!;
            if (isVirtual && method is MethodInfo { IsVirtual: true } declared
                && (constraint ?? arguments[0].Type) is { HasElementType: false } known && receiver.IsAssignableFrom(known))
            {
                (method, receiver, isVirtual) = (Overrides.In(known, declared), known, !known.IsSealed);
            }
            var result = new Value { IsGiven = arguments.Any(argument => argument.IsGiven) };
            List<MethodBase> targets = Targets(method, isVirtual, receiver);
            foreach (MethodBase target in targets)
            {
                result = result.Or(Follow(target, arguments, isCertain: targets.Count == 1));
            }
            return Origins.IsOwn(method.DeclaringType) ? result : result.Or(Judge(method, arguments));
        }

        /// <summary>What is called through an interface of .NET's has been reached already, as a callback.</summary>
        private List<MethodBase> Targets(MethodBase method, bool isVirtual, Type receiver) =>
            isVirtual && method is MethodInfo { IsVirtual: true } declared
                && (Origins.IsOwn(receiver) || Origins.IsEngine(receiver))
                ? reached.Targets(receiver, declared).Distinct().ToList<MethodBase>()
                : new List<MethodBase> { method };

        private Value Follow(MethodBase method, Value[] arguments, bool isCertain)
        {
            bool isAside = routine.Occasion == Occasion.Outside && arguments.All(argument => argument.Root == null);
            if (isAside || reached.Add(method, routine.Occasion, routine) is not { } callee)
            {
                return default;
            }
            effects.NoteCall(callee, arguments, isCertain);
            for (int index = 0; index < arguments.Length; index++)
            {
                reached.HasGrown |= arguments[index].Table is { } table && callee.Tables.TryAdd(index, table);
                if (callee.ChangedArguments.Contains(index))
                {
                    effects.ChangeWithin(arguments[index]);
                }
            }
            Value result = callee.Result;
            result.Root = result.Root is int root ? arguments.ElementAtOrDefault(root).Root : result.Root;
            result.Place = result.Place is int place ? arguments.ElementAtOrDefault(place).Place : result.Place;
            result.IsGiven = false;
            return result;
        }

        private Value Judge(MethodBase method, Value[] arguments)
        {
            if (Library.HazardOf(method) is SyncHazard hazard)
            {
                effects.Report(hazard, method);
            }
            FollowCallbacks(method);
            Value result = Library.GivesPart(method) && arguments.Length > 0
                ? new Value { Place = arguments[0].Place, Root = arguments[0].Root }
                : default;
            ParameterInfo[] parameters = method.GetParameters();
            int first = arguments.Length - parameters.Length;
            // What a collection is told to add, or a world to do, shows nothing of what it holds.
            bool givesNothing = (method as MethodInfo)?.ReturnType == typeof(void) && !Origins.IsEngine(method.DeclaringType!);
            for (int index = 0; index < arguments.Length; index++)
            {
                ParameterInfo? parameter = index < first ? null : parameters[index - first];
                Access access = Library.AccessTo(method, parameter);
                if (access == Access.Change && !givesNothing)
                {
                    effects.Note(Access.Read, arguments[index]);
                }
                effects.Note(access, arguments[index]);
                result.Table = JudgeOrder(method, parameter, arguments, arguments[index].Table) ?? result.Table;
            }
            if (method.Name == nameof(Enumerable.SelectMany) && arguments[1].Function is { } selector)
            {
                result.Table ??= Follow(selector, Array.Empty<Value>(), isCertain: false).Table;
            }
            if (HashOrder.SortedBy(method) is { } sorted)
            {
                unsorted.RemoveAll(copy => copy.Item == sorted);
            }
            return result;
        }

        /// <summary>Gives the table, if the result has its order.</summary>
        private Type? JudgeOrder(MethodBase method, ParameterInfo? parameter, Value[] arguments, Type? table)
        {
            if (table == null)
            {
                return null;
            }
            string verb = method.Name == "GetEnumerator" ? "foreach" : Names.Of(method);
            string detail = $"{verb} over a {Names.Plain(table)}";
            switch (HashOrder.UseBy(method, parameter, arguments))
            {
                case OrderUse.HandsOn:
                    return table;
                case OrderUse.Copies:
                    unsorted.Add((HashOrder.ItemOf(method), detail));
                    break;
                case OrderUse.Depends when HashOrder.ListFilledByLoop(routine.Code!, effects.Offset) is { } item:
                    unsorted.Add((item, detail));
                    break;
                case OrderUse.Depends:
                    effects.Report(SyncHazard.HashOrder, detail);
                    break;
            }
            return null;
        }

        /// <summary>The game's code that this method calls in its turn.</summary>
        private void FollowCallbacks(MethodBase method)
        {
            Type holder = method.DeclaringType!;
            Type[] generics = method.IsGenericMethod ? method.GetGenericArguments() : Type.EmptyTypes;
            foreach (Type type in generics.Concat(holder.GetGenericArguments()))
            {
                MakeStructs(type);
            }
            if (holder == typeof(Activator) && generics.Length == 1
                && generics[0].GetConstructor(Type.EmptyTypes) is { } constructor)
            {
                New(constructor, Array.Empty<Value>());
            }
            if (Origins.Is(holder, typeof(GameObjects<>)) && method.Name == nameof(GameObjects<Game>.Step))
            {
                Type objects = typeof(GameObject<>).MakeGenericType(holder.GetGenericArguments());
                foreach (MethodBase step in Targets(objects.GetMethod(method.Name)!, isVirtual: true, objects))
                {
                    Follow(step, Array.Empty<Value>(), isCertain: false);
                }
            }
        }

        /// <summary>A struct needs no constructor, so there may be one wherever its type is named.</summary>
        private void MakeStructs(Type type)
        {
            if (type.IsValueType)
            {
                foreach (MethodInfo method in reached.Make(type, routine).Where(_ => Origins.IsGenerated(type)))
                {
                    Follow(method, Array.Empty<Value>(), isCertain: false);
                }
            }
            Array.ForEach(type.GetGenericArguments(), MakeStructs);
        }
    }
}
