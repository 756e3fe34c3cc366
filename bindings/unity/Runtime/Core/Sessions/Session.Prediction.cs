// A session's prediction: its switches, the drawn states, held input and sightings.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public abstract partial class Session
    {
        /// <summary>Whether prediction is on. <see cref="DrawnTick"/> takes about a second to follow.</summary>
        public bool IsPredicting => DrawnStates.is_predicting != 0;

        /// <summary>
        /// How many ticks the drawn state has run. It is <see cref="Tick"/>, unless the session predicts. A rollback can
        /// bring the same tick with other contents.
        /// </summary>
        public long DrawnTick => Tick + DrawnStates.depth;

        /// <summary>
        /// The last frame's news of events, as they are predicted, confirmed or cancelled. There are cues once
        /// <see cref="SessionOptions.Predict"/> or <see cref="SetPredicting"/> has been set, even to false.
        /// </summary>
        public ListView<Cue> Cues { get; } = new ListView<Cue>();

        /// <summary>There once the game has said whether it predicts.</summary>
        internal CueDesk? CueDesk { get; set; }

        private protected LsDrawn DrawnStates { get; private set; }

        /// <summary>
        /// Turns prediction on or off. The drawn state gets to its new place by running up to a quarter faster or slower.
        /// </summary>
        public void SetPredicting(bool isOn)
        {
            Control(LS_CONTROL_SET_PREDICTING, Interop.Flag(isOn));
            CueDesk ??= new CueDesk();
            RefreshDrawnStates();
        }

        /// <summary>Changes <see cref="SessionOptions.InputDelay"/>.</summary>
        public void SetInputDelay(int ticks) => Control(LS_CONTROL_SET_INPUT_DELAY, ticks);

        /// <summary>Changes <see cref="SessionOptions.MaxPrediction"/>.</summary>
        public void SetMaxPrediction(int ticks) => Control(LS_CONTROL_SET_MAX_PREDICTION, ticks);

        private unsafe void RefreshDrawnStates()
        {
            var drawn = new LsDrawn { size = (uint)sizeof(LsDrawn) };
            Check(ls_session_drawn(Handle.Value, &drawn));
            DrawnStates = drawn;
        }
    }

    public sealed unsafe partial class Session<TGame>
    {
        private readonly Dictionary<int, byte[]> lastHeld = new Dictionary<int, byte[]>();
        private readonly List<IdSighting> openSightings = new List<IdSighting>();

        /// <summary>
        /// The state to draw: a predicted one while the session predicts, and else <see cref="Current"/>. Only read it, and
        /// keep no part of it from one frame to the next.
        /// </summary>
        public TGame? Drawn => Current == null ? null : Simulation.State(DrawnStates.current);

        /// <summary>
        /// The state one tick before that. It is kept once there are <see cref="Session.Cues"/>. Until then, at the start and
        /// after a load, it is <see cref="Drawn"/> too.
        /// </summary>
        public TGame? Previous => Current == null ? null
            : DrawnStates.depth == 0 ? Simulation.Previous : Simulation.State(DrawnStates.previous);

        /// <summary>
        /// Says what a player holds now. Call it in every frame, with or without prediction. It is sent only when it
        /// changes, and at most once a tick. See also <see cref="Rules{TGame}.WithNeutral"/>.
        /// </summary>
        /// <param name="command">Sets the stick and the buttons in the state. The object can be reused.</param>
        /// <param name="buttons">
        /// A bit for each button that is down in it. A change of such a bit always runs, and lasts a tick at least.
        /// </param>
        /// <param name="seat">One of this session's seats; by default its player's own.</param>
        public void Hold(Command<TGame> command, ulong buttons = 0, int? seat = null)
        {
            (ulong session, int holder) = (Idle(), Interop.Seat(seat));
            _ = command ?? throw new ArgumentNullException(nameof(command));
            // Checking makes garbage, so it is done only for a change.
            if (!lastHeld.TryGetValue(holder, out byte[]? bytes) || !Fields.IsWrittenAs(command, bytes))
            {
                lastHeld[holder] = bytes = Fields.Checked(command);
            }
            fixed (byte* data = bytes)
            {
                Check(ls_session_hold(session, holder, data, (nuint)bytes.Length, buttons));
            }
        }

        /// <summary>Follows whether units that a player has picked are confirmed, for <see cref="SendAfter"/>.</summary>
        /// <param name="exist">Whether a state has them all.</param>
        /// <returns>Null if neither the drawn state nor one before it has.</returns>
        public IdSighting? Sighting(Func<TGame, bool> exist)
        {
            ulong session = Idle(), made;
            for (uint ticks = 0, state; ticks <= DrawnStates.depth; ticks++)
            {
                Check(ls_session_state_ahead(session, ticks, &state));
                if (Simulation.State(state) is { } game && exist(game))
                {
                    Check(ls_session_sighting(session, ticks, &made));
                    var sighting = new IdSighting(new Handle(nameof(IdSighting), made));
                    if (!sighting.Refresh())
                    {
                        openSightings.Add(sighting);
                    }
                    return sighting;
                }
            }
            return null;
        }

        /// <summary>
        /// Sends a command that names a sighting's units: now if they are confirmed, or else once they are. If a rollback
        /// takes them back it is never sent: this throws with <see cref="ErrorKind.Mispredicted"/>, or a
        /// <see cref="Notice.Denied"/> follows.
        /// </summary>
        public void SendAfter(IdSighting sighting, Command<TGame> command, int? seat = null)
        {
            switch (sighting.Fate)
            {
                case Fate.Confirmed:
                    Send(command, seat);
                    return;
                case Fate.Cancelled:
                    throw new LockstrideException(ErrorKind.Mispredicted,
                        "a rollback has taken back the units that the command names");
            }
            ulong session = Idle();
            byte[] bytes = Fields.Checked(command ?? throw new ArgumentNullException(nameof(command)));
            fixed (byte* data = bytes)
            {
                Check(ls_session_send_after(session, sighting.Handle.Value, Interop.Seat(seat), data, (nuint)bytes.Length));
            }
        }
    }
}
