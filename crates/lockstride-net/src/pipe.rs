//! A bounded queue of one connection's messages in one direction.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

use lockstride_proto::{Channel, MAX_DATAGRAM_BYTES, MAX_STREAM_MESSAGE_BYTES};

/// The stream backlog at which a connection is given up.
pub(crate) const STREAM_BACKLOG_BYTES: usize = 2 * 1024 * 1024;

/// The datagram backlog beyond which the oldest are dropped.
pub(crate) const DATAGRAM_BACKLOG_BYTES: usize = 128 * 1024;

/// What a message is charged beyond its bytes, so that empty ones can't pile up.
const MESSAGE_OVERHEAD_BYTES: usize = 64;

/// Messages on their way. Either end may be on any thread.
#[derive(Default)]
pub(crate) struct Pipe(Mutex<State>);

/// Why a pipe takes no more messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// What it holds is still to be delivered.
    Closed,
    /// A stream message didn't fit, so what it held is gone.
    Overflowed,
}

#[derive(Default)]
struct State {
    datagrams: Lane,
    stream: Lane,
    pushed: u64,
    ending: Option<Ending>,
    /// The tasks that wait for a change, once each.
    waiting: Vec<Waker>,
}

/// One channel's messages, each with its place among all that were pushed.
#[derive(Default)]
struct Lane {
    messages: VecDeque<(u64, Vec<u8>)>,
    bytes: usize,
}

impl Pipe {
    /// Adds a message without waiting. A stream message that can't be kept ends the pipe, since
    /// the stream must have no gaps.
    pub(crate) fn push(&self, channel: Channel, message: Vec<u8>) {
        let mut state = self.lock();
        state.push(channel, message);
        state.wake();
    }

    /// Adds a message, waiting for room if it is a stream message.
    pub(crate) async fn push_when_room(&self, channel: Channel, message: Vec<u8>) {
        if channel == Channel::Stream {
            self.until(|state| (state.ending.is_some() || state.has_room(&message)).then_some(()))
                .await;
        }
        self.push(channel, message);
    }

    /// Takes the oldest message. `Err` means that none is left and none will come.
    pub(crate) fn pop(&self) -> Result<Option<(Channel, Vec<u8>)>, Ending> {
        let mut state = self.lock();
        let Some((channel, message)) = state.pop_oldest() else {
            return state.ending.map_or(Ok(None), Err);
        };
        if channel == Channel::Stream {
            state.wake();
        }
        Ok(Some((channel, message)))
    }

    /// Takes the oldest message of one channel.
    pub(crate) fn pop_on(&self, channel: Channel) -> Option<Vec<u8>> {
        self.lock().lane(channel).pop()
    }

    /// Waits for a message on one channel. `None` means that none is left and none will come.
    pub(crate) async fn next_on(&self, channel: Channel) -> Option<Vec<u8>> {
        self.until(|state| match state.lane(channel).pop() {
            Some(message) => Some(Some(message)),
            None => state.ending.map(|_| None),
        })
        .await
    }

    /// Waits until it holds a message (`true`), or is empty for good (`false`).
    pub(crate) async fn filled(&self) -> bool {
        self.until(|state| {
            let filled = state.datagrams.bytes + state.stream.bytes > 0;
            (filled || state.ending.is_some()).then_some(filled)
        })
        .await
    }

    /// Refuses further messages.
    pub(crate) fn close(&self) {
        let mut state = self.lock();
        state.ending.get_or_insert(Ending::Closed);
        state.wake();
    }

    /// Waits until it takes no more messages.
    pub(crate) async fn ended(&self) -> Ending {
        self.until(|state| state.ending).await
    }

    async fn until<T>(&self, mut ready: impl FnMut(&mut State) -> Option<T>) -> T {
        poll_fn(|context| {
            let mut state = self.lock();
            if let Some(value) = ready(&mut state) {
                return Poll::Ready(value);
            }
            if !state.waiting.iter().any(|waker| waker.will_wake(context.waker())) {
                state.waiting.push(context.waker().clone());
            }
            Poll::Pending
        })
        .await
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn push(&mut self, channel: Channel, message: Vec<u8>) {
        if self.ending.is_some() {
            return;
        }
        match channel {
            Channel::Datagram if message.len() > MAX_DATAGRAM_BYTES => return,
            Channel::Datagram => {
                while self.datagrams.bytes + charge(&message) > DATAGRAM_BACKLOG_BYTES {
                    self.datagrams.pop();
                }
            }
            Channel::Stream => {
                if message.len() > MAX_STREAM_MESSAGE_BYTES || !self.has_room(&message) {
                    (self.datagrams, self.stream) = Default::default();
                    self.ending = Some(Ending::Overflowed);
                    return;
                }
            }
        }
        let place = self.pushed;
        self.pushed += 1;
        let lane = self.lane(channel);
        lane.bytes += charge(&message);
        lane.messages.push_back((place, message));
    }

    fn pop_oldest(&mut self) -> Option<(Channel, Vec<u8>)> {
        let place = |lane: &Lane| lane.messages.front().map_or(u64::MAX, |(place, _)| *place);
        let datagram_first = place(&self.datagrams) < place(&self.stream);
        let channel = if datagram_first { Channel::Datagram } else { Channel::Stream };
        Some((channel, self.lane(channel).pop()?))
    }

    fn wake(&mut self) {
        self.waiting.drain(..).for_each(Waker::wake);
    }

    fn has_room(&self, message: &[u8]) -> bool {
        self.stream.bytes + charge(message) <= STREAM_BACKLOG_BYTES
    }

    fn lane(&mut self, channel: Channel) -> &mut Lane {
        match channel {
            Channel::Datagram => &mut self.datagrams,
            Channel::Stream => &mut self.stream,
        }
    }
}

impl Lane {
    fn pop(&mut self) -> Option<Vec<u8>> {
        let (_, message) = self.messages.pop_front()?;
        self.bytes -= charge(&message);
        Some(message)
    }
}

fn charge(message: &[u8]) -> usize {
    message.len() + MESSAGE_OVERHEAD_BYTES
}
