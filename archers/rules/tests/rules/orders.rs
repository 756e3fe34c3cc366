//! What orders do, and what bad ones don't.

use archers_rules::{Formation, Kind, Order, Selection, Setup};
use lockstride::state::snapshot;
use lockstride::world::UnitId;
use lockstride::{Fx, Rng, Vec2, fx};

use crate::field::{EAST, Field, WEST, at, plain};

/// A knight on each side, too far apart to notice each other.
fn standoff() -> Setup {
    plain().place(WEST, Kind::Knight, at(44, 32)).place(EAST, Kind::Knight, at(84, 32))
}

/// A knight that has to pass an archer who holds, a little off its way.
fn ambush() -> Field {
    let setup = plain().place(WEST, Kind::Knight, at(44, 32)).place(EAST, Kind::Archer, at(64, 36));
    let mut field = Field::new(setup);
    field.hold(EAST);
    field
}

fn knight_is_at(field: &Field, point: Vec2) -> bool {
    field.one(WEST, Kind::Knight).at.is_within(point, fx!(0.5))
}

/// The hash after West's order, while East's knight walks and East has a wall.
fn hash_after(order: impl Fn(&Field) -> Order) -> u64 {
    let mut field = Field::new(standoff());
    field.walk(EAST, at(84, 8), false);
    field.order(EAST, Order::Build { from: at(90, 32), to: at(90, 32) });
    field.step();
    field.order(WEST, order(&field));
    field.run(2);
    field.session.hash()
}

fn nothing() -> u64 {
    hash_after(|_| Order::Stop { units: Selection::default() })
}

#[test]
fn an_order_for_another_seats_units_does_nothing() {
    let (to, queued) = (at(64, 8), false);
    let orders: [&dyn Fn(Selection, UnitId) -> Order; 8] = [
        &|units, _| Order::Form {
            units,
            formation: Formation::Line,
            front: [to, at(64, 20)],
            fights: true,
        },
        &|units, _| Order::Move { units, to, queued },
        &|units, _| Order::Move { units, to, queued: true },
        &|units, _| Order::AttackMove { units, to, queued },
        &|units, target| Order::Attack { units, target },
        &|units, _| Order::Stop { units },
        &|units, _| Order::Hold { units },
        &|walls, _| Order::Demolish { walls },
    ];
    for (number, order) in orders.iter().enumerate() {
        let hash = hash_after(|field| order(field.army(EAST), field.one(EAST, Kind::Keep).id));
        assert_eq!(hash, nothing(), "order {number}");
    }
    assert_ne!(hash_after(|field| Order::Move { units: field.army(WEST), to, queued }), nothing());
}

#[test]
fn an_absurd_order_does_nothing() {
    let far = [Vec2::splat(Fx::MAX), Vec2::splat(Fx::MIN), at(-1, 32), at(44, 65)];
    for to in far {
        let orders: [&dyn Fn(Selection) -> Order; 6] = [
            &|units| Order::Form {
                units,
                formation: Formation::Box,
                front: [at(44, 30), to],
                fights: false,
            },
            &|_| Order::Erect { kind: Kind::Tower, at: to },
            &|units| Order::Move { units, to, queued: false },
            &|units| Order::AttackMove { units, to, queued: true },
            &|_| Order::Build { from: at(44, 30), to },
            &|_| Order::Build { from: to, to },
        ];
        for (number, order) in orders.iter().enumerate() {
            assert_eq!(
                hash_after(|field| order(field.army(WEST))),
                nothing(),
                "{number} to {to:?}"
            );
        }
    }
    let orders: [&dyn Fn(&Field) -> Order; 11] = [
        &|it| Order::Enter { units: it.army(WEST), tower: it.one(WEST, Kind::Keep).id },
        &|it| Order::Form {
            units: it.army(WEST),
            formation: Formation::Line,
            front: [at(9, 9); 2],
            fights: true,
        },
        &|_| Order::Train { kind: Kind::Archer, count: u32::MAX },
        &|_| Order::Train { kind: Kind::Archer, count: 0 },
        &|_| Order::Train { kind: Kind::Keep, count: 1 },
        &|_| Order::Train { kind: Kind::Wall, count: 1 },
        &|_| Order::Build { from: at(40, 30), to: at(128, 30) },
        &|it| Order::Attack { units: it.army(WEST), target: UnitId::NONE },
        &|it| Order::Attack { units: it.army(WEST), target: UnitId::new(3, 77) },
        &|it| Order::Attack { units: it.army(WEST), target: it.one(WEST, Kind::Keep).id },
        &|it| Order::Demolish { walls: it.army(WEST) },
    ];
    for (number, order) in orders.iter().enumerate() {
        assert_eq!(hash_after(order), nothing(), "order {number}");
    }
}

#[test]
fn garbled_orders_leave_the_other_side_alone() {
    let (mut field, mut rng) = (Field::new(standoff()), Rng::new(7));
    let east = |field: &Field| (field.one(EAST, Kind::Knight), field.one(EAST, Kind::Keep));
    let (before, mut sent) = (east(&field), 0);
    let everyone = field.battle().select(field.battle().units().map(|unit| unit.id));
    let sound = [
        Order::AttackMove { units: everyone.clone(), to: at(30, 30), queued: true },
        Order::Attack { units: everyone.clone(), target: before.0.id },
        Order::Train { kind: Kind::Pikeman, count: 300 },
        Order::Build { from: at(40, 20), to: at(40, 40) },
        Order::Form {
            units: everyone.clone(),
            formation: Formation::Wedge,
            front: [at(30, 20), at(30, 30)],
            fights: true,
        },
        Order::Erect { kind: Kind::Tower, at: at(40, 30) },
        Order::Demolish { walls: everyone },
    ];
    for _ in 0..100 {
        for order in sound.iter().cycle().take(40) {
            let mut bytes = snapshot::to_vec(order).unwrap();
            let index = rng.range(0..bytes.len() as u32) as usize;
            bytes[index] = rng.next_u32() as u8;
            if let Ok(order) = snapshot::read(&bytes) {
                field.order(WEST, order);
                sent += 1;
            }
        }
        field.step();
    }
    assert!(sent > 500, "only {sent} read as orders");
    assert_eq!(field.side(WEST).tally().count(), sent);
    assert_eq!(east(&field), before);
}

#[test]
fn a_flood_of_orders_is_cut_off_for_its_sender_alone_and_not_for_long() {
    let mut field = Field::new(standoff());
    let goals = |field: &Field, seat| {
        field.battle().world().goals(field.one(seat, Kind::Knight).id).count()
    };
    for flood in [400, 2000] {
        field.order(WEST, Order::Stop { units: field.army(WEST) });
        (0..flood).for_each(|_| field.order(WEST, Order::Stop { units: Selection::default() }));
        field.walk(WEST, at(44, 60), false);
        field.walk(EAST, at(84, flood / 40), false);
        field.step();
        assert_eq!([WEST, EAST].map(|seat| goals(&field, seat)), [usize::from(flood == 400), 1]);
    }
    field.walk(WEST, at(44, 60), false);
    field.step();
    assert_eq!(goals(&field, WEST), 1);
}

#[test]
fn a_move_walks_past_enemies_and_an_attack_move_fights_them() {
    let goal = at(84, 32);
    let mut field = ambush();
    field.walk(WEST, goal, false);
    assert!(field.run_until(12, |field| knight_is_at(field, goal)));
    assert_eq!(field.wound(field.one(EAST, Kind::Archer).id), Fx::ZERO);

    let mut field = ambush();
    field.charge(WEST, goal, false);
    assert!(field.run_until(20, |field| knight_is_at(field, goal)));
    assert_eq!(field.side(EAST).losses(), 1);
}

#[test]
fn a_soldier_fights_again_once_its_move_is_over() {
    let mut field = ambush();
    field.walk(WEST, at(62, 32), false);
    assert!(field.run_until(15, |field| field.side(EAST).losses() == 1));
}

#[test]
fn each_queued_order_keeps_its_own_manner() {
    let (there, back) = (at(84, 32), at(44, 32));
    let mut field = ambush();
    field.walk(WEST, there, false);
    field.charge(WEST, back, true);
    assert!(field.run_until(12, |field| field.one(WEST, Kind::Knight).at.is_within(there, fx!(2))));
    assert_eq!(field.wound(field.one(EAST, Kind::Archer).id), Fx::ZERO);
    assert!(field.run_until(20, |field| knight_is_at(field, back)));
    assert_eq!(field.side(EAST).losses(), 1);

    let mut field = ambush();
    field.charge(WEST, at(48, 32), false);
    field.walk(WEST, there, true);
    assert!(field.run_until(12, |field| knight_is_at(field, there)));
    assert_eq!(field.side(EAST).losses(), 0);
}

#[test]
fn a_soldier_remembers_only_so_many_goals() {
    let mut field = Field::new(standoff());
    (0..40).for_each(|y| field.walk(WEST, at(30, y), true));
    field.step();
    let goals = field.battle().world().goals(field.one(WEST, Kind::Knight).id).count();
    assert_eq!(goals, Order::MAX_GOALS as usize);
}

#[test]
fn stop_ends_all_orders() {
    let mut field = Field::new(standoff());
    field.walk(WEST, at(44, 8), false);
    field.walk(WEST, at(20, 8), true);
    field.run(2);
    let reached = field.one(WEST, Kind::Knight).at;
    field.order(WEST, Order::Stop { units: field.army(WEST) });
    field.run(3);
    assert!(reached.y < fx!(27) && knight_is_at(&field, reached));
}

#[test]
fn a_soldier_that_holds_stays_put_under_arrows() {
    let setup = plain().place(WEST, Kind::Knight, at(60, 32)).place(EAST, Kind::Archer, at(66, 32));
    let mut field = Field::new(setup);
    field.hold(WEST);
    field.run(5);
    let knight = field.one(WEST, Kind::Knight);
    assert!(knight.at == at(60, 32) && field.wound(knight.id) > Fx::ZERO);

    field.order(WEST, Order::Stop { units: field.army(WEST) });
    assert!(field.run_until(10, |field| field.side(EAST).losses() == 1));
}

#[test]
fn an_attack_passes_nearer_enemies_for_its_target() {
    let mut field = Field::new(standoff().place(EAST, Kind::Archer, at(60, 36)).place(
        EAST,
        Kind::Archer,
        at(70, 20),
    ));
    field.hold(EAST);
    let [near, far] = [0, 1].map(|index| field.all(EAST, Kind::Archer)[index].id);
    field.order(WEST, Order::Attack { units: field.army(WEST), target: far });
    assert!(field.run_until(20, |field| field.battle().unit(far).is_none()));
    assert_eq!(field.wound(near), Fx::ZERO);
}

#[test]
fn fog_hides_an_enemy_until_a_soldier_comes_near() {
    let mut field = Field::new(standoff().fog(true));
    let enemy = field.one(EAST, Kind::Knight);
    let attack = Order::Attack { units: field.army(WEST), target: enemy.id };
    field.order(WEST, attack.clone());
    field.run(2);
    assert!(!field.side(WEST).sees(enemy.at) && knight_is_at(&field, at(44, 32)));

    field.walk(WEST, at(73, 32), false);
    field.run(10);
    assert!(field.side(WEST).sees(enemy.at) && !field.side(WEST).sees(at(44, 32)));
    field.order(WEST, attack);
    assert!(field.run_until(5, |field| field.wound(enemy.id) > Fx::ZERO));
}

#[test]
fn the_tally_lists_commands_as_they_ran() {
    let mut field = Field::new(plain());
    let sequences = [0, 1, 2, 2, 7, u32::MAX, 0];
    for sequence in sequences {
        let order = Order::Stop { units: Selection::default() };
        field.session.send(archers_rules::Command { sequence, order }).unwrap();
    }
    field.step();
    let tally = field.side(WEST).tally();
    assert_eq!(tally.sequences().collect::<Vec<_>>(), sequences);
    assert_eq!((tally.count(), tally.next_sequence()), (7, 1));
    assert_eq!(field.side(EAST).tally().count(), 0);
}

#[test]
fn soldiers_march_together_and_stand_in_the_places_that_were_shown() {
    for formation in Formation::ALL {
        let kinds = Kind::SOLDIERS.into_iter().cycle();
        let mob = (0..30).zip(kinds).fold(plain(), |setup, (it, kind)| {
            setup.place(WEST, kind, at(36 + it % 6, 10 + it / 6))
        });
        let (mut field, front) = (Field::new(mob), [at(76, 7), at(76, 17)]);
        let soldiers = |field: &Field| Kind::SOLDIERS.map(|kind| field.all(WEST, kind)).concat();
        let ids: Vec<_> = soldiers(&field).iter().map(|it| it.id).collect();
        let places = field.battle().places(&ids, formation, front);
        field.order(WEST, Order::Form { units: field.army(WEST), formation, front, fights: false });
        field.run(10);
        assert!(field.all(WEST, Kind::Knight).iter().all(|it| it.at.x < fx!(71)), "{formation:?}");
        field.run(25);
        let is_taken =
            |place: &Vec2| soldiers(&field).iter().any(|it| it.at.is_within(*place, fx!(0.4)));
        assert!(places.len() == 30 && places.iter().all(is_taken), "{formation:?}");
        // From their left to their right is southwards, so they face east.
        assert_eq!(Formation::facing(front), Vec2::X);
    }
}
