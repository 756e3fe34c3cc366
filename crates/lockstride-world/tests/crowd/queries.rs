//! Queries against searches of every unit.

use lockstride_math::{Fx, Rng, Vec2, fx};
use lockstride_state::snapshot;
use lockstride_world::{Activity, Filter, Layers, Team, UnitId, UnitSpec, Visibility};

use crate::yard::{FOE, SOLDIER, Yard, at};

/// Units that have moved, changed teams and died, with many on whole cells, where they tie.
fn mixed_up() -> Yard {
    let mut yard = Yard::busy(300);
    (0..120).for_each(|_| yard.play(1));
    yard.set_allied(Team::new(0), Team::new(2), true);
    yard.squad(20, 30, 9, SOLDIER);
    yard.squad(30, 30, 9, FOE);
    yard
}

fn random_point(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.range(fx!(-20)..fx!(120)), rng.range(fx!(-20)..fx!(100)))
}

/// A filter, and the units that it should pass.
fn random_filter(yard: &Yard, rng: &mut Rng) -> (Filter, Vec<UnitId>) {
    let (team, layers, sides) =
        (Team::new(rng.range(0..3)), rng.range(1..4), usize::from(rng.range(0..4_u8)));
    let except = yard.ids().id_at(rng.range(0..300)).unwrap_or_default();
    let filter = Filter::ANY.layers(Layers::from_bits(layers)).except(except);
    let passes = |&id: &UnitId| {
        let (own, allied) = (yard.team(id).unwrap(), yard.are_allied(yard.team(id).unwrap(), team));
        id != except
            && yard.layers(id).unwrap().bits() & layers != 0
            && [true, own == team, allied, !allied][sides]
    };
    let filters = [filter, filter.team(team), filter.allies_of(team), filter.enemies_of(team)];
    (filters[sides], yard.ids().iter().filter(passes).collect())
}

fn squared(apart: Vec2) -> i64 {
    apart.x.raw().pow(2) + apart.y.raw().pow(2)
}

#[test]
fn circles_and_boxes_find_what_a_full_search_finds() {
    let (yard, mut rng, mut found, mut total) = (mixed_up(), Rng::new(1), Vec::new(), 0);
    for round in 0..300 {
        let (filter, units) = random_filter(&yard, &mut rng);
        let (a, b, radius) =
            (random_point(&mut rng), random_point(&mut rng), rng.range(fx!(0)..fx!(40)));
        let filter = if round % 2 == 0 { filter } else { filter.touching() };
        let within = |id, spot: Vec2, range: Fx| {
            let own = if round % 2 == 0 { Fx::ZERO } else { yard.radius(id).unwrap() };
            squared(yard.place(id) - spot) <= (range + own).raw().pow(2)
        };
        yard.units_in_circle(a, radius, filter, &mut found);
        assert!(units.iter().filter(|&&id| within(id, a, radius)).eq(&found));
        yard.units_in_box(a, b, filter, &mut found);
        let in_box = |id| within(id, yard.place(id).clamp(a.min(b), a.max(b)), Fx::ZERO);
        assert!(units.iter().filter(|&&id| in_box(id)).eq(&found));
        total += found.len();
    }
    assert!(total > 1000);
}

#[test]
fn the_nearest_unit_is_that_of_a_full_search_with_ties_to_the_lowest_index() {
    let (yard, mut rng) = (mixed_up(), Rng::new(2));
    let rounded =
        |it: Vec2| Vec2::new(Fx::from_raw(it.x.raw() >> 10), Fx::from_raw(it.y.raw() >> 10));
    for round in 0..600 {
        let (filter, units) = random_filter(&yard, &mut rng);
        let between = Vec2::new(fx!(20.5), fx!(30.5)) + at(round % 18, round % 8);
        let (point, range) =
            (if round % 2 == 0 { between } else { random_point(&mut rng) }, rng.range(0..90));
        let distances =
            units.iter().map(|&id| (squared(rounded(yard.place(id)) - rounded(point)), id));
        let expected =
            distances.filter(|(squared, _)| *squared <= i64::from(range * 64).pow(2)).min();
        assert_eq!(yard.nearest(point, Fx::from_int(range), filter), expected.map(|(_, id)| id));
    }
}

#[test]
fn the_batched_search_agrees_with_asking_for_each_unit() {
    let (mut yard, mut found) = (mixed_up(), Vec::new());
    let ranges = [
        None,
        Some(fx!(-1)),
        Some(fx!(0)),
        Some(fx!(2)),
        Some(fx!(9.5)),
        Some(fx!(200)),
        Some(Fx::MAX),
    ];
    for (shift, layers) in
        (0..7).zip([Layers::ALL, Layers::GROUND, Layers::AIR].into_iter().cycle())
    {
        let range = |id: UnitId| ranges[(id.index() + shift) as usize % ranges.len()];
        yard.nearest_enemies(layers, range, &mut found);
        let expected = (0..yard.ids().slot_count() as u32).map(|index| {
            yard.ids()
                .id_at(index)
                .and_then(|id| yard.nearest_enemy(id, range(id)?, layers))
                .unwrap_or_default()
        });
        assert_eq!(found, expected.collect::<Vec<_>>());
        assert!(found.iter().filter(|&&id| id != UnitId::NONE).count() > 100);
        let (mut pairs, is_due) = (Vec::new(), |[x, y]: [i32; 2]| (x + 2 * y) / 8 % 3 != 0);
        yard.find_targets(layers, fx!(11), is_due, range, &mut pairs);
        let due =
            yard.positions().filter(|(_, at)| is_due([at.x, at.y].map(|it| it.to_int() / 8 * 8)));
        let nearest =
            |(id, _)| Some((id, yard.nearest_enemy(id, range(id)?.min(fx!(11)), layers)?));
        assert!(pairs.len() > 20 && pairs == due.filter_map(nearest).collect::<Vec<_>>());
        if shift == 3 {
            yard.use_scalar();
            #[cfg(feature = "threads")]
            yard.set_threads(3);
        }
    }
}

#[test]
fn a_ray_hits_the_unit_that_small_steps_along_it_would() {
    let (yard, mut rng, mut hits) = (mixed_up(), Rng::new(3), 0);
    for _ in 0..60 {
        let (filter, units) = random_filter(&yard, &mut rng);
        let (from, to) = (random_point(&mut rng), random_point(&mut rng));
        let hit = yard.ray_over_walls(from, to, filter);
        let end = hit.map_or(Fx::ONE, |hit| hit.fraction);
        for step in (0..512).map(|step| Fx::from_ratio(step, 512)).take_while(|&step| step < end) {
            let inside = |&id: &UnitId| {
                yard.place(id).is_within(from.lerp(to, step), yard.radius(id).unwrap() - fx!(0.01))
            };
            assert!(!units.iter().any(inside), "the ray passed through a unit");
        }
        if let Some(hit) = hit {
            let unit = hit.unit.filter(|unit| units.contains(unit)).unwrap();
            yard.assert_near(unit, hit.point, yard.radius(unit).unwrap() + fx!(0.01));
            hits += 1;
        }
    }
    assert!(hits > 10);
}

#[test]
fn walls_and_chosen_units_block_rays_and_sight() {
    let mut yard = Yard::walled();
    let [viewer, screen, target, hidden] =
        [4, 10, 20, 30].map(|x| yard.add(x, 5, if x == 4 { SOLDIER } else { FOE }));
    let nobody = Filter::ANY.layers(Layers::NONE);
    let hit = yard.ray(at(4, 5), at(44, 5), Filter::ANY.except(viewer)).unwrap();
    assert!(
        hit.unit == Some(screen) && hit.point.is_within(Vec2::new(fx!(9.6), fx!(5)), fx!(0.01))
    );
    let hit = yard.ray(at(22, 5), at(44, 5), Filter::ANY).unwrap();
    assert!(hit.unit.is_none() && hit.point.is_within(at(24, 5), fx!(0.01)));
    assert_eq!(yard.ray_over_walls(at(22, 5), at(44, 5), Filter::ANY).unwrap().unit, Some(hidden));
    assert_eq!(yard.ray(at(4, 8), at(20, 8), Filter::ANY), None);

    assert!(
        yard.line_of_sight(viewer, screen, Filter::ANY)
            && yard.line_of_sight(viewer, target, nobody)
    );
    assert!(
        !yard.line_of_sight(viewer, target, Filter::ANY)
            && !yard.line_of_sight(viewer, hidden, nobody)
    );
}

#[test]
fn a_team_sees_what_its_own_and_its_allies_units_see() {
    let mut yard = mixed_up();
    let ids: Vec<_> = yard.ids().iter().collect();
    let sight = |id: UnitId| id.index() as i32 % 9;
    ids.iter().for_each(|&id| yard.set_sight(id, sight(id) as u8));
    for square in [1, 3] {
        let mut fog = Visibility::new(&yard, Team::new(0), square as u8);
        fog.update(&yard);
        let allies = ids
            .iter()
            .filter(|&&id| sight(id) > 0 && yard.are_allied(yard.team(id).unwrap(), Team::new(0)));
        let eyes: Vec<_> = allies
            .map(|&id| {
                (yard.place(id).x.to_int() / square, yard.place(id).y.to_int() / square, sight(id))
            })
            .collect();
        for (texel, index) in fog.texels().zip(0..) {
            let (x, y) = (index % fog.size()[0] as i32, index / fog.size()[0] as i32);
            let seen = eyes.iter().any(|(ex, ey, sight)| {
                ((ex - x).pow(2) + (ey - y).pow(2)) * square * square <= sight * sight
            });
            assert_eq!(
                (fog.is_visible(at(x * square, y * square)), texel),
                (seen, 255 * u8::from(seen))
            );
        }
    }
}

#[test]
fn explored_ground_stays_explored_and_walls_can_hide_what_is_behind() {
    let mut yard = Yard::walled();
    let scout = yard.add(20, 5, UnitSpec::new(fx!(0.4), fx!(3)).sight(10));
    let mut fog = Visibility::new(&yard, Team::new(0), 1).blocked_by_walls();
    fog.update(&yard);
    assert!(fog.is_visible(at(24, 5)) && !fog.is_visible(at(25, 5)) && !fog.is_visible(at(-1, 5)));

    yard.remove(scout);
    yard.add(20, 20, SOLDIER.flying());
    let mut fog: Visibility = snapshot::read(&snapshot::to_vec(&fog).unwrap()).unwrap();
    fog.update(&yard);
    assert!(fog.is_visible(at(26, 20)) && fog.is_explored(at(20, 5)) && !fog.is_visible(at(20, 5)));
}

#[test]
fn a_stored_visibility_starts_with_its_format_and_another_is_refused() {
    let mut stored = [&[1, 3, 2, 0, 4, 1, 8, 0b10][..], &[0; 7], &[8, 0b11], &[0; 7]].concat();
    let fog: Visibility = snapshot::read(&stored).unwrap();
    assert!(fog.texels().eq([128, 255, 0, 0]));
    assert_eq!(snapshot::to_vec(&fog).unwrap(), stored);
    stored[0] = 3;
    let refusal = snapshot::read::<Visibility>(&stored).unwrap_err().to_string();
    assert!(refusal.contains("format 3"), "{refusal}");
}

#[test]
fn the_interrupted_are_those_who_pause_or_chase() {
    let mut yard = Yard::busy(300);
    let mut most = 0;
    for _ in 0..60 {
        yard.play(2);
        let is_interrupted =
            |&id: &UnitId| matches!(yard.activity(id), Some(Activity::Paused | Activity::Chasing));
        assert!(yard.interrupted().eq(yard.ids().iter().filter(is_interrupted)));
        most = most.max(yard.interrupted().count());
    }
    assert!(most > 5);
}
