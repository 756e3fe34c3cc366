//! Finding a match on a relay with several threads, over real sockets on loopback.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::Poll;
use std::thread;
use std::time::Duration;

use lockstride::game_loop::{Clock, SystemClock};
use lockstride::net::{Carrier, Client, RelayKeys, RelayLimits, Ticket, TicketReader};
use lockstride::{
    Game, Refusal, Route, Session, SessionBuilder, SessionError, SetupError, Start, Tick,
    TicketFault,
};
use lockstride_net::{RelayServer, RelayServerBuilder};
use serde::{Deserialize, Serialize};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Serialize, Deserialize)]
struct Idle(u8);

impl Game for Idle {
    const NAME: &str = "idle";
    const VERSION: u32 = 1;
    type Setup = ();
    type SeatSettings = ();
    type Command = ();
    type Event = ();
    type Outcome = ();

    fn start(_: &Start<Self>) -> Result<Self, SetupError> {
        Ok(Self(0))
    }

    fn step(&mut self, _: &mut Tick<Self>) {}
}

/// Takes `ROOM/IDENTITY` for a ticket.
struct Paths;

impl TicketReader for Paths {
    fn read(&self, text: &str) -> Result<Ticket, TicketFault> {
        let (room, identity) = text.split_once('/').ok_or(TicketFault::Unsigned)?;
        Ok(Ticket::new(identity, room))
    }
}

struct Hall {
    relay: RelayServer,
    sessions: Vec<Session<Idle>>,
    clock: SystemClock,
}

impl Hall {
    fn new(configure: fn(RelayServerBuilder) -> RelayServerBuilder) -> Self {
        let mut limits = RelayLimits::default();
        (limits.connections_per_address, limits.rooms_per_address) = (1000, 1000);
        let builder = RelayServer::builder(RelayKeys::generate()).limits(limits);
        let builder = configure(builder.threads(4.try_into().unwrap()));
        let relay = builder.start("127.0.0.1:0".parse().unwrap()).unwrap();
        Self { relay, sessions: Vec::new(), clock: SystemClock::new() }
    }

    /// Over one carrier, which spares a small machine half of the handshakes.
    fn route(&self) -> Route {
        Route::new(Client::new(self.relay.url().clone()).only(Carrier::WebSocket), "")
    }

    fn quick_match(&mut self, options: impl FnOnce(SessionBuilder<Idle>) -> SessionBuilder<Idle>) {
        let builder = Session::builder().journal_folder(None).tick_rate(1);
        self.sessions.push(options(builder).quick_match(self.route(), ()).unwrap());
    }

    fn wait<T>(&mut self, mut poll: impl FnMut(&[Session<Idle>], Duration) -> Option<T>) -> T {
        loop {
            let now = self.clock.now();
            assert!(now < PATIENCE, "{:?}", self.sessions);
            // An error stays in its session.
            self.sessions.iter_mut().for_each(|session| drop(session.update(now)));
            if let Some(result) = poll(&self.sessions, now) {
                return result;
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn wait_for_all(&mut self, is_done: impl Fn(&Session<Idle>) -> bool) {
        self.wait(|all, _| all.iter().all(|it| is_done(it) || it.error().is_some()).then_some(()));
    }

    /// Of every page.
    fn listed_names(&mut self) -> Vec<String> {
        let mut list = Session::<Idle>::builder().list_rooms(self.route()).unwrap();
        let mut names = Vec::new();
        self.wait(|_, now| {
            let Poll::Ready(page) = list.poll(now) else { return None };
            names.extend(page.unwrap().rooms.iter().map(|room| room.name.clone()));
            (!list.next_page()).then_some(())
        });
        names
    }
}

#[test]
fn two_hundred_quick_matches_fill_their_rooms_exactly() {
    let mut hall = Hall::new(|it| it);
    // A relay bounds the number and the time of one address's handshakes. Who is cut off tries again.
    let mut numbers = 0..;
    while hall.sessions.len() < 200 {
        for number in numbers.by_ref().take(200 - hall.sessions.len()) {
            hall.quick_match(|it| it.seats(8).name(number.to_string()));
        }
        hall.wait_for_all(|session| !session.seats().is_empty());
        hall.sessions.retain(|it| !matches!(it.error(), Some(SessionError::Unreachable(_))));
    }
    hall.wait_for_all(|session| session.current().is_some());

    let mut rooms = BTreeMap::<Vec<String>, usize>::new();
    for session in &hall.sessions {
        assert_eq!(session.error(), None);
        *rooms.entry(session.seats().into_iter().map(|seat| seat.name).collect()).or_default() += 1;
    }
    assert_eq!(rooms.into_values().collect::<Vec<_>>(), [8; 25]);
    assert_eq!(hall.relay.metrics().unwrap().rooms, 25);
}

#[test]
fn the_pages_have_the_rooms_of_every_thread_in_order() {
    let mut hall = Hall::new(|it| it);
    for number in 0..40 {
        hall.quick_match(|it| it.property("number", number.to_string()));
    }
    hall.wait_for_all(|session| !session.seats().is_empty());
    let names = hall.listed_names();
    assert_eq!(names.len(), 40);
    assert!(names.is_sorted_by(|earlier, later| earlier < later));
}

#[test]
fn tickets_lead_to_their_rooms_on_every_thread_and_none_is_listed() {
    let mut hall = Hall::new(|it| it.require_tickets(Arc::new(Paths)));
    for number in 0..16 {
        hall.quick_match(|it| {
            it.seats(3).start_at(2).late_join(true).ticket(format!("{}/{number}", number / 2))
        });
        hall.quick_match(|it| it.ticket("forged"));
    }
    hall.wait_for_all(|session| session.current().is_some());

    let refused = SessionError::Refused(Refusal::Ticket(TicketFault::Unsigned));
    for (number, pair) in hall.sessions.chunks(2).enumerate() {
        let identities = pair[0].seats().into_iter().filter_map(|seat| seat.identity);
        let rooms: Vec<usize> = identities.map(|it| it.parse::<usize>().unwrap() / 2).collect();
        assert_eq!((rooms, pair[1].error()), (vec![number / 2; 2], Some(&refused)));
    }
    assert_eq!(hall.listed_names().len(), 0);
}

#[test]
fn a_quick_match_passes_over_a_room_that_has_banned_its_address() {
    let mut hall = Hall::new(|it| it);
    let taken = |session: &Session<Idle>| session.seats().iter().filter(|it| it.is_taken).count();
    for players in [1, 2] {
        hall.quick_match(|it| it.seats(3));
        hall.wait_for_all(|session| taken(session) == players);
    }
    hall.sessions[0].ban(lockstride::Seat::new(1)).unwrap();
    hall.wait_for_all(|session| taken(session) == 1);
    hall.quick_match(|it| it.seats(3));
    hall.wait_for_all(|session| taken(session) > 0);
    assert_eq!((hall.sessions[2].error(), taken(&hall.sessions[2])), (None, 1));
}
