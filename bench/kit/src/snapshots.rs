//! Snapshot plus hash of 100,000 units, in columns and as plain structs, against a memcpy.

use std::hint::black_box;

use anyhow::Result;
use bench_harness::{Report, Target, cpu_time, interleave};
use lockstride_math::{Angle, Fx, Rng, Vec2, fx};
use lockstride_state::{Arena, Column, Id, Ids, Listing, diff, snapshot};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

const UNITS: usize = 100_000;
const ROUNDS: usize = 31;

#[derive(PartialEq, Serialize, Deserialize)]
struct Unit {
    position: Vec2,
    velocity: Vec2,
    facing: Angle,
    health: Fx,
    target: Id<Unit>,
    team: u8,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct Columns {
    ids: Ids<Unit>,
    position: Column<Vec2>,
    velocity: Column<Vec2>,
    facing: Column<Angle>,
    health: Column<Fx>,
    target: Column<Id<Unit>>,
    team: Column<u8>,
}

pub(crate) fn measure(report: &mut Report) -> Result<()> {
    let mut rng = Rng::new(1);
    let arena: Arena<Unit> = (0..UNITS).map(|_| Unit::random(&mut rng)).collect();
    let mut columns = Columns::of(&arena);

    let slowdown = against_memcpy(report, "snapshot_columns", &columns)?;
    report.ratio("snapshot_columns_vs_memcpy", slowdown, Target::AtMost(4.0));
    let slowdown = against_memcpy(report, "snapshot_arena", &arena)?;
    report.ratio("snapshot_arena_vs_memcpy", slowdown, Target::AtMost(10.0));

    let before = Listing::of(&columns)?;
    columns.health[317] += Fx::ONE;
    let list_and_diff = || Listing::of(&columns).map(|after| diff(&before, &after, 10));
    let [time] = interleave(9, [&mut || cpu_time(list_and_diff)]);
    report.figure("listing_and_diff_columns", time.as_secs_f64() * 1e3, "ms");
    let found = list_and_diff()?;
    report.check("diff_finds_the_field", found.iter().map(|it| it.path()).eq(["health[317]"]));
    Ok(())
}

/// What writing and hashing `state` costs, in copies of the bytes written.
fn against_memcpy<T>(report: &mut Report, name: &str, state: &T) -> Result<f64>
where
    T: PartialEq + Serialize + DeserializeOwned,
{
    let bytes = snapshot::to_vec(state)?;
    let (mut written, mut copied) = (bytes.clone(), bytes.clone());
    // Each side runs once unmeasured, so that neither finds the caches as the other left them.
    let mut write_and_hash = || {
        written.clear();
        snapshot::write(black_box(state), &mut written).map(|()| snapshot::hash(&written))
    };
    let mut copy = || black_box(&mut copied).copy_from_slice(black_box(&bytes));
    let [ours, memcpy] =
        interleave(ROUNDS, [&mut || warm_time(&mut write_and_hash), &mut || warm_time(&mut copy)]);
    report.figure(name, ours.as_secs_f64() * 1e3, "ms");
    report.figure(&format!("{name}_size"), bytes.len() as f64 / 1e6, "MB");

    let [restore] = interleave(9, [&mut || cpu_time(|| snapshot::read::<T>(&written))]);
    report.figure(&format!("{name}_restore"), restore.as_secs_f64() * 1e3, "ms");
    report.check(&format!("{name}_restores"), snapshot::read::<T>(&written)? == *state);
    Ok(ours.div_duration_f64(memcpy))
}

fn warm_time<R>(work: &mut impl FnMut() -> R) -> std::time::Duration {
    black_box(work());
    cpu_time(work)
}

impl Unit {
    fn random(rng: &mut Rng) -> Self {
        Self {
            position: Vec2::new(rng.range(fx!(0)..fx!(1024)), rng.range(fx!(0)..fx!(1024))),
            velocity: Vec2::from_angle(rng.angle()),
            facing: rng.angle(),
            health: rng.range(fx!(0)..fx!(100)),
            target: Id::new(rng.range(0..UNITS as u32), 1),
            team: rng.range(0..8),
        }
    }
}

impl Columns {
    fn of(arena: &Arena<Unit>) -> Self {
        Self {
            ids: arena.as_ref().clone(),
            position: arena.values().map(|unit| unit.position).collect(),
            velocity: arena.values().map(|unit| unit.velocity).collect(),
            facing: arena.values().map(|unit| unit.facing).collect(),
            health: arena.values().map(|unit| unit.health).collect(),
            target: arena.values().map(|unit| unit.target).collect(),
            team: arena.values().map(|unit| unit.team).collect(),
        }
    }
}
