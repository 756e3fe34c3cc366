//! How bots play.

use std::time::Duration;

use archers_rules::{Battle, Kind, Landscape, Order, Outcome, Setup, bot};
use lockstride::testing::{Link, Rig};
use lockstride::world::map::Map;
use lockstride::{Rng, Seat, Session};

use crate::field::{EAST, Field, WEST, at, plain};

/// A maze of corridors `width` cells wide, with one way between any two spots.
fn maze(width: u32, side: u32, rng: &mut Rng) -> Map {
    let pitch = width + 1;
    let opens_left: Vec<_> = (0..side * side).map(|_| rng.odds(1, 2)).collect();
    let map = Map::from_fn(side, side, |x, y| {
        let (column, row) = (x / pitch, y / pitch);
        let left = row == 0 || column > 0 && opens_left[(row * side + column) as usize];
        match (x % pitch == 0, y % pitch == 0) {
            (false, false) => true,
            (true, false) => left,
            (false, true) => !left,
            (true, true) => false,
        }
    });
    map.unwrap()
}

#[test]
fn bots_are_fighting_within_30_seconds_on_any_connected_map() {
    let mut rng = Rng::new(5);
    let from_fn = |width, height, is_open: fn(u32, u32) -> bool| {
        Map::from_fn(width, height, is_open).unwrap()
    };
    let mut maps = vec![
        ("corridor", from_fn(900, 1, |_, _| true)),
        ("ring", from_fn(160, 160, |x, y| x.min(y) < 4 || x.max(y) >= 156)),
        ("snake", from_fn(120, 120, |x, y| y % 12 < 3 || x / 3 == y / 12 % 2 * 39)),
        ("rooms", from_fn(128, 128, |x, y| x % 16 > 0 && y % 16 > 0 || (x + y) % 16 == 8)),
        ("corner", from_fn(400, 400, |x, y| x > 340 && y < 60)),
        ("narrow maze", maze(1, 64, &mut rng)),
        ("wide maze", maze(5, 150, &mut rng)),
        ("rubble", Map::from_fn(128, 128, |_, _| rng.odds(7, 10)).unwrap()),
    ];
    maps.extend(Landscape::ALL.map(|it| (it.name(), it.map(192).unwrap())));
    for ((name, map), seats) in maps.into_iter().zip([2, 3, 4].into_iter().cycle()) {
        let mut field = Field::with(Setup::new(map, 400), seats, Session::builder());
        let is_wounded = |field: &Field, seat| {
            let mut units = field.battle().units().filter(|unit| unit.seat == seat);
            field.side(seat).losses() > 0
                || units.any(|unit| unit.health < unit.kind.traits().health)
        };
        let seats = (0..seats).map(Seat::new);
        (0..30).for_each(|_| field.play_bots(seats.clone(), &mut rng));
        assert!(seats.clone().all(|seat| is_wounded(&field, seat)), "on the {name}");
        (0..30).for_each(|_| field.play_bots(seats.clone(), &mut rng));
        assert!(field.battle().killed() >= 10, "{} died on the {name}", field.battle().killed());
    }
}

#[test]
fn a_bot_at_an_open_seat_beats_a_player_who_does_nothing() {
    for (landscape, fog) in Landscape::ALL.into_iter().zip([false, true, false]) {
        let setup = Setup::new(landscape.map(96).unwrap(), 100).fog(fog);
        let mut field = Field::of(Session::builder().seats(2), setup);
        field.run(400);
        assert_eq!(field.session.outcome(), Some(&Outcome::Won(EAST)), "{landscape:?}");
    }
}

#[test]
fn a_match_between_bots_comes_to_an_end() {
    let mut rng = Rng::new(2);
    for landscape in Landscape::ALL {
        let mut field = Field::new(Setup::new(landscape.map(128).unwrap(), 400));
        let is_over = (0..1200).any(|_| {
            field.play_bots([WEST, EAST], &mut rng);
            field.session.outcome().is_some()
        });
        assert!(is_over, "on {landscape:?}");
    }
}

#[test]
fn a_bot_moves_100_soldiers_or_more_at_once_and_trains_too() {
    let (mut rng, mut moves) = (Rng::new(1), 0);
    let mut field = Field::new(Setup::new(Landscape::Meadow.map(128).unwrap(), 600));
    for _ in 0..40 {
        let order = bot::decide(field.battle(), WEST, &mut rng);
        field.order(WEST, order.clone());
        field.step();
        if let Order::AttackMove { to, .. } | Order::Move { to, .. } = order {
            let world = field.battle().world();
            let is_sent =
                |&id: &_| world.goals(id).any(|goal| goal.is_within(to, lockstride::Fx::HALF));
            assert!(world.ids().iter().filter(is_sent).count() >= 100);
            assert!(lockstride::state::snapshot::to_vec(&order).unwrap().len() < 50);
            moves += 1;
        }
        field.run(1);
    }
    let side = field.side(WEST);
    assert!(moves >= 20 && side.soldiers() + side.losses() > 350, "{moves} moves, {side:?}");
}

#[test]
fn a_bot_defends_its_keep() {
    let site = Field::new(plain()).side(EAST).site();
    let (home, away) = (site + at(-22, 0), at(50, 50));
    let setup = plain().place(WEST, Kind::Archer, home).place(EAST, Kind::Knight, away);
    let (field, mut rng) = (Field::new(setup), Rng::new(1));
    let orders: Vec<_> = (0..60).map(|_| bot::decide(field.battle(), EAST, &mut rng)).collect();
    assert!(orders.iter().any(|it| matches!(it, Order::AttackMove { to, .. } if *to == home)));
    assert!(orders.iter().any(|it| matches!(it, Order::Build { .. })));
}

#[test]
fn a_bot_takes_over_from_a_player_who_leaves() {
    let mut rig = Rig::<Battle>::new(1);
    for seat in (0..3).map(Seat::new) {
        let link = Link::default().round_trip(Duration::from_millis(60));
        rig.add(link, |builder, room| builder.seats(3).seat(seat).join_or_create(room, plain()))
            .unwrap();
    }
    let soldiers = |rig: &Rig<Battle>| {
        let sides = rig.session(0).unwrap().current().unwrap().sides();
        sides.iter().map(|side| side.soldiers() > 0).collect::<Vec<_>>()
    };
    rig.run_for(Duration::from_secs(5));
    assert_eq!(soldiers(&rig), [false; 3]);
    rig.session_mut(1).unwrap().leave();
    rig.run_for(Duration::from_secs(5));
    assert_eq!(soldiers(&rig), [false, true, false]);
    assert_eq!(rig.session(2).unwrap().stats().repairs, 0);
}

#[test]
fn a_bot_mans_a_tower_puts_a_gate_in_its_wall_and_marches_in_ranks() {
    let site = Field::new(plain()).side(EAST).site();
    let guard =
        (0..12).fold(plain(), |setup, y| setup.place(EAST, Kind::Archer, site + at(-5, y - 6)));
    let (mut field, mut rng) = (Field::new(guard), Rng::new(1));
    field.order(EAST, Order::Build { from: site + at(-13, -3), to: site + at(-13, 3) });
    field.step();
    let mut has_formed = false;
    for _ in 0..120 {
        let order = bot::decide(field.battle(), EAST, &mut rng);
        has_formed |= matches!(order, Order::Form { .. });
        if matches!(order, Order::Erect { .. } | Order::Enter { .. }) {
            field.order(EAST, order);
            field.run(2);
        }
    }
    field.run(10);
    assert!(has_formed && field.all(EAST, Kind::Gate).len() == 1);
    assert_eq!(field.battle().garrison(field.one(EAST, Kind::Tower).id).len(), 8);
}
