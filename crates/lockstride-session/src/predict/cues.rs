//! Events through rollbacks: each is predicted once, and then confirmed or cancelled once.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;

use lockstride_loop::Playback;

/// An event that a rollback moves by at most so many ticks is still the same one.
const SAME_WITHIN_TICKS: u64 = 4;

/// Names an event from its prediction to its confirmation, through any rollbacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CueId(u64);

impl CueId {
    /// As a number, which is new for each event of a session.
    pub fn number(self) -> u64 {
        self.0
    }
}

/// What a [`Cue`] says of its event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CueStage {
    /// A predicted tick has emitted it. Exactly one of the next two follows.
    Predicted,
    /// It was predicted, and has happened.
    Confirmed,
    /// It was predicted, and has not happened.
    Cancelled,
    /// It has happened without being predicted. Nothing follows.
    Unforeseen,
}

/// News of an event, for the view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cue<E> {
    /// The same in all the cues of one event.
    pub id: CueId,
    /// What is new.
    pub stage: CueStage,
    /// The tick that has emitted it, the last time that one did.
    pub tick: u64,
    /// How that tick came to run.
    pub playback: Playback,
    /// What the game emitted.
    pub event: E,
}

impl<E> Cue<E> {
    /// Whether this is the first that the view hears of the event: the moment to play its sound.
    pub fn is_new(&self) -> bool {
        matches!(self.stage, CueStage::Predicted | CueStage::Unforeseen)
    }

    /// Whether the event has happened for certain: the moment to say who has won.
    pub fn is_certain(&self) -> bool {
        matches!(self.stage, CueStage::Confirmed | CueStage::Unforeseen)
    }
}

/// Turns the events of a match's requests into cues. An adapter keeps one, for its own kind of event.
pub struct Cues<E> {
    /// Events with equal keys can be taken for each other.
    key: fn(&E) -> u64,
    copy: fn(&E) -> E,
    /// Of the predicted ticks that stand, oldest first.
    predicted: VecDeque<Cue<E>>,
    /// Of ticks that were rolled back, by key and tick. They may yet come again.
    doubtful: BTreeMap<(u64, u64, CueId), Cue<E>>,
    next_id: u64,
    news: Vec<Cue<E>>,
}

impl<E> Cues<E> {
    /// For events that these functions tell apart and copy.
    pub fn new(key: fn(&E) -> u64, copy: fn(&E) -> E) -> Self {
        let (predicted, doubtful) = Default::default();
        Self { key, copy, predicted, doubtful, next_id: 0, news: Vec::new() }
    }

    /// The cues since they were last cleared, oldest first.
    pub fn news(&self) -> &[Cue<E>] {
        &self.news
    }

    /// Takes them. Drop the result to clear them, as a frame begins.
    pub fn drain(&mut self) -> impl Iterator<Item = Cue<E>> {
        self.news.drain(..)
    }

    /// A step of a predicted state has emitted these. Call it for every such step.
    pub fn predict(&mut self, tick: u64, events: impl IntoIterator<Item = E>) {
        self.doubt(0..tick);
        for event in events {
            let (id, is_known) = self.identify(tick, &event);
            let cue = Cue { id, stage: CueStage::Predicted, tick, playback: Playback::Live, event };
            if !is_known {
                self.news.push(Cue { event: (self.copy)(&cue.event), ..cue });
            }
            self.predicted.push_back(cue);
        }
    }

    /// A predicted tick is confirmed, and is no repeat. Adds its events to `events`.
    pub fn confirm(&mut self, tick: u64, playback: Playback, events: &mut Vec<E>) {
        self.doubt(tick..u64::MAX);
        while let Some(cue) = self.predicted.pop_front_if(|cue| cue.tick == tick) {
            events.push((self.copy)(&cue.event));
            self.news.push(Cue { stage: CueStage::Confirmed, playback, ..cue });
        }
    }

    /// A step of the main state, which is no repeat, has emitted these.
    pub fn happen(&mut self, tick: u64, playback: Playback, events: &[E]) {
        self.doubt(0..0);
        for event in events {
            let (id, is_known) = self.identify(tick, event);
            let stage = if is_known { CueStage::Confirmed } else { CueStage::Unforeseen };
            self.news.push(Cue { id, stage, tick, playback, event: (self.copy)(event) });
        }
    }

    /// Ends a frame, with [`Match::open_ticks`](crate::Match::open_ticks). Cancels what can't come again.
    pub fn settle(&mut self, open: Range<u64>) {
        let drawn = open.end;
        self.doubt(open);
        let gone = self.doubtful.extract_if(.., |_, cue| cue.tick + SAME_WITHIN_TICKS < drawn);
        self.news.extend(gone.map(|(_, cue)| Cue { stage: CueStage::Cancelled, ..cue }));
    }

    /// Only these ticks' predictions still stand.
    fn doubt(&mut self, standing: Range<u64>) {
        let is_void = |cue: &mut Cue<E>| !standing.contains(&cue.tick);
        while let Some(cue) =
            self.predicted.pop_back_if(is_void).or_else(|| self.predicted.pop_front_if(is_void))
        {
            self.doubtful.insert(((self.key)(&cue.event), cue.tick, cue.id), cue);
        }
    }

    /// The event's id, and whether it has been predicted before.
    fn identify(&mut self, tick: u64, event: &E) -> (CueId, bool) {
        if !self.doubtful.is_empty() {
            let key = (self.key)(event);
            let first_within = |ticks: u64| {
                let from = (key, tick.saturating_sub(ticks), CueId(0));
                self.doubtful.range(from..(key, tick + ticks + 1, CueId(0))).next().map(|it| *it.0)
            };
            if let Some(found) = first_within(0).or_else(|| first_within(SAME_WITHIN_TICKS)) {
                self.doubtful.remove(&found);
                return (found.2, true);
            }
        }
        self.next_id += 1;
        (CueId(self.next_id), false)
    }
}

#[cfg(test)]
mod tests {
    use super::CueStage::*;
    use super::*;

    fn told(cues: &mut Cues<char>) -> Vec<(u64, CueStage, char)> {
        cues.drain().map(|cue| (cue.id.number(), cue.stage, cue.event)).collect()
    }

    #[test]
    fn an_event_keeps_its_id_when_a_rollback_moves_it_and_one_that_stays_away_is_cancelled() {
        let mut cues = Cues::new(|&event: &char| event.into(), Clone::clone);
        cues.predict(10, ['a', 'b']);
        cues.settle(10..11);
        assert_eq!(told(&mut cues), [(1, Predicted, 'a'), (2, Predicted, 'b')]);

        cues.happen(10, Playback::Live, &['c']);
        cues.predict(11, ['b', 'b']);
        cues.settle(11..12);
        assert_eq!(told(&mut cues), [(3, Unforeseen, 'c'), (4, Predicted, 'b')]);

        let mut confirmed = Vec::new();
        cues.confirm(11, Playback::Live, &mut confirmed);
        cues.settle(12..15);
        assert_eq!(
            told(&mut cues),
            [(2, Confirmed, 'b'), (4, Confirmed, 'b'), (1, Cancelled, 'a')]
        );
        assert_eq!(confirmed, ['b', 'b']);
    }
}
