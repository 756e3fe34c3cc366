//! A peer's connection to its relay: making it, noticing its loss, and making it again.

use std::collections::VecDeque;
use std::time::Duration;

use super::types::{PeerError, PeerOutput, Traffic};
use super::watchdog::{Finding, Watchdog};
use crate::invariant;
use crate::invariant::Violation;
use crate::lane::{Lane, Urgency};
use crate::state::State;
use crate::transport::{Channel, MAX_DATAGRAM_BYTES, MIN_DATAGRAM_BYTES, TransportError};
use crate::wire::{self, Greeting, Hello, PeerFrame, PeerMessage};

/// An open connection is given up after this much silence, plus two round trips.
const SILENCE: Duration = Duration::from_millis(1500);
/// After so much silence, a lack of progress is put down to an outage and not to the datagrams' size.
const OUTAGE_SIGN: Duration = Duration::from_secs(1);
/// How long a hello waits for its answer at the most, and at first if there will be another try.
const GREETING_TIME: Duration = Duration::from_secs(15);
const FIRST_GREETING_TIME: Duration = Duration::from_secs(3);
/// Only for a transport that never answers.
const CONNECT_TIME: Duration = Duration::from_secs(20);
/// Twice what all 64 seats may have on their way: a relay that lets more pile up isn't listening.
const MAX_BACKLOG_BYTES: usize = 16 * 1024 * 1024;
/// Tries come further apart in a long outage.
const RETRY_DELAY: Duration = Duration::from_millis(200);
const LONGEST_RETRY_DELAY: Duration = Duration::from_secs(1);
/// A longer gap between two frames is this process's own freeze, and no fault of the relay's.
const LONGEST_FRAME: Duration = Duration::from_millis(250);

pub(super) struct Connection {
    stage: Stage,
    now: Duration,
    last_frame: Option<Duration>,
    /// How long it has been in this stage without a word from the relay.
    silence: Duration,
    /// How long it has been since it was last open, and how long that may get.
    outage: Duration,
    patience: Duration,
    reconnect_timeout: Duration,
    /// It or an earlier process has been let in, so the relay is worth waiting for whatever goes wrong.
    is_known: bool,
    watchdog: Watchdog,
    /// The largest datagram that the transport carries, and the largest that is trusted to get through.
    carried_bytes: usize,
    trusted_bytes: usize,
    traffic: Traffic,
    outputs: VecDeque<PeerOutput>,
    unsent_bytes: usize,
}

/// The lane exists before the welcome, as the relay's datagrams can overtake that.
enum Stage {
    /// There is no connection, and the next try comes after this delay.
    Waiting(Duration),
    /// The transport is making one.
    Connecting,
    /// The hello has gone.
    Greeting(Box<Lane>),
    /// The relay has lost the room, and this peer has handed back what it knows.
    Rebuilding(Box<Lane>),
    /// The relay has let this peer in.
    Open(Box<Lane>),
    /// There will be no other try.
    Ended(PeerError),
}

enum Event {
    DelayOver,
    Connected,
    Rebuilding,
    Welcomed,
    Lost(TransportError),
    Ended(PeerError),
}

impl State for Stage {
    const MACHINE: &str = "connection";

    fn name(&self) -> &'static str {
        match self {
            Self::Waiting(_) => "Waiting",
            Self::Connecting => "Connecting",
            Self::Greeting(_) => "Greeting",
            Self::Rebuilding(_) => "Rebuilding",
            Self::Open(_) => "Open",
            Self::Ended(_) => "Ended",
        }
    }
}

impl Connection {
    pub(super) fn new(has_token: bool, reconnect_timeout: Duration) -> Self {
        Self {
            stage: Stage::Waiting(Duration::ZERO),
            now: Duration::ZERO,
            last_frame: None,
            silence: Duration::ZERO,
            outage: Duration::ZERO,
            // A new process with a token waits too, as its relay may be restarting.
            patience: if has_token { reconnect_timeout } else { Duration::ZERO },
            reconnect_timeout,
            is_known: false,
            watchdog: Watchdog::default(),
            carried_bytes: MAX_DATAGRAM_BYTES,
            trusted_bytes: MAX_DATAGRAM_BYTES,
            traffic: Traffic::default(),
            outputs: VecDeque::new(),
            unsent_bytes: 0,
        }
    }

    /// Every transition. Says whether there was one for this event.
    fn on(&mut self, event: Event) -> bool {
        let (next, cause) = match (&self.stage, event) {
            (Stage::Ended(_), _) | (Stage::Waiting(_), Event::Lost(_)) => return false,
            (Stage::Waiting(_), Event::DelayOver) => (Stage::Connecting, "it is time to try"),
            (Stage::Connecting, Event::Connected) => {
                let lane = Lane::new(self.now, self.datagram_bytes());
                (Stage::Greeting(Box::new(lane)), "the transport has connected")
            }
            (Stage::Greeting(lane), Event::Rebuilding) => {
                (Stage::Rebuilding(lane.clone()), "the relay has lost the room")
            }
            (Stage::Greeting(lane) | Stage::Rebuilding(lane), Event::Welcomed) => {
                (Stage::Open(lane.clone()), "the welcome has come")
            }
            (Stage::Open(_), Event::Lost(_)) => {
                (Stage::Waiting(Duration::ZERO), "the connection is lost")
            }
            (_, Event::Lost(error))
                if (self.is_known || !error.is_permanent()) && self.has_patience() =>
            {
                let delay = (self.outage / 50).clamp(RETRY_DELAY, LONGEST_RETRY_DELAY);
                (Stage::Waiting(delay), "a try has failed")
            }
            (_, Event::Lost(error)) if self.is_known => {
                (Stage::Ended(PeerError::Lost(error)), "the relay didn't come back")
            }
            (_, Event::Lost(error)) => {
                (Stage::Ended(PeerError::Unreachable(error)), "the relay can't be reached")
            }
            (_, Event::Ended(error)) => (Stage::Ended(error), "this peer's part is over"),
            _ => return false,
        };
        match next {
            Stage::Connecting => self.outputs.push_back(PeerOutput::Connect),
            Stage::Waiting(_) | Stage::Ended(_) => self.outputs.push_back(PeerOutput::Close),
            Stage::Open(_) => self.is_known = true,
            Stage::Greeting(_) | Stage::Rebuilding(_) => {}
        }
        self.stage.enter(next, cause);
        self.silence = Duration::ZERO;
        self.watchdog = Watchdog::default();
        true
    }

    /// Starts a try that is due, or gives up on a connection that is silent or stuck.
    pub(super) fn advance(&mut self, now: Duration) {
        self.set_time(now);
        let last = self.last_frame.replace(self.now).unwrap_or(self.now);
        let elapsed = (self.now - last).min(LONGEST_FRAME);
        self.silence += elapsed;
        self.outage += elapsed;
        if let Stage::Open(lane) = &self.stage {
            self.outage = Duration::ZERO;
            self.traffic.round_trip = lane.path().round_trip().unwrap_or_default();
            match self.watchdog.advance(elapsed, lane) {
                Finding::PingDue => self.send(&PeerMessage::Ping),
                Finding::Stuck if self.silence < OUTAGE_SIGN => return self.replace(),
                Finding::Stuck | Finding::Flowing => {}
            }
        }
        if self.silence < self.longest_silence() {
            return;
        }
        if !self.on(Event::DelayOver) {
            self.lose(TransportError::new("the relay doesn't answer"));
        }
    }

    /// The next connection may take the same path, so it tries smaller datagrams.
    fn replace(&mut self) {
        self.trusted_bytes = (self.datagram_bytes() / 2).max(MIN_DATAGRAM_BYTES);
        self.lose(TransportError::new("the connection makes no progress"));
    }

    pub(super) fn limit_datagrams(&mut self, bytes: usize) {
        self.carried_bytes = bytes;
    }

    /// The largest datagram that either end is to send on the next connection.
    pub(super) fn datagram_bytes(&self) -> usize {
        self.carried_bytes.min(self.trusted_bytes)
    }

    fn longest_silence(&self) -> Duration {
        match &self.stage {
            Stage::Waiting(delay) => *delay,
            Stage::Connecting => CONNECT_TIME,
            Stage::Greeting(_) | Stage::Rebuilding(_) => {
                let is_last_try = self.outage >= self.patience;
                let growing = FIRST_GREETING_TIME + self.outage / 4;
                if is_last_try { GREETING_TIME } else { growing.min(GREETING_TIME) }
            }
            Stage::Open(lane) if lane.backlog() > MAX_BACKLOG_BYTES => Duration::ZERO,
            Stage::Open(lane) => SILENCE + 2 * lane.path().high_round_trip().min(SILENCE),
            Stage::Ended(_) => Duration::MAX,
        }
    }

    /// Says hello, if a connection was being made.
    pub(super) fn greet(&mut self, hello: &Hello) {
        if self.on(Event::Connected) {
            self.greet_again(hello);
        }
    }

    /// Answers a challenge.
    pub(super) fn greet_again(&mut self, hello: &Hello) {
        if matches!(self.stage, Stage::Greeting(_)) {
            self.output(Channel::Stream, Greeting::Hello(Box::new(hello.clone())).encode());
        }
    }

    /// There is another relay to try, whatever time is left.
    pub(super) fn try_another(&mut self, error: TransportError) {
        self.patience = self.patience.max(self.outage + CONNECT_TIME);
        self.lose(error);
    }

    /// The relay asks for the room back. True the first time that it does on this connection.
    pub(super) fn note_rebuilding(&mut self) -> bool {
        self.patience = self.reconnect_timeout;
        self.on(Event::Rebuilding)
    }

    /// The relay has let this peer in.
    pub(super) fn open(&mut self) {
        self.outage = Duration::ZERO;
        self.patience = self.reconnect_timeout;
        self.on(Event::Welcomed);
    }

    /// Tries again, unless that is pointless or has been tried for too long.
    pub(super) fn lose(&mut self, error: TransportError) {
        self.on(Event::Lost(error));
    }

    pub(super) fn end(&mut self, error: PeerError) {
        self.on(Event::Ended(error));
    }

    /// The latest time given, so it never runs backwards.
    pub(super) fn now(&self) -> Duration {
        self.now
    }

    pub(super) fn set_time(&mut self, now: Duration) {
        self.now = self.now.max(now);
    }

    pub(super) fn is_open(&self) -> bool {
        matches!(self.stage, Stage::Open(_))
    }

    pub(super) fn note_known(&mut self) {
        self.is_known = true;
    }

    pub(super) fn is_known(&self) -> bool {
        self.is_known
    }

    pub(super) fn outage(&self) -> Duration {
        self.outage
    }

    /// Whether it has time left for another try.
    pub(super) fn has_patience(&self) -> bool {
        self.is_open() || self.outage < self.patience
    }

    pub(super) fn error(&self) -> Option<&PeerError> {
        match &self.stage {
            Stage::Ended(error) => Some(error),
            _ => None,
        }
    }

    pub(super) fn traffic(&self) -> Traffic {
        self.traffic
    }

    /// How long a frame may take to be answered, even if it is lost once; none without a connection.
    pub(super) fn reach(&self) -> Option<Duration> {
        let Stage::Open(lane) = &self.stage else { return None };
        Some(lane.path().high_round_trip() + lane.path().echo_allowance())
    }

    /// The bytes that wait for the transport.
    pub(super) fn unsent_bytes(&self) -> usize {
        self.unsent_bytes
    }

    pub(super) fn lane(&mut self) -> Option<&mut Lane> {
        match &mut self.stage {
            Stage::Greeting(lane) | Stage::Rebuilding(lane) | Stage::Open(lane) => Some(lane),
            _ => None,
        }
    }

    pub(super) fn hear(&mut self, channel: Channel, message: &[u8]) {
        if channel == Channel::Stream {
            self.watchdog.note_stream_message();
        }
        self.silence = Duration::ZERO;
        self.traffic.bytes_down += message.len() as u64;
    }

    /// Sends a message on the stream, or drops it if no hello has gone before it.
    pub(super) fn send(&mut self, message: &PeerMessage) {
        if self.lane().is_some() {
            self.output(Channel::Stream, wire::encode(message));
        }
    }

    /// Queues a frame on the lane, or drops it if the connection is not open.
    pub(super) fn push(&mut self, frame: &PeerFrame, urgency: Urgency) {
        if let Stage::Open(lane) = &mut self.stage {
            lane.push(self.now, frame, urgency);
        }
    }

    /// Sends the datagrams that are due.
    pub(super) fn transmit(&mut self) {
        while let Stage::Open(lane) = &mut self.stage
            && let Some(datagram) = lane.transmit(self.now)
        {
            self.output(Channel::Datagram, datagram);
        }
    }

    pub(super) fn poll_output(&mut self) -> Option<PeerOutput> {
        let output = self.outputs.pop_front()?;
        self.unsent_bytes -= bytes_of(&output);
        Some(output)
    }

    fn output(&mut self, channel: Channel, message: Vec<u8>) {
        self.traffic.bytes_up += message.len() as u64;
        self.unsent_bytes += message.len();
        self.outputs.push_back(PeerOutput::Send(channel, message));
    }

    pub(super) fn check_invariants(&mut self) -> Result<(), Violation> {
        let unsent: usize = self.outputs.iter().map(bytes_of).sum();
        invariant!(unsent == self.unsent_bytes, "a peer's unsent bytes are miscounted");
        self.lane().map_or(Ok(()), Lane::check_invariants)
    }
}

fn bytes_of(output: &PeerOutput) -> usize {
    match output {
        PeerOutput::Send(_, message) => message.len(),
        PeerOutput::Connect | PeerOutput::Close => 0,
    }
}
