//! Gold, training, and how a match ends.

use archers_rules::{Kind, Order, Outcome, Setup};
use lockstride::{Seat, Session, fx};

use crate::field::{EAST, Field, WEST, at, plain};

/// West has 60 knights in the middle, and East has nothing but its keep.
fn siege() -> Setup {
    (0..60)
        .fold(plain(), |setup, it| setup.place(WEST, Kind::Knight, at(80 + it / 10, 20 + it % 10)))
}

fn storm(field: &mut Field) {
    field.charge(WEST, field.side(EAST).site(), false);
}

#[test]
fn a_keep_trains_what_the_gold_pays_for_in_the_order_asked() {
    let mut field = Field::new(plain());
    field.order(WEST, Order::Train { kind: Kind::Knight, count: 2 });
    field.order(WEST, Order::Train { kind: Kind::Archer, count: 100 });
    assert!(field.run_until(1, |field| field.side(WEST).soldiers() == 1));
    let waiting: Vec<_> = field.side(WEST).training().collect();
    assert_eq!(waiting, [(Kind::Knight, 1), (Kind::Archer, 14)]);

    field.run(5);
    assert_eq!([Kind::Knight, Kind::Archer].map(|kind| field.all(WEST, kind).len()), [2, 14]);
    assert_eq!(field.side(EAST).gold() - field.side(WEST).gold(), fx!(200));
    let site = field.side(WEST).site();
    for archer in field.all(WEST, Kind::Archer) {
        let apart = (archer.at - site).abs();
        assert!((fx!(2)..fx!(8)).contains(&apart.x.max(apart.y)), "{archer:?}");
    }
}

#[test]
fn the_last_keep_standing_wins() {
    let mut field = Field::new(siege());
    storm(&mut field);
    field.run(180);
    assert_eq!(field.session.outcome(), Some(&Outcome::Won(WEST)));
    assert!(field.side(WEST).losses() > 0, "a keep shoots back");
    let site = field.side(EAST).site();
    assert!(!field.battle().world().terrain().is_wall(site.x.to_int(), site.y.to_int()));
}

#[test]
fn a_match_of_fixed_length_goes_on_after_a_win() {
    let mut field = Field::new(siege().ticks(3600));
    storm(&mut field);
    assert!(field.run_until(170, |field| field.side(EAST).keep().is_none()));
    let gold = field.side(EAST).gold();
    field.order(EAST, Order::Train { kind: Kind::Archer, count: 1 });
    field.run(180);
    assert_eq!((field.session.tick(), field.session.outcome()), (3600, Some(&Outcome::Won(WEST))));
    assert_eq!((field.side(EAST).gold(), field.side(EAST).soldiers()), (gold, 0));
}

#[test]
fn a_match_whose_ticks_run_out_is_drawn() {
    let mut field = Field::new(plain().ticks(5));
    field.run(1);
    assert_eq!((field.session.tick(), field.session.outcome()), (5, Some(&Outcome::Drawn)));
}

#[test]
fn a_player_who_resigns_loses_the_keep() {
    let mut field = Field::with(plain(), 3, Session::builder());
    field.session.resign(WEST).unwrap();
    field.run(1);
    assert_eq!((field.side(WEST).keep(), field.session.outcome()), (None, None));
    field.session.resign(EAST).unwrap();
    field.run(1);
    assert_eq!(field.session.outcome(), Some(&Outcome::Won(Seat::new(2))));
}
