//! A peer's connection to its relay: making it, noticing its loss, and making it again.

use std::collections::VecDeque;
use std::time::Duration;

use super::{PeerError, PeerOutput, Traffic};
use crate::lane::{Lane, Urgency};
use crate::transport::{Channel, TransportError};
use crate::wire::{self, Hello, Input, Request};

/// An open connection is given up after this much silence, plus two round trips.
const SILENCE: Duration = Duration::from_millis(1500);
/// How long a hello waits for its answer at the most, and at first if there will be another try.
const GREETING_TIME: Duration = Duration::from_secs(15);
const FIRST_GREETING_TIME: Duration = Duration::from_secs(3);
/// Only for a transport that never answers.
const CONNECT_TIME: Duration = Duration::from_secs(20);
/// Twice what all 64 seats may have on their way: a relay that lets more pile up isn't listening.
const MAX_BACKLOG_BYTES: usize = 16 * 1024 * 1024;
const RETRY_DELAY: Duration = Duration::from_millis(200);
/// A longer gap between two frames is this process's own freeze, and no fault of the relay's.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

pub(super) struct Connection {
    state: State,
    now: Duration,
    last_frame: Option<Duration>,
    /// How long it has been in this state without a word from the relay.
    silence: Duration,
    /// How long it has been since it was last open, and how long that may get.
    outage: Duration,
    patience: Duration,
    reconnect_timeout: Duration,
    was_open: bool,
    traffic: Traffic,
    outputs: VecDeque<PeerOutput>,
    unsent_bytes: usize,
}

enum State {
    Resting { time: Duration },
    Connecting,
    Greeting(Box<Lane>),
    Open(Box<Lane>),
    Ended(PeerError),
}

impl Connection {
    pub(super) fn new(has_token: bool, reconnect_timeout: Duration) -> Self {
        Self {
            state: State::Resting { time: Duration::ZERO },
            now: Duration::ZERO,
            last_frame: None,
            silence: Duration::ZERO,
            outage: Duration::ZERO,
            // A new process with a token waits too, as its relay may be restarting.
            patience: if has_token { reconnect_timeout } else { Duration::ZERO },
            reconnect_timeout,
            was_open: false,
            traffic: Traffic::default(),
            outputs: VecDeque::new(),
            unsent_bytes: 0,
        }
    }

    /// The latest time given, so it never runs backwards.
    pub(super) fn now(&self) -> Duration {
        self.now
    }

    pub(super) fn set_time(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.state, State::Open(_))
    }

    pub(super) fn was_open(&self) -> bool {
        self.was_open
    }

    pub(super) fn error(&self) -> Option<&PeerError> {
        match &self.state {
            State::Ended(error) => Some(error),
            _ => None,
        }
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.traffic
    }

    pub(super) fn poll_output(&mut self) -> Option<PeerOutput> {
        let output = self.outputs.pop_front()?;
        if let PeerOutput::Send(_, message) = &output {
            self.unsent_bytes -= message.len();
        }
        Some(output)
    }

    /// The bytes that wait for the transport.
    pub(super) fn unsent_bytes(&self) -> usize {
        self.unsent_bytes
    }

    pub(super) fn lane(&mut self) -> Option<&mut Lane> {
        match &mut self.state {
            State::Greeting(lane) | State::Open(lane) => Some(lane),
            _ => None,
        }
    }

    pub(super) fn advance(&mut self, now: Duration) {
        self.set_time(now);
        let last = self.last_frame.replace(self.now).unwrap_or(self.now);
        let elapsed = (self.now - last).min(LONGEST_FRAME);
        self.silence += elapsed;
        self.outage += elapsed;
        let limit = match &self.state {
            State::Ended(_) => return,
            State::Resting { time } if self.silence >= *time => {
                self.outputs.push_back(PeerOutput::Connect);
                return self.enter(State::Connecting);
            }
            State::Resting { .. } => return,
            State::Connecting => CONNECT_TIME,
            State::Greeting(_) if self.outage >= self.patience => GREETING_TIME,
            State::Greeting(_) => (FIRST_GREETING_TIME + self.outage / 4).min(GREETING_TIME),
            State::Open(lane) if lane.backlog() > MAX_BACKLOG_BYTES => Duration::ZERO,
            State::Open(lane) => {
                self.outage = Duration::ZERO;
                self.traffic.round_trip = lane.path().round_trip().unwrap_or_default();
                SILENCE + 2 * lane.path().high_round_trip().min(SILENCE)
            }
        };
        if self.silence >= limit {
            self.lose(TransportError::new("the relay doesn't answer"));
        }
    }

    /// Says hello, if a connection was being made.
    pub(super) fn greet(&mut self, hello: &Hello) {
        if matches!(self.state, State::Connecting) {
            self.enter(State::Greeting(Box::new(Lane::new(self.now))));
            self.send(Channel::Stream, hello.encode());
        }
    }

    /// The relay has let this peer in. False if it wasn't waiting for that.
    pub(super) fn open(&mut self) -> bool {
        let (state, is_opened) = match std::mem::replace(&mut self.state, State::Connecting) {
            State::Greeting(lane) => (State::Open(lane), true),
            other => (other, false),
        };
        self.state = state;
        self.was_open = true;
        self.renew_patience();
        is_opened
    }

    /// The relay has shown that it knows this peer, so it is worth waiting for.
    pub(super) fn renew_patience(&mut self) {
        (self.outage, self.patience) = (Duration::ZERO, self.reconnect_timeout);
    }

    pub(super) fn hear(&mut self, message: &[u8]) {
        self.silence = Duration::ZERO;
        self.traffic.bytes_down += message.len() as u64;
    }

    /// Tries again, unless that is pointless or has been tried for too long.
    pub(super) fn lose(&mut self, error: TransportError) {
        if matches!(self.state, State::Ended(_) | State::Resting { .. }) {
            return;
        }
        if error.is_permanent() || !self.is_open() && self.outage >= self.patience {
            return self.end(match self.was_open {
                true => PeerError::Lost(error),
                false => PeerError::Unreachable(error),
            });
        }
        let time = if self.is_open() { Duration::ZERO } else { RETRY_DELAY };
        self.outputs.push_back(PeerOutput::Close);
        self.enter(State::Resting { time });
    }

    pub(super) fn end(&mut self, error: PeerError) {
        if self.error().is_none() {
            self.outputs.push_back(PeerOutput::Close);
            self.enter(State::Ended(error));
        }
    }

    pub(super) fn request(&mut self, request: &Request) {
        if self.lane().is_some() {
            self.send(Channel::Stream, wire::encode(request));
        }
    }

    pub(super) fn push(&mut self, input: &Input, urgency: Urgency) {
        if let State::Open(lane) = &mut self.state {
            lane.push(self.now, input, urgency);
        }
    }

    pub(super) fn transmit(&mut self) {
        while let State::Open(lane) = &mut self.state
            && let Some(datagram) = lane.transmit(self.now)
        {
            self.send(Channel::Datagram, datagram);
        }
    }

    fn send(&mut self, channel: Channel, message: Vec<u8>) {
        self.traffic.bytes_up += message.len() as u64;
        self.unsent_bytes += message.len();
        self.outputs.push_back(PeerOutput::Send(channel, message));
    }

    fn enter(&mut self, state: State) {
        (self.state, self.silence) = (state, Duration::ZERO);
    }
}
