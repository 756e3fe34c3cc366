//! A rig's relays. Relay 0 is its own, and the fallbacks follow.

use std::ffi::c_char;
use std::sync::Arc;

use lockstride::matchmaking::RelayProbe;
use lockstride::net::{Role, Ticket};
use lockstride::testing::Testbed;

use super::state::{Rig, act, read_link};
use super::tickets::Tickets;
use crate::error::{Failure, Fallible, LS_ERROR_FULL, LsResult};
use crate::handles::{ask, create, with};
use crate::memory::{array, optional_text, read_sized, text};
use crate::options::Options;
use crate::types::to_optional_seat;
use crate::{LsBool, LsOptions, LsProbe, LsRig, LsRooms, LsSeat};

const MAX_FALLBACKS: usize = 8;

/// It has a seat.
pub const LS_ROLE_PLAYER: u32 = 0;
/// It watches.
pub const LS_ROLE_SPECTATOR: u32 = 1;
/// It runs the match without a seat, and its word outranks any vote.
pub const LS_ROLE_REFEREE: u32 = 2;

/// What a ticket says.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LsTicket {
    /// The struct's size, set by the caller.
    pub size: u32,
    /// What its holder enters as: one of `LS_ROLE_*`.
    pub role: u32,
    /// Who its holder is, in the backend's words.
    pub identity: *const c_char,
    /// The room that it is for; null for the rig's own.
    pub room: *const c_char,
    /// The name that its holder gets; with null, it chooses.
    pub name: *const c_char,
    /// The seat that its holder gets; with `LS_NO_SEAT`, it chooses.
    pub seat: LsSeat,
    /// It then serves only a rejoin.
    pub is_expired: LsBool,
}

/// Starts another relay, with keys of its own, and gives its number, from 1 to 8. The sessions that are opened
/// from now on have it as a fallback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_add_fallback(rig: LsRig, relay: *mut u32) -> LsResult {
    ask(rig, relay, |rig: &mut Rig| {
        if rig.testbed.relays() > MAX_FALLBACKS {
            let message = format!("a rig has at most {MAX_FALLBACKS} fallbacks");
            return Err(Failure::new(LS_ERROR_FULL, message));
        }
        Ok(rig.testbed.add_fallback() as u32)
    })
}

/// Ends a relay without a word, as SIGKILL would.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_stop_relay(rig: LsRig, relay: u32) -> LsResult {
    act(rig, |rig| rig.relay(relay).map(|relay| rig.testbed.set_relay_running(relay, false)))
}

/// Starts a relay that has the last one's keys and nothing else, in place of any that runs there.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_start_relay(rig: LsRig, relay: u32) -> LsResult {
    act(rig, |rig| rig.relay(relay).map(|relay| rig.testbed.set_relay_running(relay, true)))
}

/// The same with other keys, as when its key file was left behind. The next has the right ones again.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_start_relay_with_wrong_keys(rig: LsRig, relay: u32) -> LsResult {
    act(rig, |rig| rig.relay(relay).map(|relay| rig.testbed.start_relay_with_wrong_keys(relay)))
}

/// Has a relay drain, as SIGTERM would: it takes no new match, and hands on those that have a fallback.
#[unsafe(no_mangle)]
pub extern "C" fn ls_rig_drain_relay(rig: LsRig, relay: u32) -> LsResult {
    act(rig, |rig| rig.relay(relay).map(|relay| rig.testbed.drain_relay(relay)))
}

/// Lends the key of relay 0, for `ls_file_check_signature`, until the rig is destroyed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_relay_key(rig: LsRig, key: *mut *const c_char) -> LsResult {
    ask(rig, key, |rig: &mut Rig| Ok(rig.loans.text(&rig.testbed.relay_key().to_string())))
}

/// Stands in for a game's backend: has the relays take this text as an `LS_TEXT_TICKET` that says so. The first
/// call starts them anew, and from then on they admit nobody without a ticket. The same text can be given again,
/// as to let it expire.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_issue_ticket(
    rig: LsRig,
    jwt: *const c_char,
    ticket: *const LsTicket,
) -> LsResult {
    act(rig, |rig| {
        let (jwt, ticket) = (text("the ticket's text", jwt)?, read_ticket(ticket)?);
        let tickets = rig.tickets.get_or_insert_with(|| {
            let tickets = Arc::new(Tickets::default());
            rig.testbed.require_tickets(tickets.clone());
            tickets
        });
        tickets.lock().insert(jwt.into(), ticket);
        Ok(())
    })
}

/// As `ls_rooms_open`, for one of the rig's relays, from a machine with this link. Poll it with the rig's time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_list_rooms(
    rig: LsRig,
    relay: u32,
    link: *const c_char,
    options: LsOptions,
    rooms: *mut LsRooms,
) -> LsResult {
    create(rooms, || {
        let route = with(rig, |rig: &mut Rig| {
            Ok(rig.testbed.route_to(rig.relay(relay)?, read_link(link)?))
        })?;
        with(options, |options: &mut Options| options.list_rooms(route, None))
    })
}

/// As `ls_probe_create`, for the rig's first `count` relays, each over its own link. Poll it with the rig's time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ls_rig_probe(
    rig: LsRig,
    links: *const *const c_char,
    count: usize,
    probe: *mut LsProbe,
) -> LsResult {
    create(probe, || {
        with(rig, |rig: &mut Rig| {
            let route =
                |(relay, &link)| Ok(rig.testbed.route_to(rig.relay(relay)?, read_link(link)?));
            let routes = (0..).zip(array("the links", links, count)?).map(route);
            Ok(RelayProbe::new(routes.collect::<Fallible<Vec<_>>>()?)?)
        })
    })
}

unsafe fn read_ticket(ticket: *const LsTicket) -> Fallible<Ticket> {
    let raw = read_sized("the LsTicket", ticket)?;
    let room = optional_text("the room", raw.room)?.unwrap_or(Testbed::ROOM);
    let mut ticket = Ticket::new(text("the identity", raw.identity)?, room);
    ticket.seat = to_optional_seat(raw.seat)?;
    ticket.name = optional_text("the name", raw.name)?.map(Into::into);
    ticket.role = match raw.role {
        LS_ROLE_PLAYER => Role::Player,
        LS_ROLE_SPECTATOR => Role::Spectator,
        LS_ROLE_REFEREE => Role::Referee,
        role => return Err(Failure::unknown("LS_ROLE", role)),
    };
    ticket.is_expired = raw.is_expired != 0;
    ticket.check().map(|()| ticket).map_err(Failure::argument)
}
