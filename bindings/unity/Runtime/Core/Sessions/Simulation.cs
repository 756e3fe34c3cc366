// Carries out a session's requests on a game's own classes.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;

namespace Lockstride
{
    /// <summary>
    /// Any of its methods may throw whatever the game's code does. A state that is half read is then freed.
    /// </summary>
    internal sealed unsafe partial class Simulation<TGame> : IDisposable where TGame : Game
    {
        private readonly Owner setupOwner = new Owner();
        private Held? live, spare;
        private byte[] setupBytes = Array.Empty<byte>();
        private bool isFirstState;

        internal Simulation(Rules<TGame> rules, int version) => (Rules, Fields) = (rules, rules.NewFields(version));

        /// <summary>A replay's states aren't read back: what was recorded plays, and reading may migrate a world.</summary>
        internal bool IsReplay { get; set; }

        internal Rules<TGame> Rules { get; }

        internal Fields Fields { get; }

        internal Tick Tick { get; } = new Tick();

        internal IState? Setup { get; private set; }

        /// <summary>The command that the last step was running when it threw, if it was running one.</summary>
        internal (int Seat, Command<TGame>? Command) Running { get; private set; }

        internal TGame? Current => live?.Game;

        public void Dispose()
        {
            Drop(isSpare: false);
            Drop(isSpare: true);
            DropCopies();
            setupOwner.Dispose();
        }

        internal void Prepare(ReadOnlySpan<byte> bytes)
        {
            using Owner.Scope scope = setupOwner.Enter();
            IState? setup = Fields.Read<IState>(bytes);
            // A blank state refuses a setup of the wrong class while there is still a lobby to say so in.
            Blank(setup).Owner.Dispose();
            DropCopies(); // They have the old setup.
            Setup = setup;
            setupBytes = bytes.ToArray();
        }

        internal void Start(in LsRequest request)
        {
            var start = new Start(request.seed, (int)request.span.rate);
            Replace(ref live, Blank(Setup));
            using Owner.Scope scope = live!.Owner.Enter();
            ReadPlayers(request, start.Players);
            live.Game.Start(start);
            isFirstState = isPreviousStale = true;
        }

        internal void Load(ReadOnlySpan<byte> bytes, bool isSpare)
        {
            Replace(ref isSpare ? ref spare : ref live, Read(bytes, null));
            isPreviousStale |= !isSpare;
        }

        /// <summary>Reads the state anew, and the setup too, as a peer that joins late does.</summary>
        internal void Reload()
        {
            byte[] state = Save().ToArray();
            Prepare(setupBytes);
            Load(state, isSpare: false);
        }

        /// <summary>The bytes last until the next use of the fields. A match's first state is read back.</summary>
        internal Span<byte> Save(bool isSpare = false)
        {
            Span<byte> bytes = Fields.WriteState(Chosen(isSpare).Game);
            if (!isFirstState)
            {
                return bytes;
            }
            isFirstState = false;
            return ReadBack(bytes.ToArray());
        }

        /// <summary>A state that has gone wrong may be refused part of the way. Its fields up to there are listed.</summary>
        internal void List(ReadOnlySpan<byte> bytes, Listing listing)
        {
            try
            {
                Read(bytes, listing).Owner.Dispose();
            }
            catch (Exception error) when (error is not OutOfMemoryException)
            {
                listing.EndTo(0);
            }
        }

        /// <summary>The state's bytes, once it is known that they can be loaded.</summary>
        /// <param name="layout">Is given what <see cref="ListLayout"/> lists.</param>
        internal byte[] SaveChecked(Listing layout)
        {
            Held held = Chosen(isSpare: false);
            try
            {
                byte[] bytes = Fields.WriteState(held.Game).ToArray();
                ListLayout(bytes, layout);
                return ReadBack(bytes);
            }
            catch (Exception error)
            {
                throw LockstrideException.Of(ErrorKind.State, "can't make a save that would load", error);
            }
        }

        /// <summary>Lists the setup and this state, whose fields are what a save keeps of the layout.</summary>
        internal void ListLayout(ReadOnlySpan<byte> state, Listing listing)
        {
            using (var owner = new Owner())
            {
                using Owner.Scope scope = owner.Enter();
                Fields.ListSetup(setupBytes, listing);
            }
            listing.BeginStruct("state");
            Read(state, listing).Owner.Dispose();
            listing.End();
        }

        internal void Step(in LsRequest request)
        {
            Running = default;
            bool isPredicted = request.state != NativeMethods.LS_STATE_MAIN;
            if (RollsBackEveryTick && !isPredicted)
            {
                RollBack(request);
            }
            Held held = isPredicted ? Existing(predicted[request.state]) : Chosen(request.is_spare != 0);
            using Owner.Scope scope = held.Owner.Enter();
            BeginTick(request);
            for (nuint index = 0; index < request.command_count; index++)
            {
                LsCommand command = request.commands[index];
                Running = (command.seat, Fields.ReadOrNull<Command<TGame>>(Interop.Bytes(command.bytes)));
                Running.Command?.Process(held.Game, command.seat, Tick);
            }
            Running = default;
            held.Game.Step(Tick);
            ulong* words = request.rng->words;
            (words[0], words[1], words[2], words[3]) = Tick.Rng.Words;
            held.Events.Clear();
            for (int index = 0; isPredicted && index < Tick.Events.Count; index++)
            {
                held.Events.Add(Tick.Events[index]);
            }
        }

        internal void KeepPositions() => live?.Owner.KeepPositions();

        internal void Drop(bool isSpare) => Replace(ref isSpare ? ref spare : ref live, null);

        private static void Replace(ref Held? place, Held? next)
        {
            place?.Owner.Dispose();
            place = next;
        }

        private byte[] ReadBack(byte[] state) => IsReplay ? state : Fields.RequireSame(state, Rewrite);

        private byte[] Rewrite(byte[] state, Listing? listing)
        {
            Held copy = Read(state, listing);
            using (copy.Owner)
            {
                using Owner.Scope scope = copy.Owner.Enter();
                return Fields.WriteState(copy.Game).ToArray();
            }
        }

        private Held Chosen(bool isSpare) => Existing(isSpare ? spare : live);

        private static Held Existing(Held? held) => held
            ?? throw new LockstrideException(ErrorKind.NotStarted,
                "there is no state: the match has not started, or its rules have failed");

        private Held Blank(IState? setup)
        {
            var owner = new Owner();
            using Owner.Scope scope = owner.Enter();
            try
            {
                return new Held(Rules.NewGame(setup, Fields.Version), owner);
            }
            catch
            {
                owner.Dispose();
                throw;
            }
        }

        private Held Read(ReadOnlySpan<byte> bytes, Listing? listing)
        {
            Held held = Blank(Setup);
            using Owner.Scope scope = held.Owner.Enter();
            try
            {
                Fields.ReadState(bytes, held.Game, listing);
                return held;
            }
            catch
            {
                held.Owner.Dispose();
                throw;
            }
        }

        private void BeginTick(in LsRequest request)
        {
            Tick.Clear();
            Tick.Number = (long)request.tick;
            Tick.Span = new TickSpan(request.span.second, request.span.tick_in_second, request.span.rate);
            ulong* words = request.rng->words;
            Tick.Rng.Words = (words[0], words[1], words[2], words[3]);
            for (nuint seat = 0; seat < request.seat_count; seat++)
            {
                Tick.Statuses.Add((SeatStatus)request.seat_statuses[seat]);
            }
            ReadPlayers(request, Tick.SeatChanges);
        }

        private void ReadPlayers(in LsRequest request, ListView<Player> players)
        {
            for (nuint index = 0; index < request.player_count; index++)
            {
                LsPlayer player = request.players[index];
                string? identity = Interop.TextOrNull(request.identities[index]);
                IState? settings = Fields.ReadOrNull<IState>(Interop.Bytes(player.settings));
                players.Items.Add(
                    new Player(player.seat, (SeatStatus)player.status, Interop.Text(player.name), identity, settings));
            }
        }

        /// <summary>A state, and the owner of its native parts.</summary>
        private sealed class Held
        {
            internal Held(TGame game, Owner owner) => (Game, Owner) = (game, owner);

            internal TGame Game { get; }

            internal Owner Owner { get; }

            /// <summary>There if it was made as a copy.</summary>
            internal Parts? Parts { get; set; }

            /// <summary>Those of its last tick, if that was predicted.</summary>
            internal List<object> Events { get; } = new List<object>();
        }
    }
}
