//! A match of `Tally` by tickets, with a referee and any number of liars.

use std::time::Duration;

use lockstride::net::{RelayLimits, Role, Ticket, TicketReader};
use lockstride::testing::{Link, Rig};
use lockstride::{Replay, Rng, Seat, SeatToken, Session, SessionBuilder, Status, TicketFault};

use crate::{Death, Lie, Order, Setup, Tally, Tape, seconds};

type Builder = SessionBuilder<Tally>;

/// A ranked match. Peer N has seat N, and referees and spectators come after the players.
pub struct Ranked {
    /// For faults. Peers are added, ended and restarted through this.
    pub rig: Rig<Tally>,
    /// Each player sends a note in one of this many frames; none while it is 0.
    pub frames_per_note: u32,
    pub(crate) entrants: Vec<Entrant>,
    /// How many notes each process has sent.
    pub(crate) sent: Vec<u32>,
    options: Box<dyn Fn(Builder) -> Builder>,
    rng: Rng,
}

pub(crate) struct Entrant {
    ticket: String,
    pub(crate) lie: Option<Lie>,
    token: Option<SeatToken>,
    /// These two are its present process's.
    tape: Tape,
    pub(crate) sender: usize,
}

/// Believes any ticket of the form `ROLE IDENTITY`.
struct Backend;

impl TicketReader for Backend {
    fn read(&self, text: &str) -> Result<Ticket, TicketFault> {
        let (role, identity) = text.split_once(' ').ok_or(TicketFault::Malformed)?;
        let mut ticket = Ticket::new(identity, "rig");
        ticket.role = match role {
            "player" => Role::Player,
            "referee" => Role::Referee,
            _ => Role::Spectator,
        };
        ticket.seat = identity.parse().ok().map(Seat::new);
        Ok(ticket)
    }
}

impl Ranked {
    /// A relay that requires tickets, and nobody yet. Whoever comes first makes the room with `options`.
    pub fn new(
        seed: u64,
        limits: RelayLimits,
        options: impl Fn(Builder) -> Builder + 'static,
    ) -> Self {
        let mut rig = Rig::with_limits(seed, limits);
        rig.require_tickets(Backend);
        let (entrants, sent, rng) = (Vec::new(), Vec::new(), Rng::stream(seed, 1));
        Self { rig, frames_per_note: 10, entrants, sent, options: Box::new(options), rng }
    }

    /// Adds the next seat's player, whose build may lie.
    pub fn add_player(&mut self, link: Link, lie: Option<Lie>) -> usize {
        self.add(link, format!("player {}", self.entrants.len()), lie)
    }

    /// Adds the holder of a ticket such as `referee ada` or `spectator bob`.
    pub fn add(&mut self, link: Link, ticket: String, lie: Option<Lie>) -> usize {
        self.entrants.push(Entrant { ticket, lie, token: None, tape: Tape::default(), sender: 0 });
        let peer = self.rig.add(link, |builder, room| builder.watch(room)).expect("valid options");
        self.restart(peer);
        peer
    }

    /// Ends a peer's process.
    pub fn end(&mut self, peer: usize, death: Death) {
        let token = match death {
            Death::Killed => self.rig.kill(peer),
            Death::PowerCut => self.rig.cut_power(peer),
            Death::Wiped => self.rig.wipe(peer),
            Death::Dropped => self.rig.take(peer).and_then(|session| session.seat_token()),
        };
        let entrant = &mut self.entrants[peer];
        entrant.token = token.or(entrant.token);
    }

    /// Has a peer come back with its ticket alone.
    pub fn forget_token(&mut self, peer: usize) {
        self.entrants[peer].token = None;
    }

    /// Gives a peer a new process.
    pub fn restart(&mut self, peer: usize) {
        let entrant = &mut self.entrants[peer];
        (entrant.tape, entrant.sender) = (Tape::default(), self.sent.len());
        self.sent.push(0);
        let Entrant { ref ticket, lie, token, ref tape, .. } = *entrant;
        let opened = self.rig.restart(peer, |builder, room| {
            let builder = (self.options)(builder).ticket(ticket).record_to(tape.clone());
            let builder =
                builder.configure(move |state| lie.into_iter().for_each(|it| state.lie(it)));
            let builder = if ticket.starts_with("referee") { builder.referee() } else { builder };
            let builder = token.into_iter().fold(builder, Builder::seat_token);
            builder.join_or_create(room, Setup::default())
        });
        opened.expect("valid options");
    }

    /// Runs for this long.
    pub fn run_for(&mut self, time: Duration) {
        self.run_until(time, |_| false);
    }

    /// Runs until the test passes after a frame. False if it hasn't after `most`.
    pub fn run_until(&mut self, most: Duration, mut test: impl FnMut(&Rig<Tally>) -> bool) -> bool {
        let until = self.rig.now() + most;
        while !test(&self.rig) {
            let Some(peer) = self.rig.next_frame(until) else { return false };
            if self.frames_per_note > 0 && self.rng.odds(1, self.frames_per_note) {
                let sender = self.entrants[peer].sender;
                let (number, padding) = (self.sent[sender], vec![7; 4].into());
                let note = Order::Note { sender: sender as u32, number, padding };
                self.sent[sender] += u32::from(self.rig[peer].send(note).is_ok());
            }
        }
        true
    }

    /// Runs until the test passes.
    ///
    /// # Panics
    /// After two minutes.
    #[track_caller]
    pub fn wait_until(&mut self, test: impl FnMut(&Rig<Tally>) -> bool) {
        assert!(self.run_until(seconds(120), test), "it never happened: {}", self.describe());
    }

    /// Has a player end the match, and runs until every session is over.
    #[track_caller]
    pub fn finish_by(&mut self, peer: usize) {
        self.rig[peer].send(Order::End).expect("a player in play");
        self.wait_until(|rig| sessions(rig).all(|(_, session)| session.status().is_over()));
    }

    /// Whether a peer has finished, and has been told that its end is right.
    pub fn is_agreed(&self, peer: usize) -> bool {
        matches!(self.rig[peer].status(), Status::Finished { agreed: true, .. })
    }

    /// What a peer's present process has recorded, once that is over.
    pub fn replay(&self, peer: usize) -> Replay {
        Replay::from_bytes(self.entrants[peer].tape.bytes()).expect("a recording")
    }

    /// Each session's status, for a message.
    pub fn describe(&self) -> String {
        let line = |(peer, session): (usize, &Session<Tally>)| {
            let Entrant { ticket, lie, .. } = &self.entrants[peer];
            let (tick, status) = (session.tick(), session.status());
            let error = session.error().map(ToString::to_string).unwrap_or_default();
            format!("\n  peer {peer}, {ticket}, {lie:?}: tick {tick}, {status:?} {error}")
        };
        sessions(&self.rig).map(line).collect()
    }
}

pub(crate) fn sessions(rig: &Rig<Tally>) -> impl Iterator<Item = (usize, &Session<Tally>)> {
    (0..rig.peers()).filter_map(|peer| Some((peer, rig.session(peer)?)))
}
