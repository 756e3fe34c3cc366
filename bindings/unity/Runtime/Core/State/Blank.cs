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
        private readonly List<(Array Held, Array First)> arrays = new();
        private readonly List<IList> emptyLists = new List<IList>();
        private readonly List<IDictionary> emptyDictionaries = new List<IDictionary>();
        private readonly List<Action> emptyingSets = new List<Action>();

        /// <summary>What a second new object holds too is shared, as a static is, and is left alone.</summary>
        internal Blank(IState made, Func<IState> create)
        {
            Object = made;
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            Note(made, create(), new List<object> { made });
        }

        internal IState Object { get; }

        /// <summary>False if it holds what can't be taken back, such as a queue or a native part.</summary>
        internal bool IsWhole { get; private set; } = true;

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
            arrays.ForEach(array => Array.Copy(array.First, array.Held, array.First.Length));
            resetting.ForEach(part => part.Reset());
            emptyLists.ForEach(list => list.Clear());
            emptyDictionaries.ForEach(dictionary => dictionary.Clear());
            emptyingSets.ForEach(clear => clear());
        }

        private static bool IsGameWithSetup(Type type) =>
            type.IsGenericType && type.GetGenericTypeDefinition() == typeof(Game<>);

        /// <summary>A boxed struct is only looked into: the field that holds it is restored as a whole.</summary>
        private void Note(object holder, object twin, List<object> seen)
        {
            if (holder is IResetsItself part)
            {
                resetting.Add(part);
            }
            foreach (FieldInfo field in FieldsOf(holder.GetType()))
            {
                object? value = field.GetValue(holder);
                bool isReset = holder is IResetsItself && field.DeclaringType!.Assembly == typeof(Blank).Assembly;
                if (!field.IsInitOnly && !isReset && holder is not ValueType)
                {
                    values.Add((holder, field, value));
                }
                NoteContents(value, field.GetValue(twin), seen);
            }
        }

        private void NoteContents(object? value, object? twin, List<object> seen)
        {
            if (value is null or string or Enum or Pointer || value == twin || value.GetType().IsPrimitive
                || seen.Exists(it => it == value))
            {
                return;
            }
            if (value is not ValueType)
            {
                seen.Add(value);
            }
            switch (value)
            {
                case Handle:
                case object when value.GetType() != twin?.GetType():
                    IsWhole = false;
                    break;
                case Array array when array.Rank == 1 && array.Length == ((Array)twin!).Length:
                    arrays.Add((array, (Array)array.Clone()));
                    for (int index = 0; !array.GetType().GetElementType()!.IsPrimitive && index < array.Length; index++)
                    {
                        NoteContents(array.GetValue(index), ((Array)twin).GetValue(index), seen);
                    }
                    break;
                case IList { Count: 0, IsFixedSize: false, IsReadOnly: false } list when IsTheSystems(list):
                    emptyLists.Add(list);
                    break;
                case IDictionary { Count: 0, IsReadOnly: false } dictionary when IsTheSystems(dictionary):
                    emptyDictionaries.Add(dictionary);
                    break;
                case IEnumerable set when ClearOfEmptySet(set) is { } clear:
                    emptyingSets.Add(clear);
                    break;
                case ValueType:
                case object when value is not (Array or Delegate) && !IsTheSystems(value):
                    Note(value!, twin!, seen);
                    break;
                default:
                    IsWhole = false;
                    break;
            }
        }

        /// <summary>Sets have no interface that isn't generic. Null too where stripping has removed the method.</summary>
        private static Action? ClearOfEmptySet(IEnumerable set)
        {
            Type type = set.GetType();
            Type? kind = type.IsGenericType ? type.GetGenericTypeDefinition() : null;
            return (kind == typeof(HashSet<>) || kind == typeof(SortedSet<>)) && !set.GetEnumerator().MoveNext()
                && type.GetMethod(nameof(HashSet<int>.Clear), Type.EmptyTypes) is { } clear
                ? (Action)clear.CreateDelegate(typeof(Action), set)
                : null;
        }

        /// <summary>Whether it is of the runtime's own library, whose private fields are best left alone.</summary>
        private static bool IsTheSystems(object value) =>
            value.GetType().Namespace is string name && (name == "System" || name.StartsWith("System.", StringComparison.Ordinal));
    }
}
