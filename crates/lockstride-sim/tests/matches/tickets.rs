//! Relays that require tickets: who gets in, as what, and who gets back in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use lockstride::net::{Role, Ticket, TicketReader};
use lockstride::testing::Rig;
use lockstride::{
    Game, Refusal, Replay, Route, Seat, SeatStatus, Session, SessionBuilder, SessionError,
    SetupError, Start, Status, Tick, TicketFault,
};
use lockstride_sim::{Tape, link, seconds};
use serde::{Deserialize, Serialize};

/// Its state is the identity of everyone whom the rules have seen playing.
#[derive(Clone, Serialize, Deserialize)]
struct Register(Vec<String>);

impl Game for Register {
    const NAME: &str = "register";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(start: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self(start.players().iter().filter_map(|it| it.identity.clone()).collect()))
    }

    fn step(&mut self, tick: &mut Tick<Self>) {
        let joined = tick.seat_changes().iter().filter(|it| it.status == SeatStatus::Playing);
        self.0.extend(joined.filter_map(|it| it.identity.clone()));
    }
}

/// Takes words for a ticket: an identity, and then any of `watches`, `elsewhere` and a seat.
#[derive(Clone, Default)]
struct Words {
    have_expired: Arc<AtomicBool>,
    is_key_gone: Arc<AtomicBool>,
}

impl TicketReader for Words {
    fn read(&self, text: &str) -> Result<Ticket, TicketFault> {
        let words: Vec<_> = text.split(' ').collect();
        if text == "forged" || self.is_key_gone.load(Ordering::Relaxed) {
            return Err(TicketFault::WronglySigned);
        }
        let room = if words.contains(&"elsewhere") { "yard" } else { "rig" };
        let mut ticket = Ticket::new(words[0], room);
        ticket.seat = words.iter().find_map(|word| word.parse().ok()).map(Seat::new);
        ticket.name = Some(words[0].to_uppercase());
        ticket.role = if words.contains(&"watches") { Role::Spectator } else { Role::Player };
        ticket.is_expired = self.have_expired.load(Ordering::Relaxed);
        Ok(ticket)
    }
}

type Builder = SessionBuilder<Register>;

/// Four seats, of which the match starts with three and takes a late player.
fn enter(builder: Builder, room: Route) -> Result<Session<Register>, SessionError> {
    builder.name("Mallory").seats(4).start_at(3).late_join(true).join_or_create(room, ())
}

fn add(rig: &mut Rig<Register>, ticket: &str) -> usize {
    let peer = rig.add(link("rtt=40"), |it, room| enter(it.ticket(ticket), room)).unwrap();
    rig.run_for(seconds(3));
    peer
}

fn ticketed() -> (Rig<Register>, Words) {
    let (mut rig, words) = (Rig::new(1), Words::default());
    rig.require_tickets(words.clone());
    (rig, words)
}

fn start(rig: &mut Rig<Register>) {
    for ticket in ["ann 2", "ben 0", "cid 1"] {
        add(rig, ticket);
    }
}

#[track_caller]
fn assert_plays(rig: &mut Rig<Register>, peer: usize, seat: u8) {
    let plays = |rig: &Rig<Register>| {
        let status = rig[peer].seats().get(usize::from(seat)).map(|it| it.status);
        rig[peer].status() == Status::Playing && status == Some(SeatStatus::Playing)
    };
    assert!(rig.run_until(seconds(60), plays), "{:?} {:?}", rig[peer], rig[peer].error());
    assert_eq!(rig[peer].seat(), Some(Seat::new(seat)));
}

#[track_caller]
fn assert_refused(rig: &Rig<Register>, peer: usize, why: Refusal) {
    assert_eq!(rig[peer].error(), Some(&SessionError::Refused(why)));
}

#[test]
fn a_ticket_gives_the_seat_the_name_and_the_identity_that_the_game_and_the_replay_see() {
    let ((mut rig, _), tape) = (ticketed(), Tape::default());
    let open = |it: Builder, room| {
        enter(it.ticket("\u{feff}ann 2\r\n").seat(Seat::new(0)).record_to(tape.clone()), room)
    };
    rig.add(link("rtt=40"), open).unwrap();
    rig.run_for(seconds(1));
    rig[0].set_player(Seat::new(2), "Mallory", ()).unwrap();
    add(&mut rig, "ben 0");
    add(&mut rig, "cid 1");
    let watcher = add(&mut rig, "eve watches");
    let late = add(&mut rig, "dan");
    assert_plays(&mut rig, late, 3);
    rig.run_for(seconds(1));

    assert_eq!(rig[watcher].seat(), None);
    assert_eq!(rig[0].spectators()[0].name, "EVE");
    for peer in 0..rig.peers() {
        let seats = rig[peer].seats();
        let seen: Vec<_> =
            seats.iter().map(|it| (&*it.name, it.identity.as_deref().unwrap())).collect();
        assert_eq!(seen, [("BEN", "ben"), ("CID", "cid"), ("ANN", "ann"), ("DAN", "dan")]);
        assert_eq!(rig[peer].current().unwrap().0, ["ben", "cid", "ann", "dan"]);
    }

    drop(rig.take(0));
    let replay = Replay::from_bytes(tape.bytes()).unwrap();
    assert_eq!(replay.identities().collect::<Vec<_>>()[..3], ["ben", "cid", "ann"].map(Some));
    let mut playback = Session::<Register>::builder().replay(&replay).unwrap();
    for second in 0..100 {
        playback.update(seconds(second) / 5).unwrap();
    }
    assert_eq!(playback.current().unwrap().0, ["ben", "cid", "ann", "dan"]);
}

#[test]
fn each_bad_ticket_is_refused_by_name() {
    let (mut rig, words) = ticketed();
    let bare = rig.add(link("rtt=40"), enter).unwrap();
    let faults = [
        ("forged", TicketFault::WronglySigned),
        ("ann elsewhere", TicketFault::WrongRoom),
        ("\u{1b}[2J", TicketFault::Malformed),
        (&"a".repeat(129), TicketFault::Malformed),
    ];
    for (ticket, fault) in faults {
        let peer = add(&mut rig, ticket);
        assert_refused(&rig, peer, Refusal::Ticket(fault));
    }
    assert_refused(&rig, bare, Refusal::Ticket(TicketFault::Missing));

    // An expired one neither enters a room nor makes one.
    add(&mut rig, "ann");
    words.have_expired.store(true, Ordering::Relaxed);
    for _ in 0..2 {
        let peer = add(&mut rig, "ben");
        assert_refused(&rig, peer, Refusal::Ticket(TicketFault::Expired));
        rig.stop_relay();
        rig.kill(5);
        rig.start_relay();
    }

    let long = rig.add(link(""), |it, room| enter(it.ticket("a".repeat(4097)), room));
    assert_eq!(long.unwrap_err().to_string(), "the ticket takes 4097 bytes, and the limit is 4096");
}

#[test]
fn a_relay_without_tickets_believes_no_identity() {
    let mut rig = Rig::new(1);
    start(&mut rig);
    assert_plays(&mut rig, 0, 0);
    assert!(rig[0].seats().iter().all(|seat| seat.identity.is_none()));
}

#[test]
fn an_identity_takes_its_own_seat_back_and_no_second_one_even_with_an_expired_ticket() {
    let (mut rig, words) = ticketed();
    start(&mut rig);
    let twin = add(&mut rig, "ann 3");
    assert_plays(&mut rig, twin, 2);
    assert_refused(&rig, 0, Refusal::Replaced);

    words.have_expired.store(true, Ordering::Relaxed);
    rig.wipe(twin);
    rig.stop_relay();
    rig.start_relay();
    rig.run_for(seconds(10));
    let heir = add(&mut rig, "ann 2");
    assert_plays(&mut rig, heir, 2);
    assert!(!rig[1].seats()[3].is_taken);
}

#[test]
fn a_token_or_a_journal_leads_back_when_the_tickets_key_is_gone() {
    let (mut rig, words) = ticketed();
    start(&mut rig);
    words.is_key_gone.store(true, Ordering::Relaxed);
    let tokens = [rig.wipe(0), rig.kill(1), rig.kill(2)];
    rig.stop_relay();
    rig.start_relay();
    for (peer, token) in tokens.into_iter().enumerate() {
        rig.restart(peer, |it, room| it.seat_token(token.unwrap()).join(room)).unwrap();
    }
    for (peer, seat) in [2, 0, 1].into_iter().enumerate() {
        assert_plays(&mut rig, peer, seat);
    }
}

#[test]
fn journals_bring_the_match_to_a_fallback_where_an_expired_ticket_takes_its_seat_back() {
    let (mut rig, words) = ticketed();
    let fallback = rig.add_fallback();
    start(&mut rig);
    words.have_expired.store(true, Ordering::Relaxed);
    rig.stop_relay();
    rig.wipe(0);
    for peer in [1, 2] {
        let token = rig.kill(peer).unwrap();
        rig.restart(peer, |it, room| it.seat_token(token).join(room)).unwrap();
    }
    assert_plays(&mut rig, 1, 0);

    let route = rig.route_to(fallback, link("rtt=40"));
    rig.restart(0, |it, _| it.ticket("ann").join(route)).unwrap();
    assert_plays(&mut rig, 0, 2);
    rig.run_for(seconds(10));
    assert!((0..3).all(|peer| rig[peer].status() == Status::Playing && !rig[peer].is_fork()));
    assert_eq!(rig[0].seats()[2].identity.as_deref(), Some("ann"));
}

#[test]
fn a_spectators_token_gets_no_seat_without_a_players_ticket_of_its_own() {
    let (mut rig, _) = ticketed();
    start(&mut rig);
    let watcher = add(&mut rig, "eve watches");
    let token = rig[watcher].seat_token().unwrap();
    for (ticket, fault) in
        [("forged", TicketFault::WronglySigned), ("dan", TicketFault::WrongPlayer)]
    {
        drop(rig.take(watcher));
        rig.run_for(seconds(1));
        rig.restart(watcher, |it, room| it.seat_token(token).ticket(ticket).join(room)).unwrap();
        rig.run_for(seconds(1));
        assert_refused(&rig, watcher, Refusal::Ticket(fault));
    }
}

#[test]
fn a_kick_holds_for_the_identity_at_any_address_and_after_a_restart() {
    let (mut rig, _) = ticketed();
    start(&mut rig);
    rig[0].kick(Seat::new(1)).unwrap();
    rig.run_for(seconds(2));
    for ticket in ["cid", "cid watches"] {
        let peer = add(&mut rig, ticket);
        assert_refused(&rig, peer, Refusal::Kicked);
        rig.stop_relay();
        rig.start_relay();
        rig.run_for(seconds(10));
    }
    let other = add(&mut rig, "dan");
    assert_plays(&mut rig, other, 1);
    assert_eq!(rig[other].seats()[1].identity.as_deref(), Some("dan"));
}

#[test]
fn who_has_left_may_come_back_to_a_lobby_and_not_to_a_match() {
    let (mut rig, _) = ticketed();
    add(&mut rig, "ann");
    let ben = add(&mut rig, "ben");
    rig[ben].leave();
    rig.run_for(seconds(1));
    let ben = add(&mut rig, "ben");
    add(&mut rig, "cid");
    assert_plays(&mut rig, ben, 1);
    rig[ben].leave();
    rig.run_for(seconds(1));
    let ben = add(&mut rig, "ben");
    assert_refused(&rig, ben, Refusal::Left);
}
