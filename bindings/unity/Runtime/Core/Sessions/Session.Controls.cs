// What a session does outside the simulation: the lobby, chat, pausing, seeking and the owner's powers.
// A request that the relay doesn't carry out comes back as a Notice.Denied.
#nullable enable
using System;
using System.Runtime.InteropServices;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    public abstract unsafe partial class Session
    {
        /// <summary>
        /// In the lobby: agrees to start, or takes that back. After it has been false once, a new setup makes it false
        /// again.
        /// </summary>
        public void SetReady(bool isReady) => Control(LS_CONTROL_SET_READY, Interop.Flag(isReady));

        /// <summary>In the lobby: changes the name and the settings of one of this session's seats.</summary>
        public void SetPlayer(int seat, string name, IState? settings)
        {
            ulong session = Idle();
            byte[] bytes = Fields.Checked(settings);
            fixed (byte* text = Interop.CText(name), data = bytes)
            {
                Check(ls_session_set_player(session, Interop.Seat((int?)seat), text, data, (nuint)bytes.Length));
            }
        }

        /// <summary>
        /// The owner, in the lobby: replaces the setup, which is then sent to everyone. A room that was to load a save
        /// starts afresh.
        /// </summary>
        public void SetSetup(IState setup)
        {
            ulong session = Idle();
            byte[] bytes = Encode(setup);
            fixed (byte* data = bytes)
            {
                Check(ls_session_set_setup(session, data, (nuint)bytes.Length));
            }
        }

        /// <summary>The owner: starts the match with the seats that are taken, if the others are all ready.</summary>
        public void Start() => Control(LS_CONTROL_START);

        /// <summary>The owner: throws out this seat's peer, with all its seats.</summary>
        public void Kick(int seat) => Control(LS_CONTROL_KICK, seat);

        /// <summary>
        /// The owner: kicks, and shuts that peer's address out of the room. Other players who already have seats stay,
        /// whatever their address.
        /// </summary>
        public void Ban(int seat) => Control(LS_CONTROL_BAN, seat);

        /// <summary>The owner: throws out one of the <see cref="Spectators"/>.</summary>
        public void KickSpectator(Spectator spectator) => Control(LS_CONTROL_KICK_SPECTATOR, spectator.Id);

        /// <summary>The owner: the same, and shuts its address out as <see cref="Ban"/> does.</summary>
        public void BanSpectator(Spectator spectator) => Control(LS_CONTROL_BAN_SPECTATOR, spectator.Id);

        /// <summary>
        /// The owner: takes over a seat that is open or whose player is gone, to run a bot on it. A dropped player who
        /// comes back takes it again.
        /// </summary>
        public void Adopt(int seat) => Control(LS_CONTROL_ADOPT, seat);

        /// <summary>
        /// Gives up one of this session's seats, after the commands already sent for it. The session goes on watching.
        /// </summary>
        public void Resign(int seat) => Control(LS_CONTROL_RESIGN, seat);

        /// <summary>Pauses the match, on the same tick for everyone.</summary>
        public void Pause() => Control(LS_CONTROL_PAUSE);

        /// <summary>Ends a pause.</summary>
        public void Resume() => Control(LS_CONTROL_RESUME);

        /// <summary>The owner: sets the speed, from 10 to 800 percent.</summary>
        public void SetSpeed(int percent) => Control(LS_CONTROL_SET_SPEED, percent);

        /// <summary>In a solo match or a replay: pauses, and has the next update run one tick.</summary>
        public void SingleStep() => Control(LS_CONTROL_SINGLE_STEP);

        /// <summary>
        /// In a replay: goes, over the next updates, to the state that has run so many ticks, or to the nearest that it
        /// has.
        /// </summary>
        public void Seek(long tick) => Control(LS_CONTROL_SEEK, Math.Max(tick, 0));

        /// <summary>
        /// Verifies a replay up to there: runs every tick from its first, and checks every hash. A gap on the way ends
        /// the session with <see cref="ErrorKind.Gap"/>, and a dispute with <see cref="ErrorKind.Disputed"/>.
        /// </summary>
        public void PlayTo(long tick) => Control(LS_CONTROL_PLAY_TO, Math.Max(tick, 0));

        /// <summary>
        /// Sends a line of chat, to everyone or to some seats: up to 1,024 bytes, without control characters.
        /// </summary>
        public void Chat(string text, SeatSet? to = null)
        {
            fixed (byte* line = Interop.CText(text))
            {
                Check(ls_session_chat(Idle(), to?.Bits ?? LS_EVERYONE, line));
            }
        }

        /// <summary>
        /// Sends up to 1,024 bytes of the game's own, such as a ping on the map. They arrive outside the simulation,
        /// and must not affect it.
        /// </summary>
        public void SendMessage(ReadOnlySpan<byte> bytes, SeatSet? to = null)
        {
            fixed (byte* data = &MemoryMarshal.GetReference(bytes))
            {
                Check(ls_session_send_message(Idle(), to?.Bits ?? LS_EVERYONE, data, (nuint)bytes.Length));
            }
        }

        /// <summary>
        /// Leaves the match for good, removes its journal and closes its recording. A host's guests are told that it has
        /// quit. The last state can still be drawn and saved.
        /// </summary>
        public void Leave()
        {
            Check(ls_session_leave(Idle()));
            Refresh();
            carriers.Dispatch();
        }

        private protected abstract byte[] Encode(IState setup);

        private void Control(uint control, long value = 0) => Check(ls_session_control(Idle(), control, (ulong)value));
    }
}
