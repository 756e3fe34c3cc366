//! Cones, swept circles, and what hills and forests hide.

use lockstride_math::{Angle, Fx, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::map::{Cell, Map};
use lockstride_world::{Cone, Filter, Layers, Lookout, StructureSpec, Team, Visibility};

use crate::yard::{FOE, SOLDIER, Yard, at};

const FOREST: u8 = 7;
const TERRAIN: Filter = Filter::ANY.layers(Layers::NONE);

fn middle(x: i32, y: i32) -> Vec2 {
    at(x, y) + Vec2::splat(fx!(0.5))
}

/// From left to right: a plateau 3 high up to x = 10, a plain, a forest 2 high from 20 to 24, a plain.
fn valley() -> Yard {
    let cell = |x, _| {
        Cell::ground(if (20..24).contains(&x) { FOREST } else { 0 }).at_elevation(if x < 10 {
            3
        } else {
            0
        })
    };
    let mut yard = Yard::on(Map::from_cells(40, 12, cell).unwrap());
    yard.set_cover(FOREST, 2);
    yard
}

/// The first and the last visible cell of the row, which are all visible between.
fn view(fog: &Visibility) -> [i32; 2] {
    let seen: Vec<_> = (0..40).filter(|&x| fog.is_visible(middle(x, 5))).collect();
    assert_eq!(seen.len() as i32, seen[seen.len() - 1] - seen[0] + 1, "{seen:?}");
    [seen[0], seen[seen.len() - 1]]
}

#[test]
fn a_cone_holds_the_units_that_looking_at_each_finds() {
    let (yard, mut rng, mut found, mut total) = (Yard::busy(300), Rng::new(5), Vec::new(), 0);
    for _ in 0..200 {
        let (apex, range) = (at(rng.range(50..80), rng.range(50..80)), rng.range(fx!(0)..fx!(20)));
        let (direction, half) = (rng.angle(), Angle::from_degrees(rng.range(fx!(0)..fx!(180))));
        let cone = Cone::new(apex, direction, half, range);
        let holds = |spot: Vec2| {
            spot.is_within(apex, range) && (spot - apex).angle().is_within(direction, half)
        };
        yard.units_in_cone(cone, Filter::ANY, &mut found);
        assert!(yard.positions().filter(|it| holds(it.1)).map(|it| it.0).eq(found.iter().copied()));
        total += found.len();

        yard.units_in_cone(cone, Filter::ANY.touching(), &mut found);
        for (id, spot) in yard.positions() {
            let radius = yard.radius(id).unwrap();
            let rim =
                |it: i32| spot + Vec2::from_angle(Angle::from_raw(it << 27)) * (radius - fx!(0.01));
            let (is_found, angle) = (found.contains(&id), (spot - apex).angle());
            assert!(is_found || !(-16..16).map(rim).any(holds));
            // One that is found is within its radius of the cone's nearest line.
            let line = Vec2::from_angle(direction.turn_towards(angle, half));
            let nearest = apex + line * (spot - apex).dot(line).clamp(Fx::ZERO, range);
            assert!(!is_found || nearest.is_within(spot, radius + fx!(0.01)));
        }
    }
    assert!(total > 2000, "{total}");
}

#[test]
fn a_swept_circle_stops_where_it_first_touches_anything() {
    let (yard, mut rng, mut found) = (Yard::busy(40), Rng::new(6), Vec::new());
    let mut hits = [0; 3];
    for _ in 0..300 {
        let [from, to] = [0; 2].map(|_| middle(rng.range(45..90), rng.range(45..76)));
        let radius = rng.range(fx!(0.05)..fx!(1.5));
        let mut touches = |spot, radius| {
            yard.units_in_circle(spot, radius, Filter::ANY.touching(), &mut found);
            !found.is_empty() || !yard.terrain().can_walk(spot, spot, radius)
        };
        let hit = yard.sweep(from, to, radius, Filter::ANY);
        let end = hit.map_or(to, |it| it.point);
        assert!(
            end == from
                || !(0..=60)
                    .any(|it| touches(from.lerp(end, Fx::from_ratio(it, 60)), radius - fx!(0.01)))
        );
        assert!(hit.is_none() || touches(end, radius + fx!(0.01)));
        hits[hit.map_or(0, |it| 1 + usize::from(it.unit.is_some()))] += 1;
    }
    assert!(hits.iter().all(|&count| count > 10), "{hits:?}");
}

#[test]
fn high_ground_sees_down_and_over_a_forest_and_is_not_seen_from_below() {
    let mut yard = valley();
    let mut fog = Visibility::new(&yard, Team::new(0), 1).blocked_by_terrain();
    let mut seen_by = |yard: &Yard, lookout: Lookout| {
        fog.update_with(yard, &[lookout]);
        view(&fog)
    };
    assert_eq!(seen_by(&yard, Lookout::new(middle(15, 5), 40)), [9, 20]);
    assert_eq!(seen_by(&yard, Lookout::new(middle(22, 5), 40)), [21, 23]);
    assert_eq!(seen_by(&yard, Lookout::new(middle(3, 5), 40)), [0, 39]);
    assert_eq!(seen_by(&yard, Lookout::new(middle(15, 5), 40).height(2)), [9, 39]);
    assert_eq!(seen_by(&yard, Lookout::new(middle(22, 5), 40).flying()), [0, 39]);
    yard.set_kind([20, 0, 22, 12], 0);
    assert_eq!(seen_by(&yard.restored(), Lookout::new(middle(15, 5), 40)), [9, 22]);
    yard.set_eye_height(3);
    assert_eq!(seen_by(&yard, Lookout::new(middle(15, 5), 40)), [0, 39]);
}

#[test]
fn units_and_towers_see_by_the_same_rule_as_rays() {
    let mut yard = valley();
    let [high, low, far] = [3, 15, 30].map(|x| yard.spawn(middle(x, 5), &FOE.sight(40)).unwrap());
    let bird = yard.add(35, 2, FOE.flying().sight(0));
    let sees = |a, b| yard.line_of_sight(a, b, TERRAIN);
    assert_eq!(
        [sees(high, low), sees(low, high), sees(low, far), sees(low, bird)],
        [true, false, false, true]
    );
    let hit = yard.ray(middle(15, 5), middle(30, 5), TERRAIN).unwrap();
    assert!(hit.point.is_within(Vec2::new(fx!(20), fx!(5.5)), fx!(0.01)));
    assert_eq!(
        yard.ray_over_walls(middle(15, 5), middle(30, 5), Filter::ANY.except(low)).unwrap().unit,
        Some(far)
    );

    let mut fog = Visibility::new(&yard, Team::new(0), 1).blocked_by_terrain().blocked_by_walls();
    yard.add(33, 5, SOLDIER.sight(40));
    fog.update(&yard);
    assert!(fog.is_visible(middle(23, 5)) && !fog.is_visible(middle(22, 5)));
    let tower = yard.world.place(&StructureSpec::new([26, 4, 29, 7]).sight(12).height(2)).unwrap();
    fog.update(&yard);
    assert_eq!(view(&fog), [15, 39]);
    assert_eq!(yard.ray(middle(27, 5), middle(16, 5), TERRAIN.except_structure(tower)), None);
}

#[test]
fn fog_remembers_what_was_last_seen_until_the_team_looks_again() {
    let mut yard = Yard::open(48, 16);
    let scout = yard.add(10, 8, SOLDIER.sight(6));
    let [walker, victim, sleeper] = [4, 8, 11].map(|y| yard.add(13, y, FOE));
    let hut = yard.world.place(&StructureSpec::new([6, 4, 8, 6]).team(Team::new(1))).unwrap();
    yard.set_kind([9, 9, 10, 10], FOREST);
    let mut fog = Visibility::new(&yard, Team::new(0), 1).remembering();
    let mut look = |yard: &Yard| {
        fog.update(yard);
        fog = snapshot::read(&snapshot::to_vec(&fog).unwrap()).unwrap();
        let units: Vec<_> =
            fog.last_seen_units().map(|it| (it.unit, it.position, it.age)).collect();
        let structures: Vec<_> = fog.last_seen_structures().map(|it| it.0).collect();
        let cell = |x, y| fog.last_seen_cell(yard, x, y);
        assert_eq!(cell(40, 8), None);
        assert_eq!(fog.last_seen(walker).is_some(), units.iter().any(|it| it.0 == walker));
        (units, structures, cell(9, 9).unwrap().kind(), cell(6, 5).unwrap().is_open())
    };
    assert_eq!(look(&yard).0.len(), 3);
    yard.teleport(walker, at(45, 1));
    yard.remove(victim);
    assert_eq!(look(&yard).0, [(walker, at(13, 4), 1), (sleeper, at(13, 11), 0)]);

    yard.teleport(scout, at(28, 8));
    yard.remove(sleeper);
    yard.demolish(hut);
    yard.set_kind([9, 9, 10, 10], 0);
    let stale = vec![(walker, at(13, 4), 2), (sleeper, at(13, 11), 1)];
    assert_eq!(look(&yard), (stale, vec![hut], FOREST, false));
    yard.teleport(scout, at(10, 8));
    assert_eq!(look(&yard), (vec![], vec![], 0, true));
}

/// Saves depend on this. If it fails, the change needs a new format, not a new file.
#[test]
fn a_stored_visibility_of_format_2_is_still_written_and_read_the_same() {
    let mut yard = valley();
    yard.add(15, 5, SOLDIER);
    yard.add(18, 5, FOE);
    yard.world.place(&StructureSpec::new([12, 2, 14, 3]).team(Team::new(1)).sight(5)).unwrap();
    let mut fog = Visibility::new(&yard, Team::new(0), 2).blocked_by_terrain().remembering();
    fog.update(&yard);
    let stored = include_bytes!("format-2.visibility");
    assert!(snapshot::to_vec(&fog).unwrap() == stored);
    assert_eq!(snapshot::read::<Visibility>(stored).unwrap(), fog);

    let mut read = 0;
    for (index, byte) in (0..stored.len()).flat_map(|it| [0, 1, 0x7f, 0xff].map(|byte| (it, byte)))
    {
        let mut damaged = stored.to_vec();
        damaged[index] = byte;
        let Ok(mut fog) = snapshot::read::<Visibility>(&damaged) else { continue };
        fog.update(&yard);
        read += fog.texels().count().min(1);
    }
    assert!(read > 100, "{read}");
}
