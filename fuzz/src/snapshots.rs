//! Snapshots, commands and listings: whatever reads must then be safe to use, and write back.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use lockstride::math::GameClock;
use lockstride::state::{Listing, diff, snapshot};
use lockstride::world::map::Map;
use lockstride::world::{Filter, Layers, Team, UnitId, UnitSpec, Visibility, World};
use lockstride::{Angle, Arena, Column, Fx, Id, IdSet, Rng, Timer, Vec2, fx};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::script::Script;

/// Every type of the determinism kit that a state can hold.
#[derive(Serialize, Deserialize)]
struct Kit {
    units: Arena<(Vec2, Angle)>,
    health: Column<i32>,
    names: BTreeMap<String, Tree>,
    rng: Rng,
    clock: GameClock,
    timer: Timer,
}

#[derive(Serialize, Deserialize)]
enum Tree {
    Leaf(Option<Fx>),
    Nothing(Vec<()>),
    Branch(Vec<Tree>),
}

#[derive(Serialize, Deserialize)]
struct Command {
    units: IdSet<(Vec2, Angle)>,
    target: Id<(Vec2, Angle)>,
}

static MAP: LazyLock<Map> =
    LazyLock::new(|| Map::from_fn(24, 24, |x, y| x != 12 || y > 18).unwrap());
static KIT: LazyLock<Vec<u8>> = LazyLock::new(|| snapshot::to_vec(&kit()).unwrap());
static WORLD: LazyLock<Vec<u8>> = LazyLock::new(|| snapshot::to_vec(&world()).unwrap());
static LISTING: LazyLock<Vec<u8>> = LazyLock::new(|| Listing::of(&kit()).unwrap().to_bytes());

/// Reads the input as a snapshot, a command or a listing.
pub fn snapshots(input: &[u8]) {
    let mut script = Script(input);
    match script.byte() % 4 {
        0 => read(&script.rest_or_edited(&KIT)).map(use_kit),
        1 => read(script.0).map(use_command),
        2 => Listing::from_bytes(&script.rest_or_edited(&LISTING)).ok().map(use_listing),
        _ => snapshot::read(&script.rest_or_edited(&WORLD)).ok().map(use_world),
    };
}

/// What reads must write as bytes that read as the same again.
fn read<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let written = snapshot::to_vec(&snapshot::read::<T>(bytes).ok()?).unwrap();
    let value = snapshot::read::<T>(&written).unwrap();
    assert_eq!(snapshot::to_vec(&value).unwrap(), written);
    Some(value)
}

fn kit() -> Kit {
    let mut units = Arena::default();
    let ids: Vec<_> = (0..9).map(|x| units.insert((Vec2::from_ints(x, 1), Angle::ZERO))).collect();
    units.retain(|id, _| id != ids[2] && id != ids[5]);
    let tree = Tree::Branch(vec![Tree::Leaf(Some(fx!(1.5))), Tree::Nothing(vec![(); 2])]);
    Kit {
        units,
        health: (0..9).collect(),
        names: [("oak".into(), tree)].into(),
        rng: Rng::new(1),
        clock: GameClock::new(20),
        timer: Timer::default(),
    }
}

fn use_kit(mut kit: Kit) {
    let before = Listing::of(&kit);
    assert_eq!(kit.units.iter().count(), kit.units.len());
    let ids: Vec<_> = (0..4).map(|_| kit.units.insert((Vec2::ZERO, Angle::ZERO))).collect();
    assert!(ids.iter().all(|&id| kit.units.remove(id).is_some()));
    assert!(kit.rng.range(0..1000u32) < 1000);
    kit.clock.advance();
    kit.timer.poll(kit.clock.span());
    std::hint::black_box(kit.clock.span().per_second(fx!(10)));
    if let (Ok(before), Ok(after)) = (before, Listing::of(&kit)) {
        diff(&before, &after, 16);
    }
}

fn use_command(command: Command) {
    let units = kit().units;
    assert!(command.units.iter(&units).all(|id| units.contains(id)));
    assert_eq!(units.get(command.target).is_some(), units.contains(command.target));
}

fn use_listing(listing: Listing) {
    assert!(diff(&listing, &listing, 16).is_empty());
    for difference in diff(&listing, &Listing::from_bytes(&LISTING).unwrap(), 16) {
        std::hint::black_box((difference.path(), difference.left(), difference.right()));
    }
    listing.floats();
}

/// A world in the midst of things: a group and a scout on their way, a follower, a new wall.
fn world() -> World {
    let mut world = World::new(&MAP);
    let spawn = |i| world.spawn(Vec2::from_ints(2 + i % 4, 2 + i / 4), &spec()).unwrap();
    let ids: Vec<UnitId> = (0..14).map(spawn).collect();
    world.remove(ids[13]);
    world.order_move(ids[..10].iter().copied(), Vec2::from_ints(20, 4));
    world.queue_move(ids[..10].iter().copied(), Vec2::from_ints(20, 20));
    world.order_move([ids[10]], Vec2::from_ints(16, 2));
    world.order_follow([ids[11]], ids[10]);
    step(&mut world, 5);
    world.block([6, 8, 9, 9]);
    step(&mut world, 1);
    world
}

fn use_world(mut world: World) {
    if world.attach(&MAP).is_err() {
        return;
    }
    step(&mut world, 2);
    let ids: Vec<UnitId> = world.ids().iter().collect();
    for &id in &ids {
        std::hint::black_box((world.activity(id), world.goals(id).count(), world.velocity(id)));
        world.nearest_enemy(id, fx!(8), Layers::ALL);
    }
    world.ray(Vec2::ZERO, Vec2::from_ints(9, 9), Filter::ANY);
    Visibility::new(&world, Team::new(0), 2).update(&world);
    world.open([12, 4, 13, 6]);
    world.order_move(ids.iter().copied().step_by(2), Vec2::from_ints(22, 22));
    assert!(ids.last().is_none_or(|&id| world.remove(id)));
    let _ = world.spawn(Vec2::from_ints(3, 3), &spec());
    step(&mut world, 2);
    snapshot::to_vec(&world).unwrap();
}

fn spec() -> UnitSpec {
    UnitSpec::new(fx!(0.4), fx!(3))
}

fn step(world: &mut World, ticks: u32) {
    let mut clock = GameClock::new(20);
    for _ in 0..ticks {
        world.step(clock.span());
        clock.advance();
    }
}
