//! What a session keeps of its events, from the step that emits them to their cues.

use std::ops::Range;

use lockstride_session::{Cues, Request, StateId};

#[derive(Clone)]
pub(super) struct Event {
    pub(super) key: u64,
    pub(super) bytes: Box<[u8]>,
}

/// A session's events.
pub(super) struct Events {
    /// By the request that is out.
    pub(super) emitted: Vec<Event>,
    pub(super) sorted: Cues<Event>,
}

impl Events {
    pub(super) fn new() -> Self {
        Self { emitted: Vec::new(), sorted: Cues::new(|event| event.key, Event::clone) }
    }

    pub(super) fn len(&self) -> usize {
        self.sorted.news().len()
    }

    pub(super) fn begin_frame(&mut self) {
        drop(self.sorted.drain());
    }

    /// The game has carried out this request, or has failed one.
    pub(super) fn end_request(&mut self, done: Option<Request<'_>>) {
        match done {
            Some(Request::Step(StateId::Predicted(_), step)) => {
                self.sorted.predict(step.input.tick, self.emitted.drain(..));
            }
            Some(Request::Step(StateId::Main, step)) if !step.input.is_repeat => {
                self.sorted.happen(step.input.tick, step.playback, &self.emitted);
            }
            Some(Request::Confirm(it)) => {
                self.sorted.confirm(it.tick, it.playback, &mut self.emitted)
            }
            _ => {}
        }
        self.emitted.clear();
    }

    pub(super) fn end_frame(&mut self, open_ticks: Range<u64>) {
        self.sorted.settle(open_ticks);
    }
}
