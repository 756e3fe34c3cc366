// Text, bytes and errors across the C ABI.
//
// Safety, for all the core's unsafe code: the library keeps no pointer that it is given, and checks every handle.
// What it lends is copied before the next call on that handle, while the Handle is kept alive. Nothing here indexes a
// ReadOnlySpan, or pins one other than by MemoryMarshal, as some Mono versions lack those methods.
#nullable enable
using System;
using System.Text;
using static Lockstride.Native.NativeMethods;

namespace Lockstride.Native
{
    internal static unsafe class Interop
    {
        /// <summary>Called before the first handle of anything is made.</summary>
        internal static void RequireLibrary()
        {
            const string Remedy =
                "install the package of a release, or build the library with `cargo xtask unity`, and restart Unity";
            try
            {
                if (ls_abi_version() < LS_ABI_VERSION)
                {
                    throw new LockstrideException(ErrorKind.Library,
                        "Lockstride's native library is older than this package: " + Remedy);
                }
            }
            catch (DllNotFoundException error)
            {
                throw new LockstrideException(ErrorKind.Library,
                    "Lockstride's native library for this platform is missing: " + Remedy, error);
            }
        }

        internal static void Check(int result)
        {
            if (result != LS_OK)
            {
                throw new LockstrideException(KindOf(result), Text(ls_last_error()));
            }
        }

        internal static ErrorKind KindOf(int result) => result switch
        {
            LS_ERROR_HANDLE or LS_ERROR_SEQUENCE or LS_ERROR_PANIC => ErrorKind.Library,
            LS_ERROR_TOO_SMALL => ErrorKind.Invalid,
            _ => (ErrorKind)result,
        };

        /// <summary>UTF-8 that ends with a NUL.</summary>
        internal static byte[] CText(string text) =>
            (text ?? throw new ArgumentNullException(nameof(text))).Contains('\0', StringComparison.Ordinal)
                ? throw new LockstrideException(ErrorKind.Invalid, "a text holds a NUL character")
                : Encoding.UTF8.GetBytes(text + "\0");

        internal static byte[]? CTextOrNull(string? text) => text == null ? null : CText(text);

        /// <summary>The same for a text that is only shown, so that nothing is refused.</summary>
        internal static byte[] ShownText(string text) => CText(text.Replace('\0', '\uFFFD'));

        internal static string Text(byte* text) => Encoding.UTF8.GetString(Bytes(text));

        internal static string? TextOrNull(byte* text) => Bytes(text).IsEmpty ? null : Text(text);

        internal static Span<byte> Bytes(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0)
            {
                length++;
            }
            return new Span<byte>(text, length);
        }

        internal static Span<byte> Bytes(LsBytes bytes) => new Span<byte>(bytes.data, checked((int)bytes.len));

        internal static ulong Hash(Span<byte> bytes)
        {
            ulong hash;
            fixed (byte* data = bytes)
            {
                Check(ls_hash(data, (nuint)bytes.Length, &hash));
            }
            return hash;
        }

        internal static uint Flag(bool value) => value ? 1u : 0u;

        internal static byte Byte(int value) => (byte)Math.Clamp(value, 0, byte.MaxValue);

        internal static int? Seat(int seat) => seat == LS_NO_SEAT ? null : seat;

        /// <summary>A negative seat must not pass for none.</summary>
        internal static int Seat(int? seat) => seat < 0 ? int.MinValue : seat ?? LS_NO_SEAT;

        /// <summary>A game's time in seconds, as microseconds.</summary>
        internal static ulong Clock(double now) => now is >= 0 and < 1e12
            ? (ulong)(now * 1e6)
            : throw new ArgumentOutOfRangeException(nameof(now), now, "the time must be in seconds, from 0");

        internal static TimeSpan Micros(ulong micros) =>
            TimeSpan.FromTicks((long)Math.Min(micros, long.MaxValue / 10) * 10);

        /// <summary>A negative time becomes one that the library refuses.</summary>
        internal static ulong Micros(TimeSpan time) => time.Ticks < 0 ? ulong.MaxValue : (ulong)(time.Ticks / 10);

        internal static LsVec2 Raw(Vec2 vector) => new LsVec2 { x = vector.X.Raw, y = vector.Y.Raw };
    }
}
