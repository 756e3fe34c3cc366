// What happens outside the simulation.
#nullable enable
using System;
using System.Collections.Generic;
using Lockstride.Native;
using static Lockstride.Native.NativeMethods;

namespace Lockstride
{
    /// <summary>
    /// Something that has happened outside the simulation. Each is delivered once. Switch on its class; more may come.
    /// </summary>
    public abstract unsafe class Notice
    {
        private string words = "";

        private Notice() { }

        /// <summary>Words for a player.</summary>
        public override string ToString() => words;

        internal static void ReadAll(List<Notice> notices, uint count, Handle session)
        {
            for (uint index = 0; index < count; index++)
            {
                var raw = new LsNotice { size = (uint)sizeof(LsNotice) };
                session.Check(ls_session_notice(session.Value, index, &raw));
                Notice? notice = raw.kind switch
                {
                    LS_NOTICE_CHAT => new Chat(raw),
                    LS_NOTICE_MESSAGE => new Message(raw),
                    LS_NOTICE_SEAT_CHANGED => new SeatChanged(raw),
                    LS_NOTICE_COMMAND_RAN => new CommandRan(raw),
                    LS_NOTICE_COMMAND_SHOWN => new CommandShown(raw),
                    LS_NOTICE_DENIED => new Denied(raw),
                    LS_NOTICE_DESYNC => new Desync(raw),
                    LS_NOTICE_DESYNC_REPORT => new DesyncReport(raw, ReadReport(session, index)),
                    LS_NOTICE_RECORDING_STOPPED => new RecordingStopped(raw),
                    LS_NOTICE_LOADED => new Loaded(raw),
                    LS_NOTICE_DISPUTED => new Disputed(raw),
                    LS_NOTICE_JOURNAL_FAILED => new JournalFailed(raw),
                    LS_NOTICE_MOVED or LS_NOTICE_MOVED_HERE => new Moved(raw),
                    LS_NOTICE_FORKED => new Forked(),
                    LS_NOTICE_REUNITED => new Reunited(),
                    _ => null,
                };
                if (notice != null)
                {
                    byte* text;
                    session.Check(ls_session_notice_text(session.Value, index, &text));
                    notice.words = Interop.Text(text);
                    notices.Add(notice);
                }
            }
        }

        private static Replay ReadReport(Handle session, uint index)
        {
            ulong file;
            session.Check(ls_session_report(session.Value, index, &file));
            return Replay.Take(file);
        }

        /// <summary>A line of chat, this session's own included.</summary>
        public sealed class Chat : Notice
        {
            internal Chat(in LsNotice raw) =>
                (From, To, Text) = (Interop.Seat(raw.seat), new SeatSet(raw.seats), Interop.Text(raw.text));

            /// <summary>The sender; null for a spectator.</summary>
            public int? From { get; }

            /// <summary>Whom it is for.</summary>
            public SeatSet To { get; }

            /// <summary>What it says. It holds no control characters, but may hold rich-text tags.</summary>
            public string Text { get; }
        }

        /// <summary>A message of the game's own, this session's included.</summary>
        public sealed class Message : Notice
        {
            internal Message(in LsNotice raw) =>
                (From, To, Bytes) =
                    (Interop.Seat(raw.seat), new SeatSet(raw.seats), Interop.Bytes(raw.bytes).ToArray());

            /// <summary>The sender; null for a spectator.</summary>
            public int? From { get; }

            /// <summary>Whom it is for.</summary>
            public SeatSet To { get; }

            /// <summary>What it says.</summary>
            public byte[] Bytes { get; }
        }

        /// <summary>A seat's player has joined, resigned, left, or been dropped or kicked.</summary>
        public sealed class SeatChanged : Notice
        {
            internal SeatChanged(in LsNotice raw) => (Seat, Status) = (raw.seat, (SeatStatus)raw.seat_status);

            /// <summary>Which seat.</summary>
            public int Seat { get; }

            /// <summary>What it is now.</summary>
            public SeatStatus Status { get; }
        }

        /// <summary>One of this session's commands has run here.</summary>
        public sealed class CommandRan : Notice
        {
            internal CommandRan(in LsNotice raw) =>
                (Seat, Id, Latency) = (raw.seat, (long)raw.sequence, Interop.Micros(raw.latency_us));

            /// <summary>The seat that it was sent for.</summary>
            public int Seat { get; }

            /// <summary>What <see cref="Session{TGame}.Send"/> returned for it. Each seat counts its own.</summary>
            public long Id { get; }

            /// <summary>How long after it was sent.</summary>
            public TimeSpan Latency { get; }
        }

        /// <summary>
        /// One of this session's commands, held ones too, is in the drawn state. It comes only over a relay, and once
        /// prediction has been on.
        /// </summary>
        public sealed class CommandShown : Notice
        {
            internal CommandShown(in LsNotice raw) =>
                (Seat, Id, Latency) = (raw.seat, (long)raw.sequence, Interop.Micros(raw.latency_us));

            /// <summary>The seat that it was sent for.</summary>
            public int Seat { get; }

            /// <summary>What <see cref="Session{TGame}.Send"/> returned for it.</summary>
            public long Id { get; }

            /// <summary>How long after it was given: the latency that its player feels.</summary>
            public TimeSpan Latency { get; }
        }

        /// <summary>A request, such as a kick or a start, was not carried out.</summary>
        public sealed class Denied : Notice
        {
            internal Denied(in LsNotice raw) => Reason = Interop.Text(raw.text);

            /// <summary>Why, in words for a player.</summary>
            public string Reason { get; }
        }

        /// <summary>A peer has computed another state than the majority. It is repaired, and plays on.</summary>
        public sealed class Desync : Notice
        {
            internal Desync(in LsNotice raw) => (Tick, Seats) = ((long)raw.tick, new SeatSet(raw.seats));

            /// <summary>The hashes differed by this tick.</summary>
            public long Tick { get; }

            /// <summary>That peer's seats; none if it is this session and it is a spectator.</summary>
            public SeatSet Seats { get; }
        }

        /// <summary>This session was the one that diverged, and has found out where.</summary>
        public sealed class DesyncReport : Notice
        {
            internal DesyncReport(in LsNotice raw, Replay report) =>
                (Tick, Report, File, FileError) =
                    ((long)raw.tick, report, Interop.TextOrNull(raw.path), Interop.TextOrNull(raw.path_error));

            /// <summary>The first tick after which the states are known to differ.</summary>
            public long Tick { get; }

            /// <summary>The report, with the fields that differ.</summary>
            public Replay Report { get; }

            /// <summary>Where it was written, if it was.</summary>
            public string? File { get; }

            /// <summary>Why it could not be written, if that was tried and failed.</summary>
            public string? FileError { get; }
        }

        /// <summary>
        /// The recording has stopped, as on a full disk. The match goes on, and what was written plays.
        /// </summary>
        public sealed class RecordingStopped : Notice
        {
            internal RecordingStopped(in LsNotice raw) => Reason = Interop.Text(raw.text);

            internal RecordingStopped(string reason) => (Reason, words) = (reason, "the recording has stopped: " + reason);

            /// <summary>Why, in words for a player.</summary>
            public string Reason { get; }
        }

        /// <summary>
        /// Nobody can tell whether the match's state is the one that its rules give: two sides each repeat a result of
        /// their own, or a player had to take one other's state on trust. Play goes on, and the match stays disputed for
        /// good. <see cref="Session.PlayTo"/> on its replay finds out who was wrong.
        /// </summary>
        public sealed class Disputed : Notice
        {
            internal Disputed(in LsNotice raw) => Tick = (long)raw.tick;

            /// <summary>How many ticks the state in question has run.</summary>
            public long Tick { get; }
        }

        /// <summary>Another relay carries the match now: a successor's, or a fallback.</summary>
        public sealed class Moved : Notice
        {
            internal Moved(in LsNotice raw) =>
                (Invite, IsHost) = (Interop.TextOrNull(raw.text), raw.kind == LS_NOTICE_MOVED_HERE);

            /// <summary>What leads to the match from now on; on a game's own network, the new host's address.</summary>
            public string? Invite { get; }

            /// <summary>Whether that relay is in this game.</summary>
            public bool IsHost { get; }
        }

        /// <summary>
        /// Too few of the players can reach each other here to rule out that the match goes on elsewhere too. Play goes
        /// on as a fork, whose outcome may not be the match's.
        /// </summary>
        public sealed class Forked : Notice
        {
            internal Forked() { }
        }

        /// <summary>
        /// The fork is over: enough players have come to it, or this session has gone back to the match itself.
        /// </summary>
        public sealed class Reunited : Notice
        {
            internal Reunited() { }
        }

        /// <summary>The journal can't be written, as on a full disk. The match goes on, and so do the tries.</summary>
        public sealed class JournalFailed : Notice
        {
            internal JournalFailed(in LsNotice raw) => Reason = Interop.Text(raw.text);

            /// <summary>Why, in words for a player.</summary>
            public string Reason { get; }
        }

        /// <summary>
        /// The state was replaced by another player's, by an earlier one or by a keyframe, so the view may jump.
        /// </summary>
        public sealed class Loaded : Notice
        {
            internal Loaded(in LsNotice raw) => Tick = (long)raw.tick;

            /// <summary>The new state's tick.</summary>
            public long Tick { get; }
        }
    }
}
