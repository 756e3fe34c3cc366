// What a game is given for one tick.
#nullable enable
using System;
using System.Collections.Generic;

namespace Lockstride
{
    /// <summary>
    /// One tick's input, and its ways out. It is the same on every peer. It is reused, so keep no part of it.
    /// </summary>
    public sealed class Tick
    {
        internal Tick() { }

        /// <summary>
        /// This tick's number, from 0. The tick rate may change, so measure time by <see cref="Now"/>.
        /// </summary>
        public long Number { get; internal set; }

        /// <summary>The game time that this tick covers, for timers, rates and <see cref="World.Step"/>.</summary>
        public TickSpan Span { get; internal set; }

        /// <summary>The game time at which this tick begins.</summary>
        public GameTime Now => Span.Start;

        /// <summary>The match's random numbers, which the session saves and loads.</summary>
        public Rng Rng { get; } = new Rng(0);

        /// <summary>
        /// The seats whose player has joined, come back, resigned, left, or been dropped or kicked with this tick.
        /// </summary>
        public ListView<Player> SeatChanges { get; } = new ListView<Player>();

        internal List<SeatStatus> Statuses { get; } = new List<SeatStatus>();

        internal List<object> Events { get; } = new List<object>();

        internal bool IsLast { get; private set; }

        internal IState? Outcome { get; private set; }

        internal Action<string>? PhaseEnded { get; set; }

        /// <summary>
        /// Who plays a seat now. To hand a leaver's seat to a bot, play every seat that isn't playing.
        /// </summary>
        public SeatStatus SeatStatus(int seat) =>
            seat >= 0 && seat < Statuses.Count ? Statuses[seat] : Lockstride.SeatStatus.Open;

        /// <summary>This tick's share of an amount a second. The shares of a second add up to it exactly.</summary>
        public Fx PerSecond(Fx amount) => Span.PerSecond(amount);

        /// <summary>
        /// Tells the view of something, for sound and effects. It gets it once, in <see cref="Session.Events"/>. With
        /// prediction it is kept for some ticks, so give values and ids, and nothing that the rules will change.
        /// </summary>
        public void Emit(object happening) => Events.Add(happening);

        /// <summary>
        /// Names the part of the step that has just run, so that a sync test can say where two runs part. In play it
        /// does nothing.
        /// </summary>
        public void EndPhase(string name) => PhaseEnded?.Invoke(name);

        /// <summary>
        /// Ends the match after this tick, with an outcome of any registered class. If it is called again, the first
        /// stands.
        /// </summary>
        public void Finish(IState? outcome = null) => (IsLast, Outcome) = (true, IsLast ? Outcome : outcome);

        internal void Clear()
        {
            SeatChanges.Items.Clear();
            Statuses.Clear();
            Events.Clear();
            (IsLast, Outcome) = (false, null);
        }
    }
}
