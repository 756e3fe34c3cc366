//! Carries out a match's requests on a typed game.

use std::hash::{DefaultHasher, Hash, Hasher};

use lockstride_loop::{EventQueue, Playback};
use lockstride_proto::{MatchStart, Seat, SendError};
use lockstride_session::{Confirm, Cues, Request, SessionError, StateId, Step};
use lockstride_state::{Layout, Listing, StateWriter, snapshot};

use crate::game::Phases;
use crate::states::States;
use crate::versions::Version;
use crate::{Game, OldVersion, Player, Start, Tick};

pub(crate) struct Simulation<G: Game> {
    pub(crate) setup: Option<G::Setup>,
    pub(crate) states: States<G>,
    pub(crate) events: EventQueue<G::Event>,
    /// After the last tick whose events were recorded.
    next_event_tick: u64,
    /// Kept even while it is stale, so that its memory is reused.
    previous: Option<G>,
    is_previous_stale: bool,
    pub(crate) options: Options<G>,
    rules_revision: u32,
    /// What a replay's recording has written stands, even where it would be refused now.
    is_replay: bool,
    state_writer: StateWriter,
    command_layout: Layout,
    outcome_layout: Layout,
    commands: Vec<(Seat, G::Command)>,
    emitted: Vec<G::Event>,
    /// For a test: the last tick's phases, if they are wanted.
    pub(crate) phases: Option<Phases>,
    /// A test's changes to the state, each with the tick after whose step it is made.
    pub(crate) tampering: Vec<(u64, Tamper<G>)>,
    /// One has been made, which the predicted states lack.
    pub(crate) was_tampered_with: bool,
}

/// What a builder says of the game's side of a session.
pub(crate) struct Options<G: Game> {
    pub(crate) version: Version<G>,
    pub(crate) keeps_previous: bool,
    pub(crate) configure: Option<Configure<G>>,
    /// There once the game has said whether it predicts.
    pub(crate) cues: Option<Cues<G::Event>>,
}

impl<G: Game<Event: Clone + Hash>> Options<G> {
    pub(crate) fn give_cues(&mut self) {
        let key = |event: &G::Event| {
            let mut hasher = DefaultHasher::new();
            event.hash(&mut hasher);
            hasher.finish()
        };
        self.cues.get_or_insert_with(|| Cues::new(key, Clone::clone));
    }
}

impl<G: Game> Default for Options<G> {
    fn default() -> Self {
        Self { version: Version::today(), keeps_previous: true, configure: None, cues: None }
    }
}

type Configure<G> = Box<dyn Fn(&mut G) + Send + Sync>;
type Tamper<G> = Box<dyn FnOnce(&mut G) + Send + Sync>;

impl<G: Game> Simulation<G> {
    pub(crate) fn new(options: Options<G>, rules_revision: u32, is_replay: bool) -> Self {
        Self {
            setup: None,
            states: States::new(),
            events: EventQueue::new(),
            next_event_tick: 0,
            previous: None,
            is_previous_stale: true,
            options,
            rules_revision,
            is_replay,
            state_writer: StateWriter::of::<G>(),
            command_layout: Layout::of::<G::Command>(),
            outcome_layout: Layout::of::<G::Outcome>(),
            commands: Vec::new(),
            emitted: Vec::new(),
            phases: None,
            tampering: Vec::new(),
            was_tampered_with: false,
        }
    }

    /// How the match's bytes are laid out: as today, except in the replay of an older version.
    pub(crate) fn types(&self) -> &OldVersion<G> {
        &self.options.version.types
    }

    /// The state one tick before the current one, or else the current one.
    pub(crate) fn previous(&self) -> Option<&G> {
        if self.is_previous_stale { self.states.main.as_ref() } else { self.previous.as_ref() }
    }

    pub(crate) fn write_command(&self, command: &G::Command) -> Result<Vec<u8>, SendError> {
        let written = self.command_layout.to_vec(command);
        written.map_err(|error| SendError::Invalid(format!("can't write the command: {error}")))
    }

    /// Has the worlds that the game makes or reads follow the match's revision, until the result is
    /// dropped. Every call into the game is made under it.
    #[must_use]
    pub(crate) fn enter_revision(&self) -> impl Sized + use<G> {
        #[cfg(feature = "world")]
        return lockstride_world::RevisionScope::enter(self.rules_revision);
        #[cfg(not(feature = "world"))]
        self.rules_revision
    }

    pub(crate) fn carry_out(&mut self, request: Request<'_>) -> Result<(), SessionError> {
        match request {
            Request::Prepare(setup) => self.prepare(setup)?,
            Request::Start(id, start) => self.start(id, start)?,
            Request::Load(id, state) => self.load(id, state)?,
            Request::Step(StateId::Main, step) => self.step_in_view(step)?,
            Request::Step(StateId::Spare, step) => self.step(StateId::Spare, step)?,
            Request::Step(id @ StateId::Predicted(_), step) => {
                let tick = step.input.tick;
                self.step(id, step)?;
                if let Some(cues) = &mut self.options.cues {
                    cues.predict(tick, self.emitted.drain(..));
                }
            }
            Request::Copy { from, to } => self.states.copy(from, to),
            Request::Confirm(confirm) => self.confirm(confirm),
            Request::Save(id, buffer) => self.save(id, buffer)?,
            // Without `restore`, which may well refuse a state that has gone wrong.
            Request::List(state, listing) => {
                *listing =
                    (self.types().read_state)(state).and_then(|game| Listing::of(&game)).ok();
            }
        }
        Ok(())
    }

    pub(crate) fn save(&self, id: StateId, buffer: &mut Vec<u8>) -> Result<(), SessionError> {
        let _revision = self.enter_revision();
        let game = self.states.get(id).ok_or_else(SessionError::not_started)?;
        if self.is_replay {
            return (self.types().write_state)(game, buffer).map_err(unsaved("state"));
        }
        self.state_writer.write(game, buffer, |copy| self.restore(copy)).map_err(unsaved("state"))
    }

    /// Saves the main state, which costs a load as well.
    pub(crate) fn save_and_read_back(&self, buffer: &mut Vec<u8>) -> Result<(), SessionError> {
        // An old version's bytes stand as its replay has hashed them.
        if self.options.version.is_converted {
            return self.save(StateId::Main, buffer);
        }
        let _revision = self.enter_revision();
        let game = self.states.main.as_ref().ok_or_else(SessionError::not_started)?;
        self.write_and_read_back(game, buffer)
    }

    fn write_and_read_back(&self, game: &G, buffer: &mut Vec<u8>) -> Result<(), SessionError> {
        let written =
            self.state_writer.layout().write_and_read_back(game, buffer, |copy| self.restore(copy));
        written.map_err(unsaved("state"))
    }

    /// Finishes a copy that is only compared, so a refusal shows as the field that differs.
    fn restore(&self, copy: &mut G) {
        if let Some(setup) = &self.setup {
            let _ = copy.restore(setup);
        }
    }

    /// A type that can't be read is refused now, and not on the tick that first has such a value.
    fn prepare(&mut self, setup: &[u8]) -> Result<(), SessionError> {
        self.setup = Some(read_setup(self.types(), setup)?);
        if !self.is_replay {
            self.state_writer.layout().check_readable().map_err(unsaved("state"))?;
            self.outcome_layout.check_readable().map_err(unsaved("outcome"))?;
        }
        Ok(())
    }

    pub(crate) fn load(&mut self, id: StateId, state: &[u8]) -> Result<(), SessionError> {
        let _revision = self.enter_revision();
        let failed =
            |reason: String| SessionError::State(format!("can't load the state: {reason}"));
        let mut game =
            (self.types().read_state)(state).map_err(|error| failed(error.to_string()))?;
        game.restore(self.setup.as_ref().ok_or_else(SessionError::not_started)?)
            .map_err(|error| failed(error.to_string()))?;
        self.adopt(id, game);
        Ok(())
    }

    fn adopt(&mut self, id: StateId, mut game: G) {
        if let Some(configure) = &self.options.configure {
            configure(&mut game);
        }
        *self.states.place(id) = Some(game);
        self.is_previous_stale |= id == StateId::Main;
    }

    fn start(&mut self, id: StateId, start: &MatchStart) -> Result<(), SessionError> {
        let read_settings = self.types().read_settings;
        let seats = (0..=u8::MAX).map(Seat::new).zip(&start.seats);
        let start = Start {
            setup: self.setup.as_ref().ok_or_else(SessionError::not_started)?,
            players: seats.map(|(seat, info)| Player::of(seat, info, read_settings)).collect(),
            seed: start.seed,
            tick_rate: start.rate,
            version: self.options.version.number,
        };
        let game = G::start(&start).map_err(|error| SessionError::Setup(error.to_string()))?;
        if !self.is_replay {
            self.write_and_read_back(&game, &mut Vec::new())?;
        }
        self.adopt(id, game);
        Ok(())
    }

    /// Steps the main state, and keeps what the view needs: the state before, and the events.
    fn step_in_view(&mut self, step: Step<'_>) -> Result<(), SessionError> {
        let (tick, playback, is_repeat) = (step.input.tick, step.playback, step.input.is_repeat);
        self.is_previous_stale = !(step.is_drawn && self.options.keeps_previous);
        if !self.is_previous_stale {
            match (&self.states.main, &mut self.previous) {
                (Some(current), Some(previous)) => current.copy_for_drawing(previous),
                (current, previous) => previous.clone_from(current),
            }
        }
        self.step(StateId::Main, step)?;
        self.tamper(tick);
        if !is_repeat {
            if let Some(cues) = &mut self.options.cues {
                cues.happen(tick, playback, &self.emitted);
            }
            self.record_events(tick, playback);
        }
        Ok(())
    }

    /// The same for a tick that has been predicted, with nothing computed or copied.
    fn confirm(&mut self, Confirm { state, tick, playback, is_drawn }: Confirm) {
        self.states.swap_with_main(state);
        self.is_previous_stale = !(is_drawn && self.options.keeps_previous);
        if !self.is_previous_stale {
            std::mem::swap(&mut self.previous, self.states.place(state));
        }
        self.tamper(tick);
        self.emitted.clear();
        if let Some(cues) = &mut self.options.cues {
            cues.confirm(tick, playback, &mut self.emitted);
        }
        self.record_events(tick, playback);
    }

    fn tamper(&mut self, tick: u64) {
        if let Some(game) = &mut self.states.main {
            for (_, tamper) in self.tampering.extract_if(.., |(at, _)| *at == tick) {
                tamper(game);
                self.was_tampered_with = true;
            }
        }
    }

    fn record_events(&mut self, tick: u64, playback: Playback) {
        // A rebuild has taken the match back, and these ticks run with other commands.
        if tick < std::mem::replace(&mut self.next_event_tick, tick + 1) {
            self.events.rewind(tick);
        }
        self.events.record(tick, playback, self.emitted.drain(..));
    }

    /// Leaves the tick's events in `emitted`.
    fn step(&mut self, id: StateId, step: Step<'_>) -> Result<(), SessionError> {
        let Step { input, context, .. } = step;
        let Version { number: version, ref types, .. } = self.options.version;
        let (Some(game), Some(setup)) = (self.states.place(id), &self.setup) else {
            return Err(SessionError::not_started());
        };
        // A panic on another state than the main one may have left some.
        self.commands.clear();
        for (seat, bytes) in &input.commands {
            // Bytes that are no command are the same on every peer, and every peer skips them.
            if let Ok(command) = (types.read_command)(bytes) {
                self.commands.push((*seat, command));
            }
        }
        let changes: Vec<_> = input
            .seats
            .iter()
            .map(|(seat, info)| Player::of(*seat, info, types.read_settings))
            .collect();
        self.emitted.clear();
        if let Some(phases) = &mut self.phases {
            phases.clear();
        }
        let mut tick = Tick {
            setup,
            commands: &self.commands,
            seat_changes: &changes,
            span: context.clock().span(),
            version,
            context,
            events: &mut self.emitted,
            phases: self.phases.as_mut(),
            outcome: None,
        };
        game.step(&mut tick);
        if let Some(outcome) = tick.outcome {
            let bytes = if self.is_replay {
                (types.write_outcome)(outcome)
            } else {
                self.outcome_layout.to_vec(&outcome)
            };
            context.finish(bytes.map_err(unsaved("outcome"))?);
        }
        Ok(())
    }
}

fn unsaved(what: &str) -> impl Fn(snapshot::Error) -> SessionError {
    move |error| SessionError::State(format!("can't save the {what}: {error}"))
}

fn read_setup<G: Game>(types: &OldVersion<G>, bytes: &[u8]) -> Result<G::Setup, SessionError> {
    let setup = (types.read_setup)(bytes)
        .map_err(|error| SessionError::Setup(format!("can't read the setup: {error}")))?;
    G::check(&setup).map_err(|error| SessionError::Setup(error.to_string()))?;
    Ok(setup)
}
