//! How far soldiers go after an enemy.

use archers_rules::{Kind, Order};
use lockstride::{Fx, Vec2, fx};

use crate::field::{EAST, Field, WEST, at, open};

/// A rank of West's pikemen, and one of East's who is about to walk past them and far away.
fn lured() -> Field {
    let rank = (36..42).fold(open(256, 64), |setup, x| setup.place(WEST, Kind::Pikeman, at(x, 8)));
    let mut field = Field::new(rank.place(EAST, Kind::Pikeman, at(34, 14)));
    field.walk(EAST, at(200, 14), false);
    field
}

fn places(field: &Field) -> Vec<Vec2> {
    field.all(WEST, Kind::Pikeman).iter().map(|it| it.at).collect()
}

/// How far east the pikemen get in so many seconds.
fn farthest(field: &mut Field, seconds: u64) -> Fx {
    let mut farthest = Fx::ZERO;
    field.run_until(seconds, |field| {
        farthest = places(field).into_iter().map(|it| it.x).fold(farthest, Fx::max);
        false
    });
    farthest
}

#[test]
fn idle_soldiers_give_up_on_an_enemy_who_walks_past_and_go_back() {
    let mut field = lured();
    let posts = places(&field);
    let farthest = farthest(&mut field, 25);
    assert!(farthest > fx!(46) && farthest < fx!(57), "they went to {farthest}");
    assert_eq!(field.side(EAST).soldiers(), 1);
    for (post, now) in posts.into_iter().zip(places(&field)) {
        assert!(now.is_within(post, fx!(1.5)), "{now:?} is not back at {post:?}");
    }
}

#[test]
fn soldiers_on_their_way_give_up_too_and_go_on() {
    let mut field = lured();
    field.charge(WEST, at(40, 56), false);
    assert!(farthest(&mut field, 35) < fx!(58));
    assert!(places(&field).iter().all(|it| it.is_within(at(40, 56), fx!(4))));
}

#[test]
fn a_soldier_goes_back_after_a_fight_that_it_has_won() {
    let setup =
        open(128, 64).place(WEST, Kind::Knight, at(56, 10)).place(EAST, Kind::Archer, at(64, 10));
    let mut field = Field::new(setup);
    field.run(12);
    assert_eq!(field.side(EAST).losses(), 1);
    assert!(field.one(WEST, Kind::Knight).at.is_within(at(56, 10), fx!(0.5)));
}

#[test]
fn an_attacker_goes_to_where_its_target_vanished_into_the_fog() {
    for has_fog in [true, false] {
        let setup = open(256, 64).fog(has_fog).place(WEST, Kind::Pikeman, at(80, 10));
        let mut field = Field::new(setup.place(EAST, Kind::Knight, at(88, 10)));
        let knight = field.one(EAST, Kind::Knight);
        field.order(WEST, Order::Attack { units: field.army(WEST), target: knight.id });
        field.walk(EAST, at(130, 10), false);
        field.walk(EAST, at(130, 60), true);
        let mut last_seen = knight.at;
        field.run_until(25, |field| {
            let at = field.one(EAST, Kind::Knight).at;
            last_seen =
                if field.side(WEST).sees(at) && field.one(WEST, Kind::Pikeman).target.is_some() {
                    at
                } else {
                    last_seen
                };
            false
        });
        let pikeman = field.one(WEST, Kind::Pikeman);
        if has_fog {
            assert!(
                last_seen.x < fx!(110) && pikeman.at.is_within(last_seen, fx!(1)),
                "{pikeman:?}"
            );
        } else {
            assert_eq!(pikeman.target, Some(knight.id));
        }
    }
}
