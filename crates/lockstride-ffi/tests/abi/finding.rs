//! Tickets, listed rooms, quick match and the nearest relay, on loopback.

use std::ffi::CString;
use std::ptr::null;
use std::sync::Arc;

use lockstride::game_loop::{Clock, SystemClock};
use lockstride::net::{Ticket, TicketReader};
use lockstride::{Seat, TicketFault};
use lockstride_ffi::*;
use lockstride_net::{RelayKeys, RelayServer, RelayServerBuilder};

use crate::calls::{get, ok, refused, share, sized, text};
use crate::game::{Peer, options, set_path};
use crate::lifetime::wait_until;

/// Takes the name of a player for its ticket, to the seat that its length gives.
struct Names;

impl TicketReader for Names {
    fn read(&self, name: &str) -> Result<Ticket, TicketFault> {
        let mut ticket = Ticket::new(name, "arena");
        ticket.seat = Some(Seat::new(name.len() as u8 % 2));
        ticket.is_expired = name == "old";
        Ok(ticket)
    }
}

fn relay(configure: fn(RelayServerBuilder) -> RelayServerBuilder) -> (RelayServer, CString) {
    let builder = configure(RelayServer::builder(RelayKeys::generate()));
    let server = builder.start("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = CString::new(server.url().to_string()).unwrap();
    (server, url)
}

fn micros(clock: &SystemClock) -> u64 {
    clock.now().as_micros() as u64
}

fn play_until(peers: &mut [Peer], clock: &SystemClock, is_done: impl Fn(LsSessionInfo) -> bool) {
    wait_until(|_| {
        for peer in &mut *peers {
            peer.frame(micros(clock));
        }
        peers.iter().all(|peer| is_done(peer.info()))
    });
}

#[test]
fn tickets_give_the_room_the_seats_and_the_identities() {
    let (_handles, clock, folder) = (share(), &SystemClock::new(), tempfile::tempdir().unwrap());
    let (_server, url) = relay(|it| it.require_tickets(Arc::new(Names)));
    let mut paths = Vec::new();
    let mut peers = [c"ann", c"bo", c"old", c"\x1b"].map(|ticket| {
        let options = options();
        ok!(ls_options_set_text(options, LS_TEXT_TICKET, ticket.as_ptr()));
        paths.push(set_path(options, LS_TEXT_RECORD, &folder.path().join(paths.len().to_string())));
        Peer::of(get!(ls_session_open(options, LS_OPEN_JOIN_OR_CREATE, url.as_ptr())))
    });
    play_until(&mut peers, clock, |info| info.tick > 0 || info.is_over != 0);
    let refusals = peers.each_ref().map(|peer| peer.info().refusal);
    assert_eq!(refusals, [0, 0, LS_REFUSAL_TICKET_EXPIRED, LS_REFUSAL_TICKET]);
    assert!(text(peers[0].info().invite).ends_with("/room/arena"));
    assert_eq!(peers[0].identities, ["bo", "ann"]);
    assert_eq!(text(sized!(LsSeatView, ls_session_seat(peers[1].session, 1)).identity), "ann");

    ok!(ls_session_leave(peers[0].session));
    assert_eq!(text(get!(ls_file_identity(get!(ls_file_read(paths[0].as_ptr())), 0))), "bo");
}

#[test]
fn a_quick_match_is_listed_on_the_nearest_relay_and_can_be_joined_from_the_list() {
    let (_handles, clock) = (share(), &SystemClock::new());
    let ((_server, url), (draining, other)) = (relay(|it| it), relay(|it| it));
    draining.drain();
    let probe = get!(ls_probe_create([other.as_ptr(), url.as_ptr()].as_ptr(), 2));
    wait_until(|_| {
        let nearest: i32 = get!(ls_probe_poll(probe, micros(clock)));
        nearest == 1
    });
    let round_trips: [i64; 2] = [0, 1].map(|index| get!(ls_probe_round_trip(probe, index)));
    assert!(round_trips[0] == -1 && round_trips[1] >= 0, "{round_trips:?}");
    refused!(ls_probe_create(null(), 0, &mut 0), LS_ERROR_ARGUMENT, "from 1 to 32");

    let options = options();
    ok!(ls_options_set_property(options, c"map".as_ptr(), c"Fjord".as_ptr()));
    let mut peers =
        vec![Peer::of(get!(ls_session_open(options, LS_OPEN_QUICK_MATCH, url.as_ptr())))];
    play_until(&mut peers, clock, |info| info.status == LS_STATUS_LOBBY);
    let rooms = get!(ls_rooms_open(options, url.as_ptr()));
    wait_until(|_| {
        peers[0].frame(micros(clock));
        sized!(LsRoomPage, ls_rooms_poll(rooms, micros(clock))).room_count == 1
    });
    let room = sized!(LsListedRoom, ls_rooms_room(rooms, 0));
    assert_eq!((room.players, room.seats, room.property_count), (1, 2, 1));
    assert_eq!(text(room.invite), text(peers[0].info().invite));
    let (mut key, mut value) = (null(), null());
    ok!(ls_rooms_property(rooms, 0, 0, &mut key, &mut value));
    assert_eq!([text(key), text(value)], ["map", "Fjord"]);
    refused!(ls_rooms_property(rooms, 1, 0, &mut key, &mut value), LS_ERROR_ARGUMENT, "no room 1");
    refused!(ls_rooms_fetch(rooms, 1), LS_ERROR_SEQUENCE, "no page");

    peers.push(Peer::of(get!(ls_session_open(options, LS_OPEN_JOIN, room.invite))));
    play_until(&mut peers, clock, |info| info.tick > 0);
}
