// One pass over a description, which writes, reads or lists: its beginning, its end and its errors.
// The layout is a stored format, which docs/layouts.md specifies.
#nullable enable
using System;
using System.IO;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// Is given the fields of an <see cref="IState"/>. It takes no float, as their arithmetic differs between machines.
    /// Only the order of the fields is stored; their names are for errors and desync reports. Lists, and objects given to <c>Field</c>,
    /// are read in place, so they must be their holder's own and never a shared one.
    /// </summary>
    public sealed partial class Fields
    {
        private const int Format = 1;
        private const int MaxDepth = 32;

        private readonly Tape tape = new Tape();
        private readonly Classes classes;
        private readonly string?[] path = new string?[MaxDepth];
        private int depth;

        /// <summary>Is told every value that is read, or every field of an outline.</summary>
        private Listing? listing;

        internal Fields(Classes classes, int version) => (this.classes, Version) = (classes, version);

        /// <summary>Whether the fields are being filled from bytes, after which a cache may need rebuilding.</summary>
        public bool IsReading { get; private set; }

        /// <summary>
        /// The version of the game that these bytes belong to, which is older than today's only for a file that
        /// <see cref="Rules{TGame}.Accept"/> or <see cref="Rules{TGame}.Migrate"/> lets in. Leave out the fields that
        /// it lacked.
        /// </summary>
        public int Version { get; }

        /// <summary>
        /// While reading, refuses the bytes unless the condition holds: they may come from any player. A command that
        /// is refused is dropped, alike on every peer.
        /// </summary>
        public void Require(bool condition, string reason)
        {
            if (!condition && IsReading)
            {
                throw Malformed(null, reason);
            }
        }

        /// <summary>A game's state as bytes, which last until the next pass.</summary>
        internal Span<byte> WriteState(IState state)
        {
            BeginWriting();
            state.Describe(this);
            return tape.Written;
        }

        internal void ReadState(ReadOnlySpan<byte> bytes, IState state, Listing? listing = null)
        {
            BeginReading(bytes, listing);
            state.Describe(this);
            EndReading();
        }

        /// <summary>A registered object as bytes, which last until the next pass. Null takes none.</summary>
        internal Span<byte> Write(IState? value)
        {
            if (value == null)
            {
                return default;
            }
            BeginWriting();
            Object(Item, ref value);
            return tape.Written;
        }

        /// <summary>
        /// The bytes of an object that is about to be sent, once it is known that other peers can read them.
        /// </summary>
        internal byte[] Checked(IState? value, bool isForAll = true)
        {
            isJudgedByAll = isForAll;
            try
            {
                return WriteAndReadBack(value);
            }
            catch (Exception error)
            {
                throw LockstrideException.Of(ErrorKind.Invalid, $"can't send this {value?.GetType().Name}", error);
            }
            finally
            {
                isJudgedByAll = false;
            }
        }

        /// <summary>False too if it can't be written, which <see cref="Checked"/> explains.</summary>
        internal bool IsWrittenAs(IState value, byte[] bytes)
        {
            try
            {
                return Write(value).SequenceEqual(bytes);
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                return false;
            }
        }

        internal byte[] WriteAndReadBack(IState? value)
        {
            using var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            return RequireSame(Write(value).ToArray(),
                (bytes, listing) => Write(Read<IState>(bytes, listing)).ToArray());
        }

        /// <summary>Gives the bytes, or names the first field that would be read back as something else.</summary>
        /// <param name="bytes">What has been written.</param>
        /// <param name="rewrite">Reads bytes into a new object, lists them if asked, and writes that object.</param>
        internal static byte[] RequireSame(byte[] bytes, Func<byte[], Listing?, byte[]> rewrite)
        {
            byte[] again = rewrite(bytes, null);
            if (again.AsSpan().SequenceEqual(bytes))
            {
                return bytes;
            }
            using Listing written = new Listing(), read = new Listing();
            rewrite(bytes, written);
            rewrite(again, read);
            Difference? first = written.Differences(read, 1).Find(_ => true);
            string what = first == null ? "it" : $"{first.Path}: {first.Kept}";
            throw new InvalidDataException($"{what} would be read back as {first?.Repaired ?? "something else"}: "
                + "Describe must read just what it wrote, into lists and objects that are their holder's own");
        }

        internal T? Read<T>(ReadOnlySpan<byte> bytes, Listing? listing = null) where T : class, IState
        {
            T? value = null;
            if (bytes.Length > 0)
            {
                BeginReading(bytes, listing);
                Object(listing == null ? Item : "object", ref value);
                EndReading();
            }
            return value;
        }

        /// <summary>Reads a setup only to list it.</summary>
        internal void ListSetup(ReadOnlySpan<byte> bytes, Listing listing)
        {
            if (bytes.Length > 0)
            {
                IState? setup = null;
                BeginReading(bytes, listing);
                Object("setup", ref setup);
            }
        }

        /// <summary>Null for bytes that are no T, which they then are on every peer.</summary>
        internal T? ReadOrNull<T>(ReadOnlySpan<byte> bytes) where T : class, IState
        {
            isJudgedByAll = true;
            try
            {
                return Read<T>(bytes);
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                return null;
            }
            finally
            {
                isJudgedByAll = false;
            }
        }

        private void BeginWriting()
        {
            (IsReading, depth, listing) = (false, 0, null);
            tape.BeginWriting();
            tape.Write(Format);
        }

        private void BeginReading(ReadOnlySpan<byte> bytes, Listing? listing)
        {
            (IsReading, depth, this.listing) = (true, 0, listing);
            tape.BeginReading(bytes);
            ulong format = Bits("format", 0, ulong.MaxValue);
            if (format != Format)
            {
                throw new InvalidDataException($"the bytes have format {format}, and this build reads {Format}");
            }
        }

        private void EndReading()
        {
            if (tape.Remaining > 0)
            {
                throw new InvalidDataException(
                    $"{tape.Remaining} bytes are left over: Describe must read just what it wrote");
            }
        }

        private void Enter(string? name)
        {
            if (depth == MaxDepth)
            {
                throw Malformed(name,
                    $"it is nested more than {MaxDepth} deep; for objects that refer to each other, store ids");
            }
            path[depth++] = name;
        }

        private void Leave()
        {
            depth--;
            listing?.End();
        }

        private InvalidDataException Malformed(string? name, string reason)
        {
            string place = "";
            for (int level = 0; level <= depth; level++)
            {
                string? step = level < depth ? path[level] : name;
                place += place == "" || string.IsNullOrEmpty(step) ? step : "." + step;
            }
            return new InvalidDataException(place == "" ? reason : $"{place}: {reason}");
        }
    }
}
