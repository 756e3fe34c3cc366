//! Listed rooms, quick match, and the nearest of several relays.

use std::collections::BTreeMap;
use std::task::Poll;
use std::time::Duration;

use lockstride::matchmaking::{RelayProbe, RoomList, RoomPage};
use lockstride::testing::Rig;
use lockstride::{Refusal, SeatClaim, Session, SessionBuilder, SessionError, Status};
use lockstride_sim::{Setup, Tally, link, millis, seconds};

type Builder = SessionBuilder<Tally>;

fn quick(rig: &mut Rig<Tally>, options: impl FnOnce(Builder) -> Builder) -> usize {
    let open = |it, relay| options(it).quick_match(relay, Setup::default());
    let peer = rig.add(link("rtt=20"), open).unwrap();
    rig.run_for(millis(300));
    peer
}

fn wait<T>(rig: &mut Rig<Tally>, mut poll: impl FnMut(Duration) -> Poll<T>) -> T {
    for _ in 0..5000 {
        match poll(rig.now()) {
            Poll::Ready(result) => return result,
            Poll::Pending => rig.run_for(millis(5)),
        }
    }
    panic!("it never ended")
}

fn fetch(rig: &mut Rig<Tally>, list: &mut RoomList) -> Result<RoomPage, SessionError> {
    wait(rig, |now| list.poll(now).map_ok(RoomPage::clone))
}

fn first_page(rig: &mut Rig<Tally>, builder: &Builder) -> RoomPage {
    let mut list = builder.list_rooms(rig.route(link("rtt=20"))).unwrap();
    fetch(rig, &mut list).unwrap()
}

fn players(rig: &Rig<Tally>, peer: usize) -> usize {
    rig[peer].seats().iter().filter(|seat| seat.is_taken).count()
}

#[test]
fn a_room_is_listed_only_if_its_maker_says_so_and_while_it_has_a_free_seat() {
    for is_listed in [false, true] {
        let mut rig = Rig::<Tally>::new(1);
        let open = |it: Builder, room| {
            it.listed(is_listed)
                .property("map", "Fjord")
                .password("x")
                .create(room, Setup::default())
        };
        rig.add(link("rtt=20"), open).unwrap();
        rig.run_for(seconds(1));
        rig.stop_relay();
        rig.start_relay();
        rig.run_for(seconds(10));
        let mut list = Session::<Tally>::builder().list_rooms(rig.route(link("rtt=20"))).unwrap();
        let rooms = fetch(&mut rig, &mut list).unwrap().rooms;
        assert_eq!(rooms.len(), usize::from(is_listed));
        let Some(room) = rooms.first() else { continue };
        assert_eq!((room.players, room.seats, room.has_password), (1, 2, true));
        assert_eq!(room.properties["map"], "Fjord");
        assert_eq!(first_page(&mut rig, &Session::builder().property("map", "Dune")).rooms, []);

        rig.add(link(""), |it, _| it.password("x").join(list.into_route(&room.name))).unwrap();
        assert!(rig.run_until(seconds(5), |rig| rig[1].status() == Status::Playing));
        assert_eq!(first_page(&mut rig, &Session::builder()).rooms, []);
    }
}

#[test]
fn the_pages_give_each_room_once() {
    let mut rig = Rig::<Tally>::new(1);
    rig.set_frame_rate(10);
    for number in 0..40 {
        let open = |it: Builder, relay| {
            it.property("number", number.to_string()).quick_match(relay, Setup::default())
        };
        rig.add(link(""), open).unwrap();
    }
    rig.run_for(seconds(1));
    let mut list = Session::<Tally>::builder().list_rooms(rig.route(link("rtt=20"))).unwrap();
    let first = fetch(&mut rig, &mut list).unwrap();
    assert!(list.next_page());
    let second = fetch(&mut rig, &mut list).unwrap();
    assert!(!list.next_page());
    assert_eq!((first.rooms.len(), second.rooms.len()), (32, 8));
    let rooms = first.rooms.iter().chain(&second.rooms);
    let mut numbers: Vec<u32> = rooms.map(|it| it.properties["number"].parse().unwrap()).collect();
    numbers.sort_unstable();
    assert!(numbers.into_iter().eq(0..40));

    rig.stop_relay();
    list.refresh();
    assert!(matches!(fetch(&mut rig, &mut list), Err(SessionError::Unreachable(_))));
    rig.start_relay();
    list.refresh();
    assert!(fetch(&mut rig, &mut list).is_ok());
}

#[test]
fn a_quick_match_joins_the_fullest_room_that_has_its_options_properties_and_seats() {
    let mut rig = Rig::new(1);
    let four = |it: Builder| it.seats(4).property("map", "Fjord");
    let with_bot = |it: Builder| it.add_seat(SeatClaim::new("bot"));
    let locked =
        |it: Builder, room| four(it).listed(true).password("x").create(room, Setup::default());
    rig.add(link(""), locked).unwrap();
    quick(&mut rig, |it| with_bot(with_bot(four(it))));
    quick(&mut rig, |it| with_bot(four(it)));
    quick(&mut rig, |it| four(it).ranked());
    quick(&mut rig, |it| four(it).property("map", "Dune"));
    quick(&mut rig, |it| four(it).seats(3));
    let taken = |rig: &Rig<Tally>| (0..6).map(|peer| players(rig, peer)).collect::<Vec<_>>();
    assert_eq!(taken(&rig), [1, 3, 2, 1, 1, 1]);

    quick(&mut rig, |it| it.seats(4));
    assert_eq!(taken(&rig), [1, 4, 2, 1, 1, 1]);
}

#[test]
fn a_quick_match_passes_over_a_strangers_referee() {
    let mut rig = Rig::<Tally>::new(1);
    rig.add(link(""), |it, room| it.referee().seats(3).listed(true).create(room, Setup::default()))
        .unwrap();
    rig.run_for(millis(300));
    rig.add(link(""), |it, room| it.join(room)).unwrap();
    rig.run_for(millis(300));
    let victim = quick(&mut rig, |it| it.seats(3));
    assert!(rig[1].has_referee() && !rig[victim].has_referee());
    assert_eq!(players(&rig, victim), 1);
}

#[test]
fn two_hundred_quick_matches_at_once_fill_their_rooms_exactly() {
    let mut rig = Rig::<Tally>::new(1);
    rig.set_frame_rate(5);
    for number in 0..200 {
        let open = |it: Builder, relay| {
            it.seats(4).start_at(0).name(number.to_string()).quick_match(relay, Setup::default())
        };
        rig.add(link(""), open).unwrap();
    }
    rig.run_for(seconds(1));
    let mut rooms = BTreeMap::<Vec<String>, usize>::new();
    for peer in 0..200 {
        *rooms.entry(rig[peer].seats().into_iter().map(|it| it.name).collect()).or_default() += 1;
    }
    assert_eq!(rooms.into_values().collect::<Vec<_>>(), [4; 50]);
}

#[test]
fn a_quick_match_outlives_its_relay_and_its_own_process() {
    let mut rig = Rig::new(1);
    quick(&mut rig, |it| it);
    quick(&mut rig, |it| it);
    rig.run_for(seconds(3));
    let (tick, token) = (rig[0].tick(), rig.kill(1).unwrap());
    rig.stop_relay();
    rig.start_relay();
    rig.restart(1, |it, relay| it.seat_token(token).quick_match(relay, Setup::default())).unwrap();
    assert!(rig.run_until(seconds(20), |rig| rig[1].tick() > tick + 100), "{rig:?}");
}

#[test]
fn a_quick_match_passes_over_a_room_whose_players_are_gone() {
    let mut rig = Rig::new(1);
    quick(&mut rig, |it| it.seats(3));
    drop(rig.take(0));
    rig.run_for(seconds(1));
    let next = quick(&mut rig, |it| it.seats(3));
    assert_eq!(players(&rig, next), 1);
}

#[test]
fn properties_beyond_their_limits_are_refused_by_name() {
    let rig = Rig::<Tally>::new(1);
    let error = |builder: Builder| {
        builder.quick_match(rig.route(link("")), Setup::default()).unwrap_err().to_string()
    };
    let many = (0..9).fold(Session::builder(), |it: Builder, key| it.property(key.to_string(), ""));
    assert!(many.list_rooms(rig.route(link(""))).is_err());
    assert_eq!(error(many), "a room has 9 properties, and the limit is 8");
    let long = error(Session::builder().property("map", "a".repeat(65)));
    assert_eq!(long, "the property \"map\" takes 65 bytes, and the limit is 64");
    assert_eq!(error(Session::builder().password("x")), "a quick match has no password");
}

#[test]
fn a_probe_takes_the_nearest_relay_that_runs_and_does_not_drain() {
    let mut rig = Rig::<Tally>::new(1);
    let [near, stopped, draining] = [(); 3].map(|()| rig.add_fallback());
    rig.set_relay_running(stopped, false);
    rig.drain_relay(draining);
    let ways = [(0, "rtt=200"), (stopped, "rtt=10"), (near, "rtt=60"), (draining, "rtt=10")];
    let mut probe = RelayProbe::new(ways.map(|(relay, it)| rig.route_to(relay, link(it)))).unwrap();
    assert_eq!(wait(&mut rig, |now| probe.poll(now)), Ok(2));
    let tens: Vec<_> = probe.round_trips().map(|it| Some(it?.as_millis() / 10)).collect();
    assert_eq!(tens, [Some(20), None, Some(6), None]);

    let nearest = probe.into_nearest().unwrap();
    rig.add(link(""), |it, _| it.quick_match(nearest, Setup::default())).unwrap();
    rig.run_for(seconds(1));
    let mut list = Session::<Tally>::builder().list_rooms(rig.route_to(near, link(""))).unwrap();
    assert_eq!(fetch(&mut rig, &mut list).unwrap().rooms.len(), 1);

    let mut probe = RelayProbe::new([rig.route_to(draining, link(""))]).unwrap();
    let refused = Err(SessionError::Refused(Refusal::Draining));
    assert_eq!(wait(&mut rig, |now| probe.poll(now)), refused);
}
