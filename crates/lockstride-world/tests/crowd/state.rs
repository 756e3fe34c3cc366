//! Nothing but the state decides what happens next.

use lockstride_math::fx;
use lockstride_state::{Listing, diff, snapshot};
use lockstride_world::map::Map;
use lockstride_world::{Layers, RevisionScope, World};

use crate::yard::{FOE, SOLDIER, Yard, at};

/// Plays `twin`, to which `each_tick` is done, beside an untouched copy.
fn assert_same(twin: Yard, seed: u64, ticks: u32, mut each_tick: impl FnMut(&mut Yard)) {
    assert_same_in(twin, &|yard| yard.play(seed), ticks, &mut each_tick);
}

pub(crate) fn assert_same_in(
    mut twin: Yard,
    play: &dyn Fn(&mut Yard),
    ticks: u32,
    each_tick: &mut dyn FnMut(&mut Yard),
) {
    let mut original = twin.restored();
    for tick in 0..ticks {
        each_tick(&mut twin);
        play(&mut original);
        play(&mut twin);
        assert!(original.bytes() == twin.bytes(), "they differ after tick {tick}");
    }
}

#[test]
fn a_world_restored_on_every_tick_stays_the_same() {
    for seed in 0..3 {
        assert_same(Yard::busy(250), seed, 300, |yard| *yard = yard.restored());
    }
}

#[test]
fn a_restore_in_the_middle_of_a_crush_gives_the_same_next_300_ticks() {
    let mut yard = Yard::new(48, 32, |x, y| x == 24 && !(14..18).contains(&y));
    let (east, west) = (yard.squad(8, 10, 12, SOLDIER), yard.squad(28, 10, 12, FOE));
    yard.order_move(east, at(44, 16));
    yard.order_move(west, at(4, 16));
    let mut twins = Vec::new();
    for tick in 0..100 + 300 {
        if (90..100).contains(&tick) {
            twins.push(yard.restored());
        }
        twins.iter_mut().chain([&mut yard]).for_each(|yard| yard.run(1));
    }
    assert!(
        yard.positions().all(|(_, spot)| spot.is_within(at(24, 16), fx!(14))),
        "that was no crush"
    );
    assert!(twins.iter().all(|twin| twin.bytes() == yard.bytes()));
}

#[test]
fn a_restore_while_a_field_is_half_built_and_a_wall_has_just_changed_is_exact() {
    let mut yard = Yard::new(96, 96, |x, y| x == 48 && y < 80).with_node_budget(1000);
    let squad = yard.squad(4, 4, 5, SOLDIER);
    yard.order_move(squad.clone(), at(90, 6));
    yard.run(3);
    assert_eq!(yard.path_work(), 1000, "the field should be far from done");
    yard.block([48, 80, 49, 96]);
    yard.world.open([48, 30, 49, 34]);
    let mut twins = Vec::new();
    for tick in 0..300 {
        if tick < 20 {
            twins.push(yard.restored());
        }
        twins.iter_mut().chain([&mut yard]).for_each(|yard| yard.run(1));
    }
    assert!(twins.iter().all(|twin| twin.bytes() == yard.bytes()));
    yard.run_to_the_end(900);
    squad.iter().for_each(|&unit| yard.assert_near(unit, at(90, 6), fx!(5)));
}

#[test]
fn a_heap_is_resolved_the_same_after_a_restore() {
    let mut yard = Yard::busy(0);
    (0..600).for_each(|_| _ = yard.add(64, 64, SOLDIER));
    assert_same(yard, 5, 30, |yard| *yard = yard.restored());
}

#[test]
fn new_ids_are_the_same_after_delete_snapshot_and_restore() {
    let mut yard = Yard::open(16, 16);
    let units = yard.squad(2, 2, 4, SOLDIER);
    [9, 2, 14].iter().for_each(|&index| assert!(yard.remove(units[index])));
    let mut twin = yard.restored();
    let new = yard.squad(9, 9, 3, SOLDIER);
    assert_eq!(twin.squad(9, 9, 3, SOLDIER), new);
    assert!(!yard.contains(units[2]) && new.iter().any(|id| id.index() == units[2].index()));
}

#[test]
fn a_copy_into_any_other_world_is_exact() {
    let mut spare = Yard::open(8, 8).world;
    assert_same(Yard::busy(250), 4, 150, |yard| {
        spare.clone_from(&yard.world);
        std::mem::swap(&mut spare, &mut yard.world);
    });
}

#[test]
fn allocations_copies_and_queries_outside_the_simulation_change_nothing() {
    let (mut litter, mut found) = (Vec::new(), Vec::new());
    assert_same(Yard::busy(250), 8, 150, |yard| {
        let tick = yard.clock.tick();
        litter.push(vec![tick; tick as usize * 37 % 900]);
        // A copy shares the flow fields, and grows them further than the original has.
        let mut ahead = yard.clone();
        ahead.run(3);
        yard.nearest_enemies(Layers::ALL, |_| Some(fx!(9)), &mut found);
    });
}

#[test]
fn the_scalar_reference_gives_the_same_bits() {
    assert_same(Yard::busy(400), 6, 300, |yard| yard.use_scalar());
}

#[cfg(feature = "threads")]
#[test]
fn any_number_of_threads_gives_the_same_bits() {
    let mut yard = Yard::busy(400);
    (0..300).for_each(|_| _ = yard.add(64, 64, SOLDIER));
    assert_same(yard, 7, 200, |yard| {
        let threads = 2 + yard.clock.tick() as usize / 50;
        yard.set_threads(threads);
        assert_eq!(yard.threads(), threads);
    });
}

#[test]
fn a_snapshot_starts_with_the_rules_revision_and_another_is_refused() {
    let mut bytes = Yard::busy(3).bytes();
    assert_eq!(bytes[0], 2);
    bytes[0] += 1;
    let error = snapshot::read::<World>(&bytes).unwrap_err().to_string();
    assert!(error.contains("rules revision 3"), "{error}");
}

/// Replays depend on this. If it fails, the change needs a new rules revision, not a new file.
#[test]
fn a_stored_world_of_revision_1_is_still_written_read_and_played_the_same() {
    let _rules = RevisionScope::enter(1);
    assert_written_read_and_played(include_bytes!("revision-1.world"), "5a7b02f932e56f3b");
}

/// As above, for the rules of today.
#[test]
fn a_stored_world_of_revision_2_is_still_written_read_and_played_the_same() {
    assert_written_read_and_played(include_bytes!("revision-2.world"), "8151727527344364");
}

#[track_caller]
fn assert_written_read_and_played(stored: &[u8], final_hash: &str) {
    let mut yard = Yard::busy(120);
    (0..90).for_each(|_| yard.play(1));
    assert!(yard.bytes() == stored);
    yard.world = snapshot::read(stored).unwrap();
    yard.world.attach(&yard.map).unwrap();
    (0..200).for_each(|_| yard.play(1));
    assert_eq!(format!("{:016x}", snapshot::hash(&yard.bytes())), final_hash);
}

#[test]
fn a_save_of_revision_1_loads_under_the_new_rules_with_every_unit_wall_and_order() {
    for ticks in [90, 200, 400] {
        let old = {
            let _rules = RevisionScope::enter(1);
            let mut yard = Yard::busy(120);
            (0..ticks).for_each(|_| yard.play(1));
            yard
        };
        let mut new = old.restored();
        assert_eq!((old.bytes()[0], new.bytes()[0]), (1, 2));
        let describe = |world: &World, id| {
            let body = (world.position(id), world.radius(id), world.speed(id), world.layers(id));
            (id, body, world.team(id), world.activity(id), world.goals(id).collect::<Vec<_>>())
        };
        let all =
            |world: &World| world.ids().iter().map(|id| describe(world, id)).collect::<Vec<_>>();
        assert_eq!(all(&new), all(&old));
        let cells = || (0..80).flat_map(|y| (0..100).map(move |x| (x, y)));
        assert!(cells().all(|(x, y)| new.terrain().is_wall(x, y) == old.terrain().is_wall(x, y)));
        assert!(cells().any(|(x, y)| new.terrain().is_wall(x, y) == new.map.is_open(x, y)));
        assert_eq!(new.add(1, 1, SOLDIER), old.clone().add(1, 1, SOLDIER));
        assert_same(new, 2, 40, |_| ());
    }
}

#[test]
fn a_snapshot_grows_by_each_unit_and_not_by_vectors_of_them() {
    let mut yard = Yard::open(16, 16);
    let mut size = || {
        yard.add(4, 4, SOLDIER);
        yard.bytes().len()
    };
    let sizes = [(); 12].map(|()| size());
    assert!(sizes.windows(2).all(|pair| (25..45).contains(&(pair[1] - pair[0]))), "{sizes:?}");
}

#[test]
fn a_world_needs_the_map_that_it_was_made_with() {
    let yard = Yard::busy(3);
    let mut world: World = snapshot::read(&yard.bytes()).unwrap();
    assert!(world.attach(&Map::from_fn(100, 80, |_, _| true).unwrap()).is_err());
    assert!(world.is_empty() && snapshot::to_vec(&world).unwrap() == yard.bytes());
    world.attach(&yard.map).unwrap();
    assert_eq!(world.len(), 3);
}

#[test]
fn a_difference_is_listed_by_column_and_index() {
    let mut yard = Yard::open(16, 16);
    let units = yard.squad(2, 2, 3, SOLDIER);
    let before = Listing::of(&yard.world).unwrap();
    yard.teleport(units[7], at(12, 4));
    let differences = diff(&before, &Listing::of(&yard.world).unwrap(), 9);
    assert!(differences.iter().map(|it| it.path()).eq(["units.x[7]"]));
}

#[test]
fn a_copy_of_the_positions_has_every_unit_where_it_is_and_is_whole_again_after_a_clone() {
    let mut yard = Yard::busy(60);
    let mut outline = Yard::open(8, 8).world;
    outline.clone_from(&yard.world);
    for tick in 0..200 {
        yard.play(3);
        if tick == 50 {
            let first = yard.ids().iter().next().unwrap();
            yard.leave_map(first);
        }
        outline.copy_positions_from(&yard.world);
        assert!(outline.positions().eq(yard.positions()) && outline.ids() == yard.ids());
        // What is out of date may still be asked.
        for id in outline.ids().iter() {
            _ = (
                outline.spec(id),
                outline.activity(id),
                outline.nearest_enemy(id, fx!(9), Layers::ALL),
            );
        }
    }
    outline.clone_from(&yard.world);
    outline.step(yard.clock.span());
    yard.run(1);
    assert!(snapshot::to_vec(&outline).unwrap() == yard.bytes());
}

#[test]
#[should_panic(expected = "holds only positions")]
fn a_copy_of_the_positions_refuses_to_step() {
    let mut yard = Yard::busy(3);
    let source = yard.world.clone();
    yard.copy_positions_from(&source);
    yard.run(1);
}
