// The fields that hold one value.
#nullable enable
using System;
using System.Text;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public sealed partial class Fields
    {
        private static readonly Encoding StrictUtf8 = new UTF8Encoding(false, throwOnInvalidBytes: true);

        /// <summary>A flag.</summary>
        public void Field(string name, ref bool value)
        {
            value = Bits(name, value ? 1UL : 0UL, 1) == 1;
            listing?.Add(name, LS_TYPE_BOOL, value);
        }

        /// <summary>A whole number.</summary>
        public void Field(string name, ref byte value) => value = (byte)Unsigned(name, value, byte.MaxValue);

        /// <summary>A whole number.</summary>
        public void Field(string name, ref ushort value) => value = (ushort)Unsigned(name, value, ushort.MaxValue);

        /// <summary>A whole number.</summary>
        public void Field(string name, ref uint value) => value = (uint)Unsigned(name, value, uint.MaxValue);

        /// <summary>A whole number.</summary>
        public void Field(string name, ref ulong value) => value = Unsigned(name, value, ulong.MaxValue);

        /// <summary>A whole number.</summary>
        public void Field(string name, ref short value) => value = (short)Signed(name, value, ushort.MaxValue);

        /// <summary>A whole number.</summary>
        public void Field(string name, ref int value) => value = (int)Signed(name, value, uint.MaxValue);

        /// <summary>A whole number.</summary>
        public void Field(string name, ref long value) => value = Signed(name, value, ulong.MaxValue);

        /// <summary>A fixed-point number.</summary>
        public void Field(string name, ref Fx value)
        {
            value = Steps(name, value);
            listing?.Add(name, LS_TYPE_FX, value);
        }

        /// <summary>A vector.</summary>
        public void Field(string name, ref Vec2 value)
        {
            value = new Vec2(Steps(name, value.X), Steps(name, value.Y));
            listing?.Add(name, LS_TYPE_VEC2, value);
        }

        /// <summary>An angle.</summary>
        public void Field(string name, ref Angle value)
        {
            value = Angle.FromRaw((int)Zigzag(name, value.Raw, uint.MaxValue));
            listing?.Add(name, LS_TYPE_ANGLE, value);
        }

        /// <summary>An instant or a length of game time.</summary>
        public void Field(string name, ref GameTime value)
        {
            value = GameTime.FromNanos(Bits(name, value.Nanos, ulong.MaxValue));
            listing?.Add(name, LS_TYPE_TIME, value);
        }

        /// <summary>The id of a unit in a world.</summary>
        public void Field(string name, ref UnitId value)
        {
            value = new UnitId((uint)Bits(name, (uint)value.Index, uint.MaxValue),
                (uint)Bits(name, value.Generation, uint.MaxValue));
            listing?.Add(name, LS_TYPE_UNIT, value);
        }

        /// <summary>The id of a structure, which is stored and listed as a unit's is.</summary>
        public void Field(string name, ref StructureId value)
        {
            var id = new UnitId((uint)value.Index, (uint)(value.Bits >> 32));
            Field(name, ref id);
            value = new StructureId(id.Bits);
        }

        /// <summary>The id of a game object.</summary>
        public void Field(string name, ref ObjectId value) =>
            value = new ObjectId(Unsigned(name, value.Number, ulong.MaxValue));

        /// <summary>Text, which may be empty but not null.</summary>
        public void Field(string name, ref string value)
        {
            if (Outline is { } outline)
            {
                outline.Add(name, "");
                return;
            }
            if (Passes(name, ref value))
            {
                return;
            }
            try
            {
                if (IsReading)
                {
                    value = StrictUtf8.GetString(ReadBlock(name));
                    listing?.Add(name, value);
                }
                else
                {
                    int length = StrictUtf8.GetByteCount(value ?? throw Malformed(name, "it is null"));
                    StrictUtf8.GetBytes(value, tape.WriteBlock(length));
                }
            }
            catch (ArgumentException)
            {
                throw Malformed(name, "it is not valid Unicode");
            }
        }

        /// <summary>A block of bytes, which may be empty but not null.</summary>
        public void Field(string name, ref byte[] value)
        {
            if (OutlinesBlock(name) || CopiesArray(name, ref value))
            {
                return;
            }
            if (IsReading)
            {
                value = ReadBlock(name).ToArray();
                listing?.Add(name, value.AsSpan());
            }
            else
            {
                WriteBlock(value ?? throw Malformed(name, "it is null"));
            }
        }

        /// <summary>An enum, by its number. Bytes may hold a number that the enum doesn't name.</summary>
        public void Enum<T>(string name, ref T value) where T : unmanaged, Enum => EnumField(name, ref value);

        private unsafe void EnumField<T>(string name, ref T value) where T : unmanaged
        {
            if (Outline is { } outline)
            {
                OutlineNames(outline, name, System.Enum.GetNames(typeof(T)));
                return;
            }
            // Every target is little-endian, so an enum of any size is the start of a ulong.
            ulong bits = 0;
            *(T*)&bits = value;
            bits = Bits(name, bits, ulong.MaxValue >> (64 - 8 * sizeof(T)));
            value = *(T*)&bits;
            listing?.BeginVariant(name, value.ToString() ?? "").End();
        }

        private ulong Unsigned(string name, ulong value, ulong most)
        {
            value = Bits(name, value, most);
            // A layout doesn't tell one whole number from another, and a signed one is stored in another way.
            Outline?.BeginStruct(name);
            listing?.Add(IsReading ? name : "unsigned", LS_TYPE_U64, value);
            Outline?.End();
            return value;
        }

        private long Signed(string name, long value, ulong mostBits)
        {
            value = Zigzag(name, value, mostBits);
            listing?.Add(name, LS_TYPE_I64, value);
            return value;
        }

        // The largest code would be long.MinValue, which no Fx holds.
        private Fx Steps(string name, Fx value) => Fx.FromRaw(Zigzag(name, value.Raw, ulong.MaxValue - 1));

        private long Zigzag(string name, long value, ulong mostBits)
        {
            ulong bits = Bits(name, (ulong)(value << 1 ^ value >> 63), mostBits);
            return (long)(bits >> 1) ^ -(long)(bits & 1);
        }

        private ulong Bits(string? name, ulong value, ulong most)
        {
            if (!IsReading)
            {
                tape.Write(value);
                return value;
            }
            return tape.TryRead(out value) && value <= most
                ? value
                : throw Malformed(name, "its number is missing, malformed or out of range");
        }

        /// <summary>
        /// A number of things that each take a byte or more, so that reading them is bounded by the bytes.
        /// </summary>
        private int Count(string? name, int count)
        {
            ulong bits = Bits(name, (ulong)count, int.MaxValue);
            return !IsReading || bits <= (ulong)tape.Remaining
                ? (int)bits
                : throw Malformed(name, "it is longer than the bytes that are left");
        }

        private Span<byte> ReadBlock(string name) => tape.Take(Count(name, 0));

        private void WriteBlock(ReadOnlySpan<byte> bytes) => bytes.CopyTo(tape.WriteBlock(bytes.Length));
    }
}
