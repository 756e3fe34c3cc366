// Takes an object back to how it was made, so that a copy can be read into it as into a new one.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Reflection;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// A generic class of the engine's, which resets its own fields: Mono makes garbage as reflection sets such a field.
    /// </summary>
    internal interface IResetsItself
    {
        void Reset();
    }

    /// <summary>
    /// What a new object's fields hold, with those of the parts that it was made with. A description may skip a field, or
    /// count on an empty cache, so reading alone would leave something of the last state behind.
    /// </summary>
    internal sealed class Blank
    {
        private readonly List<(object Holder, FieldInfo Field, object? Value)> values = new();
        private readonly List<IResetsItself> resetting = new List<IResetsItself>();
        private readonly List<IList> emptyLists = new List<IList>();
        private readonly List<IDictionary> emptyDictionaries = new List<IDictionary>();

        /// <summary>What a second new object holds too is shared, as a static is, and is left alone.</summary>
        internal Blank(IState made, Func<IState> create)
        {
            Object = made;
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            Note(made, create(), new List<object>());
        }

        internal IState Object { get; }

        /// <summary>All that a type and its base classes hold, short of what <see cref="Game"/> is given.</summary>
        internal static IEnumerable<FieldInfo> FieldsOf(Type? type)
        {
            const BindingFlags Own =
                BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;
            for (; type != null && type != typeof(Game) && !IsGameWithSetup(type); type = type.BaseType)
            {
                foreach (FieldInfo field in type.GetFields(Own))
                {
                    yield return field;
                }
            }
        }

        /// <summary>It makes no garbage, as the values were boxed once.</summary>
        internal void Restore()
        {
            foreach ((object holder, FieldInfo field, object? value) in values)
            {
                field.SetValue(holder, value);
            }
            resetting.ForEach(part => part.Reset());
            emptyLists.ForEach(list => list.Clear());
            emptyDictionaries.ForEach(dictionary => dictionary.Clear());
        }

        private static bool IsGameWithSetup(Type type) =>
            type.IsGenericType && type.GetGenericTypeDefinition() == typeof(Game<>);

        private void Note(object holder, object twin, List<object> seen)
        {
            seen.Add(holder);
            if (holder is IResetsItself part)
            {
                resetting.Add(part);
            }
            foreach (FieldInfo field in FieldsOf(holder.GetType()))
            {
                object? value = field.GetValue(holder);
                bool isReset = holder is IResetsItself && field.DeclaringType!.Assembly == typeof(Blank).Assembly;
                if (!field.IsInitOnly && !isReset)
                {
                    values.Add((holder, field, value));
                }
                object? other = field.GetValue(twin);
                switch (value == other || value?.GetType() != other?.GetType() ? null : value)
                {
                    case IState when !field.FieldType.IsValueType && !seen.Exists(it => it == value):
                        Note(value!, other!, seen);
                        break;
                    case IList { Count: 0, IsFixedSize: false, IsReadOnly: false } list:
                        emptyLists.Add(list);
                        break;
                    case IDictionary { Count: 0, IsReadOnly: false } dictionary:
                        emptyDictionaries.Add(dictionary);
                        break;
                }
            }
        }
    }
}
