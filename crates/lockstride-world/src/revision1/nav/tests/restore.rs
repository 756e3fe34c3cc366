//! A navigator that was restored or cloned behaves exactly like the original.

use lockstride_state::snapshot;

use super::*;
use crate::AttachError;

/// Random requests, releases and edits, and a record of all that can be seen of their effects.
#[derive(Clone)]
struct Player {
    nav: Navigator,
    rng: Rng,
    fields: Vec<FieldId>,
    paths: Vec<PathId>,
}

impl Player {
    fn new(seed: u64) -> (Map, Self) {
        let mut rng = Rng::new(seed);
        let map = rough_map(&mut rng, 100, 80);
        let bytes = [0, 250_000, 1 << 30][seed as usize % 3];
        let limits =
            PathBudget::default().with_nodes_per_tick(rng.range(256..2000)).with_field_bytes(bytes);
        let nav = Navigator::new(&map, limits);
        (map, Self { nav, rng, fields: Vec::new(), paths: Vec::new() })
    }

    fn tick(&mut self, map: &Map) -> String {
        let Self { nav, rng, fields, paths } = self;
        let (from, goal) = (random_point(rng, map), random_point(rng, map));
        let size = Size::of(rng.range(1..ONE));
        match rng.range(0..14) {
            0 | 1 => fields.extend(nav.request_field(goal, size, from)),
            2..5 => paths.push(nav.request_path(from, goal, size)),
            5..8 => _ = nav.set_area(random_area(rng, map, 8), rng.odds(1, 2)),
            8 if fields.len() > 2 => nav.release_field(fields.remove(rng.range(0..3u32) as usize)),
            9 if paths.len() > 2 => nav.release_path(paths.remove(rng.range(0..3u32) as usize)),
            _ => {}
        }
        let covered: Vec<_> =
            fields.iter().map(|&id| rng.odds(1, 9) && nav.cover(id, from)).collect();
        let spent = nav.work();
        let points = [(); 8].map(|()| random_point(rng, map));
        let flows = fields.iter().map(|&id| points.map(|point| nav.field(id).sample(point)));
        let routes = paths.iter().map(|&id| nav.path(id));
        let state = snapshot::hash(&snapshot::to_vec(nav).unwrap());
        format!(
            "{:?}",
            (spent, covered, flows.collect::<Vec<_>>(), routes.collect::<Vec<_>>(), state)
        )
    }
}

fn restore(bytes: &[u8], map: &Map) -> Option<Navigator> {
    let mut nav: Navigator = snapshot::read(bytes).ok()?;
    nav.attach(map).ok().map(|()| nav)
}

#[test]
fn a_restore_on_every_tick_changes_nothing_while_fields_grow_and_walls_change() {
    for seed in 0..9 {
        let (map, mut original) = Player::new(seed);
        let (_, mut restored) = Player::new(seed);
        for tick in 0..150 {
            restored.nav = restore(&snapshot::to_vec(&restored.nav).unwrap(), &map).unwrap();
            assert_eq!(restored.tick(&map), original.tick(&map), "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn work_that_a_clone_has_done_is_still_charged() {
    for seed in 0..9 {
        let (map, mut alone) = Player::new(seed);
        let (_, mut cloned) = Player::new(seed);
        for tick in 0..150 {
            let mut ahead = Player { rng: Rng::new(tick), ..cloned.clone() };
            (0..4).for_each(|_| _ = ahead.tick(&map));
            assert_eq!(cloned.tick(&map), alone.tick(&map), "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn another_map_is_refused() {
    let mut nav = Navigator::new(&open_map(8, 8), PathBudget::default());
    assert!(matches!(nav.attach(&open_map(8, 9)), Err(AttachError::OtherMap { .. })));
}

#[test]
fn a_damaged_snapshot_is_refused_or_harmless() {
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..6 {
        let (map, mut player) = Player::new(seed);
        (0..40).for_each(|_| _ = player.tick(&map));
        let (bytes, rng) = (snapshot::to_vec(&player.nav).unwrap(), &mut Rng::new(seed));
        for _ in 0..250 {
            let (mut bytes, at) = (bytes.clone(), rng.range(0..bytes.len() as u32) as usize);
            match rng.range(0..3) {
                0 => bytes[at] ^= 1 << rng.range(0..7),
                1 => bytes[at] = 0,
                // Makes the number that ends here about as large as 32 bits can be.
                _ => _ = bytes.splice(at..=at, [0xfe, 0xff, 0xff, 0xff, 0x0f]),
            }
            let Some(nav) = restore(&bytes, &map) else {
                refused += 1;
                continue;
            };
            let mut damaged = Player { nav, ..player.clone() };
            (0..4).for_each(|_| _ = damaged.tick(&map));
            accepted += 1;
        }
    }
    assert!(refused > 100 && accepted > 100, "{refused} refused, {accepted} accepted");
}
