//! Carries out a match's requests on a typed game.

use lockstride_loop::EventQueue;
use lockstride_proto::{MatchStart, Seat};
use lockstride_session::{Request, SessionError, StateId, Step};
use lockstride_state::{Listing, snapshot};

use crate::game::Phases;
use crate::{Game, Player, Start, Tick};

pub(crate) struct Simulation<G: Game> {
    pub(crate) setup: Option<G::Setup>,
    pub(crate) current: Option<G>,
    pub(crate) events: EventQueue<G::Event>,
    /// Kept even while it is stale, so that its memory is reused.
    previous: Option<G>,
    is_previous_stale: bool,
    /// For running ticks again after a desync.
    pub(crate) spare: Option<G>,
    options: Options<G>,
    rules_revision: u32,
    commands: Vec<(Seat, G::Command)>,
    emitted: Vec<G::Event>,
    /// For a test: the last tick's phases, if they are wanted.
    pub(crate) phases: Option<Phases>,
    /// A test's changes to the state, each with the tick after whose step it is made.
    pub(crate) tampering: Vec<(u64, Tamper<G>)>,
}

/// What one machine may choose without changing any result.
pub(crate) struct Options<G> {
    pub(crate) keeps_previous: bool,
    pub(crate) configure: Option<Configure<G>>,
}

type Configure<G> = Box<dyn Fn(&mut G) + Send + Sync>;
type Tamper<G> = Box<dyn FnOnce(&mut G) + Send + Sync>;

impl<G: Game> Simulation<G> {
    pub(crate) fn new(options: Options<G>, rules_revision: u32) -> Self {
        Self {
            setup: None,
            current: None,
            events: EventQueue::new(),
            previous: None,
            is_previous_stale: true,
            spare: None,
            options,
            rules_revision,
            commands: Vec::new(),
            emitted: Vec::new(),
            phases: None,
            tampering: Vec::new(),
        }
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
            Request::Prepare(setup) => self.setup = Some(read_setup::<G>(setup)?),
            Request::Start(id, start) => self.start(id, start)?,
            Request::Load(id, state) => self.load(id, state)?,
            Request::Step(StateId::Main, step) => self.step_in_view(step)?,
            Request::Step(StateId::Spare, step) => self.step(StateId::Spare, step)?,
            Request::Save(id, buffer) => self.save(id, buffer)?,
            // Without `restore`, which may well refuse a state that has gone wrong.
            Request::List(state, listing) => {
                *listing = snapshot::read::<G>(state).and_then(|game| Listing::of(&game)).ok();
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
        snapshot::write(game.as_ref().ok_or_else(SessionError::not_started)?, buffer)
            .map_err(|error| SessionError::State(format!("can't save the state: {error}")))
    }

    pub(crate) fn load(&mut self, id: StateId, state: &[u8]) -> Result<(), SessionError> {
        let _revision = self.enter_revision();
        let failed =
            |reason: String| SessionError::State(format!("can't load the state: {reason}"));
        let mut game: G = snapshot::read(state).map_err(|error| failed(error.to_string()))?;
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
        let seats = (0..=u8::MAX).map(Seat::new).zip(&start.seats);
        let start = Start {
            setup: self.setup.as_ref().ok_or_else(SessionError::not_started)?,
            players: seats.map(|(seat, info)| Player::of(seat, info)).collect(),
            seed: start.seed,
            tick_rate: start.rate,
        };
        let game = G::start(&start).map_err(|error| SessionError::Setup(error.to_string()))?;
        self.adopt(id, game);
        Ok(())
    }

    /// Steps the main state, and keeps what the view needs: the state before, and the events.
    fn step_in_view(&mut self, step: Step<'_>) -> Result<(), SessionError> {
        let (tick, playback) = (step.input.tick, step.playback);
        self.is_previous_stale = !(step.is_drawn && self.options.keeps_previous);
        if !self.is_previous_stale {
            self.previous.clone_from(&self.current);
        }
        self.step(StateId::Main, step)?;
        if let Some(game) = &mut self.current {
            for (_, tamper) in self.tampering.extract_if(.., |(at, _)| *at == tick) {
                tamper(game);
            }
        }
        self.events.record(tick, playback, self.emitted.drain(..));
        Ok(())
    }

    /// Leaves the tick's events in `emitted`.
    fn step(&mut self, id: StateId, step: Step<'_>) -> Result<(), SessionError> {
        let Step { input, context, .. } = step;
        let game = match id {
            StateId::Main => &mut self.current,
            StateId::Spare => &mut self.spare,
        };
        let (Some(game), Some(setup)) = (game, &self.setup) else {
            return Err(SessionError::not_started());
        };
        for (seat, bytes) in &input.commands {
            // Bytes that are no command are the same on every peer, and every peer skips them.
            if let Ok(command) = snapshot::read(bytes) {
                self.commands.push((*seat, command));
            }
        }
        let changes: Vec<_> =
            input.seats.iter().map(|(seat, info)| Player::of(*seat, info)).collect();
        self.emitted.clear();
        if let Some(phases) = &mut self.phases {
            phases.clear();
        }
        let mut tick = Tick {
            setup,
            commands: &self.commands,
            seat_changes: &changes,
            span: context.clock().span(),
            context,
            events: &mut self.emitted,
            phases: self.phases.as_mut(),
            outcome: None,
        };
        game.step(&mut tick);
        let outcome = tick.outcome;
        self.commands.clear();
        if let Some(outcome) = outcome {
            let bytes = snapshot::to_vec(&outcome)
                .map_err(|error| SessionError::State(format!("can't save the outcome: {error}")))?;
            context.finish(bytes);
        }
        Ok(())
    }
}

fn read_setup<G: Game>(bytes: &[u8]) -> Result<G::Setup, SessionError> {
    let setup = snapshot::read(bytes)
        .map_err(|error| SessionError::Setup(format!("can't read the setup: {error}")))?;
    G::check(&setup).map_err(|error| SessionError::Setup(error.to_string()))?;
    Ok(setup)
}
