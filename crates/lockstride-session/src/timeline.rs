//! A timeline: one state of the game, with its tick and its hash, and the request that is out for it.
//!
//! The game holds the state itself. A timeline knows nothing of where its inputs come from or what
//! becomes of its snapshots, so live play, playback and a desync's rerun each drive one the same way:
//! begin something, hand out [`Timeline::request`], and call [`Timeline::finish`] once it is done.

use lockstride_loop::Playback;
use lockstride_proto::{MatchStart, TickInput};
use lockstride_state::snapshot;

use crate::context::Context;
use crate::error::SessionError;
use crate::machine::{StateMachine, machine};
use crate::request::{Confirm, Request, StateId, Step};
use crate::snapshot::Snapshot;

pub(crate) struct Timeline {
    id: StateId,
    state: State,
}

/// The engine's half of a state.
struct Head {
    context: Context,
    /// The chained hash, as of the last state that was hashed.
    hash: u64,
}

#[derive(Default)]
enum State {
    /// The game has no state yet.
    #[default]
    Empty,
    /// `old` is what stands if the game refuses.
    Starting {
        head: Head,
        old: Option<Head>,
        start: MatchStart,
    },
    Loading {
        head: Head,
        old: Option<Head>,
        bytes: Vec<u8>,
        game_offset: usize,
        from: LoadFrom,
    },
    /// No request is out.
    Ready(Head),
    Stepping {
        head: Head,
        input: TickInput,
        playback: Playback,
        is_drawn: bool,
    },
    /// `after` goes with the predicted state that takes this one's place.
    Confirming {
        head: Head,
        input: TickInput,
        after: Context,
        confirm: Confirm,
    },
    Saving {
        head: Head,
        bytes: Vec<u8>,
        after: SaveAfter,
    },
    /// The game has failed within a tick, so its state is none that a match could go on from.
    Torn(Head),
}

machine!("Timeline", State: Empty, Starting, Loading, Ready, Stepping, Confirming, Saving, Torn);

/// Where a loaded state comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LoadFrom {
    /// This match: a peer, a keyframe or the ring.
    Match,
    /// A save, which the game may migrate as it loads it. So it is saved again at once, and only
    /// those bytes are recorded or given to peers. The hash stays the save's.
    Save,
}

/// What came before a save, which decides what becomes of its bytes.
enum SaveAfter {
    Start(MatchStart),
    Load,
    Step(TickInput),
    Nothing,
}

/// What a timeline has done.
pub(crate) enum Done {
    Started(MatchStart, Snapshot),
    Loaded(Snapshot),
    /// With the state after it, if that is one of those that are hashed.
    Stepped(TickInput, Option<Snapshot>),
    Saved(Snapshot),
}

impl Timeline {
    pub(crate) fn new(id: StateId) -> Self {
        Self { id, state: State::Empty }
    }

    /// Begins to make the first state.
    pub(crate) fn start(&mut self, start: MatchStart) {
        let head = Head { context: Context::new(&start), hash: 0 };
        self.state.change(|idle| (State::Starting { head, old: idle.into_head(), start }, ()));
    }

    /// Begins to replace the state.
    pub(crate) fn load(
        &mut self,
        hash: u64,
        bytes: Vec<u8>,
        from: LoadFrom,
    ) -> Result<(), SessionError> {
        let (context, game) = Context::split(&bytes)?;
        let (head, game_offset) = (Head { context, hash }, bytes.len() - game.len());
        self.state.change(|idle| {
            (State::Loading { head, old: idle.into_head(), bytes, game_offset, from }, Ok(()))
        })
    }

    /// Begins a tick, unless the input doesn't fit the state.
    pub(crate) fn step(
        &mut self,
        mut input: TickInput,
        playback: Playback,
        is_drawn: bool,
    ) -> Result<(), SessionError> {
        self.state.change(|idle| match idle.into_head() {
            Some(mut head) => match head.context.begin_tick(&mut input) {
                Ok(()) => (State::Stepping { head, input, playback, is_drawn }, Ok(())),
                Err(error) => (State::Ready(head), Err(error)),
            },
            None => (State::Empty, Err(SessionError::not_started())),
        })
    }

    /// Begins a tick that has been predicted from this state, with this input.
    pub(crate) fn confirm(&mut self, mut input: TickInput, after: Context, confirm: Confirm) {
        self.state.change(|idle| {
            let mut head = idle.into_head().expect("a tick was predicted from it");
            head.context.begin_tick(&mut input).expect("it fitted when it was predicted");
            (State::Confirming { head, input, after, confirm }, ())
        });
    }

    /// Begins to save the state without hashing it.
    pub(crate) fn save(&mut self) -> Result<(), SessionError> {
        self.state.change(|idle| match idle.into_head() {
            Some(head) => (State::saving(head, Vec::new(), SaveAfter::Nothing), Ok(())),
            None => (State::Empty, Err(SessionError::not_started())),
        })
    }

    /// The game has carried out the request. Either another follows, or this says what is done.
    /// `buffer` gives an empty one to save into.
    pub(crate) fn finish(
        &mut self,
        snapshot_interval: u32,
        buffer: impl FnOnce() -> Vec<u8>,
    ) -> Option<Done> {
        self.state.change(|state| match state {
            State::Starting { head, start, .. } => {
                (State::saving(head, buffer(), SaveAfter::Start(start)), None)
            }
            State::Loading { head, from: LoadFrom::Save, .. } => {
                (State::saving(head, buffer(), SaveAfter::Load), None)
            }
            State::Loading { head, bytes, from: LoadFrom::Match, .. } => {
                let done = Done::Loaded(head.snapshot(bytes));
                (State::Ready(head), Some(done))
            }
            State::Stepping { mut head, input, .. } => {
                head.context.end_tick();
                State::after_tick(head, input, snapshot_interval, buffer)
            }
            State::Confirming { head, input, after, .. } => {
                State::after_tick(Head { context: after, ..head }, input, snapshot_interval, buffer)
            }
            State::Saving { mut head, bytes, after } => {
                let done = match after {
                    SaveAfter::Start(start) => Done::Started(start, head.hash_in(bytes)),
                    SaveAfter::Step(input) => Done::Stepped(input, Some(head.hash_in(bytes))),
                    SaveAfter::Load => Done::Loaded(head.snapshot(bytes)),
                    SaveAfter::Nothing => Done::Saved(head.snapshot(bytes)),
                };
                (State::Ready(head), Some(done))
            }
            idle @ (State::Empty | State::Ready(_) | State::Torn(_)) => (idle, None),
        })
    }

    /// The game has not carried out the request, if one is out, and never will. Gives the input of
    /// the tick that this leaves unfinished.
    pub(crate) fn abandon(&mut self) -> Option<TickInput> {
        self.state.change(|state| {
            match state {
                // The game still has its old state, which can then be saved.
                State::Starting { old, .. } | State::Loading { old, .. } => {
                    (old.map_or(State::Empty, State::Ready), None)
                }
                State::Stepping { head, input, .. } | State::Confirming { head, input, .. } => {
                    (State::Torn(head), Some(input))
                }
                State::Saving { head, after: SaveAfter::Step(input), .. } => {
                    (State::Ready(head), Some(input))
                }
                State::Saving { head, .. } => (State::Ready(head), None),
                idle @ (State::Empty | State::Ready(_) | State::Torn(_)) => (idle, None),
            }
        })
    }

    /// The request that is out.
    pub(crate) fn request(&mut self) -> Option<Request<'_>> {
        match &mut self.state {
            State::Empty | State::Ready(_) | State::Torn(_) => None,
            State::Starting { start, .. } => Some(Request::Start(self.id, start)),
            State::Loading { bytes, game_offset, .. } => {
                Some(Request::Load(self.id, &bytes[*game_offset..]))
            }
            State::Stepping { head, input, playback, is_drawn } => {
                let step = Step {
                    input,
                    context: &mut head.context,
                    playback: *playback,
                    is_drawn: *is_drawn,
                };
                Some(Request::Step(self.id, step))
            }
            State::Confirming { confirm, .. } => Some(Request::Confirm(*confirm)),
            State::Saving { bytes, .. } => Some(Request::Save(self.id, bytes)),
        }
    }

    /// Whether a request is out.
    pub(crate) fn is_busy(&self) -> bool {
        !matches!(self.state, State::Empty | State::Ready(_) | State::Torn(_))
    }

    pub(crate) fn is_torn(&self) -> bool {
        matches!(self.state, State::Torn(_))
    }

    /// The input of the tick that is running, with only the seats whose status changes.
    pub(crate) fn input(&self) -> Option<&TickInput> {
        match &self.state {
            State::Stepping { input, .. } | State::Confirming { input, .. } => Some(input),
            _ => None,
        }
    }

    pub(crate) fn context(&self) -> Option<&Context> {
        self.head().map(|head| &head.context)
    }

    /// How many ticks the state has run.
    pub(crate) fn tick(&self) -> u64 {
        self.context().map_or(0, |context| context.clock().tick())
    }

    pub(crate) fn hash(&self) -> u64 {
        self.head().map_or(0, |head| head.hash)
    }

    /// How the match ended, in the game's bytes.
    pub(crate) fn outcome(&self) -> Option<&[u8]> {
        self.context()?.outcome()
    }

    fn head(&self) -> Option<&Head> {
        match &self.state {
            State::Empty => None,
            State::Starting { head, .. }
            | State::Loading { head, .. }
            | State::Ready(head)
            | State::Stepping { head, .. }
            | State::Confirming { head, .. }
            | State::Saving { head, .. }
            | State::Torn(head) => Some(head),
        }
    }
}

impl State {
    fn after_tick(
        head: Head,
        input: TickInput,
        snapshot_interval: u32,
        buffer: impl FnOnce() -> Vec<u8>,
    ) -> (Self, Option<Done>) {
        if head.context.is_hashed(snapshot_interval) {
            (Self::saving(head, buffer(), SaveAfter::Step(input)), None)
        } else {
            (Self::Ready(head), Some(Done::Stepped(input, None)))
        }
    }

    fn saving(head: Head, mut bytes: Vec<u8>, after: SaveAfter) -> Self {
        head.context.write(&mut bytes);
        Self::Saving { head, bytes, after }
    }

    /// To begin something new from.
    fn into_head(self) -> Option<Head> {
        match self {
            Self::Empty => None,
            Self::Ready(head) => Some(head),
            other => unreachable!("a timeline that is {} can't begin anything", other.name()),
        }
    }
}

impl Head {
    /// Adds this state's bytes to the chain of hashes.
    fn hash_in(&mut self, bytes: Vec<u8>) -> Snapshot {
        self.hash = snapshot::chain(self.hash, snapshot::hash(&bytes));
        self.snapshot(bytes)
    }

    fn snapshot(&self, bytes: Vec<u8>) -> Snapshot {
        Snapshot { tick: self.context.clock().tick(), hash: self.hash, bytes }
    }
}

#[cfg(test)]
mod tests {
    use lockstride_proto::SeatInfo;

    use super::*;

    /// Carries out requests, for a game whose whole state is `game`.
    fn serve(timeline: &mut Timeline, game: u8) -> Done {
        loop {
            if let Request::Save(_, bytes) = timeline.request().unwrap() {
                bytes.push(game);
            }
            if let Some(done) = timeline.finish(2, Vec::new) {
                return done;
            }
        }
    }

    fn started() -> (Timeline, Snapshot) {
        let mut timeline = Timeline::new(StateId::Main);
        timeline.start(MatchStart { seed: 1, rate: 20, seats: vec![SeatInfo::default()] });
        let Done::Started(_, first) = serve(&mut timeline, 7) else { panic!("it has not started") };
        (timeline, first)
    }

    fn begin_tick(timeline: &mut Timeline, tick: u64) -> Result<(), SessionError> {
        timeline.step(TickInput { tick, rate: 20, ..TickInput::default() }, Playback::Live, false)
    }

    #[test]
    fn a_second_timeline_repeats_the_hashes_of_the_first() {
        let (mut main, first) = started();
        let mut spare = Timeline::new(StateId::Spare);
        spare.load(first.hash, first.bytes, LoadFrom::Match).unwrap();
        assert_eq!(spare.request().unwrap().state(), Some(StateId::Spare));
        serve(&mut spare, 7);
        for timeline in [&mut main, &mut spare] {
            begin_tick(timeline, 0).unwrap();
            assert!(matches!(serve(timeline, 8), Done::Stepped(_, None)));
            begin_tick(timeline, 1).unwrap();
            assert!(matches!(serve(timeline, 9), Done::Stepped(_, Some(_))));
        }
        assert_eq!((spare.tick(), spare.hash()), (2, main.hash()));
        assert_ne!(main.hash(), first.hash);
    }

    #[test]
    fn a_save_is_written_again_as_the_game_now_has_it_and_keeps_its_hash() {
        let (_, save) = started();
        let mut timeline = Timeline::new(StateId::Main);
        timeline.load(save.hash, save.bytes, LoadFrom::Save).unwrap();
        let Done::Loaded(migrated) = serve(&mut timeline, 70) else { panic!("it has not loaded") };
        assert_eq!((migrated.hash, migrated.bytes.last()), (save.hash, Some(&70)));
    }

    #[test]
    fn a_refused_load_or_input_leaves_the_state_and_a_failed_tick_tears_it() {
        let (mut timeline, first) = started();
        timeline.load(99, first.bytes, LoadFrom::Match).unwrap();
        timeline.abandon();
        assert!(begin_tick(&mut timeline, 5).is_err());
        assert_eq!((timeline.hash(), timeline.is_torn()), (first.hash, false));
        begin_tick(&mut timeline, 0).unwrap();
        assert_eq!(timeline.abandon().map(|input| input.tick), Some(0));
        assert!(timeline.is_torn());
    }
}
