//! A match against bots, on a relay in this process and over a link that the player can spoil.

use std::time::Duration;

use archers_rules::{Battle, Setup};
use lockstride::testing::{Link, Rig};
use lockstride::{
    Fx, Notice, Pacing, Save, Seat, SeatClaim, Session, SessionBuilder, SessionError, SlowMachine,
    Status,
};

use super::recording::{new_recording, recorded};
use crate::commander::Commander;
use crate::home::Home;
use crate::platform::Recording;
use crate::seed::random_seed;
use crate::words;

/// The rig's peers.
const PLAYER: usize = 0;
const BOTS: usize = 1;
const FAULT_TIME: Duration = Duration::from_secs(5);

/// What a match starts from.
#[derive(Clone)]
pub(crate) enum Opening {
    Fresh { setup: Setup, seats: u8 },
    Saved { save: Save, seat: Seat },
}

/// How a skirmish is run.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Arrangement {
    pub(crate) pacing: Pacing,
    /// Whether the bots have a simulation of their own, and not seats in the player's.
    pub(crate) has_second_peer: bool,
    pub(crate) conditions: Conditions,
}

/// Every peer's link to the relay.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Conditions {
    pub(crate) round_trip_ms: u32,
    pub(crate) jitter_ms: u32,
    pub(crate) loss_percent: u8,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fault {
    Freeze,
    KillRelay,
    Corrupt,
}

pub(crate) struct Skirmish {
    rig: Rig<Battle>,
    pub(crate) opening: Opening,
    arrangement: Arrangement,
    pub(super) recording: Option<Recording>,
    /// The bots' seats, until a second peer has taken them.
    unseated: Vec<Seat>,
    bots: Commander,
    /// The fault that lasts, and until when.
    fault: Option<(Fault, Duration)>,
    /// What only the second peer knows of this frame: its desync reports and its latencies.
    pub(crate) notices: Vec<Notice>,
    /// Whether the last room was paused, until this one has started.
    owes_pause: bool,
}

impl Conditions {
    fn link(self) -> Link {
        Link::default()
            .round_trip(Duration::from_millis(self.round_trip_ms.into()))
            .jitter(Duration::from_millis(self.jitter_ms.into()))
            .loss_percent(Fx::from_int(self.loss_percent.into()))
    }
}

impl Skirmish {
    pub(crate) fn new(
        opening: Opening,
        arrangement: Arrangement,
        home: &mut Home,
    ) -> Result<Self, SessionError> {
        let (seats, own) = match &opening {
            Opening::Fresh { seats, .. } => (*seats, Seat::new(0)),
            Opening::Saved { save, seat } => (save.names().len() as u8, *seat),
        };
        let others = (0..seats).map(Seat::new).filter(|&seat| seat != own);
        let (unseated, guests): (Vec<_>, Vec<_>) =
            others.partition(|_| arrangement.has_second_peer);
        let (seed, recording) = (random_seed(), new_recording(home));
        let mut rig = Rig::new(seed);
        rig.add(arrangement.conditions.link(), |builder, room| {
            let builder = with_bots(recorded(builder, recording.as_ref()), &guests)
                .seats(seats)
                .seed(seed)
                .pacing(arrangement.pacing)
                // Nobody else would gain if this machine fell behind.
                .slow_machine(SlowMachine::SlowsMatch)
                // Bots on a second peer don't mind waiting.
                .pause_budget(u32::MAX, Duration::MAX)
                .seat(own)
                .name(home.profile.short_name())
                .settings(home.profile.colour);
            match &opening {
                Opening::Fresh { setup, .. } => builder.create(room, setup.clone()),
                Opening::Saved { save, .. } => builder.load(save)?.create(room),
            }
        })?;
        let bots = Commander::new(seed);
        Ok(Self {
            rig,
            opening,
            arrangement,
            recording,
            unseated,
            bots,
            fault: None,
            notices: Vec::new(),
            owes_pause: false,
        })
    }

    /// Takes the place of the skirmish whose save it has started from.
    pub(crate) fn succeed(&mut self, old: &Self) {
        self.opening = old.opening.clone();
        self.owes_pause = old.owes_pause || matches!(old.session().status(), Status::Paused { .. });
    }

    pub(crate) fn session(&self) -> &Session<Battle> {
        &self.rig[PLAYER]
    }

    pub(super) fn session_mut(&mut self) -> &mut Session<Battle> {
        &mut self.rig[PLAYER]
    }

    pub(crate) fn arrangement(&self) -> Arrangement {
        self.arrangement
    }

    pub(crate) fn set_conditions(&mut self, conditions: Conditions) {
        self.arrangement.conditions = conditions;
        (0..self.rig.peers()).for_each(|peer| self.rig.set_link(peer, conditions.link()));
    }

    /// The fault that lasts, and for how much longer.
    pub(crate) fn fault(&self) -> Option<(Fault, Duration)> {
        self.fault.map(|(fault, until)| (fault, until.saturating_sub(self.rig.now())))
    }

    /// A relay gets its match back from one peer too, but the other faults need two.
    pub(crate) fn can_suffer(&self, fault: Fault) -> bool {
        let has_victim = fault == Fault::KillRelay || self.rig.peers() > BOTS;
        let session = self.session();
        let is_running = session.current().is_some() && session.outcome().is_none();
        has_victim && is_running && self.fault.is_none()
    }

    pub(crate) fn inflict(&mut self, fault: Fault) {
        match fault {
            Fault::Freeze => self.rig.freeze(BOTS, FAULT_TIME),
            Fault::KillRelay => self.rig.stop_relay(),
            Fault::Corrupt => {
                let tick = self.rig[BOTS].tick();
                self.rig.corrupt(BOTS, tick, |battle| drop(battle.tamper()));
            }
        }
        self.fault = Some((fault, self.rig.now() + FAULT_TIME));
    }

    pub(super) fn update(&mut self, now: Duration) {
        self.notices.clear();
        if let Some((Fault::KillRelay, _)) =
            self.fault.take_if(|(_, until)| *until <= self.rig.now())
        {
            self.rig.start_relay();
        }
        if self.rig.update(now).contains(&BOTS) {
            let session = &mut self.rig[BOTS];
            let notices = session.frame().notices().iter();
            self.notices.extend(
                notices
                    .filter(|it| {
                        matches!(it, Notice::DesyncReport { .. } | Notice::CommandRan { .. })
                    })
                    .cloned(),
            );
            self.bots.play_bots(session, None);
        }
        if self.session().status() == Status::Lobby {
            self.seat_bots();
        }
        let session = &mut self.rig[PLAYER];
        if self.owes_pause && session.current().is_some() {
            self.owes_pause = session.pause().is_err();
        }
    }

    /// The room must be there before the second peer can join it.
    fn seat_bots(&mut self) {
        let seats = std::mem::take(&mut self.unseated);
        let Some((&first, rest)) = seats.split_first() else { return };
        let joined = self.rig.add(self.arrangement.conditions.link(), |builder, room| {
            let builder = with_bots(builder, rest).seat(first).name(words::bot_name(first));
            builder.keep_previous(false).join(room)
        });
        joined.expect("a bot's name and seat are valid");
    }
}

fn with_bots(builder: SessionBuilder<Battle>, seats: &[Seat]) -> SessionBuilder<Battle> {
    seats.iter().fold(builder, |builder, &seat| {
        builder.add_seat(SeatClaim::new(words::bot_name(seat)).at(seat))
    })
}
