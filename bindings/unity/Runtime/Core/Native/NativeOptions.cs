// A session's options, as the library takes them.
#nullable enable
using System;
using System.Collections.Generic;
using System.Text;
using static Lockstride.Native.NativeMethods;

namespace Lockstride.Native
{
    internal sealed unsafe class NativeOptions : IDisposable
    {
        private readonly Handle handle;

        internal NativeOptions(string game, int version, Listing? outline = null)
        {
            ulong made;
            fixed (byte* name = Interop.CText(game))
            {
                Interop.Check(ls_options_create(name, (uint)version, &made));
            }
            handle = new Handle(nameof(SessionOptions), made);
            if (outline != null)
            {
                outline.Handle.Check(ls_options_set_layout(handle.Value, outline.Handle.Value));
            }
        }

        internal ulong Id => handle.Value;

        public void Dispose() => handle.Dispose();

        /// <summary>Not for a rig's sessions, whose disks are simulated.</summary>
        internal void UseFolders(string? journals)
        {
            Set(LS_TEXT_FOLDER, SessionOptions.DefaultFolder);
            Set(LS_TEXT_JOURNAL_FOLDER, journals);
        }

        internal void Apply(SessionOptions options, Fields fields)
        {
            Set(LS_OPTION_SEATS, options.Seats);
            Set(LS_OPTION_START_AT, options.StartAt);
            Set(LS_OPTION_SEED, (long?)options.Seed);
            Set(LS_OPTION_PACING, (long?)options.Pacing);
            Set(LS_OPTION_TICK_RATE, options.TickRate);
            Set(LS_OPTION_TICKS_PER_TURN, options.TicksPerTurn);
            Set(LS_OPTION_SLOW_MACHINE, (long?)options.SlowMachine);
            Set(LS_OPTION_LOWEST_TICK_RATE, options.LowestTickRate);
            Set(LS_OPTION_DROP_TIMEOUT_MS, options.DropTimeout);
            Set(LS_OPTION_LATE_JOIN, options.LateJoin);
            Set(LS_OPTION_SPECTATORS, options.Spectators);
            Set(LS_OPTION_SPECTATOR_DELAY_MS, options.SpectatorDelay);
            Set(LS_OPTION_EVEN_LATENCY, options.EvenLatency);
            Set(LS_OPTION_PLAYERS_MAY_PAUSE, options.PlayersMayPause);
            Set(LS_OPTION_PAUSES, options.Pauses);
            Set(LS_OPTION_PAUSE_TIME_MS, options.PauseTime);
            Set(LS_OPTION_OWNER_POWERS, options.OwnerPowers);
            Set(LS_OPTION_RANKED, options.IsRanked);
            Set(LS_OPTION_SNAPSHOT_INTERVAL, options.SnapshotInterval);
            Set(LS_OPTION_LISTED, options.IsListed);
            SetProperties(options.Properties);
            Set(LS_TEXT_TICKET, options.Ticket);
            Set(LS_TEXT_NAME, options.Name);
            Set(LS_OPTION_SEAT, options.Seat);
            Set(LS_TEXT_PASSWORD, options.Password);
            Set(LS_TEXT_SEAT_TOKEN, options.SeatToken);
            Set(LS_OPTION_READY, options.IsReady);
            Set(LS_OPTION_RECONNECT_TIMEOUT_MS, options.ReconnectTimeout);
            Set(LS_OPTION_PREDICT, options.Predict);
            Set(LS_OPTION_INPUT_DELAY, options.InputDelay);
            Set(LS_OPTION_MAX_PREDICTION, options.MaxPrediction);
            Set(LS_TEXT_RECORD, options.RecordTo);
            Set(LS_OPTION_KEYFRAMES, options.Keyframes);
            Set(LS_OPTION_RECORD_WHISPERS, options.RecordWhispers);
            Set(LS_OPTION_REFEREE, options.IsReferee);
            Set(LS_OPTION_SNAPSHOT_MEMORY, options.SnapshotMemory);
            Set(LS_TEXT_REPORT_FOLDER, options.ReportFolder);
            Set(LS_TEXT_JOURNAL_FOLDER, options.JournalFolder);
            Set(LS_TEXT_BUILD_NAME, options.BuildName);
            Set(LS_TEXT_ADVERTISE, options.Advertise);
            Set(LS_OPTION_HOST_MIGRATION, options.HostMigration);
            Set(LS_OPTION_MAP_PORT, options.MapPort);
            SetWay(options);
            SetLimits(options.RelayLimits);
            Set(LS_BYTES_SETTINGS, fields.Checked(options.Settings));
            if (options.RelayKeys != null)
            {
                Set(LS_BYTES_RELAY_KEYS, options.RelayKeys);
            }
            foreach (string fallback in options.Fallbacks)
            {
                fixed (byte* url = Interop.CText(fallback))
                {
                    handle.Check(ls_options_add_fallback(handle.Value, url));
                }
            }
            foreach (SeatClaim claim in options.MoreSeats)
            {
                byte[] settings = fields.Checked(claim.Settings);
                fixed (byte* name = Interop.CText(claim.Name), data = settings)
                {
                    handle.Check(ls_options_add_seat(handle.Value, Interop.Seat(claim.Seat), name, data,
                        (nuint)settings.Length));
                }
            }
            if (options.Load != null)
            {
                // A save has the layout that its own state shows, and is checked by that.
                Set(LS_OPTION_CHECK_FILE_LAYOUT, !options.Load.IsSave);
                using Handle file = options.Load.Open();
                handle.Check(ls_options_set_file(handle.Value, file.Value));
            }
        }

        internal void Set(uint option, Span<byte> value)
        {
            fixed (byte* data = value)
            {
                handle.Check(ls_options_set_bytes(handle.Value, option, data, (nuint)value.Length));
            }
        }

        internal Handle Open(uint how, string target)
        {
            ulong session;
            fixed (byte* text = Interop.CText(target))
            {
                handle.Check(ls_session_open(handle.Value, how, text, &session));
            }
            return new Handle(nameof(Session), session);
        }

        internal Handle Open(uint how, RigPlace place)
        {
            ulong session;
            fixed (byte* room = Interop.CTextOrNull(place.Room))
            {
                place.Rig.Check(ls_rig_open(place.Rig.Value, place.Peer, handle.Value, how, room, &session));
            }
            return new Handle(nameof(Session), session);
        }

        internal void SetRecorder(Recorder recorder) => handle.Check(ls_options_set_recording(handle.Value, recorder.Handle.Value));

        internal void SetWay(SessionOptions options)
        {
            Set(LS_OPTION_CARRIER, (long?)options.OnlyCarrier);
            if (options.TrustedCas != null)
            {
                Set(LS_BYTES_TRUSTED_CAS, Encoding.UTF8.GetBytes(options.TrustedCas));
            }
        }

        internal void SetLimits(RelayLimits? limits)
        {
            Set(LS_OPTION_RELAY_PLAYERS, limits?.PlayersPerRoom);
            Set(LS_OPTION_RELAY_SPECTATORS, limits?.SpectatorsPerRoom);
            Set(LS_OPTION_RELAY_COMMAND_BYTES, limits?.CommandBytes);
            Set(LS_OPTION_RELAY_COMMAND_BYTES_PER_SECOND, limits?.CommandBytesPerSecond);
            Set(LS_OPTION_RELAY_SNAPSHOT_BYTES, limits?.SnapshotBytes);
            Set(LS_OPTION_RELAY_TURN_WINDOW_BYTES, limits?.TurnWindowBytes);
            Set(LS_OPTION_RELAY_ROOMS, limits?.Rooms);
            Set(LS_OPTION_RELAY_ROOMS_PER_ADDRESS, limits?.RoomsPerAddress);
            Set(LS_OPTION_RELAY_CONNECTIONS, limits?.Connections);
            Set(LS_OPTION_RELAY_CONNECTIONS_PER_ADDRESS, limits?.ConnectionsPerAddress);
            Set(LS_OPTION_RELAY_PASSWORD_TRIES, limits?.PasswordTriesPerAddress);
            Set(LS_OPTION_RELAY_IDLE_TIME_MS, limits?.IdleTime);
        }

        internal void SetProperties(IEnumerable<KeyValuePair<string, string>> properties)
        {
            foreach (KeyValuePair<string, string> property in properties)
            {
                fixed (byte* key = Interop.CText(property.Key), value = Interop.CText(property.Value))
                {
                    handle.Check(ls_options_set_property(handle.Value, key, value));
                }
            }
        }

        internal Handle ListRooms(string relayUrl)
        {
            ulong rooms;
            fixed (byte* url = Interop.CText(relayUrl))
            {
                handle.Check(ls_rooms_open(handle.Value, url, &rooms));
            }
            return new Handle(nameof(RoomList), rooms);
        }

        internal void SetCarrier(Carrier? carrier)
        {
            if (carrier != null)
            {
                handle.Check(ls_options_set_transport(handle.Value, carrier.Handle.Value));
            }
        }

        internal void AddFallback(Carrier carrier) =>
            handle.Check(ls_options_add_fallback_transport(handle.Value, carrier.Handle.Value));

        internal Handle ListJournals()
        {
            ulong journals;
            handle.Check(ls_journals_list(handle.Value, &journals));
            return new Handle(nameof(Resumable), journals);
        }

        internal void DiscardJournal(string seatToken)
        {
            fixed (byte* text = Interop.CText(seatToken))
            {
                handle.Check(ls_journals_discard(handle.Value, text));
            }
        }

        private void Set(uint option, long? value)
        {
            if (value is long number)
            {
                handle.Check(ls_options_set(handle.Value, option, (ulong)number));
            }
        }

        private void Set(uint option, bool? value) =>
            Set(option, value is bool flag ? Interop.Flag(flag) : (long?)null);

        private void Set(uint option, TimeSpan? value) => Set(option, value?.Ticks / TimeSpan.TicksPerMillisecond);

        internal void Set(uint option, string? value)
        {
            if (value != null)
            {
                fixed (byte* text = Interop.CText(value))
                {
                    handle.Check(ls_options_set_text(handle.Value, option, text));
                }
            }
        }
    }
}
