// Some of a match's seats.
#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;

namespace Lockstride
{
    /// <summary>Some of the 64 seats. The default is none.</summary>
    public readonly struct SeatSet : IEnumerable<int>
    {
        internal const int MostSeats = 64;

        internal SeatSet(ulong bits) => Bits = bits;

        /// <summary>Whether it has no seat.</summary>
        public bool IsEmpty => Bits == 0;

        /// <summary>As the audience of a message: whether it was for every player and spectator.</summary>
        public bool IsEveryone => Bits == ulong.MaxValue;

        internal ulong Bits { get; }

        /// <summary>These seats, each from 0 to 63.</summary>
        public static SeatSet Of(params int[] seats)
        {
            ulong bits = 0;
            foreach (int seat in seats)
            {
                bits |= (uint)seat < MostSeats
                    ? 1UL << seat
                    : throw new ArgumentOutOfRangeException(nameof(seats), seat, "a seat is from 0 to 63");
            }
            return new SeatSet(bits);
        }

        /// <summary>Whether it has that seat.</summary>
        public bool Contains(int seat) => (uint)seat < MostSeats && (Bits >> seat & 1) != 0;

        /// <summary>Its seats, in order.</summary>
        public IEnumerator<int> GetEnumerator()
        {
            for (int seat = 0; seat < MostSeats; seat++)
            {
                if (Contains(seat))
                {
                    yield return seat;
                }
            }
        }

        /// <summary>As in <c>0, 2</c>.</summary>
        public override string ToString() => string.Join<int>(", ", this);

        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }
}
