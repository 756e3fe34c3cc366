//! A match's request as C sees it, and the arrays that it points to.

use std::ffi::c_char;

use lockstride::{Playback, Rng, Seat};
use lockstride_proto::SeatInfo;
use lockstride_session::{Confirm, MAX_PREDICTION_DEPTH, Request, StateId, Step};

use super::requests::*;
use crate::memory::{Lent, Loans};
use crate::types::{from_seat, from_seat_status};
use crate::{LsRng, LsSeatStatus, LsSpan};

/// What a request points to. Their memory is reused.
#[derive(Default)]
pub(super) struct Arrays {
    pub(super) rng: Lent<LsRng>,
    commands: Lent<LsCommand>,
    players: Lent<LsPlayer>,
    identities: Lent<*const c_char>,
    statuses: Lent<LsSeatStatus>,
}

impl Arrays {
    pub(super) fn describe(&mut self, request: Request<'_>, loans: &mut Loans) -> LsRequest {
        let is_spare = request.state() == Some(StateId::Spare);
        let state = match &request {
            Request::Confirm(confirm) => from_state(confirm.state),
            other => other.state().map_or(LS_STATE_MAIN, from_state),
        };
        let with_bytes =
            |kind, bytes: &[u8]| LsRequest { kind, bytes: bytes.into(), ..LsRequest::default() };
        let described = match request {
            Request::Prepare(setup) => with_bytes(LS_REQUEST_PREPARE, setup),
            Request::Load(_, state) => with_bytes(LS_REQUEST_LOAD, state),
            Request::Save(..) => with_bytes(LS_REQUEST_SAVE, &[]),
            Request::List(state, _) => with_bytes(LS_REQUEST_LIST, state),
            Request::Start(_, start) => {
                let seats = (0..=u8::MAX).map(Seat::new).zip(&start.seats);
                LsRequest {
                    kind: LS_REQUEST_START,
                    seed: start.seed,
                    span: LsSpan { rate: start.rate, ..LsSpan::default() },
                    ..self.with_players(seats, &Rng::stream(start.seed, u64::MAX), loans)
                }
            }
            Request::Step(_, step) => self.describe_step(step, loans),
            Request::Copy { from, .. } => LsRequest {
                kind: LS_REQUEST_COPY,
                source: from_state(from),
                ..LsRequest::default()
            },
            Request::Confirm(Confirm { tick, playback, is_drawn, .. }) => LsRequest {
                kind: LS_REQUEST_CONFIRM,
                tick,
                playback: from_playback(playback),
                is_drawn: is_drawn.into(),
                ..LsRequest::default()
            },
        };
        let is_repeat = described.is_repeat != 0 || (is_spare && described.kind == LS_REQUEST_STEP);
        LsRequest { is_spare: is_spare.into(), is_repeat: is_repeat.into(), state, ..described }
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
            playback: from_playback(playback),
            is_drawn: is_drawn.into(),
            is_repeat: input.is_repeat.into(),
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
        seats: impl Iterator<Item = (Seat, &'a SeatInfo)> + Clone,
        rng: &Rng,
        loans: &mut Loans,
    ) -> LsRequest {
        let identity =
            |(_, info): (_, &SeatInfo)| loans.text(info.identity.as_deref().unwrap_or_default());
        let (identities, _) = self.identities.refill(seats.clone().map(identity));
        let (players, player_count) = self.players.refill(seats.map(|(seat, info)| LsPlayer {
            seat: from_seat(seat),
            status: from_seat_status(info.status),
            name: loans.text(&info.name),
            settings: info.settings[..].into(),
        }));
        LsRequest {
            players,
            player_count,
            identities,
            rng: self.rng.refill([rng.into()]).0,
            ..LsRequest::default()
        }
    }
}

const _: () = assert!(LS_STATE_COUNT == 1 + MAX_PREDICTION_DEPTH as u32);

pub(super) fn from_state(state: StateId) -> LsState {
    match state {
        StateId::Main | StateId::Spare => LS_STATE_MAIN,
        StateId::Predicted(number) => 1 + u32::from(number),
    }
}

pub(super) fn from_playback(playback: Playback) -> u32 {
    match playback {
        Playback::Live => LS_PLAYBACK_LIVE,
        Playback::CatchingUp => LS_PLAYBACK_CATCHING_UP,
        _ => LS_PLAYBACK_SEEKING,
    }
}
