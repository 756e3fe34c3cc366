// The fields that hold other fields: nested values, objects of registered classes, and lists.
#nullable enable
using System.Collections.Generic;
using System.IO;

namespace Lockstride
{
    public sealed partial class Fields
    {
        /// <summary>The name of a list's items, which have none.</summary>
        internal const string Item = "";

        static Fields()
        {
            Value<bool>.Describe = (Fields fields, ref bool value) => fields.Field(Item, ref value);
            Value<byte>.Describe = (Fields fields, ref byte value) => fields.Field(Item, ref value);
            Value<ushort>.Describe = (Fields fields, ref ushort value) => fields.Field(Item, ref value);
            Value<uint>.Describe = (Fields fields, ref uint value) => fields.Field(Item, ref value);
            Value<ulong>.Describe = (Fields fields, ref ulong value) => fields.Field(Item, ref value);
            Value<short>.Describe = (Fields fields, ref short value) => fields.Field(Item, ref value);
            Value<int>.Describe = (Fields fields, ref int value) => fields.Field(Item, ref value);
            Value<long>.Describe = (Fields fields, ref long value) => fields.Field(Item, ref value);
            Value<Fx>.Describe = (Fields fields, ref Fx value) => fields.Field(Item, ref value);
            Value<Vec2>.Describe = (Fields fields, ref Vec2 value) => fields.Field(Item, ref value);
            Value<Angle>.Describe = (Fields fields, ref Angle value) => fields.Field(Item, ref value);
            Value<GameTime>.Describe = (Fields fields, ref GameTime value) => fields.Field(Item, ref value);
            Value<UnitId>.Describe = (Fields fields, ref UnitId value) => fields.Field(Item, ref value);
            Value<StructureId>.Describe = (Fields fields, ref StructureId value) => fields.Field(Item, ref value);
            Value<ObjectId>.Describe = (Fields fields, ref ObjectId value) => fields.Field(Item, ref value);
        }

        private delegate void Describer<T>(Fields fields, ref T value);

        /// <summary>A struct with fields of its own.</summary>
        public void Field<T>(string name, ref T value) where T : struct, IState
        {
            BeginStruct(name);
            value.Describe(this);
            Leave();
        }

        /// <summary>
        /// An object that its holder always has, such as an <see cref="Rng"/>. It is read in place, so its class needs
        /// no id.
        /// </summary>
        public void Field<T>(string name, T value) where T : class, IState
        {
            IState? present = value ?? (Outline != null ? null : throw Missing(name));
            BeginStruct(name);
            present?.Describe(this);
            Leave();
        }

        /// <summary>An object of any registered class, or null. An object that is given twice is read as two.</summary>
        public void Object<T>(string name, ref T? value) where T : class, IState
        {
            if (Outline is { } outline)
            {
                outline.BeginVariant(name, "object").End();
                return;
            }
            int id = 0;
            if (!IsReading && value != null && !classes.TryGetId(value, out id))
            {
                throw Malformed(name, $"the class {value.GetType().Name} is not registered with the game's Rules");
            }
            ulong stored = Bits(name, (ulong)id, int.MaxValue);
            if (IsReading)
            {
                value = stored == 0
                    ? null
                    : classes.Create<T>(stored, parts)
                        ?? throw Malformed(name, $"no class of this kind has the id {stored}");
                listing?.BeginVariant(name, value == null ? "null" : value.GetType().Name);
            }
            if (value != null)
            {
                Enter(name);
                listing?.BeginStruct(Item);
                value.Describe(this);
                Leave();
            }
            listing?.End();
        }

        /// <summary>A list of flags, numbers, vectors, angles, times, ids or enums.</summary>
        public void Values<T>(string name, List<T> list) where T : unmanaged => Items(name, list, DescriberOf<T>(name));

        /// <summary>An array of the same. Reading makes a new one.</summary>
        public void Values<T>(string name, ref T[] array) where T : unmanaged
        {
            Describer<T> describe = DescriberOf<T>(name);
            if (OutlinesList(name, describe) || CopiesArray(name, ref array))
            {
                return;
            }
            int count = BeginList(name, array?.Length ?? (IsReading ? 0 : throw Malformed(name, "it is null")));
            array = IsReading ? new T[count] : array!;
            for (int index = 0; index < count; index++)
            {
                describe(this, ref array[index]);
            }
            Leave();
        }

        /// <summary>A list of texts.</summary>
        public void Values(string name, List<string> list) => Items(name, list, Describers.Text);

        /// <summary>
        /// A list of structs with fields of their own. Each is read into its default value, so one that holds a list or an
        /// object must make it in its description: <c>units ??= new List&lt;UnitId&gt;();</c>.
        /// </summary>
        public void Structs<T>(string name, List<T> list) where T : struct, IState => Items(name, list, StructOf<T>());

        /// <summary>A list of objects of any registered classes, none of them null.</summary>
        public void Objects<T>(string name, List<T> list) where T : class, IState => Items(name, list, ObjectOf<T>());

        private static Describer<T> StructOf<T>() where T : struct, IState =>
            (Fields fields, ref T item) => fields.Field(Item, ref item);

        private static Describer<T> ObjectOf<T>() where T : class, IState => (Fields fields, ref T item) =>
        {
            T? maybe = item;
            fields.Object(Item, ref maybe);
            item = maybe ?? (fields.Outline != null ? item : throw fields.Malformed(null, "an item is null"));
        };

        private Describer<T> DescriberOf<T>(string name) where T : unmanaged => Value<T>.Describe ??= typeof(T).IsEnum
            ? new Describer<T>((Fields fields, ref T value) => fields.EnumField(Item, ref value))
            : throw Malformed(name,
                $"Values takes no {typeof(T).Name}: use Fx for a float, and Structs for a struct of your own");

        // A list grows as its items are read, so that a false count costs no memory.
        private void Items<T>(string name, List<T> list, Describer<T> describe)
        {
            if (OutlinesList(name, describe))
            {
                return;
            }
            int count = BeginList(name, (list ?? throw Missing(name)).Count);
            if (IsReading)
            {
                list.Clear();
            }
            for (int index = 0; index < count; index++)
            {
                T item = IsReading ? default! : list[index];
                DescribeItem(describe, ref item);
                if (IsReading)
                {
                    list.Add(item);
                }
            }
            Leave();
        }

        private void DescribeItem<T>(Describer<T> describe, ref T item)
        {
            int start = tape.Position;
            describe(this, ref item);
            if (tape.Position == start)
            {
                Bits(null, 0, 0); // An item without fields still takes the byte that Count relies on.
            }
        }

        private InvalidDataException Missing(string name) => Malformed(name, IsReading
            ? "it is null, and is read in place: make it first, as with `??= new` in a struct's description"
            : "it is null; only Object takes null");

        private int BeginList(string name, int count)
        {
            count = Count(name, count);
            Enter(name);
            listing?.BeginList(name);
            return count;
        }

        private void BeginStruct(string name)
        {
            Enter(name);
            listing?.BeginStruct(name);
        }

        /// <summary>How a type is described, found without reflection.</summary>
        private static class Value<T>
        {
            internal static Describer<T>? Describe;
        }
    }
}
