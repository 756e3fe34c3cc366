//! Asking a relay without entering a room: for a page of its list, or how far away it is.

use std::task::{Poll, ready};
use std::time::Duration;

use super::types::PeerError;
use crate::listing::{Properties, RoomPage};
use crate::options::Identity;
use crate::text::InvalidValue;
use crate::transport::{Channel, Transport, TransportError, TransportEvent};
use crate::wire::{self, Answer, Greeting, Question, RelayMessage, Search};

/// How long a relay has for the handshake, and again for each answer.
const ANSWER_TIME: Duration = Duration::from_secs(10);
/// A frame ends whatever a relay sends.
const EVENTS_PER_FRAME: usize = 64;
/// The first answer may still wait for the handshake's last packets.
const PINGS: u32 = 4;

/// Fetches one page of a relay's list.
#[derive(Debug)]
pub struct PageRequest {
    search: Search,
    stage: Stage,
}

/// Measures the round trip to a relay.
#[derive(Debug, Default)]
pub struct Pinger {
    stage: Stage,
    answers: u32,
    shortest: Option<Duration>,
}

/// Of a connection that asks one question at a time.
#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Unconnected,
    Connecting {
        since: Duration,
    },
    Connected,
    Asking {
        since: Duration,
    },
}

impl PageRequest {
    /// For the first page of this game's rooms that have these properties.
    pub fn new(game: Identity, wanted: Properties) -> Result<Self, InvalidValue> {
        let search = Search { game, wanted, after: None };
        search.check().map(|()| Self { search, stage: Stage::Unconnected })
    }

    /// Starts over, for the page after the room of this name or else the first.
    pub fn restart(&mut self, after: Option<String>) {
        self.search.after = after;
        self.stage = Stage::Unconnected;
    }

    /// Goes on as far as it can without waiting. Once it is ready, the connection is closed.
    pub fn poll(
        &mut self,
        now: Duration,
        transport: &mut dyn Transport,
    ) -> Poll<Result<RoomPage, PeerError>> {
        let answer =
            ready!(self.stage.ask(now, transport, || Question::Rooms(self.search.clone())));
        transport.close();
        let (Answer::Rooms(page), _) = answer? else { return Poll::Ready(Err(no_answer())) };
        page.check(self.search.after.as_deref()).map_err(PeerError::Protocol)?;
        Poll::Ready(Ok(page))
    }
}

impl Pinger {
    /// Goes on as far as it can without waiting, and ends with the shortest round trip. A relay that
    /// would make no room is an error. Once it is ready, the connection is closed.
    pub fn poll(
        &mut self,
        now: Duration,
        transport: &mut dyn Transport,
    ) -> Poll<Result<Duration, PeerError>> {
        let result = loop {
            match ready!(self.stage.ask(now, transport, || Question::Ping)) {
                Ok((Answer::Pong { refusal: None }, took)) => {
                    let shortest = *self.shortest.insert(took.min(self.shortest.unwrap_or(took)));
                    self.answers += 1;
                    if self.answers >= PINGS {
                        break Ok(shortest);
                    }
                }
                Ok((Answer::Pong { refusal: Some(refusal) }, _)) => {
                    break Err(PeerError::Refused(refusal));
                }
                Ok(_) => break Err(no_answer()),
                Err(error) => break Err(error),
            }
        };
        transport.close();
        Poll::Ready(result)
    }

    /// The shortest round trip so far.
    pub fn shortest(&self) -> Option<Duration> {
        self.shortest
    }
}

impl Stage {
    /// The answer, and how long it took.
    fn ask(
        &mut self,
        now: Duration,
        transport: &mut dyn Transport,
        question: impl Fn() -> Question,
    ) -> Poll<Result<(Answer, Duration), PeerError>> {
        for _ in 0..EVENTS_PER_FRAME {
            match *self {
                Self::Unconnected => {
                    transport.connect();
                    *self = Self::Connecting { since: now };
                }
                Self::Connected => {
                    transport.send(Channel::Stream, &Greeting::Ask(question()).encode());
                    *self = Self::Asking { since: now };
                }
                Self::Connecting { .. } | Self::Asking { .. } => {}
            }
            match (*self, transport.poll()) {
                (_, None) => break,
                (_, Some(TransportEvent::Closed(error))) => {
                    return Poll::Ready(Err(PeerError::Unreachable(error)));
                }
                (Self::Connecting { .. }, Some(TransportEvent::Connected)) => {
                    *self = Self::Connected;
                }
                (Self::Asking { since }, Some(TransportEvent::Message(Channel::Stream, bytes))) => {
                    *self = Self::Connected;
                    return Poll::Ready(match wire::decode(&bytes) {
                        Some(RelayMessage::Answer(it)) => Ok((it, now.saturating_sub(since))),
                        Some(RelayMessage::Refused(refusal)) => Err(PeerError::Refused(refusal)),
                        _ => Err(no_answer()),
                    });
                }
                _ => {}
            }
        }
        match *self {
            Self::Connecting { since } | Self::Asking { since } if now >= since + ANSWER_TIME => {
                let error = TransportError::new("the relay doesn't answer");
                Poll::Ready(Err(PeerError::Unreachable(error)))
            }
            _ => Poll::Pending,
        }
    }
}

fn no_answer() -> PeerError {
    PeerError::Protocol(InvalidValue::new("a question got no answer that fits it"))
}
