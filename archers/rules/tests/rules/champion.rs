//! The champion: when he comes, how he rides, and what he does to enemies.

use archers_rules::{Battle, Board, Command, Kind, Order, Reins, Setup, UnitView};
use lockstride::testing::sync_test;
use lockstride::{Fx, Game, Rng, Session, Vec2, fx};

use crate::field::{EAST, Field, WEST, at, plain};

const CALL: Reins = Reins { calls: true, way: [0; 2], charges: false, strikes: false };
const EASTWARDS: Reins = Reins { way: [1, 0], ..CALL };

impl Field {
    fn ride(&mut self, reins: Reins) {
        self.order(WEST, Order::Ride(reins));
    }

    fn champion(&self) -> Option<UnitView> {
        self.battle().unit(self.battle().champion(WEST)?.unit()?)
    }

    /// How far he gets in a second.
    fn stride(&mut self, reins: Reins) -> Vec2 {
        let from = self.champion().unwrap().at;
        self.ride(reins);
        self.run(1);
        self.champion().unwrap().at - from
    }
}

/// The champion is out, and others stand so far from him. The enemies hold.
fn among(others: impl IntoIterator<Item = (lockstride::Seat, Kind, Vec2)>) -> Field {
    let called = |setup| {
        let mut field = Field::new(setup);
        field.hold(EAST);
        field.ride(CALL);
        field.step();
        field
    };
    let gate = called(plain()).champion().unwrap().at;
    called(
        others.into_iter().fold(plain(), |all, (seat, kind, by)| all.place(seat, kind, gate + by)),
    )
}

#[test]
fn he_comes_when_called_rides_at_one_speed_and_takes_no_orders() {
    let mut field = Field::new(plain());
    field.run(1);
    assert_eq!(field.champion(), None);
    field.ride(CALL);
    field.run(1);
    assert_eq!((field.all(WEST, Kind::Champion).len(), field.side(WEST).soldiers()), (1, 0));
    assert!(field.stride(EASTWARDS).is_within(at(6, 0), fx!(0.2)));
    assert!(field.stride(Reins { way: [0, i8::MIN], ..CALL }).is_within(at(0, -6), fx!(0.2)));
    assert_eq!(field.side(WEST).tally().count(), 0, "held input isn't numbered");

    let Command { order, .. } = Battle::neutral().unwrap();
    field.order(WEST, order);
    field.order(WEST, Order::Train { kind: Kind::Champion, count: 1 });
    field.run(1);
    field.walk(WEST, at(100, 30), false);
    assert!(field.stride(CALL).is_within(Vec2::ZERO, fx!(0.05)));
    assert_eq!(field.all(WEST, Kind::Champion).len(), 1);
}

#[test]
fn he_appears_in_the_middle_of_his_army() {
    let army =
        [30, 50, 60].into_iter().fold(plain(), |all, x| all.place(WEST, Kind::Archer, at(x, 20)));
    let mut field = Field::new(army.place(EAST, Kind::Archer, at(120, 60)));
    field.ride(CALL);
    field.step();
    assert!(field.champion().unwrap().at.is_within(at(50, 20), Fx::ONE));
}

#[test]
fn a_blow_hurts_each_enemy_in_reach_once_and_no_friend() {
    let knights = [at(2, 0), at(0, -2), at(5, 0)].map(|by| (EAST, Kind::Knight, by));
    let mut field = among(knights.into_iter().chain([(WEST, Kind::Knight, at(0, 0))]));
    field.hold(WEST);
    field.ride(Reins { strikes: true, ..CALL });
    (0..10).for_each(|_| field.step());
    let wounds = |seat| -> Vec<_> {
        let knights = field.all(seat, Kind::Knight).into_iter();
        knights.map(|it| (field.wound(it.id) + Fx::HALF).to_int()).collect()
    };
    // The keep's first arrow may have landed.
    assert_eq!(wounds(EAST).iter().map(|it| it / 72).collect::<Vec<_>>(), [1, 1, 0]);
    assert_eq!(wounds(WEST), [0]);
}

#[test]
fn a_charge_breaks_through_a_line_that_stops_a_trot_and_then_needs_a_rest() {
    let line =
        (-8..=8).map(|y| (EAST, Kind::Archer, Vec2::new(fx!(16), fx!(0.6) * Fx::from_int(y))));
    let mut field = among(line);
    field.ride(EASTWARDS);
    field.run(3);
    assert!(field.stride(EASTWARDS).x < fx!(0.5));
    let charge = Reins { charges: true, ..EASTWARDS };
    assert!(field.stride(charge).x > fx!(11));
    let mut archers = field.all(EAST, Kind::Archer).into_iter();
    assert!(field.side(EAST).losses() > 0 || archers.any(|it| field.wound(it.id) > fx!(30)));
    assert!(field.stride(charge).x < fx!(6.5));
    field.run(3);
    assert!(field.stride(charge).x > fx!(11));
}

#[test]
fn he_falls_and_is_back_fifteen_seconds_later() {
    let ring = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
    let mut field = among(ring.map(|(x, y)| (EAST, Kind::Pikeman, at(x, y))));
    let first = field.champion().unwrap().id;
    assert!(field.run_until(40, |field| field.champion().is_none()));
    assert!(!field.run_until(14, |field| field.champion().is_some()));
    assert!(field.run_until(2, |field| field.champion().is_some_and(|it| it.id != first)));
    assert_eq!(field.side(WEST).losses(), 0);
}

#[test]
fn he_halts_in_a_save_whose_seat_nobody_takes() {
    let mut field = Field::new(plain());
    field.order(EAST, Order::Ride(Reins { way: [-1, 0], ..CALL }));
    field.run(1);
    let session = Session::builder().load(&field.session.save().unwrap()).unwrap().solo().unwrap();
    let mut field = Field { session };
    field.session.update(std::time::Duration::ZERO).unwrap();
    let before = field.one(EAST, Kind::Champion).at;
    field.run(2);
    assert!(field.one(EAST, Kind::Champion).at.is_within(before, Fx::ONE));
}

#[test]
fn no_map_or_setup_places_one() {
    let board =
        Board { map: plain().map().clone(), pieces: vec![(WEST, Kind::Champion, at(9, 9))] };
    let error = Battle::check(&Setup::on(board, 0)).unwrap_err();
    assert!(error.to_string().contains("champion"), "{error}");
}

#[test]
fn any_reins_from_any_seat_pass_the_sync_test() {
    let (mut rng, mut charges) = (Rng::new(1), 0);
    let setup = Setup::new(archers_rules::Landscape::Fords.map(64).unwrap(), 80).fog(true);
    sync_test::<Battle>(setup, 200, |tick, battle| {
        charges += u32::from(battle.champion(EAST).unwrap().is_charging());
        let way = [(); 2].map(|()| rng.next_u32() as i8);
        let [calls, charges, strikes] = [(); 3].map(|()| rng.odds(1, 2));
        let order = Order::Ride(Reins { calls, way, charges, strikes });
        vec![(if tick % 2 == 0 { WEST } else { EAST }, Command { sequence: rng.next_u32(), order })]
    });
    assert!(charges > 20);
}
