// The bytes under a description: numbers of variable length and blocks, written or read with bounds.
#nullable enable
using System;

namespace Lockstride
{
    /// <summary>A buffer that is kept from one use to the next.</summary>
    internal sealed class Tape
    {
        private byte[] bytes = new byte[256];
        private int end;

        internal int Position { get; private set; }

        internal int Remaining => end - Position;

        internal Span<byte> Written => bytes.AsSpan(0, Position);

        internal void BeginWriting() => (Position, end) = (0, 0);

        internal void BeginReading(ReadOnlySpan<byte> source)
        {
            Position = 0;
            source.CopyTo(Reserve(source.Length));
            (Position, end) = (0, source.Length);
        }

        internal void Write(ulong value)
        {
            MakeRoom(10);
            for (; value >= 0x80; value >>= 7)
            {
                bytes[Position++] = (byte)(value | 0x80);
            }
            bytes[Position++] = (byte)value;
        }

        /// <summary>Only the shortest form is read, so that what was read is written back as the same bytes.</summary>
        internal bool TryRead(out ulong value)
        {
            value = 0;
            for (int shift = 0; Position < end; shift += 7)
            {
                ulong next = bytes[Position++];
                if ((next == 0 && shift > 0) || (shift == 63 && next > 1))
                {
                    return false;
                }
                value |= (next & 0x7f) << shift;
                if (next < 0x80)
                {
                    return true;
                }
            }
            return false;
        }

        /// <summary>Writes a length, and gives that many bytes to fill.</summary>
        internal Span<byte> WriteBlock(int length)
        {
            Write((ulong)length);
            return Reserve(length);
        }

        internal Span<byte> Take(int length)
        {
            Position += length;
            return bytes.AsSpan(Position - length, length);
        }

        internal void Rewind(int position) => Position = position;

        /// <summary>Fewer bytes come first, and as many by the first that differs.</summary>
        internal int Compare(Mark one, Mark other)
        {
            int order = one.Length - other.Length;
            for (int offset = 0; order == 0 && offset < one.Length; offset++)
            {
                order = bytes[one.Start + offset] - bytes[other.Start + offset];
            }
            return order;
        }

        private Span<byte> Reserve(int length)
        {
            MakeRoom(length);
            return Take(length);
        }

        private void MakeRoom(int length)
        {
            if (length > bytes.Length - Position)
            {
                Array.Resize(ref bytes, checked((Position + length) * 2));
            }
        }

        /// <summary>Where the bytes of the item at an index are.</summary>
        internal readonly struct Mark
        {
            internal readonly int Start, Length, Index;

            internal Mark(int start, int length, int index) => (Start, Length, Index) = (start, length, index);
        }
    }
}
