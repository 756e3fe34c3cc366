//! A peer that has said hello, and what it has shown of an earlier stay.

use std::time::Duration;

use super::admission::Admission;
use super::context::Context;
use crate::ids::{MemberId, RoomId};
use crate::refusal::Refusal;
use crate::ticket::Ticket;
use crate::transport::{Address, ConnectionId};
use crate::wire::{Hello, Roster};

/// A peer that has said hello, and is not yet in a room.
pub(super) struct Guest {
    pub(super) connection: ConnectionId,
    pub(super) address: Address,
    pub(super) connected_at: Duration,
    pub(super) hello: Hello,
    pub(super) credential: Credential,
    pub(super) admission: Admission,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Credential {
    /// It is a newcomer, or has a token of another relay's and has yet to show its key.
    None,
    /// This relay has made its token.
    Token,
    /// It has the key that its visit names. Only a roster can say whether that is the member's.
    Key,
}

impl Credential {
    pub(super) fn of(context: &Context, hello: &Hello) -> Result<Self, Refusal> {
        let Some(visit) = &hello.visit else { return Ok(Self::None) };
        if visit.tag.is_some_and(|tag| context.secret.made_token(visit.room, visit.member, &tag)) {
            return Ok(Self::Token);
        }
        match visit.pass {
            Some(pass) if visit.key.has_signed(&visit.pass_for(context.signer.key()), pass) => {
                Ok(Self::Key)
            }
            Some(_) => Err(Refusal::WrongToken),
            None => Ok(Self::None),
        }
    }
}

impl Guest {
    /// Its ticket, if the relay has checked one.
    pub(super) fn ticket(&self) -> Option<&Ticket> {
        self.admission.ticket()
    }

    /// Who it is in this room, by its token or its ticket.
    pub(super) fn member_in(&self, room: RoomId) -> Option<MemberId> {
        let by_ticket = || Some(MemberId::of(room, &self.ticket()?.identity));
        self.hello.visit.map(|visit| visit.member).or_else(by_ticket)
    }

    /// Whether it is known to have been let into this room before.
    pub(super) fn is_known_to(&self, roster: &Roster) -> bool {
        match (self.credential, &self.hello.visit) {
            (Credential::Key, Some(visit)) => roster.key_of(visit.member) == Some(visit.key),
            (credential, _) => credential == Credential::Token,
        }
    }
}
