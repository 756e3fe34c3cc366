//! What a player does through its peer, and what it is shown.

use super::Peer;
use super::membership::Membership;
use super::play::Play;
use super::types::{CommandId, Hope, PeerError, Phase, RoomView, SendError, Traffic};
use crate::seat::{Seat, SeatSet};
use crate::spectator::Spectator;
use crate::ticket::SignedTicket;
use crate::token::SeatToken;
use crate::wire::{Action, Blob, Control, Dispute, PeerMessage, PlayerReport};

impl Peer {
    /// Queues a command. It runs exactly once on every peer, unless the match or this peer's part
    /// in it ends first.
    pub fn send(&mut self, seat: Seat, command: Vec<u8>) -> Result<CommandId, SendError> {
        self.send_hoping(seat, command, Hope::default())
    }

    /// The same, for a command that hopes for a tick.
    pub fn send_hoping(
        &mut self,
        seat: Seat,
        command: Vec<u8>,
        hope: Hope,
    ) -> Result<CommandId, SendError> {
        let (Hope { tick, is_spaced }, command) = (hope, command.into());
        let action = if hope == Hope::default() {
            Action::Command(command)
        } else {
            Action::Timed { tick, is_spaced, command }
        };
        self.queue_input(seat, action)
    }

    /// Gives up a seat, after the commands already sent for it.
    pub fn resign(&mut self, seat: Seat) -> Result<(), SendError> {
        self.queue_input(seat, Action::Resign).map(drop)
    }

    fn queue_input(&mut self, seat: Seat, action: Action) -> Result<CommandId, SendError> {
        if self.error().is_some() {
            return Err(SendError::Ended);
        }
        let is_let_in = !self.awaits_first_welcome();
        let membership =
            self.membership.as_mut().filter(|_| is_let_in).ok_or(SendError::NotStarted)?;
        if membership.had_resigned(seat) {
            return Err(SendError::NotPlaying(seat));
        }
        membership.play_mut().ok_or(SendError::NotStarted)?.queue_input(
            self.context.connection.now(),
            seat,
            action,
        )
    }

    /// Asks the relay for something outside the simulation. It may answer [`PeerEvent::Denied`].
    pub fn control(&mut self, control: Control) -> Result<(), SendError> {
        let connection = &mut self.context.connection;
        if !connection.is_open() {
            return Err(SendError::NotConnected);
        }
        if !self.controls.spend(connection.now(), 1) {
            return Err(SendError::TooOften { per_second: Control::PER_SECOND });
        }
        connection.send(&PeerMessage::Control(control));
        Ok(())
    }

    /// The owner, in the lobby: replaces the setup.
    pub fn set_setup(&mut self, setup: Blob) -> Result<(), SendError> {
        self.control(Control::SetSetup(setup.info))?;
        self.context.setup.propose(setup);
        Ok(())
    }

    /// Says whether this peer's players agree to start.
    pub fn set_ready(&mut self, ready: bool) {
        self.context.setup.set_ready(ready);
    }

    /// Goes without leaving: the seat token stays good, and nobody waits for this peer meanwhile.
    /// The commands that are on their way still run.
    pub fn disconnect(&mut self) {
        self.say_last(&PeerMessage::Away);
    }

    /// Leaves for good. The commands that are on their way still run.
    pub fn leave(&mut self) {
        self.say_last(&PeerMessage::Leave);
    }

    fn say_last(&mut self, message: &PeerMessage) {
        let connection = &mut self.context.connection;
        if connection.is_open()
            && let Some(play) = self.membership.as_mut().and_then(Membership::play_mut)
        {
            play.send_last_inputs(connection);
        }
        if connection.is_open() || *message == PeerMessage::Leave {
            connection.send(message);
        }
        connection.end(PeerError::Left);
        self.notice_lost_connection();
    }

    /// Where this peer stands.
    pub fn phase(&self) -> Phase {
        match &self.membership {
            None => Phase::Connecting,
            Some(membership) if self.context.connection.is_open() => membership.phase(),
            Some(_) if self.awaits_first_welcome() => Phase::Connecting,
            Some(_) => Phase::Reconnecting,
        }
    }

    /// Why this peer's part in the match has ended, if it has.
    pub fn error(&self) -> Option<&PeerError> {
        self.context.connection.error()
    }

    /// The room: as of the tick last taken once the match runs, else as the lobby stands.
    pub fn room(&self) -> Option<RoomView<'_>> {
        self.membership.as_ref().map(Membership::view)
    }

    /// Who watches, in the order in which this peer has heard of them.
    pub fn spectators(&self) -> &[Spectator] {
        self.membership.as_ref().map_or(&[], Membership::spectators)
    }

    /// The name of the room that it asks for.
    pub fn room_name(&self) -> &str {
        &self.entrance.hello.room
    }

    /// The ticket that it shows.
    pub fn ticket(&self) -> Option<&SignedTicket> {
        self.entrance.hello.ticket.as_ref()
    }

    /// What a new process needs to take this peer's place.
    pub fn token(&self) -> Option<SeatToken> {
        self.entrance.token()
    }

    /// Strict pacing: whether turns wait for this peer, whose own clock then sets the pace.
    pub fn is_awaited(&self) -> bool {
        self.play().is_some_and(|play| play.news.awaited)
    }

    /// The seats that the next turn is overdue for.
    pub fn waiting_for(&self) -> SeatSet {
        self.play().map_or(SeatSet::EMPTY, |play| play.news.waiting_for)
    }

    /// Whether the match is over and every player that is present has the same final hash.
    pub fn is_end_agreed(&self) -> bool {
        self.play().is_some_and(Play::is_end_agreed)
    }

    /// Why nobody can tell whether the match's state is right, if that is so.
    pub fn dispute(&self) -> Option<&Dispute> {
        self.context.dispute.as_ref().map(|sealed| &sealed.dispute)
    }

    /// How each player's peer is doing.
    pub fn players(&self) -> &[PlayerReport] {
        self.play().map_or(&[], |play| &play.news.status.players)
    }

    /// What this peer has sent and received.
    pub fn traffic(&self) -> Traffic {
        self.context.connection.traffic()
    }
}
