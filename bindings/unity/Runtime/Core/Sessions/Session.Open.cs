// Opening a session: where it plays.
#nullable enable
using System;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public abstract partial class Session
    {
        private const int MostInviteGrowth = 64;

        /// <summary>Plays on this machine alone. A command runs on the next tick.</summary>
        public static Session<TGame> Solo<TGame>(Rules<TGame> rules, IState? setup = null,
            SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_SOLO, "", setup, options);

        /// <summary>
        /// Runs a relay in this process, at <c>host:port</c>; port 0 is any. Guests need the <see cref="Invite"/>.
        /// </summary>
        public static Session<TGame> Host<TGame>(Rules<TGame> rules, string address, IState? setup = null,
            SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_HOST, address, setup, options);

        /// <summary>
        /// Runs a relay within its own updates, on a game's own network. Guests join by a transport, with the empty
        /// text as the invite.
        /// </summary>
        public static Session<TGame> HostOn<TGame>(Rules<TGame> rules, IListener listener, IState? setup = null,
            SessionOptions? options = null)
            where TGame : Game =>
            Open(rules, LS_OPEN_HOST, "", setup, options, listener ?? throw new ArgumentNullException(nameof(listener)));

        /// <summary>
        /// An invite to a room on the relay at this URL, with a new random name that nobody can guess.
        /// </summary>
        public static unsafe string SecretInvite(string relayUrl)
        {
            Interop.RequireLibrary();
            byte[] url = Interop.CText(relayUrl), invite = new byte[url.Length + MostInviteGrowth];
            fixed (byte* text = url, made = invite)
            {
                nuint count;
                Interop.Check(ls_invite_with_secret_room(text, made, (nuint)invite.Length, &count));
                return Interop.Text(made);
            }
        }

        /// <summary>Makes a room on a relay elsewhere, such as that of a <see cref="SecretInvite"/>.</summary>
        public static Session<TGame> Create<TGame>(Rules<TGame> rules, string invite, IState? setup = null,
            SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_CREATE, invite, setup, options);

        /// <summary>Takes a seat in a room, which it makes if it isn't there.</summary>
        public static Session<TGame> JoinOrCreate<TGame>(Rules<TGame> rules, string invite, IState? setup = null,
            SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_JOIN_OR_CREATE, invite, setup, options);

        /// <summary>
        /// Takes a seat in the fullest listed room that has the options' <see cref="SessionOptions.Properties"/>, the same
        /// match's options and no password, or makes a listed room from this setup.
        /// </summary>
        public static Session<TGame> QuickMatch<TGame>(Rules<TGame> rules, string relayUrl, IState? setup = null,
            SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_QUICK_MATCH, relayUrl, setup, options);

        /// <summary>Takes a seat in a room.</summary>
        public static Session<TGame> Join<TGame>(Rules<TGame> rules, string invite, SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_JOIN, invite, null, options);

        /// <summary>Watches a match, without a seat.</summary>
        public static Session<TGame> Watch<TGame>(Rules<TGame> rules, string invite, SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_WATCH, invite, null, options);

        /// <summary>
        /// Goes back into a match, from the state and the turns in its journal. A host's relay starts again, with its old
        /// address and keys. On a game's own transport, give <see cref="Resumable.SeatToken"/> in the options instead, and
        /// join or host as before.
        /// </summary>
        public static Session<TGame> Resume<TGame>(Rules<TGame> rules, Resumable match, SessionOptions? options = null)
            where TGame : Game => Open(rules, LS_OPEN_RESUME, match.SeatToken, null, options, journals: match.Folder);

        /// <summary>
        /// Plays a replay or a desync report, and checks each tick's hash. It can pause, step, seek, change its speed
        /// and save.
        /// </summary>
        public static Session<TGame> Replay<TGame>(Rules<TGame> rules, Replay replay) where TGame : Game =>
            Open(rules, LS_OPEN_REPLAY, "", null,
                new SessionOptions { Load = replay ?? throw new ArgumentNullException(nameof(replay)) });

        internal static Session<TGame> OpenOnRig<TGame>(Rules<TGame> rules, Opening how, IState? setup, SessionOptions? options,
            RigPlace place) where TGame : Game => options?.Transport != null
            ? throw new ArgumentException("a rig is its sessions' network, so they take no Transport", nameof(options))
            : Open(rules, (uint)how, "", setup, options, rig: place);

        /// <summary>A setup's bytes, once it is known that the game takes them.</summary>
        private protected static byte[] EncodeSetup<TGame>(Rules<TGame> rules, IState? setup) where TGame : Game
        {
            using var trial = new Simulation<TGame>(rules, rules.Version);
            try
            {
                byte[] bytes = trial.Fields.WriteAndReadBack(setup);
                trial.Prepare(bytes);
                return bytes;
            }
            catch (Exception error)
            {
                throw LockstrideException.Of(ErrorKind.Setup, "can't use the setup", error);
            }
        }

        private static Session<TGame> Open<TGame>(Rules<TGame> rules, uint how, string target, IState? setup,
            SessionOptions? options, IListener? listener = null, string? journals = null, RigPlace? rig = null)
            where TGame : Game
        {
            Interop.RequireLibrary();
            options ??= new SessionOptions();
            if (options.Transport != null && how is LS_OPEN_SOLO or LS_OPEN_HOST)
            {
                throw new ArgumentException("a Transport is a guest's; to host on a game's own network, use HostOn",
                    nameof(options));
            }
            if (options.Migration != null && options.Transport == null && listener == null)
            {
                throw new ArgumentException("a Migration is for a game's own network: give a Transport, or use HostOn",
                    nameof(options));
            }
            Replay? file = options.Load?.Game == rules.Name ? options.Load : null;
            int version = how == LS_OPEN_REPLAY && file != null && rules.Accepts(file.Version)
                ? file.Version
                : rules.Version;
            if (file is { IsSave: true } && (file.Version == rules.Version || rules.Migrates(file.Version)))
            {
                CheckLayout(rules, file);
            }
            var simulation = new Simulation<TGame>(rules, version) { IsReplay = how == LS_OPEN_REPLAY };
            using NativeOptions native = rules.NewOptions(version);
            if (rig == null)
            {
                native.UseFolders(SessionOptions.DefaultJournalFolder);
            }
            native.Apply(options, simulation.Fields);
            if (how != LS_OPEN_REPLAY && rules.Neutral != null)
            {
                native.Set(LS_BYTES_NEUTRAL, simulation.Fields.Checked(rules.Neutral));
            }
            native.Set(LS_TEXT_JOURNAL_FOLDER, journals);
            if (how != LS_OPEN_REPLAY && file != null && rules.Migrates(file.Version))
            {
                Migrate(rules, file, native);
            }
            else if (options.Load == null && how is not (LS_OPEN_JOIN or LS_OPEN_WATCH or LS_OPEN_RESUME))
            {
                native.Set(LS_BYTES_SETUP, EncodeSetup(rules, setup));
            }
            Recorder? recorder = options.RecordToStream == null ? null : new Recorder(options.RecordToStream);
            var carriers = new Carriers();
            try
            {
                if (recorder != null)
                {
                    native.SetRecorder(recorder);
                }
                native.SetCarrier(carriers.Add(options.Transport, listener, options.Migration));
                foreach (ITransport fallback in options.FallbackTransports)
                {
                    native.AddFallback(carriers.Add(fallback ?? throw new ArgumentException("a fallback is null", nameof(options)))!);
                }
                Handle opened = rig == null ? native.Open(how, target) : native.Open(how, rig);
                return new Session<TGame>(opened, simulation, carriers)
                {
                    IsOnRig = rig != null,
                    Recorder = recorder,
                    CueDesk = options.Predict == null ? null : new CueDesk(),
                };
            }
            catch
            {
                recorder?.Handle.Dispose();
                carriers.Dispose();
                throw;
            }
        }

        /// <summary>Refuses a save whose fields this build would take for others.</summary>
        private static void CheckLayout<TGame>(Rules<TGame> rules, Replay save) where TGame : Game
        {
            (byte[] setup, byte[] state) = save.Contents();
            using var trial = new Simulation<TGame>(rules, save.Version);
            using var layout = new Listing();
            try
            {
                trial.Prepare(setup);
                trial.ListLayout(state, layout);
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                return; // What can't be read isn't misread, and loading it says why.
            }
            using Handle file = save.Open();
            file.Check(ls_file_check_layout(file.Value, layout.Handle.Value));
        }

        private static void Migrate<TGame>(Rules<TGame> rules, Replay save, NativeOptions native) where TGame : Game
        {
            (byte[] setup, byte[] state) = save.Contents();
            using var old = new Simulation<TGame>(rules, save.Version);
            try
            {
                old.Prepare(setup);
                old.Load(state, isSpare: false);
                Fields today = rules.NewFields(rules.Version);
                native.Set(LS_BYTES_SETUP, today.Write(old.Setup));
                native.Set(LS_BYTES_MIGRATED_STATE, today.WriteState(old.Current!));
            }
            catch (Exception error)
            {
                throw LockstrideException.Of(ErrorKind.State, $"can't migrate the save of version {save.Version}",
                    error);
            }
        }
    }
}
