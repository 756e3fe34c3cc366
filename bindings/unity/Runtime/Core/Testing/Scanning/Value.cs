// What the scan knows of a value on the stack, or in a variable.
#nullable enable
using System;
using System.Reflection;

namespace Lockstride.Scanning
{
    /// <summary>A place is a <see cref="FieldInfo"/>, or the index of one of the method's arguments.</summary>
    internal struct Value
    {
        internal Type? Type;

        /// <summary>The instance field or the argument that holds it, or that it is the address of.</summary>
        internal object? Place;

        /// <summary>The static field or the argument that it was reached from, however many fields deep.</summary>
        internal object? Root;

        /// <summary>The hash table whose order its items have.</summary>
        internal Type? Table;

        /// <summary>What a delegate calls.</summary>
        internal MethodBase? Function;

        /// <summary>Whether it comes from an argument other than <c>this</c>, and so is no constant.</summary>
        internal bool IsGiven;

        internal static bool IsFloat(Type? type) => type == typeof(float) || type == typeof(double);

        /// <summary>The same knowledge, of a value of that type. Changing a copy of a struct changes nothing else.</summary>
        internal readonly Value As(Type? type)
        {
            Value value = this;
            value.Type = type;
            value.Table ??= HashOrder.TableOf(type);
            if (type == typeof(string) || (type is { IsValueType: true } && !Library.IsWindow(type)))
            {
                (value.Place, value.Root) = (null, null);
            }
            return value;
        }

        /// <summary>What is known of a value that is this one or the other.</summary>
        internal readonly Value Or(Value other) => new Value
        {
            Type = Type ?? other.Type,
            Place = Place ?? other.Place,
            Root = Root is FieldInfo || (Root != null && other.Root is not FieldInfo) ? Root : other.Root,
            Table = Table ?? other.Table,
            Function = Function ?? other.Function,
            IsGiven = IsGiven || other.IsGiven,
        };
    }
}
