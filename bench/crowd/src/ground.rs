//! A battle of 100,000 on mixed ground, against the same on flat ground.
//!
//! Armies that have to flow round things cost more on any ground. So one flat map has walls where the
//! mixed one has ponds and gates, and another is open.

use std::time::Duration;

use bench_harness::{Report, Target, cpu_time, ns_each};
use lockstride_math::{Vec2, fx};
use lockstride_world::map::{Cell, Map};
use lockstride_world::{ClassId, MoveClass, Team, World};

use crate::scale::{Battle, FIELD, is_pillar};

const UNITS: i32 = 100_000;
const CELLS: u32 = 1024;
const TICKS: u32 = 600;

const GRASS: u8 = 0;
const ROAD: u8 = 1;
const SWAMP: u8 = 2;
const WATER: u8 = 3;

/// The time covers the march, the clash and all the ways that are found for them.
pub(crate) fn measure(report: &mut Report) -> anyhow::Result<()> {
    eprintln!("100,000 units on flat and on mixed ground");
    let flat = |is_open: &dyn Fn(u32, u32) -> bool| {
        Battle::deploy(
            World::new(&Map::from_fn(CELLS, CELLS, is_open)?),
            UNITS,
            [ClassId::DEFAULT; 2],
        )
    };
    let mixed = mixed()?;
    let is_crossed = |x, y| {
        let terrain = mixed.world.terrain();
        !terrain.is_wall(x, y) && terrain.kind(x, y) != WATER && mixed.world.gate(x, y).is_none()
    };
    let walled = flat(&|x, y| is_crossed(x as i32, y as i32))?;
    let mut battles = [flat(&|x, y| !is_pillar(x, y))?, walled, mixed];
    let mut times = [Duration::ZERO; 3];
    for tick in 0..TICKS {
        for (time, battle) in times.iter_mut().zip(&mut battles) {
            *time += cpu_time(|| {
                command(battle, tick);
                battle.run(1);
            });
        }
    }
    let [open, flat, mixed] = times;
    report.ratio("crowd_mixed_ground", mixed.div_duration_f64(flat), Target::AtMost(1.15));
    report.figure("crowd_mixed_ground_against_open", mixed.div_duration_f64(open), "×");
    let cost = ns_each(mixed, UNITS as usize * TICKS as usize);
    report.figure("crowd_mixed_ground_time", cost, "ns per unit per tick");
    Ok(())
}

/// Each field has roads, two swamps, a pond, a hill and a gate for each side.
fn mixed() -> anyhow::Result<Battle> {
    let cell = |x: u32, y: u32| {
        let [x, y] = [x as i32 % FIELD[0], y as i32 % FIELD[1]];
        let from = |[cx, cy]: [i32; 2]| ((x - cx).pow(2) + (y - cy).pow(2)).isqrt();
        let kind = match () {
            () if from([64, 12]) < 4 => WATER,
            () if (22..26).contains(&y) || (2..5).contains(&x) => ROAD,
            () if from([52, 44]) < 11 || from([80, 14]) < 9 => SWAMP,
            () => GRASS,
        };
        let cell = if is_pillar(x as u32, y as u32) { Cell::wall } else { Cell::ground };
        cell(kind).at_elevation((12 - from([96, 46])).max(0) as u8)
    };
    let mut world = World::new(&Map::from_cells(CELLS, CELLS, cell)?);
    let foot = MoveClass::anywhere().speed(SWAMP, fx!(0.5)).forbid(WATER).max_slope(2);
    let wheels = foot.clone().speed(GRASS, fx!(0.8)).speed(SWAMP, fx!(0.3));
    let classes = [world.add_class(&foot)?, world.add_class(&wheels)?];
    for y in (0..CELLS as i32).step_by(FIELD[1] as usize) {
        for x in (0..CELLS as i32).step_by(FIELD[0] as usize) {
            world.set_gate([x + 63, y + 50, x + 64, y + 54], Some(Team::new(0)));
            world.set_gate([x + 64, y + 38, x + 65, y + 42], Some(Team::new(1)));
        }
    }
    Battle::deploy(world, UNITS, classes)
}

/// Every fifth tick one regiment gets another goal, so each does every ten seconds.
fn command(battle: &mut Battle, tick: u32) {
    if tick.is_multiple_of(5) {
        let (units, goal) = &battle.regiments[tick as usize / 5 % battle.regiments.len()];
        let aside = Vec2::from_ints(0, if (tick / 200).is_multiple_of(2) { 10 } else { -10 });
        battle.world.order_move(units.iter().copied(), *goal + aside);
    }
}
