// Finds the fields that Describe has left out: those that one tick can leave something in, and another reads.
#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;

namespace Lockstride.Scanning
{
    internal sealed class Forgotten
    {
        private readonly Dictionary<Routine, Summary> summaries = new Dictionary<Routine, Summary>();
        private readonly HashSet<FieldInfo> changed = new HashSet<FieldInfo>();
        private readonly HashSet<FieldInfo> described, defaults;
        private readonly Routine[] describing;

        private Forgotten(List<Routine> routines)
        {
            describing = routines.Where(it => it.Occasion == Occasion.Describing).ToArray();
            described = describing.SelectMany(it => it.Handled).ToHashSet();
            defaults = routines.SelectMany(routine => routine.Defaults).ToHashSet();
        }

        /// <param name="reached">All of the rules.</param>
        /// <param name="registered">The registered classes. Those that the rules never make come from players.</param>
        internal static IEnumerable<Finding> Among(Reached reached, IEnumerable<Type> registered)
        {
            var search = new Forgotten(reached.Routines);
            var exposed = reached.Entries.SelectMany(entry => search.Summarise(entry).Exposed).ToList();
            search.NoteChanges(reached.Entries);
            HashSet<Type> stored = search.WithParts(reached.Made.Where(typeof(IState).IsAssignableFrom));
            HashSet<Type> sent = search.WithParts(registered.Where(type => !reached.MadeInPlay.Contains(type)));
            ILookup<FieldInfo, Type> losers = reached.Made.Where(typeof(IState).IsAssignableFrom)
                .SelectMany(search.LeftToItsBase, (type, field) => (type, field)).ToLookup(it => it.field, it => it.type);
            foreach ((object place, Routine reader) in exposed)
            {
                if (place is FieldInfo field && stored.Contains(field.DeclaringType!)
                    && (search.Changes(field) || (sent.Contains(field.DeclaringType!) && search.SenderMaySet(field))))
                {
                    IEnumerable<string> names = search.described.Contains(field)
                        ? losers[field].Select(type => $"{Names.Of(field)} in {Names.Of(type)}")
                        : new[] { Names.Of(field) };
                    foreach (string name in names)
                    {
                        yield return new Finding(SyncHazard.UndescribedField, reader, name, field);
                    }
                }
            }
        }

        /// <summary>The inherited fields that a base class describes, in a method that this class's description doesn't call.</summary>
        private IEnumerable<FieldInfo> LeftToItsBase(Type type)
        {
            MethodInfo describe = Overrides.In(type, typeof(IState).GetMethod(nameof(IState.Describe))!);
            var own = describing.Where(it => it.Method == describe).ToList();
            for (int index = 0; index < own.Count; index++)
            {
                own.AddRange(own[index].Uses.Select(use => use.Callee).OfType<Routine>().Except(own).ToArray());
            }
            return describing.Where(it => !it.Method.IsStatic && type.IsSubclassOf(it.Method.DeclaringType!))
                .SelectMany(it => it.Handled).Where(field => type.IsSubclassOf(field.DeclaringType!))
                .Except(own.SelectMany(it => it.Handled));
        }

        /// <summary>What a command leaves in a collection is gone by the tick's end, if the game's step empties that.</summary>
        private void NoteChanges(HashSet<Routine> entries)
        {
            static bool IsTheGames(Routine entry, string name) =>
                entry.Method.Name == name && typeof(Game).IsAssignableFrom(entry.Method.DeclaringType);
            object[] emptied = entries.Where(entry => IsTheGames(entry, nameof(Game.Step)))
                .SelectMany(step => summaries[step].Emptied).ToArray();
            foreach (Routine entry in entries)
            {
                IEnumerable<object> left = summaries[entry].Left.Keys;
                changed.UnionWith((IsTheGames(entry, nameof(Game.Start)) ? left : left.Except(emptied)).OfType<FieldInfo>());
            }
        }

        /// <summary>A part that its holder makes, and that has a description of its own, is there to be changed.</summary>
        private bool Changes(FieldInfo field) => changed.Contains(field)
            || (defaults.Contains(field) && field.FieldType.IsClass
                && (typeof(IState).IsAssignableFrom(field.FieldType) || KeepsChangingItems(field)));

        /// <summary>A collection that is ever emptied is a buffer, whose items are kept elsewhere.</summary>
        private bool KeepsChangingItems(FieldInfo field) => !summaries.Values.Any(summary => summary.Emptied.Contains(field))
            && ItemsOf(field.FieldType).Any(item => changed.Any(it => !it.IsStatic && it.DeclaringType!.IsAssignableFrom(item)));

        /// <summary>The game's own classes in a collection, however deeply that is nested.</summary>
        private static IEnumerable<Type> ItemsOf(Type collection) => Origins.IsOwn(collection)
            ? Type.EmptyTypes
            : Within(collection).SelectMany(item => Origins.IsOwn(item) && item.IsClass ? new[] { item } : ItemsOf(item));

        private static Type[] Within(Type type) =>
            type.HasElementType ? new[] { type.GetElementType()! } : type.GenericTypeArguments;

        private bool SenderMaySet(FieldInfo field)
        {
            Type type = field.FieldType;
            bool isHidden = field.IsPrivate && field.Name[0] != '<';
            bool isFixed = field.IsInitOnly && (type.IsValueType || type.IsArray || type == typeof(string));
            return typeof(IState).IsAssignableFrom(field.DeclaringType) && !(defaults.Contains(field) && (isHidden || isFixed));
        }

        /// <summary>These types, their base classes, the objects that they hold, and the items that they describe.</summary>
        private HashSet<Type> WithParts(IEnumerable<Type> types)
        {
            var found = new HashSet<Type>();
            var waiting = new Stack<Type>(types);
            while (waiting.TryPop(out Type? type))
            {
                if (!Origins.IsOwn(type))
                {
                    Array.ForEach(Within(type), waiting.Push);
                }
                else if (!Reached.IsTooDeep(type) && found.Add(type))
                {
                    IEnumerable<Type> parts = type.GetFields(Origins.Declared & ~BindingFlags.Static)
                        .Where(field => described.Contains(field) || (field.FieldType.IsClass && Origins.IsOwn(field.FieldType)))
                        .Select(field => field.FieldType);
                    parts.Concat(new[] { type.BaseType }.Where(Origins.IsOwn)).ToList().ForEach(part => waiting.Push(part!));
                }
            }
            return found;
        }

        private Summary Summarise(Routine routine)
        {
            if (summaries.TryGetValue(routine, out Summary? summary))
            {
                return summary;
            }
            summaries.Add(routine, summary = new Summary());
            foreach (Use use in routine.Uses)
            {
                if (use.Callee == null)
                {
                    summary.Take(use.Access, use.Place, use, routine);
                }
                else if (use.Callee != routine)
                {
                    summary.TakeCall(Summarise(use.Callee), use, routine);
                }
            }
            return summary;
        }
    }
}
