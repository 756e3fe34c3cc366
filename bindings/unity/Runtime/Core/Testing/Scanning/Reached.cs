// The routines that the rules reach, and the classes that they make. A virtual call reaches only the overrides of
// classes that are made, which keeps a view's classes out (rapid type analysis: Bacon and Sweeney, 1996).
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Reached
    {
        /// <summary>A generic method can call itself with ever deeper types.</summary>
        private const int DeepestGeneric = 5;

        private readonly Dictionary<(MethodBase, Occasion, FieldInfo?), Routine> byMethod = new();
        private readonly Dictionary<Type, MethodInfo[]> callbacks = new();
        private readonly Dictionary<(Type, MethodInfo), (int Seen, List<MethodInfo> Targets)> dispatched = new();
        private readonly Dictionary<FieldInfo, Value> held = new();

        internal List<Routine> Routines { get; } = new List<Routine>();

        /// <summary>Those that the engine or .NET calls, on a state that may just have been loaded.</summary>
        internal HashSet<Routine> Entries { get; } = new HashSet<Routine>();

        internal List<Type> Made { get; } = new List<Type>();

        internal HashSet<Type> MadeInPlay { get; } = new HashSet<Type>();

        /// <summary>Set whenever something is learnt that a routine that has been walked may depend on.</summary>
        internal bool HasGrown { get; set; }

        internal static bool IsTooDeep(Type type) => Depth(type) > DeepestGeneric;

        internal static bool IsTooDeep(MethodBase method) =>
            IsTooDeep(method.DeclaringType!) || (method.IsGenericMethod && method.GetGenericArguments().Any(IsTooDeep));

        /// <summary>Null for a method whose code isn't to be read.</summary>
        internal Routine? Add(MethodBase method, Occasion occasion, Routine? caller, FieldInfo? initialised = null)
        {
            if (byMethod.TryGetValue((method, occasion, initialised), out Routine? routine))
            {
                return routine;
            }
            if (!Origins.IsOwn(method.DeclaringType) || method.IsAbstract || IsTooDeep(method))
            {
                return null;
            }
            routine = new Routine(method, occasion, initialised, caller);
            byMethod.Add((method, occasion, initialised), routine);
            Routines.Add(routine);
            HasGrown = true;
            return routine;
        }

        internal void AddEntry(MethodBase method, Routine? caller)
        {
            bool describes = method.GetParameters() is { Length: 1 } only && only[0].ParameterType == typeof(Fields);
            if (Add(method, describes ? Occasion.Describing : Occasion.Playing, caller) is { } routine && !describes
                && !IsObjectsStep(method))
            {
                Entries.Add(routine);
            }
        }

        /// <summary>Notes that there are objects of a type, and gives the methods that others may call on them.</summary>
        internal MethodInfo[] Make(Type type, Routine? maker)
        {
            if (!Origins.IsOwn(type) || type.ContainsGenericParameters || maker?.Occasion == Occasion.Outside)
            {
                return Array.Empty<MethodInfo>();
            }
            if (maker?.Occasion == Occasion.Playing)
            {
                MadeInPlay.Add(type);
            }
            if (!callbacks.TryGetValue(type, out MethodInfo[]? methods))
            {
                callbacks.Add(type, methods = Overrides.Callbacks(type).ToArray());
                Made.Add(type);
                HasGrown = true;
                // An iterator's code is a part of the method that makes it.
                foreach (MethodInfo method in methods.Where(_ => !Origins.IsGenerated(type)))
                {
                    AddEntry(method, typeof(IState).IsAssignableFrom(type) ? null : maker);
                }
            }
            return methods;
        }

        /// <summary>
        /// What a virtual call may come to, on the objects that are made of a type or of those derived from it.
        /// </summary>
        internal List<MethodInfo> Targets(Type type, MethodInfo method)
        {
            if (!dispatched.TryGetValue((type, method), out (int Seen, List<MethodInfo> Targets) known))
            {
                known.Targets = new List<MethodInfo>();
            }
            known.Targets.AddRange(
                Made.Skip(known.Seen).Where(type.IsAssignableFrom).Select(made => Overrides.In(made, method)));
            dispatched[(type, method)] = (Made.Count, known.Targets);
            return known.Targets;
        }

        /// <summary>What is known of all that has been stored in a field.</summary>
        internal Value HeldIn(FieldInfo field) => held.GetValueOrDefault(field);

        internal void Hold(FieldInfo field, Value value)
        {
            // A class of the compiler's holds a method's variables. Any other field may hold many things in turn.
            bool isVariable = Origins.IsGenerated(field.DeclaringType!) && !field.IsStatic;
            var kept = new Value
            {
                Table = value.Table,
                Place = isVariable ? value.Place as FieldInfo : null,
                Root = isVariable ? value.Root as FieldInfo : null,
            };
            held[field] = Widened(HeldIn(field), kept);
        }

        internal Value Widened(Value old, Value more)
        {
            Value both = old.Or(more);
            HasGrown |= both.Table != old.Table || !Equals(both.Root, old.Root) || !Equals(both.Place, old.Place);
            return both;
        }

        /// <summary>It runs within the game's own step, where that calls <see cref="GameObjects{TGame}.Step"/>.</summary>
        private static bool IsObjectsStep(MethodBase method) =>
            method is MethodInfo info && Origins.Is(info.GetBaseDefinition().DeclaringType, typeof(GameObject<>));

        private static int Depth(Type type) => type.HasElementType
            ? 1 + Depth(type.GetElementType()!)
            : type.IsGenericType ? 1 + type.GetGenericArguments().Max(Depth) : 0;
    }
}
