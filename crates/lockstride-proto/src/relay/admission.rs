//! Who may enter a relay that requires tickets.
//!
//! A ticket's holder gets a member id that is a hash of its identity and the room. So on any relay
//! it is the same member: it takes its own seat back and no second one, and a kick holds for it.

use super::context::Context;
use crate::ids::MemberId;
use crate::refusal::Refusal;
use crate::ticket::{Role, Ticket, TicketFault};
use crate::wire::{Claim, Hello, Intent};

/// What a hello's ticket is worth.
pub(super) enum Admission {
    /// The relay requires none, and believes none.
    Open,
    /// It is signed, and is for the hello's room and member. It may have expired.
    Ticket(Ticket),
    /// The peer can only come back to a place that its token still has.
    Fault(TicketFault),
}

impl Admission {
    /// Checks a hello's ticket, and makes the hello ask for what that grants.
    pub(super) fn of(context: &Context, hello: &mut Hello) -> Result<Self, Refusal> {
        let jwt = hello.ticket.take();
        let Some(reader) = &context.tickets else {
            // Otherwise the holders of all tickets would meet in the room without a name.
            let is_unnamed =
                hello.room.is_empty() && !matches!(hello.intent, Intent::QuickMatch(_));
            if jwt.is_some() && is_unnamed && !context.duty.is_hosting() {
                let why = "it reads no tickets, so the invite has to name the room";
                return Err(Refusal::Invalid(why.into()));
            }
            return Ok(Self::Open);
        };
        let read = jwt.map_or(Err(TicketFault::Missing), |jwt| reader.read(jwt.as_str()));
        match read.and_then(|ticket| fitting(ticket, hello)) {
            Ok(ticket) if hello.is_referee && ticket.role != Role::Referee => {
                Err(Refusal::NotReferee)
            }
            Ok(ticket) => {
                grant(&ticket, hello);
                Ok(Self::Ticket(ticket))
            }
            Err(fault) if hello.visit.is_some() => Ok(Self::Fault(fault)),
            Err(fault) => Err(Refusal::Ticket(fault)),
        }
    }

    pub(super) fn ticket(&self) -> Option<&Ticket> {
        match self {
            Self::Ticket(ticket) => Some(ticket),
            Self::Open | Self::Fault(_) => None,
        }
    }

    /// Refuses a peer that needs more than its token. Only one who has been in a room knows its id, so
    /// a visit makes it a rejoin.
    pub(super) fn allows_newcomer(&self, hello: &Hello) -> Result<(), Refusal> {
        match self {
            Self::Fault(fault) => Err(Refusal::Ticket(*fault)),
            Self::Ticket(ticket) if ticket.is_expired && hello.visit.is_none() => {
                Err(Refusal::Ticket(TicketFault::Expired))
            }
            Self::Open | Self::Ticket(_) => Ok(()),
        }
    }
}

fn fitting(ticket: Ticket, hello: &Hello) -> Result<Ticket, TicketFault> {
    ticket.check().map_err(|_| TicketFault::Malformed)?;
    if !hello.room.is_empty() && hello.room != ticket.room {
        return Err(TicketFault::WrongRoom);
    }
    match hello.visit {
        Some(visit) if visit.member != MemberId::of(visit.room, &ticket.identity) => {
            Err(TicketFault::WrongPlayer)
        }
        _ => Ok(ticket),
    }
}

fn grant(ticket: &Ticket, hello: &mut Hello) {
    hello.room.clone_from(&ticket.room);
    hello.is_referee = ticket.role == Role::Referee;
    // The room is this ticket's whoever has made it, and only a spectator has no setup to give.
    hello.intent = match hello.intent.spec() {
        Some(spec) if ticket.role != Role::Spectator => Intent::JoinOrCreate(spec.clone()),
        _ => Intent::Join,
    };
    let asked = std::mem::take(&mut hello.claims).into_iter().next();
    let asked =
        asked.unwrap_or_else(|| Claim { name: hello.spectator_name.clone(), ..Claim::default() });
    let name = ticket.name.clone().unwrap_or(asked.name);
    if ticket.role == Role::Player {
        let seat = ticket.seat.or(asked.seat);
        hello.claims.push(Claim { seat, name, settings: asked.settings });
    } else {
        hello.spectator_name = name;
    }
}
