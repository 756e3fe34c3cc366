// A session's side towards its game: the requests of a frame, the state, commands and saves.
#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>A <see cref="Session"/> of one game, with its state.</summary>
    public sealed unsafe partial class Session<TGame> : Session where TGame : Game
    {
        private ExceptionDispatchInfo? viewFailure;
        private bool isSampled = true, isLastStepDrawn = true;
        private long sampledTick;

        internal Session(Handle handle, Simulation<TGame> simulation, Carriers carriers)
            : base(handle, simulation.Fields, carriers) =>
            Simulation = simulation;

        /// <summary>
        /// Gives the view, within <see cref="Session.Update"/>, each state that it should draw from or towards: the
        /// newest, and first the one before it if that has not been given. Copy what is to be drawn; change nothing,
        /// and send nothing. While the session predicts these are predicted states, and after a rollback both come again.
        /// </summary>
        public event Action<TGame>? Sampled;

        /// <summary>
        /// The newest confirmed state; null until the match has started here, and after the rules have thrown. Only read it.
        /// A load or prediction replaces it and its world, so keep neither from one frame to the next.
        /// </summary>
        public TGame? Current => Simulation.Current;

        /// <inheritdoc/>
        public override IState? Setup => Simulation.Setup;

        /// <summary>A test's changes to the state, each with the tick after whose step it is made.</summary>
        internal List<(long Tick, Action<TGame> Change)> Tampering { get; } = new();

        internal Simulation<TGame> Simulation { get; }

        /// <summary>
        /// Sends a command. Unless this throws, it runs exactly once, on the same tick on every peer, if the match and
        /// this session's part in it last. What runs is a copy, so the object can be reused.
        /// </summary>
        /// <param name="command">What to do.</param>
        /// <param name="seat">One of this session's seats; by default its player's own.</param>
        /// <returns>The id by which <see cref="Notice.CommandRan"/> names it.</returns>
        public long Send(Command<TGame> command, int? seat = null)
        {
            ulong session = Idle(), sequence;
            byte[] bytes = Fields.Checked(command ?? throw new ArgumentNullException(nameof(command)));
            fixed (byte* data = bytes)
            {
                Check(ls_session_send(session, Interop.Seat(seat), data, (nuint)bytes.Length, &sequence));
            }
            return (long)sequence;
        }

        /// <inheritdoc/>
        public override Replay Save()
        {
            ulong session = Idle(), file;
            using var layout = new Listing();
            byte[] state = Simulation.SaveChecked(layout);
            fixed (byte* data = state)
            {
                Check(ls_session_save_listed(session, data, (nuint)state.Length, layout.Handle.Value, &file));
            }
            return Lockstride.Replay.Take(file);
        }

        private protected override void CarryOut(in LsRequest request)
        {
            bool isSpare = request.is_spare != 0;
            switch (request.kind)
            {
                case LS_REQUEST_PREPARE:
                    Simulation.Prepare(Interop.Bytes(request.bytes));
                    break;
                case LS_REQUEST_START:
                    Simulation.Start(request);
                    (isSampled, HasJumped) = (false, true);
                    break;
                case LS_REQUEST_LOAD:
                    Simulation.Load(Interop.Bytes(request.bytes), isSpare);
                    (isSampled, HasJumped) = isSpare ? (isSampled, HasJumped) : (false, true);
                    break;
                case LS_REQUEST_STEP when isSpare:
                    Step(request);
                    break;
                case LS_REQUEST_STEP when request.state != LS_STATE_MAIN:
                    isSampled &= (long)request.tick >= sampledTick;
                    Step(request);
                    CueDesk?.Emit(Handle, Simulation.Tick);
                    break;
                case LS_REQUEST_COPY:
                    Simulation.Copy(request.source, request.state);
                    break;
                case LS_REQUEST_CONFIRM:
                    isLastStepDrawn = true; // A copy keeps its positions.
                    AddEvents(request, Simulation.Confirm(request.state, request.is_drawn != 0));
                    Tamper((long)request.tick);
                    break;
                case LS_REQUEST_STEP:
                    StepInView(request);
                    Tamper((long)request.tick);
                    break;
                case LS_REQUEST_SAVE:
                    Span<byte> state = Simulation.Save(isSpare);
                    fixed (byte* data = state)
                    {
                        Check(ls_session_write(Handle.Value, data, (nuint)state.Length));
                    }
                    break;
                case LS_REQUEST_LIST:
                    using (var listing = new Listing())
                    {
                        Simulation.List(Interop.Bytes(request.bytes), listing);
                        Check(ls_session_provide_listing(Handle.Value, listing.Handle.Value));
                    }
                    break;
            }
        }

        private protected override string RunningPart() => Simulation.Running is (int seat, { } command)
            ? $"seat {seat}'s command {command.GetType().Name}"
            : typeof(TGame).Name + ".Step";

        private protected override void DropState(bool isSpare, uint state)
        {
            if (state == LS_STATE_MAIN)
            {
                Simulation.Drop(isSpare);
            }
            else
            {
                Simulation.DropPredicted(state, state + 1);
            }
        }

        private protected override ExceptionDispatchInfo? EndFrame()
        {
            if (!isLastStepDrawn)
            {
                // The state before it was never sampled, so there is nothing to draw from.
                Simulation.KeepPositions();
                (isLastStepDrawn, HasJumped) = (true, HasJumped || DrawnStates.depth == 0);
            }
            Simulation.DropPredicted(DrawnStates.state_count);
            openSightings.RemoveAll(sighting => sighting.Refresh());
            if (CueDesk == null)
            {
                SampleCurrent();
            }
            else
            {
                SampleDrawn();
            }
            ExceptionDispatchInfo? failure = viewFailure;
            viewFailure = null;
            return failure;
        }

        private protected override byte[] Encode(IState setup) => EncodeSetup(Simulation.Rules, setup);

        private protected override void DisposeOfState()
        {
            openSightings.ForEach(sighting => sighting.Decide(Fate.Cancelled));
            Simulation.Dispose();
        }

        private void StepInView(in LsRequest request)
        {
            isLastStepDrawn = request.is_drawn != 0;
            if (CueDesk != null)
            {
                Simulation.KeepPrevious(isLastStepDrawn);
            }
            else if (isLastStepDrawn)
            {
                Tick = (long)request.tick;
                SampleCurrent();
            }
            if (isLastStepDrawn)
            {
                Simulation.KeepPositions();
            }
            isSampled &= CueDesk != null && (long)request.tick >= sampledTick;
            Step(request);
            if (request.is_repeat == 0)
            {
                AddEvents(request, Simulation.Tick.Events);
                CueDesk?.Emit(Handle, Simulation.Tick);
            }
        }

        private void Tamper(long tick)
        {
            for (int index = 0; index < Tampering.Count; index++)
            {
                if (Tampering[index].Tick == tick)
                {
                    Action<TGame> change = Tampering[index].Change;
                    Tampering.RemoveAt(index--);
                    change(Current!);
                    Check(ls_session_discard_prediction(Handle.Value));
                }
            }
        }

        private void AddEvents(in LsRequest request, List<object> events)
        {
            foreach (object happening in events)
            {
                Events.Items.Add(new Emitted((long)request.tick, (Playback)request.playback, happening));
            }
        }

        private void Step(in LsRequest request)
        {
            Simulation.Step(request);
            if (Simulation.Tick.IsLast)
            {
                Span<byte> outcome = Fields.Write(Simulation.Tick.Outcome);
                fixed (byte* data = outcome)
                {
                    Check(ls_session_finish(Handle.Value, data, (nuint)outcome.Length));
                }
            }
        }

        /// <summary>Without a copy of the previous state, that is sampled before it is stepped.</summary>
        private void SampleCurrent()
        {
            if (!isSampled && Current != null)
            {
                Sample(Current);
            }
        }

        private void SampleDrawn()
        {
            if (Drawn is not { } drawn || (isSampled && DrawnTick == sampledTick))
            {
                return;
            }
            if (!isSampled || DrawnTick != sampledTick + 1)
            {
                if (Previous is { } previous && previous != drawn)
                {
                    Sample(previous);
                }
                else
                {
                    HasJumped = true;
                }
            }
            Sample(drawn);
        }

        // A fault of the view's is no reason to stop the match, so it waits for the end of the frame.
        private void Sample(TGame state)
        {
            try
            {
                Sampled?.Invoke(state);
            }
            catch (Exception error)
            {
                viewFailure ??= ExceptionDispatchInfo.Capture(error);
            }
            (isSampled, HasJumped, sampledTick) = (true, false, DrawnTick);
        }
    }
}
