//! Structures, garrisons, formations and sticks at random, through snapshots whole and damaged.

use lockstride_math::{Angle, Fx, GameClock, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::{
    Activity, Cone, Filter, Formation, Lookout, PlaceError, RevisionScope, Shape, StructureId,
    StructureSpec, Team, UnitId, UnitSpec, Visibility, World,
};

use crate::state::assert_same_in;
use crate::yard::{SOLDIER, Yard, at};

const SHAPES: [Shape; 4] = [Shape::Box, Shape::Line, Shape::Column, Shape::Wedge];

/// As [`Yard::play`], which it does too in some ticks.
fn meddle(yard: &mut Yard, seed: u64) {
    let rng = &mut Rng::stream(!seed, yard.clock.tick());
    let everyone: Vec<_> = yard.ids().iter().collect();
    let one = rng.choose(&everyone).copied().unwrap_or_default();
    let structure =
        rng.choose(&yard.structures().ids().collect::<Vec<_>>()).copied().unwrap_or_default();
    let share = rng.range(2..12);
    let some: Vec<_> = everyone.into_iter().filter(|_| rng.odds(1, share)).collect();
    let (x, y, team) = (rng.range(0..100), rng.range(0..80), Team::new(rng.range(0..3)));
    let site = StructureSpec::new([x, y, x + 3, y + 2]).team(team).sight(5);
    match rng.range(0..40) {
        0..2 => {
            yard.order_formation(some, at(x, y), &Formation::new(*rng.choose(&SHAPES).unwrap()))
        }
        2 => {
            let near = yard.position(one).unwrap_or_default();
            yard.order_formation(some, near, &Formation::new(Shape::Box).facing(rng.angle()));
        }
        3 => yard.order_patrol(some.into_iter().take(4), [at(x, y)]),
        4..6 => yard.drive(one, rng.angle(), rng.range(fx!(-1)..fx!(4))),
        6..8 => _ = yard.leave_map(one),
        8 => some.into_iter().for_each(|id| {
            let spot = yard.free_spot_beside(structure, at(x, y), fx!(1), &yard.spec(id).unwrap());
            yard.enter_map(id, spot.unwrap_or(at(x, y)));
        }),
        9..11 => _ = yard.world.place(&site),
        11 => _ = yard.world.place(&site.gate()),
        12 => _ = yard.demolish(structure),
        13 => yard.set_structure_team(structure, team),
        14 => yard.approach(some.into_iter().take(4), structure, fx!(0.5)),
        15..17 => yard.set_turn_rate(one, rng.range(0..400)),
        17 => yard.face(one, rng.angle()),
        18 => yard.set_cover(rng.range(0..3), rng.range(0..3)),
        19..28 => return yard.play(seed),
        _ => {}
    }
    yard.run(1);
}

#[test]
fn a_world_restored_or_copied_on_every_tick_stays_the_same() {
    let mut spare = Yard::open(8, 8).world;
    for seed in 0..3 {
        assert_same_in(Yard::busy(120), &|yard| meddle(yard, seed), 400, &mut |yard| {
            spare.clone_from(&yard.restored().world);
            std::mem::swap(&mut spare, &mut yard.world);
        });
    }
}

#[test]
fn the_scalar_reference_and_any_number_of_threads_give_the_same_bits() {
    assert_same_in(Yard::busy(300), &|yard| meddle(yard, 3), 300, &mut |yard| {
        yard.use_scalar();
        #[cfg(feature = "threads")]
        yard.world.set_threads(2 + yard.clock.tick() as usize / 100);
    });
}

#[test]
fn a_damaged_snapshot_is_refused_or_plays_on_without_a_panic() {
    let mut yard = Yard::open(100, 80);
    let units = yard.squad(4, 4, 4, SOLDIER.turn_rate(300));
    yard.world.place(&StructureSpec::new([12, 0, 14, 5])).unwrap();
    yard.world.place(&StructureSpec::new([12, 5, 14, 8]).gate()).unwrap();
    yard.set_cover(2, 4);
    yard.order_formation(units[..6].to_vec(), at(40, 8), &Formation::new(Shape::Line));
    yard.order_formation(
        units[6..9].to_vec(),
        at(6, 8),
        &Formation::new(Shape::Wedge).spacing(fx!(6)),
    );
    yard.order_patrol([units[9]], [at(20, 20)]);
    yard.drive(units[10], Angle::ZERO, fx!(1));
    yard.leave_map(units[11]);
    yard.run(18);
    yard.order_formation(units[12..].to_vec(), at(40, 40), &Formation::new(Shape::Column));

    let (bytes, mut rng, mut refused, mut played) = (yard.bytes(), Rng::new(4), 0, 0);
    for index in 0..bytes.len() {
        let mut damaged = bytes.clone();
        let flipped = bytes[index] ^ (1 << rng.range(0..8));
        damaged[index] = *rng.choose(&[0, 0xff, 0x7f, flipped]).unwrap();
        let Ok(mut world) = snapshot::read::<World>(&damaged) else { continue };
        if world.attach(&yard.map).is_err() {
            refused += 1;
            continue;
        }
        let mut twin = Yard { world, ..yard.clone() };
        (0..4).for_each(|_| meddle(&mut twin, index as u64));
        played += 1;
    }
    assert!(refused > 100 && played > 100, "{refused} were refused and {played} played");
}

#[test]
fn absurd_arguments_leave_a_world_that_is_still_valid() {
    let extremes = [Fx::MIN, fx!(-1), Fx::ZERO, Fx::EPSILON, fx!(2), fx!(4096), Fx::MAX];
    for (width, height) in [(1, 1), (70, 40), (4096, 3)] {
        let (mut yard, mut rng) = (Yard::new(width, height, |x, y| x % 7 == y + 2), Rng::new(9));
        let (mut ids, mut structures) = (vec![UnitId::NONE], vec![StructureId::NONE]);
        yard.set_cover(0, 255);
        for _ in 0..60 {
            let [a, b, c, d] = [0; 4].map(|_| *rng.choose(&extremes).unwrap());
            let (one, structure) = (*rng.choose(&ids).unwrap(), *rng.choose(&structures).unwrap());
            let (here, there, area) =
                (Vec2::new(a, b), Vec2::new(c, d), [a, b, c, d].map(Fx::to_int));
            let radius = c.clamp(UnitSpec::MIN_RADIUS, UnitSpec::MAX_RADIUS);
            let spec = UnitSpec::new(radius, d.clamp(Fx::ZERO, UnitSpec::MAX_SPEED));
            let spec = if rng.odds(1, 3) { spec.flying() } else { spec.turn_rate(u16::MAX) };
            ids.push(yard.spawn(here, &spec).unwrap());

            yard.would_seal(&StructureSpec::new(area), &spec);
            structures.extend(yard.world.place(&StructureSpec::new(area).sight(255).height(255)));
            yard.free_spot_beside(structure, here, c, &UnitSpec::new(c, d));
            yard.free_spot_beside(one, there, a, &spec);
            let formation = match rng.range(0..3) {
                0 => Formation::with_slots([here, there, here]),
                _ => Formation::new(*rng.choose(&SHAPES).unwrap()).files(a.to_int() as u32),
            };
            let formation = formation.spacing(b);
            yard.formation_places(ids.clone(), here, &formation);
            yard.order_formation(ids.clone(), there, &formation);
            yard.order_patrol([one], std::iter::repeat(here));
            yard.drive(*rng.choose(&ids).unwrap(), rng.angle(), a);
            yard.clock = GameClock::new(*rng.choose(&[1, 20, 1000]).unwrap());
            yard.run(3);

            let (cone, filter) =
                (Cone::new(here, rng.angle(), rng.angle(), d), Filter::ANY.touching());
            yard.units_in_cone(cone, filter, &mut Vec::new());
            yard.structures_in_cone(cone, filter, &mut Vec::new());
            yard.structures_in_box(here, there, filter, &mut Vec::new());
            yard.nearest_structure(here, c, filter);
            yard.structure_at(here);
            yard.sweep(here, there, a, filter.except_structure(structure));
            yard.sweep_over_walls(here, there, b, filter);
            let fog = Visibility::new(&yard, Team::new(0), rng.range(4..255));
            let mut fog = fog.blocked_by_terrain().remembering();
            fog.update_with(&yard, &[Lookout::new(here, 255).height(255)]);
            fog.last_seen_cell(&yard, area[0], area[1]);
            if !yard.enter_map(one, there) {
                yard.leave_map(one);
            }
            assert_eq!(yard.restored().len(), yard.len());
        }
    }
}

#[test]
fn a_world_of_revision_1_answers_every_later_call() {
    let _rules = RevisionScope::enter(1);
    let mut yard = Yard::open(32, 32);
    let (unit, hall) = (yard.add(4, 4, SOLDIER.turn_rate(9)), StructureSpec::new([8, 8, 9, 9]));
    let before = yard.bytes();
    assert_eq!(yard.world.place(&hall), Err(PlaceError::Revision));
    assert!(yard.would_seal(&hall, &SOLDIER).is_empty() && yard.structures().is_empty());
    assert!(!yard.leave_map(unit) && !yard.enter_map(unit, at(1, 1)) && yard.is_on_map(unit));
    assert_eq!(yard.free_spot_beside(unit, at(0, 0), fx!(2), &SOLDIER), None);
    yard.drive(unit, Angle::ZERO, fx!(1));
    yard.face(unit, Angle::HALF_TURN);
    yard.set_cover(0, 9);
    assert!(yard.bytes() == before);
    assert_eq!(yard.sweep(at(9, 5), at(2, 5), fx!(1), Filter::ANY).unwrap().unit, Some(unit));

    yard.order_formation([unit], at(4, 20), &Formation::new(Shape::Box));
    yard.run(10);
    assert_eq!(yard.facing(unit), Some(Angle::QUARTER_TURN));
    yard.order_patrol([unit], [at(9, 9), at(20, 9)]);
    yard.run_to_the_end(200);
    yard.assert_near(unit, at(20, 9), fx!(0.1));
    assert_eq!(yard.activity(unit), Some(Activity::Idle));
}
