//! A frame: what a session asks of its game, and the game's answers.

use std::ffi::c_char;
use std::time::Duration;

use lockstride::{Playback, Rng, Seat, SessionError};
use lockstride_proto::SeatInfo;
use lockstride_session::{Request, Step};

use super::{Session, Stage};
use crate::error::{Failure, Fallible, LsResult};
use crate::handles::call;
use crate::memory::{Lent, Loans, array, text, write_sized};
use crate::revision::RequestRevision;
use crate::types::{from_seat, from_seat_status};
use crate::{LsBool, LsBytes, LsListing, LsRng, LsSeat, LsSeatStatus, LsSession, LsSpan, listing};

/// What a session needs its game to do: one of `LS_REQUEST_*`. A kind that a game doesn't know is
/// only ever made if the game has set an option that asks for it.
pub type LsRequestKind = u32;
/// Nothing: the frame has ended.
pub const LS_REQUEST_NONE: LsRequestKind = 0;
/// Read the setup in `bytes`, and keep it. It comes from another player, so check it. In the lobby
/// it may come again.
pub const LS_REQUEST_PREPARE: LsRequestKind = 1;
/// Make the first state, from the setup, `players`, `seed`, `rng` and `span.rate`.
pub const LS_REQUEST_START: LsRequestKind = 2;
/// Replace the state, if there is one, with that in `bytes`. It may come from another player or a
/// file, so check it, and keep the old state if you refuse it.
pub const LS_REQUEST_LOAD: LsRequestKind = 3;
/// Run one tick: the `commands` in order, then the changes in `players`, then the rules. The result
/// may depend on nothing but the setup, the state and the request, without its `playback` and
/// `is_drawn`.
pub const LS_REQUEST_STEP: LsRequestKind = 4;
/// Give the whole state to `ls_session_write`. It is hashed, so equal states must give equal bytes
/// on every machine: no pointers, no padding, and one byte order.
pub const LS_REQUEST_SAVE: LsRequestKind = 5;
/// Name the fields of the saved state in `bytes`, for a desync report, and give them to
/// `ls_session_provide_listing`. No state changes. Without an answer the report names no field.
pub const LS_REQUEST_LIST: LsRequestKind = 6;

/// The tick runs on time.
pub const LS_PLAYBACK_LIVE: u32 = 0;
/// The tick runs late, on the way back to the present.
pub const LS_PLAYBACK_CATCHING_UP: u32 = 1;
/// The tick runs on the way to a chosen one, or on the spare state.
pub const LS_PLAYBACK_SEEKING: u32 = 2;

/// What a player has ordered.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LsCommand {
    /// What was sent. Any peer may send any bytes, so check them.
    pub bytes: LsBytes,
    /// Who sent it.
    pub seat: LsSeat,
}

/// A seat as the rules see it.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LsPlayer {
    /// Which seat.
    pub seat: LsSeat,
    /// Who plays it. One that is open has no peer: play it within the ticks, or leave it.
    pub status: LsSeatStatus,
    /// Its player's name. It holds no control characters.
    pub name: *const c_char,
    /// What its player has chosen. They may be any bytes, or none.
    pub settings: LsBytes,
}

/// Something for the game to do. The fields that its kind doesn't use are 0.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsRequest {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What to do.
    pub kind: LsRequestKind,
    /// Load, step or save a second state that nobody sees, and leave the match's alone. After a
    /// desync, ticks are run again on it to find out who was wrong. It begins with a load.
    pub is_spare: LsBool,
    /// For a step: one of `LS_PLAYBACK_*`, so that the view can skip its sounds and effects.
    pub playback: u32,
    /// The setup or a state.
    pub bytes: LsBytes,
    /// For a start: the match's seed.
    pub seed: u64,
    /// For a step: its number, from 0. The tick rate may change, so measure time by `span`.
    pub tick: u64,
    /// For a step: the game time that it covers. A start has the rate.
    pub span: LsSpan,
    /// For a step: the match's random numbers, which the session saves and loads. Draw from them in
    /// place. A start has numbers of its own.
    pub rng: *mut LsRng,
    /// For a step: the commands. One seat's are in the order sent, and the seat that goes first
    /// rotates from turn to turn.
    pub commands: *const LsCommand,
    /// How many commands there are.
    pub command_count: usize,
    /// For a start: every seat. For a step: those whose player has joined, come back, resigned,
    /// left, or been dropped or kicked with this tick.
    pub players: *const LsPlayer,
    /// How many players there are.
    pub player_count: usize,
    /// For a step: every seat's status.
    pub seat_statuses: *const LsSeatStatus,
    /// How many statuses there are.
    pub seat_count: usize,
    /// For a step: it is this frame's last, so the state before it is worth keeping to draw from.
    pub is_drawn: LsBool,
}

/// Begins a frame at `now_us`, the microseconds since any fixed origin on a clock that never goes
/// back. Catching up takes about 30 ms of a frame, or one tick if that is longer. Where the game's
/// own part of a frame is long, it takes 1.5 times as long as that, up to 250 ms.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_begin_frame(session: LsSession, now_us: u64) -> LsResult {
    call(session, |session: &mut Session| {
        let now = Duration::from_micros(now_us);
        session.between_frames()?.begin_frame(now);
        (session.now, session.stage) = (now, Stage::Requests);
        Ok(())
    })
}

/// Takes the next request, and so says that the last one is done.
///
/// The call that gives `LS_REQUEST_NONE` ends the frame. If the session has failed, that call
/// returns why, in this frame and in every later one. The game's last state is still there to draw
/// and to save. Waiting, stalling and reconnecting are no errors: see `LsSessionInfo.status`.
///
/// Make and load a match's worlds within its requests, on the thread that took them. They then
/// follow the rules revision of the match, which in a replay is that of its file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_next_request(
    session: LsSession,
    request: *mut LsRequest,
) -> LsResult {
    call(session, |session: &mut Session| {
        write_sized("the LsRequest", request, || session.next_request())
    })
}

/// Answers `LS_REQUEST_SAVE`: appends to the snapshot. Call it as often as suits the state.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_write(
    session: LsSession,
    data: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let Some(Request::Save(buffer)) = session.request() else { return Err(not_asked("SAVE")) };
        buffer.extend_from_slice(array("the data", data, len)?);
        Ok(())
    })
}

/// Within `LS_REQUEST_STEP`: ends the match after this tick, with an outcome in the game's own
/// bytes. If it is called again, the first outcome stands.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_finish(
    session: LsSession,
    outcome: *const u8,
    len: usize,
) -> LsResult {
    call(session, |session: &mut Session| {
        let Some(Request::Step(step)) = session.request() else { return Err(not_asked("STEP")) };
        step.context.finish(array("the outcome", outcome, len)?.into());
        Ok(())
    })
}

/// Answers `LS_REQUEST_LIST`. The listing stays the caller's to destroy.
#[unsafe(no_mangle)]
pub extern "C" fn ls_session_provide_listing(session: LsSession, listing: LsListing) -> LsResult {
    call(session, |session: &mut Session| {
        let Some(Request::List(_, place)) = session.request() else {
            return Err(not_asked("LIST"));
        };
        *place = Some(listing::finish(listing)?);
        Ok(())
    })
}

/// Says that the game can't carry out the request, in words for a player. Go on taking requests.
///
/// The session then fails with `LS_ERROR_SETUP` or `LS_ERROR_STATE`, unless the request was for a
/// listing or the spare state. After `LS_ERROR_STATE` its seat token stays good.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_session_fail(session: LsSession, reason: *const c_char) -> LsResult {
    call(session, |session: &mut Session| {
        let reason = text("the reason", reason)?;
        if session.asked == LS_REQUEST_NONE {
            return Err(Failure::sequence("there is no request to fail"));
        }
        session.fail(reason);
        Ok(())
    })
}

fn not_asked(kind: &str) -> Failure {
    Failure::sequence(format!("this call belongs within an LS_REQUEST_{kind}"))
}

impl Session {
    fn next_request(&mut self) -> Fallible<LsRequest> {
        if self.stage == Stage::BetweenFrames {
            return Err(Failure::sequence("no frame has begun: call ls_session_begin_frame"));
        }
        self.has_state |= matches!(self.asked, LS_REQUEST_START | LS_REQUEST_LOAD);
        self.take_back_rng();
        if std::mem::take(&mut self.has_failed_chore) {
            self.played.fail_chore();
        }
        self.loans.release();
        self.seats = None;
        let Self { played, arrays, loans, stage, .. } = self;
        let mut next = None;
        if *stage == Stage::Requests {
            next = played.next_request().map(|request| arrays.describe(request, loans));
        }
        if next.is_none() {
            *stage = Stage::Chores;
            next = played.next_chore().map(|chore| {
                let is_spare = !matches!(chore, Request::List(..));
                LsRequest { is_spare: is_spare.into(), ..arrays.describe(chore, loans) }
            });
        }
        self.asked = next.map_or(LS_REQUEST_NONE, |request| request.kind);
        self.revision = next.map(|_| RequestRevision::begin(self.played.rules_revision()));
        next.map_or_else(|| self.end_frame(), Ok)
    }

    fn end_frame(&mut self) -> Fallible<LsRequest> {
        self.played.end_frame();
        self.alpha = self.played.source_mut().timing().alpha_clock().alpha_at(self.now);
        self.stage = Stage::BetweenFrames;
        self.played.error().map_or(Ok(LsRequest::default()), |error| Err(error.clone().into()))
    }

    fn request(&mut self) -> Option<Request<'_>> {
        match self.stage {
            _ if self.asked == LS_REQUEST_NONE => None,
            Stage::Chores => self.played.chore(),
            _ => self.played.request(),
        }
    }

    fn take_back_rng(&mut self) {
        let drawn = self.arrays.rng.0.first().map(|rng| rng.checked());
        if let (Some(drawn), Some(Request::Step(step))) = (drawn, self.request()) {
            match drawn {
                Ok(rng) => *step.context.rng() = rng,
                Err(_) => self.fail("a tick has overwritten the match's random numbers with 0"),
            }
        }
    }

    fn fail(&mut self, reason: &str) {
        match std::mem::replace(&mut self.asked, LS_REQUEST_NONE) {
            LS_REQUEST_LIST => {}
            _ if self.stage == Stage::Chores => self.has_failed_chore = true,
            LS_REQUEST_PREPARE | LS_REQUEST_START => {
                self.played.fail(SessionError::Setup(reason.into()))
            }
            _ => self.played.fail(SessionError::State(reason.into())),
        }
    }
}

/// What a request points to. Their memory is reused.
#[derive(Default)]
pub(super) struct Arrays {
    rng: Lent<LsRng>,
    commands: Lent<LsCommand>,
    players: Lent<LsPlayer>,
    statuses: Lent<LsSeatStatus>,
}

impl Arrays {
    fn describe(&mut self, request: Request<'_>, loans: &mut Loans) -> LsRequest {
        let with_bytes =
            |kind, bytes: &[u8]| LsRequest { kind, bytes: bytes.into(), ..LsRequest::default() };
        match request {
            Request::Prepare(setup) => with_bytes(LS_REQUEST_PREPARE, setup),
            Request::Load(state) => with_bytes(LS_REQUEST_LOAD, state),
            Request::Save(_) => with_bytes(LS_REQUEST_SAVE, &[]),
            Request::List(state, _) => with_bytes(LS_REQUEST_LIST, state),
            Request::Start(start) => {
                let seats = (0..=u8::MAX).map(Seat::new).zip(&start.seats);
                LsRequest {
                    kind: LS_REQUEST_START,
                    seed: start.seed,
                    span: LsSpan { rate: start.rate, ..LsSpan::default() },
                    ..self.with_players(seats, &Rng::stream(start.seed, u64::MAX), loans)
                }
            }
            Request::Step(step) => self.describe_step(step, loans),
        }
    }

    fn describe_step(&mut self, step: Step<'_>, loans: &mut Loans) -> LsRequest {
        let Step { input, context, playback, is_drawn } = step;
        let commands = input.commands.iter();
        let commands = commands
            .map(|(seat, bytes)| LsCommand { bytes: bytes[..].into(), seat: from_seat(*seat) });
        let (commands, command_count) = self.commands.refill(commands);
        let (seat_statuses, seat_count) =
            self.statuses.refill(context.seats().iter().copied().map(from_seat_status));
        let clock = context.clock().clone();
        let changes = input.seats.iter().map(|(seat, info)| (*seat, info));
        LsRequest {
            kind: LS_REQUEST_STEP,
            playback: match playback {
                Playback::Live => LS_PLAYBACK_LIVE,
                Playback::CatchingUp => LS_PLAYBACK_CATCHING_UP,
                _ => LS_PLAYBACK_SEEKING,
            },
            is_drawn: is_drawn.into(),
            tick: clock.tick(),
            span: LsSpan {
                second: clock.now().as_secs(),
                tick_in_second: clock.tick_in_second(),
                rate: clock.rate(),
            },
            commands,
            command_count,
            seat_statuses,
            seat_count,
            ..self.with_players(changes, context.rng(), loans)
        }
    }

    fn with_players<'a>(
        &mut self,
        seats: impl Iterator<Item = (Seat, &'a SeatInfo)>,
        rng: &Rng,
        loans: &mut Loans,
    ) -> LsRequest {
        let (players, player_count) = self.players.refill(seats.map(|(seat, info)| LsPlayer {
            seat: from_seat(seat),
            status: from_seat_status(info.status),
            name: loans.text(&info.name),
            settings: info.settings[..].into(),
        }));
        LsRequest {
            players,
            player_count,
            rng: self.rng.refill([rng.into()]).0,
            ..LsRequest::default()
        }
    }
}
