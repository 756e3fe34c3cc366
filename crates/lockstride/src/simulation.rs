//! Carries out a match's requests on a typed game.

use lockstride_loop::EventQueue;
use lockstride_proto::{MatchStart, Seat};
use lockstride_session::{Request, SessionError, StateId, Step};
use lockstride_state::{Layout, Listing, StateWriter, snapshot};

use crate::game::Phases;
use crate::versions::Version;
use crate::{Game, OldVersion, Player, Start, Tick};

pub(crate) struct Simulation<G: Game> {
    pub(crate) setup: Option<G::Setup>,
    pub(crate) current: Option<G>,
    pub(crate) events: EventQueue<G::Event>,
    /// After the last tick whose events were recorded.
    next_event_tick: u64,
    /// Kept even while it is stale, so that its memory is reused.
    previous: Option<G>,
    is_previous_stale: bool,
    /// For running ticks again after a desync.
    pub(crate) spare: Option<G>,
    options: Options<G>,
    rules_revision: u32,
    /// What a replay's recording has written stands, even where it would be refused now.
    is_replay: bool,
    state_writer: StateWriter,
    pub(crate) command_layout: Layout,
    outcome_layout: Layout,
    commands: Vec<(Seat, G::Command)>,
    emitted: Vec<G::Event>,
    /// For a test: the last tick's phases, if they are wanted.
    pub(crate) phases: Option<Phases>,
    /// A test's changes to the state, each with the tick after whose step it is made.
    pub(crate) tampering: Vec<(u64, Tamper<G>)>,
}

/// What a builder says of the game's side of a session.
pub(crate) struct Options<G: Game> {
    pub(crate) version: Version<G>,
    pub(crate) keeps_previous: bool,
    pub(crate) configure: Option<Configure<G>>,
}

impl<G: Game> Default for Options<G> {
    fn default() -> Self {
        Self { version: Version::today(), keeps_previous: true, configure: None }
    }
}

type Configure<G> = Box<dyn Fn(&mut G) + Send + Sync>;
type Tamper<G> = Box<dyn FnOnce(&mut G) + Send + Sync>;

impl<G: Game> Simulation<G> {
    pub(crate) fn new(options: Options<G>, rules_revision: u32, is_replay: bool) -> Self {
        Self {
            setup: None,
            current: None,
            events: EventQueue::new(),
            next_event_tick: 0,
            previous: None,
            is_previous_stale: true,
            spare: None,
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
        }
    }

    /// How the match's bytes are laid out: as today, except in the replay of an older version.
    pub(crate) fn types(&self) -> &OldVersion<G> {
        &self.options.version.types
    }

    /// The state one tick before the current one, or else the current one.
    pub(crate) fn previous(&self) -> Option<&G> {
        if self.is_previous_stale { self.current.as_ref() } else { self.previous.as_ref() }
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
        let game = match id {
            StateId::Main => &self.current,
            StateId::Spare => &self.spare,
        };
        let game = game.as_ref().ok_or_else(SessionError::not_started)?;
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
        let game = self.current.as_ref().ok_or_else(SessionError::not_started)?;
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
        match id {
            StateId::Main => {
                self.current = Some(game);
                self.is_previous_stale = true;
            }
            StateId::Spare => self.spare = Some(game),
        }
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
            match (&self.current, &mut self.previous) {
                (Some(current), Some(previous)) => current.copy_for_drawing(previous),
                (current, previous) => previous.clone_from(current),
            }
        }
        self.step(StateId::Main, step)?;
        if let Some(game) = &mut self.current {
            for (_, tamper) in self.tampering.extract_if(.., |(at, _)| *at == tick) {
                tamper(game);
            }
        }
        if !is_repeat {
            // A rebuild has taken the match back, and these ticks run with other commands.
            if tick < std::mem::replace(&mut self.next_event_tick, tick + 1) {
                self.events.rewind(tick);
            }
            self.events.record(tick, playback, self.emitted.drain(..));
        }
        Ok(())
    }

    /// Leaves the tick's events in `emitted`.
    fn step(&mut self, id: StateId, step: Step<'_>) -> Result<(), SessionError> {
        let Step { input, context, .. } = step;
        let Version { number: version, ref types, .. } = self.options.version;
        let game = match id {
            StateId::Main => &mut self.current,
            StateId::Spare => &mut self.spare,
        };
        let (Some(game), Some(setup)) = (game, &self.setup) else {
            return Err(SessionError::not_started());
        };
        // A panic on the spare state may have left some.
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
