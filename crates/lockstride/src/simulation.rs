//! Carries out a match's requests on a typed game.

use lockstride_loop::EventQueue;
use lockstride_proto::{MatchStart, Seat};
use lockstride_session::{Request, SessionError, Step};
use lockstride_state::{Listing, snapshot};

use crate::tick::Phases;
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
        let Request::Step(step) = request else { return self.serve(request) };
        let (tick, playback) = (step.input.tick, step.playback);
        self.is_previous_stale = !(step.is_drawn && self.options.keeps_previous);
        if !self.is_previous_stale {
            self.previous.clone_from(&self.current);
        }
        self.step(step)?;
        for (_, tamper) in self.tampering.extract_if(.., |(at, _)| *at == tick) {
            self.current.as_mut().map(tamper);
        }
        self.events.record(tick, playback, self.emitted.drain(..));
        Ok(())
    }

    /// The same on the spare state, which nobody sees.
    pub(crate) fn do_chore(&mut self, request: Request<'_>) -> Result<(), SessionError> {
        let was_previous_stale = self.is_previous_stale;
        std::mem::swap(&mut self.current, &mut self.spare);
        let result = self.serve(request);
        std::mem::swap(&mut self.current, &mut self.spare);
        self.is_previous_stale = was_previous_stale;
        self.emitted.clear();
        result
    }

    pub(crate) fn save(&self, buffer: &mut Vec<u8>) -> Result<(), SessionError> {
        let _revision = self.enter_revision();
        let game = self.current.as_ref().ok_or_else(SessionError::not_started)?;
        snapshot::write(game, buffer)
            .map_err(|error| SessionError::State(format!("can't save the state: {error}")))
    }

    pub(crate) fn load(&mut self, state: &[u8]) -> Result<(), SessionError> {
        let _revision = self.enter_revision();
        let failed =
            |reason: String| SessionError::State(format!("can't load the state: {reason}"));
        let mut game: G = snapshot::read(state).map_err(|error| failed(error.to_string()))?;
        game.restore(self.setup.as_ref().ok_or_else(SessionError::not_started)?)
            .map_err(|error| failed(error.to_string()))?;
        self.adopt(game);
        Ok(())
    }

    fn serve(&mut self, request: Request<'_>) -> Result<(), SessionError> {
        match request {
            Request::Prepare(setup) => self.setup = Some(read_setup::<G>(setup)?),
            Request::Start(start) => self.start(start)?,
            Request::Load(state) => self.load(state)?,
            Request::Step(step) => self.step(step)?,
            Request::Save(buffer) => self.save(buffer)?,
            // Without `restore`, which may well refuse a state that has gone wrong.
            Request::List(state, listing) => {
                *listing = snapshot::read::<G>(state).and_then(|game| Listing::of(&game)).ok();
            }
        }
        Ok(())
    }

    fn adopt(&mut self, mut game: G) {
        if let Some(configure) = &self.options.configure {
            configure(&mut game);
        }
        (self.current, self.is_previous_stale) = (Some(game), true);
    }

    fn start(&mut self, start: &MatchStart) -> Result<(), SessionError> {
        let seats = (0..=u8::MAX).map(Seat::new).zip(&start.seats);
        let start = Start {
            setup: self.setup.as_ref().ok_or_else(SessionError::not_started)?,
            players: seats.map(|(seat, info)| Player::of(seat, info)).collect(),
            seed: start.seed,
            tick_rate: start.rate,
        };
        let game = G::start(&start).map_err(|error| SessionError::Setup(error.to_string()))?;
        self.adopt(game);
        Ok(())
    }

    fn step(&mut self, step: Step<'_>) -> Result<(), SessionError> {
        let Step { input, context, .. } = step;
        let (game, setup) =
            self.current.as_mut().zip(self.setup.as_ref()).ok_or_else(SessionError::not_started)?;
        // Bytes that are no command are the same on every peer, and every peer skips them.
        let decoded = input
            .commands
            .iter()
            .filter_map(|(seat, bytes)| Some((*seat, snapshot::read(bytes).ok()?)));
        self.commands.extend(decoded);
        let changes: Vec<_> =
            input.seats.iter().map(|(seat, info)| Player::of(*seat, info)).collect();
        self.phases.iter_mut().for_each(Vec::clear);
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
        let outcome = tick.outcome.map(|outcome| snapshot::to_vec(&outcome)).transpose();
        self.commands.clear();
        let outcome = outcome
            .map_err(|error| SessionError::State(format!("can't save the outcome: {error}")))?;
        outcome.into_iter().for_each(|outcome| context.finish(outcome));
        Ok(())
    }
}

fn read_setup<G: Game>(bytes: &[u8]) -> Result<G::Setup, SessionError> {
    let setup = snapshot::read(bytes)
        .map_err(|error| SessionError::Setup(format!("can't read the setup: {error}")))?;
    G::check(&setup).map_err(|error| SessionError::Setup(error.to_string()))?;
    Ok(setup)
}
