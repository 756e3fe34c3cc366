//! Blows, arrows and who beats whom.

use std::time::Duration;

use archers_rules::{Battle, Event, Kind, Setup};
use lockstride::testing::{Link, Rig};
use lockstride::world::map::Map;
use lockstride::{Fx, GameTime, Pacing, Seat, Session, Vec2, fx};

use crate::field::{EAST, Field, WEST, at, plain};

const RATES: [u32; 6] = [1, 7, 10, 20, 60, 144];

/// A pikeman and a knight that touch, and two archers that shoot at each other.
fn duels() -> Setup {
    plain()
        .place(WEST, Kind::Knight, at(60, 10))
        .place(EAST, Kind::Pikeman, at(61, 10))
        .place(WEST, Kind::Archer, at(60, 50))
        .place(EAST, Kind::Archer, at(66, 50))
}

fn health(battle: &Battle, seat: Seat, kind: Kind) -> Fx {
    battle.units().find(|unit| unit.seat == seat && unit.kind == kind).unwrap().health
}

/// What the knight, the pikeman and an archer have left, and West's gold.
fn standing(battle: &Battle) -> [Fx; 4] {
    [
        health(battle, WEST, Kind::Knight),
        health(battle, EAST, Kind::Pikeman),
        health(battle, EAST, Kind::Archer),
        battle.sides()[0].gold(),
    ]
}

/// The exact change of [`standing`] in so many seconds.
fn assert_change(before: [Fx; 4], after: [Fx; 4], seconds: i32, case: &str) {
    let expected = [
        -Kind::Pikeman.damage_per_second(Kind::Knight),
        -Kind::Knight.damage_per_second(Kind::Pikeman),
        -Kind::Archer.damage_per_second(Kind::Archer),
        fx!(20),
    ];
    let change = [0, 1, 2, 3].map(|index| after[index] - before[index]);
    assert_eq!(change, expected.map(|it| it * Fx::from_int(seconds)), "{case}");
}

#[test]
fn damage_and_gold_are_exact_at_every_tick_rate() {
    for rate in RATES {
        let mut field = Field::with(duels(), 2, Session::builder().tick_rate(rate));
        field.run(1);
        let before = standing(field.battle());
        field.run(10);
        assert_change(before, standing(field.battle()), 10, &format!("{rate} ticks a second"));
    }
}

#[test]
fn damage_and_gold_stay_exact_while_the_tick_rate_changes() {
    let mut rig = Rig::<Battle>::new(1);
    for _ in 0..2 {
        let open = |builder: lockstride::SessionBuilder<Battle>, room| {
            builder.pacing(Pacing::Strict).join_or_create(room, duels())
        };
        rig.add(Link::default(), open).unwrap();
    }
    rig.set_tick_cost(0, Duration::from_millis(75));
    rig.set_frame_rate(240);
    let (mut seen, mut changes) = ([None; 2], Vec::new());
    while seen[1].is_none() {
        let peer = rig.next_frame(Duration::from_secs(60)).expect("it reaches both moments");
        let frame = rig.session(1).unwrap().frame();
        let Some(battle) = frame.current().filter(|_| peer == 1) else { continue };
        let is_change = |event: &Event| matches!(event, Event::TickRate(_));
        changes.extend(frame.events().filter(|it| is_change(&it.event)).map(|_| battle.now()));
        if let Some(moment) = [1, 13].iter().position(|&it| battle.now() == GameTime::from_secs(it))
        {
            seen[moment] = Some(standing(battle));
        }
    }
    assert!(changes.iter().any(|&time| time > GameTime::from_secs(1)), "{changes:?}");
    assert_change(seen[0].unwrap(), seen[1].unwrap(), 12, "under a slow machine");
}

#[test]
fn an_arrow_flies_and_hurts_when_it_lands() {
    let setup =
        plain().place(WEST, Kind::Archer, at(60, 32)).place(EAST, Kind::Pikeman, at(68, 32));
    let mut field = Field::new(setup);
    field.hold(EAST);
    assert!(field.run_until(1, |field| field.battle().arrows().count() == 1));
    let (arrow, victim) = (field.battle().arrows().next().unwrap(), field.one(EAST, Kind::Pikeman));
    assert_eq!(arrow.position(arrow.lands - GameTime::from_millis(250)), at(64, 32));
    assert!(field.run_until(1, |field| field.wound(victim.id) > Fx::ZERO));
    assert_eq!((field.battle().now(), field.battle().arrows().count()), (arrow.lands, 0));
}

#[test]
fn an_arrow_misses_a_victim_that_has_started_to_run() {
    let setup = plain().place(WEST, Kind::Archer, at(60, 32)).place(EAST, Kind::Knight, at(68, 32));
    let mut field = Field::new(setup);
    field.hold(EAST);
    assert!(field.run_until(1, |field| field.battle().arrows().count() == 1));
    field.walk(EAST, at(68, 60), false);
    assert!(field.run_until(1, |field| field.battle().arrows().count() == 0));
    assert_eq!(field.wound(field.one(EAST, Kind::Knight).id), Fx::ZERO);
}

#[test]
fn equals_kill_each_other_on_the_same_tick() {
    let setup = plain().place(WEST, Kind::Knight, at(60, 36)).place(EAST, Kind::Knight, at(61, 36));
    let mut field = Field::new(setup);
    assert!(field.run_until(30, |field| field.battle().killed() > 0));
    let fell = |event| matches!(event, Event::Fell { kind: Kind::Knight, .. });
    assert_eq!(field.session.frame().events().filter(|it| fell(it.event)).count(), 2);
}

#[test]
fn arrows_cross_a_cliff_and_pikes_do_not() {
    let cliff = Map::from_fn(128, 64, |x, y| x != 64 || y < 4).unwrap();
    let beside = |x: i32, y| at(x, y) + Vec2::splat(Fx::HALF);
    let setup = Setup::new(cliff, 0).place(WEST, Kind::Pikeman, beside(63, 40)).place(
        EAST,
        Kind::Archer,
        beside(65, 40),
    );
    let mut field = Field::new(setup);
    field.run(5);
    assert!(field.wound(field.one(WEST, Kind::Pikeman).id) > Fx::ZERO);
    assert_eq!(field.wound(field.one(EAST, Kind::Archer).id), Fx::ZERO);
}

#[test]
fn each_kind_beats_the_next_for_the_same_gold() {
    let cycle = [Kind::Archer, Kind::Pikeman, Kind::Knight, Kind::Archer];
    for (pair, gold) in cycle.windows(2).flat_map(|pair| [(pair, 600), (pair, 3000)]) {
        let mut setup = plain();
        for (seat, kind, front, back) in [(WEST, pair[0], 54, -1), (EAST, pair[1], 74, 1)] {
            for index in 0..(gold / kind.traits().cost) as i32 {
                setup = setup.place(seat, kind, at(front + index / 20 * back, 22 + index % 20));
            }
        }
        let mut field = Field::new(setup);
        let soldiers = field.side(WEST).soldiers();
        let is_decided = |field: &Field| field.battle().sides().iter().any(|it| it.soldiers() == 0);
        for _ in 0..40 {
            for (seat, enemy, kind) in [(WEST, EAST, pair[1]), (EAST, WEST, pair[0])] {
                if let Some(victim) = field.all(enemy, kind).first() {
                    field.charge(seat, victim.at, false);
                }
            }
            if field.run_until(5, is_decided) {
                break;
            }
        }
        let left = [WEST, EAST].map(|seat| field.side(seat).soldiers());
        assert!(left[1] == 0 && left[0] * 4 > soldiers, "{pair:?} for {gold} gold leaves {left:?}");
    }
}
