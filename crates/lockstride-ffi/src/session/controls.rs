//! What a player does between frames: commands, the lobby, chat, pausing, saving and leaving.

use std::ffi::c_char;

use lockstride::state::Layout;
use lockstride_proto::{Control, Payload, SpectatorId, Target};
use lockstride_session::{Origin, PredictionOptions, Seek};

use super::Session;
use crate::error::{Failure, LS_OK, LsResult};
use crate::file::File;
use crate::handles::{call, create, ls_destroy, tell, with};
use crate::memory::{array, text};
use crate::options::read_claim;
use crate::types::{narrow, to_audience, to_optional_seat, to_seat};
use crate::{LsFile, LsListing, LsSeat, LsSeats, LsSession, listing};

/// Something to ask for outside the simulation: one of `LS_CONTROL_*`. One that the relay doesn't
/// carry out comes back as `LS_NOTICE_DENIED`.
pub type LsControl = u32;
/// In the lobby: agrees to start (1), or takes that back (0). After it has been 0 once, a new setup
/// makes it 0 again.
pub const LS_CONTROL_SET_READY: LsControl = 1;
/// The owner: starts the match with the seats that are taken, if the others are all ready.
pub const LS_CONTROL_START: LsControl = 2;
/// The owner: throws out the peer of the seat that is the value, with all its seats. For a seat
/// that the owner has adopted, that is the dropped player who could take it back.
pub const LS_CONTROL_KICK: LsControl = 3;
/// The owner: takes over the seat that is the value, if it is open or its player is gone, to run a
/// bot on it. A dropped player who comes back takes it again.
pub const LS_CONTROL_ADOPT: LsControl = 4;
/// Gives up the seat that is the value, after the commands already sent for it. The session goes on
/// watching.
pub const LS_CONTROL_RESIGN: LsControl = 5;
/// Pauses the match, on the same tick for everyone, within the player's `LS_OPTION_PAUSES`.
pub const LS_CONTROL_PAUSE: LsControl = 6;
/// Ends a pause.
pub const LS_CONTROL_RESUME: LsControl = 7;
/// In a solo match or a replay: pauses, and has the next frame run one tick, whatever its time.
pub const LS_CONTROL_SINGLE_STEP: LsControl = 8;
/// In a replay: goes to the state that has run as many ticks as the value, or to the nearest that
/// it has, from the keyframe before it. The status is `LS_STATUS_SEEKING` until it is there.
pub const LS_CONTROL_SEEK: LsControl = 9;
/// Verifies a replay up to there: runs every tick from its first, and checks every hash. A gap on
/// the way fails the session with `LS_ERROR_GAP`, and a dispute with `LS_ERROR_DISPUTED`.
pub const LS_CONTROL_PLAY_TO: LsControl = 10;
/// The owner: sets the speed to the value, from 10 to 800 percent.
pub const LS_CONTROL_SET_SPEED: LsControl = 11;
/// The owner: kicks, and shuts that peer's address out of the room. Other players who already have
/// seats stay, whatever their address.
pub const LS_CONTROL_BAN: LsControl = 12;
/// The owner: throws out the spectator whose `LsSpectator.id` is the value.
pub const LS_CONTROL_KICK_SPECTATOR: LsControl = 13;
/// The owner: the same, and shuts its address out as `LS_CONTROL_BAN` does.
pub const LS_CONTROL_BAN_SPECTATOR: LsControl = 14;
/// Changes `LS_OPTION_PREDICT`. The drawn state gets to its new place by running up to a quarter faster
/// or slower, so the requests of prediction go on for a while after it is turned off.
pub const LS_CONTROL_SET_PREDICTING: LsControl = 15;
/// Changes `LS_OPTION_INPUT_DELAY`.
pub const LS_CONTROL_SET_INPUT_DELAY: LsControl = 16;
/// Changes `LS_OPTION_MAX_PREDICTION`.
pub const LS_CONTROL_SET_MAX_PREDICTION: LsControl = 17;

/// Sends a command of up to 64 KiB, for one of the session's seats or with `LS_NO_SEAT` for its own.
///
/// If this succeeds, the command runs exactly once, on the same tick on every peer, unless the match
/// or this session's part in it ends first. `sequence`, which may be null, gets the number by which
/// `LS_NOTICE_COMMAND_RAN` names it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_send(
    session: LsSession,
    seat: LsSeat,
    command: *const u8,
    len: usize,
    sequence: *mut u64,
) -> LsResult {
    tell(session, sequence, |session: &mut Session| {
        let (played, command) = (session.between_frames()?, array("the command", command, len)?);
        let seat = to_optional_seat(seat)?.map_or_else(|| played.acting_seat(), Ok)?;
        Ok(played.send(seat, command.into())?.sequence())
    })
}

/// Asks for something outside the simulation. Where a control names no value, give 0.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_control(
    session: LsSession,
    control: LsControl,
    value: u64,
) -> LsResult {
    call(session, |session: &mut Session| {
        let played = session.between_frames()?;
        let player = || to_seat(value).map(Target::Seat);
        let spectator = Target::Spectator(SpectatorId::from_bits(value));
        match control {
            LS_CONTROL_SET_READY => played.set_ready(value != 0),
            LS_CONTROL_START => played.control(Control::Start)?,
            LS_CONTROL_KICK => played.control(Control::Kick(player()?))?,
            LS_CONTROL_BAN => played.control(Control::Ban(player()?))?,
            LS_CONTROL_KICK_SPECTATOR => played.control(Control::Kick(spectator))?,
            LS_CONTROL_BAN_SPECTATOR => played.control(Control::Ban(spectator))?,
            LS_CONTROL_ADOPT => played.control(Control::Adopt(to_seat(value)?))?,
            LS_CONTROL_RESIGN => played.resign(to_seat(value)?)?,
            LS_CONTROL_PAUSE => played.control(Control::Pause(true))?,
            LS_CONTROL_RESUME => played.control(Control::Pause(false))?,
            LS_CONTROL_SINGLE_STEP => played.single_step()?,
            LS_CONTROL_SEEK => played.seek(value, Seek::ByKeyframes)?,
            LS_CONTROL_PLAY_TO => played.seek(value, Seek::ByEveryTick)?,
            LS_CONTROL_SET_SPEED => played.control(Control::Speed(narrow("the speed", value)?))?,
            LS_CONTROL_SET_PREDICTING => {
                played.set_prediction(PredictionOptions {
                    is_on: value != 0,
                    ..played.prediction()
                })?;
            }
            LS_CONTROL_SET_INPUT_DELAY => {
                let input_delay = narrow("the input delay", value)?;
                played.set_prediction(PredictionOptions { input_delay, ..played.prediction() })?;
            }
            LS_CONTROL_SET_MAX_PREDICTION => {
                let max_depth = Some(narrow("the prediction's depth", value)?);
                played.set_prediction(PredictionOptions { max_depth, ..played.prediction() })?;
            }
            _ => return Err(Failure::unknown("LS_CONTROL", control)),
        }
        Ok(())
    })
}

/// In the lobby: changes the name and the settings of one of the session's seats, or with
/// `LS_NO_SEAT` of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_set_player(
    session: LsSession,
    seat: LsSeat,
    name: *const c_char,
    settings: *const u8,
    settings_len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let played = session.between_frames()?;
        let mut claim = read_claim(seat, name, settings, settings_len)?;
        claim.seat = Some(claim.seat.map_or_else(|| played.acting_seat(), Ok)?);
        Ok(played.control(Control::Describe(claim))?)
    })
}

/// The owner, in the lobby: replaces the setup, which is then sent to everyone. A room that was to
/// load a save starts afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_set_setup(
    session: LsSession,
    setup: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let origin = Origin::new(array("the setup", setup, len)?, None)?;
        Ok(session.between_frames()?.set_setup(&origin)?)
    })
}

/// Sends a line of chat to some seats or `LS_EVERYONE`: up to 1,024 bytes, without control characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_chat(
    session: LsSession,
    to: LsSeats,
    line: *const c_char,
) -> LsResult {
    call(session, |session: &mut Session| {
        let payload = Payload::Chat(text("the line", line)?.into());
        Ok(session.between_frames()?.say(to_audience(to), payload)?)
    })
}

/// Sends up to 1,024 bytes that the game gives meaning to, such as a ping on the map. They arrive
/// outside the simulation, so they must not affect it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_send_message(
    session: LsSession,
    to: LsSeats,
    data: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let payload = Payload::Data(array("the data", data, len)?.into());
        Ok(session.between_frames()?.say(to_audience(to), payload)?)
    })
}

/// Makes a save of the newest state, whose bytes the game gives as it would for `LS_REQUEST_SAVE`.
/// It works in a replay, and after an error too, as when the host has quit, but not after a step
/// that the game has failed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_save(
    session: LsSession,
    state: *const u8,
    len: usize,
    save: *mut LsFile,
) -> LsResult {
    create(save, || {
        with(session, |session: &mut Session| {
            let played = session.between_frames()?;
            let snapshot = [&played.begin_snapshot()[..], array("the state", state, len)?].concat();
            Ok(File::new(played.save(&snapshot)?))
        })
    })
}

/// The same, with a listing of that state, and of the setup if you like. The save keeps the order of
/// the listing's fields, in place of the options' layout, for `ls_file_check_layout`. The listing stays
/// the caller's to destroy.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_save_listed(
    session: LsSession,
    state: *const u8,
    len: usize,
    listing: LsListing,
    save: *mut LsFile,
) -> LsResult {
    create(save, || {
        let layout = Layout::of_listing(&listing::finish(listing)?);
        with(session, |session: &mut Session| {
            let played = session.between_frames()?;
            let snapshot = [&played.begin_snapshot()[..], array("the state", state, len)?].concat();
            Ok(File::new(played.save_with(&snapshot, layout)?))
        })
    })
}

/// Leaves the match for good, removes its journal, and keeps the handle. The commands that have been
/// sent still run, unless the relay is away or more than 128 KiB of them wait. A host hands the match
/// on to a guest, or tells them all that it has quit.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_leave(session: LsSession) -> LsResult {
    call(session, |session: &mut Session| session.between_frames().map(|played| played.leave()))
}

/// Destroys a session without leaving its match, as `ls_destroy` does.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_disconnect(session: LsSession) -> LsResult {
    let result = call(session, |_: &mut Session| Ok(()));
    if result == LS_OK { ls_destroy(session) } else { result }
}
