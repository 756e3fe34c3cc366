//! Maps, and setting out the armies on them.

use archers_rules::{Battle, Kind, Landscape, Order, Setup};
use lockstride::state::snapshot;
use lockstride::world::map::Map;
use lockstride::{Game, Rng, Seat, Session, fx};

use crate::field::{EAST, Field, WEST, at, plain};

#[test]
fn every_built_in_map_has_obstacles_and_is_the_same_after_a_quarter_turn() {
    for (landscape, side) in Landscape::ALL.into_iter().flat_map(|it| [(it, 192), (it, 301)]) {
        let map = landscape.map(side as u32).unwrap();
        let cells = || (0..side).flat_map(|y| (0..side).map(move |x| (x, y)));
        assert!(cells().all(|(x, y)| map.is_open(x, y) == map.is_open(side - 1 - y, x)));
        let percent = cells().filter(|&(x, y)| !map.is_open(x, y)).count() * 100 / cells().count();
        assert!((3..30).contains(&percent), "{landscape:?} of {side} is {percent}% wall");
    }
}

#[test]
fn armies_are_equal_and_can_reach_every_keep() {
    for (landscape, seats) in Landscape::ALL.into_iter().flat_map(|it| [(it, 2), (it, 7)]) {
        let setup = Setup::new(landscape.map(192).unwrap(), 3001);
        let field = Field::with(setup, seats, Session::builder());
        let (battle, share) = (field.battle(), 3001 / u32::from(seats));
        assert_eq!(battle.soldiers(), 3001);
        assert!(battle.sides().iter().all(|side| side.soldiers() - share <= 1));
        assert!(Kind::SOLDIERS.iter().all(|&kind| field.all(EAST, kind).len() > 20));
        let (terrain, first) = (battle.world().terrain(), field.one(WEST, Kind::Knight).at);
        for unit in battle.units() {
            let spot = if unit.kind == Kind::Keep { unit.at + at(2, 0) } else { unit.at };
            assert!(terrain.connected(first, spot, fx!(0.48)), "{unit:?} on {landscape:?}");
        }
    }
}

#[test]
fn as_many_units_as_fit_are_taken_and_one_more_is_refused() {
    // The open strip on the right is cut off, and doesn't count.
    let map = Map::from_fn(40, 32, |x, _| x != 32).unwrap();
    let most = 32 * 32 - 2 * 16;
    assert_eq!(Field::new(Setup::new(map.clone(), most)).battle().soldiers(), most.into());
    for soldiers in [most + 1, u32::MAX] {
        let error = Setup::new(map.clone(), soldiers).check(2).unwrap_err().to_string();
        assert_eq!(
            error,
            format!("{soldiers} units don't fit: this map has room for {most} with 2 players")
        );
    }
}

#[test]
fn a_setup_that_makes_no_sense_is_refused() {
    let error = |setup: Setup| setup.check(2).unwrap_err().to_string();
    let solid = Map::from_fn(64, 64, |_, _| false).unwrap();
    assert!(error(Setup::new(solid, 0)).contains("no room for 2 players"));
    assert!(error(plain().place(Seat::new(2), Kind::Archer, at(1, 1))).contains("seat 2"));
    assert!(error(plain().place(WEST, Kind::Keep, at(1, 1))).contains("Keep"));
    let horde = Setup::new(plain().map().clone(), u32::MAX);
    assert!(Battle::check(&horde).unwrap_err().to_string().contains("the limit is 2000000"));
}

#[test]
fn any_map_with_room_starts_a_match() {
    let (mut rng, mut started) = (Rng::new(3), 0);
    for _ in 0..150 {
        let (width, height, open) = (rng.range(1..48), rng.range(1..48), rng.range(55..=100));
        let map = Map::from_fn(width, height, |_, _| rng.odds(open, 100)).unwrap();
        let (soldiers, seats) = (rng.range(0..=width * height * 3 / 4), rng.range(1..=8));
        let setup = Setup::new(map, soldiers);
        if setup.check(seats).is_ok() {
            let mut field = Field::with(setup, seats, Session::builder());
            assert_eq!(field.battle().soldiers(), soldiers.into());
            field.step();
            started += 1;
        }
    }
    assert!(started > 50, "{started}");
}

#[test]
fn an_order_for_5000_soldiers_takes_under_2_kb() {
    let field = Field::new(Setup::new(Landscape::Meadow.map(256).unwrap(), 30_000));
    let mut army: Vec<_> = field.battle().units().filter(|unit| unit.seat == WEST).collect();
    let bytes = |army: &[archers_rules::UnitView]| {
        let units = field.battle().select(army[..5000].iter().map(|unit| unit.id));
        snapshot::to_vec(&Order::AttackMove { units, to: at(200, 200), queued: false })
            .unwrap()
            .len()
    };
    army.sort_by_key(|unit| unit.at.x + unit.at.y);
    assert!(bytes(&army) < 200, "neighbours take {}", bytes(&army));
    Rng::new(1).shuffle(&mut army);
    assert!(bytes(&army) < 2000, "scattered ones take {}", bytes(&army));
}
